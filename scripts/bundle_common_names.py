"""Applies common_names.txt, which has the last word on the names that it lists."""

from collections.abc import Iterator
from pathlib import Path

from bundle_acronyms import NameRow
from bundle_names import bags

LISTED = Path(__file__).with_name("common_names.txt")
NOTHING = "-"


def _listed() -> Iterator[tuple[str, str, str]]:
    """Each name, after its concept's label and before its kind."""
    for line in LISTED.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            label, *lists = line.split(" | ")
            for kind, names in zip(("related", "narrow"), lists, strict=False):
                for name in names.split(", ") if names != NOTHING else ():
                    # The linker takes only an exact acronym without support from the rest of a text.
                    is_sure = kind == "related" and name.isupper() and not name.endswith("?")
                    yield label, name.removesuffix("?"), "exact" if is_sure else kind


def with_common_names(names: list[NameRow]) -> list[NameRow]:
    """A listed name is taken from every concept that has it, unless it is that concept's label."""
    listed, id_of = list(_listed()), {name: id_ for id_, name, kind in reversed(names) if kind == "preferred"}
    moved = set(bags([name for _, name, _ in listed]))
    named = zip(names, bags([name for _, name, _ in names]), strict=True)
    kept = [row for row, bag in named if bag not in moved or row[2] == "preferred"]
    return kept + [(id_of[label], name, kind) for label, name, kind in listed if label != NOTHING]
