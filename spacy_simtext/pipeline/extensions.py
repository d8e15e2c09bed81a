"""The `._` attributes. Their getters are module-level functions, which a spawned worker can unpickle."""

from typing import Any

from spacy.tokens import Doc, Span, Token

from spacy_simtext.errors import warn
from spacy_simtext.pipeline.annotator import CUI
from spacy_simtext.pipeline.comparer import Comparable, Comparer
from spacy_simtext.pipeline.mentions import Stretch, linked, mentions_of
from spacy_simtext.similarity.explanation import Explanation


def concepts(stretch: Stretch) -> tuple[str, ...]:
    """The ids of the mentions, negated ones too, each once and in order."""
    return tuple(dict.fromkeys(mention.concept for mention in mentions_of(stretch)))


def cuis(stretch: Stretch) -> tuple[str, ...]:
    """The UMLS CUIs of the concepts that have any."""
    ontologies = [annotator.linker.ontology for annotator in linked(stretch.doc).annotators]
    found: list[str] = []
    for concept in concepts(stretch):
        if concept.startswith("UMLS:") and CUI.fullmatch(cui := concept.removeprefix("UMLS:")):
            found.append(cui)
        found += [cui for ontology in ontologies if concept in ontology for cui in ontology.cuis(concept)]
    return tuple(dict.fromkeys(found))


def similarity(doc: Doc, other: Comparable, measure: str | None = None, **options: Any) -> float:
    """The score by this measure, or else by that of the Doc's pipeline. It needs no hook on the Doc."""
    scorer, texts = Comparer.of(doc).read([doc, other], measure, options)
    return scorer.score(*texts)


def explain(doc: Doc, other: Comparable, measure: str | None = None, **options: Any) -> Explanation:
    scorer, texts = Comparer.of(doc).read([doc, other], measure, options)
    return scorer.explain(*texts)


def register() -> None:
    for container in (Doc, Span, Token):
        add_extension(container, "mentions", getter=mentions_of)
        add_extension(container, "concepts", getter=concepts)
        add_extension(container, "cuis", getter=cuis)
    add_extension(Doc, "similarity", method=similarity)
    add_extension(Doc, "explain", method=explain)


def add_extension(container: Any, name: str, *, getter: Any = None, method: Any = None) -> None:
    """Register an extension, unless another package has one of that name."""
    function = getter or method
    if not container.has_extension(name):
        container.set_extension(name, **{"getter" if getter else "method": function})
    elif not any(part is function for part in container.get_extension(name)):
        warn(
            f"{container.__name__}._.{name} belongs to another package and was left alone. "
            f"Call {function.__module__}.{function.__name__} in its place."
        )
