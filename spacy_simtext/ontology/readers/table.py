"""A plain table with a row for each concept: id, name and, if there are any, synonyms, parents and more."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from spacy_simtext.errors import warn
from spacy_simtext.files.columns import Wanted
from spacy_simtext.files.tables import Table, open_stream
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.codes import cross_reference
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release
from spacy_simtext.ontology.records import Records

FILES = r".*\.(csv|tsv|tab|xlsx|xls|ods|jsonl|parquet)"
ID = ("id", "concept id", "class id", "term id", "code", "concept", "cui", "curie")
NAME = ("name", "label", "term", "preferred label", "preferred name", "preferred term", "concept name")
OPTIONAL = {
    "synonyms": ("synonyms", "synonym", "aliases", "alias"),
    "parents": ("parents", "parent", "parent ids", "parent id", "parent code", "is a", "broader"),
    "definition": ("definition", "definitions", "description"),
    "types": ("types", "type", "semantic types", "semantic type"),
    "xrefs": ("xrefs", "xref", "cross references", "cui", "cuis"),
    "aliases": ("alt ids", "alt id"),
    "obsolete": ("obsolete", "is obsolete", "deprecated"),
    "replaced by": ("replaced by", "replacement"),
}
TRUE = frozenset({"true", "yes", "y", "1", "x"})


@ontology_reader("table", recognises=lambda release: release.is_one_file or release.find(FILES))
def read_concept_table(release: Release, *, columns: Sequence[str] = (), sheet: str | None = None) -> Records:
    """`columns` name the id and the name column. Rows with the same id add to one concept."""
    with release.only(FILES).open() as file:
        table = open_stream(file, Wanted((ID, NAME), tuple(columns)), sheet=sheet, header=True).read()
    found = {role: table.find(*names) for role, names in OPTIONAL.items()}
    lists = {role: _lists(table, column) for role, column in found.items() if role != "definition"}
    definitions = table.texts(found["definition"]) if found["definition"] else [""] * len(table)
    ids, names = table.texts(table.selected[0]), table.texts(table.selected[1])
    parents = _Parents(ids, names)
    rows: dict[str, list[Sequence[Any]]] = defaultdict(list)
    concepts: dict[str, str] = {}
    for at, (id_, name) in enumerate(zip(ids, names, strict=True)):
        if not id_:
            raise table.error(at, f'this row has no "{table.selected[0]}". Give every concept an id.')
        if TRUE.intersection(map(str.lower, lists["obsolete"][at])):
            rows["retired"].append((id_, next(iter(lists["replaced by"][at]), None)))
            continue
        rows["names"] += [(id_, name, "exact" if id_ in concepts else "preferred")]
        rows["names"] += [(id_, synonym, "exact") for synonym in lists["synonyms"][at]]
        rows["parents"] += [(id_, parent) for cell in lists["parents"][at] for parent in parents.named(cell)]
        rows["xrefs"] += [(id_, cross_reference(xref) or xref) for xref in lists["xrefs"][at]]
        for role in ("types", "aliases"):
            rows[role] += [(id_, value) for value in lists[role][at]]
        concepts[id_] = concepts.get(id_) or definitions[at]
    if nameless := concepts.keys() - {id_ for id_, name, _ in rows["names"] if name}:
        cause = f'{len(nameless):,} concepts, such as "{min(nameless)}", have no name, so their ids stand in.'
        warn(f"{table.source}: {cause}")
    rows["concepts"] = [(id_, definition or None, True) for id_, definition in concepts.items()]
    unused = [column for column in table.columns if column not in (*table.selected, *found.values())]
    skipped = {f'rows of the column "{column}", whose name is not a known one': len(table) for column in unused}
    return Records.from_rows([Source(release.name)], rows, skipped | {"obsolete concepts": len(rows["retired"])})


class _Parents:
    """People give a parent by its id or by its name, and also put commas between several."""

    def __init__(self, ids: list[str], names: list[str]) -> None:
        owners = defaultdict(set)
        for id_, name in zip(ids, names, strict=True):
            owners[name.casefold()].add(id_)
        self._ids = set(ids)
        self._by_name = {name: found.pop() for name, found in owners.items() if len(found) == 1}

    def named(self, cell: str) -> list[str]:
        if cell in self._ids:
            return [cell]
        if cell.removesuffix(".0") in self._ids:  # as pandas writes a column of numbers that has gaps
            return [cell.removesuffix(".0")]
        if cell.casefold() in self._by_name:
            return [self._by_name[cell.casefold()]]
        parts = [part.strip() for part in cell.split("," if "," in cell else None) if part.strip()]
        if len(parts) > 1 and ("," in cell or self._ids.intersection(parts)):
            return [parent for part in parts for parent in self.named(part)]
        return [cell]


def _lists(table: Table, column: str | None) -> list[list[str]]:
    """A column's cells, each split at line ends and at `|` or, in a column without any, at `;`."""
    cells = [row.get(column) for row in table.rows] if column else [None] * len(table)
    separator = "|" if any(isinstance(cell, str) and "|" in cell for cell in cells) else ";"
    lists = []
    for cell in cells:
        if not isinstance(cell, list):
            cell = [] if cell is None else str(cell).replace("\n", separator).split(separator)
        lists.append([text for value in cell if value is not None and (text := str(value).strip())])
    return lists
