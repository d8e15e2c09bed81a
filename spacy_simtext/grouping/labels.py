"""Sets of terms that have a name, and labels and reasons for groups that have none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from spacy_simtext.grouping.alignment import UNALIGNED, Alignment
from spacy_simtext.grouping.evidence import MIN_MENTION_SHARE
from spacy_simtext.grouping.groups import Draft, membership, overlaps
from spacy_simtext.grouping.neighbours import unit
from spacy_simtext.grouping.space import Space
from spacy_simtext.kernel import Array

# A group takes the name of a set that matches it with this F1.
MIN_NAMING_F1 = 0.6
# A name must also suit its terms: MeSH has pain under "Natural Science Disciplines".
MIN_NAME_COSINE = 0.35
# What each character costs a term that would stand for a group, in cosine: short terms are the general ones.
LENGTH_COST = 0.004
MAX_NAMING_TERMS = 20


@dataclass(frozen=True, slots=True)
class NamedSet:
    """`is_direct` marks the members that have the first of the two reasons. `fit` is the name's cosine with them."""

    name: str
    members: Array
    is_direct: Array
    reasons: tuple[str, str]
    fit: float = 0.0


def named_sets(space: Space) -> list[NamedSet]:
    """The terms under each term of the list, under each concept and in each HLT. Of equal sets, the first."""
    found = [*_under_terms(space), *(s for known in space.description.alignments for s in _under_concepts(known))]
    in_hlt: dict[str, list[int]] = {}
    for position, hlts in enumerate(space.hlts):
        for hlt in hlts:
            in_hlt.setdefault(hlt, []).append(position)
    for hlt, members in in_hlt.items():
        found.append(NamedSet(hlt, np.array(members), np.ones(len(members), bool), (f"same HLT: {hlt}", "")))
    once: dict[bytes, NamedSet] = {}
    for named in found:
        if len(named.members) > 1:
            once.setdefault(np.sort(named.members).astype(np.int64).tobytes(), named)
    sets, vectors = list(once.values()), space.description.vectors
    names = space.ontologies[0].vectors.embed([named.name for named in sets])
    fits = np.einsum("ij,ij->i", names, unit(membership([named.members for named in sets], len(space)) @ vectors))
    return [replace(named, fit=fit) for named, fit in zip(sets, fits.tolist(), strict=True) if fit >= MIN_NAME_COSINE]


def _under_terms(space: Space) -> Iterator[NamedSet]:
    under, is_synonym = space.implied.tocsc(), space.implied.multiply(space.implied.T).tocsc()
    for position in np.flatnonzero(np.diff(under.indptr)).tolist():
        members, same = (
            matrix.indices[slice(*matrix.indptr[position : position + 2])] for matrix in (under, is_synonym)
        )
        term, members = space.terms[position], np.append(members, position)
        yield NamedSet(term, members, ~np.isin(members, same), (f"narrower than {term}", f"synonym of {term}"))


def _under_concepts(known: Alignment) -> Iterator[NamedSet]:
    under = (known.ancestors >= MIN_MENTION_SHARE).tocsc()
    rows = np.flatnonzero(np.diff(under.indptr) > 1)[::-1]  # the deepest first
    for row, label in zip(rows.tolist(), known.ontology.store.labels(rows), strict=True):
        members = under.indices[under.indptr[row] : under.indptr[row + 1]]
        reasons = f"falls under {label}", f"mentions something under {label}"
        yield NamedSet(label, members, known.rows[members] != UNALIGNED, reasons)


def labelled(groups: Sequence[Array], space: Space, sets: Sequence[NamedSet]) -> list[Draft]:
    """The groups with distinct labels, their most typical terms first."""
    vectors, terms = space.description.vectors, space.terms
    matrix, costs = membership(groups, len(space)), LENGTH_COST * np.array([len(term) for term in terms])
    matches = _best_matches(groups, len(space), sets)
    centres, taken = unit(matrix @ vectors), set[str]()
    drafts: dict[int, Draft] = {}
    # A name goes to the group that fits it best, and a typical term to the largest group that it stands for.
    for number in sorted(range(len(groups)), key=lambda number: (-matches[number][0], -len(groups[number]))):
        members, named = groups[number], matches[number][1]
        members = members[
            np.lexsort((space.alphabetical[members], costs[members] - vectors[members] @ centres[number]))
        ]
        typical = [terms[position] for position in members[:MAX_NAMING_TERMS].tolist()]
        label = next(label for label in _labels(named, typical) if label.casefold() not in taken)
        taken.add(label.casefold())
        reasons = np.full(len(members), f"close in meaning to {typical[0]}", object)
        reasons[0] = "the most typical term" if len(members) > 1 else "in a group of its own"
        if named:
            _, ours, theirs = np.intersect1d(members, named.members, assume_unique=True, return_indices=True)
            reasons[ours] = np.array(named.reasons, object)[1 - named.is_direct[theirs]]
            if named.name in space.positions:
                reasons[members == space.positions[named.name]] = "names the group"
        drafts[number] = Draft(label, members, reasons.tolist())
    return [drafts[number] for number in range(len(groups))]


def _best_matches(
    groups: Sequence[Array], n_terms: int, sets: Sequence[NamedSet]
) -> list[tuple[float, NamedSet | None]]:
    """Of the sets that match a group, the one whose name suits best: "Pain" and not "Psychophysiology"."""
    sizes, fits = np.array([len(named.members) for named in sets]), np.array([named.fit for named in sets])
    shared_terms = overlaps(membership(groups, n_terms), membership([named.members for named in sets], n_terms))
    matches: list[tuple[float, NamedSet | None]] = []
    for members, (numbers, shared) in zip(groups, shared_terms, strict=True):
        f1 = 2 * shared / (len(members) + sizes[numbers])
        merits = np.where(f1 >= MIN_NAMING_F1, f1 * fits[numbers], 0)
        if len(members) > 1 and merits.any():
            best = np.lexsort((numbers, -merits))[0]
            matches.append((float(f1[best]), sets[numbers[best]]))
        else:
            matches.append((float(len(members) == 1), None))
    return matches


def _labels(named: NamedSet | None, typical: Sequence[str]) -> Iterator[str]:
    """What a group could be called, from the best down and without end."""
    if named:
        yield named.name
    first, *others = typical
    yield (plain := f"{first} and related" if others else first)
    # The most typical term stays, since the others alone are often obscure.
    yield from (f"{first} / {other} and related" for other in others)
    yield from (f"{plain} ({copy})" for copy in count(2))
