"""Reads coordinated phrases in full: "breast and ovarian cancer" also says "breast cancer"."""

import numpy as np

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.text.scanning import COMMA, PAUSE, SLASH
from spacy_simtext.text.traits import CONJUNCTION, FUNCTION, GLUE, LABEL
from spacy_simtext.text.words import Words

MAX_CONJUNCT_WORDS = 3
MAX_CONJUNCTS = 6
MAX_PHRASE_WORDS = 6


def coordinated_readings(words: Words, firsts: Array, stops: Array) -> Array:
    """Every way to complete a neighbouring conjunct with words of a phrase, from `firsts` to `stops`.

    A result row has the first word and the stop of two runs, to be read one after the other, then the number of its
    phrase. The caller decides which readings name something.
    """
    given = words.traits, words.spelling, words.gap, firsts.astype(np.int64), stops.astype(np.int64)
    readings = np.empty((len(firsts) + 64, 5), np.int64)
    while (n_readings := _list_readings(*given, readings)) > len(readings):
        readings = np.empty((n_readings, 5), np.int64)
    return readings[:n_readings]


@kernel
def _list_readings(traits: Array, spelling: Array, gap: Array, firsts: Array, stops: Array, readings: Array) -> int:
    """Fill `readings` as far as it goes, and return the number that there are."""
    n = 0
    for phrase in range(len(firsts)):
        first, stop = firsts[phrase], stops[phrase]
        if not 2 <= stop - first <= MAX_PHRASE_WORDS:
            continue

        # The phrase lends its end to the conjuncts before it: "breast, lung and ovarian cancer".
        end = first
        while not gap[end] & PAUSE and traits[spelling[end - 1]].flags & CONJUNCTION:
            end -= 1
        if (end < first and not gap[end] & (PAUSE ^ COMMA)) or gap[first] == SLASH:
            for _ in range(MAX_CONJUNCTS):
                begin = end
                while end - begin < MAX_CONJUNCT_WORDS and (begin == end or not gap[begin] & PAUSE):
                    flags = traits[spelling[begin - 1]].flags
                    if flags & FUNCTION and not flags & LABEL:
                        break
                    begin -= 1
                    for shared in range(first + 1, stop):
                        if n < len(readings):
                            row = readings[n]
                            row[0], row[1], row[2], row[3], row[4] = begin, end, shared, stop, phrase
                        n += 1
                if begin == end or gap[begin] & PAUSE != COMMA:
                    break
                end = begin

        # It lends its start to those after it: "cancer of the breast and ovary", "hepatitis B or C".
        begin = stop
        for _ in range(MAX_CONJUNCTS):
            if gap[begin] & (PAUSE ^ COMMA):
                break
            is_last = traits[spelling[begin]].flags & CONJUNCTION
            if not is_last and not gap[begin] & (COMMA | SLASH):
                break
            while not gap[begin + 1] & PAUSE and traits[spelling[begin]].flags & (CONJUNCTION | GLUE):
                begin += 1
            end = begin + 1
            while (
                not gap[end] & (PAUSE | SLASH)
                and not traits[spelling[end]].flags & FUNCTION
                and end - begin <= MAX_CONJUNCT_WORDS
            ):
                end += 1
            are_labels = traits[spelling[begin]].flags & traits[spelling[stop - 1]].flags & LABEL
            for shared in range(first + 1, stop):
                is_label_slot = are_labels and shared == stop - 1
                if is_label_slot or traits[spelling[shared - 1]].flags & GLUE:
                    if n < len(readings):
                        row = readings[n]
                        row[0], row[1], row[2], row[4] = first, shared, begin, phrase
                        row[3] = begin + 1 if is_label_slot else end
                    n += 1
            if is_last:
                break
            begin = end
    return n
