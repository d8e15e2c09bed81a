"""Ranks a list's terms for one condition, and proposes a scope for each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from spacy_simtext.errors import warn
from spacy_simtext.grouping.evidence import BROAD, NARROW, Anchor, Evidence
from spacy_simtext.grouping.neighbours import unit
from spacy_simtext.grouping.space import Space
from spacy_simtext.kernel import Array

# The weight of a seed, an exclusion or a decision beside the name, and how loosely the fit follows them all.
SEED_WEIGHT = 0.6
RIDGE = 0.5
NEAREST_SHARE = 0.15
# What a measure that the user names counts for, beside the list's own vectors.
MEASURE_SHARE = 0.5
# How far a term rises towards 1 under a wanted concept, and towards the score of a term that it is a kind of.
UNDER_LIFT = 0.3
INHERITED_LIFT = 0.5
HLT_LIFT = 0.1
OPPOSED_FACTOR, SIBLING_FACTOR = 0.6, 0.95
# Neighbours are averaged by this power, so that a few good ones outweigh many poor ones.
POWER, ROUNDS, OWN_SHARE = 4, 3, 0.3

# Nothing is proposed on likeness alone unless some term reaches the first score, and no term below the second.
MIN_BEST_SCORE, MIN_SCORE = 0.53, 0.38
# The share of the best score that a scope needs with no seeds and with many, which raise the middling scores most.
BROAD_SHARES, NARROW_SHARES, MANY_SEEDS = (0.62, 0.7), (0.82, 0.85), 5
MAX_SEEDS_REPORTED = 10


@dataclass(frozen=True, slots=True)
class Candidate:
    """`score` runs from 0 to 1, and `scope` is "narrow", "broad" or None. The rest is the term's Entry."""

    term: str
    score: float
    scope: str | None
    reason: str
    code: str | None = None
    count: int = 1
    details: Mapping[str, str] = field(default_factory=dict)


def expand(space: Space, anchors: Sequence[Anchor], measure: str | None, k: int | None) -> list[Candidate]:
    """The best k terms, or all, best first. At least one anchor must be wanted."""
    if not len(space):
        warn("The list has no terms, so nothing is proposed.")
        return []
    evidence = Evidence(space, anchors)
    _report_unlisted(evidence)
    scores = _scores(space, evidence, measure)
    scopes = _scopes(scores, evidence)
    reasons = evidence.reasons(scores, scopes)
    given = {anchor.position: anchor for anchor in anchors if anchor.position is not None}
    if not any(scope for position, scope in enumerate(scopes) if position not in given):
        _report_nothing(evidence, scores, given)
    for position, anchor in given.items():
        scores[position], scopes[position], reasons[position] = bool(anchor.scope), anchor.scope, anchor.role
    values, entries = scores.tolist(), space.entries
    return [
        Candidate(
            (entry := entries[at]).term, values[at], scopes[at], reasons[at], entry.code, entry.count, entry.details
        )
        for at in np.lexsort((space.alphabetical, -scores))[:k].tolist()
    ]


def _scores(space: Space, evidence: Evidence, measure: str | None) -> Array:
    # The direction that gives wanted anchors 1 and unwanted ones 0, and leans least on what the whole list shares.
    weights = np.array([1 if anchor.is_name else SEED_WEIGHT for anchor in evidence.anchors])
    weighted = evidence.vectors.T * weights
    direction = np.linalg.solve(weighted @ evidence.vectors + RIDGE * space.commonness, weighted @ evidence.is_wanted)
    scores = space.description.vectors @ unit(direction)
    scores = np.clip(scores + NEAREST_SHARE * (evidence.closeness - scores), 0, 1)
    if measure:
        scores += MEASURE_SHARE * (_likeness(space, evidence, measure, weights) - scores)
    scores += UNDER_LIFT * evidence.under * (1 - scores)
    scores += HLT_LIFT * evidence.shares_hlt * scores * (1 - scores)
    factors = np.where(evidence.is_opposed | evidence.is_excluded, OPPOSED_FACTOR, 1)
    factors[evidence.is_sibling] *= SIBLING_FACTOR
    scores *= factors
    inherited = space.implied.multiply(scores[None]).max(axis=1).toarray().ravel()
    scores += INHERITED_LIFT * np.maximum(inherited - scores, 0)
    powers = scores**POWER
    for _ in range(ROUNDS):
        powers = space.averaging @ powers
    return np.clip(OWN_SHARE * scores + (1 - OWN_SHARE) * powers ** (1 / POWER) * factors, 0, 1)


def _likeness(space: Space, evidence: Evidence, measure: str, weights: Array) -> Array:
    """Halfway between a term's best score with a wanted anchor and its weighted mean score with them."""
    from spacy_simtext.grouping.measured import similarity_for

    wanted = [anchor.term for anchor in evidence.anchors if anchor.scope]
    scores = similarity_for(space, measure).matrix(wanted, space.terms)
    return (scores.max(axis=0) + np.average(scores, axis=0, weights=weights[evidence.is_wanted])) / 2


def _scopes(scores: Array, evidence: Evidence) -> list[str | None]:
    is_open = ~(evidence.is_opposed | evidence.is_excluded | evidence.is_nearer_unwanted)
    best = scores[is_open].max(initial=0)
    n_seeds = sum(not anchor.is_name for anchor in evidence.anchors if anchor.scope)
    broad_share, narrow_share = (
        np.interp(n_seeds, (0, MANY_SEEDS), shares) for shares in (BROAD_SHARES, NARROW_SHARES)
    )
    is_broad = is_open & (scores >= max(best * broad_share, MIN_SCORE))
    is_broad &= scores[is_open & ~evidence.is_given].max(initial=0) >= MIN_BEST_SCORE
    is_narrow = is_broad & (scores >= best * narrow_share) & evidence.may_be_narrow
    scopes: list[str | None] = np.array([None, BROAD, NARROW], object)[is_broad.astype(int) + is_narrow].tolist()
    for position, (anchor, _) in evidence.covered.items():
        scopes[position] = anchor.scope
    return scopes


def _report_unlisted(evidence: Evidence) -> None:
    unlisted = [at for at, anchor in enumerate(evidence.anchors) if anchor.position is None and anchor.is_reported]
    space = evidence.space
    for at in unlisted[:MAX_SEEDS_REPORTED]:
        nearest = np.argsort(-(space.description.vectors @ evidence.vectors[at]), kind="stable")[:3]
        kind = "seed" if evidence.anchors[at].scope else "term to exclude"
        warn(
            f'The {kind} "{evidence.anchors[at].term}" is not in the list, and still guides the search. '
            f"Nearest terms: {_quoted(space, nearest)}."
        )
    if len(unlisted) > MAX_SEEDS_REPORTED:
        warn(f"{len(unlisted) - MAX_SEEDS_REPORTED:,} more seeds or terms to exclude are not in the list.")


def _report_nothing(evidence: Evidence, scores: Array, given: Mapping[int, Anchor]) -> None:
    others = [position for position in np.argsort(-scores, kind="stable").tolist() if position not in given][:3]
    wanted = next(anchor.term for anchor in evidence.anchors if anchor.scope)
    what = "Nothing else" if any(anchor.scope for anchor in given.values()) else "Nothing"
    nearest = f" Nearest terms: {_quoted(evidence.space, others)}." if others else ""
    warn(f'{what} in the list is close to "{wanted}", so {what.lower()} is proposed.{nearest}')


def _quoted(space: Space, positions: Iterable[int]) -> str:
    return ", ".join(f'"{space.terms[position]}"' for position in positions)
