"""Finds where a text defines a short form, after Schwartz and Hearst, and where it then uses it."""

from typing import Any

import numpy as np

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.text.scanning import BREAK, CLOSE, COMMA, OPEN, PAUSE, SPACE
from spacy_simtext.text.traits import ACRONYM, CAPITAL, FUNCTION, NUMBER
from spacy_simtext.text.words import Words

MAX_SHORT_CHARACTERS = 10
MAX_LONG_WORDS = 12
_MIX = np.uint64(0x9E3779B97F4A7C15)


def abbreviation_uses(words: Words) -> Array:
    """A row for each use of a defined short form: its first word and stop, then those of its long form.

    Both "multiple sclerosis (MS)" and "MS (multiple sclerosis)" define. A use takes the latest definition
    before it, or else the first in its text.
    """
    definitions = np.empty((len(words.spelling), 4), np.int64)
    n_defined = _find_definitions(
        words.characters, words.start, words.end, words.gap, words.traits, words.spelling, definitions
    )
    if not n_defined:
        return definitions[:0]
    uses, definitions, exact = np.empty_like(definitions), definitions[:n_defined], words.per_word("exact")
    keys, latest = np.empty(4 << n_defined.bit_length(), np.uint64), np.full(4 << n_defined.bit_length(), -1)
    return uses[: _find_uses(words.text_starts, words.gap, exact, definitions, keys, latest, uses)]


@kernel
def _find_definitions(
    characters: Array, start: Array, end: Array, gap: Array, traits: Array, spelling: Array, definitions: Array
) -> int:
    n = 0
    for opening in range(len(spelling)):
        if gap[opening] & (OPEN | BREAK | SPACE) != OPEN | SPACE:
            continue
        closing = opening + 1
        while not gap[closing] & (CLOSE | BREAK) and not (gap[closing] & COMMA and gap[closing] & SPACE):
            closing += 1
            if closing - opening > MAX_LONG_WORDS:
                break
        for short_is_inside in range(1, -1, -1):
            short, short_stop, long_stop = opening, closing, opening
            if not short_is_inside:
                short, short_stop, long_stop = opening - 1, opening, closing
                while not gap[short] & (SPACE | PAUSE) and opening - short < MAX_SHORT_CHARACTERS:
                    short -= 1
            flags, n_characters = 0, end[short_stop - 1] - start[short]
            if not 2 <= n_characters <= MAX_SHORT_CHARACTERS:
                continue
            for word in range(short, short_stop):
                flags |= traits[spelling[word]].flags
            if not flags & (CAPITAL if short_is_inside else ACRONYM):
                continue
            earliest = long_stop - 1 if short_is_inside else opening
            while (
                short_is_inside
                and not gap[earliest] & BREAK
                and long_stop - earliest < min(n_characters + 5, MAX_LONG_WORDS)
            ):
                earliest -= 1

            # Going backwards, find each letter of the short form; its first must start a word.
            word, at, wanted = long_stop - 1, end[long_stop - 1] - 1, end[short_stop - 1] - 1
            while wanted >= start[short] and word >= earliest:
                letter = characters[wanted] | 32
                is_plural = wanted == end[short_stop - 1] - 1 and characters[wanted] == 115
                if wanted > start[short] and (is_plural or not 97 <= letter <= 122):
                    wanted -= 1
                elif at < start[word]:
                    word -= 1
                    at = end[word] - 1
                else:
                    may_open = at == start[word] and not traits[spelling[word]].flags & FUNCTION
                    if characters[at] | 32 == letter and (wanted > start[short] or may_open):
                        wanted -= 1
                    at -= 1
            if wanted >= start[short] or end[long_stop - 1] - start[word] <= n_characters + 1:
                continue
            while word > earliest and (
                not short_is_inside
                or not gap[word]
                or (traits[spelling[word - 1]].flags & NUMBER and not gap[word] & SPACE)
            ):
                word -= 1
            row = definitions[n]
            row[0], row[1], row[2], row[3] = short, short_stop, word, long_stop
            n += 1
            break
    return n


@kernel
def _find_uses(
    text_starts: Array, gap: Array, exact: Array, definitions: Array, keys: Array, latest: Array, uses: Array
) -> int:
    """`keys` and `latest` are a hash table from a short form to the definition in force in the current text."""
    n = 0
    begin: Any = np.int64(0)  # as a literal, it would have the kernels below compiled twice
    for text in range(len(text_starts) - 1):
        stop, longest = begin, 0
        while stop < len(definitions) and definitions[stop, 0] < text_starts[text + 1]:
            stop, longest = stop + 1, max(longest, definitions[stop, 1] - definitions[stop, 0])
        for definition in range(stop - 1, begin - 1, -1):
            _enter(exact, definitions, definition, begin, keys, latest)
        pending, word = begin, text_starts[text]
        while begin < stop and word < text_starts[text + 1]:
            while pending < stop and definitions[pending, 0] <= word:
                _enter(exact, definitions, pending, begin, keys, latest)
                pending += 1
            key, found, end = np.uint64(0), -1, word + 1
            for at in range(word, min(word + longest, text_starts[text + 1]) if gap[word] else word):
                key = key * _MIX + exact[at]
                slot = _slot(key, begin, keys, latest)
                if gap[at + 1] and latest[slot] >= begin:
                    found, end = latest[slot], at + 1
            if found >= 0:
                row = uses[n]
                row[0], row[1], row[2], row[3] = word, end, definitions[found, 2], definitions[found, 3]
                n += 1
            word = end
        begin = stop
    return n


@kernel
def _enter(exact: Array, definitions: Array, definition: int, begin: int, keys: Array, latest: Array) -> None:
    key = np.uint64(0)
    for at in range(definitions[definition, 0], definitions[definition, 1]):
        key = key * _MIX + exact[at]
    slot = _slot(key, begin, keys, latest)
    keys[slot], latest[slot] = key, definition


@kernel
def _slot(key: np.uint64, begin: int, keys: Array, latest: Array) -> Any:
    """The key's slot, or a free one. Definitions before `begin` belong to earlier texts, so their slots are free."""
    slot = np.int64(key >> np.uint64(24)) & (len(keys) - 1)
    while latest[slot] >= begin and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot
