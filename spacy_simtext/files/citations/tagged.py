"""RIS and PubMed's nbib: formats with a tag at the start of each line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy_simtext.errors import warn
from spacy_simtext.files.citations.fields import Tags, note

Lines = Iterable[tuple[int, str]]

# Text that went through a web page or a word processor has no-break spaces, and dashes for hyphens.
RIS_LINE = re.compile(r"([A-Z][A-Z0-9])[ \xa0]{1,2}[-–—](?:[ \xa0]|$)")
NBIB_LINE = re.compile(r"(?=.{4}[-–—])([A-Z]{2,4})[ \xa0]*[-–—]")
# An untagged line after one of these is a further value, as EndNote writes them.
ONE_A_LINE = ("KW", "AU", "A1", "UR")

RIS_TAG_OF_NBIB = {
    "PMID": "AN",
    "TI": "TI",
    "BTI": "BT",
    "TT": "TT",
    "AB": "AB",
    "FAU": "AU",
    "CN": "AU",
    "FED": "A2",
    "AD": "AD",
    "DP": "PY",
    "JT": "T2",
    "TA": "J2",
    "VI": "VL",
    "IP": "IS",
    "PG": "SP",
    "IS": "SN",
    "ISBN": "SN",
    "LA": "LA",
    "PT": "M3",
    "MH": "KW",
    "OT": "KW",
    "PL": "CY",
    "PB": "PB",
    "PMC": "C2",
}


def read_ris(lines: Lines, source: str) -> Iterator[tuple[int, Tags]]:
    """Each record with its first line. A record may lack its TY or its ER, but not both."""
    start, stray = 0, []
    record: list[tuple[str, list[str]]] = []
    for number, line in lines:
        line = line.rstrip().lstrip("\ufeff")  # exports that were joined have a mark at the start of each
        found = RIS_LINE.match(line if record else line.lstrip())
        if not found:
            if record and (line := line.strip()):
                if record[-1][0] in ONE_A_LINE:
                    record.append((record[-1][0], [line]))
                else:
                    record[-1][1].append(line)
            continue
        tag = found[1]
        if record and tag == "TY" and record[0][0] != "TY":
            stray.append(start)
            record = []
        elif record and tag in ("TY", "ER"):
            yield start, _joined(record, "\n")
            record = []
        if tag != "ER":
            start = start if record else number
            record.append((tag, [found.string[found.end() :].strip()]))
    if record and record[0][0] == "TY":
        warn(f"{source}:{start}: the last record has no ER line, so the file may be cut short. The record is kept.")
        yield start, _joined(record, "\n")
    elif record:
        stray.append(start)
    if stray:
        warn(f"{source}:{stray[0]}: tags outside any record are left out, in {len(stray):,} place(s).")


def read_nbib(lines: Lines, source: str) -> Iterator[tuple[int, Tags]]:
    start = 0
    record: list[tuple[str, list[str]]] = []
    for number, line in lines:
        line = line.lstrip("\ufeff")
        if found := NBIB_LINE.match(line):
            if found[1] == "PMID" and record:
                yield start, _nbib_as_ris(_joined(record, " "))
                record = []
            start = start if record else number
            record.append((found[1], [line[found.end() :].strip()]))
        elif record and line.strip():
            record[-1][1].append(line.strip())
    if record:
        yield start, _nbib_as_ris(_joined(record, " "))


def _joined(record: list[tuple[str, list[str]]], separator: str) -> Tags:
    return [(tag, separator.join(parts).strip()) for tag, parts in record]


def _nbib_as_ris(fields: Tags) -> Tags:
    present = {tag for tag, _ in fields}
    tags = [("TY", "CHAP" if "BTI" in present else "JOUR"), ("DB", "PubMed")]
    for tag, value in fields:
        if tag in ("LID", "AID") and value.endswith("[doi]"):
            if (doi := ("DO", value.removesuffix("[doi]").strip())) not in tags:
                tags.append(doi)
        elif tag == "AU":
            if "FAU" not in present:  # which gives the same names in full
                tags.append(("AU", value))
        elif tag == "DP" and len(value) > 4:
            tags += [("PY", value[:4]), ("DA", value)]
        else:
            tags.append((RIS_TAG_OF_NBIB[tag], value) if tag in RIS_TAG_OF_NBIB else note(tag, value))
    return tags


def write_ris(path: Path, records: Iterable[Tags]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\r\n") as file:
        for tags in records:
            kind = next((value for tag, value in tags if tag == "TY"), "JOUR")
            # Further lines of a value are indented, so that none can pass for a tag.
            lines = [f"{tag}  - " + "\n   ".join(_lines(value)) for tag, value in tags if tag != "TY"]
            file.write("\n".join([f"TY  - {kind}", *lines, "ER  - ", "", ""]))


def _lines(value: str) -> Iterator[str]:
    return filter(None, (line.strip() for line in value.replace("\r", "\n").split("\n")))
