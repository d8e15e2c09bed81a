"""Read a table or a list, whatever its format, whole or in batches."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from spacy_simtext.errors import SimtextError, file_error, warn
from spacy_simtext.files import workbook
from spacy_simtext.files.columns import (
    TEXT,
    TEXT_PAIR,
    Names,
    Record,
    Wanted,
    find_column,
    find_header,
    name_columns,
)
from spacy_simtext.files.delimited import HEAD_ROWS, read_delimited
from spacy_simtext.files.records import JSON_SUFFIXES, Row, read_json_rows, read_parquet_rows
from spacy_simtext.files.text import InputFile, Location, open_input

BATCH_ROWS = 10_000
BATCH_CHARACTERS = 1_000_000
# JSON records need not share their keys. The keys of this many become the columns.
HEAD_RECORDS = 1_000
TOTALS = re.compile(r"\s*(grand )?totals?:? *\t[\s.,%-]*\d[\d\s.,%-]*", re.IGNORECASE)
DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+")
THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True, slots=True)
class Table:
    """Rows of a user's file. Cells are strings as typed; those of JSON and Parquet keep their types.

    `selected` holds the column found for each need, and `lines` the line on which each row starts.
    """

    source: str
    columns: tuple[str, ...]
    selected: tuple[str, ...]
    rows: Sequence[Row] = ()
    lines: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that the table has, ignoring case and punctuation."""
        return find_column(self.columns, names)

    def texts(self, column: str | None = None, *, strip: bool = True) -> list[str]:
        """A column as strings, by default the first selected one. A missing value is an empty string."""
        column = column or self.selected[0]
        cells: list[Any] = [row.get(column) for row in self.rows]
        if set(map(type, cells)) != {str}:
            cells = [cell if type(cell) is str else self._as_text(at, column) for at, cell in enumerate(cells)]
        return list(map(str.strip, cells)) if strip else cells

    def titled_texts(self) -> list[str]:
        """The first selected column, each text after its title if the table has a column of those."""
        title = self.find("title")
        if title in (None, self.selected[0]):
            return self.texts()
        return [f"{title}\n{text}".strip() for title, text in zip(self.texts(title), self.texts(), strict=True)]

    def _as_text(self, position: int, column: str) -> str:
        value = self.rows[position].get(column)
        if isinstance(value, list | dict):
            raise self.error(position, f'"{column}" holds a list or an object, where a text is needed.')
        return "" if value is None or value != value else str(value)

    def numbers(self, column: str) -> list[float]:
        """A column as finite numbers, with a decimal point or comma. Any other cell is an error."""
        texts = self.texts(column)
        commas = [text for text in texts if "," in text and DECIMAL_COMMA.fullmatch(text)]
        is_ambiguous = all(map(THOUSANDS_OR_DECIMALS.fullmatch, commas))
        comma_is_decimal = not is_ambiguous and not any("." in text for text in texts)
        numbers = []
        for position, text in enumerate(texts):
            try:
                numbers.append(float(text.replace(",", ".") if comma_is_decimal else text))
            except ValueError:
                numbers.append(math.nan)
            if not math.isfinite(numbers[-1]):
                advice = "Use a decimal point and no thousands separator." if "," in text else "Fix or remove the row."
                raise self.error(position, f'"{column}" must be a number, not "{text[:60]}". {advice}')
        return numbers

    def error(self, position: int, cause: str) -> SimtextError:
        """An error that names the file and the line of the row at `position`."""
        return file_error(self.source, cause, line=self.lines[position])


class TableStream:
    """An open table. `header` is the table without its rows, which can be read once."""

    def __init__(self, file: InputFile, header: Table, rows: Iterator[tuple[int, Row]]) -> None:
        self.header, self.share_read, self._rows = header, file.share_read, rows

    def batches(self, *, max_rows: int = BATCH_ROWS, max_characters: float = BATCH_CHARACTERS) -> Iterator[Table]:
        """The rows in order, a bounded number and size at a time."""
        rows, lines, size = [], [], 0
        for line, row in self._rows:
            rows.append(row)
            lines.append(line)
            for cell in row.values():
                if type(cell) is str:
                    size += len(cell)
            if len(rows) >= max_rows or size >= max_characters:
                yield replace(self.header, rows=rows, lines=lines)
                rows, lines, size = [], [], 0
        if rows:
            yield replace(self.header, rows=rows, lines=lines)

    def read(self) -> Table:
        numbered = list(self._rows)
        return replace(self.header, rows=[row for _, row in numbered], lines=[line for line, _ in numbered])


@contextmanager
def open_table(
    path: Location, *needs: Names, columns: Sequence[str] | None = (), sheet: str | None = None, header: bool = True
) -> Iterator[TableStream]:
    """Open a CSV, TSV, workbook, JSON Lines or Parquet file, or a list with one text a line. `-` is standard input.

    Each of `needs` gives the usual names of a column that must be there. `columns` are the user's choices for
    them, in order, by name or number, or None if no option offers that choice. With
    `header=False` the first row is data.
    """
    with open_input(path) as file:
        yield open_stream(
            file, Wanted(needs, tuple(columns or ()), may_choose=columns is not None), sheet=sheet, header=header
        )


def open_stream(file: InputFile, wanted: Wanted, *, sheet: str | None, header: bool) -> TableStream:
    """`open_table`, for a file that is open already."""
    if not file.data.peek(1):
        raise _empty(file)
    if file.suffix in workbook.SUFFIXES or file.starts_with(workbook.ZIP_START):
        cells = workbook.read_sheet(file, wanted, sheet)
        return _from_cells(file, iter(cells), wanted, header=header, n_head=len(cells))
    if sheet is not None:
        raise file_error(file.name, "this is no workbook, so it has no sheets; leave out --sheet.")
    if file.suffix == ".parquet":
        return _from_records(file, read_parquet_rows(file), wanted)
    if file.suffix in JSON_SUFFIXES or file.starts_with(b'{"', b'{ "', b'[{"'):
        return _from_records(file, read_json_rows(file.lines(), file.name), wanted)
    records, is_list = read_delimited(file.lines(), wanted, source=file.name, suffix=file.suffix)
    return _from_cells(file, records, wanted, header=header, is_list=is_list)


def read_table(
    path: Location, *needs: Names, columns: Sequence[str] | None = (), sheet: str | None = None, header: bool = True
) -> Table:
    """The whole of `open_table`."""
    with open_table(path, *needs, columns=columns, sheet=sheet, header=header) as stream:
        return stream.read()


def read_corpus(path: Location) -> list[str]:
    """The texts of a list, of a table (each after its title), or of both sides of a table of pairs."""
    table = read_table(path, (*TEXT, *TEXT_PAIR[0]), columns=None)
    if all(sides := [table.find(*names) for names in TEXT_PAIR]):
        texts = [text for side in sides for text in table.texts(side)]
    else:
        texts = table.titled_texts()
    if not any(texts):
        raise file_error(table.source, "there is no text to learn from.")
    return [text for text in texts if text]


def _empty(file: InputFile) -> SimtextError:
    return file_error(file.name, "this file is empty.")


def _from_records(file: InputFile, rows: Iterator[tuple[int, Row]], wanted: Wanted) -> TableStream:
    head = list(islice(rows, HEAD_RECORDS))
    if not head:
        raise _empty(file)
    columns = tuple(dict.fromkeys(key for _, row in head for key in row))
    selected = wanted.select(columns, source=file.name, line=head[0][0])
    return TableStream(file, Table(file.name, columns, selected), _with_keys(chain(head, rows), selected, file.name))


def _with_keys(rows: Iterator[tuple[int, Row]], keys: Sequence[str], source: str) -> Iterator[tuple[int, Row]]:
    for line, row in rows:
        for key in keys:
            if key not in row:
                raise file_error(
                    source, f'this record has no "{key}". Give it one, empty or null if need be.', line=line
                )
        yield line, row


def _from_cells(
    file: InputFile,
    records: Iterator[Record],
    wanted: Wanted,
    *,
    header: bool,
    is_list: bool = False,
    n_head: int = HEAD_ROWS,
) -> TableStream:
    head = list(islice(records, n_head))
    if not head:
        raise _empty(file)
    if is_list and not (wanted.needs and find_column(head[0][1], [wanted.needs[0][0], "text", "term"])):
        header = False
    start = find_header(head[:HEAD_ROWS], wanted) if header and not is_list else 0
    line, names = head[start]
    body = head[start + 1 :] if header else head
    columns = name_columns(names if header else [""] * max(len(cells) for _, cells in head), (c for _, c in body))
    if not header and len(columns) == len(wanted.needs) and not wanted.chosen:
        columns = tuple(usual[0] for usual in wanted.needs)
    selected = wanted.select(columns, source=file.name, line=line)
    if header and wanted.needs and not wanted.count_in(names):
        shown = ", ".join(f'"{column[:40]}"' for column in selected)
        warn(f"{file.name}:{line}: took this row ({shown}) as the header. If it is data, pass --no-header.")
    elif start:
        warn(f"{file.name}:{line}: this is the header, so the text above it is left out.")
    records = _without_totals(chain(body, records), file.name)
    return TableStream(file, Table(file.name, columns, selected), _named(records, columns, file.name))


def _without_totals(records: Iterator[Record], source: str) -> Iterator[Record]:
    """All but a last row that sums the others, as a pivot table ends with."""
    last = next(records, None)
    for record in records:
        assert last is not None
        yield last
        last = record
    if last and TOTALS.fullmatch("\t".join(last[1])):
        warn(f"{source}:{last[0]}: this row of totals is left out.")
    elif last:
        yield last


def _named(records: Iterator[Record], columns: Sequence[str], source: str) -> Iterator[tuple[int, Row]]:
    width = len(columns)
    for line, cells in records:
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and any(cell.strip() for cell in cells[width:]):
            cause = f"this row has {len(cells)} cells and the header {width}. Quote any cell that holds the separator."
            raise file_error(source, cause, line=line)
        yield line, dict(zip(columns, cells))  # noqa: B905  (the keyword costs a tenth of the reading time)
