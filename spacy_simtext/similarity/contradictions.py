"""How far one text of a pair affirms what the other negates or denies."""

import numpy as np

from spacy_simtext.kernel import Array
from spacy_simtext.similarity.pairs import TextPairs
from spacy_simtext.similarity.units import Units


def one_sided_negation(pairs: TextPairs, shares: Array, whole: Array, affirmed: Array, negated: Array) -> Array:
    """The difference in the texts' negated `shares`, as far as the less negated one affirms the same things.

    So "fever without cough" contradicts "fever and cough", and not "fever". The rest are unit vectors for each text.
    """
    # A text that holds the negated things as this one does lies at `present`, and one that lacks them at `absent`.
    present, absent = (np.einsum("ij,ij->i", negated, part) for part in (whole, affirmed))
    # Scaled so that a dot product with another text's `offered` is 0 there, and 1 halfway between them.
    sought = np.column_stack([negated, -absent]) / (np.maximum(present - absent, 1e-6) / 2)[:, None]
    offered = np.column_stack([affirmed, np.ones_like(absent)])
    left, right = slice(pairs.n_left), slice(pairs.n_left, None)
    ours = pairs.dot(np.concatenate([sought[left], offered[right]]))
    excess = np.subtract(*pairs.sides(shares))
    np.copyto(ours, pairs.dot(np.concatenate([offered[left], sought[right]])), where=excess < 0)
    return np.multiply(ours.clip(0, 1, out=ours), np.abs(excess, out=excess), out=ours)


def denies_a_word(pairs: TextPairs, units: Units) -> Array:
    """Whether one text affirms a word that the other denies within a word or name: "fever" and "afebrile"."""
    read, is_denied = units.sets.items, (units.sets.items ^ units.written) & units.sets.items & 1 > 0
    senses = units.senses[read >> 1]
    contested = np.unique(senses[is_denied])
    at = (np.isin(senses, contested) & (is_denied | (read & 1 == 0))).nonzero()[0]
    poles = np.zeros((len(units.sets), 2, len(contested)), np.float32)
    poles[units.sets.starts.searchsorted(at, "right") - 1, read[at] & 1, contested.searchsorted(senses[at])] = 1
    return opposed(pairs, poles > poles[:, ::-1]) > 0  # "fatal and nonfatal" takes neither side


def opposed(pairs: TextPairs, poles: Array) -> Array:
    """`poles` has each text's lean to either pole of each axis."""
    facing = np.concatenate([poles[: pairs.n_left], poles[pairs.n_left :, ::-1]], dtype=np.float32)
    return pairs.dot(facing.reshape(len(poles), 2 * poles.shape[2]))
