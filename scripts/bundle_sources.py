"""Reads the sources of the bundled ontology."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bundle_names import Concept

from spacy_simtext.ontology.readers.mesh import type_of_tree

# Codes of SNOMED CT and MedDRA are left to those who hold their licences.
XREF_PREFIXES = {"UMLS": "UMLS", "UMLS_CUI": "UMLS", "DOID": "DOID", "HP": "HP", "NCIT": "NCIT", "OMIM": "OMIM"}
XREF_PREFIXES |= {"Orphanet": "ORPHANET", "ICD10CM": "ICD10CM", "EFO": "EFO", "CHEBI": "CHEBI"}
# Of the supplementary chemicals, names that running text would use: a few words, or a development code.
SHORT_NAME = re.compile(r"(\d(,\d)?-)?[A-Za-z][A-Za-z-]{2,29}( [A-Za-z]{1,15}){0,2}|[A-Z]{1,4}[ -]?\d{3,6}")
# Of the supplementary proteins, those with a drug's name: "pembrolizumab", "insulin degludec".
BIOLOGIC = re.compile(
    r"([a-z]{3,}(mab|cept|tide|leucel|kinra|leukin|stim|poetin|plase|cog)|insulin|peg[a-z]{6,})( [a-z]{4,}(-\d[ab])?)?"
)
# WordNet's lexicographer files for artifacts (drugs among them), the body, states and substances.
TYPES_OF_WORDNET_FILE = {
    "06": {"chemical", "substance"},
    "08": {"anatomy"},
    "26": {"disease"},
    "27": {"chemical", "substance"},
}


def table(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n") if line]


def read_mesh(resources: Path) -> dict[str, Concept]:
    rows = table(resources / "mesh_id_label_mappings.tsv")
    owner = {tree: f"MESH:{row[0]}" for row in rows for tree in row[3].split("|")}
    concepts = {}
    for code, label, synonyms, trees, *_ in rows:
        numbers = trees.split("|")
        parents = [owner[tree.rpartition(".")[0]] for tree in numbers if "." in tree]
        types = set(map(type_of_tree, numbers))
        types -= {"chemical"} if "protein" in types else set()
        concepts[f"MESH:{code}"] = Concept(
            label, synonyms.split("|"), [p for p in parents if p != f"MESH:{code}"], types
        )
    for code, label, synonyms, headings, *_ in table(resources / "mesh_supp_id_label_mappings.tsv"):
        parents = [parent for heading in headings.split(",") if (parent := f"MESH:{heading.lstrip('*')}") in concepts]
        types = {kind for parent in parents for kind in concepts[parent].types}
        if "disease" in types:
            concepts[f"MESH:{code}"] = Concept(label, synonyms.split("|"), parents, {"disease"})
        elif ("chemical" in types and SHORT_NAME.fullmatch(label)) or (
            "protein" in types and BIOLOGIC.fullmatch(label)
        ):
            short = [name for name in synonyms.split("|") if SHORT_NAME.fullmatch(name)]
            concepts[f"MESH:{code}"] = Concept(label, short, parents, types & {"protein"} or {"chemical"})
    return concepts


def read_terms(path: Path, prefix: str) -> dict[str, dict[str, Any]]:
    terms = json.loads(path.read_text(encoding="utf-8"))
    return {f"{prefix}:{term['id'].rpartition(':')[2]}": term for term in terms}


def xrefs_of(term: dict[str, Any], prefixes: dict[str, str]) -> list[str]:
    xrefs = term.get("xrefs", [])
    return [f"{prefixes[x['namespace']]}:{x['id']}" for x in xrefs if x["namespace"] in prefixes]


def names_of(term: dict[str, Any]) -> list[str]:
    """Without a closing acronym, as in "chronic myelogenous leukemia (CML)": the linker reads that itself."""
    return [re.sub(r" \([A-Z][A-Z0-9]+\)$", "", name) for name in (term["name"], *term.get("synonyms", []))]


def _wordnet_entries(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text(encoding="ascii").splitlines() if line[0] != " "]


def _synset_words(entry: list[str]) -> list[str]:
    return entry[4 : 4 + 2 * int(entry[3], 16) : 2]


def read_wordnet_words(folder: Path) -> set[str]:
    """Those that are written in lower case."""
    entries = (entry for path in folder.glob("data.*") for entry in _wordnet_entries(path))
    return {word for entry in entries for word in _synset_words(entry) if word.isalpha() and word.islower()}


def read_wordnet(folder: Path) -> Iterator[tuple[set[str], list[str]]]:
    """Each synset's possible semantic types, and the words whose most common sense it is."""
    first_sense = {fields[0]: fields[-int(fields[2])] for fields in _wordnet_entries(folder / "index.noun")}
    for entry in _wordnet_entries(folder / "data.noun"):
        offset, file = entry[:2]
        words = [word.replace("_", " ") for word in _synset_words(entry) if first_sense[word.lower()] == offset]
        if file in TYPES_OF_WORDNET_FILE and len(words) > 1:
            yield TYPES_OF_WORDNET_FILE[file], words


def read_abstracts(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [f"{record['title']} {record['text']}" for record in map(json.loads, lines)]
