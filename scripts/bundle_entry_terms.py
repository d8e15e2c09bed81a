"""Adds all the entry terms of MeSH's diseases, which also correct the names that other sources lend."""

import bz2
import pickle
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from bundle_names import MAX_SHORT_SHARE, Bag, Concept, bags

from spacy_simtext.text.frequencies import bundled_counts
from spacy_simtext.text.traits import ADJECTIVE
from spacy_simtext.text.words import read_words


class _PlainData(pickle.Unpickler):
    """Reads strings, lists and dicts, and runs no code."""

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"{module}.{name} is no plain data")


def add_entry_terms(concepts: dict[str, Concept], path: Path) -> None:
    """The copy at `path` is in lower case and has wrong ids, so its records are found by label."""
    with bz2.open(path) as file:
        labels_of = _PlainData(file).load()["disease_variant_to_canonical"]
    diseases = {
        c.label.lower(): id_ for id_, c in concepts.items() if id_.startswith("MESH:D") and "disease" in c.types
    }
    terms_of = defaultdict(list)
    # Of a term's forms the first is kept, so plurals come last.
    for term in sorted(labels_of, key=lambda term: (len(term), term.endswith("es"), term)):
        for label in diseases.keys() & labels_of[term]:
            terms_of[diseases[label]].append(term)

    owners: dict[Bag, set[str]] = defaultdict(set)
    for id_, terms in terms_of.items():
        concepts[id_].entry_terms = _without_plain_words(_without_cut_words(terms))
        for bag in bags(concepts[id_].entry_terms):
            owners[bag].add(id_)
    for id_, concept in concepts.items():
        if concept.lent and id_.startswith("MESH:D"):
            named = zip(concept.lent, bags(concept.lent), strict=True)
            concept.lent = [name for name, bag in named if id_ in owners.get(bag, [id_])]


def _without_cut_words(terms: list[str]) -> list[str]:
    """The copy has a few terms in two pieces, as "re" and "lapsing"."""
    counts = Counter(word for term in terms for word in set(re.findall(r"[a-z]+", term)))
    cut = {
        word
        for word, count in counts.items()
        if count == 1 and any(other != word + "s" and other != word and word in other for other in counts)
    }
    return [term for term in terms if term not in cut]


def _without_plain_words(terms: list[str]) -> list[str]:
    """Alone, "strains" and "spastic" mostly mean something else."""
    words, counts = read_words(terms), bundled_counts("stem")
    traits = words.traits[words.spelling[words.text_starts[:-1].clip(max=len(words.spelling) - 1)]]
    is_plain = (counts.of(traits["stem"]) > MAX_SHORT_SHARE * counts.n_texts) | (traits["flags"] & ADJECTIVE > 0)
    return [term for term, plain in zip(terms, is_plain, strict=True) if not (plain and term.isalpha())]
