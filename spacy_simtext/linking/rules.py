"""The rules that add matches which no name spells out. Each may drop some of the matches that it is given."""

from dataclasses import replace
from functools import cache

import numpy as np

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.linking.lexicon import Lexicon
from spacy_simtext.linking.matches import (
    ABBREVIATION,
    BROADER_HEAD,
    COORDINATION,
    DROPPED,
    DRUG_EFFECT,
    MATCH,
    SALT_FORM,
    Matches,
)
from spacy_simtext.linking.name_kernels import MAX_NAME_WORDS
from spacy_simtext.ontology.sets import ranges
from spacy_simtext.text.abbreviations import abbreviation_uses
from spacy_simtext.text.coordination import coordinated_readings
from spacy_simtext.text.scanning import SPACE
from spacy_simtext.text.traits import ADJECTIVE, SALT, TRAITS, traits_of
from spacy_simtext.text.words import Words

_LONGEST_MATCH = 2 * MAX_NAME_WORDS + 1  # with glue, and a salt


def with_salts(matches: Matches, words: Words, is_chemical: Array) -> Matches:
    """Lets "morphine sulfate" be morphine, unless it is a name of its own."""
    added = np.empty(len(matches), MATCH)
    n = _list_salts(matches.table, words.traits, words.spelling, words.gap, is_chemical, added)
    return matches.plus(added[:n]) if n else matches


@kernel
def _list_salts(table: Array, traits: Array, spelling: Array, gap: Array, is_chemical: Array, added: Array) -> int:
    n = 0
    for match in table:
        if gap[match.stop] == SPACE and traits[spelling[match.stop]].flags & SALT and is_chemical[match.concept]:
            added[n] = match
            added[n].stop, added[n].rank, added[n].rule = match.stop + 1, 0, SALT_FORM
            n += 1
    return n


def with_abbreviations(matches: Matches, words: Words) -> Matches:
    """A short form that the text defines means what its long form names, and nothing else."""
    if not len(uses := abbreviation_uses(words)):
        return matches
    added = np.empty(len(uses), MATCH)
    return matches.plus(added[: _read_short_forms(matches.table, uses, added)])


@kernel
def _read_short_forms(table: Array, uses: Array, added: Array) -> int:
    """Give each use the shortest match that ends with its long form and covers it, and drop the matches in uses."""
    n = 0
    for use in range(len(uses)):
        long, long_stop = uses[use, 2], uses[use, 3]
        at, high = 0, len(table)
        while at < high:
            middle = (at + high) >> 1
            at, high = (middle + 1, high) if table[middle].first <= long else (at, middle)
        found = -1
        while at and table[at - 1].first >= (long_stop - _LONGEST_MATCH if found < 0 else table[found].first):
            at -= 1
            if table[at].stop == long_stop:
                found = at
        if found >= 0:
            added[n] = table[found]
            added[n].first, added[n].stop, added[n].rule = uses[use, 0], uses[use, 1], ABBREVIATION
            n += 1
    use = 0
    for match in table:
        while use < len(uses) - 1 and uses[use, 1] <= match.first:
            use += 1
        if uses[use, 0] <= match.first and match.stop <= uses[use, 1]:
            match.rank = DROPPED
    return n


def with_coordination(matches: Matches, words: Words, lexicon: Lexicon, usable: Array, *, nested: bool) -> Matches:
    """Adds "breast cancer" to "breast and ovarian cancer", in place of plain "breast"."""
    firsts, stops = matches.table["first"], matches.table["stop"]
    readings = coordinated_readings(words, firsts, stops)
    if not len(readings) or not len(added := lexicon.look_up(words, readings[:, :4].copy(), usable)):
        return matches
    # The conjunct is the run that lies outside the phrase. Of its readings, the one with the most words wins.
    first, stop, later_first, later_stop, phrase = readings[added.table["run"]].T
    is_before = first < firsts[phrase]
    conjunct, conjunct_stop = np.where(is_before, first, later_first), np.where(is_before, stop, later_stop)
    order = np.lexsort((-added.table["rank"], first - stop + later_first - later_stop, conjunct_stop))
    is_kept = np.zeros(len(added), bool)
    is_kept[order[conjunct_stop[order].searchsorted(conjunct_stop)]] = True
    if not nested:
        # A conjunct that is the end of a longer name, or holds a name of several words, is complete as it is.
        ends = np.array([conjunct, conjunct_stop - 1])
        covering = matches.table.take(firsts.searchsorted(ends, "right") - 1, mode="clip")
        is_long = covering["stop"] - covering["first"] > conjunct_stop - conjunct
        is_kept &= ~(is_long & (covering["first"] <= ends) & (ends < covering["stop"])).any(axis=0)
        inside, outside = firsts.searchsorted([conjunct[is_kept], conjunct_stop[is_kept]])
        matches.table["rank"][ranges(inside, outside - inside)] = DROPPED
    added.table["rule"] = COORDINATION
    return matches.plus(added.table[is_kept], added.names)


def with_drug_effects(
    matches: Matches, words: Words, lexicon: Lexicon, is_chemical: Array, is_disease: Array
) -> Matches:
    """Reads a chemical as "drug" before a harm, so that "penicillin allergy" is also a drug allergy."""
    chemicals = is_chemical.take(matches.table["concept"]).nonzero()[0]
    if not len(chemicals):
        return matches
    spelling, lasts = words.spelling.copy(), matches.table["stop"][chemicals].astype(np.int64) - 1
    spelling[lasts] = len(words.traits)
    traits = np.frombuffer(bytearray(words.traits.tobytes() + _drug()), TRAITS)
    as_drugs = replace(words, spelling=spelling, traits=traits)
    runs = lexicon.find_runs(as_drugs, lasts)
    if len(runs := runs[runs[:, 1] - runs[:, 0] > 1]):
        ends_in_noun = traits["flags"][spelling[runs[:, 1] - 1]] & ADJECTIVE == 0  # not "steroid-dependent"
        runs = np.unique(runs[ends_in_noun], axis=0)
    if not len(runs) or not len(found := lexicon.look_up(as_drugs, runs, is_disease)):
        return matches
    is_longest = np.diff(found.table["first"], append=-1) != 0
    added = found.table[is_longest & (found.table["rule"] != BROADER_HEAD)]
    is_inside = np.zeros(len(spelling), bool)
    is_inside[ranges(added["first"] + 1, added["stop"] - added["first"] - 1)] = True
    matches.table["rank"][is_inside[matches.table["first"]] & is_inside[matches.table["stop"] - 1]] = DROPPED
    chemical_first = np.empty(len(spelling), np.int32)
    chemical_first[lasts] = matches.table["first"][chemicals]
    added["first"], added["rule"] = chemical_first[added["first"]], DRUG_EFFECT
    return matches.plus(added, found.names)


@cache
def _drug() -> bytes:
    """The word's traits. As bytes they are appended many times faster than as a record."""
    return traits_of(["drug"])[0].tobytes()
