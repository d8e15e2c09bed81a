"""Recounts the bundled frequencies of words and concepts.

Usage: python scripts/count_frequencies.py ohsumed-abstracts.jsonl.gz WORDNET_FOLDER
The file has one JSON object a line, with "title" and "text". Run it after a change to the ontology or the stems.
"""

import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from bundle_sources import read_abstracts, read_wordnet_words

from spacy_simtext import Similarity
from spacy_simtext.kernel import Array
from spacy_simtext.linking.lexicon import MAX_CASED_LETTERS
from spacy_simtext.similarity.statistics import COUNTED_LEVELS, concept_counts
from spacy_simtext.storage import ArrayFolder
from spacy_simtext.text.frequencies import BUNDLED_COUNTS, Counts, packed
from spacy_simtext.text.words import read_words

MIN_TEXTS = 2  # that have a common spelling


def lower_case_counts(texts: list[str]) -> Counts:
    words = read_words(texts)
    is_lower = np.array([spelling.islower() for spelling in words.spellings])[words.spelling]
    return Counts.count(words.per_word("form")[is_lower], words.text_of_words()[is_lower], len(texts))


def common_spellings(texts: list[str]) -> Array:
    words = read_words(texts)
    counts = Counts.count(words.spelling, words.text_of_words(), len(texts))
    return packed(sorted(words.spellings[at] for at in counts.keys[counts.counts >= MIN_TEXTS].tolist()))


def count(texts: list[str], wordnet: Path) -> Mapping[str, Array]:
    model = Similarity().fit(texts).model
    counts = {level: Counts.from_arrays(model, level) for level in COUNTED_LEVELS}
    # Abstracts lack "dad" and "dress", which the linker would then take for acronyms.
    short = " ".join(f"{word} {word}s" for word in read_wordnet_words(wordnet) if len(word) <= MAX_CASED_LETTERS)
    counts |= {"concept": concept_counts(model), "lower_case": lower_case_counts([*texts, short])}
    arrays = {key: array for name, counted in counts.items() for key, array in counted.to_arrays(name).items()}
    return arrays | {"spellings": common_spellings(texts)}


if __name__ == "__main__":
    abstracts = read_abstracts(Path(sys.argv[1]))
    details = {"source": f"{len(abstracts):,} OHSUMED abstracts"}
    ArrayFolder.write(
        BUNDLED_COUNTS, count(abstracts, Path(sys.argv[2])), kind="frequencies", version=1, details=details
    )
