"""A bridge from scispaCy: its entities, abbreviations and CUIs as one span group, for `simtext_linker` to read.

spaCy imports this module for every pipeline, so it imports scispaCy only when asked.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import registry

from spacy_simtext.errors import require
from spacy_simtext.pipeline.requirements import add_requirement

IMPORT_CALLBACK = "simtext_plugins.import_scispacy.v1"


@registry.callbacks(IMPORT_CALLBACK)
def import_scispacy() -> Callable[[type[Language]], type[Language]]:
    """For a config's `before_creation`. scispaCy's factories exist only once their modules are imported."""
    for module in ("scispacy.abbreviation", "scispacy.linking"):
        require(module, extra="scispacy")
    return lambda language: language


@Language.factory(
    "simtext_scispacy",
    default_config={"spans_key": "scispacy", "min_score": 0.0},
    requires=["doc.ents"],
    assigns=["doc.spans"],
)
def make_bridge(nlp: Language, name: str, spans_key: str, min_score: float) -> Callable[[Doc], Doc]:
    require("scispacy", extra="scispacy")
    add_requirement(nlp, __name__)
    if not (settings := nlp.config["nlp"])["before_creation"]:  # without it, the saved pipeline would not load
        settings["before_creation"] = {"@callbacks": IMPORT_CALLBACK}
    return ScispacyBridge(spans_key, min_score)


@dataclass(frozen=True)
class ScispacyBridge:
    """Each entity takes its best CUI, if that scores `min_score`. A short form takes that of its long form."""

    spans_key: str
    min_score: float

    def __call__(self, doc: Doc) -> Doc:
        spans = {(entity.start, entity.end): self._with_cui(entity) for entity in doc.ents}
        at_token = {token.i: span for span in spans.values() for token in span}
        for short, long in _abbreviations(doc):
            # The entity that ends last holds the head of the long form.
            defined = next((at_token[index] for index in reversed(range(*long)) if index in at_token), None)
            is_part = short not in spans and any(index in at_token for index in range(*short))
            if defined is not None and not is_part and (defined.kb_id or short not in spans):
                spans[short] = Span(doc, *short, defined.label, kb_id=defined.kb_id)
        doc.spans[self.spans_key] = [spans[place] for place in sorted(spans)]
        return doc

    def _with_cui(self, entity: Span) -> Span:
        candidates = entity._.kb_ents if Span.has_extension("kb_ents") else ()
        cui, score = max(candidates, key=lambda candidate: candidate[1], default=(entity.kb_id_, 1.0))
        return Span(entity.doc, entity.start, entity.end, entity.label, kb_id=cui if score >= self.min_score else 0)


def _abbreviations(doc: Doc) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The tokens of each short form and of its long form. The detector gives dicts if `make_serializable` is set."""
    for found in doc._.abbreviations if Doc.has_extension("abbreviations") else ():
        if isinstance(found, Span):
            yield (found.start, found.end), (found._.long_form.start, found._.long_form.end)
        else:
            yield (found["short_start"], found["short_end"]), (found["long_start"], found["long_end"])
