"""A citation as RIS tags and as a row with the usual columns, and the way from each to the other."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from spacy_simtext.files.columns import Names, find_column
from spacy_simtext.files.formats import cell_text

# In the order of the file. A tag may repeat.
Tags = Sequence[tuple[str, str]]

# For each column, the tags that may hold it, best first. The first is the one that is written.
TAGS_OF = {
    "title": ("TI", "T1", "CT", "BT"),
    "author": ("AU", "A1"),
    "year": ("PY", "Y1", "DA"),
    "journal": ("T2", "JF", "JO", "JA", "J2", "JI"),
    "volume": ("VL",),
    "issue": ("IS",),
    "pages": ("SP", "EP", "C7"),
    "doi": ("DO", "DI"),
    "pmid": ("PM",),
    "type": ("M3", "PT"),
    "keywords": ("KW",),
    "url": ("UR",),
    "abstract": ("AB", "N2"),
}
COLUMNS = tuple(TAGS_OF)
# What databases and reference managers call these columns in their tables.
NAMES_OF: dict[str, Names] = {
    "title": ("title", "article title", "document title", "primary title", "ti"),
    "author": ("author", "authors", "author names", "author full names", "au"),
    "year": ("year", "publication year", "published year", "pub year", "py", "date"),
    "journal": ("journal", "source title", "journal/book", "publication title", "journal name", "secondary title"),
    "volume": ("volume", "vol"),
    "issue": ("issue", "number"),
    "pages": ("pages", "page", "pagination", "start page", "page start", "first page"),
    "doi": ("doi",),
    "pmid": ("pmid", "pubmed id", "medline pmid"),
    "type": ("type", "document type", "publication type", "item type"),
    "keywords": ("keywords", "author keywords"),
    "url": ("url", "link"),
    "abstract": ("abstract", "abstract note", "ab"),
}
LISTS = ("author", "keywords", "type")
CONFERENCE_TYPES = ("CONF", "CPAPER", "ABST")

YEAR = re.compile(r"(?<!\d)(?:1[6-9]|2[01])\d\d(?!\d)")
DOI = re.compile(r"10\.\d+/[^\s\"]+")
PMID = re.compile(r"(?:PUBMED |PMID:? ?)(\d{1,9})\b|pubmed(?:\.ncbi\.nlm\.nih\.gov)?/(\d{1,9})\b", re.IGNORECASE)
MEDLINE = re.compile(r"pubmed|medline|\bnlm\b", re.IGNORECASE)


def row_of(tags: Tags) -> dict[str, str]:
    """The usual columns. Several authors, keywords or types are joined with "; "."""
    values: dict[str, list[str]] = {}
    for tag, value in tags:
        if value:
            values.setdefault(tag, []).append(value)
    row = {}
    for column, choices in TAGS_OF.items():
        found = next((values[tag] for tag in choices if tag in values), [""])
        row[column] = "; ".join(found) if column in LISTS else " ".join(found) if column == "abstract" else found[0]
    row["title"] = " ".join(row["title"].split())
    row["year"] = year[0] if (year := YEAR.search(row["year"])) else ""
    if "SP" in values and "EP" in values and "-" not in row["pages"]:
        row["pages"] += f"-{values['EP'][0]}"
    if not row["doi"]:
        links = [value for tag in ("M3", "L3", "L2", "UR") for value in values.get(tag, ())]
        row["doi"] = next((doi[0] for link in links if (doi := DOI.search(link)) and _is_doi_link(link)), "")
    row["pmid"] = row["pmid"] or _pmid(values)
    if values.get("TY", [""])[0] in CONFERENCE_TYPES and not row["type"]:
        row["type"] = "Conference"
    return row


def _is_doi_link(link: str) -> bool:
    return link.lower().startswith(("10.", "doi")) or "doi.org/" in link


def _pmid(values: Mapping[str, list[str]]) -> str:
    """Each database has a place of its own, where another may keep any other number."""
    origin = " ".join(value for tag in ("DB", "DP", "UR") for value in values.get(tag, ())).lower()
    if "embase" in origin:
        places = ["C5"]
    else:
        places = ["C2"] if "scopus" in origin else ["AN", "ID"] if MEDLINE.search(origin) else []
    for value in (value for tag in places for value in values.get(tag, ())):
        if value.isdecimal():
            return value
    labelled = (PMID.search(value) for tag in ("AN", "C3", "UR") for value in values.get(tag, ()))
    return next((found[1] or found[2] for found in labelled if found), "")


def usual_columns(columns: Iterable[str]) -> Mapping[str, str]:
    """For each usual column that a table has, its name there."""
    return _usual_columns(tuple(columns))


@lru_cache(maxsize=256)  # it is asked for each row
def _usual_columns(columns: tuple[str, ...]) -> Mapping[str, str]:
    return {usual: found for usual, names in NAMES_OF.items() if (found := find_column(columns, names))}


def tags_for(column: str, value: str) -> list[tuple[str, str]]:
    """The tags that hold the value of a usual column."""
    if column == "pmid":
        return [("AN", f"PMID:{value}")]
    parts = value.split(";") if column in LISTS else [value]
    return [(TAGS_OF[column][0], part.strip()) for part in parts if part.strip()]


def tags_of(row: Mapping[str, Any]) -> Tags:
    """A table's row as a citation. A column that RIS has no tag for becomes a note."""
    usual_of = {column: usual for usual, column in usual_columns(row).items()}
    if "abstract" not in usual_of.values() and (text := find_column(list(row), ["text"])):
        usual_of[text] = "abstract"
    tags = [("TY", "JOUR")]
    for column, cell in row.items():
        if value := cell_text(cell).strip():
            tags += tags_for(usual_of[column], value) if column in usual_of else [note(column, value)]
    return tags


def note(name: str, value: str) -> tuple[str, str]:
    return "N1", f"{name}: {value}"


def with_rank(tags: Tags, rank: int, n_records: int) -> Tags:
    """The rank goes into "Custom 8", in place of any earlier one. Its zeros make it sort as text too."""
    kept = [(tag, value) for tag, value in tags if not (tag == "C8" and re.fullmatch(r"rank \d+", value))]
    return [*kept, ("C8", f"rank {rank:0{len(str(n_records))}}")]
