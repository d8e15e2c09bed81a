"""Agglomerative trees: building one from vectors in linear memory, and cutting one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from spacy_simtext.grouping.neighbours import is_long
from spacy_simtext.kernel import Array, kernel
from spacy_simtext.ontology.matrices import slices

CELLS_AT_ONCE = 1 << 23
MIN_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Tree:
    """Nodes below n are terms. Node n + i joins the two in `joins[i]` at `distances[i]`, which never decrease."""

    joins: Array
    distances: Array

    @property
    def n_terms(self) -> int:
        return len(self.joins) + 1

    @cached_property
    def sizes(self) -> list[int]:
        sizes = [1] * self.n_terms
        for left, right in self.joins.tolist():
            sizes.append(sizes[left] + sizes[right])
        return sizes

    @cached_property
    def parents(self) -> list[int]:
        """The root is its own parent."""
        parents = np.full(len(self.sizes), len(self.sizes) - 1)
        parents[self.joins] = np.arange(self.n_terms, len(self.sizes))[:, None]
        return parents.tolist()

    def members(self, node: int) -> Array:
        order, firsts = self._layout
        return order[firsts[node] : firsts[node] + self.sizes[node]]

    def cut(self, n_groups: int) -> list[Array]:
        """The terms of each group that stands when only `n_groups` are left."""
        n_made = 2 * self.n_terms - min(n_groups, self.n_terms)
        return [self.members(node) for node in range(n_made) if not node < self.parents[node] < n_made]

    @cached_property
    def _layout(self) -> tuple[Array, list[int]]:
        """An order of the terms in which every node is one run, and where each run starts."""
        firsts = [0] * len(self.sizes)
        for node, (left, right) in reversed(list(enumerate(self.joins.tolist(), self.n_terms))):
            firsts[left], firsts[right] = firsts[node], firsts[node] + self.sizes[left]
        return np.argsort(firsts[: self.n_terms]), firsts


def average_linkage(vectors: Array, neighbours: sparse.csr_array | None = None) -> Tree:
    """The tree by average cosine distance, for one or more unit vectors.

    The mean cosine between two groups is the product of their mean vectors, so no matrix of pairs is kept. Groups
    that are each other's nearest join at once, since a join brings nothing nearer to a third group.

    It is exact, except that while a long list's groups are many, only those join that have terms which are
    `neighbours`, by a symmetric graph.
    """
    n = len(vectors)
    joins, nodes, sizes, firsts, owners = _join_equal(vectors)
    distances = [0.0] * len(joins)
    means = vectors[firsts]
    nearest, closeness = np.zeros(len(means), np.int64), np.zeros(len(means), np.float32)
    stale = np.arange(len(means))
    graph = _contracted(neighbours, owners) if neighbours is not None and is_long(len(means)) else None
    while len(means) > 1:
        if graph is None:
            _nearest_of_all(means, stale, nearest, closeness)
        else:
            _nearest_of_neighbours(means, stale, graph.indptr, graph.indices, nearest, closeness)
        places = np.arange(len(means))
        left = np.flatnonzero((nearest[nearest] == places) & (places < nearest))
        if graph is not None and not (len(left) and is_long(len(means))):
            graph, stale = None, places
            continue
        if not len(left):  # ties or rounding can leave a cycle in place of a pair
            left = np.array([closeness.argmax()])
        right = nearest[left]
        total = sizes[left] + sizes[right]
        means[left] += (means[right] - means[left]) * (sizes[right] / total)[:, None].astype(np.float32)
        first_new = n + len(joins)
        joins += zip(nodes[left].tolist(), nodes[right].tolist(), strict=True)
        distances += (1 - closeness[left]).tolist()
        nodes[left], sizes[left] = np.arange(first_new, n + len(joins)), total
        changed, kept = np.zeros(len(means), bool), np.ones(len(means), bool)
        changed[left] = changed[right] = True
        kept[right] = False
        stale = np.flatnonzero((changed | changed[nearest])[kept])
        owners = kept.cumsum() - 1
        owners[right] = owners[left]
        nearest, graph = owners[nearest][kept], None if graph is None else _contracted(graph, owners)
        means, nodes, sizes, closeness = means[kept], nodes[kept], sizes[kept], closeness[kept]
    return _in_order(joins, distances)


def _nearest_of_all(means: Array, stale: Array, nearest: Array, closeness: Array) -> None:
    for part in slices(len(stale), max(CELLS_AT_ONCE // len(means), MIN_ROWS_AT_ONCE)):
        rows, at = stale[part], np.arange(part.stop - part.start)
        cosines = means[rows] @ means.T
        cosines[at, rows] = -np.inf
        nearest[rows] = cosines.argmax(axis=1)
        closeness[rows] = cosines[at, nearest[rows]]


@kernel
def _nearest_of_neighbours(
    means: Array, stale: Array, starts: Array, others: Array, nearest: Array, closeness: Array
) -> None:
    """A group with no neighbour is its own nearest."""
    for row in stale:
        nearest[row], closeness[row] = row, -np.inf
        for other in others[starts[row] : starts[row + 1]]:
            cosine = np.float32(0)
            for at in range(means.shape[1]):
                cosine += means[row, at] * means[other, at]
            if other != row and (cosine > closeness[row] or (cosine == closeness[row] and other < nearest[row])):
                nearest[row], closeness[row] = other, cosine


def _contracted(graph: sparse.csr_array, owners: Array) -> sparse.csr_array:
    """Which groups are neighbours, once each row of `graph` has gone into its owner."""
    into = sparse.csr_array((np.ones(len(owners), np.float32), owners, np.arange(len(owners) + 1)))
    return into.T.tocsr() @ graph @ into


def _join_equal(vectors: Array) -> tuple[list[tuple[int, int]], Array, Array, Array, Array]:
    """Equal vectors would tie, and then join only one pair a round.

    Gives those joins, then each group's node, size and first term, and then each term's group.
    """
    joins: list[tuple[int, int]] = []
    groups: dict[bytes, tuple[int, int, int]] = {}
    first_equal = np.arange(len(vectors))
    for term, vector in enumerate(vectors):
        key = vector.tobytes()
        if key in groups:
            node, size, first = groups[key]
            groups[key] = len(vectors) + len(joins), size + 1, first
            joins.append((node, term))
            first_equal[term] = first
        else:
            groups[key] = term, 1, term
    nodes, sizes, firsts = np.array(list(groups.values())).T.copy()
    return joins, nodes, sizes, firsts, firsts.searchsorted(first_equal)


def _in_order(joins: list[tuple[int, int]], distances: list[float]) -> Tree:
    n = len(joins) + 1
    heights = [0.0] * n
    for (left, right), distance in zip(joins, distances, strict=True):
        heights.append(max(distance, heights[left], heights[right]))  # rounding must not put a join before its parts
    order = np.argsort(heights[n:], kind="stable")
    renumbered = np.concatenate([np.arange(n), n + np.argsort(order)])
    return Tree(renumbered[np.array(joins, np.int64).reshape(-1, 2)[order]], np.array(heights[n:])[order])
