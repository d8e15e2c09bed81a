"""MedDRA's ASCII files. A lowest level term is no concept of its own: it gives its PT a name and a code."""

import codecs
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from spacy_simtext.errors import SimtextError, file_error, warn
from spacy_simtext.ontology.model import Source
from spacy_simtext.ontology.readers.delimited import Layout
from spacy_simtext.ontology.readers.formats import ontology_reader
from spacy_simtext.ontology.readers.release import Release
from spacy_simtext.ontology.records import Records

Rows = dict[str, list[Sequence[Any]]]

# Releases in all other languages are UTF-8.
WESTERN_LANGUAGES = frozenset({"english", "dutch", "french", "german", "italian", "portuguese", "spanish"})
CHILD_SMQ, PT_LEVEL = "0", "4"
NARROW, ACTIVE = "2", "A"


class _Files:
    def __init__(self, release: Release, encoding: str | None) -> None:
        self.release, self.version, language = release, "", "english"
        if about := release.optional(r"meddra_release\.asc"):
            self.version, language, *_ = [*about.head.decode("latin-1").strip().split("$"), language]
        encoding = encoding or ("cp1252" if (language.lower() or "english") in WESTERN_LANGUAGES else "utf-8")
        try:
            self.layout = Layout("$", encoding=codecs.lookup(encoding).name)
        except LookupError as error:
            raise SimtextError(f'Unknown encoding "{encoding}". MedDRA comes in cp1252 or utf-8.') from error

    def has(self, name: str) -> bool:
        return bool(self.release.find(rf"{name}\.asc"))

    def rows(self, name: str, *positions: int) -> list[tuple[str, ...]]:
        columns = {f"{place:02}": position for place, position in enumerate(positions)}
        return self.layout.read(self.release.required(f"{name}.asc"), columns).fill_null("").rows()


def _id(code: str) -> str:
    return f"MEDDRA:{code}"


@ontology_reader("meddra", recognises=lambda release: release.find(r"(pt|llt|mdhier|smq_list)\.(asc|seq)"))
def read_meddra(release: Release, *, encoding: str | None = None) -> Records:
    """`encoding` overrides the one that goes with the release's language."""
    if not release.find(r".*\.asc"):
        raise file_error(release.path, "these .seq files hold only a version's changes. Name the MedAscii folder.")
    files, skipped = _Files(release, encoding), Counter[str]()
    rows: Rows = defaultdict(list)
    terms = files.rows("pt", 0, 1, 3)
    levels = {"PT": terms} | {level: files.rows(level.lower(), 0, 1) for level in ("HLT", "HLGT", "SOC")}
    for level, entries in levels.items():
        for code, name, *_ in entries:
            # Events are coded to PTs, and an HLT's name is often just a PT's plural.
            rows["concepts"].append((_id(code), None, level == "PT"))
            rows["names"].append((_id(code), name, "preferred"))
            rows["attributes"].append((_id(code), "level", level))
    _add_paths(files, rows, {code: soc for code, _, soc in terms})
    pt_of = _add_lowest_level_terms(files, rows, {code for code, *_ in terms})
    if files.has("smq_list") or files.has("smq_content"):
        _add_queries(files, rows, pt_of, skipped)
    source = Source("MedDRA", files.version, "MedDRA subscription", restricted=True)
    return Records.from_rows([source], rows, skipped)


def _add_paths(files: _Files, rows: Rows, primary_socs: dict[str, str]) -> None:
    paths = defaultdict(list)
    for code, *path in _paths(files):
        paths[code].append(path)
    _check_complete(files, primary_socs.keys() - paths.keys(), "have no path to a SOC in mdhier.asc or hlt_pt.asc")
    _check_complete(files, paths.keys() - primary_socs.keys(), "of the hierarchy are not in pt.asc")
    for code, soc in primary_socs.items():
        own = sorted(paths[code], key=lambda path: (path[3] != "Y", path[2] != soc))
        for path in own:
            rows["parents"] += zip(map(_id, [code, *path[:2]]), map(_id, path[:3]), strict=True)
        primary = zip(("hlt", "hlgt", "soc"), map(_id, own[0][:3]), strict=True)
        rows["attributes"] += [(_id(code), key, value) for key, value in primary]
        rows["attributes"].append((_id(code), "hlts", " ".join(dict.fromkeys(_id(path[0]) for path in own))))


def _paths(files: _Files) -> list[tuple[str, ...]]:
    """Every path as PT, HLT, HLGT, SOC and, if it is known to be the primary one, "Y"."""
    if files.has("mdhier"):
        return files.rows("mdhier", 0, 1, 2, 3, 11)
    paths: list[tuple[str, ...]] = [(child, parent) for parent, child in files.rows("hlt_pt", 0, 1)]
    for name in ("hlgt_hlt", "soc_hlgt"):
        above = defaultdict(list)
        for parent, child in files.rows(name, 0, 1):
            above[child].append(parent)
        paths = [(*path, parent) for path in paths for parent in above[path[-1]]]
    return [(*path, "") for path in paths]


def _add_lowest_level_terms(files: _Files, rows: Rows, terms: set[str]) -> dict[str, str]:
    """Returns the PT of every PT and LLT."""
    below, pt_of = defaultdict(list), {term: term for term in terms}
    for code, name, term, currency in files.rows("llt", 0, 1, 2, 9):
        below[term].append((code, name, currency != "N"))
        rows["names"].append((_id(term), name, "related" if currency == "N" else "exact"))
        if code not in pt_of:
            pt_of[code] = term
            rows["aliases"].append((_id(term), _id(code)))
    _check_complete(files, below.keys() - terms, "that llt.asc names are not in pt.asc")
    if missing := terms - below.keys():
        message = f"llt.asc has no row for {len(missing):,} PTs, such as {min(missing)}: it may be cut off."
        warn(message)
    rows["attributes"] += [(_id(term), "llts", json.dumps(llts, ensure_ascii=False)) for term, llts in below.items()]
    return pt_of


def _check_complete(files: _Files, codes: set[str], fault: str) -> None:
    if codes:
        cause = f"{len(codes):,} PTs, such as {min(codes)}, {fault}. A file is cut off, or of another version."
        raise file_error(files.release.path, cause)


def _add_queries(files: _Files, rows: Rows, pt_of: dict[str, str], skipped: Counter[str]) -> None:
    listed = files.rows("smq_list", 0, 1, 7, 8)
    active = {code: (name, algorithm) for code, name, status, algorithm in listed if status == ACTIVE}
    skipped["inactive SMQs"] = len(listed) - len(active)
    children: dict[str, list[str]] = defaultdict(list)
    members: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    seen = set()
    # A PT's own row decides. Its LLTs only repeat it, except in a file that lists no PT for them.
    content = sorted(files.rows("smq_content", 0, 1, 2, 3, 4, 6), key=lambda row: row[2] != PT_LEVEL)
    for query, code, level, scope, category, status in content:
        term = pt_of.get(code, code)
        if status != ACTIVE:
            skipped["inactive SMQ terms"] += 1
        elif level == CHILD_SMQ:
            children[query] += [code] * (code in active)
        elif (query, term) not in seen:
            members[query][term] = ("narrow" if scope == NARROW else "broad", category)
        if level == PT_LEVEL:
            seen.add((query, code))
    for query, (name, algorithm) in active.items():
        rows["groups"].append((f"SMQ:{query}", name, None if algorithm in ("", "N") else algorithm))
        found: dict[str, tuple[str, str]] = {}
        for part in _with_descendants(query, children):
            found |= {term: entry for term, entry in members[part].items() if term not in found or entry[0] == "narrow"}
        rows["members"] += [(f"SMQ:{query}", _id(term), *entry) for term, entry in found.items()]


def _with_descendants(query: str, children: dict[str, list[str]]) -> Iterator[str]:
    reached = [query]
    for part in reached:
        yield part
        reached += [child for child in children[part] if child not in reached]
