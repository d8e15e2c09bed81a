"""What the linker finds: mentions for users, and the same in arrays for other kernels."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spacy_simtext.kernel import Array
from spacy_simtext.text.negation import cues_of, negation_scopes
from spacy_simtext.text.words import Words


class Mention(NamedTuple):
    """A stretch of a text, `text[start:end]`, that names a concept.

    `cue` holds the words that negate it, if any do. `rule` says how it was found, and `ontology` names where.
    """

    start: int
    end: int
    text: str
    concept: str
    label: str
    negated: bool = False
    cue: str | None = None
    rule: str = "name"
    ontology: str = ""


@dataclass
class Links:
    """The mentions in a batch of texts, in order. Text i has those from text_starts[i] to text_starts[i + 1]."""

    words: Words
    text_starts: Array
    first: Array  # per mention, its first word
    stop: Array
    row: Array  # its concept's row in the ontology
    rule: Array  # an index into matches.RULES

    @cached_property
    def scopes(self) -> Array:
        return negation_scopes(self.words)

    @cached_property
    def cue(self) -> Array:
        """Per mention, the first word and stop of its negation cue, or -1 twice."""
        return cues_of(self.scopes, self.first, self.stop)
