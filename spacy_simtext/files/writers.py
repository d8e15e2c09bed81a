"""Write a file whole or not at all, and never over an input."""

import gzip
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from spacy_simtext.errors import file_error, unknown_choice, warn
from spacy_simtext.files.formats import Rows, write_rows
from spacy_simtext.files.text import STDIN, Location, plain_suffix
from spacy_simtext.storage import atomic_path

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx")


def write_table(path: Location, columns: Sequence[str], rows: Rows, *, inputs: Iterable[Location] = ()) -> None:
    """Write in the format of the extension, gzipped if it ends in `.gz`. `inputs` are never overwritten.

    JSON Lines gets every key of each row, and the other formats get `columns`.
    """
    suffix = check_suffix(path, TABLE_SUFFIXES)
    if suffix == ".xlsx":
        from spacy_simtext.files.xlsx import write_workbook

        with output_path(path, inputs=inputs) as scratch:
            write_workbook(scratch, columns, rows)
    else:
        with open_output(path, inputs=inputs) as file:
            write_rows(file, suffix, columns, rows)


@contextmanager
def open_output(path: Location, *, inputs: Iterable[Location] = ()) -> Iterator[TextIO]:
    """`output_path`, opened for UTF-8 text, and gzipped if the name ends in `.gz`."""
    with output_path(path, inputs=inputs) as scratch:
        # Level 6 is gzip's own default, and several times faster than Python's.
        opener: Callable[..., Any] = partial(gzip.open, compresslevel=6) if scratch.suffix.lower() == ".gz" else open
        with opener(scratch, "wt", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file


def check_suffix(path: Location, known: Sequence[str]) -> str:
    """The extension that gives the format, which must be among the `known`."""
    suffix = plain_suffix(path)
    if suffix not in known:
        raise file_error(path, str(unknown_choice("extension", suffix, known)))
    if suffix not in (".csv", ".tsv", ".jsonl") and Path(path).suffix.lower() == ".gz":
        raise file_error(path, "only CSV, TSV and JSON Lines can be gzipped; leave out .gz.")
    return suffix


def check_output(path: Location, *, inputs: Iterable[Location] = ()) -> None:
    """Refuse a path that is an input, a folder or in no folder. Call this before any long work."""
    path = Path(path)
    if path.is_dir():
        raise file_error(path, "this is a folder; name a file to write.")
    if not path.parent.is_dir():
        raise file_error(path, f'the folder "{path.parent}" does not exist.')
    if path.exists() and any(_is_same_file(path, source) for source in inputs):
        raise file_error(path, "this is an input, and would be overwritten. Choose another name.")


def _is_same_file(path: Path, source: Location) -> bool:
    with suppress(OSError, ValueError):  # the source is no file, such as an ontology's name
        status = os.fstat(sys.stdin.fileno()) if str(source) == STDIN else Path(source).stat()
        return os.path.samestat(path.stat(), status)
    return False


@contextmanager
def output_path(path: Location, *, inputs: Iterable[Location] = ()) -> Iterator[Path]:
    """Yield a scratch file that becomes `path` if the block succeeds. If `path` is locked, another name is used."""
    check_output(path, inputs=inputs)
    target = path = Path(path)
    if _is_locked(path):
        stem, dot, suffixes = path.name.partition(".")
        target = next(other for n in count(2) if not (other := path.with_name(f"{stem} ({n}){dot}{suffixes}")).exists())
        message = f'{path} is read-only or open in another program, so the result goes to "{target}".'
        warn(message)
    with atomic_path(target) as scratch:
        try:
            scratch.touch()
        except OSError as error:
            raise file_error(path, f"cannot write here ({error.strerror}).") from error
        yield scratch


def _is_locked(path: Path) -> bool:
    try:
        if path.is_file():
            path.open("r+b").close()
    except PermissionError:
        return True
    return False
