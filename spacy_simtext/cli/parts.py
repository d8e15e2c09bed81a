"""A job over a folder of tables. Each file is a part with its own result, and a rerun skips those that are done."""

import hashlib
import json
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import spacy_simtext
from spacy_simtext.cli.output import note, show_progress
from spacy_simtext.cli.workers import Workers, with_warnings
from spacy_simtext.errors import SimtextError, file_error, warn
from spacy_simtext.files.collections import some
from spacy_simtext.files.text import plain_suffix
from spacy_simtext.storage import atomic_path

PART_SUFFIXES = (".jsonl", ".ndjson", ".parquet", ".csv", ".tsv")
RECEIPTS = ".simtext-parts"


@dataclass(frozen=True)
class Part:
    """A receipt says from which input and settings its result was made, and holds the warnings that this gave."""

    source: Path
    result: Path
    receipt: Path
    settings: str
    stamp: tuple[int, int]

    def state(self) -> list[object]:
        return [self.settings, self.source.name, *self.stamp, *_stamp(self.result)]

    def warnings_if_done(self) -> list[str] | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            receipt = json.loads(self.receipt.read_bytes())
            if receipt["state"] == self.state():
                return receipt["warnings"]
        return None


def visible_files(folder: Path) -> list[str]:
    """Paths within the folder, in order. Names that start with _ are the bookkeeping of Spark and the like."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [p.as_posix() for p in paths if not p.name.startswith("_") and "/." not in f"/{p.as_posix()}"]


def find_parts(folder: Path) -> list[str]:
    names = visible_files(folder)
    tables = [name for name in names if plain_suffix(name) in PART_SUFFIXES and (folder / name).stat().st_size]
    if not tables:
        raise file_error(folder, "this folder holds no JSON Lines, Parquet, CSV or TSV file. Name the file to read.")
    if others := sorted(set(names) - set(tables)):
        cause = f"left out {len(others):,} file(s) that are empty, or not JSON Lines, Parquet, CSV or TSV"
        warn(f"{folder}: {cause}: {some(others)}.")
    return tables


def plan_parts(folder: Path, out: Path, suffix: str, settings: str) -> list[Part]:
    """A part for each table in `folder`, with its result under the same name in `out`."""
    if out.resolve().is_relative_to(folder.resolve()):
        raise file_error(out, "this lies in the folder that is read. Choose a folder outside it.")
    if out.is_file() or (out.is_dir() and not (out / RECEIPTS).is_dir() and any(out.glob("[!.]*"))):
        raise file_error(out, "this exists and holds no results of an earlier run; choose a new or empty folder.")
    if folder.resolve().is_relative_to(out.resolve()):
        raise file_error(out, "this holds the folder that is read. Choose another.")
    settings = _digest(f"{spacy_simtext.__version__} {settings}")
    parts: dict[str, Part] = {}
    for name in find_parts(folder):
        source, result = folder.resolve() / name, Path(name.removesuffix(".gz")).with_suffix(suffix).as_posix()
        if result in parts:
            raise file_error(folder, f'"{parts[result].source.name}" and "{name}" would both give "{result}".')
        receipt = out.resolve() / RECEIPTS / _digest(result)
        parts[result] = Part(source, out.resolve() / result, receipt, settings, _stamp(source))
    if stale := [name for name in visible_files(out) if name not in parts]:
        message = f"{out}: {len(stale):,} file(s) here are no results of this run: {some(stale)}."
        warn(message)
    return list(parts.values())


def run_parts(make: Callable[[Path, Path], None], parts: Sequence[Part], workers: Workers) -> None:
    """`make(source, result)` writes its result atomically. A bad file stops no other, and is reported at the end."""
    to_do = []
    for part in parts:
        if (said := part.warnings_if_done()) is None:
            to_do.append(part)
        for message in said or ():
            warn(message)
    if len(to_do) < len(parts):
        note(f"Skipping {len(parts) - len(to_do):,} of {len(parts):,} files, which are done.")
    folders = {path.parent for part in parts for path in (part.receipt, part.result)}
    for folder in sorted(folders):  # the receipts' first, since it marks the rest as ours
        folder.mkdir(parents=True, exist_ok=True)
    faults: list[str | None] = []
    results = workers.map_files(partial(_make_part, make), to_do, sum(part.stamp[0] for part in to_do))
    with closing(results), closing(show_progress(results, "Files", lambda: len(faults) / len(to_do))) as shown:
        for fault in shown:
            faults.append(fault)
    for folder in folders:
        for scratch in folder.glob(".????????????.partial*"):  # left by a worker that was killed
            scratch.unlink(missing_ok=True)
    if failed := [fault for fault in faults if fault]:
        advice = f"{len(failed):,} of {len(parts):,} files failed. The same command will do only those again."
        raise SimtextError("\n".join([*failed, advice]))


def _make_part(make: Callable[[Path, Path], None], part: Part) -> str | None:
    if not part.receipt.parent.is_dir():
        raise file_error(part.receipt.parents[1], "a worker cannot see this folder. Use one that all machines share.")
    try:
        _, said = with_warnings(partial(make, part.source), part.result)
    except SimtextError as error:
        return str(error)
    with atomic_path(part.receipt) as scratch:
        scratch.write_text(json.dumps({"state": part.state(), "warnings": list(map(str, said))}), encoding="utf-8")
    for warning in said:
        warnings.warn(warning, stacklevel=1)
    return None


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=12).hexdigest()
