"""Rankings against relevance judgements, with trec_eval's definitions."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from statistics import fmean
from typing import TYPE_CHECKING, TextIO

from spacy_simtext.errors import SimtextError
from spacy_simtext.evaluation.beir import Collection
from spacy_simtext.evaluation.metrics import average_precision
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.search.index import Index

if TYPE_CHECKING:
    from spacy_simtext.similarity.similarity import Similarity

# For each query, its documents, best first.
Run = Mapping[str, Sequence[str]]

DEPTH = 100


@dataclass(frozen=True, slots=True)
class RetrievalScores:
    """`map` and `mrr` are over all the hits. In nDCG, a document's gain is its grade."""

    ndcg_10: float
    precision_10: float
    recall_100: float
    map: float
    mrr: float


def score_ranking(documents: Sequence[str], grades: Mapping[str, float]) -> RetrievalScores:
    relevant = {document: grade for document, grade in grades.items() if grade > 0}
    ranks = [rank for rank, document in enumerate(documents, 1) if document in relevant]
    if not ranks:
        return RetrievalScores(0.0, 0.0, 0.0, 0.0, 0.0)
    gains, ideal = [relevant.get(document, 0) for document in documents], sorted(relevant.values(), reverse=True)
    return RetrievalScores(
        ndcg_10=_discounted(gains[:10]) / _discounted(ideal[:10]),
        precision_10=sum(rank <= 10 for rank in ranks) / 10,
        recall_100=sum(rank <= 100 for rank in ranks) / len(relevant),
        map=average_precision(documents, relevant),
        mrr=1 / ranks[0],
    )


def _discounted(gains: Sequence[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def score_run(run: Run, collection: Collection) -> dict[str, RetrievalScores]:
    """The scores of each judged query. One without hits scores 0, as with `trec_eval -c`."""
    return {query: score_ranking(run.get(query, ()), grades) for query, grades in collection.judgements.items()}


def mean_scores(scores: Mapping[str, RetrievalScores]) -> RetrievalScores:
    names = [field.name for field in fields(RetrievalScores)]
    return RetrievalScores(*(fmean(getattr(one, name) for one in scores.values()) for name in names))


def search_collection(
    collection: Collection, ontology: Ontology, *, depth: int = DEPTH, measure: "Similarity | None" = None
) -> Run:
    index = Index.build(collection.documents.values(), collection.documents, ontology=ontology)
    found = index.search_each(collection.queries.values(), depth, measure=measure)
    return {query: [hit.id for hit in hits] for query, hits in zip(collection.queries, found, strict=True)}


def write_run(file: TextIO, run: Run, name: str) -> None:
    """TREC's format. Its tools sort by score and break ties their own way, so the score is the rank, reversed."""
    for query, documents in run.items():
        for rank, document in enumerate(documents, 1):
            if spaced := next((id for id in (query, document) if not re.fullmatch(r"\S+", id)), None):
                raise SimtextError(f'A TREC run cannot hold the id "{spaced}", which has white space.')
            file.write(f"{query} Q0 {document} {rank} {len(documents) - rank + 1} {name}\n")
