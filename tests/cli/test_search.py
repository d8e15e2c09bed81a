import csv
import shutil
import sys
from pathlib import Path

import openpyxl
import pytest

from spacy_simtext import Index
from spacy_simtext.files.collections import open_collection

EXAMPLES = Path(__file__).parents[2] / "examples"
EXPORTS = ["pubmed.nbib", "embase.ris", "scopus.csv"]


@pytest.fixture(autouse=True)
def files(tmp_path):
    shutil.copytree(EXAMPLES / "citations", tmp_path, dirs_exist_ok=True)
    (tmp_path / "notes.csv").write_text("id,score,text\n007,high,gout flare\n8,=1+1,asthma attack\n9,low,\n")


def read(path):
    with open_collection(path) as opened:
        return list(opened)


def test_a_saved_index_a_corpus_and_python_agree(simtext, lungs):
    built = simtext("index", "notes.csv", "-o", "index", *lungs)
    assert "notes.csv:4: no text in 1 of 3 records" in built.err
    saved = simtext("search", "index", "lung disease", "--all")
    assert saved.out == simtext("search", "notes.csv", "lung disease", "--all", *lungs).out
    assert list(saved.rows[0]) == ["rank", "id", "score (2)", "why", "score", "text"]
    assert [saved.rows[0][name] for name in ("id", "score", "why")] == ["8", "=1+1", "lung disease > asthma"]
    hits = Index.load("index").search("gout")
    assert [(r["id"], r["score (2)"]) for r in simtext("search", "index", "gout", "--json").records] == [
        (hit.id, hit.score) for hit in hits
    ]


def test_kinds_of_query(simtext, lungs):
    Path("queries.csv").write_text("id,query,owner\nq1,gout,me\nq2,zzqx,me\nq3,asthma,me\n")
    run = simtext("search", "notes.csv", "--queries", "queries.csv", "-k", 1, "--measure", "wup", *lungs)
    assert [(row["query"], row["id"], row["score (2)"]) for row in run.rows] == [
        ("q1", "007", "1.0"),
        ("q3", "8", "1.0"),
    ]
    assert "Nothing matches 1 of the queries" in run.err
    assert [row["id"] for row in simtext("search", "notes.csv", "--like", "007", "--all", *lungs).rows] == ["8", "9"]
    piped = simtext("search", "-", "gout", *lungs, stdin=Path("embase.ris").read_text())
    assert piped.rows[0]["title"] == "Gout in rowers, part 2"


def test_ranked_citations_keep_every_field(simtext, lungs):
    simtext("index", "embase.ris", "-o", "index", *lungs)
    simtext("search", "index", "gout", "--all", "-o", "ranked.ris")
    ranked = [one.tags for one in read("ranked.ris")]
    assert [tags.pop() for tags in ranked] == [("C8", f"rank {rank}") for rank in (1, 2, 3, 4)]
    assert sorted(ranked) == sorted(one.tags for one in read("embase.ris")) and "Gout" in ranked[0][1][1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search notes.csv", "Give one query"),
        ("search notes.csv gout --all -k 3", "does not go with"),
        ("search note.csv gout", 'Did you mean "notes.csv"'),
        ("search notes.csv gout -o notes.csv", "is an input"),
        ("index notes.csv -o .", "holds no index"),
        ("dedupe embase.ris ./embase.ris", "given twice"),
        ("dedupe embase.ris -o a.ris --removed a.ris", "two results"),
        ("dedupe embase.ris --removed embase.ris", "is an input"),
        ("dedupe embase.ris notes.csv", 'needs a "title" column'),
        ("dedupe embase.ris --threshold 0.5", "for plain texts"),
        ("dedupe notes.csv --threshold 90", "at most 1"),
    ],
)
def test_bad_use(simtext, arguments, message):
    run = simtext(*arguments.split())
    assert (run.code, run.out) == (1, "") and message in run.err


def test_dedupe_prints_every_record_with_its_cluster(simtext):
    records = simtext("dedupe", *EXPORTS, "--json").records
    assert [record["cluster"] for record in records] == [1, 2, 3, 1, 4, 5, 6, 2, 7]
    assert records[7]["title"] == "GOUT IN ROWERS: PART I" and "same title" in records[7]["evidence"]


def test_a_terminal_gets_each_cluster_with_the_kept_record_first(simtext, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = simtext("dedupe", *EXPORTS).out
    assert out.index(" kept ") < out.index(" duplicate ")
    assert out.count(" duplicate ") == out.count(": same ") > 0


def test_dedupe_fills_gaps_and_accounts_for_every_record(simtext):
    simtext("dedupe", *EXPORTS, "-o", "kept.ris", "--removed", "removed.ris", "--counts", "counts.csv")
    kept, removed = read("kept.ris"), read("removed.ris")
    assert (len(kept), len(removed)) == (7, 2)
    assert kept[0].fields["keywords"] == "colchicine" and kept[0].fields["abstract"].startswith("An invented")
    assert [(one.id, one.fields["doi"]) for one in kept if "PART I" in one.text] == [("900000002", "10.5555/example.2")]
    assert removed[1].tags[:-1] == read("embase.ris")[0].tags
    counts = list(csv.reader(Path("counts.csv").read_text().splitlines()))
    assert counts[1] == ["pubmed.nbib", "3", "1", "0", "2"] and counts[-1] == ["total", "9", "2", "0", "7"]


def test_against_keeps_only_what_is_new(simtext):
    run = simtext("dedupe", "scopus.csv", "--against", "pubmed.nbib", "--against", "embase.ris", "-o", "new.csv")
    assert [one.fields["Title"] for one in read("new.csv")] == ["Statins and muscle pain in the elderly"]
    assert "known 1, kept 1" in run.err and "doubtful" not in run.err


def test_decisions_are_read_back_and_survive_reruns(simtext):
    assert "1 doubtful" in simtext("dedupe", *EXPORTS, "--doubtful", "pairs.xlsx").err
    book = openpyxl.load_workbook("pairs.xlsx")
    assert "conference abstract" in book["Review"]["B2"].value
    book["Review"]["A2"] = "Same"
    book.save("pairs.xlsx")
    for option in ("--doubtful", "--doubtful", "--review"):
        run = simtext("dedupe", *EXPORTS[::-1], option, "pairs.xlsx")
        assert "records 9, duplicates 3" in run.err and "doubtful" not in run.err
    assert "1 decision(s)" in simtext("dedupe", "scopus.csv", "--review", "pairs.xlsx").err


def test_dedupe_of_plain_texts_keeps_other_columns_as_they_are(simtext, lungs):
    Path("texts.csv").write_text("text,owner\nGout flare,\ngout flare,me\nasthma,you\n")
    rows = simtext("dedupe", "texts.csv", *lungs).rows
    assert [(row["cluster"], row["status"], row["owner"]) for row in rows] == [
        ("1", "kept", ""),
        ("1", "duplicate", "me"),
        ("2", "kept", "you"),
    ]


def test_evaluate_retrieval(simtext):
    (means,) = simtext("evaluate", "retrieval", EXAMPLES / "collection", "--run", "run.txt", "--json").records
    assert means["queries"] == 3 and means["mrr"] == 1
    assert Path("run.txt").read_text().startswith("q1 Q0 d1 1 ")
