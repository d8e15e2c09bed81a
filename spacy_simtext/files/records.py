"""Formats whose rows name their own fields and keep their types: JSON Lines, a JSON array, Parquet."""

import io
import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from spacy_simtext.errors import file_error
from spacy_simtext.files.text import InputFile

Row = dict[str, Any]

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PARQUET_ROWS = 20_000
MAX_ARRAY_LENGTH = 200_000_000


def read_json_rows(lines: Iterator[tuple[int, str]], source: str) -> Iterator[tuple[int, Row]]:
    """Each object with its line number. Those of an array, which is read whole, are numbered from 1."""
    is_first = True
    for number, line in lines:
        if line.isspace():
            continue
        if is_first and line.lstrip().startswith("["):
            array = _parse(_joined(chain([(number, line)], lines), source), source, number)
            yield from ((place, _as_row(item, source, number)) for place, item in enumerate(array, 1))
            return
        is_first = False
        yield number, _as_row(_parse(line.rstrip(), source, number), source, number)


def _joined(lines: Iterator[tuple[int, str]], source: str) -> str:
    text, length = io.StringIO(newline=""), 0
    for number, line in lines:
        if (length := length + text.write(line)) > MAX_ARRAY_LENGTH:
            cause = f"a JSON array may hold at most {MAX_ARRAY_LENGTH:,} characters. Write JSON Lines instead."
            raise file_error(source, cause, line=number)
    return text.getvalue()


def _parse(text: str, source: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON ({error.msg}, at character {error.colno}). Write one object a line."
        raise file_error(source, cause, line=line + error.lineno - 1) from error
    except (RecursionError, ValueError) as error:
        raise file_error(source, "this JSON is nested too deeply or holds too long a number.", line=line) from error


def _as_row(value: Any, source: str, line: int) -> Row:
    if not isinstance(value, dict):
        raise file_error(source, 'each record must be a JSON object, such as {"text": "gout"}.', line=line)
    return value


def read_parquet_rows(file: InputFile) -> Iterator[tuple[int, Row]]:
    import polars as pl

    # polars would read what is packed whole, too, and hang if the memory ran out meanwhile.
    source = file.data if isinstance(file.data, io.BufferedReader) else file.data.read()
    try:
        frame = pl.scan_parquet(source)
        for start in range(0, frame.select(pl.len()).collect().item(), PARQUET_ROWS):
            yield from enumerate(frame.slice(start, PARQUET_ROWS).collect().iter_rows(named=True), start + 1)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise file_error(file.name, f"this is no Parquet file, or it is damaged ({error}).") from error
