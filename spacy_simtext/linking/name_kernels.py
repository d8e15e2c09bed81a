"""Finds the runs of words that are names of concepts.

A name is known by the sum of its words' keys, which is the same in any word order and for any derived form.
Each run with a known sum is then compared with the name more closely, and ranked.
"""

from typing import Any

import numpy as np

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.linking.matches import BROADER_HEAD, DERIVED_FORM, NAME, NARROWER_NAME, NEAR_SYNONYM, WORD_ORDER
from spacy_simtext.ontology.model import NAME_KINDS
from spacy_simtext.text import traits as word
from spacy_simtext.text.scanning import CLOSE, COMMA, EDGE, HYPHEN, LINE, OPEN, PAUSE, SLASH, SPACE

# What `sign` tells about a run of words.
SIGNATURE = np.dtype(
    [
        ("key", np.uint64),
        ("order", np.uint32),  # of the keys
        ("senses", np.uint32),
        ("roots", np.uint32),
        ("lemmas", np.uint32),
        ("capitals", np.uint32),  # the exact spelling of the words that have any
        ("gaps", np.uint16),  # all the punctuation inside
        ("any_flags", np.uint16),
        ("all_flags", np.uint16),
        ("n_words", np.uint8),  # without glue
        ("n_labels", np.uint8),
        ("n_letters", np.uint8),
        ("families", np.uint8),
        # The rest is set for names only.
        ("is_cased", np.bool_),
        ("kind", np.uint8),
        ("concept", np.int32),
    ],
    align=True,
)

# A match's rank is a sum of these, so that closer matches win.
SAME_LEMMAS, SAME_ROOTS, SAME_SENSES, SAME_ORDER, SAME_CASE, SAME_NUMBER, EXACT_NAME = 64, 32, 16, 8, 4, 2, 1
_RULE_OF_RANK = np.array(
    [
        (NAME if rank & SAME_ORDER else WORD_ORDER) if rank & SAME_LEMMAS
        else DERIVED_FORM if rank & SAME_ROOTS
        else NEAR_SYNONYM if rank & SAME_SENSES
        else BROADER_HEAD
        for rank in range(2 * SAME_LEMMAS)
    ]
)  # fmt: skip
EXACT, NARROW, RELATED = map(NAME_KINDS.index, ("exact", "narrow", "related"))  # later kinds are looser
IDIOM = 255  # the kind of a phrase that only keeps its words from being linked

MAX_NAME_WORDS = 24
MIN_DERIVED_LETTERS = 4
MAX_BARE_ACRONYM_LETTERS = 3

# Where a run stands in its text.
_WHOLE_TEXT, _ENDS_PHRASE, _AMONG_CAPITALS, _AFTER_HYPHEN = 1, 2, 4, 8
_MIX = np.uint64(0x9E3779B97F4A7C15)


@kernel
def sign(traits: Array, spelling: Array, gap: Array, start: Array, end: Array, runs: Array, out: Array) -> None:
    """Each row of `runs` has the first word and stop of two runs, read one after the other."""
    for number in range(len(runs)):
        key = order = senses = roots = lemmas = capitals = np.uint64(0)
        gaps, any_flags, all_flags, n_words, n_labels, n_letters, families = 0, 0, 0xFFFF, 0, 0, 0, 0
        for half in range(0, 4, 2):
            for at in range(runs[number, half], runs[number, half + 1]):
                known = traits[spelling[at]]
                any_flags |= known.flags & word.GLUE or known.flags
                if at > runs[number, half]:
                    gaps |= gap[at]
                if known.flags & word.GLUE:
                    continue
                key += known.key + known.second_key
                order = (order + known.key) * _MIX
                if known.second_key:
                    order = (order + known.second_key) * _MIX
                senses, roots, lemmas = senses + known.sense, roots + known.root, lemmas + known.lemma
                capitals += known.exact if known.flags & word.ACRONYM else known.lemma
                all_flags &= known.flags
                n_words, n_labels = n_words + 1, n_labels + (known.flags & word.LABEL > 0)
                n_letters, families = n_letters + end[at] - start[at], known.families
        signed = out[number]
        signed.key, signed.order, signed.roots, signed.lemmas = key, order >> np.uint64(32), roots, lemmas
        signed.capitals, signed.gaps, signed.any_flags, signed.all_flags = capitals, gaps, any_flags, all_flags
        signed.n_words, signed.n_labels = min(n_words, 255), min(n_labels, 255)
        signed.n_letters, signed.families, signed.senses = min(n_letters, 255), families, senses


@kernel
def find_runs(
    traits: Array, spelling: Array, gap: Array, firsts: Array, reach: Array, known_keys: Array, runs: Array
) -> int:
    """List the runs whose key may be a name's, and return how many there are. `runs` needs room for one more.

    `reach` is, by the last bits of a word's key, the most words of any name that has it.
    `known_keys` is a Bloom filter.
    """
    n, mask, reach_mask = 0, np.uint64(len(known_keys) - 1), np.uint64(len(reach) - 1)
    for first in firsts:
        if (gap[first] == 0) | (traits[spelling[first]].flags & word.GLUE != 0):
            continue
        key, limit, n_words, at = np.uint64(0), MAX_NAME_WORDS, 0, first
        while at == first or not gap[at] & EDGE:
            known = traits[spelling[at]]
            at += 1
            if known.flags & word.GLUE:
                if at - first > MAX_NAME_WORDS:
                    break
                continue
            n_words, limit = n_words + 1, min(limit, reach[known.key & reach_mask])
            if n_words > limit:
                break
            key += known.key + known.second_key
            bits = np.uint64(1) << (key >> np.uint64(58)) | np.uint64(1) << (key >> np.uint64(52) & np.uint64(63))
            # Without a branch on the filter's answer, the processor waits for several of them at once.
            run = runs[min(n, len(runs) - 1)]
            run[0], run[1], run[2], run[3] = first, at, at, at
            n += (gap[at] != 0) & (known_keys[key & mask] & bits == bits)
    return n


@kernel
def rank_names(
    traits: Array, spelling: Array, gap: Array, runs: Array, signatures: Array, names: Array, directory: Array,
    usable: Array, table: Array, listed: Array,
) -> tuple[int, int]:  # fmt: skip
    """Make a match of each run that has a name, and list its best names as far as `listed` has room. Counts both.

    `names` are sorted by key, and `directory` says where the keys with the same leading bits start.
    """
    n_matches, n, share = 0, 0, np.uint64(len(directory) - 1)
    for number in range(len(runs)):
        text, first, stop = signatures[number], runs[number, 0], runs[number, 3]
        before = 0 if gap[first] & (PAUSE | HYPHEN | SLASH) else traits[spelling[first - 1]].flags
        after = 0 if gap[stop] & PAUSE else traits[spelling[stop]].flags
        ends_phrase = gap[stop] & PAUSE > 0 or after & word.FUNCTION > 0
        shouted = word.ACRONYM | word.ORDINARY
        place = _WHOLE_TEXT * (gap[first] & gap[stop] & EDGE > 0) | _ENDS_PHRASE * ends_phrase
        place |= _AMONG_CAPITALS * (before & shouted == shouted or after & shouted == shouted)
        place |= _AFTER_HYPHEN * (gap[first] == HYPHEN)

        # In "a deficiency" and "hepatitis a year ago", the "a" is an article.
        opening, closing = traits[spelling[first]].flags, traits[spelling[stop - 1]].flags
        if (opening & word.ARTICLE and gap[first + 1] & SPACE) or text.all_flags & word.LABEL:
            continue
        if closing & word.ARTICLE and closing & word.FUNCTION and not ends_phrase:
            continue

        match, best, names_first = table[n_matches], -1, n
        bucket = (text.key >> np.uint64(32)) * share >> np.uint64(32)
        for entry in range(directory[bucket], directory[bucket + np.uint64(1)]):
            if names[entry].key != text.key or not (usable[names[entry].concept] or names[entry].kind == IDIOM):
                continue
            rank = _rank(text, names[entry], place)
            if rank > best:
                best, n, match.concept = rank, names_first, names[entry].concept
                is_narrower = (names[entry].kind == NARROW) & (rank >= SAME_SENSES)
                match.rule = NARROWER_NAME if is_narrower else _RULE_OF_RANK[rank]
            if rank == best >= 0:
                if n < len(listed):
                    listed[n] = entry
                n += 1
        if best >= 0:
            match.first, match.stop, match.rank = first, stop, best
            match.names_first, match.names_stop, match.run = names_first, n, number
            n_matches += 1
    return n_matches, n


@kernel
def _rank(text: Any, name: Any, place: int) -> int:
    """How well a run matches a name with the same key, or -1 if it does not."""
    same_lemmas, same_roots, same_senses = (
        name.lemmas == text.lemmas,
        name.roots == text.roots,
        name.senses == text.senses,
    )
    same_order, same_case, is_whole_text = name.order == text.order, name.capitals == text.capitals, place & _WHOLE_TEXT

    # Punctuation splits a run, unless the name has it too or the text is one term, such as "Pain, chest".
    pauses = text.gaps & (PAUSE | SLASH)
    if pauses & ~name.gaps & ~(COMMA | OPEN | CLOSE | SLASH if is_whole_text else 0):
        return -1
    if pauses and not is_whole_text and not (same_order and same_lemmas):
        return -1
    if pauses & COMMA and text.gaps & SPACE and not place & _ENDS_PHRASE:
        return -1

    # Order matters in "left to right" and "type 1 grade 2". Two bare words in reverse may be neighbours by chance.
    if not same_order:
        if name.n_labels > 1 or name.any_flags & word.PREPOSITION or text.gaps & LINE:
            return -1
        is_marked = (text.any_flags | name.any_flags) & word.GLUE or name.gaps & COMMA
        if not (is_marked or text.n_words > 2 or (place & _ENDS_PHRASE and not name.n_labels)):
            return -1

    # Kidney damage is a kidney disease, but not the other way round.
    if not same_senses and (name.any_flags & word.NARROW_HEAD or not (same_order or text.any_flags & word.GLUE)):
        return -1

    is_function, is_in_capitals = text.all_flags & word.FUNCTION, text.all_flags & word.ACRONYM
    if name.is_cased:
        if not (same_lemmas and same_order) or (is_function and (place & _AMONG_CAPITALS or not same_case)):
            return -1
        may_be_lower_case = not text.all_flags & word.ORDINARY and text.n_letters > 2
        if not (same_case or is_whole_text or may_be_lower_case):
            return -1
    elif is_function:
        return -1
    elif text.n_words == 1 == name.n_words:
        if (
            is_in_capitals
            and text.n_letters <= MAX_BARE_ACRONYM_LETTERS
            and not place & (_AMONG_CAPITALS | _WHOLE_TEXT)
        ):
            return -1
        # Alone, only a free-standing adjective stands for its noun; a compound is as good as two words.
        is_adjective = text.any_flags & ~name.any_flags & word.ADJECTIVE and text.families & name.families
        is_derived = same_roots and is_adjective and text.n_letters >= MIN_DERIVED_LETTERS and not place & _AFTER_HYPHEN
        if not (same_lemmas or is_derived or text.any_flags & word.COMPOUND):
            return -1

    rank = SAME_LEMMAS * same_lemmas + SAME_ROOTS * same_roots + SAME_SENSES * same_senses + SAME_ORDER * same_order
    rank += SAME_CASE * (same_case or not (name.is_cased or is_in_capitals))
    return (
        rank + SAME_NUMBER * (not (text.any_flags ^ name.any_flags) & word.PLURAL) + EXACT_NAME * (name.kind <= EXACT)
    )
