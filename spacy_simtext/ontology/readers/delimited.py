"""Reads the unquoted tables of UMLS, SNOMED CT, MedDRA and Athena, a block at a time. Every field stays a string."""

import codecs
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from spacy_simtext.errors import file_error, warn
from spacy_simtext.ontology.readers.release import ReleaseFile

# Larger blocks fall out of the processor's cache, and each gets fresh pages from the system.
BLOCK_BYTES = 4 << 20
AS_DOWNLOADED = "Use the file as it was downloaded: a spreadsheet or an editor may have changed it."


@dataclass(frozen=True, slots=True)
class Layout:
    """With `header`, the first line names the columns. Without, every field ends with the separator.

    `numbers` is an expression for the names, in the header, of the columns that hold whole numbers.
    """

    separator: str
    header: bool = False
    encoding: str = "utf-8"
    numbers: str = ""

    def read(self, file: ReleaseFile, columns: Mapping[str, int | str]) -> pl.DataFrame:
        return pl.concat(self.blocks(file, columns))

    def blocks(self, file: ReleaseFile, columns: Mapping[str, int | str]) -> Iterator[pl.DataFrame]:
        """`columns` maps the names to give to positions from 0, or to names in the header. Empty fields are null."""
        yield pl.DataFrame(schema=dict.fromkeys(sorted(columns), pl.String))  # an empty file has its columns too
        n_rows = 0
        for block in self._blocks(file, columns):
            n_rows += len(block)
            yield block
        if not n_rows:
            warn(f"{file.path} has no rows. If it should have, download or unpack it again.")

    def _blocks(self, file: ReleaseFile, columns: Mapping[str, int | str]) -> Iterator[pl.DataFrame]:
        numbers = {name: str(column) for name, column in columns.items() if re.fullmatch(self.numbers, str(column))}
        with file.open() as opened:
            first, line = opened.data.readline(BLOCK_BYTES).removeprefix(codecs.BOM_UTF8), 1
            if not first and not self.header:
                return
            positions = self._positions(opened.name, first, columns)
            width = first.count(self.separator.encode())
            pending, line = (b"", 2) if self.header else (first, 1)
            while block := b"".join([pending, opened.data.read(BLOCK_BYTES), opened.data.readline(BLOCK_BYTES)]):
                n_breaks = _count(block, "\n")
                if whole := self._whole_rows(opened.name, line, block, n_breaks, width):
                    table = self._parse(opened.name, line, whole, positions)
                    _check_numbers(opened.name, line, block, table, numbers)
                    yield table
                pending, line = b"", line + n_breaks
                file.progress(f"Reading {file.name}", opened.share_read())

    def _positions(self, path: str, first: bytes, columns: Mapping[str, int | str]) -> dict[str, int]:
        if b"\r" in first.rstrip():
            raise file_error(path, f"the lines end in CR alone, not in LF or CR LF. {AS_DOWNLOADED}", line=1)
        fields = first.decode("latin-1").strip("\r\n").lower().split(self.separator)
        positions = {}
        for name, column in columns.items():
            if isinstance(column, str) and column.lower() not in fields:
                cause = f'no column named "{column}" in a first line with {self.separator!r} between unquoted names.'
                raise file_error(path, f"{cause} {AS_DOWNLOADED}", line=1)
            positions[name] = fields.index(column.lower()) if isinstance(column, str) else column
        needed = max(positions.values()) + 1
        if not self.header and len(fields) <= needed:
            cause = (
                f"expected {needed} or more fields that each end with {self.separator!r}, but found {len(fields) - 1}."
            )
            raise file_error(path, f"{cause} The file is cut off or in another format.", line=1)
        return dict(sorted(positions.items(), key=lambda item: item[1]))

    def _whole_rows(self, path: str, line: int, block: bytes, n_breaks: int, width: int) -> bytes:
        """The block without blank lines. Every other line must have `width` separators."""
        separator, is_ended = self.separator.encode(), block.endswith(b"\n")
        if not is_ended and n_breaks:
            above, last = (row.rpartition(separator)[2].strip() for row in block.rsplit(b"\n", 2)[-2:])
            if len(above) > 1 and above != last and above.startswith(last):
                raise file_error(path, "the file is cut off in this line. Download it again.", line=line + n_breaks)
        if _count(block, self.separator) == width * (n_breaks + (not is_ended)):
            return block
        rows = block.split(b"\n")
        for number, row in enumerate(rows, line):
            if row.strip() and (found := row.count(separator)) != width:
                cause = f"this line has {found + self.header} fields and the first has {width + self.header}."
                raise file_error(path, f"{cause} The file is cut off or damaged; download it again.", line=number)
        return b"\n".join(row for row in rows if row.strip())

    def _parse(self, path: str, line: int, block: bytes, positions: dict[str, int]) -> pl.DataFrame:
        try:
            table = pl.read_csv(
                block if self.encoding == "utf-8" else self._decoded(path, line, block).encode(),
                separator=self.separator,
                has_header=False,
                quote_char=None,
                infer_schema=False,
                columns=list(positions.values()),
            )
        except pl.exceptions.PolarsError as error:
            self._decoded(path, line, block)  # polars does not say in which line the text is not UTF-8
            raise file_error(path, f"this line or one after it cannot be read ({error}).", line=line) from error
        table.columns = list(positions)
        return table.select(sorted(positions))

    def _decoded(self, path: str, line: int, block: bytes) -> str:
        try:
            return block.decode(self.encoding)
        except UnicodeDecodeError as error:
            line += block.count(b"\n", 0, error.start)
            raise file_error(path, f"this is not {self.encoding} text. {AS_DOWNLOADED}", line=line) from error


def _check_numbers(path: str, line: int, block: bytes, table: pl.DataFrame, headings: Mapping[str, str]) -> None:
    """A spreadsheet turns a long code into 9.00E+17, which would then match nothing."""
    for name, heading in headings.items():
        cells = table[name]
        if (numbers := cells.cast(pl.Int64, strict=False)).null_count() > cells.null_count():
            row = (numbers.is_null() & cells.is_not_null()).arg_true()[0]
            lines = [number for number, text in enumerate(block.split(b"\n"), line) if text.strip()]
            cause = f'"{heading}" must be a whole number, not "{cells[row][:60]}". {AS_DOWNLOADED}'
            raise file_error(path, cause, line=lines[min(row, len(lines) - 1)])


def _count(block: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))
