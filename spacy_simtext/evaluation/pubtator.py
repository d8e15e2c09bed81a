"""Abstracts with annotated mentions, in the PubTator format."""

import re
from dataclasses import dataclass

from spacy_simtext.errors import file_error
from spacy_simtext.files.text import Location, open_input

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
OFFSET = re.compile(r"\d{1,12}")
NO_CONCEPT = ("", "-", "-1")


@dataclass(frozen=True, slots=True)
class GoldMention:
    """`codes` are spelled as in the file. A mention may name several concepts, or none."""

    start: int
    end: int
    text: str
    type: str
    codes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Abstract:
    """`text` is the title, a space and the abstract, which is what the offsets count in."""

    id: str
    text: str
    mentions: tuple[GoldMention, ...]


def read_pubtator(path: Location) -> list[Abstract]:
    """The abstracts in order. Lines that state relations are passed over, and a repeated abstract counts once."""
    passages: dict[str, dict[str, str]] = {}
    mentions: dict[str, dict[GoldMention, None]] = {}
    with open_input(path) as file:
        for number, line in file.lines():
            fields = [field.strip() for field in line.split("\t")]
            if passage := PASSAGE.fullmatch(line.rstrip("\r\n")):
                passages.setdefault(passage[1].strip(), {})[passage[2]] = passage[3]
            elif len(fields) >= 5 and all(map(OFFSET.fullmatch, fields[1:3])):
                if fields[0] not in passages:
                    cause = f'no title line, "{fields[0][:60]}|t|...", precedes this mention.'
                    raise file_error(file.name, cause, line=number)
                codes = [code.strip() for code in re.split(r"[|+,;]", "".join(fields[5:6]))]
                known = tuple(code for code in codes if code not in NO_CONCEPT)
                mention = GoldMention(int(fields[1]), int(fields[2]), fields[3], fields[4], known)
                mentions.setdefault(fields[0], {})[mention] = None
            elif any(fields) and not (len(fields) >= 4 and fields[0] in passages and not fields[1].isdecimal()):
                cause = (
                    "expected PubTator: ID|t|title, ID|a|abstract, or ID, start, end, text, type, concept with tabs."
                )
                raise file_error(file.name, cause, line=number)
    if not any(mention.codes for found in mentions.values() for mention in found):
        raise file_error(file.name, "there is no mention with a concept id, so nothing to evaluate against.")
    return [
        Abstract(id, " ".join(parts[kind] for kind in "ta" if kind in parts), tuple(mentions.get(id, ())))
        for id, parts in passages.items()
    ]
