"""What is known of a list's terms and of how close they are. Clustering and expansion both start here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from spacy_simtext.grouping.alignment import Alignment, align, concept_of_code
from spacy_simtext.grouping.entries import Entry
from spacy_simtext.grouping.meddra import Meddra
from spacy_simtext.grouping.neighbours import nearest_neighbours, unit
from spacy_simtext.grouping.tree import Tree, average_linkage
from spacy_simtext.kernel import Array
from spacy_simtext.linking.linker import Linker
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.terms.parsing import Term, parse_term
from spacy_simtext.terms.relations import SYNONYM, Relater, Relation

BACKGROUND_WEIGHT = 0.5
BROADER_WEIGHT = 0.4
N_NEIGHBOURS = 20
MIN_NEIGHBOUR_COSINE = 0.25
# Neighbours that a relation or an HLT also joins count this much more.
CONFIRMED_BONUS = 1.0
# A direction that holds this many times the mean variance counts half, in a list of well over TRUSTED_SIZE terms.
COMMON_VARIANCE = 8.0
TRUSTED_SIZE = 500
SMOOTHING_ROUNDS = 4
WHITENING = 0.3


@dataclass(frozen=True, slots=True)
class Description:
    """Terms as unit vectors, alone and with their concepts' ancestors mixed in, and as each ontology sees them."""

    word_vectors: Array
    vectors: Array
    alignments: tuple[Alignment, ...]


class Space:
    """Each part is worked out when first needed, and kept."""

    def __init__(self, entries: Sequence[Entry], ontology: Ontology, meddra: Meddra | None) -> None:
        self.entries, self.ontology, self.meddra = entries, ontology, meddra
        self.terms = [entry.term for entry in entries]
        self.positions = {term: position for position, term in enumerate(self.terms)}
        # MedDRA's groupings say little of what a term means, so it adds to the bundled ontology.
        self.ontologies = (Ontology.load(), ontology) if meddra else (ontology,)

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def _linkers(self) -> list[Linker]:
        return [Linker(ontology) for ontology in self.ontologies]

    def describe(self, entries: Sequence[Entry]) -> Description:
        terms = [entry.term for entry in entries]
        alignments = [self._align(entries, linker) for linker in self._linkers]
        word_vectors = self.ontologies[0].vectors.embed(terms)
        return Description(
            word_vectors, unit(word_vectors + BACKGROUND_WEIGHT * alignments[0].background), (*alignments,)
        )

    def _align(self, entries: Sequence[Entry], linker: Linker) -> Alignment:
        terms, meddra = [entry.term for entry in entries], self.meddra
        if meddra and linker.ontology is self.ontology:
            concepts = [meddra.concept(meddra.preferred(entry.term, entry.code)) for entry in entries]
            return align(terms, concepts, linker, not_broader=meddra.grouping_rows)
        return align(terms, [None if meddra else concept_of_code(linker.ontology, e.code) for e in entries], linker)

    @cached_property
    def description(self) -> Description:
        return self.describe(self.entries)

    @cached_property
    def alphabetical(self) -> Array:
        """Each term's rank by spelling, which breaks ties whatever the list's order."""
        return np.argsort(sorted(range(len(self)), key=self.terms.__getitem__))

    @cached_property
    def parsed(self) -> list[Term]:
        return [parse_term(term) for term in self.terms]

    def relate(self, terms: Iterable[Term], **options: Any) -> list[Relation]:
        return Relater(terms, self.ontologies[0], **options).relations()

    def implications(self, relations: Sequence[Relation]) -> sparse.csr_array:
        """Row i marks the terms that term i is a kind of, or a synonym of."""
        pairs = [(self.positions[relation.source], self.positions[relation.target]) for relation in relations]
        pairs += [pair[::-1] for pair, relation in zip(pairs, relations, strict=True) if relation.kind == SYNONYM]
        sources, targets = np.array(sorted(set(pairs)), np.int64).reshape(-1, 2).T
        return sparse.csr_array((np.ones(len(sources), np.float32), (sources, targets)), shape=(len(self),) * 2)

    @cached_property
    def implied(self) -> sparse.csr_array:
        return self.implications(self.relate(self.parsed))

    @cached_property
    def _widened(self) -> Array:
        """With broader terms mixed in, a rash at one site lies nearer to other rashes than to pain at that site."""
        vectors = self.description.vectors
        return unit(vectors + BROADER_WEIGHT * unit(self.implied @ vectors))

    @cached_property
    def hlts(self) -> list[list[str]]:
        return [self.meddra.hlts(entry.code) if self.meddra else [] for entry in self.entries]

    @cached_property
    def averaging(self) -> sparse.csr_array:
        """Rows sum to 1: half for the term itself and half for its neighbours, or less if they are few and far."""
        graph = nearest_neighbours(self._widened, N_NEIGHBOURS, MIN_NEIGHBOUR_COSINE)
        graph = graph + CONFIRMED_BONUS * graph.multiply((self.implied + self.implied.T + self._same_hlt(graph)) > 0)
        graph = graph + graph.T
        totals = graph.sum(axis=1)
        shares = 0.5 / np.maximum(totals, 1)
        mixed = graph.multiply(shares[:, None]) + sparse.dia_array(([1 - shares * totals], [0]), shape=graph.shape)
        return sparse.csr_array(mixed, dtype=np.float32)

    def _same_hlt(self, graph: sparse.csr_array) -> sparse.csr_array:
        same = graph.copy()
        same.data[:] = 0
        if self.meddra:
            hlts, edges = [set(names) for names in self.hlts], graph.tocoo()
            same.data[:] = [
                not hlts[a].isdisjoint(hlts[b]) for a, b in zip(edges.row.tolist(), edges.col.tolist(), strict=True)
            ]
        return same

    @cached_property
    def commonness(self) -> Array:
        """A matrix whose inverse discounts what most of the list's terms have in common."""
        vectors = self.description.vectors
        width = vectors.shape[1]
        return np.eye(width) + (vectors.T @ vectors) * (width / COMMON_VARIANCE / (len(self) + TRUSTED_SIZE))

    def smoothed(self, rounds: int = SMOOTHING_ROUNDS) -> Array:
        """Unit vectors after so many rounds of averaging with neighbours, less what the whole list has in common."""
        vectors = self._widened
        for _ in range(rounds):
            vectors = unit(self.averaging @ vectors)
        spreads, axes = np.linalg.eigh(self.commonness)
        return unit(vectors @ (axes / spreads**WHITENING).astype(np.float32))

    @cached_property
    def tree(self) -> Tree:
        return average_linkage(self.smoothed(), self.averaging)
