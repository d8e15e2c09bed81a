"""OBO Graphs JSON."""

import json
from collections.abc import Iterator
from typing import Any

from polars.exceptions import ComputeError

from spacy_simtext.errors import file_error
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.codes import curie
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release
from spacy_simtext.ontology.readers.terms import Term, last_part, term_records
from spacy_simtext.ontology.records import Records

FILES, START = r".*\.json", rb'"graphs"\s*:'
IS_A = frozenset({"is_a", "rdfs:subClassOf", "http://www.w3.org/2000/01/rdf-schema#subClassOf"})


@ontology_reader("obographs", recognises=lambda release: release.find(FILES, holding=START))
def read_obographs(release: Release) -> Records:
    with release.only(FILES, holding=START).open() as file:
        try:
            document = json.loads(file.data.read())
        except json.JSONDecodeError as error:
            raise file_error(file.name, f"this JSON is cut off or damaged ({error.msg}).", line=error.lineno) from error
        except (ValueError, RecursionError) as error:
            raise file_error(file.name, f"this JSON is cut off or damaged ({error}).") from error
    try:
        return _records(release.name, document["graphs"])
    except (KeyError, TypeError, AttributeError, IndexError, ComputeError) as error:
        raise file_error(file.name, f"this is not OBO Graphs JSON ({type(error).__name__}: {error}).") from error


def _records(name: str, graphs: list[dict[str, Any]]) -> Records:
    terms, property_labels = {}, {}
    for node in _listed(graphs, "nodes"):
        if node.get("type") == "PROPERTY":
            property_labels[node["id"]] = node.get("lbl", "")
        elif node.get("type") == "CLASS" or ("type" not in node and "lbl" in node):
            terms[node["id"]] = _term(node)
    for edge in _listed(graphs, "edges"):
        if term := terms.get(edge["sub"]):
            if edge["pred"] in IS_A:
                term.add_parent(curie(edge["obj"]))
            else:
                term.relations.append((edge["pred"], curie(edge["obj"])))
    for axiom in _listed(graphs, "logicalDefinitionAxioms"):
        if term := terms.get(axiom["definedClassId"]):
            term.genera += map(curie, axiom.get("genusIds") or ())
            # What the format cannot express is written as null.
            for restriction in _listed([axiom], "restrictions"):
                if filler := restriction.get("fillerId"):
                    term.parts.append(curie(filler))
                    term.relations.append((restriction["propertyId"], curie(filler)))
    meta = graphs[0].get("meta") or {}
    about = {last_part(entry["pred"]): entry["val"] for entry in _listed([meta], "basicPropertyValues")}
    source = Source(name, str(about.get("versionInfo") or meta.get("version") or ""), str(about.get("license") or ""))
    return term_records(source, terms.values(), property_labels)


def _term(node: dict[str, Any]) -> Term:
    meta = node.get("meta") or {}
    term = Term(curie(node["id"]), (meta.get("definition") or {}).get("val"), bool(meta.get("deprecated")))
    if label := node.get("lbl"):
        term.annotate("label", label)
    for entry in (*_listed([meta], "synonyms"), *_listed([meta], "basicPropertyValues")):
        term.annotate(last_part(entry.get("pred", "hasRelatedSynonym")), entry.get("val", ""))
    term.xrefs += [xref["val"] for xref in _listed([meta], "xrefs")]
    return term


def _listed(holders: list[dict[str, Any]], key: str) -> Iterator[dict[str, Any]]:
    return (entry for holder in holders for entry in holder.get(key) or () if entry)
