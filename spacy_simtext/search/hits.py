"""What a search finds, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from spacy_simtext.files.collections import Document
from spacy_simtext.kernel import Array
from spacy_simtext.ontology.ontology import Ontology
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
        """The query is text 0 of the analysis."""
        analysis = Analysis.of([self._query, *map(self.index.contents.text, positions)], self.index.linker)
        added = self.index.postings.keys[self._feedback[self._feedback >= 0]].tolist()
        asked_words, *found_words = _words_by_stem(analysis, added)
        asked_concepts, *found_concepts = _mentions_under_query(analysis, self.index.ontology)
        named_by = _stems_of_query_concepts(analysis)
        for words, concepts in zip(found_words, found_concepts, strict=True):
            reasons = [Reason("word", word, words[stem]) for stem, word in asked_words.items() if stem in words]
            for (row, asked), found in concepts.items():
                # A concept that the shared words name already tells nothing new.
                if asked != row or not named_by[asked] <= words.keys():
                    kind = "synonym" if asked == row else "narrower"
                    reasons.append(Reason(kind, asked_concepts[asked, asked], found))
            # The best hits hold the added words as a matter of course, so these explain only the others.
            shared = () if reasons else [words[stem] for stem in added if stem in words][:MAX_FEEDBACK_SHOWN]
            yield (*reasons, *(Reason("feedback", "", word) for word in shared))


def _words_by_stem(analysis: Analysis, added: list[int]) -> list[dict[int, str]]:
    """For each text, its first word for each stem that is the query's or was `added` to it."""
    stems, spellings = analysis.words.traits["stem"], analysis.words.spellings
    wanted = np.concatenate([stems[analysis.spelling[: analysis.starts[1]]], np.array(added, np.uint64)])
    at = _is_among(stems, wanted).take(analysis.spelling).nonzero()[0]
    texts, spelling = analysis.starts.searchsorted(at, "right") - 1, analysis.spelling[at]
    found: list[dict[int, str]] = [{} for _ in analysis.words.texts]
    for text, stem, number in zip(texts.tolist(), stems[spelling].tolist(), spelling.tolist(), strict=True):
        found[text].setdefault(stem, spellings[number])
    return found


def _mentions_under_query(analysis: Analysis, ontology: Ontology) -> list[dict[tuple[int, int], str]]:
    """For each text, its first mention for each pair of a concept's row and a row of the query at or above that."""
    words, links, joined = analysis.words, analysis.links, "".join(analysis.words.texts)
    above = ontology.store.ancestors.take(links.row)
    is_asked = _is_among(above.items, links.row[: links.text_starts[1]])
    at = above.owners[is_asked]
    columns = links.text_starts.searchsorted(at, "right") - 1, links.row[at], above.items[is_asked]
    spans = words.start[links.first[at]], words.end[links.stop[at] - 1]
    found: list[dict[tuple[int, int], str]] = [{} for _ in words.texts]
    for text, row, asked, start, end in np.array([*columns, *spans]).T.tolist():
        found[text].setdefault((row, asked), " ".join(joined[start:end].split()))
    return found


def _stems_of_query_concepts(analysis: Analysis) -> dict[int, set[int]]:
    links, n_asked = analysis.links, analysis.links.text_starts[1]
    stems = analysis.words.traits["stem"][analysis.spelling[: analysis.starts[1]]].tolist()
    spans = analysis.content.searchsorted([links.first[:n_asked], links.stop[:n_asked]]).T.tolist()
    return {row: set(stems[first:stop]) for row, (first, stop) in zip(links.row[:n_asked].tolist(), spans, strict=True)}


def _is_among(values: Array, few: Array) -> Array:
    """`np.isin`, without its fixed cost."""
    few = np.sort(few)
    return few.searchsorted(values) < few.searchsorted(values, "right")
