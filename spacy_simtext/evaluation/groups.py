"""Clusters and proposed queries against reference groups, such as SMQs."""

import random
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from spacy_simtext.errors import SimtextError, SimtextWarning, unknown_choice, warn
from spacy_simtext.evaluation.metrics import average_precision, precision_recall_f1
from spacy_simtext.files.columns import Names
from spacy_simtext.files.tables import read_table
from spacy_simtext.files.text import Location
from spacy_simtext.grouping.candidates import Candidate
from spacy_simtext.grouping.entries import EVENT
from spacy_simtext.grouping.evidence import BROAD, NARROW
from spacy_simtext.grouping.groups import Group, membership, overlaps
from spacy_simtext.grouping.meddra import condition_of, find_query
from spacy_simtext.grouping.term_list import TermList
from spacy_simtext.ontology.ontology import Ontology

GROUP: Names = ("group", "query", "smq", "smq name", "fmq", "grpname")
SCOPES = (NARROW, BROAD)
MEAN = "mean"


@dataclass(frozen=True, slots=True)
class Reference:
    """With an `algorithm`, the terms alone are not the query."""

    name: str
    terms: tuple[str, ...]
    algorithm: str | None = None


@dataclass(frozen=True, slots=True)
class GroupScore:
    """`precision`, `recall` and `f1` are those of `cluster`, the best of `n_clusters`. The rest judge `expand`."""

    group: str
    size: float
    cluster: str | None
    precision: float
    recall: float
    f1: float
    n_clusters: int
    average_precision: float
    proposed_f1: float
    seeded_average_precision: float | None
    algorithm: str | None = None


def read_references(
    path: Location,
    *,
    scope: str = BROAD,
    group_column: str | None = None,
    column: str | None = None,
    sheet: str | None = None,
) -> list[Reference]:
    """From a table with a row for each group and term. The narrow search leaves out rows whose scope is broad."""
    _check_scope(scope)
    table = read_table(path, (group_column,) if group_column else GROUP, (column,) if column else EVENT, sheet=sheet)
    scope_column = table.find("scope")
    if scope == NARROW and not scope_column:
        raise SimtextError(f'{table.source}: the narrow search needs a column "scope".')
    groups: dict[str, dict[str, None]] = {}
    for position, (group, term) in enumerate(zip(*map(table.texts, table.selected), strict=True)):
        own = str(table.rows[position][scope_column]).strip().lower() if scope == NARROW and scope_column else scope
        if term and own not in SCOPES:
            raise table.error(position, str(unknown_choice("scope", own, SCOPES)))
        if term and not group:
            raise table.error(position, f'"{term}" has no group.')
        if term and own == scope:
            groups.setdefault(group, {})[term] = None
    return [Reference(name, tuple(terms)) for name, terms in groups.items()]


def smq_references(ontology: Ontology, names: Iterable[str] = (), *, scope: str = BROAD) -> list[Reference]:
    """The ontology's named groups: those asked for, or else all."""
    _check_scope(scope)
    queries = [find_query(ontology, name) for name in names] or ontology.groups
    return [
        Reference(query.name, tuple(map(ontology.label, query.search(scope))), query.algorithm) for query in queries
    ]


def _check_scope(scope: str) -> None:
    if scope not in SCOPES:
        raise unknown_choice("scope", scope, SCOPES)


def within_list(terms: TermList, references: Sequence[Reference]) -> list[Reference]:
    """The references with only the terms that the list has, as the list spells them. Groups with none are dropped."""
    kept, absent = [], set[str]()
    for reference in references:
        positions = {term: terms.position(term) for term in reference.terms}
        absent.update(term for term, position in positions.items() if position is None)
        if listed := {terms.terms[position]: None for position in positions.values() if position is not None}:
            kept.append(Reference(reference.name, tuple(listed), reference.algorithm))
    if not kept:
        raise SimtextError("No reference group has a term of the list, so there is nothing to score.")
    if absent:
        message = f'{len(absent):,} reference terms, such as "{min(absent)}", are not in the list and are left out'
        warn(f"{message}; {len(kept):,} of {len(references):,} groups remain.")
    return kept


def best_clusters(
    references: Sequence[Collection[str]], clusters: Sequence[Collection[str]]
) -> list[tuple[int | None, float, float, float]]:
    """For each reference, the number of the cluster with the best F1, and its precision, recall and F1."""
    numbers: dict[str, int] = {}
    sides = [
        [np.array([numbers.setdefault(term, len(numbers)) for term in group], np.int64) for group in side]
        for side in (references, clusters)
    ]
    sizes, found = np.array([len(cluster) for cluster in clusters]), []
    for reference, (others, shared) in zip(
        references, overlaps(*(membership(side, len(numbers)) for side in sides)), strict=True
    ):
        best = np.lexsort((others, -shared / (sizes[others] + len(reference))))[:1]
        scores = precision_recall_f1(int(shared[best].sum()), int(sizes[others[best]].sum()), len(reference))
        found.append((int(others[best[0]]) if len(best) else None, *scores))
    return found


def draw_seeds(reference: Reference, n_seeds: int) -> list[str]:
    """The same for every run. None for a group that they would leave empty."""
    enough = len(reference.terms) > n_seeds
    return random.Random(reference.name).sample(sorted(reference.terms), n_seeds) if enough else []


def evaluate_groups(
    terms: TermList, references: Sequence[Reference], clusters: Sequence[Group], *, n_seeds: int = 5
) -> Iterator[GroupScore]:
    """A score for each reference, whose terms must be the list's. Seeds are left out of the ranking that they guide."""
    matches = best_clusters([reference.terms for reference in references], [cluster.terms for cluster in clusters])
    for reference, (number, *scores) in zip(references, matches, strict=True):
        name, relevant, seeds = condition_of(reference.name), set(reference.terms), draw_seeds(reference, n_seeds)
        ranked, seeded = _expand(terms, name), None
        if seeds:
            guided = (found.term for found in _expand(terms, name, seeds) if found.term not in seeds)
            seeded = average_precision(guided, relevant.difference(seeds))
        proposed = {found.term for found in ranked if found.scope}
        yield GroupScore(
            reference.name,
            len(relevant),
            None if number is None else clusters[number].label,
            scores[0],
            scores[1],
            scores[2],
            len(clusters),
            average_precision((found.term for found in ranked), relevant),
            precision_recall_f1(len(proposed & relevant), len(proposed), len(relevant))[2],
            seeded,
            reference.algorithm,
        )


def mean_score(scores: Sequence[GroupScore]) -> GroupScore:
    """Each group counts the same. The mean of the average precisions is the MAP."""
    means: dict[str, Any] = {}
    for name in ("size", "precision", "recall", "f1", "average_precision", "proposed_f1", "seeded_average_precision"):
        values = [value for score in scores if (value := getattr(score, name)) is not None]
        means[name] = fmean(values) if values else None
    return replace(scores[0], group=MEAN, cluster=None, algorithm=None, **means)


def lacking_terms(terms: TermList, reference: Reference) -> list[Candidate]:
    """The terms outside a reference group that its name and all its terms, as seeds, propose as narrow."""
    members = set(reference.terms)
    ranked = _expand(terms, condition_of(reference.name), reference.terms)
    return [found for found in ranked if found.scope == NARROW and found.term not in members]


def _expand(terms: TermList, name: str, seeds: Sequence[str] = ()) -> list[Candidate]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SimtextWarning)  # that nothing is close shows in the scores
        return terms.expand(name, seeds)
