"""Chooses among overlapping matches, and among the concepts that share a name."""

import numpy as np

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.linking.matches import ABBREVIATION, Matches
from spacy_simtext.linking.mentions import Links
from spacy_simtext.linking.name_kernels import EXACT, IDIOM
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.text.scanning import EDGE
from spacy_simtext.text.words import Words

# Among concepts that share a name, in units of information content: a small step, so that context decides first.
PREFERRED_NAME_BONUS = 0.1
WANTED_BONUS = 1000.0
# An undefined acronym this short, known only as a loose synonym, needs a related concept in its text.
MAX_DOUBTFUL_LETTERS = 4
MIN_SUPPORT = 4.0

_SURE, _AMBIGUOUS, _DOUBTFUL, _NO_NAME = range(4)


def without_overlaps(matches: Matches, n_words: int, *, prefer_longest: bool) -> Matches:
    """Either the fewest and longest matches, or as many as can cover the same words."""
    n = _keep_best(matches.table, prefer_longest, np.empty(n_words + 1, np.int64), np.empty(n_words + 1, np.int32))
    return Matches(matches.table[:n], matches.names)


@kernel
def _keep_best(table: Array, prefer_longest: bool, totals: Array, chosen: Array) -> int:
    """Move to the front the matches that do not overlap and are worth most together.

    `totals` and `chosen` are scratch, with an entry for each word and one more. Of equals, later matches win,
    since the head of an English phrase comes last.
    """
    number, totals[-1] = len(table) - 1, 0
    for at in range(len(totals) - 2, -1, -1):
        totals[at], chosen[at] = totals[at + 1], -1
        while number >= 0 and table[number].first == at:
            match = table[number]
            length = match.stop - at
            worth = (length * length * 256 if prefer_longest else length * 16384 + 256) + match.rank
            if worth + totals[match.stop] > totals[at]:
                totals[at], chosen[at] = worth + totals[match.stop], number
            number -= 1
    n = at = 0
    for number in range(len(table)):
        if table[number].first >= at and chosen[table[number].first] == number:
            table[n] = table[number]
            n, at = n + 1, table[n].stop
    return n


class ConceptChooser:
    """`names` are the lexicon's. Only concepts that are `wanted` are kept, and they win over others."""

    def __init__(self, ontology: Ontology, names: Array, wanted: Array) -> None:
        ancestors = ontology.store.ancestors
        self._known = names, wanted, ancestors.starts, ancestors.items, ontology.information
        self._n_concepts = len(wanted)
        self._spare: list[tuple[Array, Array]] = []  # one for each thread that has linked at the same time as another

    def links(self, matches: Matches, words: Words) -> Links:
        try:
            marks = self._spare.pop()
        except IndexError:
            marks = np.zeros(self._n_concepts, bool), np.empty(self._n_concepts + 1, np.int32)
        starts, found = np.empty(len(words.text_starts), np.int64), np.empty((4, len(matches)), np.int64)
        scratch = np.empty(len(matches), np.uint8), *marks
        n = _choose(matches.table, matches.names, words.text_starts, words.gap, *self._known, *scratch, starts, found)
        self._spare.append(marks)
        return Links(words, starts, found[0, :n], found[1, :n], found[2, :n], found[3, :n])


@kernel
def _choose(
    table: Array, listed: Array, text_starts: Array, gap: Array,
    names: Array, wanted: Array, ancestor_starts: Array, ancestors: Array, information: Array,
    states: Array, is_about: Array, marked: Array, starts: Array, found: Array,
) -> int:  # fmt: skip
    """Give each match the concept that is closest to what the sure matches of its text are about.

    Closeness, or support, is the information content of the most specific ancestor in common with them.
    `is_about` has an entry for each concept, and comes and goes cleared; `marked` lists those that are set.
    The rows of `found` are those of Links.
    """
    n = stop = 0
    for text in range(len(text_starts) - 1):
        starts[text], begin, is_needed = n, stop, False
        while stop < len(table) and table[stop].first < text_starts[text + 1]:
            match, state = table[stop], _SURE
            for at in range(match.names_first + 1, match.names_stop):
                state |= _AMBIGUOUS * (names[listed[at]].concept != match.concept)
            name = names[listed[match.names_first]]
            is_loose = name.is_cased & (name.n_letters <= MAX_DOUBTFUL_LETTERS) & (name.kind > EXACT)
            if is_loose and match.rule != ABBREVIATION and not gap[match.first] & gap[match.stop] & EDGE:
                state = _DOUBTFUL
            states[stop] = _NO_NAME if name.kind == IDIOM else state
            stop, is_needed = stop + 1, is_needed | (state != _SURE)
        n_marked = 0
        for number in range(begin, stop if is_needed else begin):
            concept = table[number].concept
            if states[number] == _SURE and not is_about[concept]:
                for at in range(ancestor_starts[concept], ancestor_starts[concept + 1]):
                    marked[n_marked] = ancestors[at]
                    n_marked, is_about[ancestors[at]] = n_marked + 1 - is_about[ancestors[at]], True
        for number in range(begin, stop):
            match, state, best, support = table[number], states[number], -1.0, 0.0
            for entry in range(match.names_first, match.names_stop if state != _SURE else 0):
                name, shared = names[listed[entry]], 0.0
                for at in range(ancestor_starts[name.concept], ancestor_starts[name.concept + 1]):
                    if is_about[ancestors[at]]:
                        shared = np.maximum(shared, information[ancestors[at]])
                worth = shared + (WANTED_BONUS * wanted[name.concept] + PREFERRED_NAME_BONUS * (name.kind == 0))
                if worth > best:
                    best, support, match.concept = worth, shared, name.concept
            found[0, n], found[1, n], found[2, n], found[3, n] = match.first, match.stop, match.concept, match.rule
            n += wanted[match.concept] & ((state < _DOUBTFUL) | (state == _DOUBTFUL) & (support >= MIN_SUPPORT))
        for at in range(n_marked):
            is_about[marked[at]] = False
    starts[-1] = n
    return n
