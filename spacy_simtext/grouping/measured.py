"""Radius and agglomerative clusters over any registered measure, as in Dupuch and others."""

from typing import Any

import numpy as np

from spacy_simtext.errors import SimtextError, warn
from spacy_simtext.grouping.alignment import UNALIGNED
from spacy_simtext.grouping.groups import Draft
from spacy_simtext.grouping.space import Space
from spacy_simtext.grouping.tree import Tree
from spacy_simtext.kernel import Array
from spacy_simtext.ontology.matrices import check_matrix_fits, slices
from spacy_simtext.registry import get_measure
from spacy_simtext.similarity.similarity import Similarity

CELLS_AT_ONCE = 1 << 23
MAX_MEMBERSHIPS = 20_000_000
ROUNDING = 1e-6
NOT_ALIGNED = "not aligned with the ontology"


class Measured:
    """A measure over the terms that it can score, which are those at `positions`.

    A concept measure scores the terms that align with a concept. With no measure, the list's own vectors are used.
    """

    def __init__(self, space: Space, measure: str | None, options: dict[str, Any]) -> None:
        self.space, self.name, self.is_distance = space, measure or "similarity", False
        self.positions = np.arange(len(space))
        registered = get_measure(measure) if measure else None
        if registered is None:
            vectors = space.smoothed()
            self.rows = lambda part: vectors[part] @ vectors.T
        elif registered.kind == "concept":
            scorer, aligned = space.ontology.scorer(registered.name, **options), space.description.alignments[-1].rows
            self.positions, self.is_distance = np.flatnonzero(aligned != UNALIGNED), scorer.distance
            concepts = aligned[self.positions]
            self.rows = lambda part: scorer.matrix(concepts[part], concepts)
            self._report_unaligned()
        else:
            similarity = similarity_for(space, registered.name, **options)
            self.rows = lambda part: similarity.matrix(space.terms[part], space.terms)

    @property
    def unaligned(self) -> Array:
        return np.setdiff1d(np.arange(len(self.space)), self.positions)

    @property
    def parts(self) -> list[slice]:
        return slices(len(self.positions), max(CELLS_AT_ONCE // max(len(self.positions), 1), 1))

    def _report_unaligned(self) -> None:
        if len(left := self.unaligned):
            shown = ", ".join(f'"{self.space.terms[position]}"' for position in left[:3])
            message = f"{len(left):,} of {len(self.space):,} terms are {NOT_ALIGNED}, such as {shown}."
            warn(f'{message} "{self.name}" cannot compare those.')


def similarity_for(space: Space, measure: str, **options: Any) -> Similarity:
    """A measure that learns from a corpus learns from the list."""
    similarity = Similarity(measure, space.ontologies[0], **options)
    return similarity.fit(space.terms) if get_measure(measure).fit else similarity


def within_radius(measured: Measured, radius: float) -> list[Draft]:
    """Around each term, those within the distance or at least so similar. Equal groups come once."""
    terms, sign = measured.space.terms, 1 if measured.is_distance else -1
    groups: dict[bytes, tuple[Array, Array]] = {}
    n_memberships = 0
    for part in measured.parts:
        for centre, scores in enumerate(measured.rows(part), part.start):
            costs = sign * scores
            costs[centre] = -np.inf
            found = np.flatnonzero(costs <= sign * radius + ROUNDING)
            if (key := found.astype(np.int32).tobytes()) in groups:
                continue
            if (n_memberships := n_memberships + len(found)) > MAX_MEMBERSHIPS:
                raise SimtextError(f"The groups would hold over {MAX_MEMBERSHIPS:,} terms in all. Tighten the radius.")
            found = found[np.argsort(costs[found], kind="stable")]
            groups[key] = found.astype(np.int32), scores[found[1:]]
    # Reasons take most of the memory, so they wait until the limit is known to hold.
    drafts, link = [], "from" if measured.is_distance else "to"
    for found, scores in groups.values():
        label = terms[measured.positions[found[0]]]
        reasons = [f"{measured.name} {score:.3g} {link} {label}" for score in scores.tolist()]
        drafts.append(Draft(label, measured.positions[found], ["centre", *reasons]))
    alone = [Draft(terms[position], np.array([position]), [NOT_ALIGNED]) for position in measured.unaligned.tolist()]
    return [*drafts, *alone]


def linkage_tree(measured: Measured, linkage: str) -> Tree:
    """Over the measured terms, of which there must be one or more. Those that nothing connects join last."""
    from scipy.cluster import hierarchy

    n = len(measured.positions)
    if n == 1:
        return Tree(np.zeros((0, 2), np.int64), np.zeros(0))
    try:
        check_matrix_fits(n, 2 * n)  # half a matrix of doubles, and scipy's copy of it
    except SimtextError as error:
        raise SimtextError(
            f"The distances of {n:,} terms do not fit in memory. Use the default measure and linkage."
        ) from error
    distances, filled = np.empty(n * (n - 1) // 2), 0
    for part in measured.parts:
        for row, scores in enumerate(measured.rows(part), part.start):
            distances[filled : filled + n - row - 1] = scores[row + 1 :]
            filled += n - row - 1
    if not measured.is_distance:
        np.subtract(max(distances.max(), 1), distances, out=distances)
    # So far that one unconnected pair outweighs all others in an average.
    is_connected = np.isfinite(distances)
    distances[~is_connected] = (1 + distances.max(where=is_connected, initial=0)) * n * n
    joined = hierarchy.linkage(np.maximum(distances, 0, out=distances), linkage)
    return Tree(joined[:, :2].astype(np.int64), joined[:, 2])
