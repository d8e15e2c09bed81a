"""Against the real scispaCy, which needs numpy 1 and so an environment of its own."""

import json
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import spacy

import spacy_simtext
from spacy_simtext import SimtextError

CONFIG = Path(__file__).parents[2] / "configs" / "scispacy.cfg"
KNOWLEDGE_BASE = Path(__file__).with_name("scispacy_knowledge_base.py")
ENTITIES = ["coronary thrombosis", "weak pump", "CT", "acute podagra", "asthma"]

needs_scispacy = pytest.mark.skipif(not find_spec("scispacy"), reason="scispaCy is not installed")


def recogniser():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler", "ner").add_patterns([{"label": "ENTITY", "pattern": name} for name in ENTITIES])
    return nlp


def pipeline(toy, *, serializable=False, linker=True, **bridge):
    runpy.run_path(str(KNOWLEDGE_BASE))
    nlp = recogniser()
    nlp.add_pipe("abbreviation_detector", config={"make_serializable": serializable})
    if linker:
        nlp.add_pipe("scispacy_linker", config={"linker_name": "toy", "resolve_abbreviations": False})
    nlp.add_pipe("simtext_scispacy", config=bridge)
    nlp.add_pipe("simtext_linker", config={"ontology": toy, "spans": "scispacy"})
    nlp.add_pipe("simtext_similarity", config={"measure": "wup"})
    return nlp


def found(doc):
    return [(mention.text, mention.concept, mention.negated) for mention in doc._.mentions]


@needs_scispacy
def test_cuis_take_the_ontologys_hierarchy(toy):
    nlp = pipeline(toy)
    first, second = nlp("No coronary thrombosis, but gout."), nlp("a weak pump")
    assert found(first) == [("coronary thrombosis", "T:4", True)]
    assert first.similarity(second) == pytest.approx(2 * 2 / (3 + 3))


@needs_scispacy
@pytest.mark.parametrize("serializable", [False, True])
def test_a_short_form_takes_the_cui_of_its_long_form(toy, serializable):
    nlp = pipeline(toy, serializable=serializable)
    assert nlp("Seen on CT")._.cuis == ("C0040405",)
    doc = nlp("A coronary thrombosis (CT) and a weak pump (WP). No CT, but WP.")
    assert found(doc)[-2:] == [("CT", "T:4", True), ("WP", "T:3", False)]


@needs_scispacy
def test_a_cui_that_the_ontology_lacks_is_kept_and_its_text_is_scored(toy):
    doc = pipeline(toy)("acute podagra")
    assert doc._.concepts == ("UMLS:C0149896", "T:5")
    assert doc.similarity("gout") == 1


@needs_scispacy
@pytest.mark.parametrize("settings", [{"linker": False}, {"min_score": 1.1}])
def test_entities_without_a_cui_are_linked_by_their_text(toy, settings):
    assert found(pipeline(toy, **settings)("asthma, gout and a weak pump")) == [("asthma", "T:6", False)]


@needs_scispacy
def test_the_config_assembles_and_runs_in_workers(toy, tmp_path, python):
    model = recogniser()
    model.add_pipe("tok2vec", first=True).initialize(
        lambda: [spacy.training.Example.from_dict(model.make_doc("a"), {})]
    )
    model.to_disk(tmp_path / "model")
    settings = ["--vars.model", "model", "--vars.knowledge_base", "toy", "--paths.ontology", toy]
    python(["-m", "spacy", "assemble", CONFIG, "pipeline", *settings, "--code", KNOWLEDGE_BASE])
    script = f"""
        import json, runpy, spacy
        runpy.run_path({str(KNOWLEDGE_BASE)!r})
        texts = ["coronary thrombosis (CT)", "weak pump"]
        first, second = spacy.load("pipeline").pipe(texts, n_process=2 if {sys.platform == "linux"} else 1)
        print(json.dumps([first._.concepts, first._.similarity(second, "path"), first.similarity(first[:])]))
    """
    assert json.loads(python(script)) == [["T:4"], pytest.approx(1 / 3), 1]


@needs_scispacy
def test_a_pipeline_made_in_python_can_be_packaged(toy, tmp_path, python):
    pipeline(toy, serializable=True, linker=False).to_disk(tmp_path / "pipeline")
    python(["-m", "spacy", "package", "pipeline", ".", "--build", "none"])
    meta = json.loads((tmp_path / "en_pipeline-0.0.0" / "meta.json").read_text())
    assert any(requirement.startswith("spacy-simtext[scispacy]>=") for requirement in meta["requirements"])


def test_without_scispacy_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "scispacy", None)
    monkeypatch.setitem(sys.modules, "scispacy.abbreviation", None)
    with pytest.raises(SimtextError, match=r"spacy-simtext\[scispacy\]"):
        spacy_simtext.load().add_pipe("simtext_scispacy")
    with pytest.raises(SimtextError, match=r"spacy-simtext\[scispacy\]"):
        spacy.util.load_model_from_config(spacy.util.load_config(CONFIG), auto_fill=True)
