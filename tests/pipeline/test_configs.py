import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
import spacy
from spacy.cli.package import package

import spacy_simtext
from spacy_simtext import Linker, Similarity

ROOT = Path(__file__).parents[2]


@pytest.fixture
def assemble(python, tmp_path):
    def run(config, *options):
        python(["-m", "spacy", "assemble", ROOT / "configs" / config, "pipeline", *options])
        return spacy.load(tmp_path / "pipeline")

    return run


def test_the_default_config_lists_the_defaults():
    config = spacy.util.load_config(ROOT / "configs" / "default.cfg", interpolate=True)
    assert config["components"] == spacy_simtext.load().config["components"]


def test_the_simtext_config_fits_on_a_corpus(assemble, toy, tmp_path):
    corpus, texts = ["gout", "gout and asthma", "diabetes"], ("gout and heart attack", "asthma and heart failure")
    (tmp_path / "corpus.txt").write_text("\n".join(corpus))
    nlp = assemble("simtext.cfg", "--paths.ontology", toy, "--paths.corpus", "corpus.txt")
    similarity = Similarity("semsim", linker=Linker(toy, prefer="shortest"))
    unfitted = similarity.score(*texts)
    assert nlp(texts[0]).similarity(nlp(texts[1])) == similarity.fit(corpus).score(*texts) != unfitted


def test_the_dupuch_config_relates_a_term_to_its_list(assemble, toy, tmp_path):
    (tmp_path / "terms.txt").write_text("pain\nmuscle pain\naorta coarctation\n")
    nlp = assemble("dupuch.cfg", "--paths.terms", "terms.txt", "--paths.ontology", toy)
    assert ("muscle pain", "is_a") in [(r.target, r.kind) for r in nlp("acute muscle pain")._.term_relations]
    assert [r.kind for r in nlp("coarctation of the aorta")._.term_relations] == ["synonym"]


@pytest.mark.parametrize(("measure", "extras"), [("wup", [""]), ("blend:owner/model", ["", "[embeddings]"])])
def test_a_package_requires_the_extra_of_its_measure(measure, extras, toy, tmp_path):
    spacy_simtext.load(toy, measure=measure).to_disk(tmp_path / "pipeline")
    package(tmp_path / "pipeline", tmp_path, name="mine", version="1.0.0", create_sdist=False)
    meta = json.loads((tmp_path / "en_mine-1.0.0" / "meta.json").read_text())
    assert meta["requirements"] == [f"spacy-simtext{extra}>={version('spacy-simtext')}" for extra in extras]


def test_the_project_ends_in_a_package_that_overrides_similarity(tmp_path, python, install):
    for folder in ("configs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("output", "project.lock"))
    python(["-m", "spacy", "project", "run", "all", "configs", "--vars.name", "mine"])
    output = tmp_path / "configs" / "output"
    assert "MESH:D001281" in (output / "mentions.csv").read_text(encoding="utf-8")
    assert "similarity" in (output / "scores.csv").read_text(encoding="utf-8")
    assert "Rash" in (output / "groups.csv").read_text(encoding="utf-8")
    assert 0.8 < json.loads((output / "linking.json").read_text())["spans_simtext_linker_f"] < 1

    expected = Similarity(ontology=output / "ontology").score("heart attack", "myocardial infarction")
    environment = install(output / "packages" / "en_mine-1.0.0")
    shutil.rmtree(output, ignore_errors=True)
    script = """
        import importlib.metadata, spacy
        nlp = spacy.load("en_mine")
        print(nlp("heart attack").similarity(nlp("myocardial infarction")), *importlib.metadata.requires("en_mine"))
    """
    score, requirements = python(script, env=environment).split(" ", 1)
    assert float(score) == pytest.approx(expected)
    assert "spacy-simtext" in requirements
