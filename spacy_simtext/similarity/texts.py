"""A batch of analysed texts. Each analysis is made when a measure first reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from spacy_simtext.errors import SimtextError, unknown_choice
from spacy_simtext.kernel import Array
from spacy_simtext.linking.linker import Linker
from spacy_simtext.linking.matches import IS_EXACT, RULES
from spacy_simtext.linking.mentions import Mention
from spacy_simtext.ontology.sets import Sets
from spacy_simtext.similarity.explanation import Unit
from spacy_simtext.similarity.statistics import Statistics, idf
from spacy_simtext.text.negation import cues_of, negation_scopes
from spacy_simtext.text.scanning import hash_strings
from spacy_simtext.text.traits import FUNCTION
from spacy_simtext.text.words import Words, read_words

WORD_LEVELS = ("stem", "form", "lower")
_INEXACT_RULES = frozenset(compress(RULES, ~IS_EXACT))


class LinkedText(NamedTuple):
    """A text with its mentions, which are used in place of the linker's."""

    text: str
    mentions: tuple[Mention, ...]


Text = str | LinkedText


def first_occurrences(sets: Sets) -> Array:
    """A mask of each item's first place in its set."""
    is_first = np.zeros(len(sets.items), bool)
    is_first[np.unique(sets.owners * (sets.items.max(initial=0) + 1) + sets.items, return_index=True)[1]] = True
    return is_first


@dataclass(frozen=True)
class WordLists:
    """Each text's words, as numbers into `keys`: 64-bit hashes, sorted, the same in every batch and release."""

    words: Sets  # in order, with repeats
    keys: Array
    frequencies: Array  # for each key, the number of counted texts that have it
    n_counted: int
    positions: Array  # for each item of `words`, its place among all the words of the batch

    @cached_property
    def idf(self) -> Array:
        return idf(self.frequencies, self.n_counted)

    @cached_property
    def distinct(self) -> Sets:
        """Each text's words once, weighted by idf."""
        return Sets(self.words.starts, self.words.items, self.idf[self.words.items]).keep(first_occurrences(self.words))

    @cached_property
    def counts(self) -> Any:
        """A sparse matrix with a row for each text and a column for each key."""
        from scipy.sparse import csr_array

        cells = np.ones(len(self.words.items)), (self.words.owners, self.words.items)
        return csr_array(cells, shape=(len(self.words), len(self.keys)))


@dataclass(frozen=True)
class ConceptLists:
    """Each text's mentions, in order.

    An item is a row of the ontology or, from `n_known` on, stands for one of the `foreign` ids that it lacks.
    """

    mentions: Sets
    start: Array  # per mention, an offset into the joined texts
    end: Array
    negated: Array
    is_exact: Array  # whether the concept says all that the words do
    foreign: dict[str, str]  # labels by id
    statistics: Statistics

    @property
    def n_known(self) -> int:
        return len(self.statistics.ontology)

    def facts(self, items: Array) -> Array:
        if not self.foreign:
            return self.statistics.concept_facts(items)
        is_foreign = items >= self.n_known
        facts = self.statistics.concept_facts(np.where(is_foreign, 0, items))
        described = self.statistics.describe([*self.foreign], [*self.foreign.values()])
        facts[is_foreign] = described[items[is_foreign] - self.n_known]
        return facts

    def ids(self, items: Array) -> list[str]:
        return self._named(items, self.statistics.ontology.store.ids, [*self.foreign])

    def labels(self, items: Array) -> list[str]:
        return self._named(items, self.statistics.ontology.store.labels, [*self.foreign.values()])

    @cached_property
    def distinct(self) -> Sets:
        """Each text's concepts once, weighted by idf."""
        weighted = Sets(self.mentions.starts, self.mentions.items, self.facts(self.mentions.items)["idf"])
        return weighted.keep(first_occurrences(self.mentions))

    def _named(self, items: Array, of_rows: Any, of_foreign: list[str]) -> list[str]:
        known = iter(of_rows(items[items < self.n_known]))
        return [next(known) if item < self.n_known else of_foreign[item - self.n_known] for item in items.tolist()]


class Texts:
    def __init__(self, texts: Sequence[Text], linker: Linker, statistics: Statistics) -> None:
        self.strings = [text.text if isinstance(text, LinkedText) else text for text in texts]
        self.ontology, self._statistics, self._linker, self.given = statistics.ontology, statistics, linker, texts

    def __len__(self) -> int:
        return len(self.strings)

    @cached_property
    def words(self) -> Words:
        return read_words(self.strings)

    @cached_property
    def tokens(self) -> list[list[str]]:
        """Each text's words in their normal form: lower case, without accents, in American spelling."""
        forms = [self.words.forms[at] for at in self.words.spelling.tolist()]
        return [forms[first:stop] for first, stop in pairwise(self.words.text_starts.tolist())]

    @cached_property
    def mentions(self) -> list[Sequence[Mention]]:
        linked = self._linker.link_many(text for text in self.given if not isinstance(text, LinkedText))
        return [text.mentions if isinstance(text, LinkedText) else next(linked) for text in self.given]

    @cached_property
    def negated(self) -> Array:
        """For each word of the batch, whether a negation covers it."""
        return self.scopes[:, 0] >= 0

    @cached_property
    def scopes(self) -> Array:
        return negation_scopes(self.words)

    def word_lists(self, level: str = "stem", *, stop_words: bool = False) -> WordLists:
        """Words as their "stem", their normal "form", or just in "lower" case."""
        if level not in WORD_LEVELS:
            raise unknown_choice("level of words", level, WORD_LEVELS)
        words, counts = self.words, self._statistics.words["stem" if level == "stem" else "form"]
        counted = words.traits["stem" if level == "stem" else "form"]
        hashes = hash_strings([spelling.lower() for spelling in words.spellings]) if level == "lower" else counted
        keys, first, index = np.unique(hashes, return_index=True, return_inverse=True)
        is_kept = (words.per_word("flags") & FUNCTION == 0) | stop_words
        lists = Sets(words.text_starts, index[words.spelling]).keep(is_kept)
        return WordLists(lists, keys, counts.of(counted[first]), counts.n_texts, np.flatnonzero(is_kept))

    def stem_idf(self, stems: Array) -> Array:
        counts = self._statistics.words["stem"]
        return idf(counts.of(stems), counts.n_texts)

    @cached_property
    def concepts(self) -> ConceptLists:
        words, ontology = self.words, self.ontology
        if not any(isinstance(text, LinkedText) for text in self.given):
            links = self._linker.link_words(words)
            spans = (
                words.start[links.first],
                words.end[links.stop - 1],
                cues_of(self.scopes, links.first, links.stop)[:, 0] >= 0,
                IS_EXACT[links.rule],
            )
            return ConceptLists(Sets(links.text_starts, links.row), *spans, {}, self._statistics)
        foreign: dict[str, str] = {}
        items: dict[str, int] = {}
        columns, starts = [], [0]
        for offset, text, mentions in zip(words.character_starts.tolist(), self.strings, self.mentions, strict=False):
            for start, end, _, concept, label, negated, _, rule, _ in mentions:
                if not 0 <= start < end <= len(text):
                    raise SimtextError(f"The mention of {concept} at {start} to {end} lies outside its text.")
                if concept not in items:
                    items[concept] = ontology.row(concept) if concept in ontology else len(ontology) + len(foreign)
                    if items[concept] >= len(ontology):
                        foreign[concept] = label or text[start:end]
                columns.append((items[concept], offset + start, offset + end, negated, rule not in _INEXACT_RULES))
            starts.append(len(columns))
        rows, start_at, end_at, is_negated, is_exact = np.array(columns, np.int64).reshape(-1, 5).T.copy()
        return ConceptLists(
            Sets(np.array(starts), rows), start_at, end_at, is_negated > 0, is_exact > 0, foreign, self._statistics
        )

    def word_units(self, positions: Array) -> list[Unit]:
        """Describes words of the batch, for an explanation."""
        spans = self._spans(self.words.start[positions], self.words.end[positions])
        return [
            Unit(*span, negated=negated) for span, negated in zip(spans, self.negated[positions].tolist(), strict=True)
        ]

    def concept_units(self, positions: Array) -> list[Unit]:
        """Describes mentions of the batch, for an explanation."""
        concepts = self.concepts
        items, spans = (
            concepts.mentions.items[positions],
            self._spans(concepts.start[positions], concepts.end[positions]),
        )
        details = zip(concepts.ids(items), concepts.labels(items), concepts.negated[positions].tolist(), strict=True)
        return [Unit(*span, *detail, "concept") for span, detail in zip(spans, details, strict=True)]

    def _spans(self, starts: Array, ends: Array) -> list[tuple[str, int, int]]:
        owners = self.words.character_starts.searchsorted(starts, "right") - 1
        offsets = self.words.character_starts[owners]
        spans = zip(owners.tolist(), (starts - offsets).tolist(), (ends - offsets).tolist(), strict=True)
        return [(self.strings[owner][start:end], start, end) for owner, start, end in spans]
