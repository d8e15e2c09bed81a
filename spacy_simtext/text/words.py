"""A batch of texts as words, in the flat arrays that kernels take."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from spacy_simtext.errors import SimtextError
from spacy_simtext.kernel import Array
from spacy_simtext.text.scanning import scan
from spacy_simtext.text.traits import traits_of

BATCH_CHARACTERS = 250_000

Item = TypeVar("Item")


@dataclass(slots=True)
class Words:
    """Text i has words text_starts[i] to text_starts[i + 1]. What is known of a word is kept by its spelling."""

    texts: Sequence[str]
    characters: Array  # code points of all the texts, joined
    character_starts: Array  # where each text starts in `characters`
    text_starts: Array
    start: Array  # per word, an offset into `characters`
    end: Array
    gap: Array  # per word, the punctuation before it (see scanning); one more entry closes the last text
    spelling: Array  # per word, an index into the three below
    spellings: list[str]
    traits: Array
    forms: list[str]

    def text_of_words(self) -> Array:
        """The number of the text that each word is in."""
        return np.arange(len(self.texts)).repeat(self.text_starts[1:] - self.text_starts[:-1])

    def per_word(self, trait: str) -> Array:
        return self.traits[trait].take(self.spelling)


def read_words(texts: Sequence[str]) -> Words:
    found = scan(texts)
    return Words(texts, *found, *traits_of(found.spellings))


def length_of(text: object) -> int:
    """Of a string, or of what holds one as `text`. Anything else is left for the scanner to refuse."""
    string = text if isinstance(text, str) else getattr(text, "text", None)
    return len(string) if isinstance(string, str) else 0


def batches(texts: Iterable[Item], characters: int = BATCH_CHARACTERS) -> Iterator[list[Item]]:
    """Runs of texts that are long enough to repay a kernel call and short enough to stay in the processor's cache."""
    if isinstance(texts, str):
        raise SimtextError("Expected several texts, but got one string. Put it in a list.")
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += length_of(text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
