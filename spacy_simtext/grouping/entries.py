"""The distinct terms of a list or listing, with their counts, codes and own columns."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy_simtext.errors import SimtextError, file_error
from spacy_simtext.files.columns import TERM, Names, find_column, no_column
from spacy_simtext.files.tables import Table, open_table
from spacy_simtext.files.text import Location
from spacy_simtext.terms.parsing import MAX_TERM_LENGTH, too_long

EVENT: Names = (
    *("preferred term", "pt", "pt name", "aedecod", "meddra pt", "meddra preferred term", "ctcae term", "term"),
    *("adverse event", "ae term", "event", "reaction", "llt", "llt name", "aellt", "lowest level term", *TERM),
)
CODE: Names = ("pt code", "aeptcd", "meddra code", "meddra pt code", "term code", "concept id", "cui", "llt code")
# These may as well be a subject's or a case's.
DOUBTFUL_CODE: Names = ("code",)
COUNT: Names = ("count", "n", "events", "n events", "number of events")
# Only columns known to describe the term go into results: any other could identify a patient.
OWN_COLUMNS: Names = (
    *("soc", "soc name", "soc code", "soc term", "primary soc", "meddra soc", "system organ class", "organ class"),
    *("primary system organ class", "body system", "aebodsys", "aebdsycd", "aesoc", "aesoccd", "definition"),
    *("hlt", "hlt name", "hlt code", "high level term", "aehlt", "aehltcd", "meddra version"),
    *("hlgt", "hlgt name", "hlgt code", "high level group term", "aehlgt", "aehlgtcd"),
)
ALSO_SPELLED = "also spelled"
SEPARATOR = "; "
MAX_BLANK_BYTES = 1024
MAX_COUNT_LENGTH = 18


@dataclass(frozen=True, slots=True)
class Entry:
    """A term with how often it was listed. `details` are its own columns, and `line` is where it first stood."""

    term: str
    count: int = 1
    code: str | None = None
    details: Mapping[str, str] = field(default_factory=dict)
    line: int | None = None


def folded(term: str) -> str:
    """The same for spellings that differ only in case, white space, and how Unicode encodes a letter."""
    return " ".join(unicodedata.normalize("NFKC", term).casefold().split())


def entries_of(terms: Iterable[Any]) -> list[Entry]:
    """From strings, Entries, or spaCy Docs and Spans. Exact repeats are counted and blanks left out."""
    if isinstance(terms, str):
        raise SimtextError("Expected several terms, but got one string. Put it in a list, or use TermList.read.")
    entries = []
    for number, given in enumerate(terms, 1):
        text = given.term if isinstance(given, Entry) else getattr(given, "text", given)
        if not isinstance(text, str):
            raise SimtextError(f"Term {number} is {given!r:.40}, which is no string.")
        if len(text := text.strip()) > MAX_TERM_LENGTH:
            raise SimtextError(f"Term {number}: {too_long(text)}")
        if text:
            entries.append(given if isinstance(given, Entry) else Entry(text, code=_linked_concept(given, text)))
    return collapse(entries, [entry.term for entry in entries])


def _linked_concept(doc: Any, text: str) -> str | None:
    """The concept that a pipeline found for the whole of a Doc."""
    mentions = getattr(getattr(doc, "_", None), "mentions", None) or ()
    return next((mention.concept for mention in mentions if getattr(mention, "text", None) == text), None)


def collapse(entries: Sequence[Entry], keys: Sequence[str]) -> list[Entry]:
    """One entry for each key: the first, with the counts of all, and all their codes, spellings and details."""
    alike: dict[str, list[Entry]] = {}
    for key, entry in zip(keys, entries, strict=True):
        alike.setdefault(key, []).append(entry)
    return [same[0] if len(same) == 1 else _as_one(same) for same in alike.values()]


def _as_one(entries: list[Entry]) -> Entry:
    values: dict[str, list[str | None]] = {}
    for entry in entries:
        for column, value in entry.details.items():
            values.setdefault(column, []).append(value)
    if spellings := [entry.term for entry in entries if entry.term != entries[0].term]:
        values.setdefault(ALSO_SPELLED, []).extend(spellings)
    details = {column: _joined(cells) for column, cells in values.items()}
    code = _joined([entry.code for entry in entries]) or None
    return replace(entries[0], count=sum(entry.count for entry in entries), code=code, details=details)


def _joined(cells: Iterable[str | None]) -> str:
    return SEPARATOR.join(dict.fromkeys(filter(None, cells)))


@dataclass(frozen=True, slots=True)
class Listing:
    """A file's terms, each once for each code that it has. `left_out` names the columns that were not read."""

    source: str
    entries: list[Entry]
    left_out: tuple[str, ...]


def read_listing(
    path: Location,
    *,
    column: str | None = None,
    code_column: str | None = None,
    keep: Sequence[str] = (),
    sheet: str | None = None,
    header: bool = True,
) -> Listing:
    """Read a list of terms, or a listing with a row for each event, in memory that grows only with its terms."""
    if Path(path).is_file() and Path(path).stat().st_size < MAX_BLANK_BYTES and not Path(path).read_bytes().strip():
        return Listing(str(path), [], ())
    tally: dict[tuple[str, ...], list[int]] = {}
    with open_table(path, EVENT, columns=[column] if column else [], sheet=sheet, header=header) as stream:
        head = stream.header
        others = [name for name in head.columns if name != head.selected[0]]
        kept = [_chosen(name, head, "--keep") for name in keep]
        code = _chosen(code_column, head, "--code-column") if code_column else find_column(others, CODE + DOUBTFUL_CODE)
        count = find_column(others, COUNT)
        own = [
            name for name in others if name not in (code, count) and (name in kept or find_column([name], OWN_COLUMNS))
        ]
        for batch in stream.batches():
            codes = batch.texts(code) if code else [""] * len(batch)
            rows = zip(batch.texts(), codes, *map(batch.texts, own), strict=True)
            for position, (cells, times) in enumerate(zip(rows, _counts(batch, count), strict=True)):
                if len(cells[0]) > MAX_TERM_LENGTH:
                    raise batch.error(position, too_long(cells[0]))
                tally.setdefault(cells, [0, batch.lines[position]])[0] += times

    for name in kept:
        if name in own and (term := _term_that_varies(tally, 2 + own.index(name))):
            raise file_error(head.source, f'"{name}" differs between the rows of "{term}", so it cannot be kept.')
    is_doubtful = code and not code_column and find_column([code], DOUBTFUL_CODE)
    if is_doubtful and (_term_that_varies(tally, 1) or _term_that_varies((row[1::-1] for row in tally), 1)):
        code = None
    entries = [
        Entry(term, times, (code and coded) or None, dict(zip(own, details, strict=True)), line)
        for (term, coded, *details), (times, line) in tally.items()
    ]
    return Listing(head.source, entries, tuple(name for name in others if name not in (code, count, *own)))


def _chosen(name: str, table: Table, option: str) -> str:
    if column := table.find(name):
        return column
    raise no_column(name, table.columns, table.source, None, advice=f"choose with {option}")


def _counts(batch: Table, column: str | None) -> list[int]:
    """A blank count is 1, as the row stands for at least one event."""
    counts = []
    for position, text in enumerate(batch.texts(column) if column else [""] * len(batch)):
        if text and not (text.removesuffix(".0").isdecimal() and len(text) <= MAX_COUNT_LENGTH):
            raise batch.error(position, f'"{column}" must be a whole number, not "{text[:40]}". Fix it or rename it.')
        counts.append(int(text.removesuffix(".0") or 1))
    return counts


def _term_that_varies(rows: Iterable[Sequence[str]], place: int) -> str | None:
    seen: dict[str, str] = {}
    for row in rows:
        if row[0] and row[place] and seen.setdefault(folded(row[0]), row[place]) != row[place]:
            return row[0]
    return None
