import json
import pickle
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from spacy_simtext import Index, SimtextError, SimtextWarning, storage
from spacy_simtext.search.reasons import Reason
from spacy_simtext.similarity.similarity import Similarity

TEXTS = ["gout flare", "asthma attack", "Podagra in rowers\nSore toes after racing.", "pneumonia in winter", ""]


@pytest.fixture
def index(airways):
    return Index.build(TEXTS, ids="a b c d e".split(), fields=[{"n": n} for n in range(5)], ontology=airways)


def test_a_tiny_collection_and_an_unknown_word():
    index = Index.build(["gout flare", "asthma attack"])
    hit = index.search("gout")[0]
    assert (hit.id, hit.rank, hit.text) == (0, 1, "gout flare") and hit.score > 0
    assert index.search_many(["zzqx", "", "of the"]) == [[], [], []]
    assert [(hit.id, hit.score, hit.why) for hit in index.search("zzqx", None)] == [(0, 0, ()), (1, 0, ())]


@pytest.mark.parametrize("texts", [[], [""], ["of the", " "]])
def test_a_collection_without_words(airways, texts, tmp_path):
    Index.build(texts, ontology=airways).save(tmp_path / "index")
    index = Index.load(tmp_path / "index")
    assert (index.search("gout"), len(index.search("gout", None))) == ([], len(texts))


def test_a_concept_finds_its_synonyms_and_descendants_and_says_so(index):
    assert {hit.id: hit.why for hit in index.search("gout", 2)} == {
        "a": (Reason("word", "gout", "gout"),),
        "c": (Reason("synonym", "gout", "Podagra"),),
    }
    found = {hit.id: str(hit.why[0]) for hit in index.search("lung diseases", 2)}
    assert found == {"b": "lung diseases > asthma", "d": "lung diseases > pneumonia"}


def test_another_name_of_the_concept_beats_one_of_its_words(airways):
    index = Index.build(["chest chest surgery", "asthma in older rowers", "sleep"], ontology=airways)
    assert index.search("wheezy chest")[0].id == 1


def test_vectors_find_what_shares_no_term(airways):
    hit = Index.build(["night shifts", "myocardial infarction"], ontology=airways).search("heart attack")[0]
    assert (hit.id, hit.why) == (1, (Reason("vector"),))


def test_a_document_as_the_query_is_left_out(index):
    assert index.like("a")[0].id == "c"
    assert sorted(hit.id for hit in index.like("a", None)) == ["b", "c", "d", "e"]
    with pytest.raises(SimtextError, match='"z" names none'):
        index.like("z")


def test_a_measure_reranks_with_its_own_scores(index, airways):
    hits = index.search("gout flare in winter", 3, measure="wup")
    expected = [Similarity("wup", airways).score("gout flare in winter", hit.text) for hit in hits]
    assert [hit.score for hit in hits] == pytest.approx(sorted(expected, reverse=True))
    assert len(index.search("gout", None, measure="wup")) == len(TEXTS)


def test_repeated_ids_are_reported_and_kept(airways):
    with pytest.warns(SimtextWarning, match='1 record.* repeat an earlier id: "7"'):
        index = Index.build(["gout", "gout flare"], ids=np.array([7, 7]), ontology=airways)
    assert [hit.id for hit in index.search("gout")] == [7, 7]


@pytest.mark.parametrize(
    ("texts", "ids", "message"),
    [
        ("gout", None, "one string"),
        (["a", "b"], [1], "more texts"),
        (["a"], [1, 2], "more ids"),
        ([None], None, "None"),
    ],
)
def test_bad_arguments(airways, texts, ids, message):
    with pytest.raises(SimtextError, match=message):
        Index.build(texts, ids, ontology=airways)


def test_a_saved_or_pickled_index_gives_the_same(airways, tmp_path):
    texts = ["Gout in 🙂 rowers, a title that is long enough to be a span\n" + "toes \ud800 " * 9, "asthma"]
    fields = [dict(zip(("title", "abstract", "n"), (*texts[0].split("\n"), [1, None]), strict=True)), {}]
    index = Index.build(iter(texts), fields=fields, ontology=airways)
    index.save(tmp_path / "index")
    for other in (Index.load(tmp_path / "index"), pickle.loads(pickle.dumps(index))):
        assert other.search("gout", None) == index.search("gout", None)
        assert [(hit.text, hit.fields) for hit in other.search("gout", None)] == list(zip(texts, fields, strict=True))


def test_an_index_of_the_first_format_opens_and_is_built_again_once(tmp_path):
    path = Path(shutil.copytree(Path(__file__).parent / "index-format-1", tmp_path / "index"))
    stored = (path / "manifest.json").read_text()
    table_row, citation = Index.load(path).search("heart attack", None)
    assert (table_row.id, table_row.fields["year"]) == ("a", 2020)
    assert table_row.fields["abstract"] == "Aspirin was given for a year after myocardial infarction."
    assert (citation.fields["title"], citation.document.tags[-1]) == ("Gout in rowers", ("C1", "kept"))
    rebuilt = (path / "manifest.json").read_text()
    Index.load(path)
    assert stored != rebuilt == (path / "manifest.json").read_text()


def test_an_index_follows_its_ontology_and_never_takes_another(tmp_path):
    source = tmp_path / "terms.csv"
    source.write_text("id,name,synonyms\nX:1,borbex,\n")
    Index.build(["dunkit"], ontology=source).save(tmp_path / "index")
    source.write_text("id,name,synonyms\nX:1,borbex,dunkit\n")
    assert str(Index.load(tmp_path / "index").search("borbex")[0].why[0]) == "borbex = dunkit"
    moved = source.rename(tmp_path / "moved.csv")
    with pytest.raises(SimtextError, match="needs its ontology"):
        Index.load(tmp_path / "index")
    assert Index.load(tmp_path / "index", ontology=moved).search("borbex")[0].id == 0


def test_a_failed_save_leaves_the_old_index(index, airways, tmp_path, monkeypatch):
    index.save(tmp_path)
    monkeypatch.setattr(storage, "write_array", lambda *_, **__: (_ for _ in ()).throw(OSError("disk full")))
    with pytest.raises(OSError, match="disk full"):
        Index.build(["gout"], ontology=airways).save(tmp_path)
    assert Index.load(tmp_path).search("gout") == index.search("gout")


def test_readers_see_one_whole_index_during_rewrites(index, airways, tmp_path):
    versions, done = [index, Index.build(["asthma", "gout"], ontology=airways)], threading.Event()
    expected = [version.search("gout") for version in versions]
    index.save(tmp_path)

    def rewrite():
        try:
            for number in range(20):
                versions[number % 2].save(tmp_path)
        finally:
            done.set()

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(rewrite)
        while not done.is_set():
            assert Index.load(tmp_path).search("gout") in expected
        writing.result()


def test_threads_share_an_index(index):
    queries = ["gout", "lung disease", "winter asthma"] * 50
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index.search, queries)) == index.search_many(queries)


def test_a_damaged_index_is_refused(index, tmp_path):
    index.save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del manifest["arrays"]["texts_text"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(SimtextError, match="damaged"):
        Index.load(tmp_path)


def test_narrower_names_of_one_concept_are_not_shown_as_synonyms():
    index = Index.build(["stridor", "gout"])
    assert [str(reason) for reason in index.search("wheezing")[0].why] == ["wheezing ~ stridor"]
    assert [str(reason) for reason in index.search("respiratory sounds")[0].why] == ["respiratory sounds > stridor"]
