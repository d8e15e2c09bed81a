"""The clustering methods by name. A method's options are its keyword-only parameters."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from spacy_simtext.errors import SimtextError, unknown_choice
from spacy_simtext.grouping.groups import Draft, Group, merged, nested, side_by_side
from spacy_simtext.grouping.labels import labelled, named_sets
from spacy_simtext.grouping.levels import levels
from spacy_simtext.grouping.measured import NOT_ALIGNED, Measured, linkage_tree, within_radius
from spacy_simtext.grouping.space import Space
from spacy_simtext.terms.relations import IS_A

LINKAGES = ("average", "complete", "single", "weighted", "ward")
# The settings that did best in Dupuch and others.
PAPER_MEASURE, PAPER_RADIUS, PAPER_HEADS, PAPER_MERGE, PAPER_GROUPS = "rada", 2, "maximal", 0.8, 300
TERMS_A_GROUP = 10


def cluster(space: Space, method: str | None, *, merge: float | None = None, **options: Any) -> list[Group]:
    """`merge` joins the groups that have this share of their terms in common."""
    method = method or ("hac" if "n_groups" in options else "radius" if "radius" in options else "levels")
    if method not in METHODS:
        raise unknown_choice("method", method, METHODS)
    _check_options(method, options)
    if merge is not None and not 0 < merge <= 1:
        raise SimtextError(f"merge is a share above 0 and up to 1, such as 0.8, and not {merge:g}.")
    if not len(space):
        return []
    if method == "dupuch":
        return side_by_side(dupuch(space, merge=merge or PAPER_MERGE), space.terms)
    drafts = METHODS[method](space, **options)
    if merge:
        drafts = merged(drafts, len(space), merge)
    return (nested if method == "levels" else side_by_side)(drafts, space.terms)


def _check_options(method: str, options: dict[str, Any]) -> None:
    own = {name: list(inspect.signature(function).parameters)[1:] for name, function in METHODS.items()}
    for option in options:
        if option not in own[method]:
            if others := [name for name in METHODS if option in own[name]]:
                raise SimtextError(f'"{option}" is an option of {" and ".join(others)}, not of the method {method}.')
            if "measure_options" not in own[method] or not options.get("measure"):
                raise unknown_choice(f"option of {method},", option, {*own[method], "merge"} - {"measure_options"})


def hac(
    space: Space,
    *,
    n_groups: int | None = None,
    measure: str | None = None,
    linkage: str = "average",
    **measure_options: Any,
) -> list[Draft]:
    """Exclusive groups. Terms that the measure cannot score share one of them."""
    if linkage not in LINKAGES:
        raise unknown_choice("linkage", linkage, LINKAGES)
    if n_groups is None:
        n_groups = min(PAPER_GROUPS, -(-len(space) // TERMS_A_GROUP))
    if n_groups < 1:
        raise SimtextError(f"The number of groups must be 1 or more, not {n_groups}.")
    if n_groups == 1:
        return labelled([np.arange(len(space))], space, named_sets(space))
    if measure is None and linkage == "average":
        return labelled(space.tree.cut(n_groups), space, named_sets(space))
    measured = Measured(space, measure, measure_options)
    left, groups = measured.unaligned, []
    if len(measured.positions):
        groups = [measured.positions[part] for part in linkage_tree(measured, linkage).cut(n_groups - bool(len(left)))]
    drafts = labelled(groups, space, named_sets(space))
    return [*drafts, Draft(f"({NOT_ALIGNED})", left, [NOT_ALIGNED] * len(left))] if len(left) else drafts


def radius(
    space: Space, *, radius: float | None = None, measure: str = PAPER_MEASURE, **measure_options: Any
) -> list[Draft]:
    """A group around each term: all within the distance or, for a similarity, all at least so similar."""
    if radius is None and measure != PAPER_MEASURE:
        raise SimtextError(f'"{measure}" needs a radius: the greatest distance or least similarity to the centre.')
    if radius is not None and not radius >= 0:
        raise SimtextError(f"The radius must be 0 or more, not {radius:g}.")
    return within_radius(Measured(space, measure, measure_options), PAPER_RADIUS if radius is None else radius)


def structure(space: Space, *, synonyms: bool = True, heads: str = PAPER_HEADS) -> list[Draft]:
    """Each top term with everything under it by is_a and, with `synonyms`, the synonyms of those."""
    rules = ("inclusion", "variants", "synonyms") if synonyms else ("inclusion", "variants")
    narrower: dict[str, list[str]] = {}
    same: dict[str, list[str]] = {}
    for relation in space.relate(space.parsed, rules=rules, heads=heads):
        if relation.kind == IS_A:
            narrower.setdefault(relation.target, []).append(relation.source)
        elif synonyms:
            same.setdefault(relation.target, []).append(relation.source)
            same.setdefault(relation.source, []).append(relation.target)
    has_broader = {term for terms in narrower.values() for term in terms}
    drafts: dict[frozenset[str], Draft] = {}
    placed: set[str] = set()
    # A term in a cycle has no top above it, and a lone term may be placed as a synonym: both wait for the rest.
    for top in sorted(space.terms, key=lambda term: (term in has_broader, term not in narrower)):
        if top in placed and (top in has_broader or top not in narrower):
            continue
        reasons, reached = {top: "top term"}, [top]
        for term in reached:
            reached += (new := [under for under in narrower.get(term, ()) if under not in reasons])
            reasons |= dict.fromkeys(new, f"narrower than {term}")
        for term in reached:
            reasons |= {other: f"synonym of {term}" for other in same.get(term, ()) if other not in reasons}
        placed.update(reasons)
        members = np.array([space.positions[term] for term in reasons])
        drafts.setdefault(frozenset(reasons), Draft(top, members, list(reasons.values())))
    return list(drafts.values())


def dupuch(space: Space, *, merge: float) -> list[Draft]:
    """The paper's best setting: radius clusters, merged among themselves and then with structure clusters."""
    return merged([*merged(radius(space), len(space), merge), *structure(space)], len(space), merge)


METHODS: dict[str, Callable[..., list[Draft]]] = {
    method.__name__: method for method in (levels, hac, radius, structure, dupuch)
}
