"""A list of terms: how they relate, how they group, and which describe one condition."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from spacy_simtext.errors import SimtextError, unknown_choice, warn
from spacy_simtext.files.text import Location
from spacy_simtext.grouping import candidates
from spacy_simtext.grouping.alignment import UNALIGNED
from spacy_simtext.grouping.candidates import Candidate
from spacy_simtext.grouping.entries import Entry, Listing, collapse, entries_of, folded, read_listing
from spacy_simtext.grouping.evidence import (
    ACCEPTED,
    BROAD,
    EXCLUDED,
    NAME,
    NARROW,
    REJECT,
    REJECTED,
    SEED,
    SMQ_TERM,
    Anchor,
)
from spacy_simtext.grouping.meddra import Meddra, condition_of, find_query
from spacy_simtext.grouping.space import Space
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.terms.collector import collector_paused
from spacy_simtext.terms.relations import Relation, find_relations

if TYPE_CHECKING:
    from spacy_simtext.grouping.groups import Group

OntologyLike = Ontology | str | PathLike[str] | None
DECISIONS = (NARROW, BROAD, REJECT)
MAX_EXAMPLES = 5


class TermList:
    """Distinct terms, in order of first appearance, from strings, Entries, or spaCy Docs or Spans.

    With MedDRA as the ontology, each term that is a PT or an LLT becomes its PT, and `unmatched` holds the others.
    What one call works out is kept for the next.
    """

    def __init__(self, terms: Iterable[Any], ontology: OntologyLike = None) -> None:
        self.ontology = Ontology.load(ontology)
        self.meddra = Meddra.of(self.ontology)
        self.entries: Sequence[Entry] = ()
        self.unmatched: Sequence[Entry] = ()
        # The columns of a file that were not read, since they may describe events and not terms.
        self.left_out: tuple[str, ...] = ()
        self._take(entries_of(terms))

    @classmethod
    def read(cls, path: Location, ontology: OntologyLike = None, **options: Any) -> "TermList":
        """From a list, or a listing with a row for each event. Case and white space do not tell terms apart.

        The options are `column`, `code_column`, `keep` (further columns that describe the term), `sheet` and `header`.
        """
        listing, terms = read_listing(path, **options), cls((), ontology)
        terms._take(listing.entries, ignoring_case=True)
        terms._report(listing, "stay in the list as typed")
        return terms

    @classmethod
    def from_meddra(cls, ontology: OntologyLike, *, events: Location | None = None, **options: Any) -> "TermList":
        """All the PTs of a MedDRA release, with the counts of a listing of `events`, which takes `read`'s options."""
        terms = cls((), ontology)
        if not terms.meddra:
            raise SimtextError(
                f"The {terms.ontology.name} ontology is no MedDRA release, so a list of terms is needed."
            )
        seen: list[Entry] = []
        if events:
            listing = read_listing(events, **options)
            seen, unmatched = terms.meddra.resolve(listing.entries)
            terms.unmatched = collapse(unmatched, [folded(entry.term) or entry.code or "" for entry in unmatched])
            terms._report(listing, "are not counted")
        counted = {entry.code: entry for entry in seen}
        terms.entries = tuple(counted.get(entry.code, entry) for entry in terms.meddra.entries())
        return terms

    def _take(self, entries: list[Entry], *, ignoring_case: bool = False) -> None:
        matched, others = self.meddra.resolve(entries) if self.meddra else ([], entries)
        others = [entry for entry in others if entry.term]
        if ignoring_case:
            others = collapse(others, [folded(entry.term) for entry in others])
        self.entries, self.unmatched = (*matched, *others), others if self.meddra else ()

    def _report(self, listing: Listing, outcome: str) -> None:
        self.left_out = listing.left_out
        if self.meddra and self.unmatched:
            shown = ", ".join(f'"{e.term or e.code or ""}" (line {e.line})' for e in self.unmatched[:MAX_EXAMPLES])
            n_rows = sum(entry.count for entry in self.unmatched)
            message = (
                f"{listing.source}: {len(self.unmatched):,} terms, listed {n_rows:,} times, are not in MedDRA "
                f"{self.meddra.version} and {outcome}: {shown}{', ...' if len(self.unmatched) > MAX_EXAMPLES else '.'}"
            )
            warn(message)

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        return f"<TermList: {len(self):,} terms>"

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return tuple(entry.term for entry in self.entries)

    @cached_property
    def concepts(self) -> tuple[str | None, ...]:
        """The concept that each term aligns with, by its code or else by its whole name."""
        rows = self._space.description.alignments[-1].rows
        ids = iter(self.ontology.store.ids(rows[rows != UNALIGNED]))
        return tuple(None if row == UNALIGNED else next(ids) for row in rows.tolist())

    @property
    def unaligned(self) -> tuple[str, ...]:
        return tuple(term for term, concept in zip(self.terms, self.concepts, strict=True) if concept is None)

    @property
    def ontologies(self) -> tuple[Ontology, ...]:
        """Those in use: with MedDRA, also the bundled one."""
        return self._space.ontologies

    def position(self, term: str, code: str | None = None) -> int | None:
        """Where a term stands in `entries`. MedDRA's terms are found by code first, and others by name first."""
        by_code, by_term = self._positions
        if self.meddra and (pt := self.meddra.preferred(term, code)):
            return by_code.get(pt)
        found = (by_term.get(term), by_term.get(folded(term)), by_code.get(code or term.strip()))
        return next((position for position in found if position is not None), None)

    @cached_property
    def _positions(self) -> tuple[dict[str, int], dict[str, int]]:
        numbered = list(enumerate(self.entries))[::-1]
        by_term = {folded(entry.term): at for at, entry in numbered} | {entry.term: at for at, entry in numbered}
        holders = Counter(entry.code for entry in self.entries)
        return {entry.code: at for at, entry in numbered if entry.code and holders[entry.code] == 1}, by_term

    @cached_property
    def _space(self) -> Space:
        return Space(self.entries, self.ontology, self.meddra)

    def relations(self, **options: Any) -> list[Relation]:
        """Which terms are narrower than which, and which mean the same. The options are those of `find_relations`."""
        return find_relations(self.terms, self.ontologies[0], **options)

    def cluster(self, method: str | None = None, **options: Any) -> "list[Group]":
        """Groups that together hold every term. `method` is "levels", "hac", "radius", "structure" or "dupuch"."""
        from spacy_simtext.grouping.groups import Groups
        from spacy_simtext.grouping.methods import cluster

        with collector_paused():
            return Groups(cluster(self._space, method, **options))

    def expand(
        self,
        name: str | None = None,
        seeds: Iterable[str] = (),
        k: int | None = None,
        *,
        exclude: Iterable[str] = (),
        decisions: Mapping[str, str] | None = None,
        smq: str | None = None,
        measure: str | None = None,
    ) -> list[Candidate]:
        """The k terms that best describe a condition, or all of them, best first.

        `decisions` maps reviewed terms to "narrow", "broad" or "reject". An `smq` gives seeds, each with its scope.
        A `measure` adds its own view of how close each term is to the name and the seeds.
        A seed that is not in the list, or a list with nothing close, is reported by a SimtextWarning.
        """
        if k is not None and k < 1:
            raise SimtextError(f"k must be 1 or more, not {k}.")
        anchors = []
        if smq:
            query = find_query(self.ontology, smq)
            name = name or condition_of(query.name)
            anchors += [self._anchor(self.ontology.label(m.concept), SMQ_TERM, m.scope) for m in query.members]
            if query.algorithm:
                message = f'"{query.name}" is algorithmic ({query.algorithm}): its terms alone are not the query.'
                warn(message)
        wanted = [self._anchor(seed, SEED, NARROW) for seed in _texts(seeds)]
        unwanted = [self._anchor(term, EXCLUDED, None) for term in _texts(exclude)]
        if both := {anchor.term for anchor in wanted} & {anchor.term for anchor in unwanted}:
            raise SimtextError(f'"{min(both)}" is both a seed and excluded. Leave one out.')
        anchors += wanted + unwanted
        for term, decision in (decisions or {}).items():
            if decision not in DECISIONS:
                raise unknown_choice("decision", decision, DECISIONS)
            anchors.append(
                self._anchor(term, REJECTED, None) if decision == REJECT else self._anchor(term, ACCEPTED, decision)
            )
        # Of anchors for one term the last stands: a decision over a seed, and a seed over an SMQ.
        anchors = list({anchor.term: anchor for anchor in anchors}.values())
        anchors[:0] = [Anchor(text, NAME, NARROW) for text in _texts(name or "")]
        if not any(anchor.scope for anchor in anchors):
            raise SimtextError("A query needs the condition's name, seed terms, or both.")
        with collector_paused():
            return candidates.expand(self._space, anchors, measure, k)

    def _anchor(self, term: str, role: str, scope: str | None) -> Anchor:
        position = self.position(term)
        return Anchor(term if position is None else self.terms[position], role, scope, position)


def _texts(given: Iterable[str]) -> list[str]:
    return [entry.term for entry in entries_of([given] if isinstance(given, str) else given)]
