import numpy as np
import pytest

from spacy_simtext import LinkedText, Similarity
from spacy_simtext.similarity import hybrid, units
from spacy_simtext.text.frequencies import bundled_counts
from spacy_simtext.text.words import read_words


@pytest.fixture(scope="module")
def similarity():
    return Similarity()


def test_synonyms_score_one(similarity):
    assert similarity.score("heart attack", "Myocardial infarctions") == pytest.approx(1, abs=1e-6)


def test_texts_without_concepts_follow_the_formula(chest):
    first, second = ["violin", "melody", "garden"], ["guitar", "gardens"]
    counts = bundled_counts("stem")
    weights = [np.log((counts.n_texts + 1) / (counts.of(read_words(t).per_word("stem")) + 1)) for t in (first, second)]
    weights, vectors = [w / w.sum() for w in weights], [chest.vectors.embed(text) for text in (first, second)]
    scores = ((vectors[0] @ vectors[1].T - units.CHANCE_COSINE) / (1 - units.CHANCE_COSINE)).clip(0)
    scores[2, 1] = 1
    matched = (scores.max(axis=1) @ weights[0] + scores.max(axis=0) @ weights[1]) / 2
    whole = np.dot(*(chest.vectors.normalise(w @ v) for w, v in zip(weights, vectors, strict=True)))
    share = hybrid.LONG_WHOLE_SHARE + (hybrid.SHORT_WHOLE_SHARE - hybrid.LONG_WHOLE_SHARE) / 2.5
    score = Similarity(ontology=chest).score(" ".join(first), " the ".join(second))
    assert score == pytest.approx((1 - share) * matched + share * max(whole, matched), abs=1e-5)


@pytest.mark.parametrize(
    ("text", "paraphrase", "opposite"),
    [
        ("blood glucose increased", "hyperglycaemia", "blood glucose decreased"),
        ("creatinine increased", "elevated serum creatinine", "creatinine decreased"),
        ("hyperkalaemia", "high potassium", "hypokalaemia"),
        ("heart rate increased", "tachycardia", "heart rate decreased"),
        ("no evidence of pneumonia", "pneumonia was ruled out", "evidence of pneumonia"),
        (
            "The patient has chest pain and fever",
            "febrile with thoracic pain",
            "The patient denies chest pain and fever",
        ),
        (
            "Aspirin reduces the risk of stroke",
            "Stroke is less likely with aspirin",
            "Aspirin does not reduce the risk of stroke",
        ),
        ("tumor growth was inhibited", "suppression of cancer growth", "tumor growth was promoted"),
        ("no increase in pain", "pain did not increase", "increase in pain"),
        ("more bleeding", "increased bleeding", "less bleeding"),
        ("pain before surgery", "preoperative pain", "pain after surgery"),
        ("afebrile", "no fever", "pyrexia"),
        ("nonsmoker", "never smoker", "smoker"),
        ("painless haematuria", "haematuria", "painful haematuria"),
        ("unvaccinated children", "children who were not vaccinated", "vaccinated children"),
        ("drug ineffective", "the drug was not effective", "drug effective"),
        ("seronegative", "negative serology", "seropositive"),
        ("unstable angina", "angina", "stable angina"),
        ("non-Hodgkin lymphoma", "B-cell lymphoma", "Hodgkin lymphoma"),
        ("migraine without aura", "migraine", "migraine with aura"),
        ("fever without cough", "fever", "fever and cough"),
    ],
)
def test_a_paraphrase_is_closer_than_an_opposite(similarity, text, paraphrase, opposite):
    assert similarity.score(text, paraphrase) > similarity.score(text, opposite)
    assert similarity.explain(text, opposite).matches[-1].contribution < 0


def test_how_a_negation_is_worded_does_not_count(similarity):
    assert similarity.score("No sign of a heart attack.", "Myocardial infarction was ruled out.") == pytest.approx(1)
    assert similarity.score("denies fever", "denies cough") == pytest.approx(similarity.score("no fever", "no cough"))
    assert similarity.score("no increase in pain", "no pain") < 0.9
    assert similarity.score("signs of infection", "infection") < 0.99


@pytest.mark.parametrize(
    "pair",
    [
        "nonfatal stroke|non-fatal stroke",
        "painless haematuria|haematuria, painless",
        "painless haematuria|haematuria without pain",
        "non-Hodgkin lymphoma|NHL",
        "not uncommon|common",
        "lack of appetite|poor appetite",
        "cannot sleep|trouble sleeping",
        "fatal and nonfatal stroke|stroke, nonfatal or fatal",
    ],
)
def test_a_denial_means_the_same_however_it_is_written(similarity, pair):
    assert similarity.score(*pair.split("|")) == pytest.approx(1, abs=1e-5)


def test_a_word_of_direction_counts_only_against_its_opposite(similarity):
    assert similarity.score("rash after aspirin", "rash with aspirin") == pytest.approx(1, abs=1e-5)
    assert "after" not in [match.unit.text for match in similarity.explain("rash after aspirin", "itch").matches]


def test_a_name_with_a_denial_can_be_negated(similarity):
    assert similarity.score("unstable angina", "no unstable angina") < 0.5
    assert similarity.score("unstable angina", "no stable angina") < 0.5


def test_denials_score_the_same_in_any_batch_and_either_order(similarity):
    texts = "afebrile|fever|no fever|not uncommon|painless rash without fever|painful rash|rash|nonsmoker|smoker|"
    texts = texts.split("|")
    alone = np.array([[similarity.score(a, b) for b in texts] for a in texts])
    assert alone == pytest.approx(alone.T, abs=1e-5)
    assert similarity.matrix(texts) == pytest.approx(alone, abs=1e-5)
    assert similarity.pairs(texts, texts[::-1]) == pytest.approx(alone[:, ::-1].diagonal(), abs=1e-5)


def test_two_narrower_names_of_a_concept_are_close_but_not_the_same(similarity):
    assert {mention.label for mention in similarity.linker.link("wheezing, stridor")} == {"Respiratory Sounds"}
    assert 0.6 < similarity.score("wheezing", "stridor") < 0.9
    linked = [LinkedText(text, tuple(similarity.linker.link(text))) for text in ("wheezing", "stridor")]
    assert similarity.score(*linked) == pytest.approx(similarity.score("wheezing", "stridor"))


def test_the_hierarchy_counts_where_names_say_nothing(ontology_of):
    names = {"Qxa": [], "Zorblat": ["Qxa"], "Vimpuk": ["Zorblat"]} | {f"Other{n}": ["Qxa"] for n in range(200)}
    related, apart = ontology_of(names), ontology_of(names | {"Vimpuk": ["Qxa"]})
    assert (
        Similarity(ontology=related).score("zorblat", "vimpuk")
        > Similarity(ontology=apart).score("zorblat", "vimpuk") + 0.2
    )


@pytest.mark.parametrize(
    "pair", ["type 1 diabetes|type 2 diabetes", "hepatitis B|hepatitis C", "aspirin 5 mg|aspirin 50 mg"]
)
def test_different_subtypes_are_related_but_not_the_same(similarity, pair):
    assert 0.5 < similarity.score(*pair.split("|")) < 0.85
    assert similarity.score("grade II rash", "grade 2 rash") > 0.95


def test_an_explanation_tells_of_each_mention_once(similarity):
    matches = similarity.explain("severe kidney failure after aspirin", "renal failure").matches
    assert [m.unit.text for m in matches if m.side == 1 and m.unit.kind != "text"] == [
        "severe",
        "kidney failure",
        "aspirin",
    ]
