"""The arrays that a search reads, made in one pass over the texts. All of them can be made again from the texts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spacy_simtext.kernel import Array
from spacy_simtext.linking.linker import Linker
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.ontology.sets import starts_of
from spacy_simtext.search.analysis import Analysis
from spacy_simtext.search.growing import Growing, zeros
from spacy_simtext.search.posting_kernels import count_documents, fill_postings
from spacy_simtext.text.words import Item, batches

# BM25's parameters, and how many times a word of the title counts.
K1, B, TITLE_WEIGHT = 1.5, 0.75, 2
BATCH_CHARACTERS = 4_000_000
# Each thread that fills the postings keeps three numbers a term.
MAX_THREADS = 8


class Postings(NamedTuple):
    """Terms are numbered in the order of their `keys`: first the concepts' rows, then the stems' hashes."""

    keys: Array
    idf: Array
    starts: Array  # term t is in documents[starts[t]:starts[t + 1]], ascending
    documents: Array
    impacts: Array
    broader: Array  # the rows of concepts that have an indexed concept at or under them, ascending, once for each
    narrower: Array  # the term of that indexed concept
    stem_starts: Array  # document d has the terms stems[stem_starts[d]:stem_starts[d + 1]], in the order of its text
    stems: Array
    saturations: Array  # per document, the frequency at which a term has half of its full impact
    vectors: Array  # int8; times `scales`, they have unit length
    scales: Array


class Analysed(NamedTuple):
    """What a batch of texts adds to an index. It depends on no other batch, so any process can make it."""

    hashes: Array  # of the stem of each spelling
    stem_starts: Array
    spellings: Array
    stem_title_stops: Array
    concept_starts: Array
    concepts: Array
    concept_title_stops: Array
    vectors: Array
    scales: Array


def text_batches(texts: Iterable[Item]) -> Iterator[list[Item]]:
    return batches(texts, BATCH_CHARACTERS)


def analyse(texts: Sequence[str], linker: Linker) -> Analysed:
    analysis = Analysis.of(texts, linker)
    links, title_stops, units = analysis.links, analysis.title_stops(), analysis.vectors(linker.ontology)
    steps = np.abs(units).max(axis=1) / 127
    return Analysed(
        hashes=analysis.words.traits["stem"],
        stem_starts=analysis.starts,
        spellings=analysis.spelling,
        stem_title_stops=analysis.content.searchsorted(title_stops),
        concept_starts=links.text_starts,
        concepts=links.row,
        concept_title_stops=links.first.searchsorted(title_stops),
        vectors=np.rint(units / np.where(steps > 0, steps, 1)[:, None]).astype(np.int8),
        scales=steps,
    )


class _Sequences:
    """The stems, or the concepts, of each document in turn."""

    def __init__(self, spool: Path | None) -> None:
        self.terms, self.sizes, self.title_sizes = (Growing(kind, spool) for kind in (np.uint32, np.int64, np.int64))

    def add(self, starts: Array, terms: Array, title_stops: Array) -> None:
        self.terms.add(terms)
        self.sizes.add(np.diff(starts))
        self.title_sizes.add(title_stops - starts[:-1])

    def finish(self) -> tuple[Array, Array, Array]:
        return starts_of(self.sizes.array()), self.terms.array(), self.title_sizes.array()


def build_postings(texts: Iterable[str], linker: Linker) -> Postings:
    return merge_postings((analyse(batch, linker) for batch in text_batches(texts)), linker.ontology)


def merge_postings(
    analysed: Iterable[Analysed], ontology: Ontology, n_threads: int = 1, spool: Path | None = None
) -> Postings:
    stems, concepts = _Sequences(spool), _Sequences(spool)
    vectors, scales = Growing(np.int8, spool, (ontology.vectors.width,)), Growing(np.float32, spool)
    arrival: dict[int, int] = defaultdict(count().__next__)
    is_linked = np.zeros(len(ontology), bool)
    for batch in analysed:
        numbers = np.fromiter(map(arrival.__getitem__, batch.hashes.tolist()), np.int32, len(batch.hashes))
        stems.add(batch.stem_starts, numbers.take(batch.spellings), batch.stem_title_stops)
        concepts.add(batch.concept_starts, batch.concepts, batch.concept_title_stops)
        is_linked[batch.concepts] = True
        vectors.add(batch.vectors)
        scales.add(batch.scales)

    rows, hashes = np.flatnonzero(is_linked), np.fromiter(arrival, np.uint64, len(arrival))
    keys = np.concatenate([rows.astype(np.uint64), np.sort(hashes)])
    sequences, term_numbers = (stems.finish(), concepts.finish()), (keys.searchsorted(hashes), is_linked.cumsum() - 1)
    stem_starts, stem_terms, _ = sequences[0]
    n_documents, lengths = len(stem_starts) - 1, np.diff(stem_starts)
    saturations = (K1 * (1 - B + B * lengths * n_documents / max(stem_starts[-1], 1))).astype(np.float32)
    posting_starts, documents, impacts = _invert(sequences, term_numbers, len(keys), saturations, n_threads, spool)

    above = ontology.store.ancestors.take(rows)
    order = np.argsort(above.items, kind="stable")
    postings = Postings(
        keys=keys,
        idf=np.log((n_documents + 1) / (np.diff(posting_starts) + 0.5)).astype(np.float32),
        starts=posting_starts,
        documents=documents,
        impacts=impacts,
        broader=above.items[order].astype(np.int64),
        narrower=above.owners[order].astype(np.uint32),
        stem_starts=stem_starts,
        stems=stem_terms,
        saturations=saturations,
        vectors=vectors.array(),
        scales=scales.array(),
    )
    for array in postings:
        array.setflags(write=False)  # as mapped arrays are, so that the same compiled kernels serve
    return postings


def _invert(
    sequences: Sequence[tuple[Array, Array, Array]],
    numbers: Sequence[Array],
    n_terms: int,
    saturations: Array,
    n: int,
    spool: Path | None,
) -> tuple[Array, Array, Array]:
    """Give the sequences' terms their `numbers`, and list each term's documents. `n` threads take a range each."""
    ranges = list(pairwise(np.linspace(0, len(saturations), min(n, MAX_THREADS) + 1, dtype=int).tolist()))

    def count_range(bounds: tuple[int, int]) -> Array:
        counts, last_seen = np.zeros(n_terms, np.int64), np.full(n_terms, -1, np.int32)
        for (starts, terms, _), renumbered in zip(sequences, numbers, strict=True):
            count_documents(*bounds, starts, terms, renumbered, last_seen, counts)
        return counts

    def fill_range(bounds: tuple[int, int], ends: Array) -> None:
        frequencies = np.zeros(n_terms, np.int32)
        for sequence in sequences:
            fill_postings(*bounds, *sequence, TITLE_WEIGHT, saturations, frequencies, ends, documents, impacts)

    with ThreadPoolExecutor(len(ranges)) as pool:
        counts = list(pool.map(count_range, ranges))
        posting_starts = starts_of(sum(counts[1:], counts[0]))
        documents, impacts = pool.map(zeros, [posting_starts[-1]] * 2, (np.uint32, np.uint8), [spool] * 2)
        list(pool.map(fill_range, ranges, np.cumsum([posting_starts[:-1], *counts[:-1]], axis=0)))
    return posting_starts, documents, impacts
