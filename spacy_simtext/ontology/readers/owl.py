"""OWL as RDF/XML or OWL/XML.

Only owlready2's parsers are used, never its `load`, which downloads imports and runs modules that the file names.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from xml.parsers.expat import ExpatError

from spacy_simtext.errors import file_error, require, warn
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.codes import curie
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release, ReleaseFile
from spacy_simtext.ontology.readers.terms import PROPERTIES, TOP_CLASSES, Term, last_part, term_records
from spacy_simtext.ontology.records import Records

FILES, XML_ROOT = r".*\.(owl|owx|rdf|ttl|ofn|omn|xml)", rb"<(\w+:)?(RDF|Ontology)\b"
STRUCTURE = frozenset(
    "type subClassOf equivalentClass intersectionOf someValuesFrom onProperty first rest".split()
    + "imports versionIRI versionInfo license".split()
)
# SNOMED CT wraps each role group in this property.
ROLE_GROUP = "http://snomed.info/id/609096000"


def _is_owl(release: Release) -> bool:
    return bool(release.find(r".*\.(owl|owx|rdf|ttl|ofn|omn)") or release.find(r".*\.xml", holding=XML_ROOT))


@ontology_reader("owl", recognises=_is_owl)
def read_owl(release: Release, *, language: str = "en") -> Records:
    """Texts tagged with another `language` are left out, except as the label of a class that has no other."""
    graph = _Graph(release.only(FILES), language.lower().partition("-")[0])
    classes = [node for node in graph.nodes if not _is_blank(node) and graph.is_class(node)]
    terms = [_term(graph, node) for node in classes if curie(node) not in TOP_CLASSES]
    about = next((node for node in graph.nodes if "Ontology" in map(last_part, graph.values(node, "type"))), "")
    if imports := graph.values(about, "imports"):
        message = (
            f"Imports are not followed: {', '.join(imports[:3])}. Build from those files too, or from a merged one."
        )
        warn(message)
    version = graph.value(about, "versionInfo") or graph.value(about, "versionIRI")
    properties = {name: graph.value(name, "label") for name in {name for term in terms for name, _ in term.relations}}
    records = term_records(Source(release.name, version, graph.value(about, "license")), terms, properties)
    records.skipped["texts in other languages"] = graph.n_foreign
    return records


class _Graph:
    """The triples that matter, by subject and by the last part of the predicate."""

    def __init__(self, file: ReleaseFile, language: str) -> None:
        self.nodes: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self.foreign_labels: dict[str, str] = {}
        self.n_foreign, self._language, self._last_part = 0, language, cache(last_part)
        if not (root := re.search(XML_ROOT, file.head)):
            cause = "this is not OWL in XML. Convert it to RDF/XML, for example with Protégé or `robot convert`."
            raise file_error(file.path, cause)
        module = "rdfxml_2_ntriples" if root[2] == b"RDF" else "owlxml_2_ntriples"
        parse = require(f"owlready2.{module}", extra="owl").parse
        with file.open() as opened:
            try:
                parse(opened.data, on_prepare_obj=self._add, on_prepare_data=self._add_text)
            except require("owlready2", extra="owl").OwlReadyOntologyParsingError as error:
                line = error.__cause__.lineno if isinstance(error.__cause__, ExpatError) else None
                cause = f"this OWL file is cut off or damaged ({error.__cause__ or error})."
                raise file_error(opened.name, cause, line=line) from error

    def _add(self, subject: str, predicate: str, value: str) -> None:
        name = self._last_part(predicate)
        if name in STRUCTURE or name in PROPERTIES:
            self.nodes[subject].setdefault(name, []).append(value)

    def _add_text(self, subject: str, predicate: str, value: object, datatype: str) -> None:
        if datatype[:1] == "@" and datatype[1:].lower().partition("-")[0] not in ("", self._language):
            self.n_foreign += 1
            if self._last_part(predicate) in ("label", "prefLabel"):
                self.foreign_labels.setdefault(subject, str(value))
        else:
            self._add(subject, predicate, str(value))

    def values(self, node: str, name: str) -> list[str]:
        return self.nodes[node].get(name, []) if node in self.nodes else []

    def value(self, node: str, name: str) -> str:
        return next(iter(self.values(node, name)), "")

    def is_class(self, node: str) -> bool:
        return "subClassOf" in self.nodes[node] or "Class" in map(self._last_part, self.values(node, "type"))

    def classes_in(self, expression: str) -> Iterator[tuple[str | None, str]]:
        """The named classes in intersections and existential restrictions, each with the nearest property around it."""
        waiting: list[tuple[str | None, str]] = [(None, expression)]
        seen = set()
        while waiting:
            role, node = waiting.pop()
            if not _is_blank(node):
                if not node.endswith("#nil") and curie(node) not in TOP_CLASSES:
                    yield role, curie(node)
            elif node not in seen:
                seen.add(node)
                waiting += [
                    (role, part) for name in ("rest", "first", "intersectionOf") for part in self.values(node, name)
                ]
                waiting += [(self.value(node, "onProperty"), filler) for filler in self.values(node, "someValuesFrom")]


def _term(graph: _Graph, node: str) -> Term:
    term = Term(curie(node))
    for annotation, values in sorted(graph.nodes[node].items(), key=lambda item: item[0] != "prefLabel"):
        for value in values:
            term.annotate(annotation, value)
    if not any(kind == "preferred" for _, kind in term.names) and (
        label := graph.foreign_labels.get(node) or _spelled_out(node)
    ):
        term.annotate("label", label)
    for axiom in ("subClassOf", "equivalentClass"):
        for expression in graph.values(node, axiom):
            if axiom == "equivalentClass" and not _is_blank(expression):
                term.xrefs.append(curie(expression))
                continue
            is_definition = axiom == "equivalentClass" or bool(graph.values(expression, "intersectionOf"))
            for role, found in graph.classes_in(expression):
                if role is None and axiom == "subClassOf":
                    term.parents.append(found)
                if role is not None and role != ROLE_GROUP:
                    term.relations.append((role, found))
                if is_definition:
                    (term.genera if role is None else term.parts).append(found)
    return term


def _spelled_out(iri: str) -> str | None:
    """An ontology made by hand may name its classes in their IRIs alone: "HeartAttack" or "Heart_attack"."""
    name = last_part(iri)
    return None if re.search(r"\d{3}", name) else re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)


def _is_blank(node: str) -> bool:
    return node.startswith("_")
