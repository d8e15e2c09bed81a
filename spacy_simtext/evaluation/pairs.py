"""How well measures agree with ratings of pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spacy_simtext.errors import SimtextError
from spacy_simtext.evaluation.metrics import Array, Correlation, correlations
from spacy_simtext.evaluation.scoring import PairScorer

MIN_PAIRS = 3


@dataclass(frozen=True, slots=True)
class PairsResult:
    """One measure's correlations on all pairs, and on the `n_common` that every measure covers.

    `covered` tells for each pair whether the measure had anything to go on in both its sides.
    """

    measure: str
    scores: Array
    covered: Array
    pearson: Correlation
    spearman: Correlation
    n_common: int
    pearson_common: float | None
    spearman_common: float | None

    def as_row(self) -> dict[str, Any]:
        row: dict[str, Any] = {"measure": self.measure, "n_pairs": len(self.scores)}
        row["coverage"] = float(self.covered.mean())
        for name, found in (("pearson", self.pearson), ("spearman", self.spearman)):
            row |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
        return row | {name: getattr(self, name) for name in ("n_common", "pearson_common", "spearman_common")}


def evaluate_pairs(
    scorers: Mapping[str, PairScorer],
    left: Sequence[str],
    right: Sequence[str],
    ratings: Sequence[float],
    *,
    resamples: int = 1000,
    seed: int = 0,
) -> list[PairsResult]:
    """Correlate each scorer, a `Similarity` or an `IdScorer`, with ratings in which higher means closer.

    A distance is negated, so that agreement is positive for every measure. All measures get the same resamples.
    """
    if not len(left) == len(right) == len(ratings):
        raise SimtextError(f"There are {len(left)} and {len(right)} texts, and {len(ratings)} ratings.")
    if len(ratings) < MIN_PAIRS:
        raise SimtextError(f"A correlation needs at least {MIN_PAIRS} rated pairs, and there are {len(ratings)}.")
    gold = np.asarray(ratings, dtype=np.float64)
    covered = {name: scorer.covers(left) & scorer.covers(right) for name, scorer in scorers.items()}
    common = np.logical_and.reduce(list(covered.values()))
    results = []
    for name, scorer in scorers.items():
        scores = scorer.pairs(left, right)
        closeness = _negated(scores) if getattr(scorer, "is_distance", False) else scores
        overall = correlations(closeness, gold, resamples=resamples, seed=seed)
        pearson, spearman = overall if common.all() else correlations(closeness[common], gold[common])
        results.append(
            PairsResult(name, scores, covered[name], *overall, int(common.sum()), pearson.value, spearman.value)
        )
    return results


def _negated(distances: Array) -> Array:
    """An infinite distance counts as just above the greatest finite one, so that it ranks last and sums stay finite."""
    is_finite = np.isfinite(distances)
    farthest = distances[is_finite].max(initial=0.0)
    return -np.where(is_finite, distances, farthest * 1.001 if farthest else 1.0)
