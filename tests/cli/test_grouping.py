import csv
import html
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from invented.meddra import TERMS, write_meddra

from spacy_simtext import TermList

EXAMPLES = Path(__file__).parents[2] / "examples"
EVENTS, GROUPS = EXAMPLES / "adverse-events.csv", EXAMPLES / "adverse-event-groups.csv"
HOSTILE = ["=HYPERLINK(1)", "</script><img src=x onerror=\"document.title='run'\"> rash"]


def write_list(*terms):
    Path("terms.txt").write_text("\n".join(terms))
    return "terms.txt"


def sheet_rows(path="review.xlsx"):
    header, *rows = openpyxl.load_workbook(path)["Review"].values
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def decide(decisions, *, deleted=(), path="review.xlsx"):
    book = openpyxl.load_workbook(path)
    for term, decision, comment, *_ in reversed(list(book["Review"].rows)):
        if term.value in decisions:
            decision.value, comment.value = decisions[term.value], f"on {term.value}"
        if term.value in deleted:
            book["Review"].delete_rows(term.row)
    book.save(path)


def test_the_command_gives_the_librarys_results(simtext):
    terms = TermList.read(EVENTS)
    records = simtext("expand", EVENTS, "--name", "Hepatitis", "--seed", "Jaundice", "--json").records
    expected = terms.expand("Hepatitis", ["Jaundice"])
    assert [(r["term"], r["score"], r["scope"], r["reason"]) for r in records] == [
        (c.term, c.score, c.scope, c.reason) for c in expected
    ]
    records = simtext("cluster", EVENTS, "--json").records
    assert [(r["label"], tuple(r["terms"])) for r in records] == [(g.label, g.terms) for g in terms.cluster()]


@pytest.mark.parametrize("command", [["cluster"], ["expand", "--name", "Rash"]])
@pytest.mark.parametrize("name", ["out.xlsx", "out.html", "out.csv", "out.jsonl"])
def test_no_output_holds_a_subject(simtext, command, name):
    run = simtext(*command, EVENTS, "-o", name)
    book = zipfile.ZipFile(name) if name.endswith("xlsx") else None
    written = "".join(book.read(part).decode() for part in book.namelist()) if book else Path(name).read_text()
    assert "Skin" in written and not re.search(r"\bS0\d\d\b", written + run.err)


def test_cluster_says_which_terms_did_not_align(simtext, lungs):
    run = simtext(
        "cluster", write_list("asthma", "pneumonia", "zzqx"), "--method", "dupuch", "--unmatched", "u.csv", *lungs
    )
    assert {row["term"]: row["concept"] for row in run.rows} == {"asthma": "X:3", "pneumonia": "X:4", "zzqx": ""}
    assert "1 of 3 terms are not aligned" in run.err and "zzqx" in Path("u.csv").read_text()


def test_a_rerun_onto_the_same_workbook_keeps_all_work_and_marks_changes(simtext):
    first = write_list("Hepatitis", "Jaundice", "Liver failure", "Cough", "Rash", "Tremor", *HOSTILE)
    simtext("expand", first, "--name", "Hepatitis", "-o", "review.xlsx")
    decisions = {"Hepatitis": "narrow", "Jaundice": "broad", "Liver failure": "reject", HOSTILE[0]: "reject"}
    decide(decisions, deleted=["Tremor"])
    book = openpyxl.load_workbook("review.xlsx")
    book["Review"]["K1"], book["Review"]["K2"] = "second reader", "agreed"
    book.save("review.xlsx")

    second = write_list("HEPATITIS", "Icterus", "Liver failure", "Cough", "Tremor", *HOSTILE)
    for again in (["--name", "Hepatitis", "--review", "review.xlsx"], []):
        assert simtext("expand", second, *again, "-o", "review.xlsx").code == 0
        rows = {term.capitalize(): row for term, row in sheet_rows().items()}
        for term, decision in decisions.items():
            assert (rows[term.capitalize()]["decision"], rows[term.capitalize()]["comment"]) == (decision, f"on {term}")
        assert rows["Hepatitis"]["second reader"] == "agreed"
        assert [rows[term]["status"] for term in ("Icterus", "Jaundice", "Tremor", "Cough")] == [
            "new",
            "gone",
            None,
            None,
        ]
        assert rows["Icterus"]["scope"] == "broad"
        assert ("Rash" in rows) == bool(again)
    simtext("expand", second, "--top", 1, "-o", "review.xlsx")
    assert sum(bool(row["decision"]) for row in sheet_rows().values()) == len(decisions)


@pytest.mark.parametrize(
    "arguments",
    [
        ["expand", "--name", "Rash", "-o", "review.xlsx"],
        ["expand", "--review", EXAMPLES / "hepatitis-review.csv", "--name", "Hepatitis", "-o", "review.xlsx"],
        ["expand", "--review", "review.xlsx", "--admiral", "review.xlsx"],
        ["expand", "--name", "Rash", "--unmatched", "review.xlsx"],
        ["cluster", "-o", "review.xlsx"],
        ["evaluate", "groups", "--group-column", "organ class", "-o", "review.xlsx"],
    ],
)
def test_nothing_else_overwrites_a_review(simtext, arguments):
    simtext("expand", EVENTS, "--name", "Hepatitis", "-o", "review.xlsx")
    decide({"Hepatitis": "broad"})
    before = Path("review.xlsx").read_bytes()
    run = simtext(*arguments, EVENTS)
    assert (run.code, Path("review.xlsx").read_bytes()) == (1, before) and "review.xlsx" in run.err


def test_a_workbook_of_format_1_still_reads(simtext):
    rows = simtext("expand", EVENTS, "--review", Path(__file__).with_name("term-review-1.xlsx")).rows
    assert {row["term"]: (row["decision"], row["comment"], row["status"]) for row in rows if row["decision"]} == {
        "Hepatitis": ("narrow", "", ""),
        "Jaundice": ("broad", "has other causes too", ""),
        "Liver abscess": ("reject", "", "gone"),
    }
    assert {row["term"]: row["status"] for row in rows}["Icterus"] == "new"


def test_admiral_gets_a_narrow_and_a_broad_search(simtext):
    review = EXAMPLES / "hepatitis-review.csv"
    run = simtext("expand", EVENTS, "--name", "Hepatitis", "--review", review, "--admiral", "q.csv", "--prefix", "CQ09")
    with Path("q.csv").open() as file:
        rows = [(row["PREFIX"], row["TERMCHAR"], row["SCOPE"], row["SCOPEN"]) for row in csv.DictReader(file)]
    assert rows == [
        *(("CQ09", term, "NARROW", "2") for term in ("Hepatitis", "Toxic hepatitis")),
        *(("CQ10", term, "BROAD", "1") for term in ("Hepatitis", "Jaundice", "Toxic hepatitis")),
    ]
    assert (
        f"{sum(bool(row['scope']) and not row['decision'] for row in run.rows)} proposed terms are undecided" in run.err
    )
    assert "No term is accepted" in simtext("expand", EVENTS, "--name", "Rash", "--admiral", "q.csv").err


def test_meddra_decisions_follow_codes_and_flag_demotions(simtext):
    write_meddra(Path("old"), version="1.0")
    simtext("expand", "--ontology", "old", "--name", "Kidney failure", "-o", "review.xlsx")
    decide({"Renal failure": "narrow", "Nephritis": "broad"})
    failure, injury, nephritis, *others = TERMS
    changed = [replace(injury, llts=[(failure.code, failure.name, True)]), replace(nephritis, name="Inflamed kidney")]
    write_meddra(Path("new"), [*changed, *others], version="2.0")
    for _ in range(2):
        run = simtext("expand", "--ontology", "new", "-o", "review.xlsx", "--admiral", "q.csv", "--srcvar", "AEPTCD")
        rows = {term: (row["decision"], row["status"]) for term, row in sheet_rows().items()}
        assert rows["Inflamed kidney"] == ("broad", "renamed from Nephritis")
        assert rows["Renal failure"] == ("narrow", "demoted: now an LLT of Acute kidney injury")
        assert rows["Acute kidney injury"] == (None, "takes in the demoted Renal failure (narrow)")
        assert "1 demoted" in run.err
    assert "CQ02,Kidney failure (broad),AEPTCD,19000003,BROAD,1,2.0" in Path("q.csv").read_text()


def test_evaluate_groups(simtext):
    run = simtext(
        "evaluate", "groups", EVENTS, GROUPS, "-n", 12, "--plot", "plot.svg", "--lacking", "more.csv", "--json"
    )
    *groups, mean = run.records
    assert [(group["size"], group["n_clusters"]) for group in groups] == [(10, 12), (8, 12), (5, 12)]
    assert mean["f1"] == pytest.approx(sum(group["f1"] for group in groups) / 3) and mean["average_precision"] > 0.6
    assert "Liver injury,Icterus" in Path("more.csv").read_text() and "Arrhythmia (5)" in Path("plot.svg").read_text()


def test_smqs_are_the_reference(simtext):
    write_meddra(Path("release"))
    for scope, size in (("narrow", 1), ("broad", 3)):
        row, _ = simtext(
            "evaluate", "groups", "--ontology", "release", "--smq", "29000004", "--scope", scope, "--json"
        ).records
        assert (row["size"], row["algorithm"]) == (size, "A or (B and C)")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs a browser")
def test_the_page_in_a_browser_searches_and_keeps_text_as_text(simtext):
    simtext(
        "cluster",
        write_list("Hepatitis", "Toxic hepatitis", "Rash", "Itchy rash", *HOSTILE),
        "-n",
        2,
        "-o",
        "page.html",
    )
    page = Path("page.html").resolve()
    assert not re.search(r"https?:", page.read_text())
    typing = "<script>$('#search').value = 'ONERROR'; $('#search').dispatchEvent(new Event('input'))</script>"
    page.write_text(page.read_text() + typing)
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--user-data-dir=profile"]
    shown = subprocess.run([*browser, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=120).stdout
    assert "<title>Groups of terms.txt</title>" in shown and "<img" not in shown
    assert "1 term and 1 group found" in shown
    assert f"<mark>{html.escape(HOSTILE[1], quote=False)}</mark>" in shown


def test_a_terminal_gets_few_columns_and_hears_of_new_proposals(simtext, monkeypatch):
    simtext("expand", write_list("Hepatitis", "Jaundice", "Gout"), "--name", "Hepatitis", "-o", "review.xlsx")
    decide({"Jaundice": "broad"})
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    run = simtext("expand", write_list("Hepatitis", "Toxic hepatitis"), "--review", "review.xlsx")
    lines = [" ".join(line.split()) for line in re.sub(r"\x1b\[[\d;]*m", "", run.out).splitlines()]
    assert lines[0] == "term score scope reason count"
    assert lines[-1] == "Jaundice broad gone" and "Gout" not in run.out
    assert "new; narrower than Hepatitis" in run.out and "New in the list: 1 of them" in run.err
