"""Judged collections in the BEIR layout: corpus.jsonl, queries.jsonl, and qrels.tsv or qrels/SPLIT.tsv."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy_simtext.errors import file_error, unknown_choice, warn
from spacy_simtext.files.columns import ID, TEXT
from spacy_simtext.files.tables import read_table
from spacy_simtext.files.text import Location

SUFFIXES = (".jsonl", ".tsv", ".csv", ".parquet", ".xlsx")
JUDGEMENT = (("query-id", "qid"), ("corpus-id", "doc-id"), ("score", "relevance"))


@dataclass(frozen=True, slots=True)
class Collection:
    """Texts by id, and `judgements[query][document]`, a grade that is above 0 if the document is relevant.

    A document's text starts with its title. Only judged queries are kept. A judged document may be missing.
    """

    documents: Mapping[str, str]
    queries: Mapping[str, str]
    judgements: Mapping[str, Mapping[str, float]]
    files: tuple[Path, ...] = ()

    def with_queries(self, ids: Sequence[str]) -> "Collection":
        for id in ids:
            if id not in self.queries:
                raise unknown_choice("judged query", id, self.queries)
        queries = {id: self.queries[id] for id in ids}
        return replace(self, queries=queries, judgements={id: self.judgements[id] for id in ids})


def read_beir(folder: Location, *, split: str | None = None) -> Collection:
    """Read a collection whose files may be gzipped. Of several splits, the default is "test"."""
    folder = Path(folder)
    if not folder.is_dir():
        raise file_error(folder, "expected a folder that holds corpus.jsonl, queries.jsonl and qrels.tsv.")
    files = (_file(folder, "corpus"), _file(folder, "queries"), _judgements_file(folder, split))
    documents, queries = _texts(files[0]), _texts(files[1])
    table = read_table(files[2], *JUDGEMENT, columns=None)
    query, document, grade = table.selected
    judgements: dict[str, dict[str, float]] = {}
    rows = zip(table.texts(query), table.texts(document), table.numbers(grade), strict=True)
    n_missing = 0
    for position, (query, document, value) in enumerate(rows):
        if query not in queries:
            raise table.error(position, f'{files[1].name} has no query "{query[:60]}".')
        judgements.setdefault(query, {})[document] = value
        n_missing += document not in documents
    if n_missing == len(table):
        raise file_error(table.source, f"this judges no document of {files[0].name}.")
    if n_missing:
        warn(f"{table.source}: {n_missing:,} judgements name documents that {files[0].name} lacks.")
    if empty := [id for id in judgements if not queries[id]]:
        warn(f'{files[1]}: {len(empty):,} judged queries, such as "{empty[0]}", have no text, and so score 0.')
    return Collection(documents, {id: text for id, text in queries.items() if id in judgements}, judgements, files)


def _file(folder: Path, stem: str) -> Path:
    present = {path.name.lower(): path for path in folder.iterdir()}
    for name in (f"{stem}{suffix}{zipped}" for suffix in SUFFIXES for zipped in ("", ".gz")):
        if name in present:
            return present[name]
    raise file_error(folder, f"there is no {stem}{'.tsv' if stem == 'qrels' else '.jsonl'} here.")


def _judgements_file(folder: Path, split: str | None) -> Path:
    if not (folder / "qrels").is_dir():
        if split:
            raise file_error(folder, f'there is no folder qrels/ to take the split "{split}" from.')
        return _file(folder, "qrels")
    splits = {path.name.partition(".")[0]: path for path in (folder / "qrels").glob("[!.]*")}
    split = split or (next(iter(splits)) if len(splits) == 1 else "test")
    if split not in splits:
        raise unknown_choice("split", split, splits)
    return splits[split]


def _texts(path: Path) -> dict[str, str]:
    table = read_table(path, TEXT, ID, columns=None)
    texts: dict[str, str] = {}
    for position, (id, text) in enumerate(zip(table.texts(table.selected[1]), table.titled_texts(), strict=True)):
        if texts.setdefault(id, text) != text:
            raise table.error(position, f'the id "{id}" is used for two different texts.')
    return texts
