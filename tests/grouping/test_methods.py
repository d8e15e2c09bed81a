import random

import numpy as np
import pytest

from spacy_simtext import SimtextError, SimtextWarning, TermList
from spacy_simtext.grouping import measured, neighbours
from spacy_simtext.grouping.entries import Entry
from spacy_simtext.grouping.groups import Draft, merged
from spacy_simtext.grouping.methods import METHODS

pytestmark = pytest.mark.filterwarnings("ignore:.*not aligned")

ILLNESSES = ["asthma", "pneumonia", "lung disease", "gout", "joint disease"]


def sets(groups):
    return {frozenset(group.terms) for group in groups}


def expect(*groups):
    return {frozenset(group.split(", ")) for group in groups}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("terms", [[], ["gout"], ["gout", "asthma"], ["?", "--", "of the", "=1+1", "痛风"]])
def test_tiny_and_odd_lists_lose_no_term(method, terms):
    assert {term for group in TermList(terms).cluster(method) for term in group.terms} == set(terms)


def test_default_groups_overlap_nest_and_have_distinct_labels(events):
    groups = events.cluster()
    by_id = {group.id: group for group in groups}
    assert {term for group in groups for term in group.terms} == set(events.terms)
    assert len({group.label for group in groups}) == len(groups) < len(events)
    assert max(group.level for group in groups) >= 3
    for group in groups:
        assert len(set(group.terms)) == len(group.terms) == len(group.reasons) and all(group.reasons)
        if parent := by_id.get(group.parent):
            assert (group.level, group.id > parent.id) == (parent.level + 1, True)
            assert len(set(group.terms) & set(parent.terms)) >= 0.75 * len(group.terms)
    smallest = min(
        (group for group in groups if {"Hepatitis", "Liver failure"} <= set(group.terms)), key=lambda g: len(g.terms)
    )
    assert not {"Rash", "Cough", "Headache"} & set(smallest.terms)


def test_the_short_cuts_for_long_lists_keep_most_groups(events, monkeypatch):
    exact = sets(events.cluster())
    monkeypatch.setattr(neighbours, "MAX_EXACT", 20)
    groups = TermList(events.entries).cluster()
    assert {term for group in groups for term in group.terms} == set(events.terms)
    assert len(sets(groups) & exact) >= 0.9 * len(exact)


def test_labels_keep_the_most_typical_term(events):
    related = [group for group in events.cluster() if group.label.endswith(" and related")]
    assert related and all(group.label.startswith(group.terms[0]) for group in related)


@pytest.mark.parametrize("options", [{}, {"linkage": "ward"}, {"measure": "hybrid"}, {"measure": "lin"}])
def test_hac_gives_exactly_n_exclusive_groups(events, options):
    groups = events.cluster("hac", n_groups=9, **options)
    assert len(groups) == 9
    assert sorted(term for group in groups for term in group.terms) == sorted(events.terms)


def test_the_order_of_the_list_does_not_change_exclusive_groups(events):
    shuffled = random.Random(0).sample(events.terms, len(events))
    assert sets(TermList(shuffled).cluster(n_groups=12)) == sets(events.cluster(n_groups=12))


def test_radius_by_distance_and_by_similarity(toy):
    terms = TermList(ILLNESSES, toy)
    one_edge = expect(
        "asthma, lung disease", "pneumonia, lung disease", "asthma, pneumonia, lung disease", "gout, joint disease"
    )
    assert sets(terms.cluster("radius", radius=1)) == one_edge
    # path = 1 / (1 + rada)
    assert sets(terms.cluster("radius", measure="path", radius=0.5)) == one_edge
    (around_asthma,) = (group for group in terms.cluster("radius") if group.label == "asthma")
    assert around_asthma.reasons == ("centre", "rada 1 from asthma", "rada 2 from asthma")


def test_weighted_axes(toy):
    terms = TermList(["asthma", "pneumonia", "gout"], toy)
    # Asthma and pneumonia are 2 apart and share their site: (1 * 2 + 3 * 0) / 4.
    assert len(terms.cluster("radius", measure="axes", radius=0.5, weights={"concept": 1, "site": 3})) == 2
    assert len(terms.cluster("radius", measure="axes", radius=0.5, weights={"concept": 1, "site": 1})) == 3


def test_unconnected_terms_join_last(toy):
    groups = TermList([*ILLNESSES, "lung"], toy).cluster("hac", measure="rada", n_groups=3)
    assert sets(groups) == expect("asthma, pneumonia, lung disease", "gout, joint disease", "lung")


def test_terms_align_by_code_then_by_name_and_the_rest_are_named(toy):
    terms = TermList([Entry("wheezy chest", code="X:3"), Entry("gout", code="Y:9"), "severe pneumonia"], toy)
    assert (terms.concepts, terms.unaligned) == (("X:3", "X:6", None), ("severe pneumonia",))
    with pytest.warns(SimtextWarning, match='1 of 3 terms are not aligned.*"severe pneumonia"'):
        groups = terms.cluster("hac", measure="wup", n_groups=2)
    assert groups[-1].reasons == ("not aligned with the ontology",)


def test_a_bare_number_is_no_code_of_the_bundled_ontology():
    assert TermList([Entry("zzqx", code="1612"), Entry("zzqy", code="D009203")]).concepts == (None, "MESH:D009203")


def test_structure_with_and_without_synonyms():
    terms = TermList(["restenosis", "artery restenosis", "aorta coarctation", "coarctation of the aorta"])
    under = "restenosis, artery restenosis"
    assert sets(terms.cluster("structure")) == expect(under, "aorta coarctation, coarctation of the aorta")
    assert sets(terms.cluster("structure", synonyms=False)) == expect(
        under, "aorta coarctation", "coarctation of the aorta"
    )


def test_dupuch_joins_radius_and_structure(toy):
    groups = TermList(["asthma", "pneumonia", "gout", "tophaceous gout"], toy).cluster("dupuch")
    assert sets(groups) == expect("asthma, pneumonia", "gout, tophaceous gout")


def merge(groups, share):
    drafts = [Draft(f"{number:03}", np.array(list(group)), ["x"] * len(group)) for number, group in enumerate(groups)]
    return [set(draft.members.tolist()) for draft in merged(drafts, 30, share)]


def test_merging_does_not_chain():
    assert merge([range(5), range(1, 6), range(2, 7), range(2)], 0.8) == [set(range(6)), set(range(2, 7))]


@pytest.mark.parametrize("seed", range(20))
def test_merging_keeps_every_term_and_leaves_no_group_within_another(seed):
    draw = random.Random(seed)
    groups = [set(draw.sample(range(12), draw.randint(1, 7))) for _ in range(15)]
    found = merge(groups, draw.choice([0.1, 0.5, 0.8]))
    assert all(any(group <= kept for kept in found) for group in groups)
    assert not any(a <= b for i, a in enumerate(found) for j, b in enumerate(found) if i != j)


def test_docs_cluster_as_their_texts_do():
    import spacy_simtext

    docs = list(spacy_simtext.load().pipe(ILLNESSES))
    assert sets(TermList(docs).cluster(n_groups=2)) == expect("asthma, pneumonia, lung disease", "gout, joint disease")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "hca"}, 'Did you mean "hac"'),
        ({"method": "structure", "n_groups": 3}, "an option of hac, not of the method structure"),
        ({"method": "hac", "n_group": 3}, 'Did you mean "n_groups"'),
        ({"n_groups": 0}, "1 or more"),
        ({"method": "hac", "linkage": "mean"}, "Unknown linkage"),
        ({"method": "radius", "measure": "wup"}, "needs a radius"),
        ({"merge": 80}, "such as 0.8"),
    ],
)
def test_bad_options(toy, options, message):
    with pytest.raises(SimtextError, match=message):
        TermList(ILLNESSES, toy).cluster(**options)


def test_a_radius_that_takes_in_too_much_is_refused(toy, monkeypatch):
    monkeypatch.setattr(measured, "MAX_MEMBERSHIPS", 4)
    with pytest.raises(SimtextError, match="Tighten the radius"):
        TermList(ILLNESSES, toy).cluster(radius=9)
