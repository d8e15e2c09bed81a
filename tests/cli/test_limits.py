"""The real program under stress: input past each limit, with its memory and time capped; signals; a full disk."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest

from spacy_simtext.files.text import MAX_TEXT_LENGTH
from spacy_simtext.files.workbook import MAX_UNPACKED_BYTES
from spacy_simtext.files.xlsx import MAX_CELL_LENGTH, MAX_COLUMNS
from spacy_simtext.ontology.catalog import MAX_FILES
from spacy_simtext.ontology.hierarchy import MAX_ANCESTOR_LINKS, MAX_DEPTH
from spacy_simtext.terms.parsing import MAX_TERM_LENGTH

resource = pytest.importorskip("resource")

COMMAND = [sys.executable, "-m", "spacy_simtext"]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
CAPS = {resource.RLIMIT_DATA: 1_000_000_000, resource.RLIMIT_CPU: 30}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(*arguments, caps=CAPS, program=COMMAND, stdout=subprocess.DEVNULL):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for kind, cap in caps.items():
            resource.setrlimit(kind, (cap, cap))

    given = {"stdout": stdout, "stderr": subprocess.PIPE, "text": True, "env": os.environ | ONE_THREAD}
    return subprocess.Popen([*program, *map(str, arguments)], preexec_fn=prepare, start_new_session=True, **given)


def finish(process):
    said = process.communicate(timeout=120)[1]
    assert "Traceback" not in said, said
    return process.returncode, said


def endless(name, head, piece):
    """A small gzip file that unpacks to forty times the limit, and more than the cap on memory."""
    member = gzip.compress(piece * (MAX_TEXT_LENGTH // 10 // len(piece)))
    Path(name).write_bytes(gzip.compress(head) + member * 400)
    return name


def written(name, text):
    Path(name).write_text(text)
    return name


def swollen_workbook():
    with zipfile.ZipFile("big.xlsx", "w") as book:
        book.writestr("xl/sharedStrings.xml", " ")
        book.filelist[0].file_size = MAX_UNPACKED_BYTES + 1
    return "big.xlsx"


def swelling_xml():
    """Each entity is ten of the one before."""
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return written("a.xml", f'<!DOCTYPE xml [<!ENTITY e0 "gout">{entities}]><xml>&e10;</xml>')


def sparse_workbook():
    """Two cells in opposite corners, which a reader would fill in between."""
    import xlsxwriter

    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "text")
        sheet.write(1_000_000, 16_000, "gout")
    return "far.xlsx"


def crowded_folder():
    Path("release").mkdir()
    Path("one").touch()
    for number in range(MAX_FILES + 1):
        os.link("one", f"release/{number}")  # several times faster than a new file
    return "release"


def deep_ontology(depth, n_leaves=0):
    below = [f"is_a: X:{min(n, depth) - 1}\n" * (n > 0) for n in range(depth + n_leaves)]
    terms = (f"[Term]\nid: X:{n}\nname: c{n}\n{link}" for n, link in enumerate(below))
    return written("deep.obo", "\n".join(terms))


def wide_table():
    return written("wide.jsonl", json.dumps(dict.fromkeys(["text", *range(MAX_COLUMNS)], "gout")))


def long_cell():
    return written("long.jsonl", json.dumps({"text": "gout", "more": "x" * (MAX_CELL_LENGTH + 1)}))


REFUSALS = {
    "line": (lambda: ["link", "-i", endless("a.txt.gz", b"", b"gout ")], f"{MAX_TEXT_LENGTH:,} characters"),
    "whole text": (
        lambda: ["compare", "--files", *[endless("a.txt.gz", b"", b"gout " * 20 + b"\n")] * 2],
        f"{MAX_TEXT_LENGTH:,} characters",
    ),
    "open quote": (lambda: ["link", "-i", endless("a.csv.gz", b'id,text\n1,"', b"gout " * 20 + b"\n")], "a.csv.gz:"),
    "JSON array": (lambda: ["link", "-i", endless("a.json.gz", b"[\n", b'{"text": "%s"},\n' % (b"a" * 999))], "Lines"),
    "JSON nesting": (lambda: ["score", written("a.jsonl", '{"text1": ' + "[" * 100_000)], "nested too deeply"),
    "XML entities": (lambda: ["dedupe", swelling_xml()], "amplification"),
    "term": (lambda: ["relate", written("a.txt", "gout\n" + "a" * (MAX_TERM_LENGTH + 1))], "a.txt:2: "),
    "listed term": (lambda: ["cluster", written("a.txt", "gout\n" + "a" * (MAX_TERM_LENGTH + 1))], "a.txt:2: "),
    "unpacked workbook": (lambda: ["score", swollen_workbook()], f"{MAX_UNPACKED_BYTES:,} bytes"),
    "sparse workbook": (lambda: ["link", "-i", sparse_workbook()], "Cell limit"),
    "columns": (lambda: ["link", "-i", wide_table(), "-o", "out.xlsx"], f"{MAX_COLUMNS:,} columns"),
    "cell": (lambda: ["link", "-i", long_cell(), "-o", "out.xlsx"], f"{MAX_CELL_LENGTH:,}"),
    "files": (lambda: ["link", "gout", "--ontology", crowded_folder()], f"{MAX_FILES:,} files"),
    "depth": (lambda: ["link", "gout", "--ontology", deep_ontology(MAX_DEPTH + 1)], f"{MAX_DEPTH:,} levels"),
    "ancestors": (
        lambda: ["link", "gout", "--ontology", deep_ontology(MAX_DEPTH - 1, MAX_ANCESTOR_LINKS // MAX_DEPTH)],
        f"{MAX_ANCESTOR_LINKS:,} ancestors",
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_input_past_a_limit_is_refused_quickly(name, lungs):
    arguments, cause = REFUSALS[name]
    command, *rest = arguments()
    code, said = finish(start(command, *lungs, *rest))  # a later --ontology prevails
    assert code == 1 and cause in said, said[:500]
    assert not Path("out.xlsx").exists()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("s.Linker().link('a' * 100_000_001)", "the limit is 100,000,000"),
        ("s.Ontology.load().similarity_matrix(*[['MESH:D001249'] * 2_000_000] * 2)", "Use top_k"),
        (
            "o = s.Ontology.load(); s.TermList(map(o.label, list(o)[:9_000])).cluster(radius=0.01, measure='vector')",
            "20,000,000 terms in all",
        ),
        ("write_table('a.xlsx', ['a'], [{}] * 1_048_576)", "1,048,576 rows"),
    ],
)
def test_the_library_refuses_as_quickly(call, cause):
    head = "import spacy_simtext as s; from spacy_simtext.files.writers import write_table"
    script = f"{head}\ntry: {call}\nexcept s.SimtextError as error: raise SystemExit(str(error))"
    assert cause in finish(start(script, program=[sys.executable, "-c"]))[1]


def large_input(name, n_rows=400_000):
    Path(name).parent.mkdir(exist_ok=True)
    return written(name, "text\tother\n" + "asthma and gout, but no pneumonia after aspirin\tgout\n" * n_rows)


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


@pytest.mark.parametrize(("number", "source"), [("SIGINT", "in/a.tsv"), ("SIGTERM", "in/a.tsv"), ("SIGINT", "in")])
def test_a_signal_stops_the_workers_and_leaves_nothing(lungs, number, source):
    """The measure never ends in a worker, so the command ends only if it stops them."""
    large_input("in/a.tsv", 30_000), large_input("in/b.tsv", 10)
    sleeper = """import multiprocessing, pathlib, time, numpy, spacy_simtext
@spacy_simtext.text_measure("sleeper")
def sleeper(pairs):
    while multiprocessing.parent_process():
        pathlib.Path("asleep").touch()
        time.sleep(0.05)
    return numpy.zeros(pairs.shape)
"""
    out, measure = "out" if source == "in" else written("out.tsv", "before"), written("sleeper.py", sleeper)
    process = start("score", source, "--column", "1,2", "--code", measure, "-m", "sleeper", "-o", out, "-j", 2, *lungs)
    try:
        wait_for(Path("asleep").exists, process)
        (os.killpg if number == "SIGINT" else os.kill)(process.pid, getattr(signal, number))
        assert finish(process)[0] == 128 + getattr(signal, number)
    finally:
        process.kill()
    assert not list(Path().rglob("*partial*"))
    assert not list(Path(out).glob("*.tsv")) if source == "in" else Path(out).read_text() == "before"


@pytest.mark.parametrize(
    "arguments",
    [
        ["link", "-i", "in/a.tsv", "-o", "out.csv.gz"],
        ["link", "-i", "in/a.tsv", "-o", "out.xlsx"],
        ["link", "-i", "in", "-o", "out"],
        ["index", "in/a.tsv", "-o", "out"],
    ],
    ids=" ".join,
)
def test_a_full_disk_is_named_and_leaves_no_half_file(lungs, arguments):
    """A cap on the size of files makes writes fail midway, as a full disk does."""
    large_input("in/a.tsv", 5_000)
    code, said = finish(start(*arguments, *lungs, caps={resource.RLIMIT_FSIZE: 20_000}))
    assert code == 1 and "File too large" in said, said
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["a.tsv"]


def test_a_pipe_that_closes_midway_stops_the_workers(lungs):
    process = start("link", "-i", large_input("in/a.tsv"), "-j", 2, *lungs, stdout=subprocess.PIPE)
    for _ in range(60_000):
        process.stdout.readline()
    workers = psutil.Process(process.pid).children()
    process.stdout.close()
    assert process.wait(60) == 1 and "Error" not in process.stderr.read()
    assert workers and not any(worker.is_running() for worker in workers)
