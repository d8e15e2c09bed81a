"""Turns documents' sequences of terms into an inverted file."""

import numpy as np

from spacy_simtext.kernel import Array, kernel

FULL_IMPACT = 255


@kernel
def count_documents(
    begin: int, end: int, starts: Array, terms: Array, numbers: Array, last_seen: Array, counts: Array
) -> None:
    """Replace each term with its number, and count the documents that have it. `last_seen` starts as -1."""
    for document in range(begin, end):
        for at in range(starts[document], starts[document + 1]):
            term = terms[at] = numbers[terms[at]]
            counts[term] += last_seen[term] != document
            last_seen[term] = document


@kernel
def fill_postings(
    begin: int,
    end: int,
    starts: Array,
    terms: Array,
    title_sizes: Array,
    title_weight: int,
    saturations: Array,
    frequencies: Array,
    ends: Array,
    documents: Array,
    impacts: Array,
) -> None:
    """Append each document to its terms' lists, which stop at `ends`, with the impact tf / (tf + saturation).

    `frequencies` is scratch space of zeros.
    """
    for document in range(begin, end):
        first, stop = starts[document], starts[document + 1]
        for at in range(first, stop):
            frequencies[terms[at]] += title_weight if at - first < title_sizes[document] else 1
        for at in range(first, stop):
            term = terms[at]
            if frequencies[term]:
                impact = FULL_IMPACT * frequencies[term] / (frequencies[term] + saturations[document])
                documents[ends[term]], impacts[ends[term]] = document, np.uint8(max(impact + 0.5, 1))
                ends[term] += 1
                frequencies[term] = 0
