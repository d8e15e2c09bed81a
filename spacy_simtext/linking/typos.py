"""Reads a misspelled word as the word of a name that it is nearest to."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from spacy_simtext.kernel import Array
from spacy_simtext.linking.lexicon import Lexicon
from spacy_simtext.text.polarity import polarity
from spacy_simtext.text.traits import ACRONYM, NUMBER, ORDINARY, traits_of
from spacy_simtext.text.words import Words

MIN_LETTERS = 5
LETTERS_FOR_TWO_EDITS = 10
MAX_REMEMBERED = 100_000


class TypoCorrector:
    """Corrects words that neither running text nor any name has. The first letter must be right."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._by_initial_and_length: dict[tuple[str, int], list[str]] = {}
        vocabulary = lexicon.vocabulary()
        self._known = frozenset(vocabulary)
        for form in vocabulary:
            self._by_initial_and_length.setdefault((form[0], len(form)), []).append(form)
        self._nearest = lru_cache(MAX_REMEMBERED)(self._find_nearest)

    def correct(self, words: Words) -> tuple[Words, Array]:
        """The words with the traits of their corrections, and a mask of the spellings that changed."""
        is_corrected = np.zeros(len(words.forms), bool)
        suspects = np.flatnonzero(words.traits["flags"] & (ORDINARY | NUMBER | ACRONYM) == 0).tolist()
        corrections = {at: nearest for at in suspects if (nearest := self._nearest(words.forms[at]))}
        if not corrections:
            return words, is_corrected
        traits = words.traits.copy()
        traits[list(corrections)], is_corrected[list(corrections)] = traits_of(list(corrections.values()))[0], True
        return replace(words, traits=traits), is_corrected

    def _find_nearest(self, form: str) -> str | None:
        if len(form) < MIN_LETTERS or form in self._known or form.removesuffix("s") in self._known:
            return None
        edits = 2 if len(form) >= LETTERS_FOR_TWO_EDITS else 1
        lengths = range(len(form) - edits, len(form) + edits + 1)
        choices = [choice for length in lengths for choice in self._by_initial_and_length.get((form[0], length), ())]
        near = process.extract(form, choices, scorer=OSA.distance, score_cutoff=edits, limit=None)
        near = [entry for entry in near if polarity(entry[0]) * polarity(form) >= 0]  # never hyper- for hypo-
        if not near:
            return None
        counts = traits_of([entry[0] for entry in near])[0]["n_abstracts"].astype(int)
        return min(zip((entry[1] for entry in near), -counts, (entry[0] for entry in near), strict=True))[2]
