"""A Doc's mentions: stored on it, read back, and found again when what is stored no longer holds."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, Token

from spacy_simtext.errors import SimtextError
from spacy_simtext.linking.mentions import Mention
from spacy_simtext.ontology.catalog import BUNDLED
from spacy_simtext.pipeline import records
from spacy_simtext.pipeline.annotator import ORDER, Annotator, Passage
from spacy_simtext.pipeline.records import LINKER, Record
from spacy_simtext.similarity.texts import LinkedText

Stretch = Doc | Span | Token


class Layer(NamedTuple):
    """What one linker found."""

    annotator: Annotator
    mentions: Sequence[Mention]


class Linked:
    """A Doc's text with the mentions of all its linkers, by their records' names."""

    def __init__(self, text: str, layers: dict[str, Layer]) -> None:
        self.text, self.layers = text, layers

    @property
    def annotators(self) -> list[Annotator]:
        return [layer.annotator for layer in self.layers.values()]

    @cached_property
    def passage(self) -> Passage:
        found = [layer.mentions for layer in self.layers.values()]
        return Passage(self.text, found[0] if len(found) == 1 else sorted(set(chain(*found)), key=ORDER))


# A Doc's text never changes, so it is read and checked once, not once for each of its spans and tokens.
_linked: WeakKeyDictionary[Doc, Linked] = WeakKeyDictionary()


def store(doc: Doc, text: str, name: str, layer: Layer) -> None:
    """Keep what the linker called `name` found, in place of what it found before."""
    recipe = layer.annotator.recipe
    stored = {"text": records.text_digest(text), "mentions": records.pack_mentions(layer.mentions)}
    records.write(doc, LINKER + name, recipe | stored)
    records.keep_in_hooks(doc, LINKER + name, recipe)
    if len(records.read(doc, LINKER)) == 1:
        _linked[doc] = Linked(text, {LINKER + name: layer})
    else:
        _linked.pop(doc, None)


def linked(doc: Doc) -> Linked:
    """It is empty if no linker has seen the Doc."""
    if (found := _linked.get(doc)) is None:
        if not (recipes := records.read(doc, LINKER)):
            return Linked("", {})
        text = doc.text
        found = _linked[doc] = Linked(text, {name: _layer(doc, text, parts) for name, parts in recipes.items()})
    return found


def mentions_of(stretch: Stretch) -> tuple[Mention, ...]:
    """The mentions in a Doc, Span or Token, with offsets into the Doc's text."""
    found = linked(stretch.doc)
    if isinstance(stretch, Doc):
        return tuple(found.passage.mentions)
    return tuple(found.passage.within(*_offsets(stretch), *(annotator.linker for annotator in found.annotators)))


def alone(stretch: Stretch) -> LinkedText:
    """Its text and its mentions, with offsets into that text."""
    text, found = linked(stretch.doc).text, mentions_of(stretch)
    if isinstance(stretch, Doc):
        return LinkedText(text, found)
    start, end = _offsets(stretch)
    return LinkedText(text[start:end], tuple(m._replace(start=m.start - start, end=m.end - start) for m in found))


def is_linked_by(doc: Doc, name: str) -> bool:
    return LINKER + name in records.read(doc, LINKER)


def keep_recipes_in_hooks(doc: Doc) -> None:
    for name, (record, *_) in records.read(doc, LINKER).items():
        records.keep_in_hooks(doc, name, _recipe_of(record))


def _offsets(stretch: Span | Token) -> tuple[int, int]:
    if isinstance(stretch, Span):
        return stretch.start_char, stretch.end_char
    return stretch.idx, stretch.idx + len(stretch)


def _layer(doc: Doc, text: str, parts: list[Record]) -> Layer:
    record, *others = parts
    annotator = Annotator.of(record)
    if any(Annotator.of(other) is not annotator for other in others):
        raise SimtextError("This Doc was joined from Docs that were linked in different ways. Link it again: nlp(doc).")
    ontology, described = annotator.linker.ontology, record["ontology"]
    # An upgrade may change the bundled ontology, and must not change what was stored.
    is_same = described["fingerprint"] == ontology.fingerprint or described["reference"] == BUNDLED
    if is_same and record.get("text") == records.text_digest(text):
        return Layer(annotator, records.unpack_mentions(record["mentions"], text, ontology, described["name"]))
    return Layer(annotator, next(annotator.find([doc], [text])))


def _recipe_of(record: Record) -> Record:
    return {key: value for key, value in record.items() if key not in ("text", "mentions")}
