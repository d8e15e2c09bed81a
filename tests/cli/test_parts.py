"""Folders of tables, several processes, and a real Dask cluster."""

import json
import shutil
import socket
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from spacy_simtext import Index, Linker, Similarity, link_partition, score_partition, send_ontology, storage
from spacy_simtext.search import building, growing

TEXTS = ["asthma and gout", "no pneumonia", "nothing here", "aspirin for lung disease", "gout"]
# The first worker to meet "fatal" dies as if the system had killed it, in the middle of its file.
FATAL_MEASURE = """
import os, pathlib, numpy, psutil, spacy_simtext

@spacy_simtext.text_measure("lengths")
def lengths(pairs):
    fuse = pathlib.Path(__file__).with_name("fuse")
    if "fatal" in pairs.texts.strings and fuse.exists():
        fuse.unlink()
        psutil.Process(os.getpid()).kill()
    left, right = pairs.sides(numpy.array([len(text) for text in pairs.texts.strings]))
    return numpy.minimum(left, right) / numpy.maximum(left, right)
"""


def records(part):
    return [{"id": f"{part}-{at}", "text": text, "other": TEXTS[at - part]} for at, text in enumerate(TEXTS)]


def write_records(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def results(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in Path(folder).rglob("*.[tj]s*")}


def arrays(folder):
    index = Index.load(folder)
    return {name: array.tobytes() for name, array in (index.contents.arrays | index.postings._asdict()).items()}


@pytest.fixture
def parts(simtext):
    """The folder "in", and its records as one file."""
    Path("in/year=2020").mkdir(parents=True)
    write_records("in/a.jsonl", records(0))
    write_records("in/b.jsonl", records(1))
    pl.DataFrame(records(2)).write_parquet("in/year=2020/c.parquet")
    Path("in/_SUCCESS").touch()
    write_records("all.jsonl", [*records(0), *records(1), *records(2)])


@pytest.mark.usefixtures("parts")
class TestFolders:
    def test_each_file_gets_the_result_that_it_gets_alone(self, simtext, lungs):
        assert simtext("link", "-i", "in", "-o", "out", "--json", "-j", 2, *lungs).code == 0
        assert results("out") == {
            str(Path(name).with_suffix(".jsonl")): simtext("link", "-i", f"in/{name}", "--json", *lungs).out
            for name in ("a.jsonl", "b.jsonl", "year=2020/c.parquet")
        }

    def test_a_rerun_does_only_what_is_missing_or_changed(self, simtext, lungs):
        command = ["link", "-i", "in", "-o", "out", *lungs]
        simtext(*command)
        first, written = results("out"), Path("out/a.tsv").stat().st_ino
        Path("out/b.tsv").unlink()
        assert "Skipping 2 of 3" in simtext(*command).err
        assert results("out") == first and Path("out/a.tsv").stat().st_ino == written
        write_records("in/a.jsonl", [{"text": "lung disease"}])
        assert "Skipping 2 of 3" in simtext(*command).err and "X:3" not in results("out")["a.tsv"]
        assert "Skipping" not in simtext(*command, "--type", "chemical").err and "X:5" not in str(results("out"))

    def test_a_bad_file_stops_no_other_and_warnings_outlast_a_rerun(self, simtext, lungs):
        write_records("in/b.jsonl", [{"text": "", "other": "gout"}])
        Path("in/a.jsonl").write_text('{"text": "gout", "other": "gout"}\n{"text": \n')
        for _ in range(2):
            run = simtext("score", "in", "-o", "out", "--column", "text,other", *lungs)
            assert run.code == 1 and "a.jsonl:2: " in run.err and "1 of 3 files failed" in run.err
            assert "b.jsonl: some rows have an empty text" in run.err
        assert sorted(results("out")) == ["b.tsv", "year=2020/c.tsv"]

    @pytest.mark.parametrize(
        ("more", "cause"),
        [
            ([], "Name a folder with -o"),
            (["-o", "out.csv"], "Name a folder with -o"),
            (["-o", "in"], "lies in the folder that is read"),
            (["-o", "."], "holds no results of an earlier run"),
            (["-o", "out", "-j", 2, "--scheduler", "tcp://127.0.0.1:8786"], "does not go with --jobs"),
        ],
    )
    def test_refusals(self, simtext, lungs, more, cause):
        run = simtext("link", "-i", "in", *more, *lungs)
        assert run.code == 1 and cause in run.err and not Path("out").exists()

    def test_two_files_never_share_a_result(self, simtext, lungs):
        Path("in/a.csv").write_text("text\ngout\n")
        assert 'would both give "a.tsv"' in simtext("link", "-i", "in", "-o", "out", *lungs).err

    def test_an_index_is_the_same_however_it_is_made(self, simtext, lungs, monkeypatch):
        simtext("index", "all.jsonl", "-o", "plain", "-j", 1, *lungs)
        monkeypatch.setattr(building, "BATCH_CHARACTERS", 40)
        monkeypatch.setattr(growing, "BYTES_IN_MEMORY", 50)
        for source, folder in (("all.jsonl", "spilled"), ("in", "merged")):
            assert "Indexed 15 records" in simtext("index", source, "-o", folder, "-j", 2, *lungs).err
            assert arrays(folder) == arrays("plain")
        assert not list(Path("merged").glob(".*"))

    def test_large_arrays_are_written_once_and_a_failed_run_leaves_none(self, simtext, lungs, monkeypatch):
        monkeypatch.setattr(growing, "BYTES_IN_MEMORY", 50)
        written, write = [], storage.write_array
        monkeypatch.setattr(storage, "write_array", lambda file, array: written.append(file.name) or write(file, array))
        simtext("index", "all.jsonl", "-o", "index", "-j", 1, *lungs)
        names = {Path(name).stem for name in written}
        assert "keys" in names and names.isdisjoint({"texts_text", "vectors", "stems", "documents"})
        before = arrays("index")
        monkeypatch.setattr(building, "_invert", lambda *_: (_ for _ in ()).throw(MemoryError))
        for folder in ("index", "new"):
            assert simtext("index", "all.jsonl", "-o", folder, "-j", 1, *lungs).code == 1
        assert arrays("index") == before and not list(Path("index").glob(".*")) and not Path("new").exists()

    def test_an_index_resumes_and_names_records_without_ids_by_their_file(self, simtext, lungs):
        Path("in/b.jsonl").write_text("{")
        assert simtext("index", "in", "-o", "index", *lungs).code == 1
        write_records("in/b.jsonl", [{"text": "illness"}])
        assert "Skipping 2 of 3" in simtext("index", "in", "-o", "index", *lungs).err
        assert Index.load("index").search("illness")[0].id == "b.jsonl:1"


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.usefixtures("parts")
class TestCluster:
    def test_the_commands_give_their_local_results(self, simtext, lungs, client):
        there = ["--scheduler", client.scheduler.address, *lungs]
        assert simtext("link", "-i", "all.jsonl", *there) == simtext("link", "-i", "all.jsonl", *lungs)
        simtext("index", "all.jsonl", "-o", "plain", *lungs)
        for source in ("all.jsonl", "in"):
            assert simtext("index", source, "-o", "index", *there).code == 0
            assert arrays("index") == arrays("plain")
        # Three jobs, and still one copy on each worker.
        copies = client.run(lambda dask_worker: len(list(Path(dask_worker.local_directory).glob("simtext-*/arrays-*"))))
        assert list(copies.values()) == [1, 1]

    def test_partitions_need_no_files_of_the_ontology(self, client, lungs, tmp_path):
        frames, pandas = pytest.importorskip("dask.dataframe"), pytest.importorskip("pandas")
        linker = Linker(shutil.copytree(lungs[1], tmp_path / "only-here"))
        similarity = Similarity("wup", linker=linker)
        expected = similarity.pairs(["nothing", "", "no gout, asthma"], ["gout"] * 3)
        send_ontology(client, linker.ontology)
        shutil.rmtree(tmp_path / "only-here")
        frame = pandas.DataFrame({"case": [7, 8, 9], "text": ["nothing", None, "no gout, asthma"], "other": "gout"})
        frame = frames.from_pandas(frame, npartitions=3)
        linked = frame.map_partitions(link_partition, linker).compute(scheduler=client)
        assert linked["case"].tolist() == [7, 8, 9, 9] and linked["concept"].isna().tolist()[:2] == [True, True]
        assert linked[["start", "concept", "negated"]].to_numpy().tolist()[2] == [3, "X:5", True]
        scored = frame.map_partitions(score_partition, similarity, columns=("text", "other")).compute(scheduler=client)
        assert np.array_equal(scored["similarity"], expected) and expected[2] > 0

    def test_a_killed_worker_changes_nothing_and_a_rerun_skips(self, simtext, lungs, client, monkeypatch):
        monkeypatch.setattr("spacy_simtext.registry._measures", {})
        Path("measure.py").write_text(FATAL_MEASURE)
        write_records("in/b.jsonl", [*records(1) * 2100, {"id": "last", "text": "fatal", "other": "gout"}])
        command = ["score", "in", "--column", "text,other", "--code", "measure.py", "-m", "lengths", *lungs]
        simtext(*command, "-o", "here")
        Path("fuse").touch()
        command += ["-o", "there", "--scheduler", client.scheduler.address]
        assert simtext(*command).code == 0 and not Path("fuse").exists()
        assert results("there") == results("here") and len(results("here")) == 3
        Path("there/a.tsv").unlink()
        assert "Skipping 2 of 3" in simtext(*command).err and results("there") == results("here")


def test_a_scheduler_that_does_not_answer(simtext, lungs, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("spacy_simtext.cli.dask_workers.SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        run = simtext("link", "-i", "-", "--scheduler", f"127.0.0.1:{silent.getsockname()[1]}", *lungs, stdin="gout")
    assert run.code == 1 and run.err.startswith("Error: No Dask scheduler answers") and not run.out
