"""Rebuilds all of spacy_simtext/data/terms but rules.toml, from WordNet 3.0 and MeSH's own names.

Usage, after build_ontology.py and count_frequencies.py:
    apt-get install wordnet-base wordnet-sense-index && pip install ".[wordnet]"
    python scripts/build_term_lexicon.py /usr/share/wordnet
"""

import re
import sys
import textwrap
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.ontology.readers.wordnet import open_wordnet
from spacy_simtext.storage import ArrayFolder
from spacy_simtext.terms.exchanges import SYNONYM, Pair
from spacy_simtext.terms.grammar import DATA, LATIN, ORGANISM, Grammar, lemma_of
from spacy_simtext.terms.induction import exact_names, induce_pairs, synonym_classes
from spacy_simtext.terms.parsing import parse_term
from spacy_simtext.terms.resources import MESH_SYNONYMS
from spacy_simtext.terms.wordnet import CONDITIONS, ORGANS, draw_pairs, false_friends, senses_under
from spacy_simtext.text.derivation import derive
from spacy_simtext.text.frequencies import bundled_counts
from spacy_simtext.text.scanning import hash_strings

MADE_BY = "# Made by scripts/build_term_lexicon.py"
MICROBE_ROOTS = ("MESH:D001419", "MESH:D005658", "MESH:D014780")  # bacteria, fungi, viruses
ADJECTIVE_ENDINGS = ("al", "ic", "ous", "ive", "ary", "ory", "ar", "ed", "ile", "oid", "ior", "ine")


def mesh_words(mesh: Ontology) -> tuple[Counter[str], dict[str, set[str]]]:
    """How many of MeSH's names hold each word, and the words that are a whole name, by class."""
    counts: Counter[str] = Counter()
    classes = defaultdict(set)
    ids, microbes = list(mesh), mesh.store.under(mesh.rows(MICROBE_ROOTS))
    for row, names in exact_names(mesh):
        concept = ids[row]
        types = set(mesh.semantic_types(concept)) if concept.startswith("MESH:D") else set()
        for name in names:
            words = [lemma_of(word) for word in re.findall(r"[^\W\d_]{3,}", name)]
            counts.update(words)
            if name.isalpha() and not name.isupper() and types:
                kind = "anatomy" if "anatomy" in types else "condition" if "disease" in types else "noun"
                classes["organism" if microbes[row] else kind].update(words)
    return counts, classes


def wordnet_class(wordnet: Any, name: str, organs: set[Any], conditions: set[Any]) -> str | None:
    nouns, adjectives = wordnet.lemmas(name, "n"), wordnet.lemmas(name, "a")
    if adjectives:
        is_commoner = sum(lemma.count() for lemma in adjectives) > sum(lemma.count() for lemma in nouns)
        if not nouns or is_commoner or name.endswith(ADJECTIVE_ENDINGS):
            return "adjective"
    senses = [lemma.synset() for lemma in nouns if lemma.name().islower()]
    for sense in senses[:3]:
        if sense in organs:
            return "anatomy"
        if sense in conditions:
            return "condition"
    return "noun" if senses else None


def word_classes(wordnet: Any, in_mesh: Counter[str], mesh_classes: dict[str, set[str]]) -> dict[str, list[str]]:
    """The class of each word that MeSH or medical abstracts use, where its ending would not tell."""
    organs, conditions = senses_under(wordnet, ORGANS), senses_under(wordnet, CONDITIONS)
    names = sorted({name for pos in "na" for name in wordnet.all_lemma_names(pos) if name.isalpha() and len(name) > 2})
    in_abstracts = np.minimum(*(bundled_counts(level).of(hash_strings(names)) for level in ("lower_case", "form")))
    classes = {}
    for name, count in zip(names, in_abstracts, strict=True):
        lemma = lemma_of(name)
        is_own_lemma = lemma == name or not wordnet.lemmas(lemma)
        kind = wordnet_class(wordnet, name, organs, conditions) if is_own_lemma else None
        if kind and (count or lemma in in_mesh or (kind == "noun" and derive(lemma).is_adjective)):
            classes[lemma] = kind
    for kind in ("noun", "organism", "anatomy", "condition"):
        for lemma in mesh_classes[kind]:
            if classes.get(lemma) in (None, "noun") or (kind == "condition" and classes[lemma] == "anatomy"):
                classes[lemma] = kind
    misleading = tuple(end for key in ("latin", "latin_after_condition", "adjectives") for end in Grammar().lists[key])
    by_class = defaultdict(list)
    for lemma, kind in sorted(classes.items()):
        if kind != "noun" or (derive(lemma).is_adjective and not lemma.endswith("ing")) or lemma.endswith(misleading):
            by_class[kind].append(lemma)
    return by_class


def disease_names(mesh: Ontology) -> dict[str, str]:
    ids = list(mesh)
    return {
        name.lower(): ids[row]
        for row, names in exact_names(mesh)
        if ids[row].startswith("MESH:D") and "disease" in mesh.semantic_types(ids[row])
        for name in names
    }


def idioms(mesh: Ontology, diseases: dict[str, str]) -> list[Pair]:
    """Latin names whose first word names a disease that MeSH keeps apart: "retinitis pigmentosa", "retinitis"."""
    pairs = []
    for name, concept in diseases.items():
        head, *rest = name.split()
        term = parse_term(name)
        is_latin = len(rest) == 1 and term.head == head and term.flags & (LATIN | ORGANISM)
        if is_latin and head in diseases and diseases[head] not in mesh.ancestors(concept):
            pairs.append((name, head))
    return sorted(pairs)


def write_pairs(name: str, source: str, pairs: dict[str, list[Pair]]) -> None:
    lines = [f"{kind}\t{a}\t{b}" for kind, listed in pairs.items() for a, b in listed]
    (DATA / name).write_text("\n".join([f"{MADE_BY} from {source}.", *lines, ""]), encoding="utf-8")
    print(name, {kind: len(listed) for kind, listed in pairs.items()})


def main(folder: Path) -> None:
    wordnet, mesh = open_wordnet(folder), Ontology.load()
    in_mesh, mesh_classes = mesh_words(mesh)
    lines = [f"{MADE_BY} from WordNet 3.0 and MeSH."]
    for kind, lemmas in sorted(word_classes(wordnet, in_mesh, mesh_classes).items()):
        lines += [f"[{kind}]", *textwrap.wrap(" ".join(lemmas), 120)]
    (DATA / "word-classes.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")

    def is_used(phrase: str) -> bool:
        return all(word in in_mesh for word in phrase.split())

    pairs = draw_pairs(wordnet, medical_only=True) | {"never": false_friends(wordnet)}
    pairs = {kind: [(a, b) for a, b in listed if is_used(a) and is_used(b)] for kind, listed in pairs.items()}
    # WordNet is loose in places: it has "adenomyosis" for "endometriosis".
    named = {" ".join(map(lemma_of, name.split())): row for row, names in exact_names(mesh) for name in names}
    pairs[SYNONYM] = [(a, b) for a, b in pairs[SYNONYM] if len({named[side] for side in (a, b) if side in named}) < 2]
    write_pairs("wordnet-pairs.tsv", "WordNet 3.0 (Copyright 2006 by Princeton University)", pairs)
    pairs = induce_pairs(mesh, Grammar()) | {"not_a": idioms(mesh, disease_names(mesh))}
    write_pairs("mesh-pairs.tsv", "the names of MeSH 2024", pairs)
    classes = synonym_classes(mesh, Grammar())._asdict()
    ArrayFolder.write(MESH_SYNONYMS, classes, kind="synonyms", version=1, details={})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
