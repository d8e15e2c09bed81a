"""Everything that kernels need to know about a spelling, worked out once and remembered."""

import threading
from collections.abc import Sequence
from itertools import repeat

import numpy as np
import Stemmer

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.storage import cached_arrays, digest_of
from spacy_simtext.text.derivation import BROADER_HEADS, NEAR_SYNONYMS, NOUN_OF, SALTS, compound_parts, derive
from spacy_simtext.text.frequencies import bundled_counts, common_spellings, packed, unpacked
from spacy_simtext.text.function_words import CONJUNCTIONS, FUNCTION_WORDS, GLUE_WORDS, PREPOSITIONS
from spacy_simtext.text.negation_cues import CUE_WORDS, HOLLOW_WORDS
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
HOLLOW = 32768  # adds no meaning to a negation that it is part of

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
_CACHE_KEY = f"{digest_of('text/*.py', 'data/frequencies/manifest.json')}-{Stemmer.version()}"

_FLAGS_OF_FORM = {
    form: FUNCTION
    | GLUE * (form in GLUE_WORDS)
    | CONJUNCTION * (form in CONJUNCTIONS)
    | PREPOSITION * (form in PREPOSITIONS)
    | ARTICLE * (form == "a")
    for form in FUNCTION_WORDS
} | dict.fromkeys(SALTS, SALT)
_FLAGS_OF_FORM = dict.fromkeys(HOLLOW_WORDS, HOLLOW) | _FLAGS_OF_FORM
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
            if not self._rows:
                common = cached_arrays(_CACHE_KEY, _work_out_common, kind="spellings")
                self._learn(unpacked(common["spellings"]), common["traits"].view(TRAITS), unpacked(common["forms"]))
            rows = np.fromiter(map(self._rows.get, spellings, repeat(0)), np.int64, len(spellings))
            if np.count_nonzero(rows) < len(rows):
                missing = (rows == 0).nonzero()[0]
                new = [spellings[at] for at in missing.tolist()]
                rows[missing] = self._learn(new, *_work_out(new))
            return self._traits.take(rows), self._forms.take(rows)

    def _forget(self) -> None:
        self._rows: dict[str, int] = {}
        self._traits, self._forms, self._size = np.zeros(1, TRAITS), np.empty(1, object), 1  # row 0 means "not met"

    def _learn(self, spellings: list[str], traits: Array, forms: list[str]) -> Array:
        first, stop = self._size, self._size + len(spellings)
        if stop > len(self._traits):
            self._traits = np.concatenate([self._traits[:first], np.zeros(stop, TRAITS)], dtype=TRAITS)
            self._forms = np.concatenate([self._forms[:first], np.empty(stop, object)])
        self._traits[first:stop], self._forms[first:stop] = traits, forms
        self._size = stop
        self._rows.update(zip(spellings, range(first, stop), strict=True))
        return np.arange(first, stop)


_memory = _Memory()


def traits_of(spellings: Sequence[str]) -> tuple[Array, list[str]]:
    """The TRAITS record and the normal form of each spelling."""
    traits, forms = _memory.look_up(spellings)
    return traits, forms.tolist()


def _work_out_common() -> dict[str, Array]:
    """In a new process, working out words would take most of the time of a job of some thousand texts."""
    spellings = common_spellings()
    traits, forms = _work_out(spellings)
    return {"spellings": packed(spellings), "traits": traits.view(np.uint8), "forms": packed(forms)}


def _work_out(spellings: list[str]) -> tuple[Array, list[str]]:
    forms = [normal_form(spelling) for spelling in spellings]
    readings: list[str] = []
    facts: list[int] = []
    stem = Stemmer.Stemmer("english", 0).stemWord  # one must not be shared between threads, and costs little to make
    for spelling, form in zip(spellings, forms, strict=True):
        exact, lemma, root, sense, second_sense, flags, families = _describe(spelling, form)
        key, second_key = _KEY_OF_SENSE.get(sense, sense), _KEY_OF_SENSE.get(second_sense, second_sense)
        flags |= NARROW_HEAD * (key != sense or second_key != second_sense)
        readings += exact, form, lemma, stem(NOUN_OF.get(lemma, lemma)), root, sense, key, second_key, second_sense
        facts += flags, CUE_WORDS.get(form, 0), families, polarity(lemma)
    traits, hashes = np.zeros(len(forms), TRAITS), hash_strings(readings).reshape(len(forms), -1)
    lower_case, stems = bundled_counts("lower_case"), bundled_counts("stem")
    _fill(hashes, np.array(facts, np.int64).reshape(len(forms), -1), lower_case.keys, stems.keys, stems.counts, traits)
    return traits, forms


@kernel
def _fill(hashes: Array, facts: Array, ordinary_forms: Array, stems: Array, counts: Array, traits: Array) -> None:
    for row in range(len(traits)):
        word, hashed, fact = traits[row], hashes[row], facts[row]
        word.exact, word.form, word.lemma, word.stem, word.root = hashed[0], hashed[1], hashed[2], hashed[3], hashed[4]
        word.sense, word.key, word.second_key = hashed[5] + hashed[8], hashed[6], hashed[7]
        word.flags = fact[0] | ORDINARY * (_place(ordinary_forms, word.form) >= 0)
        word.cue_word, word.families, word.polarity = fact[1], fact[2], fact[3]
        place = _place(stems, word.stem)
        word.n_abstracts = min(counts[place], 0xFFFF) if place >= 0 else 0


@kernel
def _place(ascending: Array, key: np.uint64) -> int:
    """Or -1, if it is not there."""
    low, size = 0, len(ascending)
    while size > 1:
        low, size = low + (size >> 1) * (ascending[low + (size >> 1)] <= key), size - (size >> 1)
    return low if size and ascending[low] == key else -1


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
