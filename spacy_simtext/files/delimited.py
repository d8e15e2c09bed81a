"""Lines of CSV or TSV as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from spacy_simtext.errors import SimtextError, file_error
from spacy_simtext.files.columns import Record, Wanted, find_header
from spacy_simtext.files.text import MAX_TEXT_LENGTH

Line = tuple[int, str]

HEAD_ROWS = 50
SEPARATORS = ("\t", ",", ";", "|")
NO_SEPARATOR = "\x1f"
CODE_FENCE = re.compile(r"```\w*\s*")
EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Dialect:
    """`padded`: a space follows each separator. `n_named`: how many wanted columns the header names."""

    separator: str
    padded: bool = False
    n_named: int = 0
    width: int = 1


def read_delimited(lines: Iterator[Line], wanted: Wanted, *, source: str, suffix: str) -> tuple[Iterator[Record], bool]:
    """The rows that are not empty, and whether the file is a plain list, with one text a line."""
    head = list(islice(lines, 4 * HEAD_ROWS))
    if head and CODE_FENCE.fullmatch(head[0][1]):  # pasted from a chat or a README
        head = [line for line in head if not CODE_FENCE.fullmatch(line[1])]
        lines = (line for line in lines if not CODE_FENCE.fullmatch(line[1]))
    if head and (declared := EXCEL_SEPARATOR_LINE.fullmatch(head[0][1])):
        return split_rows(chain(head[1:], lines), Dialect(declared[1]), source), False
    dialect = _best_dialect(head, wanted, suffix)
    has_columns = dialect.width > 1 and (dialect.n_named or dialect.separator == "\t")
    if has_columns or suffix in (".csv", ".tsv") or len(wanted.needs) > 1 or wanted.chosen:
        return split_rows(chain(head, lines), dialect, source), False
    return ((number, [line.rstrip("\r\n")]) for number, line in chain(head, lines) if line.strip()), True


def _best_dialect(head: Sequence[Line], wanted: Wanted, suffix: str) -> Dialect:
    """The separator under which the header names most wanted columns and, next, the rows are most even."""
    single = "\t" if suffix == ".tsv" else NO_SEPARATOR
    best, best_rank = Dialect(single), (0, 0.0, 0)
    for separator in (single, *SEPARATORS):
        rows: list[Record] = []
        with suppress(SimtextError):  # the head may end within a quoted cell, or this is not the separator
            rows.extend(islice(split_rows(iter(head), Dialect(separator, padded=True), ""), HEAD_ROWS))
        if not rows:
            continue
        start = find_header(rows, wanted)
        line, header = rows[start]
        widths = Counter(len(cells) for _, cells in rows[start:])
        evenness = widths[len(header)] / widths.total() if len(header) > 1 and start <= len(rows) // 2 + 2 else 0
        n_named = wanted.count_in(header)
        if not n_named and len(wanted.needs) < 2 and evenness < 0.8:
            continue  # commas within the terms of a list
        rank = (n_named, evenness, int(len(header) > 1 and separator == "\t"))
        if rank > best_rank:
            padded = separator != "\t" and f"{separator} " in dict(head)[line]
            best, best_rank = Dialect(separator, padded, n_named, len(header)), rank
    return best


def split_rows(lines: Iterator[Line], dialect: Dialect, source: str) -> Iterator[Record]:
    """Each row that is not empty, with the number of its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH))
    separator, blank = dialect.separator, dialect.separator + " \t\r\n\xa0"
    put_back: list[Line] = []
    taken: list[Line] = []  # the lines of the row that is being read

    def next_line() -> Line | None:
        return put_back.pop() if put_back else next(lines, None)

    def spans() -> Iterator[str]:
        """The first line of each row that is asked for, and as many more as a quoted cell runs over."""
        while line := next_line() if taken else first:
            taken.append(line)
            goes_on = len(taken) > 1 and separator == "\t"
            if goes_on and line[1].count("\t") == taken[0][1].count("\t") >= dialect.width - 1:
                return  # two whole rows, so the quote mark is part of the text
            yield line[1]

    # Making a reader takes longer than reading a row, so one serves until it fails.
    new_reader = partial(csv.reader, delimiter=separator, skipinitialspace=dialect.padded, strict=True)
    reader = new_reader(spans())
    while first := next_line():
        number, line = first
        if not line.strip(blank):
            continue
        if '"' not in line and not dialect.padded:
            yield number, line.rstrip("\r\n").split(separator)
            continue
        taken.clear()
        try:
            cells = next(reader)
        except csv.Error as error:
            if separator != "\t":
                cause = 'a quoted cell is not closed, or text follows it. Within quotes, write a quote mark as "".'
                raise file_error(source, cause, line=number) from error
            cells, reader = [], new_reader(spans())
        # Spreadsheets quote the cells of a TSV file, and most programs do not.
        if separator == "\t" and (not cells or len(cells) < dialect.width == line.count("\t") + 1):
            cells = line.rstrip("\r\n").split("\t")
            put_back.extend(reversed(taken[1:]))
        if any(map(str.strip, cells)):
            yield number, cells
