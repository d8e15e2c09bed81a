"""Measures from a sentence-transformers model: alone, and blended with the default."""

from dataclasses import dataclass
from functools import reduce
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from simtext_plugins.encoders import open_encoder
from spacy_simtext import Hybrid, Match, Scores, SimtextError, TextPairs, Unit, text_measure

EncoderName = str | PathLike[str] | None

# General models know terms less well than hybrid does. So the model has no share in a pair of up to TERM_UNITS
# concepts and words, and nears LONG_SHARE in longer ones.
TERM_UNITS, LONG_SHARE = 6, 0.5
# Models score opposites high. A full conflict takes this much off the cosine, and a faint one next to nothing.
CONFLICT_COST = 0.5


def _explain_embedding(pairs: TextPairs, *, encoder: EncoderName = None) -> list[Match]:
    return [_whole_texts(pairs, float(embedding(pairs, encoder=encoder)[0]), 1.0)]


@text_measure("embedding", explain=_explain_embedding, model_option="encoder")
def embedding(pairs: TextPairs, *, encoder: EncoderName = None) -> Scores:
    """The cosine under a sentence-transformers model, as embedding:MODEL. Needs the embeddings extra."""
    return _cosines(pairs, encoder, np.ones(pairs.shape, bool))


def _explain_blend(pairs: TextPairs, *, encoder: EncoderName = None, share: float | None = None) -> list[Match]:
    parts = Blend.of(pairs, encoder, share)
    weight = float(parts.share[0])
    matches = [match.scaled(1 - weight) for match in parts.hybrid.matches()]
    return [*matches, _whole_texts(pairs, float(parts.cosine[0]), weight)] if weight else matches


@text_measure("blend", explain=_explain_blend, model_option="encoder")
def blend(pairs: TextPairs, *, encoder: EncoderName = None, share: float | None = None) -> Scores:
    """hybrid and embedding together, as blend:MODEL. Needs the embeddings extra."""
    parts = Blend.of(pairs, encoder, share)
    return (1 - parts.share) * parts.hybrid.scores() + parts.share * parts.cosine


@dataclass(frozen=True, slots=True)
class Blend:
    hybrid: Hybrid
    cosine: Scores
    share: Scores

    @classmethod
    def of(cls, pairs: TextPairs, encoder: EncoderName, share: float | None) -> "Blend":
        if share is not None and not (isinstance(share, int | float) and 0 <= share <= 1):
            raise SimtextError(f"share is the model's part of the score, from 0 to 1, and not {share!r}.")
        hybrid = Hybrid.of(pairs)
        conflict = reduce(np.maximum, hybrid.conflicts.values())
        n_units = np.maximum(np.add(*pairs.sides(hybrid.units.sizes)), TERM_UNITS)
        shares = LONG_SHARE * (1 - TERM_UNITS / n_units) if share is None else np.full(pairs.shape, share)
        return cls(hybrid, _cosines(pairs, encoder, shares > 0) * (1 - CONFLICT_COST * conflict**2), shares)


def _cosines(pairs: TextPairs, encoder: EncoderName, is_wanted: NDArray[np.bool_]) -> Scores:
    """Right for the wanted pairs. The model is slow, so it does not read a text that is in none of them."""
    is_read = np.r_[is_wanted.any(axis=1), is_wanted.any(axis=0)] if pairs.is_matrix else np.tile(is_wanted, 2)
    texts = [text if read else "" for text, read in zip(pairs.texts.strings, is_read, strict=True)]
    return np.clip(pairs.dot(open_encoder(encoder).embed(texts)), 0, 1)


def _whole_texts(pairs: TextPairs, similarity: float, weight: float) -> Match:
    first, second = (Unit(text, 0, len(text), kind="text") for text in pairs.texts.strings)
    return Match(1, first, second, "embedding", similarity, weight, similarity * weight)
