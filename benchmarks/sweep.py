"""Time every feature through spaCy, Python and the CLI, on a tiny input, a usual one and ten times that. Needs Linux.

python benchmarks/sweep.py DATA_FOLDER [FEATURE ...]

Each cell is a new process on one core: its CPU time and peak memory. A command's time includes its start-up. The
others' starts after one tiny call on another input, and has the texts in memory.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from command_line import SIMTEXT, run
from shared import cpu_seconds
from sweep_features import FEATURES, Job

ONE_CORE = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS")
N_SEARCHED = 10_000

Cost = tuple[float, float]


def prepare(data: Path, wanted: list[tuple[str, int, Path]]) -> None:
    from sweep_inputs import write_inputs

    write_inputs(data, wanted)


def measure(name: str, door: str, job: Job, warm_up: Job) -> Cost:
    make = (FEATURES[name].doors | FEATURES[name].peer)[door]
    if door == "CLI":
        return run(*SIMTEXT, *make(job))[1:]
    make(warm_up)()
    seconds = cpu_seconds(make(job))
    (peak,) = (line.split()[1] for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
    return seconds, int(peak) / 1024


def shown(cost: Cost) -> str:
    seconds, megabytes = cost
    time = f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"
    return f"{time}, {megabytes:,.0f} MB"


def sweep(name: str, data: Path, collection: Path, pool: ProcessPoolExecutor) -> None:
    feature = FEATURES[name]
    sizes, suffix = (feature.sizes[0], *feature.sizes), ".obo" if feature.kind == "obo" else ".jsonl"
    paths = [collection.with_name(f"{name}-{number}{suffix}") for number in range(len(sizes))]
    pool.submit(prepare, data, [(feature.kind, n, path) for n, path in zip(sizes, paths, strict=True)]).result()
    warm_up, *jobs = (Job(data, path, collection) for path in paths)
    costs: dict[str, list[Cost]] = {}
    for door in feature.peer | feature.doors:
        chosen = jobs[:2] if door in feature.peer and feature.slow_peer else jobs
        # The first run is left out, as it may compile.
        runs = chosen if door in feature.peer else [chosen[1], *chosen]
        costs[door] = [pool.submit(measure, name, door, job, warm_up).result() for job in runs][-len(chosen) :]
    label = f"{name}: {', '.join(f'{size:,}' for size in feature.sizes)}"
    for door in feature.doors | feature.peer:
        own = costs[door]
        cells = [*map(shown, own), ""][:3]
        growth = f"{own[2][0] / own[1][0]:.1f}" if len(own) > 2 else ""
        peers = [] if door in feature.peer else [costs[peer] for peer in feature.peer]
        ratios = [
            f"{theirs[0] / ours[0]:,.1f}" for peer in peers for ours, theirs in zip(own[1:], peer[1:], strict=False)
        ]
        print(
            "|",
            " | ".join([label, f"*{door}*" if door in feature.peer else door, *cells, growth, "; ".join(ratios)]),
            "|",
            flush=True,
        )
        label = ""


def main(data: Path, names: list[str]) -> None:
    if unknown := set(names) - set(FEATURES):
        sys.exit(f"Unknown: {', '.join(unknown)}. The features are {', '.join(FEATURES)}.")
    os.environ.update(dict.fromkeys(ONE_CORE, "1"))
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        os.environ["SIMTEXT_CACHE"], collection = scratch, Path(scratch) / "collection.jsonl"
        pool.submit(prepare, data, [("abstracts", N_SEARCHED, collection)]).result()
        run(*SIMTEXT, "index", collection, "-o", collection.with_suffix(".index"))
        print("| Feature and sizes | Through | Tiny | Usual | Ten times | Growth | Times the peer's speed |")
        print("| --- " * 7 + "|")
        for name in names or FEATURES:
            sweep(name, data, collection, pool)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("features", nargs="*")
    arguments = parser.parse_args()
    main(arguments.data.resolve(), arguments.features)
