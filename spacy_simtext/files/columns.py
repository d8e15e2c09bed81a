"""Which row of a table is its header, and which columns a job should read."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from spacy_simtext.errors import MAX_CHOICES_LISTED, SimtextError, file_error, nearest

# The usual names of one column, best first. Case, spaces and punctuation do not count.
Names = tuple[str, ...]
# A row's line number and cells.
Record = tuple[int, list[str]]


def _of_side(side: int, *stems: str) -> Names:
    return tuple(f"{stem}{mark}" for stem in stems for mark in (side, "_a" if side == 1 else "_b"))


TEXT: Names = ("text", "abstract", "sentence", "narrative", "note", "term", "title")
TERM: Names = ("term", "preferred term", "pt", "pt name", "aedecod", "name", "label", "text")
ID: Names = ("id", "_id", "pmid", "doc id")
TEXT_PAIR = tuple(_of_side(side, "text", "sentence", "term") for side in (1, 2))
ID_PAIR = tuple(_of_side(side, "id", "concept", "cui", "code") for side in (1, 2))


def fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def find_column(columns: Sequence[str], names: Iterable[str]) -> str | None:
    """The column with the first of `names` that the table has."""
    folded = {fold(column): column for column in reversed(columns)}
    for name in names:
        if column := (name if name in columns else folded.get(fold(name))):
            return column
    return None


@dataclass(frozen=True, slots=True)
class Wanted:
    """The columns that a job needs, by their usual names, and those that the user chose in their place."""

    needs: tuple[Names, ...] = ()
    chosen: tuple[str, ...] = ()
    may_choose: bool = True

    def count_in(self, cells: Sequence[str]) -> int:
        """How many of the wanted columns these cells name."""
        short = [cell for cell in cells if 0 < len(cell) <= 200]
        chosen = [part for name in self.chosen for part in {name, *name.split(",")} if not part.isdecimal()]
        return sum(find_column(short, names) is not None for names in (*zip(chosen), *self.needs[len(chosen) :]))

    def select(self, columns: Sequence[str], *, source: str, line: int | None) -> tuple[str, ...]:
        """A column for each need: the user's choice, else its usual name, else by count. Further choices follow."""
        chosen = [part for name in self.chosen for part in _split_choice(name, columns)]
        found: list[str | None] = [_chosen_column(name, columns, source, line) for name in chosen]
        for names in self.needs[len(found) :]:
            found.append(find_column([column for column in columns if column not in found], names))
        # Beside a "text1", a column of another name is more likely an id or a rating than the second text.
        if len(columns) == len(found) and (chosen or not any(found)):
            spare = iter([column for column in columns if column not in found])
            found = [column or next(spare) for column in found]
        for column, names in zip(found, self.needs, strict=False):
            if column is None:
                advice = "choose with --column" if self.may_choose else "rename or add one"
                if self.needs == TEXT_PAIR and all(find_column(columns, side) for side in ID_PAIR):
                    advice = f"pass --ids to compare concepts, or {advice}"
                raise no_column(names[0], columns, source, line, taken=found, advice=advice)
            if f"{column} (2)" in columns and not chosen:
                cause = f'two columns are named "{column}". Choose one by its number, with --column.'
                raise file_error(source, cause, line=line)
        return tuple(column for column in found if column)


def _split_choice(name: str, columns: Sequence[str]) -> list[str]:
    return [name] if find_column(columns, [name]) else name.split(",")


def _chosen_column(name: str, columns: Sequence[str], source: str, line: int | None) -> str:
    if column := find_column(columns, [name]):
        return column
    if name.isdecimal() and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    raise no_column(name, columns, source, line)


def no_column(
    name: str,
    columns: Sequence[str],
    source: str,
    line: int | None,
    *,
    taken: Sequence[str | None] = (),
    advice: str = "choose with --column",
) -> SimtextError:
    cause = f'no column named "{name}".'
    if suggestion := nearest(name, [column for column in columns if column not in taken]):
        cause += f' Did you mean "{suggestion}"?'
    found = ", ".join(f'"{column[:60]}"' for column in columns[:MAX_CHOICES_LISTED])
    return file_error(source, f"{cause} Found {found}; {advice}.", line=line)


def find_header(head: Sequence[Record], wanted: Wanted) -> int:
    """The position of the header among a table's first rows, which may start with a title or export details."""
    filled = [0 if cells[0].startswith("# ") else sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    counts = Counter(count for count in filled if count)
    usual = max(counts, key=lambda count: (counts[count], count), default=0)
    is_wide = [count >= usual or 2 * count > usual + 1 for count in filled]
    first_wide = is_wide.index(True)
    named = [wanted.count_in(cells) for _, cells in head[: first_wide + 10]]
    best = max(range(len(named)), key=lambda row: (named[row], is_wide[row]))
    # A cell of data can read "name" or "note" too, so a header further down must stand out in some other way.
    after_gap = best > 0 and head[best][0] > head[best - 1][0] + 1
    if named[best] and (best <= first_wide + 1 or named[best] > 1 or after_gap or filled[best] > max(filled[:best])):
        return best
    return first_wide


def name_columns(header: Sequence[str], rows: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """Distinct names for the columns, up to the last that has a name or, in `rows`, a value."""
    width = max((place for place, cell in enumerate(header, 1) if cell.strip()), default=0)
    for cells in rows:
        width = max([width, *(place for place, cell in enumerate(cells[width : len(header)], width + 1) if cell)])
    columns: dict[str, None] = {}
    copies = Counter[str]()
    for place, cell in enumerate(header[:width], 1):
        name = cell.strip() or f"column {place}"
        free = name
        while free in columns:  # as `free_name`, but it does not count from 2 each time
            copies[name] += 1
            free = f"{name} ({copies[name] + 1})"
        columns[free] = None
    return tuple(columns)


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or `name (2)` and so on if a column has it already."""
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name} ({copy})"
    return candidate
