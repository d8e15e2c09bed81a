import gzip

import pytest

from spacy_simtext.errors import SimtextError, SimtextWarning
from spacy_simtext.evaluation.beir import read_beir
from spacy_simtext.evaluation.pubtator import read_pubtator

PUBTATOR = (
    "7|t|Gout.\r\n7|a|Ear and eye pain | a note.\r\n7\t0\t4\tGout\tDisease\tD1\r\n"
    "7\t6\t22\tEar and eye pain\tDisease\tD2|D3+D4\tear pain|eye pain\r\n7\t25\t31\ta note\tDisease\t-1\r\n"
    "7\tCID\tD5\tD1\r\n\r\n8|t|Nothing.\r\n"
)


def test_pubtator(tmp_path):
    (tmp_path / "gold").write_bytes((PUBTATOR * 2).encode())
    first, second = read_pubtator(tmp_path / "gold")
    assert [mention.codes for mention in first.mentions] == [("D1",), ("D2", "D3", "D4"), ()]
    assert all(first.text[mention.start : mention.end] == mention.text for mention in first.mentions)
    assert (second.id, second.text, second.mentions) == ("8", "Nothing.", ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("7|t|Gout.\n7 0 4 Gout Disease D1\n", "gold:2: expected PubTator"),
        ("7\t0\t4\tGout\tDisease\tD1\n", "gold:1: no title line"),
        ("7|t|Gout.\n", "no mention with a concept id"),
    ],
)
def test_bad_pubtator(tmp_path, content, message):
    (tmp_path / "gold").write_text(content)
    with pytest.raises(SimtextError, match=message):
        read_pubtator(tmp_path / "gold")


@pytest.fixture
def folder(tmp_path):
    corpus = '{"_id": 1, "title": "Gout", "text": "A flare."}\n{"_id": "02", "title": "", "text": "Asthma."}\n'
    (tmp_path / "corpus.jsonl.gz").write_bytes(gzip.compress(corpus.encode()))
    (tmp_path / "queries.jsonl").write_text('{"_id": "a", "text": "gout"}\n{"_id": "b", "text": "wheeze"}\n')
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\na\t1\t2\na\t02\t0\n")
    (tmp_path / "qrels/dev.tsv").write_text("query-id\tcorpus-id\tscore\nb\t02\t1\nb\t3\t1\n")
    return tmp_path


def test_beir(folder):
    collection = read_beir(folder)
    assert collection.documents == {"1": "Gout\nA flare.", "02": "Asthma."}
    assert (collection.queries, collection.judgements) == ({"a": "gout"}, {"a": {"1": 2, "02": 0}})
    with pytest.warns(SimtextWarning, match="1 judgements name documents"):
        assert read_beir(folder, split="dev").queries == {"b": "wheeze"}


def test_a_judged_query_without_text_is_reported(folder):
    (folder / "queries.jsonl").write_text('{"_id": "a", "text": null}\n')
    with pytest.warns(SimtextWarning, match='such as "a", have no text'):
        assert read_beir(folder).queries == {"a": ""}


def test_bad_beir(folder):
    with pytest.raises(SimtextError, match='Did you mean "dev"'):
        read_beir(folder, split="devv")
    (folder / "queries.jsonl").write_text('{"_id": "b", "text": "wheeze"}\n')
    with pytest.raises(SimtextError, match=r'test.tsv:2: queries.jsonl has no query "a"'):
        read_beir(folder)
    (folder / "queries.jsonl").write_text('{"_id": "a", "text": "gout"}\n{"_id": "a", "text": "wheeze"}\n')
    with pytest.raises(SimtextError, match=':2: the id "a" is used for two'):
        read_beir(folder)
