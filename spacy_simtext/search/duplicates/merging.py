"""What becomes of each record once its duplicates are known."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacy_simtext.files.citations.fields import TAGS_OF, row_of, tags_for, usual_columns
from spacy_simtext.files.collections import Document
from spacy_simtext.files.formats import cell_text
from spacy_simtext.search.duplicates.finding import Duplicates, citation_row

# A record is "known" if an earlier search found it.
KEPT, DUPLICATE, KNOWN = "kept", "duplicate", "known"


@dataclass(frozen=True, slots=True)
class Outcome:
    """`document` is as it was read, or if it is kept, with its gaps filled from its copies."""

    document: Document
    cluster: int
    status: str
    evidence: str


def merge(documents: Sequence[Document], found: Duplicates, *, n_new: int, are_citations: bool) -> list[Outcome]:
    """The outcome of the first `n_new` documents. The rest are those of an earlier search."""
    outcomes: dict[int, Outcome] = {}
    for cluster, group in enumerate(found.groups(), 1):
        if len(group) > 1:
            group.sort(key=lambda at: _fullness(documents[at], are_citations), reverse=True)
        is_known = max(group) >= n_new
        for at in group:
            document, status = documents[at], KNOWN if is_known else KEPT if at == group[0] else DUPLICATE
            for copy in group[1:] if status == KEPT and are_citations else ():
                document = _filled(document, documents[copy])
            outcomes[at] = Outcome(document, cluster, status, found.evidence[at])
    return [outcomes[at] for at in range(n_new)]


def _fullness(document: Document, is_citation: bool) -> tuple[int, ...]:
    if not is_citation:
        return (len(document.text),)
    row = citation_row(document.fields)
    return sum(map(bool, row.values())), sum(map(len, row.values()))


def _filled(document: Document, copy: Document) -> Document:
    ours, theirs = citation_row(document.fields), citation_row(copy.fields)
    gaps = {column: value for column, value in theirs.items() if value and not ours[column]}
    if document.tags:
        emptied = {tag for column in gaps for tag in TAGS_OF[column]}
        tags = [(tag, value) for tag, value in document.tags if value or tag not in emptied]
        tags += [tag for column, value in gaps.items() for tag in tags_for(column, value)]
        return document._replace(fields=row_of(tags), tags=tags)
    name_of = usual_columns(document.fields)
    fields = document.fields | {name_of.get(column, column): value for column, value in gaps.items()}
    fields |= {
        name: copy.fields[name] for name in fields.keys() & copy.fields.keys() if not cell_text(fields[name]).strip()
    }
    return document._replace(fields=fields)


def count_by_file(sources: Sequence[str], outcomes: Sequence[Outcome]) -> Iterator[dict[str, str | int]]:
    """The numbers of a PRISMA diagram, for each file and then in total. `sources` names each outcome's file."""
    counts: dict[str, Counter[str]] = {}
    for source, outcome in zip(sources, outcomes, strict=True):
        counts.setdefault(source, Counter())[outcome.status] += 1
    for source, count in [*counts.items(), ("total", sum(counts.values(), Counter()))]:
        yield {
            "file": source,
            "records": count.total(),
            "duplicates": count[DUPLICATE],
            KNOWN: count[KNOWN],
            KEPT: count[KEPT],
        }
