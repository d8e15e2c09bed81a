"""Splits texts into words and notes what stands between them."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from spacy_simtext.errors import SimtextError
from spacy_simtext.kernel import Array, kernel

# What the gap before a word holds. It is 0 where letters touch digits, as in "IL2".
SPACE = 1
HYPHEN = 2
SLASH = 4
COMMA = 8
OPEN = 16
CLOSE = 32
COLON = 64
SYMBOL = 128
DOT = 256
LINE = 512
BREAK = 1024  # a sentence or list item ends, or a text starts
EDGE = 2048  # a text starts
PAUSE = COMMA | OPEN | CLOSE | COLON | SYMBOL | BREAK

_LETTER = 2048
_DIGIT = 4096
_GREEK = 8192
_UPPER = 16384
_APOSTROPHE = 32768
_WORD = _LETTER | _DIGIT | _GREEK

_TABLE_SIZE = 0x1F000  # past the mathematical alphabets; anything later is a symbol
_SEED = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x9E3779B97F4A7C15)

MAX_TEXT_LENGTH = 100_000_000


class Scan(NamedTuple):
    """The words of a batch of texts. Text i has words text_starts[i] to text_starts[i + 1]."""

    characters: Array  # code points of all the texts, joined
    character_starts: Array  # where each text starts in `characters`
    text_starts: Array
    start: Array  # per word, an offset into `characters`
    end: Array
    gap: Array  # per word, and one more entry that closes the last text
    spelling: Array  # per word, an index into `spellings`
    spellings: list[str]


def scan(texts: Sequence[str]) -> Scan:
    """Runs of letters, runs of digits and Greek letters are words; a word keeps its "'s" or "'t"."""
    characters, character_starts = code_points(texts)
    start, end = np.empty(len(characters), np.int64), np.empty(len(characters), np.int64)
    gap, hashes = np.empty(len(characters) + 1, np.uint16), np.empty(len(characters), np.uint64)
    text_starts = np.empty(len(texts) + 1, np.int64)
    n_words = _split(characters, character_starts, _character_classes(), text_starts, start, end, gap, hashes)
    slots = np.zeros(2 << n_words.bit_length(), np.int32)
    spelling, listed = np.empty(n_words, np.int32), np.empty(len(characters) + n_words, np.uint32)
    n_listed = _list_distinct(characters, start, end, hashes, slots, spelling, listed)
    spellings = str(listed[:n_listed].data, "utf-32-le").split(" ")[:-1]
    return Scan(
        characters,
        character_starts,
        text_starts,
        start[:n_words],
        end[:n_words],
        gap[: n_words + 1],
        spelling,
        spellings,
    )


def hash_strings(strings: Sequence[str]) -> Array:
    """64-bit hashes that are the same in every process and release, and 0 for the empty string.

    They are mixed well enough that a sum of them identifies a bag of words.
    """
    hashes = np.empty(len(strings), np.uint64)
    _hash_runs(*code_points(strings), hashes)
    return hashes


def code_points(texts: Sequence[str]) -> tuple[Array, Array]:
    """Those of all the texts, joined, and where each text starts."""
    try:
        joined = "".join(texts)
    except TypeError as error:
        wrong = next(text for text in texts if not isinstance(text, str))
        raise SimtextError(f"A text must be a string, not {type(wrong).__name__} ({wrong!r:.40}).") from error
    if len(joined) > MAX_TEXT_LENGTH and (longest := max(map(len, texts))) > MAX_TEXT_LENGTH:
        raise SimtextError(f"A text has {longest:,} characters; the limit is {MAX_TEXT_LENGTH:,}. Split it.")
    starts = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
    return np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32), starts


@cache
def _character_classes() -> Array:
    characters = np.arange(_TABLE_SIZE, dtype=np.uint32).view("U1")
    classes = np.full(_TABLE_SIZE, SYMBOL, np.uint16)
    classes[np.char.isspace(characters)] = SPACE
    classes[np.char.isalpha(characters)] = _LETTER
    classes[np.char.isdigit(characters)] = _DIGIT
    classes[0x300:0x370] = _LETTER  # combining accents
    classes[0x2160:0x2180] = _LETTER  # Roman numerals
    classes[0x391:0x3CA] = classes[0x1D6A8:0x1D7CC] = _GREEK
    for members, bits in (
        ("-‐‑‒–−_", HYPHEN),
        ("/", SLASH),
        (",—", COMMA),
        ("([{", OPEN),
        (")]}", CLOSE),
        (":", COLON),
        (".", DOT),
        ("!?;•。\t|", BREAK),
        ("\n\u2028", LINE | SPACE),
        ("'’′`´ʼ", _APOSTROPHE | SPACE),
        ('"“”‘®™\ufeff\u200b', SPACE),
        ("\u00ad", _LETTER),  # a soft hyphen is invisible
        ("µ", _GREEK),
    ):
        classes[[ord(member) for member in members]] = bits
    classes[np.char.isupper(characters)] |= _UPPER
    return classes


@kernel
def _split(
    characters: Array,
    character_starts: Array,
    classes: Array,
    text_starts: Array,
    start: Array,
    end: Array,
    gap: Array,
    hashes: Array,
) -> int:
    n_words = 0
    for text in range(len(character_starts) - 1):
        text_starts[text] = n_words
        at, stop, between, last_length = character_starts[text], character_starts[text + 1], EDGE | BREAK | SPACE, 0
        while at < stop:
            kind = classes[min(characters[at], _TABLE_SIZE - 1)]
            if not kind & _WORD:
                between |= kind & (2 * BREAK - 1) | (BREAK if between & kind & LINE else 0)
                at += 1
                continue
            # A full stop after an initial ("E. coli") and a line break inside a sentence end nothing.
            if between & DOT and (
                (kind & _UPPER and last_length > 1) or (between & SPACE and (kind & _UPPER or last_length > 2))
            ):
                between |= BREAK
            if between & LINE and (kind & _UPPER or between & (HYPHEN | SYMBOL)):
                between |= BREAK
            first, hashed = at, _SEED
            while at < stop and classes[min(characters[at], _TABLE_SIZE - 1)] & kind & _WORD:
                hashed = (hashed ^ characters[at]) * _PRIME
                hashed ^= hashed >> np.uint64(32)
                at += 1
                if kind & _GREEK:
                    break
            if (
                kind & _LETTER
                and at + 1 < stop
                and classes[min(characters[at], _TABLE_SIZE - 1)] & _APOSTROPHE
                and 115 <= characters[at + 1] | 32 <= 116  # s or t
                and (at + 2 == stop or not classes[min(characters[at + 2], _TABLE_SIZE - 1)] & _WORD)
            ):
                hashed = (hashed + characters[at + 1]) * _PRIME
                at += 2
            start[n_words], end[n_words], gap[n_words], hashes[n_words] = first, at, between, hashed
            n_words, between, last_length = n_words + 1, 0, at - first
    text_starts[-1], gap[n_words] = n_words, EDGE | BREAK | SPACE
    return n_words


@kernel
def _list_distinct(
    characters: Array, start: Array, end: Array, hashes: Array, slots: Array, spelling: Array, listed: Array
) -> int:
    """Number the distinct spellings, and write each into `listed` with a space after it."""
    n_distinct, n_listed, mask = 0, 0, len(slots) - 1
    for word in range(len(spelling)):
        slot = np.int64(hashes[word] >> np.uint64(24)) & mask
        while slots[slot] and hashes[slots[slot] - 1] != hashes[word]:
            slot = (slot + 1) & mask
        if slots[slot]:
            spelling[word] = spelling[slots[slot] - 1]
            continue
        slots[slot], spelling[word] = word + 1, n_distinct
        n_distinct += 1
        for at in range(start[word], end[word]):
            listed[n_listed] = characters[at]
            n_listed += 1
        listed[n_listed] = 32
        n_listed += 1
    return n_listed


@kernel
def _hash_runs(characters: Array, starts: Array, hashes: Array) -> None:
    for run in range(len(hashes)):
        hashed = np.uint64(0)
        for at in range(starts[run], starts[run + 1]):
            hashed = (hashed ^ _SEED ^ characters[at]) * _PRIME
            hashed = (hashed ^ (hashed >> np.uint64(32))) * _PRIME
            hashed ^= hashed >> np.uint64(29)
        hashes[run] = hashed
