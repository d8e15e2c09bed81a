"""Each term's nearest terms, without holding the whole matrix, and in a long list without working it out."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from math import isqrt

import numpy as np
from scipy import sparse

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.ontology.matrices import slices

TILE = 1024
# Up to this many terms or groups, all are compared with all.
MAX_EXACT = 10_000
# Each term of a longer list meets the terms of this many cells.
N_PROBES = 16
CELL_ROUNDS = 3


def unit(vectors: Array) -> Array:
    """Rows of length 1, as float32. Zeros stay zeros."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32, copy=False)


def is_long(n_terms: int) -> bool:
    return n_terms > MAX_EXACT


def nearest_neighbours(vectors: Array, k: int, floor: float) -> sparse.csr_array:
    """Row i holds by how much its k highest cosines with other rows exceed `floor`, where they do.

    In a long list, a few of a row's nearest may be missed, and the next nearest then take their place.
    """
    n = len(vectors)
    best, found = np.full((n, k), floor, np.float32), np.full((n, k), -1, np.int32)
    to_beat = np.full(n, floor, np.float32)
    for rows, columns in _close_tiles(vectors) if is_long(n) else combinations_with_replacement(_cut(np.arange(n)), 2):
        _keep_nearest(vectors[rows] @ vectors[columns].T, rows, columns, best, found, to_beat)
    excess, others = (best - np.float32(floor)).ravel(), np.maximum(found, 0).ravel()
    graph = sparse.csr_array((excess, others, np.arange(n + 1) * k), shape=(n, n))
    graph.eliminate_zeros()
    return graph


def _cut(rows: Array) -> list[Array]:
    return [rows[part] for part in slices(len(rows), TILE)]


def _close_tiles(vectors: Array) -> Iterator[tuple[Array, Array]]:
    """Splits the rows into about √n cells by k-means, and pairs each cell with the rows that are close to it."""
    n = len(vectors)
    # The first centres do not depend on the list's order.
    spread = np.argsort(vectors @ np.cos(np.arange(vectors.shape[1], dtype=np.float32)), kind="stable")
    centres = vectors[spread[:: isqrt(n)]]
    for _ in range(CELL_ROUNDS):
        centres = unit(_rows_by_cell(vectors, centres, 1) @ vectors)
    members, visitors = (_rows_by_cell(vectors, centres, n_cells).tolil().rows for n_cells in (1, N_PROBES))
    for cell, near in zip(members, visitors, strict=True):
        yield from product(_cut(np.array(near, np.int64)), _cut(np.array(cell, np.int64)))


def _rows_by_cell(vectors: Array, centres: Array, n_cells: int) -> sparse.csr_array:
    """A row for each centre, which marks the vectors that have it among their `n_cells` nearest."""
    n, n_cells = len(vectors), min(n_cells, len(centres))
    nearest = [np.argpartition(vectors[part] @ -centres.T, n_cells - 1)[:, :n_cells].copy() for part in slices(n, TILE)]
    marks = np.ones(n * n_cells, np.float32), np.concatenate(nearest).ravel(), np.arange(n + 1) * n_cells
    return sparse.csc_array(marks, shape=(len(centres), n)).tocsr()


@kernel
def _keep_nearest(tile: Array, rows: Array, columns: Array, best: Array, found: Array, to_beat: Array) -> None:
    """Offers each cosine to both of its terms."""
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            cosine = tile[i, j]
            if cosine > to_beat[row] and row != column:
                to_beat[row] = _insert(best[row], found[row], cosine, column)
            if cosine > to_beat[column] and row != column:
                to_beat[column] = _insert(best[column], found[column], cosine, row)


@kernel
def _insert(best: Array, found: Array, cosine: float, other: int) -> float:
    for known in found:
        if known == other:
            return best[-1]
    place = len(best) - 1
    while place > 0 and best[place - 1] < cosine:
        best[place], found[place] = best[place - 1], found[place - 1]
        place -= 1
    best[place], found[place] = cosine, other
    return best[-1]
