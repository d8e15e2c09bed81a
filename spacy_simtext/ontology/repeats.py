"""Finds the repeats in a long list of ids. Read from a file, each is its own string, which a dict is slow to find."""

from collections.abc import Sequence

import numpy as np

from spacy_simtext.kernel import Array, kernel

_END = 10  # a line feed
_PRIME = np.uint64(0x9E3779B97F4A7C15)


def without_repeats(ids: Sequence[str], n_expected: int) -> tuple[Sequence[str], Array]:
    """Fewer ids, and where each of `ids` stands among them. Far beyond `n_expected` distinct ones, repeats stay."""
    try:
        text = "\n".join(ids).encode(errors="surrogatepass") + b"\n"
    except TypeError:
        text = b""
    if text.count(_END) != len(ids):  # some are no ids, which the caller will say
        return ids, np.arange(len(ids))
    n_slots = 2 << min(len(ids), n_expected).bit_length()
    slots = np.zeros(n_slots, np.uint64), np.empty(n_slots, np.int64)
    firsts, places = np.empty((2, len(ids)), np.int64)
    n = _number(np.frombuffer(text, np.uint8), *slots, firsts, places)
    return [ids[at] for at in firsts[:n].tolist()], places


@kernel
def _number(text: Array, hashes: Array, numbers: Array, firsts: Array, places: Array) -> int:
    n, at, mask = 0, np.uint64(0), np.uint64(len(hashes) - 1)
    for item in range(len(places)):
        hashed = _PRIME
        while text[at] != _END:
            hashed = (hashed ^ hashed >> np.uint64(32) ^ text[at]) * _PRIME
            at += np.uint64(1)
        at, hashed, slot = at + np.uint64(1), hashed | np.uint64(1), hashed >> np.uint64(32) & mask
        while hashes[slot] and hashes[slot] != hashed:
            slot = (slot + np.uint64(1)) & mask
        if hashes[slot]:
            places[item] = numbers[slot]
            continue
        if 4 * n < 3 * len(hashes):
            hashes[slot], numbers[slot] = hashed, n
        firsts[n], places[item] = item, n
        n += 1
    return n
