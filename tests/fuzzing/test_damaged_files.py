"""A damaged file gives a result, or an error that names it: never another exception, a panic or a hang.

SIMTEXT_FUZZ_ROUNDS=3000 runs longer, and SIMTEXT_FUZZ_SEED=1 tries other damage.
"""

import gzip
import io
import json
import os
import shutil
import signal
import zipfile
from contextlib import contextmanager
from pathlib import Path
from random import Random

import polars as pl
import pytest
from fuzzing.mutations import mutated

from spacy_simtext import SimtextError
from spacy_simtext.evaluation.beir import read_beir
from spacy_simtext.evaluation.groups import read_references
from spacy_simtext.evaluation.pubtator import read_pubtator
from spacy_simtext.files.collections import open_collection
from spacy_simtext.files.columns import TEXT_PAIR
from spacy_simtext.files.formats import write_rows
from spacy_simtext.files.tables import read_table
from spacy_simtext.files.writers import write_table
from spacy_simtext.grouping.entries import read_listing
from spacy_simtext.ontology.building import Recipe
from spacy_simtext.ontology.catalog import open_compiled
from spacy_simtext.reports.term_review import FORM
from spacy_simtext.reports.workbook import read_review

pytestmark = pytest.mark.filterwarnings("ignore::spacy_simtext.errors.SimtextWarning")

ROUNDS, SEED = int(os.environ.get("SIMTEXT_FUZZ_ROUNDS", 30)), os.environ.get("SIMTEXT_FUZZ_SEED", "0")
MAX_CPU_SECONDS = 5
TESTS = Path(__file__).parents[1]
EXAMPLES, SAMPLES = TESTS.parent / "examples", TESTS / "fuzzing" / "samples"


def rated_pairs(path):
    table = read_table(path, *TEXT_PAIR)
    for suffix in (".csv", ".jsonl"):
        write_rows(io.StringIO(), suffix, table.columns, table.rows)
    return [*map(table.texts, table.selected), table.numbers(table.columns[-1])]


def documents(path):
    with open_collection(path) as collection:
        return [document.as_ris() for document in collection]


def review(path):
    return read_review(path, FORM)


def ontology(path):
    return Recipe([path]).compile("damaged").manifest()


def stored_ontology(path):
    return open_compiled(path).arrays


def pairs_as(name):
    """Writes the example's pairs in the format of `name`."""

    def write(folder):
        table, path = read_table(EXAMPLES / "pairs.csv"), folder / name
        if name.endswith(".parquet"):
            pl.DataFrame(table.rows).write_parquet(path)
        elif name.endswith(".json"):
            path.write_text(json.dumps(table.rows, indent=1))
        elif name.endswith(".gz"):
            path.write_bytes(gzip.compress((EXAMPLES / "pairs.csv").read_bytes(), mtime=0))
        else:
            write_table(path, table.columns, table.rows)
        return path

    return write


def zipped_release(folder):
    with zipfile.ZipFile(folder / "athena.zip", "w") as archive:
        for file in sorted((SAMPLES / "athena").iterdir()):
            archive.writestr(zipfile.ZipInfo(file.name), file.read_bytes(), zipfile.ZIP_DEFLATED)
    return folder / "athena.zip"


FORMATS = ("csv", "tsv", "csv.gz", "jsonl", "json", "xlsx", "parquet")
RELEASES = ("terms.csv", "graph.json", "classes.owl", "classes.owx", "desc2099.xml", "entities.jsonl", "athena")
CASES = {
    **{f"pairs.{suffix}": (rated_pairs, pairs_as(f"pairs.{suffix}")) for suffix in FORMATS},
    **{path.name: (documents, path) for path in sorted((EXAMPLES / "citations").iterdir())},
    **{name: (documents, SAMPLES / name) for name in ("pubmed.xml", "endnote.xml")},
    "list": (read_listing, EXAMPLES / "terms.txt"),
    "listing": (read_listing, EXAMPLES / "adverse-events.csv"),
    "groups": (read_references, EXAMPLES / "adverse-event-groups.csv"),
    "decisions": (review, EXAMPLES / "hepatitis-review.csv"),
    "review": (review, TESTS / "cli" / "term-review-1.xlsx"),
    "pubtator": (read_pubtator, EXAMPLES / "abstracts.pubtator"),
    "beir": (read_beir, EXAMPLES / "collection"),
    "stored ontology": (stored_ontology, TESTS / "ontology" / "ontology-format-1"),
    "obo": (ontology, EXAMPLES / "clinic.obo"),
    "zip": (ontology, zipped_release),
    **{name: (ontology, SAMPLES / name) for name in RELEASES},
    **{name: (ontology, EXAMPLES / "releases" / name) for name in ("umls", "snomed", "meddra")},
}


@contextmanager
def time_limit():
    """In CPU time, so that a busy machine does not count as a hang."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    before = signal.signal(signal.SIGPROF, lambda *_: pytest.fail(f"No end after {MAX_CPU_SECONDS} seconds."))
    signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def copy_of(sample, folder):
    if callable(sample):
        return sample(folder)
    return Path((shutil.copytree if sample.is_dir() else shutil.copyfile)(sample, folder / sample.name))


def damaged_versions(path, name, rounds):
    """Damages one file of `path` at a time, and yields it. A stored ontology's arrays are taken on trust."""
    files = [path] if path.is_file() else sorted(file for file in path.rglob("*.*") if file.suffix != ".npy")
    for number in range(rounds):
        random = Random(f"{SEED} {name} {number}")
        whole = (file := random.choice(files)).read_bytes()
        file.write_bytes(mutated(random, whole))
        yield file
        file.write_bytes(whole)


@pytest.mark.parametrize("name", CASES)
def test_a_damaged_file_gives_a_result_or_names_itself(name, tmp_path):
    read, sample = CASES[name]
    path = copy_of(sample, tmp_path)
    assert read(path)
    for file in damaged_versions(path, name, ROUNDS // 5 if read is ontology else ROUNDS):
        try:
            with time_limit():
                read(path)
        except SimtextError as error:
            assert str(path) in str(error), f"The damaged file is kept as {file}."
        except BaseException as error:  # a panic in Rust is no Exception
            error.add_note(f"The damaged file is kept as {file}.")
            raise
