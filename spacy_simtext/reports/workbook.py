"""Review workbooks: rows for a person to decide on, which read back however the sheet was sorted or extended."""

import datetime
import json
import shutil
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

import spacy_simtext
from spacy_simtext.errors import SimtextError, file_error, unknown_choice, warn
from spacy_simtext.files.columns import fold
from spacy_simtext.files.formats import cell_text
from spacy_simtext.files.tables import read_table
from spacy_simtext.files.text import Location, open_input
from spacy_simtext.files.workbook import ZIP_START, TypedCell, open_workbook
from spacy_simtext.files.writers import output_path
from spacy_simtext.files.xlsx import ADVICE, MAX_ROWS, write_cell

DECISION, COMMENT = "decision", "comment"
REVIEW_SHEET, PROVENANCE_SHEET = "Review", "Provenance"
FORMAT, FORMAT_VERSION, WRITTEN_COLUMNS = "format", "format version", "columns"
MAX_COLUMN_WIDTH = 60
XLS_START = b"\xd0\xcf\x11\xe0"

Row = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Form:
    """One kind of review. `key` identifies a row from its cells, and is empty for a row that names nothing.

    A sheet must have the `required` columns, besides the decisions.
    """

    kind: str
    version: int
    decisions: tuple[str, ...]
    required: tuple[str, ...]
    key: Callable[[Row], Hashable]


@dataclass(frozen=True, slots=True)
class ReviewedRow:
    """`notes` are the filled cells of the columns that the reviewer added."""

    cells: Row
    decision: str | None
    comment: str
    notes: Mapping[str, str]

    @property
    def is_worked_on(self) -> bool:
        return bool(self.decision or self.comment or self.notes)


@dataclass(frozen=True, slots=True)
class Review:
    """A workbook as it was read back. `provenance` is empty if that sheet is gone, as from a CSV file."""

    source: str = ""
    rows: Mapping[Hashable, ReviewedRow] = field(default_factory=dict)
    added_columns: tuple[str, ...] = ()
    provenance: Mapping[str, str] = field(default_factory=dict)


def write_review(
    path: Location,
    form: Form,
    columns: Sequence[str],
    rows: Sequence[Row],
    provenance: Row,
    *,
    added_columns: Sequence[str] = (),
    inputs: Iterable[Location] = (),
) -> None:
    """Write atomically. `columns` must hold DECISION and COMMENT; the reviewer's `added_columns` follow them.

    Carry over what `earlier_review` finds at `path`, since this replaces it.
    """
    if len(rows) >= MAX_ROWS:
        raise SimtextError(f"A sheet holds at most {MAX_ROWS:,} rows. {ADVICE}")
    facts = {
        FORMAT: form.kind,
        FORMAT_VERSION: form.version,
        "written by": f"spacy-simtext {spacy_simtext.__version__}",
        "written at": datetime.datetime.now().astimezone().isoformat(" ", "seconds"),
        **provenance,
        WRITTEN_COLUMNS: json.dumps(list(columns), ensure_ascii=False),
    }
    with output_path(path, inputs=inputs) as scratch:
        with scratch.open("wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            _write_rows(book, form, [*columns, *added_columns], rows)
            _write_provenance(book, facts)
        _keep_other_sheets(Path(path))


def _write_rows(book: Any, form: Form, columns: Sequence[str], rows: Sequence[Row]) -> None:
    sheet = book.add_worksheet(REVIEW_SHEET)
    heading = book.add_format({"bold": True, "bg_color": "#E8ECF0", "bottom": 1})
    # As text, so that a comment such as "1-2" does not turn into a date as it is typed.
    to_fill = book.add_format({"bg_color": "#FFF9E5", "num_format": "@", "border": 1, "border_color": "#D9D9D9"})
    date = book.add_format({"num_format": "yyyy-mm-dd"})
    for place, column in enumerate(columns):
        style = to_fill if column in (DECISION, COMMENT) else None
        cells = [row.get(column) for row in rows]
        write_cell(sheet, 0, place, column, heading)
        for number, cell in enumerate(cells, 1):
            value = cell.value if isinstance(cell, TypedCell) and not style else cell
            if isinstance(value, datetime.date):
                sheet.write_datetime(number, place, value, date)
            elif style or value is not None:
                write_cell(sheet, number, place, value, style)
        # The heading leaves room for the filter's button.
        width = max([len(column) + 3, 30 * (column == COMMENT), *(len(cell_text(cell)) for cell in cells[:200])])
        sheet.set_column(place, place, min(width + 2, MAX_COLUMN_WIDTH))
    decided = columns.index(DECISION)
    choices = {"validate": "list", "source": list(form.decisions), "error_message": ", ".join(form.decisions)}
    sheet.data_validation(1, decided, max(len(rows), 1), decided, choices)
    sheet.autofilter(0, 0, len(rows), len(columns) - 1)
    sheet.freeze_panes(1, 1)


def _write_provenance(book: Any, facts: Row) -> None:
    sheet = book.add_worksheet(PROVENANCE_SHEET)
    sheet.set_column(0, 0, 24, book.add_format({"bold": True}))
    sheet.set_column(1, 1, 100, book.add_format({"align": "left"}))
    # A list takes a row for each entry, so that no length of it overflows a cell.
    entries = [(name, one) for name, value in facts.items() for one in (value if type(value) is list else [value])]
    for number, entry in enumerate(entries):
        for place, cell in enumerate(entry):
            write_cell(sheet, number, place, cell)


def _keep_other_sheets(path: Path) -> None:
    """Sheets that a reviewer added may hold formulas and charts, which only a copy of the whole file preserves."""
    if others := [name for name in _outline(path).sheets if name not in (REVIEW_SHEET, PROVENANCE_SHEET)]:
        copy = next(free for n in count(1) if not (free := path.with_stem(f"{path.stem} (earlier {n})")).exists())
        shutil.copy2(path, copy)
        message = f'{path} had a sheet "{others[0]}" of its own, so a copy of it is kept as "{copy}".'
        warn(message)


def read_review(path: Location, form: Form) -> Review:
    """The rows by key. An unknown decision, or two rows that contradict each other, is an error naming the cells."""
    sheets, provenance, first_column = _outline(Path(path))
    _check_format(path, form, provenance)
    sheet = REVIEW_SHEET if REVIEW_SHEET in sheets else None
    needed = (*form.required, DECISION)
    table = read_table(path, *zip(needed), sheet=sheet)
    try:
        written = [*json.loads(provenance[WRITTEN_COLUMNS])]
    except (KeyError, ValueError, TypeError):
        written = list(table.columns)
    # A heading whose case was changed is still ours.
    by_fold = {fold(column): column for column in reversed(table.columns)}
    present, ours = set(table.columns), [name for name in (*written, *needed, COMMENT) if fold(name) in by_fold]
    names = {name if name in present else by_fold[fold(name)]: name for name in ours}
    names |= dict(zip(table.selected, needed, strict=True))
    added = tuple(column for column in table.columns if column not in names)
    letter = xl_col_to_name(table.columns.index(table.selected[-1]) + first_column)

    rows: dict[Hashable, ReviewedRow] = {}
    lines: dict[Hashable, int] = {}
    for position, (read, line) in enumerate(zip(table.rows, table.lines, strict=True)):
        cells = {names.get(column, column): cell for column, cell in read.items()}
        typed = cell_text(cells[DECISION]).strip()
        if typed and typed.lower() not in form.decisions:
            raise table.error(position, f"cell {letter}{line}: {unknown_choice('decision', typed, form.decisions)}")
        notes = {column: cells[column] for column in added if cell_text(cells.get(column)).strip()}
        row = ReviewedRow(cells, typed.lower() or None, cell_text(cells.get(COMMENT)).strip(), notes)
        if not (key := form.key(cells)):
            if row.decision or row.comment:
                raise table.error(position, f'this row was reviewed, but its "{form.required[0]}" is empty.')
            continue
        if key in rows and row.decision and rows[key].decision not in (None, row.decision):
            cause = f"cells {letter}{lines[key]} and {letter}{line} decide the same thing in two ways. Clear one."
            raise table.error(position, cause)
        rows[key] = joined(rows[key], row) if key in rows else row
        if row.decision:
            lines[key] = line
    return Review(table.source, rows, added, provenance)


def joined(first: ReviewedRow, second: ReviewedRow) -> ReviewedRow:
    """Two rows about one thing as one row, with the comments and notes of both. The first decision prevails."""

    def both(*texts: str | None) -> str:
        distinct = list(dict.fromkeys(filter(None, texts)))
        return distinct[0] if len(distinct) == 1 else "; ".join(distinct)

    notes = {name: both(first.notes.get(name), second.notes.get(name)) for name in {**first.notes, **second.notes}}
    return ReviewedRow(first.cells, first.decision or second.decision, both(first.comment, second.comment), notes)


def earlier_review(output: Location, review: Location | None, form: Form) -> Review | None:
    """The review that a run which writes the workbook `output` must carry on: `review`, or else `output` itself.

    If `output` holds work that `review` lacks, that is an error, since writing would lose it.
    """
    given = read_review(review, form) if review else None
    if not Path(output).exists() or (review and Path(review).exists() and Path(output).samefile(review)):
        return given
    try:
        standing = read_review(output, form)
    except SimtextError as error:
        raise SimtextError(f"{error} That file would be overwritten: fix it, or choose another name.") from error
    if given is None:
        return standing
    for key, row in standing.rows.items():
        kept = given.rows.get(key)
        if row.is_worked_on and not (kept and _holds(kept, row)):
            raise file_error(output, f"this holds decisions or comments that {review} lacks. Choose another name.")
    return given


def _holds(kept: ReviewedRow, row: ReviewedRow) -> bool:
    is_noted = all(note in kept.notes.get(name, "") for name, note in row.notes.items())
    return row.decision in (None, kept.decision) and row.comment in kept.comment and is_noted


class _Outline(NamedTuple):
    """What a workbook holds besides its table. `first_column` is where the table starts, from 0."""

    sheets: Sequence[str] = ()
    provenance: Mapping[str, str] = {}
    first_column: int = 0


def _outline(path: Path) -> _Outline:
    """Empty for what is no workbook: `read_table` then reads it, or says why it cannot."""
    if not path.is_file():
        return _Outline()
    with open_input(path) as file:
        if not file.data.peek(len(ZIP_START)).startswith((ZIP_START, XLS_START)):
            return _Outline()
        with open_workbook(file) as book:
            names = [name for name in (REVIEW_SHEET, PROVENANCE_SHEET) if name in book.sheet_names]
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
            facts = sheets[PROVENANCE_SHEET].to_python() if PROVENANCE_SHEET in sheets else []
            start = sheets[REVIEW_SHEET].start if REVIEW_SHEET in sheets else None
            return _Outline(book.sheet_names, _provenance(facts), start[1] if start else 0)


def _provenance(rows: Iterable[Sequence[Any]]) -> dict[str, str]:
    """The entries of a list are joined with line breaks."""
    entries: dict[str, list[str]] = {}
    for name, value, *_ in ([*row, "", ""] for row in rows):
        text = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
        entries.setdefault(str(name), []).append(text)
    return {name: "\n".join(values) for name, values in entries.items()}


def _check_format(path: Location, form: Form, provenance: Mapping[str, str]) -> None:
    kind, version = provenance.get(FORMAT, form.kind), provenance.get(FORMAT_VERSION, "")
    if kind != form.kind:
        raise file_error(path, f"this is a {kind}, not a {form.kind}.")
    if version.isdecimal() and int(version) > form.version:
        raise file_error(path, f"a later release wrote this (format {version}). Upgrade spacy-simtext to read it.")
