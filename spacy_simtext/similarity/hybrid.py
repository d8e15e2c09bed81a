"""The default measure: best matches of concepts and words, the meaning of the whole, and what contradicts."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from spacy_simtext.kernel import Array, kernel
from spacy_simtext.ontology.matching import shares
from spacy_simtext.similarity.contradictions import denies_a_word, one_sided_negation, opposed
from spacy_simtext.similarity.explanation import Match, unit_matches, whole_text_match, with_concept_relation
from spacy_simtext.similarity.pairs import TextPairs
from spacy_simtext.similarity.units import Units
from spacy_simtext.text.polarity import AXES

# The whole counts for LONG_WHOLE_SHARE in long texts, and for more the fewer units they have.
LONG_WHOLE_SHARE = 0.15
SHORT_WHOLE_SHARE = 0.9
# The most that opposite directions, or a negation on one side only, take off a score.
CONFLICT_COST = 0.5
# How much of a conflict it is if each text has a number or letter that the other lacks: "type 1" and "type 2".
SUBTYPE_CONFLICT = 0.4
SAME_CONCEPTS = 0.9999  # the whole's cosine, but for rounding
# Beyond this many units, a conflict may concern only a part of the text, and counts less and less.
CONFLICT_UNITS = 6


@dataclass(frozen=True, slots=True)
class Hybrid:
    """score = ((1 - whole_share) * best matches + whole_share * whole) * (1 - CONFLICT_COST * conflict)

    The whole counts only where it raises the score, so that it cannot outvote what the hierarchy knows.
    """

    pairs: TextPairs
    units: Units
    whole: Array
    whole_share: Array
    conflicts: dict[str, Array]  # each from 0 to 1; the greatest counts

    @classmethod
    def of(cls, pairs: TextPairs) -> "Hybrid":
        units, n_texts = Units.of(pairs.texts), len(pairs.texts)
        sets, fade = units.sets, np.sqrt(np.minimum(CONFLICT_UNITS / units.sizes, 1))
        pooled, labels = np.zeros((3, n_texts, units.vectors.shape[1]), np.float32), np.zeros(n_texts, np.uint64)
        poles, negation = np.zeros((n_texts, 2, len(AXES)), np.float32), np.zeros(n_texts, np.float32)
        facts = units.vectors, units.polarity, units.labels
        _summarise(sets.starts, units.written, sets.items, shares(sets), *facts, fade, pooled, poles, negation, labels)
        has_negation = negation.any()
        pooled = units.ontology.vectors.normalise(pooled if has_negation else pooled[:1])
        whole = np.maximum(pairs.dot(pooled[0]), 0)
        whole_share = LONG_WHOLE_SHARE + 2 * (SHORT_WHOLE_SHARE - LONG_WHOLE_SHARE) / np.add(*pairs.sides(units.sizes))

        denial = one_sided_negation(pairs, negation, *pooled) if has_negation else np.zeros_like(whole)
        if (sets.items != units.written).any():
            denial = np.maximum(denial, denies_a_word(pairs, units) * np.multiply(*pairs.sides(fade)))
        ours, theirs = pairs.sides(labels)
        both = ours | theirs
        is_other_subtype = (both != ours) & (both != theirs) & (whole < SAME_CONCEPTS)
        conflicts = {
            "opposite directions": np.minimum(opposed(pairs, poles), 1),
            "negation": denial,
            "different numbers or letters": is_other_subtype
            * np.multiply(*pairs.sides(SUBTYPE_CONFLICT**0.5 * fade**2)),
        }
        return cls(pairs, units, whole, whole_share, conflicts)

    def scores(self) -> Array:
        matched = self.pairs.match(self.units.sets, self.units)
        blended = matched + self.whole_share * np.maximum(self.whole - matched, 0)
        return np.minimum(blended * (1 - CONFLICT_COST * reduce(np.maximum, self.conflicts.values())), 1)

    def matches(self) -> list[Match]:
        """The parts of a single pair's score."""
        texts, origins, share = self.pairs.texts, self.units.origins, float(self.whole_share[0])
        words, concepts = (
            iter(texts.word_units(origins[origins >= 0])),
            iter(texts.concept_units(~origins[origins < 0])),
        )
        described = [next(words if origin >= 0 else concepts) for origin in origins]
        item_of = dict(zip(map(id, described), self.units.sets.items.tolist(), strict=True))
        found = unit_matches(
            self.units.sets, described, self.units, self.pairs.combine,
            lambda match: self._related(match, item_of[id(match.unit)], item_of[id(match.partner)]),
        )  # fmt: skip
        if self.whole[0] <= sum(match.contribution for match in found):
            share = 0
        parts = [match.scaled(1 - share) for match in _by_mention(found) if match.weight]
        if share:
            parts.append(whole_text_match(texts.strings, "overall meaning", float(self.whole[0]), share))
        conflict, reason = max((values[0], reason) for reason, values in self.conflicts.items())
        if conflict:
            cost = CONFLICT_COST * sum(part.contribution for part in parts)
            parts.append(whole_text_match(texts.strings, reason, float(conflict), -cost))
        return parts

    def _related(self, match: Match, unit: int, partner: int) -> Match:
        units, ours, theirs = self.units, unit >> 1, partner >> 1
        if match.unit.kind == "word" and units.keys[ours] == units.keys[theirs]:
            match = replace(match, relation="same word")
        else:
            match = with_concept_relation(match, units.ontology)
        if (unit ^ partner) & 1:
            return replace(match, relation=f"{match.relation}, one negated")
        if units.polarity[ours] and units.polarity[ours] == -units.polarity[theirs]:
            return replace(match, relation="opposite")
        return match


def _by_mention(matches: list[Match]) -> list[Match]:
    """Folds the words of each mention into its concept's match, which comes just before them."""
    folded: list[Match] = []
    for match in matches:
        last = folded[-1] if folded else match
        is_inside = last.unit.kind == "concept" and last.side == match.side and match.unit.start < last.unit.end
        if match.unit.kind == "concept" or not is_inside:
            folded.append(match)
        elif match.weight:
            weight, contribution = last.weight + match.weight, last.contribution + match.contribution
            told = last if last.partner or not match.partner else replace(match, unit=last.unit)
            folded[-1] = replace(told, similarity=contribution / weight, weight=weight, contribution=contribution)
    return folded


@kernel
def _summarise(
    starts: Array, units: Array, read: Array, weights: Array, vectors: Array, polarity: Array, labels: Array,
    fade: Array, pooled: Array, poles: Array, negation: Array, label_bits: Array,
) -> None:  # fmt: skip
    """For each text: its pooled vectors, its lean to either pole of each axis and to denial, and its set of labels.

    The vectors are of all its units, the affirmed ones and the negated ones. "Afebrile" is only in the first.
    """
    one, place = np.uint64(1), np.uint64(63)
    for text in range(len(poles)):
        total, negated = pooled[0, text], np.float32(0)
        for at in range(starts[text], starts[text + 1]):
            entry, weight = units[at] >> 1, np.float32(weights[at])
            added, pole, label = vectors[entry], polarity[entry], labels[entry]
            part, part_weight = pooled[1 + (units[at] & 1), text], weight * np.float32(units[at] == read[at])
            for column in range(len(total)):
                total[column] += weight * added[column]
                part[column] += part_weight * added[column]
            if label:
                label_bits[text] |= one << (label & place) | one << (label >> np.uint64(8) & place)
            if units[at] & 1:
                negated += weight
            elif pole:
                poles[text, np.int64(pole < 0), abs(pole) - 1] += 1
        negation[text] = fade[text] * negated ** (1 / 3)
        for axis in range(poles.shape[2]):
            up, down = poles[text, 0, axis], poles[text, 1, axis]
            lean = fade[text] * (up - down) / max(up + down, 1)
            poles[text, 0, axis], poles[text, 1, axis] = max(lean, 0), max(-lean, 0)
