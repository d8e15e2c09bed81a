import random

import pytest

from spacy_simtext import SimtextError, SimtextWarning, TermList

pytestmark = pytest.mark.filterwarnings("ignore:.*nothing.* is proposed")


def by_term(candidates):
    return {found.term: found for found in candidates}


def verdict(candidate):
    return candidate.scope, candidate.reason


def test_every_term_is_ranked_with_a_reason(events):
    ranked = events.expand("Hepatitis", ["Jaundice"])
    scores, found = [candidate.score for candidate in ranked], by_term(ranked)
    assert sorted(found) == sorted(events.terms) and all(candidate.reason for candidate in ranked)
    assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] < scores[0] <= 1
    assert verdict(found["Jaundice"]) == ("narrow", "seed")
    assert verdict(found["Icterus"]) == ("narrow", "synonym of seed Jaundice")
    assert verdict(found["Acute hepatitis"]) == ("narrow", "narrower than Hepatitis")
    assert found["Liver failure"].scope and not found["Cough"].scope
    assert events.expand("Hepatitis", ["Jaundice"], k=3) == ranked[:3]


@pytest.mark.parametrize("query", [{"name": "Hyperkalaemia"}, {"name": "hyperkalemia"}, {"seeds": "Hyperkalaemia"}])
def test_opposites_are_not_proposed_and_siblings_are_not_narrow(events, query):
    found = by_term(events.expand(**query))
    assert found["High serum potassium"].scope == "narrow"
    assert found["Hypernatraemia"].scope != "narrow"
    for opposite in ("Hypokalaemia", "Low serum potassium"):
        assert found[opposite].scope is None and found[opposite].reason.startswith("opposite of")


def test_the_users_ontology_gives_the_reasons(toy):
    found = by_term(TermList(["asthma", "pneumonia aggravated", "gout"], toy).expand("lung disease"))
    assert verdict(found["asthma"]) == ("narrow", "narrower than lung disease")
    assert found["pneumonia aggravated"].reason == "mentions pneumonia, a kind of lung disease"
    found = by_term(TermList(["lung disease", "pneumonia"], toy).expand("asthma"))
    assert found["lung disease"].reason == "broader than asthma" and found["lung disease"].scope != "narrow"


@pytest.mark.parametrize("name", ["Glaucoma", "Bone fracture", "Suicide", "zzqx", "?"])
def test_a_list_with_nothing_close_proposes_nothing(events, name):
    with pytest.warns(SimtextWarning, match="Nothing in the list is close"):
        assert not any(candidate.scope for candidate in events.expand(name))


@pytest.mark.parametrize("terms", [[], ["Hepatitis"], ["Hepatitis", "Wrist fracture"]])
def test_tiny_lists(terms):
    assert [(found.term, found.scope) for found in TermList(terms).expand("hepatitis")] == list(
        zip(terms, ["narrow", None], strict=False)
    )


def test_a_seed_outside_the_list_guides_and_is_reported(events):
    with pytest.warns(SimtextWarning, match='seed "Cephalalgia" is not in the list.*Nearest terms: "Headache"'):
        assert events.expand(seeds=["Cephalalgia"])[0].term in ("Headache", "Tension headache")


def test_an_exclusion_takes_what_is_under_it(events):
    found = by_term(events.expand("Liver disease", exclude=["hepatitis"]))
    assert (found["Hepatitis"].score, *verdict(found["Hepatitis"])) == (0, None, "excluded")
    assert verdict(found["Toxic hepatitis"]) == (None, "narrower than excluded Hepatitis")
    assert found["Liver failure"].scope == "narrow"


def test_two_narrower_names_of_a_concept_are_no_synonyms():
    reasons = {found.term: found.reason for found in TermList(["Stridor", "Gout"]).expand("Wheezing")}
    assert reasons["Stridor"] == "close in meaning to Wheezing"


def test_excluding_a_broader_term_spares_the_condition():
    found = by_term(
        TermList(["Pain", "Abdominal pain", "Upper abdominal pain"]).expand("Abdominal pain", exclude=["Pain"])
    )
    assert [found[term].scope for term in ("Pain", "Abdominal pain", "Upper abdominal pain")] == [
        None,
        "narrow",
        "narrow",
    ]


def test_decisions_stand_and_steer(events):
    plain = by_term(events.expand("Hepatitis"))
    steered = by_term(events.expand("Hepatitis", decisions={"Jaundice": "broad", "Liver failure": "reject"}))
    assert verdict(steered["Jaundice"]) == ("broad", "accepted in review")
    assert verdict(steered["Liver failure"]) == (None, "rejected in review")
    assert steered["Icterus"].scope == "broad" and steered["Icterus"].score > plain["Icterus"].score
    assert steered["Acute liver failure"].score < plain["Acute liver failure"].score


@pytest.mark.parametrize("seed", range(3))
def test_neither_the_lists_order_nor_earlier_queries_change_a_score(events, seed):
    draw = random.Random(seed)
    name, *seeds = draw.sample(events.terms, 3)
    fresh = TermList(draw.sample(events.terms, len(events))).expand(name, seeds)
    assert {found.term: found.score for found in events.expand(name, seeds)} == pytest.approx(
        {found.term: found.score for found in fresh}, abs=1e-3
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"name": " ", "exclude": ["Rash"]}, "needs the condition's name"),
        ({"seeds": ["rash"], "exclude": ["Rash"]}, "both a seed and excluded"),
        ({"name": "Rash", "k": 0}, "1 or more"),
        ({"name": "Rash", "decisions": {"Hives": "yes"}}, "Unknown decision"),
        ({"smq": "Rash"}, "has no SMQs"),
    ],
)
def test_bad_queries(events, query, message):
    with pytest.raises(SimtextError, match=message):
        events.expand(**query)
