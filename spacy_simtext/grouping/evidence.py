"""How each term of a list stands to a query's name, seeds and exclusions, as numbers and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spacy_simtext.grouping.alignment import UNALIGNED, Alignment, incidence
from spacy_simtext.grouping.entries import Entry, folded
from spacy_simtext.grouping.space import Space
from spacy_simtext.kernel import Array
from spacy_simtext.ontology.matrices import slices
from spacy_simtext.terms.conflicts import conflict
from spacy_simtext.terms.parsing import parse_term
from spacy_simtext.terms.relations import SYNONYM

NARROW, BROAD, REJECT = "narrow", "broad", "reject"
SEED, EXCLUDED, ACCEPTED, REJECTED = "seed", "excluded", "accepted in review", "rejected in review"
NAME, SMQ_TERM = "the condition's name", "SMQ term"

# Below the first cosine, terms are not compared word by word. From the second, they speak of the same thing.
MIN_COMPARED, SAME_SUBJECT = 0.4, 0.6
MIN_RELATED = 0.25
MIN_MENTION_SHARE = 0.3
ANCHORS_AT_ONCE = 256
_CONFLICTS = {"direction": "opposite of", "negation": "negation of", "subtype": "other subtype than"}


@dataclass(frozen=True, slots=True)
class Anchor:
    """A term that the user gave. It is unwanted if it has no `scope`; `position` is its place in the list, if any."""

    term: str
    role: str
    scope: str | None
    position: int | None = None

    @property
    def is_name(self) -> bool:
        return self.role == NAME

    @property
    def is_reported(self) -> bool:
        """Whether the user should hear that it is not in the list."""
        return self.role in (SEED, EXCLUDED)

    def __str__(self) -> str:
        return self.term if self.is_name else f"{self.role.removesuffix(' in review')} {self.term}"


class Evidence:
    """Arrays have an entry for each term of the list.

    `covered` holds, by position, the anchor that a term is a synonym or a kind of, and the reason in words.
    """

    def __init__(self, space: Space, anchors: Sequence[Anchor]) -> None:
        self.space, self.anchors = space, anchors
        entries = [Entry(a.term) if a.position is None else space.entries[a.position] for a in anchors]
        self._described = described = space.describe(entries)
        self._parsed = [parse_term(anchor.term) for anchor in anchors]
        # A name stands for what lies under it, so it takes on none of the meaning of what lies above.
        is_name = np.array([anchor.is_name for anchor in anchors])
        self.vectors = np.where(is_name[:, None], described.word_vectors, described.vectors)
        self.is_wanted = np.array([anchor.scope is not None for anchor in anchors])
        self.is_given = np.isin(np.arange(len(space)), [a.position for a in anchors if a.position is not None])
        self._nearest, self.closeness = self._nearest_of(self.is_wanted)
        self._nearest_unwanted, unwanted = self._nearest_of(~self.is_wanted)
        self.is_nearer_unwanted = unwanted > np.maximum(self.closeness, SAME_SUBJECT)
        self._compared = np.flatnonzero(np.maximum(self.closeness, unwanted) >= MIN_COMPARED).tolist()

        self.may_be_narrow = np.array([anchor.scope == NARROW for anchor in anchors])[self._nearest]
        self.may_be_narrow &= self.closeness >= SAME_SUBJECT
        self.is_opposed, self.is_excluded, self.is_sibling, self.shares_hlt = np.zeros((4, len(space)), bool)
        self.covered: dict[int, tuple[Anchor, str]] = {}
        self._remarks: dict[int, str] = {}
        self._find_covered()
        self._find_conflicts()
        self.under = np.zeros(len(space))
        for listed, given in zip(space.description.alignments, described.alignments, strict=True):
            self._find_mentions(listed, given)
        for numbers in (np.zeros_like(self._nearest), self._nearest)[not anchors[0].is_name :]:
            self._find_siblings(space.description.alignments[0], described.alignments[0], numbers)
        self._find_shared_hlts()
        for position, (anchor, _) in self.covered.items():
            self.under[position], self.is_excluded[position] = bool(anchor.scope), not anchor.scope
        self.under[self.is_opposed] = 0

    def _nearest_of(self, chosen: Array) -> tuple[Array, Array]:
        """For each term, the nearest of the chosen anchors and its cosine."""
        nearest, closeness = np.zeros(len(self.space), np.int64), np.full(len(self.space), -1.0)
        numbers = np.flatnonzero(chosen)
        for part in slices(len(numbers), ANCHORS_AT_ONCE):
            cosines = self.space.description.vectors @ self.vectors[numbers[part]].T
            best = cosines.max(axis=1)
            nearest = np.where(best > closeness, numbers[part][cosines.argmax(axis=1)], nearest)
            closeness = np.maximum(best, closeness)
        return nearest, closeness

    def _find_covered(self) -> None:
        """A synonym prevails over a broader anchor; then an exclusion does, a narrow scope, and the name."""
        # An ontology may list "acute hepatitis" among the names of hepatitis, where the words know better.
        pairs = {link[:2]: link[2] for link in self._links_by_ontology()}
        for position, number, link in self._links_by_words():
            if pairs.get((position, number), "synonym of") == "synonym of":
                pairs[position, number] = link
        links = [(*pair, link) for pair, link in pairs.items()]
        wanted = {anchor.position for anchor in self.anchors if anchor.scope}
        # Excluding "Pain" from a query on "Abdominal pain" does not exclude every kind of pain.
        wanted |= {position for position, number, link in links if link == "synonym of" and self.is_wanted[number]}
        too_wide = {number for position, number, link in links if position in wanted and link == "narrower than"}
        order = {None: 0, NARROW: 1, BROAD: 2}
        links.sort(key=lambda link: (link[2] != "synonym of", order[self.anchors[link[1]].scope], link[1]))
        for position, number, link in links:
            anchor = self.anchors[number]
            if link == "broader than":
                if anchor.scope:
                    self._remarks.setdefault(position, f"{link} {anchor}")
                    self.may_be_narrow[position] = False
            elif anchor.scope or link == "synonym of" or (anchor.role == EXCLUDED and number not in too_wide):
                is_name = anchor.is_name and folded(anchor.term) == folded(self.space.terms[position])
                self.covered.setdefault(position, (anchor, NAME if is_name else f"{link} {anchor}"))

    def _links_by_ontology(self) -> Iterator[tuple[int, int, str]]:
        """A term's position, an anchor's number, and how the term stands to the anchor."""
        for listed, given in zip(self.space.description.alignments, self._described.alignments, strict=True):
            terms, numbers = np.flatnonzero(listed.rows != UNALIGNED), np.flatnonzero(given.rows != UNALIGNED)
            below = listed.ancestors[:, given.rows[numbers]][terms].nonzero()
            for position, number in zip(terms[below[0]].tolist(), numbers[below[1]].tolist(), strict=True):
                yield position, number, "synonym of" if listed.rows[position] == given.rows[number] else "narrower than"
            above = given.ancestors[numbers][:, listed.rows[terms]].nonzero()
            for number, position in zip(numbers[above[0]].tolist(), terms[above[1]].tolist(), strict=True):
                if listed.rows[position] != given.rows[number]:
                    yield position, number, "broader than"

    def _links_by_words(self) -> Iterator[tuple[int, int, str]]:
        space = self.space
        numbers = {anchor.term: number for number, anchor in enumerate(self.anchors)}
        positions = {space.terms[position]: position for position in self._compared}
        yield from ((positions[term], number, "synonym of") for term, number in numbers.items() if term in positions)
        compared = [*self._parsed, *(space.parsed[position] for position in self._compared)]
        # These links decide a scope, so they use only the surest source of synonyms.
        for relation in space.relate(compared, resources=("ontology",)):
            source, target, is_same = relation.source, relation.target, relation.kind == SYNONYM
            if source in positions and target in numbers:
                yield positions[source], numbers[target], "synonym of" if is_same else "narrower than"
            if target in positions and source in numbers:
                yield positions[target], numbers[source], "synonym of" if is_same else "broader than"

    def _find_conflicts(self) -> None:
        """A contradiction of the name or the nearest seed bars a narrow scope, and any if the subject is the same."""
        names = [number for number, anchor in enumerate(self.anchors) if anchor.is_name]
        vectors, parsed, nearest = self.space.description.vectors, self.space.parsed, self._nearest.tolist()
        for position in self._compared:
            covering = self.covered.get(position)
            for number in names if covering else dict.fromkeys([*names, nearest[position]]):
                if not (kind := conflict(parsed[position], self._parsed[number])):
                    continue
                self.may_be_narrow[position] = False
                if covering and covering[0].scope:
                    del self.covered[position]
                    covering = None
                if number == nearest[position] and vectors[position] @ self.vectors[number] >= SAME_SUBJECT:
                    self.is_opposed[position] = True
                    self._remarks[position] = f"{_CONFLICTS[kind]} {self.anchors[number]}"

    def _find_mentions(self, listed: Alignment, given: Alignment) -> None:
        """Terms that mention a wanted concept, or one under it, among other words."""
        numbers = np.flatnonzero(self.is_wanted & (given.rows != UNALIGNED))
        if not len(numbers):
            return
        store, shares = listed.ontology.store, listed.ancestors[:, given.rows[numbers]].tocoo()
        np.maximum.at(self.under, shares.row, np.minimum(shares.data, 1))
        is_telling = shares.data >= MIN_MENTION_SHARE
        starts, mentioned = listed.mentions.indptr, listed.mentions.indices
        said: dict[tuple[int, int], str | None] = {}
        for position, number in zip(
            shares.row[is_telling].tolist(), numbers[shares.col[is_telling]].tolist(), strict=True
        ):
            for row in mentioned[starts[position] : starts[position + 1]].tolist():
                if (row, number) not in said:
                    anchor, target = self.anchors[number], given.rows[number]
                    kind_of = f"mentions {store.labels(np.array([row]))[0]}, a kind of {anchor}"
                    said[row, number] = (
                        f"mentions {anchor}" if row == target else kind_of if target in store.ancestors[row] else None
                    )
                if remark := said[row, number]:
                    self._remarks.setdefault(position, remark)

    def _find_siblings(self, listed: Alignment, given: Alignment, numbers: Array) -> None:
        """A concept beside that of the anchor in `numbers` is like it, but known to be another condition."""
        store, compared = listed.ontology.store, np.array(self._compared, np.int64)
        ours, theirs = listed.rows[compared], given.rows[numbers[compared]]
        is_pair = (ours != UNALIGNED) & (theirs != UNALIGNED) & (self.under[compared] == 0)
        compared, ours, theirs = compared[is_pair], ours[is_pair], theirs[is_pair]
        our_parents, their_parents = (incidence(store.parents.take(rows), len(store)) for rows in (ours, theirs))
        pairs, parents = our_parents.multiply(their_parents).nonzero()
        for position, parent in zip(compared[pairs].tolist(), store.labels(parents), strict=True):
            self.may_be_narrow[position], self.is_sibling[position] = False, True
            self._remarks.setdefault(position, f"beside {self.anchors[numbers[position]]}, under {parent}")

    def _find_shared_hlts(self) -> None:
        if not (meddra := self.space.meddra):
            return
        wanted = [anchor for anchor in reversed(self.anchors) if anchor.scope]
        anchor_in = {hlt: anchor for anchor in wanted for hlt in meddra.hlts(meddra.preferred(anchor.term))}
        for position, hlts in enumerate(self.space.hlts):
            for hlt in hlts:
                if hlt in anchor_in:
                    self.shares_hlt[position] = True
                    self._remarks.setdefault(position, f"same HLT as {anchor_in[hlt]}: {hlt}")

    def reasons(self, scores: Array, scopes: Sequence[str | None]) -> list[str]:
        degrees = [
            [f"{degree} {anchor}" for anchor in self.anchors] for degree in ("not close to", "loosely related to")
        ]
        is_related = (self.closeness >= MIN_RELATED).tolist()
        reasons = [degrees[related][number] for related, number in zip(is_related, self._nearest.tolist(), strict=True)]
        for position, scope in enumerate(scopes):
            if scope and position not in self._remarks and position not in self.covered:
                reasons[position] = self._likeness(position, scores, scopes)
        for position, remark in self._remarks.items():
            reasons[position] = remark
        for position in np.flatnonzero(self.is_nearer_unwanted & ~self.is_opposed).tolist():
            reasons[position] = f"closer to {self.anchors[self._nearest_unwanted[position]]}"
        for position, (_, reason) in self.covered.items():
            reasons[position] = reason
        return reasons

    def _likeness(self, position: int, scores: Array, scopes: Sequence[str | None]) -> str:
        """Names an anchor if one is close, or else the better proposal that drew this term in."""
        anchor, space = self.anchors[self._nearest[position]], self.space
        for graph, link in ((space.implied, "falls under"), (space.averaging, "close in meaning to")):
            if graph is space.averaging and self.closeness[position] >= SAME_SUBJECT:
                break
            at = slice(*graph.indptr[position : position + 2])
            edges = zip(graph.data[at].tolist(), graph.indices[at].tolist(), strict=True)
            if better := [edge for edge in edges if scopes[edge[1]] and scores[edge[1]] > scores[position]]:
                term = space.terms[max(better)[1]]
                given = next((str(one) for one in self.anchors if folded(one.term) == folded(term)), None)
                return f"{link} {given or f'{term}, which is proposed'}"
        return f"{'close in meaning' if self.closeness[position] >= SAME_SUBJECT else 'related in meaning'} to {anchor}"
