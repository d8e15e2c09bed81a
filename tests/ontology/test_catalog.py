import itertools
import os
import pickle

import pytest

from spacy_simtext import Linker, Ontology, SimtextError, SimtextWarning, build_ontology, storage
from spacy_simtext.ontology import building, catalog


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMTEXT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SIMTEXT_DATA", str(tmp_path / "data"))
    return tmp_path / "cache"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "terms.csv").write_text("id,name\n1,gout\n")
    return tmp_path / "terms.csv"


def test_a_source_is_compiled_once(source, monkeypatch):
    first = Ontology.load(source)
    monkeypatch.setattr(building, "compile_records", None)
    assert Ontology.load(source).fingerprint == first.fingerprint


def test_a_changed_source_replaces_its_copy_and_its_index(source, cache):
    for name in ("rash", "pain", "acne"):
        before = source.stat()
        source.write_text(f"id,name\n1,{name}\n")
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns + 1))
        assert [mention.label for mention in Linker(source).link("rash, pain, acne")] == [name]
    assert (len(list(cache.glob("ontology/*/arrays-*"))), len(list(cache.glob("lexicon/*")))) == (1, 1)


def test_the_copy_of_a_deleted_source_goes(source, cache):
    Ontology.load(source)
    Ontology.load(source.rename(source.with_name("moved.csv")))
    assert len(list(cache.glob("ontology/*"))) == 1


@pytest.mark.parametrize("damaged", ["manifest.json", "depth.npy"])
def test_a_damaged_copy_is_made_again(source, cache, damaged):
    Ontology.load(source)
    next(cache.rglob(damaged)).write_bytes(b"")
    assert Ontology.load(source).label("1") == "gout"
    assert len(list(cache.glob("ontology/*/arrays-*"))) == 1


def test_without_a_cache_to_write_to(source, cache, tmp_path):
    cache.write_text("A file is in the way, which stops the superuser too.")
    ontology = Ontology.load(source)
    assert [mention.concept for mention in Linker(ontology).link("gout")] == ["1"]
    assert pickle.loads(pickle.dumps(ontology)).label("1") == "gout"
    ontology.save(tmp_path / "saved")
    assert Ontology.load(tmp_path / "saved").fingerprint == ontology.fingerprint


def test_every_load_of_a_faulty_source_warns(source):
    source.write_text("id,name,parents\n1,gout,2\n")
    for _ in range(2):
        with pytest.warns(SimtextWarning, match="1 is_a 2"):
            Ontology.load(source)


def test_a_release_may_have_a_manifest_of_its_own(tmp_path):
    (folder := tmp_path / "release").mkdir()
    (folder / "x.obo").write_text("[Term]\nid: X:1\nname: gout\n")
    (folder / "manifest.json").write_text("{}")
    assert Ontology.load(folder).label("X:1") == "gout"


def test_names(source):
    built = build_ontology(source, name="my-terms")
    source.unlink()
    assert catalog.built_names() == ["bundled", "my-terms"]
    assert Ontology.load("my-terms").fingerprint == built.fingerprint
    with pytest.raises(SimtextError, match='Did you mean "my-terms"'):
        Ontology.load("myterms")
    with pytest.raises(SimtextError, match="No ontology file"):
        Ontology.load(source)


@pytest.mark.parametrize("name", ["bundled", "../up", "a/b", ".", "", None])
def test_bad_names(source, name):
    with pytest.raises(SimtextError, match="name"):
        build_ontology(source, name=name)
    assert catalog.built_names() == ["bundled"]


def test_a_folder_of_other_files_is_not_built_into(source, monkeypatch):
    monkeypatch.setattr(building, "Recipe", None)
    for path in (source, source.parent):
        with pytest.raises(SimtextError, match="holds no ontology"):
            build_ontology(source, path=path)


def test_an_interrupted_build_leaves_the_earlier_ontology_whole(source, monkeypatch):
    folder, save = build_ontology(source, name="terms").folder.path, storage.write_array
    source.write_text("id,name\n1,asthma\n")
    n_saved = itertools.count()

    def interrupted(path, *arguments, **options):
        if next(n_saved) == 20:
            raise KeyboardInterrupt
        save(path, *arguments, **options)

    monkeypatch.setattr(storage, "write_array", interrupted)
    with pytest.raises(KeyboardInterrupt):
        build_ontology(source, name="terms")
    assert Ontology.load("terms").label("1") == "gout"
    assert len(list(folder.glob("arrays-*"))) == 1
