"""A bridge from Stanza: its tags, lemmas and dependencies, on the Doc's own tokens.

spaCy imports this module for every pipeline, so it imports Stanza only when asked.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

from simtext_plugins.torch_libraries import require_with_torch
from spacy_simtext.errors import SimtextError
from spacy_simtext.pipeline.requirements import add_requirement

PROCESSORS = "tokenize,pos,lemma,depparse"
# The parser's memory grows with the square of a sentence's length, so a longer one is parsed in parts.
MAX_SENTENCE_TOKENS = 300
NOUNS = {"NOUN", "PROPN"}
PREMODIFIERS = {"amod", "compound", "nummod"}


@Language.factory(
    "simtext_stanza",
    default_config={
        "package": "genia",
        "model_dir": None,
        "download": False,
        "spans_key": "noun_phrases",
        "options": {},
    },
    assigns=[*(f"token.{name}" for name in "pos tag morph lemma head dep is_sent_start".split()), "doc.spans"],
)
def make_bridge(
    nlp: Language,
    name: str,
    package: str,
    model_dir: str | None,
    download: bool,
    spans_key: str,
    options: dict[str, Any],
) -> Callable[[Doc], Doc]:
    require_with_torch("stanza", extra="stanza")
    add_requirement(nlp, __name__)
    return StanzaBridge(nlp.lang or "en", package, model_dir, download, spans_key, options)


@dataclass
class StanzaBridge:
    """The models open at first use, and stay in Stanza's folder when the pipeline is saved."""

    lang: str
    package: str
    model_dir: str | None
    download: bool
    spans_key: str
    options: dict[str, Any]

    def __getstate__(self) -> dict[str, Any]:
        return asdict(self)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            split = [list(_sentences(doc)) for doc in batch]
            texts = [[token.text for token in tokens] for sentences in split for tokens in sentences]
            parsed = iter(self._stanza(texts).sentences if texts else ())
            for doc, sentences in zip(batch, split, strict=True):
                if sentences:
                    _annotate(doc, sentences, [next(parsed).words for _ in sentences])
                doc.spans[self.spans_key] = list(_noun_phrases(doc))
                yield doc

    @cached_property
    def _stanza(self) -> Any:
        stanza = require_with_torch("stanza", extra="stanza")
        settings = {
            "package": self.package,
            "processors": PROCESSORS,
            "tokenize_pretokenized": True,
            # Left alone, Stanza asks the network for updates at every start.
            "download_method": "reuse_resources" if self.download else None,
            "use_gpu": False,
            "logging_level": "WARN",
            **({"dir": str(Path(self.model_dir).expanduser())} if self.model_dir else {}),
        }
        try:
            pipeline = stanza.Pipeline(self.lang, **(settings | self.options))
            if "depparse" not in pipeline.processors:
                raise ValueError("it has no parser")
        except Exception as error:  # a missing or damaged model fails in many ways
            cause = str(error).strip().partition("\n")[0]
            folder = f", model_dir={self.model_dir!r}" if self.model_dir else ""
            raise SimtextError(
                f'Stanza\'s package "{self.package}" did not load ({cause}). '
                f"To download it: stanza.download({self.lang!r}, package={self.package!r}{folder})"
            ) from error
        return pipeline


def _sentences(doc: Doc) -> Iterator[Sequence[Token]]:
    """The Doc's sentences without white space. Where it has none yet, punctuation decides."""
    if not doc.has_annotation("SENT_START", require_complete=True):
        Sentencizer()(doc)
    for sentence in doc.sents:
        yield from minibatch([token for token in sentence if not token.is_space], MAX_SENTENCE_TOKENS)


def _annotate(doc: Doc, sentences: Sequence[Sequence[Token]], parsed: Sequence[Sequence[Any]]) -> None:
    """White space hangs on the word before it, or else on the first."""
    words = {
        token.i: (word, tokens[word.head - 1].i if word.head else token.i)
        for tokens, sentence in zip(sentences, parsed, strict=True)
        for token, word in zip(tokens, sentence, strict=True)
    }
    strings, last = doc.vocab.strings, min(words)
    parse: Any = doc.to_array(["HEAD", "DEP"])
    for token in doc:
        if token.i in words:
            (word, head), last = words[token.i], token.i
            token.pos_, token.tag_, token.lemma_ = word.upos or "", word.xpos or "", word.lemma or token.text
            token.set_morph(word.feats or "")  # type: ignore[attr-defined]
            label = "ROOT" if head == token.i else word.deprel
        else:
            token.pos_, token.tag_, token.lemma_, head, label = "SPACE", "_SP", token.text, last, "dep"
        parse[token.i] = (head - token.i) % 2**64, strings.add(label)  # spaCy's arrays are unsigned
    # Setting heads token by token would take quadratic time.
    doc.from_array(["HEAD", "DEP"], parse)


def _noun_phrases(doc: Doc) -> Iterator[Span]:
    """Each noun with the words that modify it from the left. `doc.noun_chunks` does not know Stanza's labels."""
    for token in doc:
        if token.pos_ in NOUNS and token.dep_ not in PREMODIFIERS:
            starts = [left.left_edge.i for left in token.lefts if left.dep_ in PREMODIFIERS]
            yield doc[min(starts, default=token.i) : token.i + 1]
