"""Run a function over batches on several cores or a cluster, with the results in order and few batches in memory."""

import _thread
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from spacy_simtext.errors import SimtextError, SimtextWarning

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# Unless workers are asked for, they start only for a job that has run this long after its first batch.
SECONDS_ALONE = 0.25
# One process reads for all the others, and cannot feed more than about this many.
MAX_DEFAULT_JOBS = 16
# Unless workers are asked for, files that are smaller than this in all do not repay starting them.
BYTES_WORTH_WORKERS = 10_000_000


@dataclass(frozen=True)
class Workers:
    """Up to `jobs` processes, or the Dask cluster at `scheduler`, which is sent the `ontology`.

    The work must survive pickling, and goes to each worker once.
    """

    jobs: int | None = None
    scheduler: str | None = None
    ontology: str | None = None

    def __post_init__(self) -> None:
        if self.jobs and self.scheduler:
            raise SimtextError("--scheduler uses all of the cluster's workers, so it does not go with --jobs.")

    @property
    def n_cores(self) -> int:
        """How many the job may use on this machine."""
        return self.jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)

    def map(self, work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Generator[Result, None, None]:
        """The first batch runs here, so that caches are filled once and forked workers inherit them."""
        if self.scheduler:
            yield from self._on_cluster(work, batches, ahead=None)
            return
        n_workers, patience = (self.jobs, 0.0) if self.jobs else (min(self.n_cores, MAX_DEFAULT_JOBS), SECONDS_ALONE)
        batches, start_at = iter(batches), None
        for batch in batches:
            if n_workers > 1 and start_at is not None and time.monotonic() >= start_at:
                yield from _map_in_pool(work, chain([batch], batches), n_workers, ahead=2 * n_workers)
                return
            yield work(batch)
            start_at = start_at or time.monotonic() + patience

    def map_files(
        self, work: Callable[[Batch], Result], files: Sequence[Batch], n_bytes: int
    ) -> Generator[Result, None, None]:
        """`map` for a few long tasks that read their own input. All are queued at once."""
        n_workers = min(len(files), self.n_cores if self.jobs or n_bytes >= BYTES_WORTH_WORKERS else 1)
        if self.scheduler and files:
            yield from self._on_cluster(work, files, ahead=len(files))
        elif n_workers > 1:
            # Polars, which reads Parquet, hangs in a fork of a process that has used it.
            yield from _map_in_pool(work, files, n_workers, ahead=len(files), start="spawn")
        else:
            yield from map(work, files)

    def _on_cluster(self, work: Callable[[Batch], Result], batches: Iterable[Batch], ahead: int | None) -> Any:
        from spacy_simtext.cli.dask_workers import map_on_cluster

        return map_on_cluster(work, batches, str(self.scheduler), self.ontology, ahead)


def in_order(futures: Iterable[Any], ahead: Callable[[], int]) -> Iterator[Any]:
    """The results of futures of `with_warnings`, of which only so many are made before they are needed."""
    pending: deque[Any] = deque()
    for future in chain(futures, [None]):
        if future is not None:
            pending.append(future)
        while len(pending) > (0 if future is None else ahead()):
            result, caught = pending.popleft().result()
            for warning in caught:
                warnings.warn(warning, stacklevel=1)
            yield result


def with_warnings(work: Callable[[Batch], Result], batch: Batch) -> tuple[Result, list[Warning | str]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SimtextWarning)
        result = work(batch)
    return result, [warning.message for warning in caught]


def _map_in_pool(
    work: Callable[[Batch], Result], batches: Iterable[Batch], n_workers: int, *, ahead: int, start: str | None = None
) -> Iterator[Result]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context(start)
    stop_heard, stop = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(n_workers, context, _Worker.start, (work, stop_heard))

    def submit(batch: Batch) -> Any:
        with _ctrl_c_held_back():
            return pool.submit(_Worker.run, batch)

    with stop_heard, stop:
        try:
            yield from in_order(map(submit, batches), lambda: ahead)
        except BrokenProcessPool as error:
            raise SimtextError("A worker process was stopped, perhaps for lack of memory. Try fewer --jobs.") from error
        finally:
            stop.send_bytes(b"stop")
            pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process started meanwhile inherits this, so that Ctrl-C cannot break into its imports with a traceback."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Worker:
    """A worker process. Told to stop, it gives up its work; killed, it could leave half a result in the pool's pipe."""

    work: Callable[[Any], Any]
    is_busy = is_stopped = False

    @classmethod
    def start(cls, work: Callable[[Any], Any], stop: Any) -> None:
        cls.work = work
        signal.signal(signal.SIGINT, cls._give_up)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if hasattr(signal, "SIGHUP"):
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
        threading.Thread(target=cls._watch_parent, args=[stop], daemon=True).start()

    @classmethod
    def run(cls, batch: Any) -> Any:
        try:
            cls.is_busy = True
            if cls.is_stopped:
                raise KeyboardInterrupt
            return with_warnings(cls.work, batch)
        finally:
            cls.is_busy = False

    @classmethod
    def _give_up(cls, number: int, frame: Any) -> None:
        was_busy, cls.is_busy, cls.is_stopped = cls.is_busy, False, True
        if was_busy:
            raise KeyboardInterrupt

    @staticmethod
    def _watch_parent(stop: Any) -> None:
        from multiprocessing import connection, parent_process

        if parent := parent_process():
            connection.wait([parent.sentinel, stop])
            _thread.interrupt_main()
            parent.join()
            os._exit(1)
