"""Chooses the names of the bundled ontology's concepts, above all among those that other sources lend."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np

from spacy_simtext.ontology.vectors import Vectors
from spacy_simtext.text.frequencies import bundled_counts
from spacy_simtext.text.traits import ADJECTIVE, GLUE
from spacy_simtext.text.words import read_words

Bag = tuple[int, ...]

# Synonyms that came to the lenders from SNOMED CT keep its tags, and those of ICD its wording.
CLASSIFIER_WORDING = re.compile(
    r"\((disorder|finding|morphologic abnormality)\)|\bNOS\b|\[|^other |, other|unspecified", re.IGNORECASE
)
MAX_LENT_LETTERS = 80
MIN_LOWER_CASE_LETTERS = 5
MIN_SHARE_OF_USES = 0.5
# The head comes last, or first if it is Latin.
TWO_WORDS = re.compile(r"(?P<latin_head>\w+(?:a|is|es)) \w+(?:is|us|um|a|ans)|[\w-]+(?<!a|s|m) (?P<head>\w{6,})")
MIN_SHORT_COSINE = 0.85
MAX_SHORT_SHARE = 0.01  # of the counted abstracts


@dataclass
class Concept:
    label: str
    synonyms: list[str]
    parents: list[str]
    types: set[str]
    lent: list[str] = field(default_factory=list)
    entry_terms: list[str] = field(default_factory=list)  # of the record's other concepts too, which are narrower
    aliases: list[str] = field(default_factory=list)
    xrefs: list[str] = field(default_factory=list)


def bags(names: Sequence[str], level: str = "lemma") -> list[Bag]:
    """The same for "Heart Attack" and "attacks, heart"."""
    words = read_words(names)
    hashes = (words.per_word(level) * (words.per_word("flags") & GLUE == 0)).tolist()
    return [tuple(sorted(filter(None, hashes[first:stop]))) for first, stop in pairwise(words.text_starts.tolist())]


def without_plain_words(concepts: dict[str, Concept]) -> dict[str, Concept]:
    """Leaves out trade names of supplementary chemicals that read as ordinary English, such as "Pain-Free"."""
    chemicals = {id_: c for id_, c in concepts.items() if id_.startswith("MESH:C") and "disease" not in c.types}
    names = [name for concept in chemicals.values() for name in (concept.label, *concept.synonyms) if " " not in name]
    words, counts = read_words(names), bundled_counts("form")
    is_common = counts.of(words.traits["form"]) > MAX_SHORT_SHARE * counts.n_texts
    n_rare = np.bincount(words.text_of_words(), ~is_common[words.spelling], len(names))
    plain = {name for name, n in zip(names, n_rare, strict=True) if not n}
    for concept in chemicals.values():
        concept.synonyms = [name for name in concept.synonyms if name not in plain]
    return {id_: concept for id_, concept in concepts.items() if id_ not in chemicals or concept.label not in plain}


def _short_names(label: str) -> list[str]:
    """A two-word label without its qualifier, if the rest is a rare noun that says as much: "tamponade", "angina"."""
    if not (match := TWO_WORDS.fullmatch(label)):
        return []
    short = (match["latin_head"] or match["head"]).lower()
    (traits,), counts = read_words([short]).traits, bundled_counts("stem")
    is_common = not match["latin_head"] and counts.of(traits["stem"][None])[0] > MAX_SHORT_SHARE * counts.n_texts
    vectors = Vectors.bundled().embed([short, label])
    return [] if is_common or traits["flags"] & ADJECTIVE or vectors[0] @ vectors[1] < MIN_SHORT_COSINE else [short]


def _course(name: str) -> frozenset[str]:
    return frozenset(re.findall("acute|chronic", name.lower()))


def name_rows(concepts: dict[str, Concept]) -> list[tuple[str, str, str]]:
    """Each concept's label and own names, then what is safe of its lent names and its further entry terms."""
    for id_, concept in concepts.items():
        concept.lent += _short_names(concept.label) if id_.startswith("MESH:D") and "disease" in concept.types else []
        if course := _course(concept.label):  # a lent name without it is broader
            concept.lent = [name for name in concept.lent if " " not in name or _course(name) == course]
    all_names = list({name for c in concepts.values() for name in (c.label, *c.synonyms, *c.lent, *c.entry_terms)})
    bag_of = dict(zip(all_names, bags(all_names), strict=True))

    def distinct(names: Iterable[str]) -> dict[Bag, str]:
        """One name for each bag of words: the linker itself reads plurals and inversions."""
        ordered = sorted(filter(None, names), key=lambda name: ", " in name)
        return {bag: name for bag, name in reversed({bag_of[name]: name for name in reversed(ordered)}.items()) if bag}

    own = {id_: distinct([concept.label, *concept.synonyms]) for id_, concept in concepts.items()}
    is_safe = _LentNameGuard(concepts, own)
    rows = []
    for id_, concept in concepts.items():
        rows += [(id_, concept.label, "preferred"), *((id_, name, "exact") for name in own[id_].values())]
        rows += [(id_, name, "related") for bag, name in distinct(concept.lent).items() if is_safe(id_, name, bag)]
    taken = {bag_of[name] for _, name, _ in rows}
    for id_, concept in concepts.items():
        new = {bag: name for bag, name in distinct(concept.entry_terms).items() if bag not in taken}
        rows += [(id_, name, "narrow") for bag, name in new.items() if is_safe(id_, name, bag)]
    return rows


class _LentNameGuard:
    """Lent names come without their scope, so some are broader than their concept, or belong to another."""

    def __init__(self, concepts: dict[str, Concept], own: dict[str, dict[Bag, str]]) -> None:
        self._taken = {bag for names in own.values() for bag in names}
        self._diseases_with: dict[int, list[tuple[str, Bag]]] = defaultdict(list)
        for id_, names in own.items():
            for bag in names if "disease" in concepts[id_].types and id_.startswith("MESH:D") else ():
                for word in set(bag):
                    self._diseases_with[word].append((id_, bag))

        @cache
        def ancestors(id_: str) -> frozenset[str]:
            found, waiting = set(), [id_]
            while waiting:
                if (current := waiting.pop()) not in found:
                    found.add(current)
                    waiting += concepts[current].parents
            return frozenset(found)

        self._ancestors = ancestors

    def __call__(self, id_: str, name: str, bag: Bag) -> bool:
        if bag in self._taken or len(name) > MAX_LENT_LETTERS or CLASSIFIER_WORDING.search(name):
            return False
        is_short = " " not in name and (len(name) < MIN_LOWER_CASE_LETTERS or not name[1:].islower())
        if is_short and not (id_.startswith("MESH:D") and not name[1:].islower()):
            return False  # the acronyms of rare diseases mostly stand for something else
        # Words that are part of diseases' names must mostly be part of this one's, or of those under it.
        users = {user for user, words in self._diseases_with.get(bag[0], ()) if set(bag) <= set(words)}
        return sum(id_ in self._ancestors(user) for user in users) >= MIN_SHARE_OF_USES * len(users)
