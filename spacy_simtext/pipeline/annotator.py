"""Finds a Doc's mentions: in its whole text, or in the spans that another component marked."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from json import dumps, loads
from operator import attrgetter
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from spacy_simtext.errors import unknown_choice
from spacy_simtext.linking.linker import Linker
from spacy_simtext.linking.mentions import Links, Mention
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.pipeline import records
from spacy_simtext.text.negation import cues_of
from spacy_simtext.text.words import batches, read_words

ENTS = "ents"
KB_ID = "kb_id"  # the rule of a mention whose concept another linker gave
NO_ID = ("", "NIL")
CUI = re.compile(r"C\d{7}")
ORDER = attrgetter("start", "end", "ontology", "concept")


class Annotator:
    """A Linker, and where in a Doc it looks. `recipe` is the plain data that makes it again."""

    def __init__(self, linker: Linker, *, spans: str | None = None, kb_ids: bool = True) -> None:
        self.linker, self.spans, self.kb_ids = linker, spans, kb_ids
        self.recipe: dict[str, Any] = {
            "version": records.FORMAT_VERSION,
            "ontology": records.describe(linker.ontology),
            "settings": linker.settings,
            "spans": spans,
            "kb_ids": kb_ids,
        }

    @staticmethod
    def of(recipe: records.Record) -> "Annotator":
        ontology = records.find_ontology(recipe["ontology"])
        return _annotator(ontology, dumps(recipe["settings"]), recipe["spans"], recipe["kb_ids"])

    @staticmethod
    def plain(ontology: Ontology, *, spans: str | None = None) -> "Annotator":
        """One with the Linker's default settings."""
        return _annotator(ontology, "{}", spans, True)

    def check(self, docs: Sequence[Doc]) -> None:
        for doc in docs:
            if self.spans not in (None, ENTS, *doc.spans):
                raise unknown_choice("span group", str(self.spans), [ENTS, *doc.spans])

    def find(self, docs: Sequence[Doc], texts: Sequence[str]) -> Iterator[list[Mention]]:
        """The mentions of each Doc. One that lacks the span group is linked whole."""
        if self.spans is None:
            yield from self.linker.link_many(texts)
            return
        remaining = iter(docs)
        for batch in batches(texts):
            links = self.linker.link_words(read_words(batch))
            for number, (mentions, doc) in enumerate(zip(self.linker.mentions(links), remaining, strict=False)):
                spans = doc.ents if self.spans == ENTS else doc.spans.get(self.spans)
                yield (
                    mentions
                    if spans is None
                    else self._in_spans(spans, Passage(batch[number], mentions), links, number)
                )

    def _in_spans(self, spans: Sequence[Span], passage: "Passage", links: Links, number: int) -> list[Mention]:
        found: set[Mention] = set()
        for span in spans:
            start, end = span.start_char, span.end_char
            linked = passage.within(start, end, self.linker)
            if self.kb_ids and span.kb_id_ not in NO_ID and start < end:
                ontology, text, cue = self.linker.ontology, passage.text[start:end], _cue(links, number, start, end)
                code = f"UMLS:{span.kb_id_}" if CUI.fullmatch(span.kb_id_) else span.kb_id_
                concept = _concept_of(code, ontology, linked)
                label = ontology.label(concept) if concept else text
                found.add(Mention(start, end, text, concept or code, label, bool(cue), cue, KB_ID, ontology.name))
                if concept:
                    continue
            found.update(linked)
        return sorted(found, key=ORDER)


class Passage:
    """A text and its mentions, in the order of their starts."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        self.text, self.mentions = text, mentions

    @cached_property
    def _longest(self) -> int:
        return max((mention.end - mention.start for mention in self.mentions), default=0)

    def overlapping(self, start: int, end: int) -> list[Mention]:
        first, stop = (bisect_left(self.mentions, at, key=attrgetter("start")) for at in (start - self._longest, end))
        return [mention for mention in self.mentions[first:stop] if mention.end > start]

    def within(self, start: int, end: int, *linkers: Linker) -> list[Mention]:
        """The mentions in a stretch, as read in context. What it holds of a mention that it cuts is linked anew."""
        overlapping = self.overlapping(start, end)
        inside = [mention for mention in overlapping if start <= mention.start and mention.end <= end]
        cut = [mention for mention in overlapping if mention.start < start or end < mention.end]
        parts = []
        for whole in cut:
            first, last = max(start, whole.start), min(end, whole.end)
            for linker in linkers:
                for part in linker.link(self.text[first:last]):
                    part = part._replace(start=part.start + first, end=part.end + first)
                    if not any(other.start < part.end and part.start < other.end for other in inside):
                        parts.append(part._replace(negated=whole.negated, cue=whole.cue))
        return sorted({*inside, *parts}, key=ORDER) if parts else inside


@lru_cache(maxsize=32)
def _annotator(ontology: Ontology, settings: str, spans: str | None, kb_ids: bool) -> Annotator:
    return Annotator(Linker(ontology, **loads(settings)), spans=spans, kb_ids=kb_ids)


def _concept_of(code: str, ontology: Ontology, linked: Sequence[Mention]) -> str | None:
    """The concept that a code names. If it names several, the one that the text names too."""
    candidates = ontology.find(code)
    if len(candidates) == 1:
        return candidates[0]
    return next((mention.concept for mention in linked if mention.concept in candidates), None)


def _cue(links: Links, number: int, start: int, end: int) -> str | None:
    """The words outside a stretch of text `number` that negate it."""
    words, offset = links.words, links.words.character_starts[number]
    first, stop = words.start.searchsorted([offset + start, offset + end])
    if first < stop:
        ((cue_first, cue_stop),) = cues_of(links.scopes, *np.array([[first], [stop]], links.first.dtype))
        if cue_first >= 0:
            return words.texts[number][words.start[cue_first] - offset : words.end[cue_stop - 1] - offset]
    return None
