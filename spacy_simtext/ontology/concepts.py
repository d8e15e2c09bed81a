"""Looks up concepts by id, and tells what is known of each."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from spacy_simtext.errors import SimtextError, nearest
from spacy_simtext.ontology import store as stored
from spacy_simtext.ontology.model import NAME_KINDS, Member, Name, NamedGroup, TypedRelation
from spacy_simtext.ontology.store import Store

if TYPE_CHECKING:
    from spacy_simtext.kernel import Array

MAX_IDS_SEARCHED = 500_000  # for the nearest spelling of an unknown id
IDS_WORTH_A_KERNEL = 50_000
IDS_READ_FOR_ONE_FOUND = 12  # in the same time


class ConceptLookup:
    """The part of an Ontology that reads the store. Every method takes any id of a concept."""

    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, name
        self._rows: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.store)

    def __iter__(self) -> Iterator[str]:
        """All ids, parents before their children."""
        return iter(self.store.ids(np.arange(len(self))))

    def __contains__(self, concept: object) -> bool:
        return isinstance(concept, str) and (concept in self._rows or not self._learn([concept]))

    def rows(self, concepts: Iterable[str]) -> "Array":
        """The array positions of concepts. They hold for this compiled ontology only: store ids, never rows."""
        if isinstance(concepts, str):
            raise SimtextError(f'Expected several ids, but got the one string "{concepts}". Put it in a list.')
        ids = concepts if isinstance(concepts, list | tuple) else list(concepts)
        if len(ids) < IDS_WORTH_A_KERNEL:
            return self._look_up(ids)
        from spacy_simtext.ontology.repeats import without_repeats

        fewer, places = without_repeats(ids, len(self))
        return self._look_up(fewer).take(places)

    def _look_up(self, ids: Sequence[str]) -> "Array":
        try:
            return np.fromiter(map(self._rows.__getitem__, ids), np.int64, len(ids))
        except KeyError:
            if unknown := self._learn([concept for concept in dict.fromkeys(ids) if concept not in self._rows]):
                raise self._unknown(unknown[0]) from None
            return self._look_up(ids)

    def ids(self, rows: "Array") -> list[str]:
        """The ids of rows, which are then quick to look up again."""
        ids = self.store.ids(rows)
        self._rows.update(zip(ids, rows.tolist(), strict=True))
        return ids

    def row(self, concept: str) -> int:
        return int(self.rows([concept])[0])

    def resolve(self, concept: str) -> str:
        """The current id for an alternative, merged or replaced one."""
        return self.store.ids(self.rows([concept]))[0]

    def find(self, code: str) -> tuple[str, ...]:
        """The concepts that have `code` as an id or else as a cross-reference. Its prefix may be left out."""
        matches = [match for match in self._matches([code])[0] if match[1] < len(self)]
        own = [row for kind, row in matches if kind != stored.XREF]
        return tuple(self.store.ids(np.unique(np.array(own or [row for _, row in matches], np.int64))))

    def label(self, concept: str) -> str:
        return self.store.labels(self.rows([concept]))[0]

    def names(self, concept: str) -> tuple[str, ...]:
        """The label, then all synonyms."""
        return tuple(name.text for name in self.names_with_kinds(concept))

    def names_with_kinds(self, concept: str) -> tuple[Name, ...]:
        at = self.store.span("name", self.row(concept))
        kinds = [NAME_KINDS[kind] for kind in self.store.arrays["name_kind"][at]]
        return tuple(map(Name, self.store.names.between(at.start, at.stop), kinds))

    def definition(self, concept: str) -> str | None:
        return self.store.strings("definition")[self.row(concept)] or None

    def definition_parts(self, concept: str) -> tuple[str, ...]:
        """The classes in the concept's logical definition."""
        return tuple(self.store.ids(self.store.sets("part")[self.row(concept)]))

    def parents(self, concept: str) -> tuple[str, ...]:
        return tuple(self.store.ids(self.store.parents[self.row(concept)]))

    def children(self, concept: str) -> tuple[str, ...]:
        return tuple(self.store.ids(self.store.children[self.row(concept)]))

    def ancestors(self, concept: str) -> tuple[str, ...]:
        """The concept itself and everything above it, deepest first."""
        return tuple(self.store.ids(self.store.ancestors[self.row(concept)][::-1]))

    def descendants(self, concept: str) -> tuple[str, ...]:
        """The concept itself and everything under it."""
        return tuple(self.store.ids(np.flatnonzero(self.store.under(self.rows([concept])))))

    def depth(self, concept: str) -> int:
        """The number of concepts on the longest path from a root; 1 for a root."""
        return int(self.store.depth[self.row(concept)])

    @property
    def max_depth(self) -> int:
        return int(self.store.depth[-1])

    def semantic_types(self, concept: str) -> tuple[str, ...]:
        return tuple(self._labelled("type", self.store.span("type", self.row(concept))))

    def relations(self, concept: str) -> tuple[TypedRelation, ...]:
        at, arrays = self.store.span("relation", self.row(concept)), self.store.arrays
        targets = self.store.ids(arrays["relation_target"][at])
        return tuple(map(TypedRelation, self._labelled("relation", at), targets, arrays["relation_group"][at].tolist()))

    def attributes(self, concept: str) -> dict[str, str]:
        at = self.store.span("attribute", self.row(concept))
        values = self.store.strings("attribute_value").between(at.start, at.stop)
        return dict(zip(self._labelled("attribute", at), values, strict=True))

    def codes(self, concept: str) -> tuple[str, ...]:
        """The concept's id, then its alternative ids and its codes in other vocabularies."""
        at = self.store.span("code", self.row(concept))
        codes = zip(self.store.codes.between(at.start, at.stop), self.store.arrays["code_kind"][at], strict=True)
        return tuple(code for code, kind in codes if kind != stored.RETIRED)

    def cuis(self, concept: str) -> tuple[str, ...]:
        """The concept's UMLS CUIs, without a prefix."""
        return tuple(
            code.removeprefix("UMLS:")
            for code in self.codes(concept)
            if code.startswith("UMLS:C") and code[6:].isdigit()
        )

    @cached_property
    def groups(self) -> tuple[NamedGroup, ...]:
        """The named groups that the terminology publishes, such as SMQs."""
        columns = [self.store.strings(f"group_{column}").between() for column in ("group", "name", "algorithm")]
        groups = []
        for number, (group, name, algorithm) in enumerate(zip(*columns, strict=True)):
            at = self.store.span("member", number)
            categories = [category or None for category in self._labelled("member_category", at)]
            members = map(
                Member, self.store.ids(self.store.arrays["member"][at]), self._labelled("member_scope", at), categories
            )
            groups.append(NamedGroup(group, name, algorithm or None, tuple(members)))
        return tuple(groups)

    def _labelled(self, column: str, at: slice) -> list[str]:
        return self.store.strings(f"{column}_label").take(self.store.arrays[column][at].astype(np.int64))

    def _matches(self, codes: Sequence[str]) -> list[list[tuple[int, int]]]:
        """The kind and row of each code's entries: exact ones, else those that differ in case or lack of prefix."""
        asked = [str(code).strip() for code in codes]
        matches = []
        for code, similar in zip(asked, self.store.codes_like(asked), strict=True):
            loose = [entry for entry in similar if ":" not in code or entry[0].upper() == code.upper()]
            matches.append([(kind, row) for _, kind, row in [entry for entry in loose if entry[0] == code] or loose])
        return matches

    def _learn(self, concepts: Sequence[str]) -> list[str]:
        """Remember the rows of these ids, and return those that name no single concept."""
        if len(concepts) * IDS_READ_FOR_ONE_FOUND > len(self):
            self.ids(np.arange(len(self)))
            concepts = [concept for concept in concepts if concept not in self._rows]
        unknown = []
        for concept, matches in zip(concepts, self._matches(concepts), strict=True):
            rows = {row for kind, row in matches if kind != stored.XREF}
            if len(rows) == 1 and len(self) not in rows:
                self._rows[concept] = rows.pop()
            else:
                unknown.append(concept)
        return unknown

    def _unknown(self, concept: str) -> SimtextError:
        if (stored.RETIRED, len(self)) in self._matches([concept])[0]:
            return SimtextError(f'Concept "{concept}" is obsolete in the {self.name} ontology, and has no replacement.')
        message = f'Unknown concept "{concept}" in the {self.name} ontology.'
        if owners := self.find(concept):
            return SimtextError(f"{message} It is a code of {', '.join(owners[:5])}: use that id.")
        rows = np.arange(min(len(self), MAX_IDS_SEARCHED))
        ids = self.store.ids(rows)
        by_spelling = dict(zip(ids + self.store.labels(rows), ids + ids, strict=True))
        if close := nearest(str(concept), by_spelling):
            message += f' Did you mean "{by_spelling[close]}" ({self.label(by_spelling[close])})?'
        return SimtextError(message)
