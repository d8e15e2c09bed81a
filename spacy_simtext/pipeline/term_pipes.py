"""The term components: `simtext_term_parser`, and the three that relate a Doc's terms to a list."""

import json
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_simtext.errors import file_error, warn
from spacy_simtext.files.text import read_text
from spacy_simtext.pipeline import records, term_extensions
from spacy_simtext.pipeline.component import Component
from spacy_simtext.pipeline.term_extensions import PARSER, RELATIONS, grammar_with, is_term, parse_span, term_spans
from spacy_simtext.storage import atomic_path
from spacy_simtext.terms.grammar import Grammar
from spacy_simtext.terms.parsing import MAX_TERM_LENGTH, Term
from spacy_simtext.terms.relations import Relater, Relation, check_options, read_terms
from spacy_simtext.terms.resources import synonym_rows

FORMAT_VERSION = 1
INPUTS_FILE = "terms.json"
MAX_BATCH_SIZE = 512


def _read_grammar(path: str) -> str:
    text = read_text(Path(path))
    Grammar(text, path)  # so that a mistake is reported with its file
    return text


_READERS: dict[str, Any] = {"terms": read_terms, "synonyms": synonym_rows, "grammar": _read_grammar}


class TermComponent(Component):
    """Its inputs are given in the config or as files. A file is read at first use, and saved with the pipeline."""

    def __init__(
        self, nlp: Language, name: str, inputs: dict[str, Any], ontology: str | None = None, embed: bool | None = None
    ) -> None:
        super().__init__(nlp, name, ontology=ontology, embed=embed)
        self._inputs = inputs
        self._files: dict[str, Any] = {}

    def register_extensions(self) -> None:
        term_extensions.register()

    def input(self, key: str) -> Any:
        given = self._inputs.get(key)
        if not isinstance(given, str):
            return given
        if key not in self._files:
            self._files[key] = _READERS[key](given)
        return self._files[key]

    def to_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        paths = {key: given for key, given in self._inputs.items() if isinstance(given, str)}
        files = {key: {"path": given, "content": self.input(key)} for key, given in paths.items()}
        super().to_disk(path)
        with atomic_path(Path(path) / INPUTS_FILE) as scratch:
            scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, "files": files}), encoding="utf-8")

    def from_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path) / INPUTS_FILE
        try:
            saved = json.loads(file.read_text(encoding="utf-8"))
            is_newer = saved["format_version"] > FORMAT_VERSION
            files = (
                {} if is_newer else {key: (entry["path"], entry["content"]) for key, entry in saved["files"].items()}
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise file_error(file, "this is missing or damaged; save the pipeline again.") from error
        if is_newer:
            raise file_error(file, "this pipeline was saved by a newer release; upgrade spacy-simtext to open it.")
        # A config that now gives something else wins over what was saved.
        self._inputs |= {key: given for key, (given, _) in files.items() if self._inputs.get(key) is None}
        self._files = {key: content for key, (given, content) in files.items() if self._inputs[key] == given}
        return super().from_disk(path)


class TermParser(TermComponent):
    """Notes on each Doc how its terms are to be parsed. The parsing happens when a head is asked for."""

    def __init__(self, nlp: Language, name: str, *, terms: Any, use_parser: bool, grammar: str | None) -> None:
        super().__init__(nlp, name, {"terms": terms, "grammar": grammar})
        self.use_parser = use_parser

    def __call__(self, doc: Doc) -> Doc:
        settings = {"grammar": self.input("grammar") or "", "use_parser": self.use_parser}
        records.write(doc, PARSER, {"version": records.FORMAT_VERSION, **settings})
        return doc


class RelationPipe(TermComponent):
    """Relates a Doc's terms to a list, and keeps the relations that need one of `rules`."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        rules: list[str],
        terms: Any,
        spans: str,
        synonyms: Any = None,
        ontology: str | None = None,
        embed: bool | None = None,
        **options: Any,
    ) -> None:
        self.rules = check_options(rules, options.get("resources", ()), options.get("heads", "all"))
        super().__init__(nlp, name, {"terms": terms, "synonyms": synonyms}, ontology, embed)
        self.spans, self._options = spans, options
        self._relater: Relater | None = None

    def _term_components(self) -> list[TermComponent]:
        pipes: list[Any] = [self, *(pipe for _, pipe in self._nlp.components)]
        return [pipe for pipe in pipes if isinstance(pipe, TermComponent)]

    def _parser(self) -> TermParser | None:
        return next((pipe for pipe in self._term_components() if isinstance(pipe, TermParser)), None)

    @property
    def relater(self) -> Relater:
        if self._relater is None:
            terms = next((own for pipe in self._term_components() if (own := pipe.input("terms")) is not None), None)
            if terms is None:
                message = f'{self.name} has no term list, so it finds nothing. Give it one: config={{"terms": ...}}.'
                warn(message)
            parser = self._parser()
            self._relater = Relater(
                terms or (),
                self.open_ontology(),
                # Its own rules may combine with the plainer ones.
                rules={"inclusion", *self.rules, *(["variants"] if "synonyms" in self.rules else [])},
                synonyms=self.input("synonyms"),
                grammar=grammar_with((parser.input("grammar") if parser else None) or ""),
                **self._options,
            )
        return self._relater

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = MAX_BATCH_SIZE) -> Iterator[Doc]:
        for batch in minibatch(docs, min(batch_size, MAX_BATCH_SIZE)):
            found = [self._terms_of(doc) for doc in batch]
            related = iter(self.relater.relate([term for _, terms in found for term in terms]))
            for doc, (whole, terms) in zip(batch, found, strict=True):
                own = [relation for _ in terms for relation in next(related) if self._is_own(relation)]
                rows = [(relation.source, relation.target, relation.kind, relation.rule) for relation in own]
                record = {"version": records.FORMAT_VERSION, "term": whole, "relations": rows}
                records.write(doc, RELATIONS + self.name, record)
                yield doc

    def _terms_of(self, doc: Doc) -> tuple[str | None, list[Term]]:
        """The Doc's text if it is a term, and all its distinct terms."""
        text, parser = doc.text.strip(), self._parser()
        whole = text if self.spans == "doc" or (self.spans == "auto" and is_term(text)) else None
        spans = {span.text.strip(): span for span in term_spans(doc, self.spans)} if self.spans != "doc" else {}
        spans = {text: span for text, span in spans.items() if len(text) <= MAX_TERM_LENGTH}
        if whole:
            spans[whole] = doc[int(doc[0].is_space) :]
        grammar, use_parser = self.relater.grammar, bool(parser and parser.use_parser)
        return whole, [parse_span(span, text, grammar, use_parser=use_parser) for text, span in spans.items()]

    def _is_own(self, relation: Relation) -> bool:
        used = relation.rule.split("+")
        return used == ["spelling"] or any(("synonyms" if ":" in rule else rule) in self.rules for rule in used)

    def prepare(self) -> None:
        self.relater.relate([])

    def from_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        self._relater = None
        return super().from_disk(path)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_relater": None}
