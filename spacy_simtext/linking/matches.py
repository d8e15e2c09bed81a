"""Runs of words that name something."""

from dataclasses import dataclass

import numpy as np

from spacy_simtext.kernel import Array, kernel

# How a match was found.
RULES: tuple[str, ...] = ("name", "word order", "derived form", "near synonym", "broader head")
NAME, WORD_ORDER, DERIVED_FORM, NEAR_SYNONYM, BROADER_HEAD = range(5)
RULES += ("abbreviation", "coordination", "salt", "drug effect", "typo", "narrower name")
ABBREVIATION, COORDINATION, SALT_FORM, DRUG_EFFECT, TYPO, NARROWER_NAME = range(5, 11)
# By rule, whether the concept says all that the words do.
IS_EXACT = ~np.isin(np.arange(len(RULES)), [BROADER_HEAD, NARROWER_NAME])

MATCH = np.dtype(
    [
        ("first", np.int32),  # its first word
        ("stop", np.int32),
        ("rank", np.int32),  # closer matches have more
        ("rule", np.int32),
        ("names_first", np.int32),  # its best names are Matches.names[names_first:names_stop]
        ("names_stop", np.int32),
        ("concept", np.int32),  # of the first of those
        ("run", np.int32),  # its number among the runs that were looked up
    ],
    align=True,
)
DROPPED = -1  # a rank


@dataclass(slots=True)
class Matches:
    table: Array  # of MATCH, ordered by first word, then by stop
    names: Array  # positions in the lexicon

    def __len__(self) -> int:
        return len(self.table)

    def plus(self, added: Array, names: Array | None = None) -> "Matches":
        """With more matches, and without the DROPPED of both. Their names are ours unless they bring their own."""
        if names is not None:
            added["names_first"] += len(self.names)
            added["names_stop"] += len(self.names)
        both = np.empty(len(self.table) + len(added), MATCH)
        n = _merge(self.table, added, both)
        return Matches(both[:n], self.names if names is None else np.concatenate([self.names, names]))


@kernel
def _merge(table: Array, added: Array, both: Array) -> int:
    """`added` is nearly in order, so each of them is inserted a few places from the end. Of equals, it comes last."""
    n = n_taken = 0
    for number in range(len(added) + 1):
        while n_taken < len(table) and (number == len(added) or table[n_taken].first <= added[number].first):
            both[n] = table[n_taken]
            n, n_taken = n + (table[n_taken].rank != DROPPED), n_taken + 1
        if number < len(added) and added[number].rank != DROPPED:
            match, at = added[number], n
            while at and (both[at - 1].first, both[at - 1].stop) > (match.first, match.stop):
                both[at] = both[at - 1]
                at -= 1
            both[at], n = match, n + 1
    return n
