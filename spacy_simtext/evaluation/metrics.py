"""Correlations with bootstrap intervals, precision, recall and F1, and average precision."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

CONFIDENCE = 0.95
MAX_RESAMPLE_SIZE = 50_000


@dataclass(frozen=True, slots=True)
class Correlation:
    """`low` and `high` bound the 95% interval. Each is None where it is undefined, as when one side is constant."""

    value: float | None
    low: float | None = None
    high: float | None = None


def precision_recall_f1(n_right: int, n_found: int, n_gold: int) -> tuple[float, float, float]:
    """Each is 0 where it would divide by 0."""
    return n_right / max(n_found, 1), n_right / max(n_gold, 1), 2 * n_right / max(n_found + n_gold, 1)


def average_precision(ranked: Iterable[str], relevant: Collection[str]) -> float:
    ranks = [rank for rank, item in enumerate(ranked, 1) if item in relevant]
    return sum(n_found / rank for n_found, rank in enumerate(ranks, 1)) / max(len(relevant), 1)


class Sample:
    """Values, sorted once, so that any resample of them is ranked in linear time."""

    def __init__(self, values: ArrayLike) -> None:
        self.values = np.asarray(values, dtype=np.float64)
        self._levels = np.unique(self.values, return_inverse=True)[1]

    def ranks(self, picks: Array | slice = slice(None)) -> Array:
        """The ranks of the picked values among themselves. Ties share their mean rank."""
        levels = self._levels[picks]
        if len(levels) < len(self._levels):  # spares counting through all the levels that were not picked
            levels = np.unique(levels, return_inverse=True)[1]
        counts = np.bincount(levels)
        return (np.cumsum(counts) - (counts - 1) / 2)[levels]


def pearson(x: Array, y: Array) -> float | None:
    if len(x) < 2 or x.min() == x.max() or y.min() == y.max():
        return None
    x, y = x - x.mean(), y - y.mean()
    return max(-1.0, min(1.0, float(x @ y / np.sqrt((x @ x) * (y @ y)))))


def correlations(x: ArrayLike, y: ArrayLike, *, resamples: int = 0, seed: int = 0) -> tuple[Correlation, Correlation]:
    """Pearson's and Spearman's, with percentile intervals from `resamples` bootstrap samples of the pairs.

    Of very many pairs a sample takes only some, and its distance from the whole is scaled down to match: the
    m-out-of-n bootstrap.
    """
    left, right = Sample(x), Sample(y)

    def both(picks: Array | slice) -> tuple[float | None, float | None]:
        return pearson(left.values[picks], right.values[picks]), pearson(left.ranks(picks), right.ranks(picks))

    on_values, on_ranks = both(slice(None))
    random, n = np.random.default_rng(seed), len(left.values)
    size = min(n, MAX_RESAMPLE_SIZE)
    drawn = [both(random.integers(n, size=size)) for _ in range(resamples if on_values is not None else 0)]
    defined = [pair for pair in drawn if None not in pair]
    if not defined:
        return Correlation(on_values), Correlation(on_ranks)
    tail = (1 - CONFIDENCE) / 2
    bounds = np.quantile(np.array(defined), [tail, 1 - tail], axis=0)
    if size < n:
        whole = np.array([on_values, on_ranks])
        bounds = whole + (bounds - whole) * np.sqrt(size / n)
    return Correlation(on_values, *bounds[:, 0].tolist()), Correlation(on_ranks, *bounds[:, 1].tolist())
