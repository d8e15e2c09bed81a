"""An ontology's names, indexed for linking. The index follows the text rules, so it is cached and never stored."""

import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import compress
from pathlib import Path

import numpy as np

from spacy_simtext.kernel import Array, first_run_log
from spacy_simtext.linking import filters
from spacy_simtext.linking import name_kernels as kernels
from spacy_simtext.linking.matches import MATCH, Matches
from spacy_simtext.linking.name_variants import variants
from spacy_simtext.ontology.model import NAME_KINDS
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.ontology.sets import starts_of
from spacy_simtext.storage import cache_folder, cached_arrays, digest_of
from spacy_simtext.text import traits as word
from spacy_simtext.text.derivation import GREEK, IRREGULAR, LATIN
from spacy_simtext.text.frequencies import packed, unpacked
from spacy_simtext.text.scanning import SPACE
from spacy_simtext.text.words import Words, read_words

KIND = "lexicon"
STALE_AFTER_SECONDS = 30 * 24 * 3600
NAMES_AT_ONCE = 40_000
NAMES_WORTH_A_NOTICE = 100_000
MAX_CASED_LETTERS = 6
# A larger terminology lists the variants of its names itself, so only its labels get more.
MAX_NAMES_ALL_VARIED = 1_000_000

# Alone, these say only what kind of thing is meant.
GENERIC_NAMES = """disease disorder syndrome condition illness finding symptom sign abnormality complication injury
    diagnosis method role review therapeutic recurrence susceptibility predisposition phenotype entity thing
    acute-disease chronic-disease rare-disease disease-progression disease-susceptibility signs-and-symptoms""".split()

# In these, a word does not have its biomedical sense.
IDIOMS = "lead-to gold-standard other-hand lead-time back-to shed-light".split()


RULES_DIGEST = digest_of("linking/lexicon.py", "linking/filters.py", "linking/name_*.py", "text/*.py")


class Lexicon:
    def __init__(self, ontology: Ontology) -> None:
        arrays = cached_arrays(f"{ontology.fingerprint}-{RULES_DIGEST}", lambda: _index(ontology), kind=KIND)
        self.names = arrays["names"].view(kernels.SIGNATURE)
        self._directory, self._known_keys, self._reach = arrays["directory"], arrays["known_keys"], arrays["reach"]
        self._vocabulary = arrays["vocabulary"]

    def vocabulary(self) -> list[str]:
        """The normal forms of all the words in names."""
        return unpacked(self._vocabulary)

    def find_runs(self, words: Words, firsts: Array) -> Array:
        """The runs from these words on that may be names, in order."""
        given = words.traits, words.spelling, words.gap, firsts, self._reach, self._known_keys
        runs = np.empty((len(firsts) + 16, 4), np.int64)
        while (n_runs := kernels.find_runs(*given, runs)) >= len(runs):
            runs = np.empty((n_runs + 1, 4), np.int64)
        return runs[:n_runs]

    def look_up(self, words: Words, runs: Array, usable: Array) -> Matches:
        """The runs that name one of the `usable` concepts."""
        given = words.traits, words.spelling, words.gap, runs, _sign(words, runs), self.names, self._directory, usable
        table, listed = np.empty(len(runs), MATCH), np.empty(2 * len(runs) + 16, np.int32)
        while (counts := kernels.rank_names(*given, table, listed))[1] > len(listed):
            listed = np.empty(counts[1], np.int32)
        return Matches(table[: counts[0]], listed[: counts[1]])


def _sign(words: Words, runs: Array) -> Array:
    signatures = np.zeros(len(runs), kernels.SIGNATURE)
    kernels.sign(words.traits, words.spelling, words.gap, words.start, words.end, runs, signatures)
    return signatures


def _prune(folder: Path, fingerprint: str) -> None:
    """Remove what other releases built long ago for this ontology. One that is still in use builds its own again."""
    for other in folder.glob(f"{fingerprint}-*"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > STALE_AFTER_SECONDS:
                shutil.rmtree(other)


def _index(ontology: Ontology) -> Mapping[str, Array]:
    _prune(cache_folder() / KIND, ontology.fingerprint)
    n_names = len(ontology.store.names)
    if n_names > NAMES_WORTH_A_NOTICE:
        first_run_log.info(
            "Indexing the %s names of the %s ontology. This happens once.", f"{n_names:,}", ontology.name
        )
    reach, vocabulary, parts = np.zeros(1 << max(3 * n_names, 1 << 12).bit_length(), np.uint8), set(), []
    lacks_adjective, generic = filters.without_adjectives(ontology), read_words(GENERIC_NAMES)
    generic_senses = np.add.reduceat(generic.per_word("sense"), generic.text_starts[:-1]).astype(np.uint32)
    for texts, concepts, kinds in _written_names(ontology):
        words = read_words(texts)
        firsts, stops = words.text_starts[:-1], words.text_starts[1:]
        names = _sign(words, np.stack([firsts, stops, stops, stops], axis=1))
        names["concept"], names["kind"] = concepts, kinds
        # A Latin synonym is often another word's look-alike: "mental" is not of the chin, or mentum.
        is_latin_synonym = (kinds > 0) & (names["families"] & LATIN > 0) & (names["families"] & GREEK == 0)
        names["families"][lacks_adjective[concepts] | is_latin_synonym] &= IRREGULAR
        is_one_piece = names["gaps"] & SPACE == 0
        names["is_cased"] = (
            is_one_piece & (names["any_flags"] & word.ACRONYM > 0) & (names["n_letters"] <= MAX_CASED_LETTERS)
        )
        is_generic = np.isin(names["senses"], generic_senses) & (names["n_words"] <= 3)
        parts.append(names[(names["n_words"] > 0) & (names["n_words"] <= kernels.MAX_NAME_WORDS) & ~is_generic])

        # A compound may be written as two words, and two words as a compound.
        n_parts = names["n_words"] + np.bincount(
            words.text_of_words(), words.per_word("flags") & word.COMPOUND > 0, len(texts)
        )
        longest = np.zeros(len(words.traits), np.uint8)
        np.maximum.at(longest, words.spelling, n_parts.clip(0, 255).astype(np.uint8).repeat(stops - firsts))
        for keys in (words.traits["key"], words.traits["second_key"]):
            np.maximum.at(reach, (keys & np.uint64(len(reach) - 1)).view(np.int64), longest)
        vocabulary.update(words.forms)

    names = np.concatenate(parts, dtype=kernels.SIGNATURE)
    parts.clear()
    names = names[np.argsort(names["key"], kind="stable")]
    keys, n_buckets = names["key"], max(len(names), 1)
    buckets = ((keys >> np.uint64(32)) * np.uint64(n_buckets) >> np.uint64(32)).view(np.int64)
    known_keys = np.zeros(1 << (len(names) // 4).bit_length(), np.uint64)
    bits = np.uint64(1) << (keys >> np.uint64(58)) | np.uint64(1) << (keys >> np.uint64(52) & np.uint64(63))
    np.bitwise_or.at(known_keys, (keys & np.uint64(len(known_keys) - 1)).view(np.int64), bits)
    return {
        "names": names.view(np.uint8),
        "directory": starts_of(np.bincount(buckets, minlength=n_buckets)).astype(np.int32),
        "known_keys": known_keys,
        "reach": reach,
        "vocabulary": packed(sorted(vocabulary)),
    }


def _written_names(ontology: Ontology) -> Iterator[tuple[list[str], Array, Array]]:
    """Batches of the names that text may link to, and of other ways to write them, with their concepts and kinds."""
    store = ontology.store
    yield IDIOMS, np.zeros(len(IDIOMS), np.int32), np.full(len(IDIOMS), kernels.IDIOM)
    for first in range(0, len(store.names), NAMES_AT_ONCE):
        at = np.arange(first, min(first + NAMES_AT_ONCE, len(store.names)))
        concepts, kinds = store.arrays["name_starts"].searchsorted(at, "right") - 1, store.arrays["name_kind"][at]
        kept = np.flatnonzero(store.linkable[concepts] & (kinds != NAME_KINDS.index("broad")))
        texts = store.names.take(at[kept])
        yield texts, concepts[kept], kinds[kept]
        is_varied = (kinds[kept] == 0) | (len(store.names) <= MAX_NAMES_ALL_VARIED)
        varied = compress(zip(kept.tolist(), texts, strict=True), is_varied.tolist())
        if found := [(origin, variant) for origin, name in varied for variant in variants(name)]:
            origins = [origin for origin, _ in found]
            # A variant gives way to a name that is spelled so itself.
            loose = np.where(kinds[origins] > kernels.EXACT, kinds[origins], kernels.RELATED)
            yield [variant for _, variant in found], concepts[origins], loose
