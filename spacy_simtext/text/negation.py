"""Finds the words that a negation covers."""

from functools import cache

import numpy as np

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.text import negation_cues as cues
from spacy_simtext.text.scanning import BREAK, CLOSE, COLON, COMMA, HYPHEN, OPEN, PAUSE
from spacy_simtext.text.traits import ACRONYM, CONJUNCTION, FUNCTION
from spacy_simtext.text.words import Words

# How many content words a cue reaches, counted afresh for each item of a list.
REACH = 5
IN_CUE = -2


def negation_scopes(words: Words) -> Array:
    """For each word, the first word of the cue that negates it and the word after that cue.

    For the others, the first is IN_CUE if the word is part of a cue that negates something, and else -1.
    """
    n_words = len(words.spelling)
    roles, cue_stops = np.zeros(n_words, np.int8), np.empty(n_words, np.int64)
    _find_cues(words.traits, words.spelling, words.gap, *_cue_trie(), roles, cue_stops)
    scopes = np.empty((n_words, 2), np.int32)
    _mark_scopes(words.traits, words.spelling, words.gap, roles, cue_stops, scopes)
    return scopes


def cues_of(scopes: Array, firsts: Array, stops: Array) -> Array:
    """For each run of words, the first word and stop of the cue outside it that negates it; or -1 twice."""
    found = np.empty((len(firsts), 2), np.int64)
    _pick_cues(scopes, firsts, stops, found)
    return found


@cache
def _cue_trie() -> tuple[Array, Array]:
    """The next state for each state and cue word, and the role of the phrase that ends at each state."""
    edges: dict[tuple[int, int], int] = {}
    ends = {}
    for role, phrases in cues.CUES.items():
        for phrase in phrases:
            state = 0
            for word in phrase.split():
                state = edges.setdefault((state, cues.CUE_WORDS[word]), len(edges) + 1)
            ends[state] = role
    steps, roles = np.zeros((len(edges) + 1, len(cues.CUE_WORDS) + 1), np.int16), np.zeros(len(edges) + 1, np.int8)
    steps[tuple(zip(*edges, strict=True))] = list(edges.values())
    roles[list(ends)] = list(ends.values())
    return steps, roles


@kernel
def _find_cues(
    traits: Array, spelling: Array, gap: Array, steps: Array, state_roles: Array, roles: Array, cue_stops: Array
) -> None:
    """Give the first word of each longest cue phrase its role and its end."""
    first = 0
    while first < len(spelling):
        state, at, stop = 0, first, first + 1
        while at == first or not gap[at] & PAUSE:
            state = steps[state, traits[spelling[at]].cue_word]
            at += 1
            if not state:
                break
            if state_roles[state]:
                roles[first], stop = state_roles[state], at
        if roles[first] == cues.UNCHANGED:
            roles[first], stop = cues.NEXT, stop - 1
        # A hyphen makes a cue part of a name ("no-reflow"), and "free" is a cue only after one ("pain-free").
        ends_clause = gap[stop] & PAUSE or traits[spelling[stop]].flags & FUNCTION
        if roles[first] == cues.SUFFIX:
            if gap[first] & PAUSE or not (gap[first] == HYPHEN or gap[stop] & PAUSE):
                roles[first] = 0
        elif roles[first] == cues.BACKWARD and not ends_clause and stop == first + 1:
            roles[first] = cues.NEXT  # "absent reflexes"
        elif roles[first] in (cues.FORWARD, cues.NEXT) and gap[stop] & (BREAK | COMMA) and gap[first] & COLON:
            roles[first] = cues.BACKWARD  # "Fever: no."
        elif roles[first] != cues.PREFIX and gap[stop] == HYPHEN:
            roles[first] = 0
        elif traits[spelling[first]].flags & ACRONYM and stop == first + 1 and not gap[first] & BREAK:
            roles[first] *= traits[spelling[first - 1]].flags & ACRONYM > 0  # "inhaled NO" is nitric oxide
        cue_stops[first] = stop
        first = stop


@kernel
def _mark_scopes(traits: Array, spelling: Array, gap: Array, roles: Array, cue_stops: Array, scopes: Array) -> None:
    for word in range(len(scopes)):
        scopes[word, 0] = scopes[word, 1] = -1
    for cue in range(len(spelling)):
        role, stop = roles[cue], cue_stops[cue]
        if not cues.FORWARD <= role <= cues.SUFFIX:
            continue
        step = -1 if role == cues.BACKWARD or role == cues.SUFFIX else 1
        reach = REACH if role <= cues.BACKWARD else 1
        at, n_seen, n_in_item, depth, in_list = (stop if step > 0 else cue - 1), 0, 0, 0, step > 0
        clause = -1
        while True:
            crossed = gap[at if step > 0 else at + 1]
            depth += step * ((crossed & OPEN > 0) - (crossed & CLOSE > 0))
            if crossed & BREAK or depth < 0 or (crossed & COLON and n_seen):
                break
            flags = traits[spelling[at]].flags
            if crossed & COMMA or flags & CONJUNCTION:
                in_list |= flags & CONJUNCTION > 0
                if reach == 1 or not n_seen or not in_list:
                    break
                # After "No fever and" a subject may go on, but after "There was no fever and" a clause may start.
                is_joined = roles[at] == cues.JOINING
                may_be_clause = (crossed & COMMA and (is_joined or not flags & CONJUNCTION)) or (
                    is_joined and not gap[cue] & BREAK
                )
                n_in_item, clause = 0, (at if step > 0 and may_be_clause else -1)
            is_verb = roles[at] == cues.VERB or roles[at] == cues.AFFIRMING
            if is_verb and clause >= 0:  # "No fever, cough present"
                for affirmed in range(clause, at):
                    scopes[affirmed, 0] = scopes[affirmed, 1] = -1
            if roles[at] == cues.BARRIER or (is_verb and n_seen) or n_in_item == reach:
                break
            if cues.FORWARD <= roles[at] <= cues.NEXT:  # the next cue takes over
                break
            scopes[at, 0], scopes[at, 1] = cue, stop
            if not flags & FUNCTION:
                n_seen, n_in_item = n_seen + 1, n_in_item + 1
            at += step
        for word in range(cue, stop if n_seen else cue):
            scopes[word, 0] = IN_CUE if scopes[word, 0] < 0 else scopes[word, 0]


@kernel
def _pick_cues(scopes: Array, firsts: Array, stops: Array, found: Array) -> None:
    """A cue before a run reaches its first word, and one after it its last; one inside is part of a name."""
    for run in range(len(found)):
        first, stop = firsts[run], stops[run]
        is_before = 0 <= scopes[first, 0] < first
        word, is_negated = first if is_before else stop - 1, is_before or scopes[stop - 1, 0] >= stop
        found[run, 0], found[run, 1] = (scopes[word, 0], scopes[word, 1]) if is_negated else (-1, -1)
