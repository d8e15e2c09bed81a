"""Ranks the documents of an index for queries."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from spacy_simtext.kernel import Array
from spacy_simtext.linking.linker import Linker
from spacy_simtext.search.analysis import Analysis
from spacy_simtext.search.building import Postings
from spacy_simtext.search.ranking_kernels import BLOCK, Queries, Ranked, Scratch, rank

# How many documents are checked for phrases, how many by vector, and how many stems feedback adds.
N_HEAD, N_POOLED, N_FEEDBACK_TERMS = 20, 50, 30


class Weights(NamedTuple):
    """One setting for every collection. The BM25 score of the query's stems has the weight 1."""

    concept: float = 0.55
    narrower: float = 0.7  # the share of a concept's score that one under it earns
    phrase: float = 0.06
    n_sources: int = 10  # of feedback
    min_source: float = 0.6  # of the best score
    sharpness: float = 8.0
    feedback: float = 0.7
    pull: float = 0.7
    vector: float = 1.2
    min_cosine: float = 0.3  # for a hit that has no term of the query


WEIGHTS = Weights()


class Ranking(NamedTuple):
    """Documents, best first, with the terms that feedback added to the query."""

    documents: list[int]
    scores: list[float]
    feedback: Array


class Ranker:
    def __init__(self, postings: Postings, linker: Linker) -> None:
        self._postings, self._linker = postings, linker
        self._spare: list[Scratch] = []  # one for each thread that has ranked at the same time as another

    def __reduce__(self) -> tuple[Any, ...]:
        return Ranker, (self._postings, self._linker)

    def rank(self, texts: Sequence[str], k: int | None, *, left_out: int = -1) -> Iterator[Ranking]:
        """The best `k` hits of each query, or with None all documents. A longer ranking starts as a shorter does."""
        analysis = Analysis.of(texts, self._linker)
        queries = Queries(
            analysis.starts,
            analysis.spelling,
            analysis.words.traits,
            analysis.links.text_starts,
            analysis.links.row,
            analysis.content.searchsorted(np.array([analysis.links.first, analysis.links.stop]).T),
            analysis.vectors(self._linker.ontology),
            np.empty(len(analysis.spelling), np.int64),
        )

        def beyond_the_pool(at: int) -> Ranking:
            query = queries._replace(
                stem_starts=queries.stem_starts[at : at + 2],
                concept_starts=queries.concept_starts[at : at + 2],
                vectors=queries.vectors[at : at + 1],
            )
            return _with_the_rest(*self._rank(query, left_out, everything=True), k, left_out)

        if k is None or k > N_POOLED:
            yield from map(beyond_the_pool, range(len(texts)))
            return
        ranked, _ = self._rank(queries, left_out, everything=False)
        rows = ranked.documents[:, :k].tolist(), ranked.scores[:, :k].tolist(), ranked.sizes.tolist(), ranked.feedback
        for at, (documents, scores, size, feedback) in enumerate(zip(*rows, strict=True)):
            # Some of the pool may turn out to be no hits.
            is_short = 0 < size < min(k, len(self._postings.scales))
            yield beyond_the_pool(at) if is_short else Ranking(documents[:size], scores[:size], feedback)

    def _rank(self, queries: Queries, left_out: int, *, everything: bool) -> tuple[Ranked, Array]:
        """With `everything`, also the last query's score for each document."""
        n_queries = len(queries.vectors)
        ranked = Ranked(
            np.zeros((n_queries, N_POOLED), np.int64),
            np.zeros((n_queries, N_POOLED), np.float32),
            np.zeros(n_queries, np.int64),
            np.empty((n_queries, N_FEEDBACK_TERMS), np.int64),
        )
        try:
            scratch = self._spare.pop()
        except IndexError:
            scratch = _scratch(self._postings)
        rank(self._postings, queries, WEIGHTS, left_out, everything, scratch, ranked)
        scores = scratch.scores[: None if everything else 0].copy()
        self._spare.append(scratch)
        return ranked, scores


def _with_the_rest(ranked: Ranked, scores: Array, k: int | None, left_out: int) -> Ranking:
    pool, pool_scores = ranked.documents[0, : ranked.sizes[0]], ranked.scores[0, : ranked.sizes[0]]
    is_rest = np.ones(len(scores), bool) if k is None else scores > 0
    is_rest[pool] = False
    if left_out >= 0:
        is_rest[left_out] = False
    rest = np.flatnonzero(is_rest)
    if k is not None and k < len(rest):
        rest = rest[scores[rest] >= np.partition(scores[rest], -k)[-k]]
    rest = rest[np.argsort(-scores[rest], kind="stable")]
    rest_scores = np.maximum(scores[rest], 0)
    if len(pool) and len(rest) and rest_scores[0] > pool_scores[-1]:
        rest_scores = rest_scores / rest_scores[0] * pool_scores[-1]
    return Ranking(np.r_[pool, rest][:k].tolist(), np.r_[pool_scores, rest_scores][:k].tolist(), ranked.feedback[0])


def _scratch(index: Postings) -> Scratch:
    (n_documents, width), n_terms = index.vectors.shape, len(index.keys)
    return Scratch(
        direct=np.empty(n_documents, np.float32),
        scores=np.empty(n_documents, np.float32),
        merged=np.zeros(n_documents, np.float32),
        touched=np.empty(n_documents + 1, np.uint32),
        everyone=np.arange(n_documents),
        follower=np.zeros(n_terms, np.int32),
        counts=np.zeros(n_terms, np.int32),
        totals=np.zeros(n_terms, np.float32),
        listed=np.empty(n_terms + 1, np.uint32),
        listed_weights=np.empty(n_terms, np.float32),
        maxima=np.empty(max(n_documents, n_terms) // BLOCK, np.int32),
        head=np.empty(N_HEAD, np.int64),
        head_scores=np.empty(N_HEAD, np.float32),
        feedback_weights=np.empty(N_FEEDBACK_TERMS, np.float32),
        probe=np.empty(width, np.float32),
        rounded_probe=np.empty(width, np.int16),
    )
