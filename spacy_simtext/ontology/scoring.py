"""Runs a concept measure over any number of pairs, in blocks that stay in the processor's cache."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from spacy_simtext.errors import SimtextError
from spacy_simtext.kernel import Array
from spacy_simtext.ontology.matrices import check_same_length, new_matrix, slices
from spacy_simtext.ontology.pairs import ConceptPairs, Scores
from spacy_simtext.registry import Measure, get_measure

if TYPE_CHECKING:
    from spacy_simtext.ontology.ontology import Ontology

PAIRS_AT_ONCE = 1 << 15
CELLS_AT_ONCE = 1 << 17
ROWS_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class ConceptScorer:
    ontology: "Ontology"
    formula: Callable[[ConceptPairs], Scores]
    distance: bool = False

    @classmethod
    def named(cls, ontology: "Ontology", name: str, *, rescaled: bool, options: Mapping[str, Any]) -> "ConceptScorer":
        measure = get_measure(name)
        if measure.kind != "concept":
            raise SimtextError(f'"{name}" compares texts, not concepts. For ids, choose one such as "lin".')
        if measure.needs_hierarchy and ontology.max_depth == 1:
            raise SimtextError(f'The {ontology.name} ontology has no hierarchy, which "{name}" needs. Try "vector".')
        measure.check_options(options)
        formula = partial(measure.function, **options)
        if rescaled:
            return cls(ontology, partial(_rescaled, measure, formula))
        return cls(ontology, formula, measure.distance)

    def pairs(self, left: Array, right: Array) -> Array:
        check_same_length(len(left), len(right))
        out = np.empty(len(left))
        for part in slices(len(left), PAIRS_AT_ONCE):
            self._score(ConceptPairs(self.ontology, left[part], right[part], is_matrix=False), out[part])
        return out

    def matrix(self, left: Array, right: Array) -> Array:
        out = new_matrix(len(left), len(right))
        for rows in slices(len(left), max(ROWS_AT_ONCE, CELLS_AT_ONCE // max(len(right), 1))):
            for columns in slices(len(right), CELLS_AT_ONCE // (rows.stop - rows.start)):
                self._score(ConceptPairs(self.ontology, left[rows], right[columns], is_matrix=True), out[rows, columns])
        return out

    def _score(self, pairs: ConceptPairs, out: Array) -> None:
        with np.errstate(all="ignore"):
            scores = np.asarray(self.formula(pairs))
        if scores.size and np.isnan(scores.min()):
            scores = np.where(np.isnan(scores), np.inf if self.distance else 0, scores)
        out[...] = scores


def _rescaled(measure: Measure, formula: Callable[[ConceptPairs], Scores], pairs: ConceptPairs) -> Scores:
    scores = formula(pairs)
    if measure.rescale:
        scores = measure.rescale(scores, pairs)
    elif measure.distance:
        scores = 1 / (1 + scores)
    return np.maximum(np.minimum(scores, 1), pairs.same)
