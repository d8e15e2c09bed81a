"""Finds the duplicates among records."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from typing import TYPE_CHECKING, Any

from spacy_simtext.errors import SimtextError
from spacy_simtext.files.citations.fields import COLUMNS, usual_columns
from spacy_simtext.files.formats import cell_text
from spacy_simtext.search.duplicates.agreement import MIN_TELLING_ABSTRACT
from spacy_simtext.search.duplicates.candidates import citation_pairs, text_pairs
from spacy_simtext.search.duplicates.clusters import Clusters, Link
from spacy_simtext.search.duplicates.facts import Facts
from spacy_simtext.search.duplicates.verdicts import Verdict, compare, conflict

if TYPE_CHECKING:
    from spacy_simtext.ontology.ontology import Ontology
    from spacy_simtext.similarity.similarity import Similarity

Record = str | Mapping[str, Any]
# For a pair of records' keys, whether a person took them for the same.
Decisions = Mapping[frozenset[str], bool]

THRESHOLD = 0.9
DOUBTFUL_MARGIN = 0.1
# Texts are scored if the share of rare terms that they have in common is at most this far under the threshold.
SHARE_MARGIN, MIN_SHARE = 0.4, 0.2
# Of each of two clusters, this many records are checked for a conflict with the other.
MAX_CHECKED = 20
NUMBER = re.compile(r"\d+(?:\.\d+)?")
KEY_COLUMNS = ("title", "author", "year", "journal", "volume", "pages", "doi", "pmid", "abstract")


@dataclass(frozen=True, slots=True)
class Duplicates:
    """For each record: its cluster, from 1 in order of appearance; what joined it; and a key for decisions.

    `doubtful` pairs were not joined.
    """

    clusters: tuple[int, ...]
    evidence: tuple[str, ...]
    keys: tuple[str, ...]
    doubtful: tuple[Link, ...]

    def groups(self) -> list[list[int]]:
        """The positions of each cluster's records."""
        groups: list[list[int]] = [[] for _ in range(max(self.clusters, default=0))]
        for position, cluster in enumerate(self.clusters):
            groups[cluster - 1].append(position)
        return groups


def find_duplicates(
    records: Sequence[Record],
    *,
    threshold: float = THRESHOLD,
    measure: "str | Similarity" = "hybrid",
    ontology: "Ontology | str | PathLike[str] | None" = None,
    decisions: Decisions | None = None,
) -> Duplicates:
    """Records are all citations, as mappings with the usual columns, or all plain texts.

    Texts are copies if `measure` gives them `threshold` or more against the longest of their cluster.
    """
    if not 0 < threshold <= 1:
        raise SimtextError(f"A threshold is above 0 and at most 1, such as {THRESHOLD}, and not {threshold}.")
    texts = [record for record in records if isinstance(record, str)]
    rows = [citation_row(record) for record in records if isinstance(record, Mapping)]
    if isinstance(records, str) or len(records) not in (len(texts), len(rows)):
        raise SimtextError("Expected a list of texts, or a list of citations as dicts, and no mix of them.")
    keys = [_key(text) for text in texts or ["\n".join(row[column] for column in KEY_COLUMNS) for row in rows]]
    clusters = Clusters(len(keys))
    _apply(decisions or {}, keys, clusters)
    if texts:
        doubtful = _join_texts(texts, clusters, threshold, measure, ontology)
    else:
        doubtful = _join_citations([Facts.of(row) for row in rows], clusters, ontology)
    numbers: dict[int, int] = {}
    numbered = (numbers.setdefault(clusters.label(record), len(numbers) + 1) for record in range(len(keys)))
    return Duplicates(tuple(numbered), tuple(clusters.evidence), tuple(keys), tuple(clusters.open_links(doubtful)))


def citation_row(record: Mapping[str, Any]) -> dict[str, str]:
    """All the usual columns, as strings, whatever the record calls them."""
    cells = {usual: record[column] for usual, column in usual_columns(record).items()}
    return dict.fromkeys(COLUMNS, "") | {name: cell_text(cell).strip() for name, cell in cells.items() if cell == cell}


def _key(text: str) -> str:
    """Review workbooks store these. The letter keeps a spreadsheet from taking one for a number."""
    return "r" + hashlib.blake2b(" ".join(text.casefold().split()).encode(errors="replace"), digest_size=6).hexdigest()


def _apply(decisions: Decisions, keys: Sequence[str], clusters: Clusters) -> None:
    records_of: dict[str, list[int]] = {}
    for record, key in enumerate(keys):
        records_of.setdefault(key, []).append(record)
    # What is to be kept apart comes first, so that no chain of other decisions joins it.
    for pair, is_same in sorted(decisions.items(), key=lambda decision: decision[1]):
        for left, right in product(records_of.get(min(pair), ()), records_of.get(max(pair), ())):
            if not is_same:
                clusters.keep_apart(left, right)
            elif not clusters.is_settled(left, right):
                clusters.join(Link(left, right, "reviewed"))
            elif clusters.label(left) != clusters.label(right):
                raise SimtextError(f"The decision that {min(pair)} and {max(pair)} are the same contradicts others.")


def _join_citations(citations: Sequence[Facts], clusters: Clusters, ontology: Any) -> list[Link]:
    linker = None
    if sum(len(one.abstract) >= MIN_TELLING_ABSTRACT for one in citations) > 1:
        from spacy_simtext.linking.linker import Linker

        linker = Linker(ontology)
    compared = ((compare(citations[a], citations[b]), a, b) for a, b in citation_pairs(citations, linker))
    doubtful = []
    for (verdict, _, evidence), left, right in sorted(
        (one for one in compared if one[0].verdict), key=lambda one: (-one[0].verdict, -one[0].strength, one[1:])
    ):
        if clusters.is_settled(left, right):
            continue
        if verdict == Verdict.SAME:
            # A record with few details can match both a paper and its conference abstract.
            across = product(*(clusters.members(record)[:MAX_CHECKED] for record in (left, right)))
            if not (found := next(filter(None, (conflict(citations[a], citations[b]) for a, b in across)), "")):
                clusters.join(Link(left, right, evidence))
                continue
            evidence += f"; but among their copies, {found}"
        doubtful.append(Link(left, right, evidence))
    return doubtful


def _join_texts(
    texts: Sequence[str], clusters: Clusters, threshold: float, measure: "str | Similarity", ontology: Any
) -> list[Link]:
    from spacy_simtext.similarity.similarity import Similarity

    similarity = Similarity(measure, ontology) if isinstance(measure, str) else measure
    firsts: dict[str, int] = {}
    for record, text in enumerate(texts):
        first = firsts.setdefault(" ".join(text.casefold().split()), record) if text.strip() else record
        if not clusters.is_settled(first, record):
            clusters.join(Link(first, record, "same text"))
    # Longest first, so that the lower of two numbers is the text to keep.
    distinct = sorted(firsts.values(), key=lambda record: -len(texts[record]))
    scores: dict[tuple[int, int], float] = {}

    def score(pairs: Sequence[tuple[int, int]]) -> None:
        new = [pair for pair in pairs if pair not in scores]
        sides = ([texts[distinct[pair[side]]] for pair in new] for side in (0, 1))
        scores.update(zip(new, similarity.pairs(*sides).tolist(), strict=True))

    def link(pair: tuple[int, int]) -> Link:
        return Link(distinct[pair[0]], distinct[pair[1]], f"{similarity.measure} {scores[pair]:.2f}")

    def is_copy(pair: tuple[int, int]) -> bool:
        """Texts that disagree on a dose or a date may be about different things, however alike they read."""
        if scores[pair] < threshold:
            return False
        ours, theirs = (set(NUMBER.findall(texts[distinct[side]])) for side in pair)
        return ours <= theirs or theirs <= ours

    min_share = max(threshold - SHARE_MARGIN, MIN_SHARE)
    score(text_pairs([texts[record] for record in distinct], similarity.linker, min_share=min_share))
    close = list(filter(is_copy, scores))
    # Copies of copies may drift, so each must be close to the text that is kept. The others try again.
    while close:
        connected = Clusters(len(distinct))
        for left, right in close:
            connected.join(Link(left, right, ""))
        groups = [connected.members(label) for label in sorted({connected.label(left) for left, _ in close})]
        with_longest = [(group[0], other) for group in map(sorted, groups) for other in group[1:]]
        score(with_longest)
        placed = {longest for longest, _ in with_longest}
        for pair in with_longest:
            if is_copy(pair) and not clusters.is_settled(*link(pair)[:2]):
                clusters.join(link(pair))
                placed.add(pair[1])
        close = [pair for pair in close if placed.isdisjoint(pair)]
    near = [pair for pair, value in scores.items() if value >= threshold - DOUBTFUL_MARGIN]
    return [link(pair) for pair in sorted(near, key=lambda pair: -scores[pair])]
