"""Collections of documents as users have them: a table, a citation export or a folder of text files."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from spacy_simtext.errors import SimtextError, file_error, warn
from spacy_simtext.files.citations import fields as citation
from spacy_simtext.files.citations.fields import Tags
from spacy_simtext.files.citations.markup import read_xml
from spacy_simtext.files.citations.tagged import read_nbib, read_ris
from spacy_simtext.files.columns import ID, TEXT, Names, Wanted, find_column
from spacy_simtext.files.records import Row
from spacy_simtext.files.tables import TableStream, open_stream
from spacy_simtext.files.text import InputFile, Location, open_input, plain_suffix, read_text

TEXT_FILE_SUFFIXES = (".txt", ".text", ".md")
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods")
TEXT_OR_TITLE = (*TEXT[:2], *citation.NAMES_OF["abstract"], *citation.NAMES_OF["title"], *TEXT[2:])
# Exports are often named .txt, and PubMed's may be named .ris, so their first tag tells the format.
FIRST_TAG = re.compile(rb"^(?:\xef\xbb\xbf)?(?:(PMID)- |TY  ?- )", re.MULTILINE)
MAX_EXAMPLES = 3


class Document(NamedTuple):
    """`fields` is the user's row. For a citation export, it holds the usual columns, and `tags` every field."""

    id: str
    text: str
    fields: Row
    tags: Tags = ()
    source: str = ""
    line: int = 0

    def as_ris(self) -> Tags:
        return self.tags or citation.tags_of(self.fields or {"id": self.id, "text": self.text})


@dataclass(frozen=True, slots=True)
class Documents:
    """An open collection, which can be iterated once. `text_columns` are those that make up each text."""

    source: str
    columns: tuple[str, ...]
    text_columns: tuple[str, ...]
    documents: Iterator[Document]
    share_read: Callable[[], float | None] | None = None

    @property
    def holds_citations(self) -> bool:
        """Whether the texts are titles, with or without abstracts."""
        usual = citation.usual_columns(self.columns)
        return "title" in usual and {usual["title"], usual.get("abstract")} >= set(self.text_columns)

    def __iter__(self) -> Iterator[Document]:
        n_read, n_empty, first_empty = 0, 0, ""
        for document in self.documents:
            n_read += 1
            if not document.text:
                n_empty, first_empty = n_empty + 1, first_empty or f"{document.source}:{document.line}"
            yield document
        if n_empty:
            lacking = " or ".join(self.text_columns)
            warn(f"{first_empty}: no {lacking} in {n_empty:,} of {n_read:,} records, starting here. They are kept.")


@contextmanager
def open_collection(
    path: Location, *, columns: Sequence[str] = (), sheet: str | None = None, header: bool = True, usual: Names = ()
) -> Iterator[Documents]:
    """A text is its title and abstract, or the `columns` chosen. Without a column of ids, records count from 1.

    `usual` gives further names for a table's column of texts.
    """
    if Path(path).is_dir():
        yield _folder(Path(path))
        return
    with open_input(path) as file:
        if (records := _citations(file)) is None:
            wanted = Wanted(((*TEXT_OR_TITLE, *usual),), tuple(columns))
            yield _table(open_stream(file, wanted, sheet=sheet, header=header), columns)
        else:
            chosen = Wanted((), tuple(columns)).select(citation.COLUMNS, source=file.name, line=None)
            text_columns = chosen or ("title", "abstract")
            documents = _cited(records, text_columns, file.name)
            yield Documents(file.name, citation.COLUMNS, text_columns, documents, file.share_read)


def _citations(file: InputFile) -> Iterator[tuple[int, Tags]] | None:
    if file.suffix in TABLE_SUFFIXES:
        return None
    if file.suffix == ".xml" or file.starts_with(b"<?xml", b"<xml", b"<!DOCTYPE Pubmed", b"<PubmedArticle"):
        return read_xml(file)
    if found := FIRST_TAG.search(file.data.peek(4096)):
        return (read_nbib if found[1] else read_ris)(file.lines(), file.name)
    if file.suffix in (".bib", ".enw", ".ciw", ".enl"):
        raise file_error(file.name, "this format is not read. Export the citations as RIS.")
    reader = {".ris": read_ris, ".nbib": read_nbib}.get(file.suffix)
    return reader(file.lines(), file.name) if reader else None


def _cited(records: Iterable[tuple[int, Tags]], text_columns: Sequence[str], source: str) -> Iterator[Document]:
    number = 0
    for number, (line, tags) in enumerate(records, 1):
        row = citation.row_of(tags)
        text = "\n".join(row[column] for column in text_columns).strip()
        yield Document(row["pmid"] or str(number), text, row, tags, source, line)
    if not number:
        raise file_error(source, "there is no citation here. Export RIS, nbib, PubMed XML or EndNote XML.")


def _table(stream: TableStream, chosen: Sequence[str]) -> Documents:
    header, text_columns = stream.header, stream.header.selected
    title = header.find(*citation.NAMES_OF["title"])
    if title and not chosen and title not in text_columns:
        text_columns = (title, *text_columns)
    id_column = find_column([column for column in header.columns if column not in text_columns], ID)

    def documents() -> Iterator[Document]:
        numbers = count(1)
        for batch in stream.batches():
            texts = ("\n".join(parts).strip() for parts in zip(*map(batch.texts, text_columns), strict=True))
            ids = batch.texts(id_column) if id_column else [""] * len(batch)
            for id, text, row, line, number in zip(ids, texts, batch.rows, batch.lines, numbers, strict=False):
                yield Document(id or str(number), text, row, (), header.source, line)

    return Documents(header.source, header.columns, text_columns, documents(), stream.share_read)


def _folder(folder: Path) -> Documents:
    named = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    named = {name: path for name, path in named.items() if "/." not in f"/{name}"}
    others = [name for name in named if plain_suffix(name) not in TEXT_FILE_SUFFIXES]
    if len(others) == len(named):
        raise file_error(folder, "this folder holds no index and no .txt or .md file. Name the file to read.")
    if others:
        warn(f"{folder}: left out {len(others):,} file(s) that are not .txt or .md: {some(others)}.")

    def documents() -> Iterator[Document]:
        unreadable = []
        for name, path in named.items():
            if plain_suffix(name) in TEXT_FILE_SUFFIXES:
                try:
                    text = read_text(path).strip()
                except (SimtextError, OSError) as error:
                    unreadable.append(str(error))
                else:
                    yield Document(name, text, {"id": name, "text": text}, (), str(path), 1)
        if unreadable:
            warn(f"Left out {len(unreadable):,} unreadable file(s). The first: {unreadable[0]}")

    return Documents(str(folder), ("id", "text"), ("text",), documents())


def some(names: Sequence[str]) -> str:
    """The first few, for a message."""
    return ", ".join(f'"{name}"' for name in names[:MAX_EXAMPLES]) + (" and more" if len(names) > MAX_EXAMPLES else "")
