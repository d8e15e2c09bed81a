"""Which words and concepts of a query a document has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import TYPE_CHECKING

import numpy as np

from spacy_simtext.kernel import Array
from spacy_simtext.linking.linker import Linker
from spacy_simtext.linking.matches import IS_EXACT
from spacy_simtext.search.analysis import Analysis
from spacy_simtext.text.words import batches

if TYPE_CHECKING:
    from spacy_simtext.search.index import Index

MAX_FEEDBACK_SHOWN = 4
_FORMS = {"synonym": "{0} = {1}", "narrower": "{0} > {1}", "related": "{0} ~ {1}"}
_FORMS |= {"feedback": "+{1}", "vector": "close in meaning"}


@dataclass(frozen=True, slots=True)
class Reason:
    """Words of the `query` and those of the `document` that they found.

    `kind` is "word" (the same stem), "synonym", "narrower" (a concept under the query's), "related" (the query's
    words say more than the concept that both have), "feedback" (a word of the best hits, with no `query`) or
    "vector" (the whole text is close, with neither).
    """

    kind: str
    query: str = ""
    document: str = ""

    def __str__(self) -> str:
        return _FORMS[self.kind].format(self.query, self.document) if self.kind in _FORMS else self.document


Reasons = tuple[Reason, ...]
# A text's first word for each stem.
FirstWords = dict[int, str]
# A mention's text, and whether its concept says all that this does.
Wording = tuple[str, bool]
# A text's first mention for each pair of a concept's row and a query's row at or above that.
FirstMentions = dict[tuple[int, int], Wording]


def explain(index: "Index", queries: Sequence[tuple[str, Array]], pairs: Sequence[tuple[int, int]]) -> list[Reasons]:
    """The reasons for each pair of a query's number and a document's position. Each text is analysed once.

    A query is its text, and the terms that feedback added to it, then -1.
    """
    pairs_of = defaultdict(list)
    for place, (number, position) in enumerate(pairs):
        pairs_of[position].append((place, number))
    found: list[Reasons] = [()] * len(pairs)
    asked: list[_Query] = []
    made, keys, documents_left = _Made(), index.postings.keys, iter(pairs_of.values())
    # Queries and documents share batches, so that a single search pays an analysis's fixed cost once.
    for texts in batches(chain((query for query, _ in queries), map(index.contents.text, pairs_of))):
        batch, new = _Batch(texts, index.linker), queries[len(asked) : len(asked) + len(texts)]
        asked += [_Query(batch, text, keys[added[added >= 0]]) for text, (_, added) in enumerate(new)]
        if documents := dict(zip(range(len(new), len(texts)), documents_left, strict=False)):
            found_by = {text: [asked[number] for _, number in own] for text, own in documents.items()}
            shared = batch.words_of(found_by), batch.mentions_under(found_by)
            for own, words, mentions in zip(documents.values(), *shared, strict=True):
                for place, number in own:
                    found[place] = asked[number].reasons(words, mentions, made)
    return found


class _Made(dict[tuple[str, str, str], Reason]):
    """Most reasons recur, so each is made and kept once."""

    def __missing__(self, fields: tuple[str, str, str]) -> Reason:
        reason = self[fields] = Reason(*fields)
        return reason


class _Query:
    """What is looked for in each of a query's documents. It keeps no hold on its batch."""

    def __init__(self, batch: "_Batch", text: int, added: Array) -> None:
        starts, links, spellings = batch.analysis.starts, batch.analysis.links, batch.analysis.words.spellings
        own = slice(starts[text], starts[text + 1])
        self.stems, self._added = np.concatenate([batch.stems[own], added]), added
        self._words: FirstWords = {}
        for stem, spelling in zip(batch.stems[own].tolist(), batch.analysis.spelling[own].tolist(), strict=True):
            self._words.setdefault(stem, spellings[spelling])
        self.concepts: dict[int, Wording] = {}
        self._named_by: dict[int, list[int]] = {}
        own = slice(links.text_starts[text], links.text_starts[text + 1])
        firsts, stops = batch.analysis.content.searchsorted([links.first[own], links.stop[own]]).tolist()
        for mention, row, first, stop in zip(count(int(own.start)), links.row[own].tolist(), firsts, stops):
            self.concepts.setdefault(row, batch.wording(mention))
            self._named_by[row] = batch.stems[first:stop].tolist()

    def reasons(self, words: FirstWords, mentions: FirstMentions, made: _Made) -> Reasons:
        found = [made["word", word, words[stem]] for stem, word in self._words.items() if stem in words]
        for (row, asked), (wording, is_exact) in mentions.items():
            # A concept that the shared words name already tells nothing new.
            if asked in self.concepts and (asked != row or not all(map(words.__contains__, self._named_by[row]))):
                query, is_asked_exactly = self.concepts[asked]
                kind = "synonym" if asked == row and is_exact else "narrower"
                found.append(made[kind if is_asked_exactly else "related", query, wording])
        if not found:  # the best hits hold the added words as a matter of course, so these explain only the others
            found = [made["feedback", "", words[stem]] for stem in self._added.tolist() if stem in words]
            del found[MAX_FEEDBACK_SHOWN:]
        return tuple(found or [made["vector", "", ""]])


class _Batch:
    """Analysed texts. `found_by` gives the documents among them, each with the queries that found it."""

    def __init__(self, texts: Sequence[str], linker: Linker) -> None:
        self.analysis = analysis = Analysis.of(texts, linker)
        self._ancestors, words, links = linker.ontology.store.ancestors, analysis.words, analysis.links
        self.stems = words.traits["stem"].take(analysis.spelling)
        # Single values are read faster from views than from arrays.
        self._start, self._end = words.start[links.first].data, words.end[links.stop - 1].data
        self._joined, self._is_exact = "".join(texts), IS_EXACT[links.rule].tolist()

    def wording(self, mention: int) -> Wording:
        return " ".join(self._joined[self._start[mention] : self._end[mention]].split()), self._is_exact[mention]

    def words_of(self, found_by: Mapping[int, Sequence[_Query]]) -> Iterator[FirstWords]:
        """Only those with a stem that some query looks for."""
        words, spelling = self.analysis.words, self.analysis.spelling
        wanted = np.concatenate([query.stems for query in set().union(*found_by.values())])
        at = _is_among(words.traits["stem"], wanted).take(spelling).nonzero()[0]
        starts, stems = at.searchsorted(self.analysis.starts).tolist(), self.stems[at].tolist()
        spellings = list(map(words.spellings.__getitem__, spelling[at].tolist()))
        for text in found_by:
            own = slice(starts[text], starts[text + 1])
            yield dict(zip(reversed(stems[own]), reversed(spellings[own]), strict=True))

    def mentions_under(self, found_by: Mapping[int, Sequence[_Query]]) -> Iterable[FirstMentions]:
        links, n_rows = self.analysis.links, len(self._ancestors)
        above = self._ancestors.take(links.row)
        below = above.owners
        texts = self.analysis.words.text_starts.searchsorted(links.first, "right").take(below) - 1
        keys = [text * n_rows + row for text, queries in found_by.items() for it in queries for row in it.concepts]
        at = _is_among(texts * n_rows + above.items, np.array(keys, np.int64)).nonzero()[0]
        columns = texts[at], links.row[below[at]], above.items[at], below[at]
        found: dict[int, FirstMentions] = {text: {} for text in found_by}
        for text, row, asked, mention in np.array(columns).T.tolist():
            if (row, asked) not in found[text]:
                found[text][row, asked] = self.wording(mention)
        return found.values()


def _is_among(values: Array, few: Array) -> Array:
    """`np.isin`, without its fixed cost."""
    few = np.sort(few)
    return few.take(few.searchsorted(values), mode="clip") == values if len(few) else np.zeros(len(values), bool)
