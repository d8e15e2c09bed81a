"""What a search finds, and why."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from spacy_simtext.files.collections import Document
from spacy_simtext.kernel import Array
from spacy_simtext.search.reasons import Reasons, explain

if TYPE_CHECKING:
    from spacy_simtext.search.index import Index

EXPLAINED_AT_ONCE = 200
# Hits that are explained together may take about this much memory. The first run is short, to be shown soon.
FIRST_RUN_BYTES, RUN_BYTES = 500_000, 100_000_000
# A query's words, and the reasons of its hits, grow with its length.
HIT_BYTES, QUERY_BYTES, BYTES_PER_QUERY_CHARACTER = 400, 1_500, 16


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
    def why(self) -> Reasons:
        """Empty if the score is 0."""
        return self._search.reasons(self.rank - 1) if self.score > 0 else ()


class Search:
    """One query and its documents, best first. `feedback` holds the terms that were added to it, then -1."""

    def __init__(self, index: "Index", query: str, positions: Sequence[int], feedback: Array) -> None:
        self.index, self.query, self._positions, self.feedback = index, query, positions, feedback
        self._explained: tuple[int, list[Reasons]] = -1, []

    def __deepcopy__(self, memo: Any) -> "Search":
        return self  # a copy of a hit must not copy its index

    def reasons(self, place: int) -> Reasons:
        block, at = divmod(place, EXPLAINED_AT_ONCE)
        explained = self._explained
        if explained[0] != block:
            pairs = [(0, position) for position in self._positions[place - at : place - at + EXPLAINED_AT_ONCE]]
            explained = self._explained = block, explain(self.index, [(self.query, self.feedback)], pairs)
        return explained[1][at]


def reasons_of(hits: Iterable[Hit]) -> Iterator[Reasons]:
    """The `why` of each hit, all from one index. It reads ahead, and is much faster for the hits of many queries."""
    run: list[Hit] = []
    numbers: dict[Search, int] = {}
    room = FIRST_RUN_BYTES
    for hit in hits:
        run.append(hit)
        search = hit._search
        room -= HIT_BYTES + len(search.query)
        if search not in numbers:
            numbers[search] = len(numbers)
            room -= QUERY_BYTES + BYTES_PER_QUERY_CHARACTER * len(search.query)
        if room <= 0:
            yield from _explained(run, numbers)
            run, numbers, room = [], {}, RUN_BYTES
    if run:
        yield from _explained(run, numbers)


def _explained(hits: Sequence[Hit], numbers: dict[Search, int]) -> Iterator[Reasons]:
    queries = [(search.query, search.feedback) for search in numbers]
    pairs = [(numbers[hit._search], hit.position) for hit in hits if hit.score > 0]
    reasons = iter(explain(hits[0]._search.index, queries, pairs))
    return (next(reasons) if hit.score > 0 else () for hit in hits)
