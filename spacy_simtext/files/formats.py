"""Rows as the text of CSV, TSV or JSON Lines. A column is formatted at a time, which is several times faster."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import Any, TextIO

from spacy_simtext.errors import SimtextError, warn

Rows = Iterable[Mapping[str, Any]]

ROWS_AT_ONCE = 1_000
# What a spreadsheet would run on opening a CSV file. "-3" and "-ve" call nothing, so they stay as typed.
FORMULA = re.compile(r"\s*(?:=|[-+@].*[(|!])", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Block:
    """Rows, and columns `added` to them. With `repeats`, each row stands before that many of the added values."""

    rows: Sequence[Mapping[str, Any]]
    added: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    repeats: Sequence[int] | None = None

    def repeated(self, items: Iterable[Any]) -> Iterable[Any]:
        """`items`, one for each row, stretched to the length of the added columns."""
        return items if self.repeats is None else chain.from_iterable(map(repeat, items, self.repeats))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for row, *values in zip(self.repeated(self.rows), *self.added.values(), strict=True):
            yield {**row, **dict(zip(self.added, values, strict=True))}


def write_rows(file: TextIO, suffix: str, columns: Sequence[str], rows: Rows) -> None:
    """Write as ".csv", ".tsv" or ".jsonl". JSON Lines gets every key of each row, and the others get `columns`."""
    remaining = iter(rows)
    blocks = iter(lambda: list(islice(remaining, ROWS_AT_ONCE)), [])
    write_parts(file, suffix, columns, (format_block(suffix, columns, Block(block)) for block in blocks))


def write_parts(file: TextIO, suffix: str, columns: Sequence[str], parts: Iterator[str]) -> None:
    """Write the header and formatted blocks. The header waits for the first block, which may fail."""
    first = next(parts, "")
    if suffix != ".jsonl":
        file.write(format_block(suffix, columns, Block([{column: column for column in columns}])))
    file.writelines(chain([first], parts))


def format_block(suffix: str, columns: Sequence[str], block: Block) -> str:
    """The block's lines. `columns` end with the added ones."""
    if suffix == ".jsonl":
        return _format_json(block)
    separator, line_end, encode, special = (
        (",", "\r\n", _csv_cell, '",\r\n=(|!') if suffix == ".csv" else ("\t", "\n", _tsv_cell, '"\t\r\n')
    )

    def encode_column(values: Sequence[Any]) -> Iterable[str]:
        types = set(map(type, values))
        if types == {str} and not any(map("".join(values).__contains__, special)):
            return values
        return map(repr, values) if types == {float} else _encode_once_each(encode, values, types)

    own = columns[: len(columns) - len(block.added)]
    warn_of_other_keys(own, block.rows)
    cells = [encode_column([row.get(column) for row in block.rows]) for column in own]
    if cells and block.repeats is not None:
        cells = [block.repeated(map(separator.join, zip(*cells, strict=True)))]
    lines = map(separator.join, zip(*cells, *map(encode_column, block.added.values()), strict=True))
    return line_end.join(chain(lines, [""]))


def _format_json(block: Block) -> str:
    if not block.added:
        return "".join(to_json(row) + "\n" for row in block.rows)

    def encode_column(name: str, values: Sequence[Any]) -> Iterable[str]:
        key = f"{'' if name == next(iter(block.added)) else ', '}{to_json(name)}: "
        return _encode_once_each(lambda value: key + to_json(value), values, set(map(type, values)))

    starts = block.repeated(to_json(row)[:-1] + (", " if row else "") for row in block.rows)
    cells = map(encode_column, block.added, block.added.values())
    return "".join(chain.from_iterable(zip(starts, *cells, repeat("}\n"))))


def _encode_once_each(encode: Callable[[Any], str], values: Sequence[Any], types: set[type]) -> Iterable[str]:
    # 1, 1.0 and True would share a key, and a list can be none.
    if types - {str, type(None)} not in (set(), {int}, {float}, {bool}):
        return map(encode, values)
    return map({value: encode(value) for value in set(values)}.__getitem__, values)


def _csv_cell(value: Any) -> str:
    text = cell_text(value)
    if FORMULA.match(text):
        text = f"'{text}"
    return _quoted(text) if "," in text or '"' in text or "\n" in text or "\r" in text else text


def _tsv_cell(value: Any) -> str:
    """Quoted only if it could not be read back otherwise, so that `cut` and `awk` see the rest as typed."""
    text = cell_text(value)
    return _quoted(text) if text.startswith('"') or "\t" in text or "\n" in text or "\r" in text else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def warn_of_other_keys(columns: Sequence[str], rows: Rows) -> None:
    for key in sorted(set().union(*rows).difference(columns)):
        message = f'The key "{key}" first appears after the header was written. Write JSON Lines to keep it.'
        warn(message)


def cell_text(value: Any) -> str:
    """A value as a table shows it. A list of plain values is joined with "; "."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple) and not any(isinstance(item, list | tuple | dict) for item in value):
        return "; ".join(map(cell_text, value))
    return to_json(value) if isinstance(value, list | tuple | dict) else str(value)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


_encode_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode


def to_json(value: Any) -> str:
    """One line of standard JSON, which has no infinity: that becomes null."""
    try:
        return _encode_json(value)
    except RecursionError as error:  # writing starts deeper in the stack than reading did
        raise SimtextError("A value of the input is nested too deeply to be written as JSON.") from error
    except ValueError:
        return _encode_json(json.loads(json.dumps(value, default=_plain), parse_constant=lambda name: None))
