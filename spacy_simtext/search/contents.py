"""What an index keeps of the user's collection. Unlike the rest of an index, it cannot be made again."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spacy_simtext.files.citations.fields import row_of
from spacy_simtext.files.collections import Document
from spacy_simtext.files.formats import to_json
from spacy_simtext.kernel import Array
from spacy_simtext.ontology.sets import starts_of
from spacy_simtext.search.growing import Growing

# Three columns of strings, each as UTF-8 in "<column>_text" with "<column>_offsets". A record is empty or JSON:
# {"tags": [[tag, value], ...]} for a citation, else {"fields": {...}, "spans": {name: [start, end]}}, where the
# spans say which fields are stretches of the text, so that these are not stored twice.
COLUMNS = ("ids", "texts", "records")
ARRAYS = tuple(f"{column}_{part}" for column in COLUMNS for part in ("text", "offsets"))
MIN_SPAN = 40


class Contents:
    """`details` holds the user's `columns`, the `text_columns` among them, and whether `ids_are_integers`."""

    def __init__(self, arrays: Mapping[str, Array], details: Mapping[str, Any]) -> None:
        self.arrays, self.details = {name: arrays[name] for name in ARRAYS}, dict(details)
        self._columns = {name: (arrays[f"{name}_text"].data, arrays[f"{name}_offsets"].data) for name in COLUMNS}

    def __reduce__(self) -> tuple[Any, ...]:
        return Contents, (self.arrays, self.details)

    def __len__(self) -> int:
        return len(self.arrays["ids_offsets"]) - 1

    def _string(self, column: str, position: int) -> str:
        text, offsets = self._columns[column]
        return str(text[offsets[position] : offsets[position + 1]], "utf-8", "surrogatepass")

    def ids(self, positions: Iterable[int]) -> list[Any]:
        text, offsets = self._columns["ids"]
        ids = [str(text[offsets[at] : offsets[at + 1]], "utf-8", "surrogatepass") for at in positions]
        return list(map(int, ids)) if self.details["ids_are_integers"] else ids

    def text(self, position: int) -> str:
        return self._string("texts", position)

    def document(self, position: int) -> Document:
        (id,) = self.ids([position])
        text, record = self.text(position), json.loads(self._string("records", position) or "{}")
        if tags := [(tag, value) for tag, value in record.get("tags", ())]:
            return Document(id, text, row_of(tags), tags)
        spans = {name: text[start:end] for name, (start, end) in record.get("spans", {}).items()}
        return Document(id, text, record.get("fields", {}) | spans)

    def positions_of(self, id: object) -> list[int]:
        wanted, offsets = _encoded(str(id)), self.arrays["ids_offsets"]
        positions = np.flatnonzero(np.diff(offsets) == len(wanted))
        for at, byte in enumerate(wanted):
            positions = positions[self.arrays["ids_text"][offsets[positions] + at] == byte]
        return positions.tolist()


class Packed(NamedTuple):
    """Strings as their UTF-8, joined, and the size of each."""

    text: Array
    sizes: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Packed":
        encoded = list(map(_encoded, strings))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), np.fromiter(map(len, encoded), np.int64, len(encoded)))

    def strings(self) -> list[str]:
        text, offsets = self.text.data, starts_of(self.sizes).tolist()
        return [str(text[start:end], "utf-8", "surrogatepass") for start, end in pairwise(offsets)]


def pack(documents: Sequence[Document]) -> list[Packed]:
    """The COLUMNS of a batch."""
    ids, texts = [str(document.id) for document in documents], [document.text for document in documents]
    return [Packed.of(ids), Packed.of(texts), Packed.of(map(_record, documents))]


class ContentsWriter:
    """`spool` is a folder for the arrays of this index that outgrow memory."""

    def __init__(self, spool: Path | None = None) -> None:
        self.spool = spool
        self._columns = [(Growing(np.uint8, spool), Growing(np.int64, spool)) for _ in COLUMNS]
        self._ids: set[str] = set()
        self._ids_are_integers = True
        self.repeated_ids: list[str] = []

    def add(self, documents: Sequence[Document]) -> list[str]:
        """Keep the documents, and return their texts."""
        kinds = {type(document.id) for document in documents}
        self.add_packed(pack(documents), all(kind is not bool and issubclass(kind, Integral) for kind in kinds))
        return [document.text for document in documents]

    def add_packed(self, columns: Sequence[Packed], ids_are_integers: bool = False) -> None:
        self._ids_are_integers &= ids_are_integers
        for id in columns[0].strings():
            if id in self._ids:
                self.repeated_ids.append(id)
            self._ids.add(id)
        for (text, sizes), packed in zip(self._columns, columns, strict=True):
            text.add(packed.text)
            sizes.add(packed.sizes)

    def finish(self, details: Mapping[str, Any]) -> Contents:
        parts = [(text.array(), starts_of(sizes.array())) for text, sizes in self._columns]
        arrays = dict(zip(ARRAYS, (part for pair in parts for part in pair), strict=True))
        return Contents(arrays, {**details, "ids_are_integers": self._ids_are_integers})


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _record(document: Document) -> str:
    if document.tags:
        return to_json({"tags": document.tags})
    if not document.fields:
        return ""
    fields, spans = dict(document.fields), {}
    for name, value in document.fields.items():
        if isinstance(value, str) and len(value) >= MIN_SPAN:
            if document.text.startswith(value):
                fields[name], spans[name] = None, (0, len(value))
            elif document.text.endswith(value):
                fields[name], spans[name] = None, (len(document.text) - len(value), len(document.text))
    return to_json({"fields": fields, "spans": spans})
