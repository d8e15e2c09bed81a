"""Reads documents and queries alike, into terms and a vector. A term is a stem or a concept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from spacy_simtext.kernel import Array
from spacy_simtext.linking.linker import Linker
from spacy_simtext.linking.mentions import Links
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.ontology.vector_kernels import sum_rows
from spacy_simtext.storage import digest_of
from spacy_simtext.text.frequencies import bundled_counts
from spacy_simtext.text.scanning import LINE
from spacy_simtext.text.traits import ACRONYM, FUNCTION
from spacy_simtext.text.words import Words, read_words

_RULES_DIGEST = digest_of(
    "search/analysis.py",
    "search/building.py",
    "search/posting_kernels.py",
    "text/*.py",
    "linking/*.py",
    "data/frequencies/*/stem_counts.npy",
)


@dataclass(slots=True)
class Analysis:
    """A batch of texts. Text i has the content words from starts[i] to starts[i + 1]."""

    words: Words
    links: Links
    content: Array  # positions among all the words
    starts: Array
    spelling: Array  # per content word

    @classmethod
    def of(cls, texts: Sequence[str], linker: Linker) -> "Analysis":
        words = read_words(texts)
        # "ALL" and "NO" are a leukemia and a gas.
        is_content = words.traits["flags"] & (FUNCTION | ACRONYM) != FUNCTION
        content = is_content.take(words.spelling).nonzero()[0]
        starts = content.searchsorted(words.text_starts)
        return cls(words, linker.link_words(words), content, starts, words.spelling.take(content))

    def title_stops(self) -> Array:
        """For each text, the word after its first line. A text of one line has no title."""
        firsts, stops = self.words.text_starts[:-1], self.words.text_starts[1:]
        breaks = np.append(np.flatnonzero(self.words.gap & LINE), len(self.words.gap))
        after = breaks[breaks.searchsorted(firsts, "right")]
        return np.where(after < stops, after, firsts)

    def vectors(self, ontology: Ontology) -> Array:
        """Unit vectors. Words are weighted by the bundled frequencies, so a text's vector needs no collection."""
        table = ontology.vectors.words(self.words.forms)
        table *= _weight_of_count().take(self.words.traits["n_abstracts"], axis=0)
        sums = np.zeros((len(self.words.texts), ontology.vectors.width), np.float32)
        sum_rows(self.starts, self.spelling, table, sums)
        return ontology.vectors.normalise(sums)


@cache
def _weight_of_count() -> Array:
    n_texts = bundled_counts("stem").n_texts
    return np.log((n_texts + 2) / np.arange(1, n_texts + 2), dtype=np.float32)[:, None]


def fingerprint(ontology: Ontology) -> str:
    """Differs whenever a text could be read or indexed differently."""
    return f"{ontology.fingerprint}-{ontology.vectors.fingerprint}-{_RULES_DIGEST}"
