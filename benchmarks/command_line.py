"""Time the command from a cold process: start-up, several jobs, Dask, and memory on growing inputs. Needs Linux.

python benchmarks/command_line.py DATA_FOLDER [startup] [jobs] [memory] [rates] [dask]
"""

import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from shared import abstracts

SIMTEXT = ("-m", "spacy_simtext")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s  {self.cpu_seconds:6.2f} s of CPU  {self.megabytes:4.0f} MB"


def run(*arguments: object, cap: int | None = None) -> Cost:
    """CPU time counts the workers too, and memory is the peak of the largest process.

    `cap` is the most bytes that a process may allocate. Files that it maps do not count.
    """
    start, limit = time.perf_counter(), partial(resource.setrlimit, resource.RLIMIT_DATA, (cap, cap)) if cap else None
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, preexec_fn=limit)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {arguments}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def startup(folder: Path, texts: list[str]) -> None:
    commands = {
        "import spacy": ("-c", "import spacy"),
        "compare": (*SIMTEXT, "compare", "heart attack", "acute myocardial infarction"),
        "--help": (*SIMTEXT, "--help"),
    }
    rounds = [[run(*command) for command in commands.values()] for _ in range(8)][1:]
    for name, costs in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"{name:32}", Cost(*map(statistics.median, zip(*costs, strict=True))))


def write_pairs(path: Path, texts: list[str], n_rows: int) -> Path:
    """Of the texts' sentences."""
    choose, sentences = random.Random(0).choice, [" ".join(part.split()) for text in texts for part in text.split(". ")]
    with path.open("w", encoding="utf-8") as file:
        file.write("text1\ttext2\n")
        file.writelines(f"{choose(sentences)}\t{choose(sentences)}\n" for _ in range(n_rows))
    return path


def on_pairs(pairs: Path) -> list[tuple[object, ...]]:
    return [("link", "--input", pairs, "--column", "text1"), ("score", pairs)]


def memory(folder: Path, texts: list[str]) -> None:
    for n_rows in (100_000, 1_000_000):
        for command in on_pairs(write_pairs(folder / "pairs.tsv", texts, n_rows)):
            print(f"{f'{command[0]} {n_rows:,} rows':32}", run(*SIMTEXT, *command, "--jobs", 1), flush=True)


def jobs(folder: Path, texts: list[str]) -> None:
    """The quicker of two runs, on a million rows."""

    def afresh(*command: object) -> Cost:
        """No run pays for removing or flushing what the one before it wrote."""
        shutil.rmtree(folder / "index", ignore_errors=True)
        os.sync()
        return run(*SIMTEXT, *command)

    corpus = write_parts(folder / "corpus", texts, 1, 1_000_000) / "000.jsonl"
    index = ("index", corpus, "-o", folder / "index")
    for command in (*on_pairs(write_pairs(folder / "pairs.tsv", texts, 1_000_000)), index):
        rounds = [[afresh(*command, "--jobs", n_jobs) for n_jobs in (1, 2)] for _ in range(2)]
        one, two = map(min, zip(*rounds, strict=True))
        print(f"{command[0]:8}one {one}  two {two}  {one.seconds / two.seconds:.2f} times as fast", flush=True)


def write_parts(folder: Path, texts: list[str], n_parts: int, n_rows: int) -> Path:
    choose = random.Random(0).choice
    folder.mkdir()
    for part in range(n_parts):
        rows = ({"id": part * n_rows + at, "text": choose(texts), "other": choose(texts)[:100]} for at in range(n_rows))
        with (folder / f"{part:03}.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return folder


def over_parts(parts: Path, *options: object) -> Iterator[tuple[str, Cost, int]]:
    """Each command's cost, and the bytes that it writes."""
    for command in (("link", "--input", parts), ("score", parts, "--column", "other,text"), ("index", parts)):
        with tempfile.TemporaryDirectory() as out:
            cost = run(*SIMTEXT, *command, "-o", out, *options)
            yield command[0], cost, sum(file.stat().st_size for file in Path(out).rglob("*"))


def rates(folder: Path, texts: list[str]) -> None:
    """On one core, start-up included."""
    n_rows, mean_length = 50_000, statistics.mean(map(len, texts))
    print(f"{n_rows:,} abstracts of {mean_length:,.0f} characters")
    for name, cost, size in over_parts(write_parts(folder / "rates", texts, 2, n_rows // 2), "--jobs", 1):
        print(f"{name:8}{cost}  {n_rows / cost.cpu_seconds:6,.0f} a second of CPU  {size / n_rows:,.0f} bytes each")


def dask(folder: Path, texts: list[str]) -> None:
    """The workers warm up first, since a cluster pays for that once. The command's own start-up counts."""
    from distributed import LocalCluster

    from spacy_simtext import Similarity, warm_up

    parts = write_parts(folder / "parts", texts, 16, 16_000)
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    seconds: dict[str, list[float]] = {}
    for n_workers in (1, 2):
        with LocalCluster(n_workers=n_workers, threads_per_worker=1, **local) as cluster:
            with cluster.get_client() as client:
                client.run(warm_up, Similarity())
            for name, cost, _ in over_parts(parts, "--scheduler", cluster.scheduler_address):
                seconds.setdefault(name, []).append(cost.seconds)
    for name, (one, two) in seconds.items():
        print(f"{name:8}one worker {one:5.1f} s  two {two:5.1f} s  {one / two:.2f} times as fast")


if __name__ == "__main__":
    known = {part.__name__: part for part in (startup, jobs, memory, rates, dask)}
    for name in sys.argv[2:] or known:
        with tempfile.TemporaryDirectory() as scratch:
            known[name](Path(scratch), abstracts(Path(sys.argv[1])))
