"""MeSH as NLM's XML: descriptors, and supplementary records as leaves under their headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from spacy_simtext.errors import file_error
from spacy_simtext.files.xml import elements
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release, ReleaseFile
from spacy_simtext.ontology.records import Records

# The first matching start of a tree number gives its semantic type.
TYPE_OF_TREE = {
    **dict.fromkeys(("D08", "D12.776"), "protein"),
    **dict.fromkeys(("D05", "D13.444", "D20", "D23", "D24", "D25", "D26", "D27"), "substance"),
    **{"A": "anatomy", "B": "organism", "C": "disease", "D": "chemical", "E": "procedure", "F03": "disease"},
    **{"F": "behavior", "G": "process", "M": "people", "N": "health care", "Z": "place", "": "other"},
}
TYPE_OF_CLASS = {"1": "chemical", "2": "procedure", "3": "disease", "4": "organism", "5": "people", "6": "anatomy"}
KIND_OF_RELATION = {"NRW": "narrow", "BRD": "broad", "REL": "related"}
OPPOSITE = {"NRW": "BRD", "BRD": "NRW"}
RECORDS = {"DescriptorRecord": "Descriptor", "SupplementalRecord": "SupplementalRecord"}


def type_of_tree(number: str) -> str:
    return next(kind for start, kind in TYPE_OF_TREE.items() if number.startswith(start))


def _mesh_files(release: Release) -> list[ReleaseFile]:
    return release.find(r".*\.xml|(desc|supp)\d*", holding=rb"<(Descriptor|Supplemental)RecordSet")


def _ascii_files(release: Release) -> list[ReleaseFile]:
    return release.find(r".*\.(bin|txt)", holding=rb"^\*NEWRECORD")


@ontology_reader("mesh", recognises=lambda release: _mesh_files(release) or _ascii_files(release), in_parts=True)
def read_mesh(release: Release) -> Records:
    if not (files := _mesh_files(release)):
        raise file_error(release.path, "this is not MeSH XML. Download descYYYY.xml, and suppYYYY.xml if you want it.")
    rows: dict[str, list[Sequence[Any]]] = defaultdict(list)
    owners, headings, skipped = {}, [], Counter[str]()
    for file in files:
        for record in _records(file):
            stem = RECORDS[record.tag]
            id_ = f"MESH:{_text(record, f'{stem}UI')}"
            note = _text(record, "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote") or _text(record, "Note")
            rows["concepts"].append((id_, note or None, True))
            rows["names"] += [(id_, _text(record, f"{stem}Name/String"), "preferred")]
            rows["names"] += [(id_, name, kind) for name, kind in _entry_terms(record)]
            if cui := _text(record, "ConceptList/Concept[@PreferredConceptYN='Y']/ConceptUMLSUI"):
                rows["xrefs"].append((id_, f"UMLS:{cui}"))
            for number in _texts(record, "TreeNumberList/TreeNumber"):
                owners[number] = id_
                rows["types"].append((id_, type_of_tree(number)))
            if kind := TYPE_OF_CLASS.get(record.get("SCRClass", "")):
                rows["types"].append((id_, kind))
            mapped = _texts(record, "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")
            headings += [(id_, f"MESH:{code.lstrip('*')}") for code in mapped]
            actions = _texts(
                record, "PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI"
            )
            rows["relations"] += [(id_, "pharmacological_action", f"MESH:{code}", 0) for code in actions]
    for number, id_ in owners.items():
        above = number.rpartition(".")[0]
        skipped["tree numbers whose parent is missing"] += bool(above) and above not in owners
        if above in owners and owners[above] != id_:
            rows["parents"].append((id_, owners[above]))
    rows["parents"] += headings
    year = re.search(r"(?:desc|supp)(\d{4})", files[0].name)
    return Records.from_rows([Source("MeSH", year[1] if year else "", "NLM terms and conditions")], rows, skipped)


def _records(file: ReleaseFile) -> Iterator[Element]:
    """Each record in turn, forgotten after use."""
    with file.open() as opened:
        for element in elements(opened):
            if element.tag in RECORDS:
                yield element
                element.clear()
                file.progress(f"Reading {file.name}", opened.share_read())


def _entry_terms(record: Element) -> Iterator[tuple[str, str]]:
    """A record's further concepts are narrower than, broader than or related to its preferred one."""
    preferred = _text(record, "ConceptList/Concept[@PreferredConceptYN='Y']/ConceptUI")
    relations: dict[str, str] = {}
    for relation in record.iterfind("ConceptList/Concept/ConceptRelationList/ConceptRelation"):
        name, first, second = (
            relation.get("RelationName", ""),
            _text(relation, "Concept1UI"),
            _text(relation, "Concept2UI"),
        )
        if second == preferred:
            relations.setdefault(first, OPPOSITE.get(name, name))
        else:
            relations.setdefault(second, name)
    for concept in record.iterfind("ConceptList/Concept"):
        kind = KIND_OF_RELATION.get(relations.get(_text(concept, "ConceptUI"), ""), "related")
        for name in _texts(concept, "TermList/Term/String"):
            yield name, "exact" if concept.get("PreferredConceptYN") != "N" else kind


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _texts(element: Element, path: str) -> list[str]:
    return [text for found in element.iterfind(path) if (text := (found.text or "").strip())]
