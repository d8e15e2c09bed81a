"""What a search finds, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from spacy_simtext.files.collections import Document
from spacy_simtext.kernel import Array
from spacy_simtext.search.analysis import Analysis

if TYPE_CHECKING:
    from spacy_simtext.search.index import Index

EXPLAINED_AT_ONCE = 200
MAX_FEEDBACK_SHOWN = 4


@dataclass(frozen=True, slots=True)
class Reason:
    """Words of the `query` and those of the `document` that they found.

    `kind` is "word" (the same stem), "synonym", "narrower" (a concept under the query's), "feedback" (a word of
    the best hits, with no `query`) or "vector" (the whole text is close, with neither).
    """

    kind: str
    query: str = ""
    document: str = ""

    def __str__(self) -> str:
        forms = {"synonym": "{0} = {1}", "narrower": "{0} > {1}", "feedback": "+{1}", "vector": "close in meaning"}
        return forms.get(self.kind, "{1}").format(self.query, self.document)


@dataclass(slots=True, unsafe_hash=True)  # a frozen one takes three times as long to make
class Hit:
    """`rank` counts from 1, and `position` in the collection from 0. The text and reasons are read when asked for."""

    id: Any
    score: float
    rank: int
    position: int
    _search: "Search" = field(repr=False, compare=False)

    @property
    def document(self) -> Document:
        return self._search.index.contents.document(self.position)

    @property
    def text(self) -> str:
        return self._search.index.contents.text(self.position)

    @property
    def fields(self) -> dict[str, Any]:
        return self.document.fields

    @property
    def why(self) -> tuple[Reason, ...]:
        """Empty if the score is 0."""
        return (self._search.reasons(self.rank - 1) or (Reason("vector"),)) if self.score > 0 else ()


class Search:
    """One query and its documents, best first. `feedback` holds the terms that were added to it, then -1."""

    def __init__(self, index: "Index", query: str, positions: Sequence[int], feedback: Array) -> None:
        self.index, self._query, self._positions, self._feedback = index, query, positions, feedback
        self._explained: tuple[int, list[tuple[Reason, ...]]] = -1, []

    def __deepcopy__(self, memo: Any) -> "Search":
        return self  # a copy of a hit must not copy its index

    def reasons(self, place: int) -> tuple[Reason, ...]:
        block, at = divmod(place, EXPLAINED_AT_ONCE)
        explained = self._explained
        if explained[0] != block:
            positions = self._positions[place - at : place - at + EXPLAINED_AT_ONCE]
            explained = self._explained = block, list(self._explain(positions))
        return explained[1][at]

    def _explain(self, positions: Sequence[int]) -> Iterator[tuple[Reason, ...]]:
        linker = self.index.linker
        analysis = Analysis.of([self._query, *map(self.index.contents.text, positions)], linker)
        stems, spellings = analysis.words.traits["stem"][analysis.spelling], analysis.words.spellings
        added = self.index.postings.keys[self._feedback[self._feedback >= 0]].tolist()
        is_wanted = np.isin(stems, np.array([*stems[: analysis.starts[1]], *added], np.uint64))
        mentions, links = linker.mentions(analysis.links), analysis.links

        def words_of(text: int) -> dict[int, str]:
            at = analysis.starts[text] + np.flatnonzero(is_wanted[analysis.starts[text] : analysis.starts[text + 1]])
            words: dict[int, str] = {}
            for stem, spelling in zip(stems[at].tolist(), analysis.spelling[at].tolist(), strict=True):
                words.setdefault(stem, spellings[spelling])
            return words

        def concepts_of(text: int) -> dict[int, str]:
            rows = links.row[links.text_starts[text] : links.text_starts[text + 1]].tolist()
            concepts: dict[int, str] = {}
            for row, mention in zip(rows, mentions[text], strict=True):
                concepts.setdefault(row, " ".join(mention.text.split()))
            return concepts

        asked_words, asked_concepts = words_of(0), concepts_of(0)
        asked_mentions = slice(links.text_starts[1])
        spans = analysis.content.searchsorted([links.first[asked_mentions], links.stop[asked_mentions]]).T.tolist()
        stems_of = {
            row: set(stems[slice(*span)].tolist()) for row, span in zip(links.row.tolist(), spans, strict=False)
        }
        ancestors = linker.ontology.store.ancestors.take(distinct := np.unique(links.row))
        is_asked = np.isin(ancestors.items, list(asked_concepts))
        above: dict[int, list[int]] = {}
        for row, asked in zip(distinct[ancestors.owners[is_asked]].tolist(), ancestors.items[is_asked], strict=True):
            above.setdefault(row, []).append(int(asked))
        for text in range(1, len(positions) + 1):
            words, concepts = words_of(text), concepts_of(text)
            reasons = [Reason("word", word, words[stem]) for stem, word in asked_words.items() if stem in words]
            for row, found in concepts.items():
                for asked in above.get(row, ()):
                    # A concept that the shared words name already tells nothing new.
                    if asked != row or not stems_of[asked] <= words.keys():
                        reasons.append(Reason("synonym" if asked == row else "narrower", asked_concepts[asked], found))
            # The best hits hold the added words as a matter of course, so these explain only the others.
            shared = [words[stem] for stem in added if stem in words][:MAX_FEEDBACK_SHOWN]
            yield tuple(reasons or (Reason("feedback", "", word) for word in shared))
