"""How common words are in biomedical abstracts."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from spacy_simtext.kernel import Array
from spacy_simtext.storage import ArrayFolder

BUNDLED_COUNTS = Path(__file__).parents[1] / "data" / "frequencies"


class Counts:
    """In how many of `n_texts` texts each thing occurs, by its 64-bit hash. `keys` are sorted."""

    def __init__(self, keys: Array, counts: Array, n_texts: int) -> None:
        self.keys, self.counts, self.n_texts = keys, counts, n_texts

    def of(self, keys: Array) -> Array:
        if not len(self.keys):
            return np.zeros(len(keys), np.int32)
        at = self.keys.searchsorted(keys)
        return self.counts.take(at, mode="clip") * (self.keys.take(at, mode="clip") == keys)

    def to_arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}_keys": self.keys, f"{name}_counts": self.counts, f"{name}_texts": np.array([self.n_texts])}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "Counts":
        return cls(arrays[f"{name}_keys"], arrays[f"{name}_counts"], int(arrays[f"{name}_texts"][0]))

    @classmethod
    def count(cls, keys: Array, texts: Array, n_texts: int) -> "Counts":
        """From occurrences: the key of each, and the number of the text that it is in."""
        distinct, index = np.unique(keys, return_inverse=True)
        once_a_text = np.unique(index * np.int64(n_texts) + texts) // max(n_texts, 1)
        return cls(distinct, np.bincount(once_a_text, minlength=len(distinct)).astype(np.int32), n_texts)

    def __add__(self, other: "Counts") -> "Counts":
        keys, index = np.unique(np.concatenate([self.keys, other.keys]), return_inverse=True)
        counts = np.bincount(index, np.concatenate([self.counts, other.counts]), len(keys))
        return Counts(keys, counts.astype(np.int32), self.n_texts + other.n_texts)


def packed(words: Iterable[str]) -> Array:
    return np.frombuffer(" ".join(words).encode(), np.uint8)


def unpacked(words: Array) -> list[str]:
    return str(words.data, "utf-8").split()


def common_spellings() -> list[str]:
    """The words of the bundled abstracts that recur, as written."""
    return unpacked(_bundled()["spellings"])


def _bundled() -> Mapping[str, Array]:
    return ArrayFolder.open(BUNDLED_COUNTS, kind="frequencies", version=1).arrays


@cache
def bundled_counts(name: str) -> Counts:
    """Counts by "stem", by normal "form", or by "concept" of the bundled ontology.

    "lower_case" counts the forms that are written so, and WordNet's short words as one more text.
    """
    return Counts.from_arrays(_bundled(), name)
