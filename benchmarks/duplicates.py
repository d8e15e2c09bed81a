"""Duplicate citations found and distinct papers kept, beside exact matching; and time on growing inputs.

python benchmarks/duplicates.py DATA_FOLDER [--errors]
"""

import argparse
import random
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from shared import abstracts, cpu_seconds

from spacy_simtext import find_duplicates
from spacy_simtext.files.collections import open_collection

# Every copy of a duplicated paper has this caption. It is in no usual column, so `find_duplicates` never gets it.
LABEL = ("CA", "Duplicate")


def by_title_and_year(rows: Sequence[dict]) -> list[list[int]]:
    groups: dict[tuple[str, str], list[int]] = {}
    for at, row in enumerate(rows):
        groups.setdefault((re.sub(r"\W", "", row["title"].lower()), row["year"]), []).append(at)
    return list(groups.values())


def accuracy(path: Path, show_errors: bool) -> None:
    with open_collection(path) as opened:
        documents = list(opened)
    rows, marked = [one.fields for one in documents], [LABEL in one.tags for one in documents]
    found = find_duplicates(rows)
    print(f"{path.name}: {len(rows):,} records, {sum(marked)} marked, {len(found.doubtful)} doubtful pairs")
    for name, groups in {"title and year": by_title_and_year(rows), "simtext": found.groups()}.items():
        missed = [group for group in groups if len(group) == 1 and marked[group[0]]]
        merged = [group for group in groups if len(group) > 1 and not all(marked[at] for at in group)]
        # Of a cluster of unmarked records, one stays.
        n_lost = sum(min(sum(not marked[at] for at in group), len(group) - 1) for group in merged)
        print(f"  {name:16}found {1 - len(missed) / sum(marked):.2%}  kept {1 - n_lost / marked.count(False):.2%}")
    for kind, group in [*(("missed", g) for g in missed), *(("merged", g) for g in merged)] if show_errors else ():
        for at in group:
            print(f"  {kind}:", *(rows[at][column][:90] for column in ("title", "year", "journal", "pages")), sep=" | ")


def generated(texts: Sequence[str], n_records: int) -> list[dict]:
    """Citations made of real sentences, of which a quarter are copies with a misprint and without pages."""
    draw, sentences = random.Random(0), [sentence for text in texts for sentence in text.split(". ")]
    rows = [
        {
            "title": title,
            "author": "; ".join("".join(draw.choices("abdeiklmnoprstu", k=7)) for _ in range(4)),
            "year": draw.randint(1990, 2025),
            "volume": draw.randint(1, 99),
            "pages": draw.randint(1, 2000),
            "abstract": ". ".join(draw.choices(sentences, k=8)),
        }
        for title in draw.sample(sentences, n_records * 3 // 4)
    ]
    return rows + [row | {"title": row["title"][:-1], "pages": ""} for row in rows[: n_records // 4]]


def speed(data: Path) -> None:
    texts = abstracts(data)
    find_duplicates(texts[:50] * 2)  # loads the compiled kernels
    for n_records in (10_000, 100_000):
        print(f"{n_records:,} citations: {cpu_seconds(partial(find_duplicates, generated(texts, n_records))):.1f} s")
    print(f"{len(texts):,} abstracts as plain texts: {cpu_seconds(partial(find_duplicates, texts)):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list where the result and the labels disagree")
    arguments = parser.parse_args()
    for export in sorted((arguments.data / "dedupe").glob("*.xml.gz")):
        accuracy(export, arguments.errors)
    speed(arguments.data)
