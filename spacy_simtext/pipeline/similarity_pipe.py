"""The `simtext_similarity` component."""

import os
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, groupby
from os import PathLike
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_simtext.errors import SimtextError
from spacy_simtext.files.tables import read_corpus
from spacy_simtext.ontology.matching import check_combination
from spacy_simtext.pipeline import extensions, mentions, records
from spacy_simtext.pipeline.annotator import Annotator
from spacy_simtext.pipeline.comparer import Comparer
from spacy_simtext.pipeline.component import Component
from spacy_simtext.pipeline.requirements import add_requirement
from spacy_simtext.registry import get_measure
from spacy_simtext.similarity.similarity import Similarity
from spacy_simtext.similarity.texts import LinkedText
from spacy_simtext.storage import ArrayFolder

MODEL_FOLDER = "model"
MODEL_FORMAT: dict[str, Any] = {"kind": "fitted model", "version": 1}


class SimilarityPipe(Component):
    """Makes `similarity` on Docs, Spans and Tokens use a measure, over the mentions that the linkers found.

    With `spans`, it reads mentions from those spans' `kb_id` itself. Without `ontology`, it uses the linker's.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        measure: str,
        combine: str,
        options: Mapping[str, Any],
        ontology: str | None,
        embed: bool | None,
        spans: str | None,
    ) -> None:
        get_measure(measure).check_options(options)
        check_combination(combine)
        self.spans, self._comparer = spans, Comparer(measure, combine, options)
        self._restoring_process: int | None = None
        super().__init__(nlp, name, ontology=ontology, embed=embed)

    def __call__(self, doc: Doc) -> Doc:
        if self._restoring_process not in (None, os.getpid()):
            # This is a worker. spaCy would tell the user to put the hooks back, which its parent does.
            warnings.filterwarnings("ignore", r"\[W109\]")
            self._restoring_process = None
        if self.spans:
            annotator, text = Annotator.plain(self.open_ontology(), spans=self.spans), doc.text
            annotator.check([doc])
            mentions.store(doc, text, self.name, mentions.Layer(annotator, next(annotator.find([doc], [text]))))
        self.comparer.install(doc)
        return doc

    @property
    def comparer(self) -> Comparer:
        if self._configured:
            self._comparer.record["ontology"] = records.describe(self.open_ontology())
        return self._comparer

    def fit(self, corpus: Iterable[str | Doc]) -> Self:
        """Learn idf, information content and the measure's own model. Strings go through the pipeline first."""
        if isinstance(corpus, str | Doc):
            raise SimtextError("Expected several texts, but got one. Put it in a list.")
        read = (self.comparer.read([doc]) for doc in self._as_docs(corpus))
        if (first := next(read, None)) is None:
            raise SimtextError("fit needs texts with words in them, but got none.")
        current, texts = first[0], (text for _, (text,) in chain([first], read))
        self._comparer.use(_fitted(current, texts).model)
        return self

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        corpus: str | None = None,
    ) -> None:
        """Fit on the texts of the file that a config names under [initialize.components.NAME]."""
        if corpus:
            self.fit(read_corpus(corpus))

    def join(self, nlp: Language) -> None:
        super().join(nlp)
        add_requirement(nlp, get_measure(self._comparer.record["measure"]).function.__module__)

    def register_extensions(self) -> None:
        extensions.register()

    def prepare(self) -> None:
        self._restoring_process = os.getpid()

    def restore(self, doc: Doc) -> None:
        mentions.keep_recipes_in_hooks(doc)
        self.comparer.install(doc)

    def to_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path)
        folder = Path(path) / MODEL_FOLDER
        if self._comparer.model:
            ArrayFolder.write(folder, self._comparer.model.arrays, details={}, **MODEL_FORMAT)
        elif folder.exists():
            shutil.rmtree(folder)

    def from_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path) / MODEL_FOLDER
        self._comparer.use(ArrayFolder.open(folder, **MODEL_FORMAT).arrays if folder.exists() else {})
        return super().from_disk(path)

    def _as_docs(self, corpus: Iterable[Any]) -> Iterator[Doc]:
        for is_doc, run in groupby(corpus, lambda text: isinstance(text, Doc)):
            yield from (iter if is_doc else self._nlp.pipe)(run)


def _fitted(like: Similarity, texts: Iterable[LinkedText]) -> Similarity:
    """A new one, since `like` is shared with other pipelines."""
    return Similarity(like.measure, linker=like.linker, combine=like.combine, **like.options).fit(texts)
