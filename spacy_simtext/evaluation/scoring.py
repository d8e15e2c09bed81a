"""Score pairs of ids as `Similarity` scores pairs of texts."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from spacy_simtext.errors import SimtextError
from spacy_simtext.evaluation.metrics import Array
from spacy_simtext.files.tables import Table
from spacy_simtext.ontology.ontology import Ontology

UNKNOWN, SEVERAL = -1, -2


class PairScorer(Protocol):
    def pairs(self, left: Sequence[str], right: Sequence[str], /) -> Array: ...

    def covers(self, items: Sequence[str], /) -> Array: ...


class _CodeRows:
    """The row of each code. Finding it costs more than a score does, so the last two columns' rows are kept."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology, self._only_ids_so_far = ontology, True
        self._rows: dict[str, int] = {}
        self._recent: list[tuple[list[str], Array]] = []

    def __call__(self, codes: Sequence[str]) -> Array:
        codes = list(codes)
        for earlier, rows in self._recent:
            if earlier == codes:
                return rows
        self._learn(list(set(codes).difference(self._rows)))
        rows = np.fromiter(map(self._rows.__getitem__, codes), np.int64, len(codes))
        self._recent = [*self._recent[-1:], (codes, rows)]
        return rows

    def _learn(self, codes: list[str]) -> None:
        ontology = self._ontology
        if self._only_ids_so_far:
            try:  # many times faster than looking up cross-references one by one
                self._rows.update(zip(codes, ontology.rows(codes).tolist(), strict=True))
                return
            except SimtextError:
                self._only_ids_so_far = False
        for code in codes:
            concepts = ontology.find(code)
            self._rows[code] = ontology.row(concepts[0]) if len(concepts) == 1 else SEVERAL if concepts else UNKNOWN


_shared_code_rows = lru_cache(maxsize=1)(_CodeRows)


class IdScorer:
    """A concept measure on ids or cross-references. Where a code belongs to several concepts, the closest counts."""

    def __init__(self, measure: str, ontology: Ontology) -> None:
        self.ontology, self._scorer, self._find_rows = ontology, ontology.scorer(measure), _shared_code_rows(ontology)
        self.is_distance = self._scorer.distance

    def covers(self, codes: Sequence[str]) -> Array:
        return self._find_rows(codes) != UNKNOWN

    def pairs(self, left: Sequence[str], right: Sequence[str]) -> Array:
        """A pair with an unknown code scores as unconnected concepts do: 0, or an infinite distance."""
        rows1, rows2 = self._find_rows(left), self._find_rows(right)
        plain = (rows1 >= 0) & (rows2 >= 0)
        scores = np.full(len(plain), np.inf if self.is_distance else 0.0)
        scores[plain] = self._scorer.pairs(rows1[plain], rows2[plain])
        for at in np.flatnonzero(~plain & (rows1 != UNKNOWN) & (rows2 != UNKNOWN)).tolist():
            ones, others = (self.ontology.rows(self.ontology.find(codes[at])) for codes in (left, right))
            choices = self._scorer.pairs(ones.repeat(len(others)), np.tile(others, len(ones)))
            scores[at] = choices.min() if self.is_distance else choices.max()
        return scores

    def check_known(self, table: Table, column: str, codes: Sequence[str]) -> None:
        """Raise an error, with its line, for the first of a column's `codes` that is unknown."""
        for position in np.flatnonzero(~self.covers(codes))[:1].tolist():
            try:
                self.ontology.resolve(codes[position])
            except SimtextError as error:
                raise table.error(position, str(error) if codes[position] else f'"{column}" is empty.') from error
