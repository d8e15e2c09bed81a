"""Kernels that turn words into rows of the vector tables. Stored tables depend on every detail of the hash."""

import numpy as np

from spacy_simtext.kernel import Array, kernel

SHORTEST_GRAM, LONGEST_GRAM = 3, 5
# Grams come from the start of a word only, so that a gene sequence costs no more than a chemical name.
MAX_SPELLED = 48
MAX_GRAMS = MAX_SPELLED * (LONGEST_GRAM - SHORTEST_GRAM + 1)


@kernel
def hash_span(characters: Array, start: int, end: int) -> int:
    """64-bit FNV-1a over code points, without its lowest bit."""
    state = np.uint64(0xCBF29CE484222325)
    for position in range(start, end):
        state = (state ^ np.uint64(characters[position])) * np.uint64(0x100000001B3)
    return np.int64(state >> np.uint64(1))  # type: ignore[return-value]


@kernel
def list_grams(characters: Array, start: int, end: int, n_buckets: int, buckets: Array) -> int:
    """Write the bucket of each character gram of a word into `buckets`, and return their number."""
    end = min(end, start + MAX_SPELLED)
    count = 0
    for size in range(SHORTEST_GRAM, LONGEST_GRAM + 1):
        for first in range(start, end - size + 1):
            buckets[count] = hash_span(characters, first, first + size) % n_buckets
            count += 1
    return count


@kernel
def look_up(
    characters: Array, starts: Array, keys: Array, table: Array, scales: Array, rows: Array, out: Array
) -> None:
    """Add each word's vector to `out`: its own row if `keys` has its hash, else the rows of its grams.

    The table has the gram buckets first and then a row for each key. `rows` is scratch space of MAX_GRAMS.
    """
    n_buckets = len(table) - len(keys)
    for word in range(len(out)):
        key = hash_span(characters, starts[word], starts[word + 1])
        low, high = 0, len(keys)
        while low < high:
            middle = (low + high) >> 1
            if keys[middle] < key:
                low = middle + 1
            else:
                high = middle
        if low < len(keys) and keys[low] == key:
            rows[0], count = n_buckets + low, 1
        else:
            count = list_grams(characters, starts[word], starts[word + 1], n_buckets, rows)
        for position in range(count):
            row = rows[position]
            for half in range(2):
                weight = np.float32(scales[row, half] / np.sqrt(count))
                for column in range(table.shape[2]):
                    out[word, half, column] += weight * np.float32(table[row, half, column])


@kernel
def sum_rows(starts: Array, rows: Array, table: Array, out: Array) -> None:
    """Add to each row of `out` the rows of `table` that its stretch of `rows` lists."""
    for group in range(len(out)):
        for position in range(starts[group], starts[group + 1]):
            row = rows[position]
            for column in range(table.shape[1]):
                out[group, column] += table[row, column]


@kernel
def normalise_halves(rows: Array) -> None:
    """Give each row the length 1, in equal parts from those of its two halves that are not zero."""
    for row in range(len(rows)):
        one, other, one_squares, other_squares = rows[row, 0], rows[row, 1], np.float32(0), np.float32(0)
        for column in range(len(one)):
            one_squares += one[column] * one[column]
            other_squares += other[column] * other[column]
        n_filled = np.float32(2 if one_squares * np.float64(other_squares) > 0 else 1)
        one_length, other_length = np.sqrt(one_squares * n_filled), np.sqrt(other_squares * n_filled)
        for column in range(len(one)):
            one[column] /= one_length or np.float32(1)
            other[column] /= other_length or np.float32(1)
