"""Write a workbook in which text stays text."""

import datetime
import math
import tempfile
from collections.abc import Sequence
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from spacy_simtext.errors import SimtextError
from spacy_simtext.files.formats import Rows, cell_text, warn_of_other_keys
from spacy_simtext.files.workbook import TypedCell

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
# Spreadsheets keep 15 digits, so a longer code is written as text.
MAX_EXACT_INTEGER = 10**15
ADVICE = "Write .csv, .tsv or .jsonl instead."


def write_workbook(path: Path, columns: Sequence[str], rows: Rows) -> None:
    if len(columns) > MAX_COLUMNS:
        raise SimtextError(f"A sheet holds at most {MAX_COLUMNS:,} columns. {ADVICE}")
    # Rows wait in a file, which must not outlive a failed run: it holds the user's texts.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "remove_timezone": True})
        sheet = book.add_worksheet()
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        time_formats: dict[type, Any] = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        widths, known = [0] * len(columns), set(columns)
        for row, cells in enumerate(chain([{column: column for column in columns}], rows)):
            if not known.issuperset(cells):
                warn_of_other_keys(columns, [cells])
            if row >= MAX_ROWS:
                raise SimtextError(f"A sheet holds at most {MAX_ROWS:,} rows. {ADVICE}")
            for column, cell in enumerate(map(cells.get, columns)):
                value = cell.value if isinstance(cell, TypedCell) else cell
                if type(value) in time_formats:
                    sheet.write_datetime(row, column, value, time_formats[type(value)])
                elif value is not None:
                    write_cell(sheet, row, column, value)
                if row < 100:
                    widths[column] = max(widths[column], len(cell_text(cell)))
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width + 2, 60))
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def write_cell(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    """Write a number as a number and anything else as text: never as a formula or a link."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, Real) and (
        abs(value) < MAX_EXACT_INTEGER if isinstance(value, int) else math.isfinite(value)
    ):
        sheet.write_number(row, column, value, style)
    elif not (text := cell_text(value).encode(errors="backslashreplace").decode()):
        sheet.write_blank(row, column, None, style)
    elif len(text) > MAX_CELL_LENGTH:
        raise SimtextError(f"Row {row + 1} has a text longer than a cell's {MAX_CELL_LENGTH:,} characters. {ADVICE}")
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *([style] if style else []))
    else:
        sheet.write_string(row, column, text, style)
