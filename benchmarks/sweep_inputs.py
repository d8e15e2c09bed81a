"""Inputs of any size for the sweep. Texts are real sentences in new company, so no setting was tuned on them."""

import json
import random
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from concept_measures import Hpo3
from duplicates import generated
from shared import abstracts

from spacy_simtext import Ontology

Rows = Iterable[dict]


class Inputs:
    """Each public method gives `n` rows."""

    def __init__(self, data: Path, seed: str) -> None:
        self._data, self._random, self._abstracts = data, random.Random(seed), abstracts(data)
        self._sentences = [f"{part}." for text in self._abstracts for part in text.split(". ") if part.count(" ") > 6]

    def _text(self, n_sentences: int) -> str:
        return " ".join(self._random.choices(self._sentences, k=n_sentences))

    def _ontology(self, name: str) -> Ontology:
        return Ontology.load(self._data / "ontologies" / name)

    @cached_property
    def _hpo_ids(self) -> list[str]:
        """Those that the release which the peer bundles has too."""
        return sorted(set(Hpo3().terms).intersection(self._ontology("hp.obo.gz")))

    def sentences(self, n: int) -> Rows:
        return ({"text": self._text(1)} for _ in range(n))

    def abstracts(self, n: int) -> Rows:
        return ({"text": self._text(8)} for _ in range(n))

    def pairs(self, n: int) -> Rows:
        return ({"text1": self._text(1), "text2": self._text(1), "score": self._random.random()} for _ in range(n))

    def long_pair(self, n: int) -> Rows:
        """One pair of texts of `n` sentences."""
        return [{"text1": self._text(n), "text2": self._text(n)}]

    def citations(self, n: int) -> Rows:
        return generated(self._abstracts, n)

    def terms(self, n: int) -> Rows:
        sources = map(self._ontology, ("ncit-disease.json.gz", "hp.obo.gz"))
        names = {name.lower(): name for ontology in sources for id_ in ontology for name in ontology.names(id_)}
        return ({"term": name} for name in self._random.sample(sorted(names.values()), n))

    def ids(self, n: int) -> Rows:
        ids = self._hpo_ids
        return ({"id1": self._random.choice(ids), "id2": self._random.choice(ids)} for _ in range(n))

    def obo(self, n: int) -> Iterable[str]:
        """The stanzas of an ontology in which each concept has about four children."""
        yield "format-version: 1.2\nontology: sweep\n"
        for number, row in enumerate(self.terms(n)):
            parent = f"is_a: X:{self._random.randint(number // 8, number // 3)}\n" if number else ""
            name = "".join(letter for letter in row["term"] if letter.isalnum() or letter == " ")
            yield f'[Term]\nid: X:{number}\nname: {name}\nsynonym: "{name}, type A" EXACT []\n{parent}'


def write_inputs(data: Path, wanted: list[tuple[str, int, Path]]) -> None:
    """Each is a kind, a size and a file."""
    inputs = Inputs(data, seed=wanted[0][2].name)
    for kind, n, path in wanted:
        line: Callable = str if kind == "obo" else json.dumps
        with path.open("w", encoding="utf-8") as file:
            file.writelines(line(row) + "\n" for row in getattr(inputs, kind)(n))
