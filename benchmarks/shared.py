"""What the benchmarks have in common: a clock, and the abstracts."""

import gzip
import json
import time
from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_limits


def cpu_seconds(work: Callable[[], object], rounds: int = 1) -> float:
    """The least CPU time of some rounds. BLAS gets one thread, since its idle ones spin and would be counted."""
    times = []
    with threadpool_limits(1):
        for _ in range(rounds):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return min(times)


def abstracts(data: Path) -> list[str]:
    with gzip.open(data / "corpora" / "ohsumed-abstracts.jsonl.gz", "rt", encoding="utf-8") as file:
        return [f"{record['title']} {record['text']}" for record in map(json.loads, file)]
