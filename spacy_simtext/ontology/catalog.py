"""Finds an ontology by name or path."""

import hashlib
import logging
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import Any

from spacy_simtext.errors import SimtextError, file_error, unknown_choice, warn
from spacy_simtext.ontology.store import FORMAT_VERSION
from spacy_simtext.storage import MANIFEST, ArrayFolder, cache_folder, data_folder, read_manifest

BUNDLED = "bundled"
BUNDLED_FOLDER = Path(__file__).parents[1] / "data" / "ontology"
READING_CODE = ("ontology/readers/*.py", "ontology/compiling.py", "ontology/hierarchy.py", "files/*.py")
# Beside a cached copy's manifest and not in it, because saved pipelines take the manifest along.
SOURCE_PATH = ".source"
BYTES_WORTH_A_NOTICE = 20_000_000
MAX_FILES = 20_000


def named_folder(name: str) -> Path:
    return BUNDLED_FOLDER if name == BUNDLED else data_folder() / "ontologies" / name


def built_names() -> list[str]:
    return [BUNDLED, *sorted(path.parent.name for path in data_folder().glob(f"ontologies/*/{MANIFEST}"))]


def open_compiled(folder: Path) -> ArrayFolder:
    return ArrayFolder.open(folder, kind="ontology", version=FORMAT_VERSION)


def is_compiled(source: str | PathLike[str]) -> bool:
    """Whether this is a built name or a compiled folder. A release may have a manifest.json of its own."""
    folder = Path(source).expanduser()
    return source in built_names() or ((folder / MANIFEST).exists() and any(folder.glob("arrays-*")))


def locate(source: str | PathLike[str]) -> tuple[ArrayFolder, str]:
    """The compiled folder, and a reference that finds it again from any working directory."""
    if isinstance(source, str) and (source == BUNDLED or source in built_names()):
        return open_compiled(named_folder(source)), source
    path = Path(source).expanduser().resolve()
    if not str(source) or not path.exists():
        if Path(source).suffix or len(Path(source).parts) > 1:
            raise SimtextError(f'No ontology file or folder "{source}".')
        raise unknown_choice("ontology", str(source), built_names())
    return open_compiled(path) if is_compiled(path) else _compiled_copy(path), str(path)


def forget_derived(earlier: Mapping[str, Any] | None, current: Mapping[str, Any]) -> None:
    """Remove what was cached for an ontology that has been replaced, such as its lexicon. Both are manifests."""
    fingerprint = str((earlier or {}).get("fingerprint", ""))
    if fingerprint.isalnum() and fingerprint != current.get("fingerprint"):
        for folder in cache_folder().glob(f"*/{fingerprint}-*"):
            shutil.rmtree(folder, ignore_errors=True)


def manifest_at(folder: Path) -> dict[str, Any] | None:
    try:
        return read_manifest(folder, kind="ontology")
    except SimtextError:
        return None


def _compiled_copy(source: Path) -> ArrayFolder:
    """A source is compiled once, and again when it or the code that reads it changes. It has one place in the cache."""
    folder, state = cache_folder() / "ontology" / _digest(os.fsencode(source)), _state(source)
    try:
        copy = open_compiled(folder)
    except SimtextError:
        copy = None
    if copy is None or copy.manifest.get("source_state") != state:
        copy = _compile_into(folder, source, state)
    for warning in copy.manifest["warnings"]:
        warn(warning)
    return copy


def _compile_into(folder: Path, source: Path, state: str) -> ArrayFolder:
    from spacy_simtext.ontology.building import Recipe

    if sum(file.stat().st_size for file in _files_of(source)) > BYTES_WORTH_A_NOTICE:
        logging.getLogger("spacy_simtext.first_run").info("Compiling %s. This happens once.", source)
    compiled = Recipe([source]).compile(source.name.partition(".")[0])
    compiled.details["source_state"] = state
    earlier = manifest_at(folder)
    if earlier is None:
        shutil.rmtree(folder, ignore_errors=True)
    try:
        copy = compiled.write(folder)
        (folder / SOURCE_PATH).write_bytes(os.fsencode(source))
    except (OSError, SimtextError):  # with no cache to write to, it serves this process alone
        for array in compiled.arrays.values():
            array.setflags(write=False)  # as mapped arrays are, so that the same compiled kernels serve
        return ArrayFolder(folder, compiled.manifest(), compiled.arrays)
    forget_derived(earlier, copy.manifest)
    _drop_orphans(folder.parent)
    return copy


def _drop_orphans(cache: Path) -> None:
    """Remove the compiled copies of sources that are gone."""
    for note in cache.glob(f"*/{SOURCE_PATH}"):
        with suppress(OSError):  # another process may be doing the same
            if (source := note.read_bytes()) and not os.path.lexists(source):
                forget_derived(manifest_at(note.parent), {})
                shutil.rmtree(note.parent)


def _state(source: Path) -> str:
    stats = [(str(file), file.stat()) for file in _files_of(source)]
    changes = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
    return _digest(ascii(changes).encode() + _code_digest().encode())


def _files_of(source: Path) -> list[Path]:
    return files_under(source) if source.is_dir() else [source]


@cache
def _code_digest() -> str:
    package = Path(__file__).parents[1]
    return _digest(b"".join(file.read_bytes() for pattern in READING_CODE for file in sorted(package.glob(pattern))))


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def files_under(folder: Path) -> list[Path]:
    """The files of a release's folder, without hidden ones."""
    found: list[tuple[str, str]] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden(name)]
        found += [(parent, name) for name in names if not is_hidden(name)]
        if len(found) > MAX_FILES:
            raise file_error(folder, f"this holds over {MAX_FILES:,} files. Name the release's own folder.")
    return sorted(file for file in starmap(Path, found) if file.is_file())


def is_hidden(*parts: str) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in parts)
