import numpy as np
import pytest

from spacy_simtext import Similarity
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
