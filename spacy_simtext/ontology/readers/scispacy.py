"""scispaCy knowledge bases, which have names, types and definitions, but no hierarchy."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from spacy_simtext.errors import file_error
from spacy_simtext.files.records import read_json_rows
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.codes import CUI
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release
from spacy_simtext.ontology.records import Records

FILES, START = r".*\.jsonl?", rb'"(canonical_name"|concept_id"[^{}]*"aliases")\s*:'
EXPECTED = 'an entity needs "concept_id" and "canonical_name" as texts, and "aliases" and "types" as lists.'


@ontology_reader("scispacy", recognises=lambda release: release.find(FILES, holding=START))
def read_knowledge_base(release: Release) -> Records:
    rows: dict[str, list[Sequence[Any]]] = defaultdict(list)
    with release.only(FILES, holding=START).open() as file:
        for line, entity in read_json_rows(file.lines(), file.name):
            code, name = entity.get("concept_id"), entity.get("canonical_name")
            aliases, types, definition = (
                entity.get("aliases") or [],
                entity.get("types") or [],
                entity.get("definition"),
            )
            if not (isinstance(code, str | int) and _are_texts(aliases, types, [name, definition or ""])):
                raise file_error(file.name, EXPECTED, line=line)
            id_ = f"UMLS:{code}" if CUI.fullmatch(str(code)) else str(code)
            rows["concepts"].append((id_, definition or None, True))
            rows["names"] += [(id_, name, "preferred"), *((id_, alias, "exact") for alias in aliases)]
            rows["types"] += [(id_, kind) for kind in types]
    return Records.from_rows([Source(release.name)], rows)


def _are_texts(*lists: Any) -> bool:
    return all(isinstance(values, list) and all(isinstance(value, str) for value in values) for values in lists)
