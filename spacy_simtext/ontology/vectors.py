"""Word vectors trained on ontologies, looked up without a model runtime."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from spacy_simtext.errors import SimtextError
from spacy_simtext.kernel import Array
from spacy_simtext.ontology.vector_kernels import MAX_GRAMS, hash_span, look_up, normalise_halves, sum_rows
from spacy_simtext.storage import ArrayFolder
from spacy_simtext.text.scanning import code_points
from spacy_simtext.text.words import batches, read_words

BUNDLED = Path(__file__).parents[1] / "data" / "vectors"
KIND, FORMAT_VERSION = "set of vectors", 1
ARRAY_TYPES = {"keys": np.int64, "table": np.int8, "scales": np.float32, "digest": np.uint8}


class Vectors:
    """Two tables of word vectors, side by side: one learned from ontologies, the other from a sentence model.

    `arrays` holds `table`, int8 of shape (rows, 2, width / 2), with `scales` for each row and half. Its last rows
    belong to the words whose sorted hashes are `keys`. Any other word is the sum of its character grams, which are
    hashed into the first rows. `digest` is a hash of those three arrays.
    """

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        if not _fit_together(arrays):
            raise SimtextError("These vectors are damaged: their arrays do not fit together. Train them again.")
        # Read-only, as mapped arrays are, so that one compiled kernel serves all.
        self.arrays: Mapping[str, Array] = {name: _read_only(arrays[name]) for name in ARRAY_TYPES}
        self.width: int = 2 * arrays["table"].shape[2]

    @staticmethod
    @cache
    def bundled() -> "Vectors":
        return Vectors.load(BUNDLED)

    @classmethod
    def load(cls, path: Path) -> "Vectors":
        return cls(ArrayFolder.open(path, kind=KIND, version=FORMAT_VERSION).arrays)

    @classmethod
    def from_grams(cls, grams: Array) -> "Vectors":
        """Vectors with no word rows yet, from the float rows of the gram buckets, of shape (buckets, width)."""
        return cls._sealed(np.empty(0, np.int64), *_quantise(grams))

    def with_words(self, forms: Sequence[str], raw: Array) -> "Vectors":
        """A copy in which these words have these raw vectors."""
        characters, starts = spell(forms)
        added = np.array([hash_span(characters, start, end) for start, end in pairwise(starts)], np.int64)
        n_buckets = len(self.arrays["table"]) - len(self.arrays["keys"])
        # Of equal keys the first is kept, which is the added one.
        keys, order = np.unique(np.r_[added, self.arrays["keys"]], return_index=True)
        table, scales = (
            np.concatenate([old[:n_buckets], np.concatenate([new, old[n_buckets:]])[order]])
            for new, old in zip(_quantise(raw), (self.arrays["table"], self.arrays["scales"]), strict=True)
        )
        return self._sealed(keys, table, scales)

    @classmethod
    def _sealed(cls, keys: Array, table: Array, scales: Array) -> "Vectors":
        digest = hashlib.sha256(b"".join(array.tobytes() for array in (keys, table, scales))).digest()
        return cls({"keys": keys, "table": table, "scales": scales, "digest": np.frombuffer(digest[:8], np.uint8)})

    def save(self, path: Path, *, sources: Sequence[str] = ()) -> None:
        details = {"fingerprint": self.fingerprint, "sources": list(sources)}
        ArrayFolder.write(path, self.arrays, kind=KIND, version=FORMAT_VERSION, details=details)

    @cached_property
    def fingerprint(self) -> str:
        """Differs whenever the tables do."""
        return self.arrays["digest"].tobytes().hex()

    def words(self, forms: Sequence[str]) -> Array:
        """The raw vector of each word, given in normal form: float32 of shape (n, width).

        Lengths are learned weights: a word that says little has a short vector. A word with no characters has zeros.
        """
        out = np.zeros((len(forms), 2, self.width // 2), np.float32)
        keys, table, scales = self.arrays["keys"], self.arrays["table"], self.arrays["scales"]
        look_up(*spell(forms), keys, table, scales, np.empty(MAX_GRAMS, np.int64), out)
        return out.reshape(len(forms), self.width)

    def normalise(self, raw: Array) -> Array:
        """Unit vectors in which both tables count the same, so that dot products are cosines. Zeros stay zeros."""
        units = np.array(raw, np.float32, order="C")
        normalise_halves(units.reshape(-1, 2, self.width // 2))
        return units

    def embed(self, texts: Sequence[str]) -> Array:
        """The unit vector of each text, from the sum of its words: float32 of shape (n, width)."""
        out = np.zeros((len(texts), self.width), np.float32)
        done = 0
        for batch in batches(texts):
            words, sums = read_words(batch), out[done : done + len(batch)]
            sum_rows(words.text_starts, words.spelling, self.words(words.forms), sums)
            sums[:] = self.normalise(sums)
            done += len(batch)
        return out


def spell(forms: Sequence[str]) -> tuple[Array, Array]:
    """The code points of all the words, each between "<" and ">", and where each one starts."""
    return code_points([f"<{form}>" for form in forms])


def _quantise(raw: Array) -> tuple[Array, Array]:
    halves = np.asarray(raw, np.float32).reshape(len(raw), 2, raw.shape[1] // 2)
    scales = np.abs(halves).max(axis=2) / 127
    return np.rint(halves / np.where(scales > 0, scales, 1)[:, :, None]).astype(np.int8), scales


def _fit_together(arrays: Mapping[str, Array]) -> bool:
    if any(name not in arrays or arrays[name].dtype != dtype for name, dtype in ARRAY_TYPES.items()):
        return False
    keys, table, scales = arrays["keys"], arrays["table"], arrays["scales"]
    return (
        (keys.ndim, table.ndim) == (1, 3)
        and scales.shape == table.shape[:2] == (len(table), 2)
        and len(keys) < len(table)
    )


def _read_only(array: Array) -> Array:
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view
