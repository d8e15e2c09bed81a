"""Users' files as bytes, lines or one text: UTF-8, gzipped or not, with `-` for standard input."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import cast

from spacy_simtext.errors import SimtextError, file_error, nearest

Location = str | PathLike[str]

STDIN = "-"
MAX_TEXT_LENGTH = 50_000_000
GZIP_START = b"\x1f\x8b"


class InputFile:
    """An open file. `name` is for messages; `suffix` is in lower case, without any `.gz`."""

    def __init__(self, name: str, suffix: str, stored: io.BufferedReader, size: int | None) -> None:
        self.name, self.suffix, self._stored, self._size = name, suffix, stored, size
        zipped = stored.peek(2).startswith(GZIP_START)
        self.data = cast(io.BufferedReader, gzip.GzipFile(fileobj=stored) if zipped else stored)

    def starts_with(self, *starts: bytes) -> bool:
        """Look at the first bytes, after any byte order mark and white space, and leave them unread."""
        return self.data.peek(64).removeprefix(codecs.BOM_UTF8).lstrip().startswith(starts)

    def share_read(self) -> float | None:
        """How much of the file has been read, from 0 to 1, or None for a pipe."""
        return self._stored.tell() / self._size if self._size else None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number and text, with its line end as stored."""
        decoded = io.TextIOWrapper(self.data, encoding="utf-8-sig", newline="")
        number = 0
        try:
            while line := decoded.readline(MAX_TEXT_LENGTH + 1):
                number += 1
                if len(line) > MAX_TEXT_LENGTH:
                    raise too_long(self.name, number)
                yield number, line
        except UnicodeDecodeError as error:
            number += 1 + error.object.count(b"\n", 0, error.start)
            cause = 'this is not UTF-8 text. Save it as UTF-8 (in Excel, as "CSV UTF-8" or as a workbook).'
            raise file_error(self.name, cause, line=number) from error
        finally:
            if not decoded.closed:
                decoded.detach()  # the wrapper would otherwise close standard input


@contextmanager
def open_input(path: Location) -> Iterator[InputFile]:
    if str(path) == STDIN:
        with _gzip_errors("standard input"):
            yield InputFile("standard input", "", cast(io.BufferedReader, sys.stdin.buffer), None)
        return
    path = Path(path)
    if path.is_dir():
        raise file_error(path, "this is a folder; name a file.")
    if not path.exists():
        raise missing_file(path)
    with path.open("rb") as stored:
        size = path.stat().st_size if path.is_file() else None
        with _gzip_errors(str(path)):
            yield InputFile(str(path), plain_suffix(path), stored, size)


@contextmanager
def _gzip_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise file_error(name, f"this gzip file is damaged or cut short ({error}).") from error


def plain_suffix(path: Location) -> str:
    """The extension that tells the format: `.csv` for `Pairs.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_text(path: Location) -> str:
    """The whole file as one text. Line ends stay as stored, so that offsets into it hold."""
    lines, length = [], 0
    with open_input(path) as file:
        for number, line in file.lines():
            lines.append(line)
            length += len(line)
            if length > MAX_TEXT_LENGTH:
                raise too_long(file.name, number)
    return "".join(lines)


def missing_file(path: Path) -> SimtextError:
    """An error that suggests the nearest name in the same folder."""
    neighbours = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    suggestion = nearest(path.name, neighbours)
    return file_error(path, "no such file." + (f' Did you mean "{path.parent / suggestion}"?' if suggestion else ""))


def too_long(name: str, line: int) -> SimtextError:
    return file_error(name, f"a text may hold at most {MAX_TEXT_LENGTH:,} characters; split it.", line=line)
