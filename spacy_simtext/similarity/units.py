"""The hybrid's units: a text's concepts and its content words, and how well two of them match."""

from dataclasses import dataclass

import numpy as np

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.ontology.concept_vectors import cosines
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.ontology.pairs import ConceptPairs
from spacy_simtext.ontology.sets import Sets
from spacy_simtext.similarity.texts import Texts
from spacy_simtext.text.negation import IN_CUE
from spacy_simtext.text.negation_cues import CUE_WORDS
from spacy_simtext.text.privatives import denied_words
from spacy_simtext.text.traits import FUNCTION, HOLLOW, LABEL, traits_of

# Cosines up to this count for nothing, and the rest are stretched to run from 0 to 1.
CHANCE_COSINE = 0.25
# The words of a mention count beside its concept, up to this much. In a text that is one mention they do not,
# so that synonyms score 1.
COVERED_WORD_WEIGHT = 0.5
_COVERED = -1  # stands for that weight until the size of the text is known
# What is left of a match between a negated and an affirmed unit, or between opposites.
CONTRARY_SHARE = 0.25
# Added to Lin's denominator, so that a parent and its only child are not the same.
KINSHIP_DAMPING = 6.0
# By cue word. "Migraine without aura" denies the aura, but "lack of appetite" says the same as "poor appetite".
_DENIES_IN_NAME = np.isin(["", *CUE_WORDS], ["never", "non", "without"])


@dataclass(frozen=True, slots=True)
class Units:
    """Unit u is entry u // 2 of the tables, negated if u is odd. Concepts come first in the tables, then words."""

    ontology: Ontology
    sets: Sets  # each text's units in order, with repeats, weighted by idf
    written: Array  # the same items, but with "painless" for a negated "pain", and no negation inside a name
    origins: Array  # for each item of `sets`, its place among the batch's words, or ~place among its mentions
    sizes: Array  # for each text, its mentions and the words outside them
    rows: Array  # of the concepts that the ontology has
    keys: Array  # equal for the same concept or stem
    senses: Array  # equal for a word's derived forms and near synonyms; 0 for a concept
    polarity: Array
    labels: Array  # for a number or a single letter, its hash; else 0
    vectors: Array  # of unit length
    distance: bool = False

    @classmethod
    def of(cls, texts: Texts) -> "Units":
        words, concepts, ontology = texts.words, texts.concepts, texts.ontology
        items = np.unique(concepts.mentions.items)
        rows, facts = items[: items.searchsorted(concepts.n_known)], concepts.facts(items)
        _, spellings, entries = np.unique(words.traits["form"], return_index=True, return_inverse=True)
        traits, forms = words.traits.take(spellings), [words.forms[at] for at in spellings.tolist()]
        denies = np.zeros(len(items) + len(forms), np.int64)  # by entry, the entry of the word that it denies
        if denied := denied_words(forms):
            denies[len(items) :][list(denied)] = np.arange(len(denied)) + len(denies)
            forms += denied.values()
            traits = np.concatenate([traits, traits_of(forms[len(traits) :])[0]], dtype=traits.dtype)
        tables = [ontology.concept_vectors.of(rows), ontology.vectors.normalise(ontology.vectors.words(forms))]
        if concepts.foreign:
            tables.insert(1, ontology.vectors.embed(concepts.labels(items[len(rows) :])))
        idf = np.concatenate([facts["idf"], texts.stem_idf(traits["stem"])])

        is_label, no_hashes = traits["flags"] & LABEL > 0, np.zeros(len(items), np.uint64)

        n_at_most = len(words.spelling) + len(concepts.start)
        starts, (units, written, origins) = np.empty(len(texts) + 1, np.int64), np.empty((3, n_at_most), np.int64)
        mentioned, weights = 2 * items.searchsorted(concepts.mentions.items) + concepts.negated, np.empty(n_at_most)
        sizes = np.empty(len(texts), np.float32)
        n = _list_units(
            words.text_starts, words.start, words.spelling, words.traits, entries + len(items), texts.scopes, idf,
            denies, _DENIES_IN_NAME, concepts.mentions.starts, concepts.start, concepts.end * concepts.is_exact,
            mentioned, starts, units, written, origins, weights, sizes,
        )  # fmt: skip
        return cls(
            ontology,
            Sets(starts, units[:n], weights[:n]),
            written[:n],
            origins[:n],
            sizes,
            rows,
            np.concatenate([facts["key"], np.where(is_label, traits["root"], traits["stem"])]),
            np.concatenate([no_hashes, traits["sense"]]),
            np.concatenate([facts["polarity"], traits["polarity"]]),
            np.concatenate([no_hashes, traits["root"] * is_label]),
            np.concatenate(tables),
        )

    def pairs(self, left: Array, right: Array) -> Array:
        ours, theirs = left >> 1, right >> 1
        scores, kinship = cosines(self.vectors, ours, theirs, is_matrix=False), np.zeros(len(left))
        both = (np.maximum(ours, theirs) < len(self.rows)).nonzero()[0]
        if len(both):
            kinship[both] = self.kinship(ours[both], theirs[both], is_matrix=False)
        _finish_pairs(left, right, self.keys, self.polarity, kinship, scores)
        return scores

    def matrix(self, left: Array, right: Array) -> Array:
        """`left` and `right` ascend, so their concepts come first."""
        ours, theirs = left >> 1, right >> 1
        scores = cosines(self.vectors, ours, theirs, is_matrix=True)
        kinship = self.kinship(ours[ours < len(self.rows)], theirs[theirs < len(self.rows)], is_matrix=True)
        _finish_matrix(
            left, self.keys[ours], self.polarity[ours], right, self.keys[theirs], self.polarity[theirs], kinship, scores
        )
        return scores

    def kinship(self, ours: Array, theirs: Array, *, is_matrix: bool) -> Array:
        """How close concepts are in the hierarchy: Lin's measure, squared, so that only near relatives count."""
        pairs = ConceptPairs(self.ontology, self.rows[ours], self.rows[theirs], is_matrix=is_matrix)
        lin = 2 * pairs.shared_information / (pairs.left.information + pairs.right.information + KINSHIP_DAMPING)
        return lin * lin


@kernel
def _list_units(
    text_starts: Array, word_start: Array, spelling: Array, traits: Array, entries: Array, scopes: Array, idf: Array,
    denies: Array, denies_in_name: Array, mention_starts: Array, start: Array, end: Array, mentioned: Array,
    starts: Array, units: Array, written: Array, origins: Array, weights: Array, sizes: Array,
) -> int:  # fmt: skip
    """Merge each text's mentions with its content words. A mention covers the words up to its `end`."""
    n = 0
    for text in range(len(text_starts) - 1):
        starts[text], mention, word, covered_to, n_uncounted = n, mention_starts[text], text_starts[text], -1, 0
        while mention < mention_starts[text + 1] or word < text_starts[text + 1]:
            has_words_left = word < text_starts[text + 1]
            if mention < mention_starts[text + 1] and not (has_words_left and start[mention] > word_start[word]):
                units[n] = written[n] = mentioned[mention]
                origins[n], weights[n] = ~mention, 1
                n, mention, covered_to = n + 1, mention + 1, max(covered_to, end[mention])
                continue
            is_covered = word_start[word] < covered_to
            left_out = FUNCTION | HOLLOW * ((scopes[word, 0] == IN_CUE) & (not is_covered))
            known = traits[spelling[word]]
            is_weightless = known.flags & FUNCTION > 0  # "more" and "before" only give a direction
            if not known.flags & left_out or (is_weightless and known.polarity):
                entry, is_in_scope = entries[spelling[word]], scopes[word, 0] >= 0
                is_negated = mentioned[mention - 1] & 1 if is_covered else is_in_scope
                written[n], origins[n] = 2 * entry + is_negated, word
                weights[n] = 0 if is_weightless else _COVERED if is_covered else 1
                is_denied = is_in_scope and denies_in_name[traits[spelling[scopes[word, 0]]].cue_word]
                units[n] = 2 * denies[entry] + 1 - is_negated if denies[entry] else written[n] | is_denied
                n, n_uncounted = n + 1, n_uncounted + (is_covered | is_weightless)
            word += 1
        sizes[text] = max(n - starts[text] - n_uncounted, 1)
        covered_weight = COVERED_WORD_WEIGHT * (1 - 1 / sizes[text])
        for at in range(starts[text], n):
            weights[at] = idf[written[at] >> 1] * (covered_weight if weights[at] == _COVERED else weights[at])
    starts[-1] = n
    return n


@kernel
def _unit_score(cosine: np.float32, kinship: np.float32, is_same: bool, is_contrary: bool) -> np.float32:
    stretched = (cosine - np.float32(CHANCE_COSINE)) * np.float32(1 / (1 - CHANCE_COSINE))
    score = stretched if stretched > kinship else kinship
    score = np.float32(1) if is_same | (score > 1) else score
    return score * np.float32(CONTRARY_SHARE) if is_contrary else score


@kernel
def _finish_pairs(left: Array, right: Array, keys: Array, polarity: Array, kinship: Array, scores: Array) -> None:
    for pair in range(len(scores)):
        ours, theirs = left[pair] >> 1, right[pair] >> 1
        is_opposite = (polarity[ours] != 0) & (polarity[ours] == -polarity[theirs])
        is_contrary = is_opposite | ((left[pair] ^ right[pair]) & 1 > 0)
        scores[pair] = _unit_score(
            np.float32(scores[pair]), np.float32(kinship[pair]), keys[ours] == keys[theirs], is_contrary
        )


@kernel
def _finish_matrix(
    left: Array, left_keys: Array, left_polarity: Array, right: Array, right_keys: Array, right_polarity: Array,
    kinship: Array, scores: Array,
) -> None:  # fmt: skip
    for row in range(len(scores)):
        values, unit, key, opposite = scores[row], left[row], left_keys[row], -left_polarity[row]
        n_kin = kinship.shape[1] if row < len(kinship) else 0
        for column in range(len(values)):
            is_contrary = ((opposite != 0) & (right_polarity[column] == opposite)) | ((unit ^ right[column]) & 1 > 0)
            kin = kinship[row, column] if column < n_kin else np.float32(0)
            values[column] = _unit_score(values[column], kin, key == right_keys[column], is_contrary)
