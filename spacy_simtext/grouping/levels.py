"""The default clustering: overlapping groups at several levels, from vectors, the hierarchy and term relations."""

import math
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
from scipy import sparse

from spacy_simtext.grouping.groups import Draft, distinct, membership, overlaps
from spacy_simtext.grouping.labels import labelled, named_sets
from spacy_simtext.grouping.neighbours import is_long, unit
from spacy_simtext.grouping.space import Space
from spacy_simtext.grouping.tree import Tree
from spacy_simtext.kernel import Array
from spacy_simtext.ontology.matrices import slices

# From one level to the next, a group grows at least this many times.
LEVEL_STEP = 1.5
MAX_DISTANCE = 0.85
# Keeps near-identical terms from making the most distinct groups of all.
DISTANCE_FLOOR = 0.02
# A term also joins a group if it is this close to its centre, as a share of how close the members are.
JOINING_SHARE = 0.65
# A named set is a group if its terms' mean cosine is this high: "Metals" says little about adverse events.
MIN_COHESION = 0.3
# In a short list, one term more or less already makes groups differ by a quarter.
SAME_GROUP_JACCARD, SAME_SMALL_GROUP_JACCARD, SHORT_LIST = 0.75, 0.6, 300
MIN_STRAY_COSINE = 0.5
MAX_GROUPS_A_TERM = 0.3
ALWAYS_ALLOWED = 40
CELLS_AT_ONCE = 1 << 23


def levels(space: Space) -> list[Draft]:
    n = len(space)
    vectors, sets = space.smoothed(1), named_sets(space)
    alike = SAME_GROUP_JACCARD if n > SHORT_LIST else SAME_SMALL_GROUP_JACCARD
    min_size = max(2, round(math.log10(n)))
    groups = _with_close_terms(_distinct_nodes(space.tree, min_size), vectors, space.averaging)
    groups[:0] = _cohesive([named.members for named in sets if len(named.members) >= min_size], vectors)
    groups = [groups[number] for number in distinct(groups, n, alike)]
    # If there are too many, the smallest go, which leaves room for those that hold the remaining terms.
    groups = sorted(groups, key=len, reverse=True)[: max(int(n * MAX_GROUPS_A_TERM), ALWAYS_ALLOWED)]
    groups = _with_strays(groups, vectors)
    is_left = membership(groups, n).sum(axis=0) == 0
    return labelled([*groups, *_leftovers(space.tree, is_left)], space, sets)


def _distinct_nodes(tree: Tree, min_size: int) -> list[Array]:
    """Of the nodes of about one size on a branch, the one that stands furthest from what it joins next."""
    n, sizes, parents, joins = tree.n_terms, tree.sizes, tree.parents, tree.joins.tolist()
    heights = np.append(np.zeros(n), tree.distances)
    gaps = (heights[parents] + DISTANCE_FLOOR) / (heights + DISTANCE_FLOOR)
    is_open = ((np.array(sizes) >= min_size) & (heights <= MAX_DISTANCE)).tolist()
    chosen = []
    for node in np.argsort(-gaps, kind="stable").tolist():
        if not is_open[node]:
            continue
        chosen.append(tree.members(node))
        above = below = node
        while above != parents[above] and sizes[above := parents[above]] < sizes[node] * LEVEL_STEP:
            is_open[above] = False
        while below >= n and sizes[below := max(joins[below - n], key=sizes.__getitem__)] * LEVEL_STEP > sizes[node]:
            is_open[below] = False
    return chosen


def _with_close_terms(groups: Sequence[Array], vectors: Array, neighbours: sparse.csr_array) -> list[Array]:
    """A group at most doubles, so that a list of near-identical terms does not put all of them in every group.

    In a long list, only the `neighbours` of a group's terms may join it.
    """
    matrix, widened = membership(groups, len(vectors)), []
    sums = matrix @ vectors
    # The mean cosine of a group's terms with its centre is the length of their mean.
    needed = JOINING_SHARE * np.linalg.norm(sums, axis=1) / np.diff(matrix.indptr)
    centres, is_member = unit(sums), np.zeros(len(vectors), bool)
    compared: Iterator[tuple[Array, Array]]
    if is_long(len(vectors)):
        around = (np.sort(terms) for terms, _ in overlaps(matrix, neighbours))
        compared = ((terms, vectors[terms] @ centre) for terms, centre in zip(around, centres, strict=True))
    else:
        compared = zip(repeat(np.arange(len(vectors))), _cosines(centres, vectors))
    for members, least, (terms, cosines) in zip(groups, needed, compared, strict=True):
        is_member[members] = True
        close = np.flatnonzero(cosines > least)
        close = close[~is_member[terms[close]]]
        is_member[members] = False
        widened.append(np.append(members, terms[close[np.argsort(-cosines[close], kind="stable")[: len(members)]]]))
    return widened


def _cosines(vectors: Array, others: Array) -> Iterator[Array]:
    """A row for each of `vectors`."""
    for part in slices(len(vectors), max(CELLS_AT_ONCE // max(len(others), 1), 128)):
        yield from vectors[part] @ others.T


def _with_strays(groups: Sequence[Array], vectors: Array) -> list[Array]:
    """A term that no group holds joins the nearest one, if that is close."""
    matrix, groups = membership(groups, len(vectors)), list(groups)
    centres, strays = unit(matrix @ vectors), np.flatnonzero(matrix.sum(axis=0) == 0)
    for stray, cosines in zip(strays, _cosines(vectors[strays], centres), strict=True) if groups else ():
        if cosines[nearest := int(cosines.argmax())] >= MIN_STRAY_COSINE:
            groups[nearest] = np.append(groups[nearest], stray)
    return groups


def _cohesive(groups: Sequence[Array], vectors: Array) -> list[Array]:
    sums, sizes = membership(groups, len(vectors)) @ vectors, np.array([len(members) for members in groups])
    mean_cosines = ((sums**2).sum(axis=1) - sizes) / (sizes * (sizes - 1))
    return [members for members, cosine in zip(groups, mean_cosines, strict=True) if cosine >= MIN_COHESION]


def _leftovers(tree: Tree, is_left: Array) -> list[Array]:
    """The terms that no group holds: together if they are close, and else alone."""
    n_apart = 1 + int((tree.distances > MAX_DISTANCE).sum())
    return [left for members in tree.cut(n_apart) if len(left := members[is_left[members]])]
