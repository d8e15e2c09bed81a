"""Links text to the concepts of an ontology."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import islice, repeat
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from spacy_simtext.errors import unknown_choice
from spacy_simtext.kernel import Array
from spacy_simtext.linking import filters, rules
from spacy_simtext.linking.choosing import ConceptChooser, without_overlaps
from spacy_simtext.linking.lexicon import Lexicon
from spacy_simtext.linking.matches import RULES, TYPO, Matches
from spacy_simtext.linking.mentions import Links, Mention
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.ontology.sets import starts_of
from spacy_simtext.text.words import Words, batches, read_words

if TYPE_CHECKING:
    from spacy_simtext.linking.typos import TypoCorrector

PREFERENCES = ("longest", "shortest")

_RULE_NAMES = np.array(RULES, object)


class Linker:
    """Finds mentions of concepts. It is safe to share between threads.

    `under`, `types` and `sources` keep only the concepts in those branches, of those semantic types, or with codes
    of those prefixes. `prefer="shortest"` reads "lung cancer" as lung and cancer, and `nested` gives all three.
    `typos` also links words that are one or two edits from those of a name.
    """

    def __init__(
        self,
        ontology: Ontology | str | PathLike[str] | None = None,
        *,
        under: Iterable[str] = (),
        types: Iterable[str] = (),
        sources: Iterable[str] = (),
        nested: bool = False,
        prefer: str = "longest",
        typos: bool = False,
    ) -> None:
        if prefer not in PREFERENCES:
            raise unknown_choice("preference", prefer, PREFERENCES)
        self.ontology = ontology = Ontology.load(ontology)
        self.under, self.types, self.sources = (
            (given,) if isinstance(given, str) else tuple(given or ()) for given in (under, types, sources)
        )
        self.nested, self.prefer, self.typos = nested, prefer, typos
        # Names from other sources are unknown to this linker. Those of other branches and types still compete,
        # so that "tumor necrosis factor" is no tumor to a linker for diseases.
        self._usable = filters.from_sources(ontology, self.sources) if self.sources else np.ones(len(ontology), bool)
        self._wanted = filters.in_branches(ontology, self.under) if self.under else np.ones(len(ontology), bool)
        if self.types:
            self._wanted &= filters.of_types(ontology, self.types)
        self._ids: dict[int, str] = {}
        self._labels: dict[int, str] = {}

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that make this linker again, as plain data."""
        filtered = {"under": list(self.under), "types": list(self.types), "sources": list(self.sources)}
        return filtered | {"nested": self.nested, "prefer": self.prefer, "typos": self.typos}

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Linker, **self.settings), (self.ontology,)

    def link(self, text: str) -> list[Mention]:
        """The mentions in a text, in order."""
        return next(self.iter_mentions(self.link_words(read_words([text]))))

    def link_many(self, texts: Iterable[str]) -> Iterator[list[Mention]]:
        """The mentions of each text in turn. It reads ahead by one batch, and is much faster than `link` in a loop."""
        for batch in batches(texts):
            yield from self.iter_mentions(self.link_words(read_words(batch)))

    def link_words(self, words: Words) -> Links:
        read_as, is_corrected = self._corrector.correct(words) if self.typos else (words, None)
        links = self._chooser.links(self._find_matches(read_as), words)
        if is_corrected is not None:
            n_corrected = starts_of(is_corrected[words.spelling])
            links.rule[n_corrected[links.stop] > n_corrected[links.first]] = TYPO
        return links

    def mentions(self, links: Links) -> list[list[Mention]]:
        """The mentions of each text in the batch."""
        return list(self.iter_mentions(links))

    def iter_mentions(self, links: Links) -> Iterator[list[Mention]]:
        """Making mentions only as they are read spares the garbage collector much work."""
        words, rows, sizes = links.words, links.row.tolist(), links.text_starts[1:] - links.text_starts[:-1]
        joined, starts, ends = "".join(words.texts), words.start[links.first], words.end[links.stop - 1]
        surfaces = [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        offsets, negated = words.character_starts[:-1].repeat(sizes), links.cue[:, 0] >= 0
        cues: list[str | None] = [None] * len(rows)
        for at in negated.nonzero()[0].tolist():
            cues[at] = joined[words.start[links.cue[at, 0]] : words.end[links.cue[at, 1] - 1]]
        if new := list(set(rows).difference(self._labels)):
            self._ids.update(zip(new, self.ontology.ids(np.array(new)), strict=True))
            self._labels.update(zip(new, self.ontology.store.labels(np.array(new)), strict=True))
        fields = zip(
            (starts - offsets).tolist(),
            (ends - offsets).tolist(),
            surfaces,
            map(self._ids.__getitem__, rows),
            map(self._labels.__getitem__, rows),
            negated.tolist(),
            cues,
            _RULE_NAMES[links.rule].tolist(),
            repeat(self.ontology.name),
        )
        # Mention(*fields) would spend most of the linker's time in a constructor written in Python.
        mentions: Iterator[Any] = map(tuple.__new__, repeat(Mention), fields)
        return (list(islice(mentions, size)) for size in sizes.tolist())

    def _find_matches(self, words: Words) -> Matches:
        lexicon = self._lexicon
        matches = lexicon.look_up(words, lexicon.find_runs(words, np.arange(len(words.spelling))), self._usable)
        if not len(matches):
            return matches
        matches = rules.with_abbreviations(rules.with_salts(matches, words, self._is_chemical), words)
        if not self.nested:
            matches = without_overlaps(matches, len(words.spelling), prefer_longest=self.prefer == "longest")
        matches = rules.with_coordination(matches, words, lexicon, self._usable, nested=self.nested)
        return rules.with_drug_effects(matches, words, lexicon, self._is_chemical, self._is_disease)

    @cached_property
    def _chooser(self) -> ConceptChooser:
        return ConceptChooser(self.ontology, self._lexicon.names, self._wanted)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.ontology)

    @cached_property
    def _is_chemical(self) -> Array:
        return filters.chemicals(self.ontology)

    @cached_property
    def _is_disease(self) -> Array:
        return filters.diseases(self.ontology) & self._usable

    @cached_property
    def _corrector(self) -> "TypoCorrector":
        from spacy_simtext.linking.typos import TypoCorrector

        return TypoCorrector(self._lexicon)
