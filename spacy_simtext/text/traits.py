"""Everything that kernels need to know about a spelling, worked out once and remembered."""

import threading
from collections.abc import Sequence
from functools import cache
from itertools import repeat

import numpy as np
import Stemmer

from spacy_simtext.kernel import Array
from spacy_simtext.text.derivation import BROADER_HEADS, NEAR_SYNONYMS, NOUN_OF, SALTS, compound_parts, derive
from spacy_simtext.text.frequencies import bundled_counts
from spacy_simtext.text.function_words import CONJUNCTIONS, FUNCTION_WORDS, GLUE_WORDS, PREPOSITIONS
from spacy_simtext.text.negation_cues import CUE_WORDS
from spacy_simtext.text.polarity import polarity
from spacy_simtext.text.scanning import hash_strings
from spacy_simtext.text.spelling import normal_form, singular

FUNCTION = 1
GLUE = 2
CONJUNCTION = 4
PREPOSITION = 8
LABEL = 16  # a number, a numeral or one letter, as in "type 2" and "vitamin B"
NUMBER = 32
ACRONYM = 64  # two capitals or more
CAPITAL = 128  # at least one
ORDINARY = 256  # running text has it in lower case
ADJECTIVE = 512
ARTICLE = 1024  # "a", which may also be a label
PLURAL = 2048
NARROW_HEAD = 4096  # its key is that of a broader word
COMPOUND = 8192
SALT = 16384  # may follow a drug's name without changing the drug

# The hashes run from the strictest reading of a word to the loosest.
TRAITS = np.dtype(
    [
        ("exact", np.uint64),  # as written, but for a plural or possessive "s" after capitals
        ("form", np.uint64),  # normal form
        ("lemma", np.uint64),  # singular normal form
        ("stem", np.uint64),  # Snowball stem
        ("root", np.uint64),  # shared by derived forms
        ("sense", np.uint64),  # shared by near synonyms; of a compound, the sum of its parts'
        ("key", np.uint64),  # shared with a broader head; of a compound, its first part's
        ("second_key", np.uint64),  # of a compound, its last part's; else 0
        ("flags", np.uint16),
        ("cue_word", np.uint16),
        ("n_abstracts", np.uint16),  # how many of the bundled abstracts have its stem
        ("families", np.uint8),
        ("polarity", np.int8),
    ],
    align=True,
)

MAX_REMEMBERED = 400_000

_FLAGS_OF_FORM = {
    form: FUNCTION
    | GLUE * (form in GLUE_WORDS)
    | CONJUNCTION * (form in CONJUNCTIONS)
    | PREPOSITION * (form in PREPOSITIONS)
    | ARTICLE * (form == "a")
    for form in FUNCTION_WORDS
} | dict.fromkeys(SALTS, SALT)
_SENSE_OF_ROOT = {derive(word).root: derive(head).root for word, head in NEAR_SYNONYMS.items()}
_KEY_OF_SENSE = {derive(word).root: derive(head).root for word, head in BROADER_HEADS.items()}


class _Memory:
    """The spellings met so far, each with its row of `traits` and `forms`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._forget()

    def look_up(self, spellings: Sequence[str]) -> tuple[Array, Array]:
        with self._lock:
            if len(self._rows) > MAX_REMEMBERED:
                self._forget()
            rows = np.fromiter(map(self._rows.get, spellings, repeat(0)), np.int64, len(spellings))
            if np.count_nonzero(rows) < len(rows):
                missing = np.flatnonzero(rows == 0)
                rows[missing] = self._learn([spellings[at] for at in missing.tolist()])
            return self._traits.take(rows), self._forms.take(rows)

    def _forget(self) -> None:
        self._rows: dict[str, int] = {}
        self._traits, self._forms, self._size = np.zeros(1, TRAITS), np.empty(1, object), 1  # row 0 means "not met"

    def _learn(self, spellings: list[str]) -> Array:
        first, stop = self._size, self._size + len(spellings)
        if stop > len(self._traits):
            self._traits = np.concatenate([self._traits[:first], np.zeros(stop, TRAITS)], dtype=TRAITS)
            self._forms = np.concatenate([self._forms[:first], np.empty(stop, object)])
        self._traits[first:stop], self._forms[first:stop] = _work_out(spellings)
        self._size = stop
        self._rows.update(zip(spellings, range(first, stop), strict=True))
        return np.arange(first, stop)


_memory = _Memory()


def traits_of(spellings: Sequence[str]) -> tuple[Array, list[str]]:
    """The TRAITS record and the normal form of each spelling."""
    traits, forms = _memory.look_up(spellings)
    return traits, forms.tolist()


def _work_out(spellings: list[str]) -> tuple[Array, list[str]]:
    forms = [normal_form(spelling) for spelling in spellings]
    described = [_describe(spelling, form) for spelling, form in zip(spellings, forms, strict=True)]
    exact, lemmas, roots, senses, second_senses, flags, families = zip(*described, strict=True)
    # A stemmer must not be shared between threads, and costs little to make.
    stems = Stemmer.Stemmer("english", 0).stemWords([NOUN_OF.get(lemma, lemma) for lemma in lemmas])
    hashes = hash_strings([*exact, *lemmas, *stems, *roots, *senses, *second_senses, *forms]).reshape(7, -1)
    traits, keys = np.zeros(len(spellings), TRAITS), hashes[4:6]
    traits["exact"], traits["lemma"], traits["stem"], traits["root"] = hashes[:4]
    traits["sense"], traits["form"] = keys[0] + keys[1], hashes[-1]
    narrow, broad = _broader_keys()
    at = narrow.searchsorted(keys).clip(max=len(narrow) - 1)
    is_narrow = narrow[at] == keys
    traits["key"], traits["second_key"] = np.where(is_narrow, broad[at], keys)
    is_ordinary = bundled_counts("lower_case").of(hashes[-1]) > 0
    traits["flags"] = np.array(flags) | ORDINARY * is_ordinary | NARROW_HEAD * (is_narrow[0] | is_narrow[1])
    traits["cue_word"] = [CUE_WORDS.get(form, 0) for form in forms]
    traits["n_abstracts"] = np.minimum(bundled_counts("stem").of(traits["stem"]), np.iinfo(np.uint16).max)
    traits["families"] = families
    traits["polarity"] = [polarity(lemma) for lemma in lemmas]
    return traits, forms


@cache
def _broader_keys() -> tuple[Array, Array]:
    """The sorted senses of narrow heads, and the keys that they take."""
    narrow, broad = hash_strings([*_KEY_OF_SENSE]), hash_strings([*_KEY_OF_SENSE.values()])
    return np.sort(narrow), broad[narrow.argsort()]


def _describe(spelling: str, form: str) -> tuple[str, str, str, str, str, int, int]:
    flags, exact = _FLAGS_OF_FORM.get(form, 0), spelling
    lemma = form if flags & FUNCTION else singular(form)
    if form.isdigit():
        flags |= NUMBER
    elif not spelling.islower():
        flags |= CAPITAL
        if not spelling[1:].islower() and len(form) > 1:
            flags |= ACRONYM
            if spelling[-1] == "s":
                exact = spelling[:-1].rstrip("'’")
                lemma = singular(normal_form(exact))
        elif form == "a":
            flags &= ~FUNCTION
    root, families, is_adjective = derive(lemma)
    if len(form) == 1 or root.isdigit():
        flags |= LABEL
    sense, second_sense = root, ""
    if parts := compound_parts(lemma):
        sense, second_sense = derive(parts[0]).root, derive(parts[1]).root
    flags |= ADJECTIVE * is_adjective | PLURAL * (lemma != form) | COMPOUND * bool(parts)
    return exact, lemma, root, _SENSE_OF_ROOT.get(sense, sense), second_sense, flags, families
