"""The sheets of a spreadsheet as rows of cells."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from spacy_simtext.errors import file_error, unknown_choice, warn
from spacy_simtext.files.columns import Record, Wanted, find_column
from spacy_simtext.files.delimited import HEAD_ROWS
from spacy_simtext.files.text import InputFile

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
ZIP_START = b"PK\x03\x04"
MAX_UNPACKED_BYTES = 1_000_000_000


class TypedCell(str):
    """The text of a number, date or truth value, which goes back into a workbook as the `value` that it was."""

    value: Any


def read_sheet(file: InputFile, wanted: Wanted, sheet: str | None) -> list[Record]:
    """The rows, not empty, of the named sheet or else of the first visible one that has the wanted columns."""
    from python_calamine import SheetVisibleEnum

    with open_workbook(file) as book:
        if sheet is not None:
            return _rows(book, _sheet_named(sheet, book.sheet_names, file.name))
        visible = [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
        sheets = {name: rows for name in visible if (rows := _rows(book, name))}
    named = {name: max(wanted.count_in(cells) for _, cells in rows[:HEAD_ROWS]) for name, rows in sheets.items()}
    fitting = [name for name in sheets if named[name] == max(named.values())]
    if len(fitting) > 1:
        others = ", ".join(f'"{name}"' for name in fitting[1:])
        warn(f'{file.name}: read the sheet "{fitting[0]}", not {others}. Choose another with --sheet.')
    return sheets[fitting[0]] if fitting else []


@contextmanager
def open_workbook(file: InputFile) -> Iterator[Any]:
    """A CalamineWorkbook. Damage may show only when a sheet is read, so read it within the block."""
    from python_calamine import CalamineError, CalamineWorkbook

    is_zip, data = file.starts_with(ZIP_START), io.BytesIO()
    while data.write(file.data.read(1 << 20)):
        _check_size(data.tell(), file.name)
    try:
        _check_size(sum(part.file_size for part in zipfile.ZipFile(data).infolist()) if is_zip else 0, file.name)
        data.seek(0)
        yield CalamineWorkbook.from_filelike(data)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        cause = f"this is no workbook that can be read ({error}). Save its table as CSV, or as .xlsx with no password."
        raise file_error(file.name, cause) from error


def _check_size(n_bytes: int, source: str) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise file_error(source, f"a workbook may unpack to {MAX_UNPACKED_BYTES:,} bytes at most; save it as CSV.")


def _sheet_named(sheet: str, names: list[str], source: str) -> str:
    if name := find_column(names, [sheet]):
        return name
    if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise file_error(source, str(unknown_choice("sheet", sheet, names)))


def _rows(book: Any, name: str) -> list[Record]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return []
    rows = enumerate(([_cell(value) for value in row] for row in sheet.to_python()), sheet.start[0] + 1)
    return [(number, cells) for number, cells in rows if any(cell.strip() for cell in cells)]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        text = str(value).upper()
    elif isinstance(value, float):
        # A spreadsheet shows 15 digits, and stores a code such as 90000001 as a float.
        text = str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    elif isinstance(value, datetime.datetime) and value.time() == datetime.time():
        text = str(value.date())
    else:
        text = str(value)
    cell = TypedCell(text)
    cell.value = value
    return cell
