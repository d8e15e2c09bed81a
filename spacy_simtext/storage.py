"""Atomic writes, and folders of memory-mapped arrays with a manifest."""

import hashlib
import json
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import platformdirs

from spacy_simtext.errors import file_error

APP_NAME = "spacy-simtext"
MANIFEST = "manifest.json"
SPOOL = ".spool"
# Arrays that no manifest names are another writer's while they are young, and a killed one's after that.
ABANDONED_AFTER_SECONDS = 24 * 3600


def cache_folder() -> Path:
    """Where things go that can be made again: compiled kernels, lexicons, compiled source files."""
    return Path(os.environ.get("SIMTEXT_CACHE") or platformdirs.user_cache_dir(APP_NAME))


def data_folder() -> Path:
    """Where ontologies built under a name live."""
    return Path(os.environ.get("SIMTEXT_DATA") or platformdirs.user_data_dir(APP_NAME))


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block ends without an error."""
    path = path.resolve()
    scratch = path.with_name(f".{secrets.token_hex(6)}.partial{path.suffix}")
    try:
        yield scratch
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


class ArrayFolder:
    """Named arrays, mapped read-only, and the manifest that describes them.

    The manifest names the subfolder that holds the arrays. A rewrite fills a new subfolder and then
    swaps the manifest, so readers see one whole version, and no mapped file is ever replaced.
    """

    def __init__(self, path: Path, manifest: dict[str, Any], arrays: Mapping[str, Any]) -> None:
        self.path, self.manifest, self.arrays = path, manifest, arrays

    @classmethod
    def open(cls, path: Path, *, kind: str, version: int) -> "ArrayFolder":
        """Open a folder of this `kind`, written in format `version` or an earlier one."""
        manifest = read_manifest(path, kind=kind, version=version)
        try:
            arrays = {name: _map_array(path / manifest["folder"], name, e) for name, e in manifest["arrays"].items()}
        except (OSError, ValueError, EOFError, KeyError, TypeError, AttributeError) as error:
            if read_manifest(path, kind=kind) != manifest:  # a rewrite finished while this was opening
                return cls.open(path, kind=kind, version=version)
            raise file_error(path, f"this {kind} is damaged ({error}); build it again.") from error
        return cls(path, manifest, arrays)

    @classmethod
    def write(
        cls, path: Path, arrays: Mapping[str, Any], *, kind: str, version: int, details: Mapping[str, Any]
    ) -> "ArrayFolder":
        """Write a new version of the folder, with `details` in its manifest, and remove the one before."""
        earlier = None
        if (path / MANIFEST).exists():
            earlier = read_manifest(path, kind=kind)["folder"]
        elif path.is_file() or (path.exists() and any(not p.name.startswith(("arrays-", ".")) for p in path.iterdir())):
            raise file_error(path, f"this exists and holds no {kind}; choose a new or empty folder.")
        folder = path / f"arrays-{secrets.token_hex(4)}"
        manifest = {**details, "kind": kind, "format_version": version, "folder": folder.name, "arrays": {}}
        folder.mkdir(parents=True)
        try:
            for name, array in arrays.items():
                _put_array(folder / f"{name}.npy", array)
                manifest["arrays"][name] = {"dtype": array.dtype.str, "shape": list(array.shape)}
            mapped = {name: _map_array(folder, name, entry) for name, entry in manifest["arrays"].items()}
            with atomic_path(path / MANIFEST) as scratch:
                scratch.write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        for other in path.glob("arrays-*"):
            with suppress(OSError):  # Windows keeps a folder while another process maps it
                if other.name == earlier or time.time() - other.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(other)
        return cls(path, manifest, mapped)


def _put_array(target: Path, array: Any) -> None:
    """One that is mapped whole from a .npy file in the folder's own SPOOL is not written a second time."""
    mapped = Path(getattr(array.base, "filename", None) or "")
    if mapped.parent.resolve() == target.resolve().parents[1] / SPOOL:
        with suppress(OSError):  # not every file system has hard links
            return target.hardlink_to(mapped)
    with target.open("wb") as file:
        return write_array(file, array)


def write_array(file: IO[bytes], array: Any) -> None:
    """As .npy. Given the file itself, numpy would write past Python, and lose the cause of a failure."""
    import numpy as np

    array = np.asarray(array, order="C")
    np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
    file.write(array.reshape(-1).view(np.uint8).data)


def digest_of(*patterns: str) -> str:
    """A hash of the package's own files. Take it on import: an upgrade may replace them under a running program."""
    files = (file for pattern in patterns for file in sorted(Path(__file__).parent.glob(pattern)))
    return hashlib.blake2b(b"".join(file.read_bytes() for file in files), digest_size=8).hexdigest()


def cached_arrays(key: str, build: Callable[[], Mapping[str, Any]], *, kind: str) -> Mapping[str, Any]:
    """The arrays cached under `key`, built if missing or damaged, and kept in memory if nothing is writable."""
    path = cache_folder() / kind / key
    try:
        return ArrayFolder.open(path, kind=kind, version=1).arrays
    except ValueError:
        shutil.rmtree(path, ignore_errors=True)
    arrays = build()
    try:
        return ArrayFolder.write(path, arrays, kind=kind, version=1, details={}).arrays
    except (OSError, ValueError):
        for array in arrays.values():
            array.setflags(write=False)  # as mapped arrays are, so that the same compiled kernels serve
        return arrays


def read_manifest(path: Path, *, kind: str, version: int | None = None) -> dict[str, Any]:
    """With a `version`, a later format is refused, whatever else has changed in it."""
    try:
        manifest = json.loads((path / MANIFEST).read_text(encoding="utf-8"))
    except (OSError, ValueError, RecursionError) as error:
        raise file_error(path, f"no {kind} here: {MANIFEST} is missing or unreadable.") from error
    if not isinstance(manifest, dict) or manifest.get("kind") != kind:
        raise file_error(path, f"this folder holds no {kind}.")
    found, folder = manifest.get("format_version"), manifest.get("folder")
    if version is not None and isinstance(found, int) and found > version:
        raise file_error(path, f"this {kind} was written by a newer release; upgrade spacy-simtext to open it.")
    if not isinstance(found, int) or not (isinstance(folder, str) and _is_subfolder(folder)):
        raise file_error(path, f"this {kind} is damaged ({MANIFEST} is incomplete); build it again.")
    return manifest


def _is_subfolder(name: str) -> bool:
    return name.startswith("arrays-") and name.removeprefix("arrays-").isalnum()


def _map_array(folder: Path, name: str, entry: Mapping[str, Any]) -> Any:
    import numpy as np

    array = np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False)
    if array.dtype.str != entry["dtype"] or list(array.shape) != entry["shape"]:
        raise ValueError(f"{name}.npy differs from the manifest")
    return np.asarray(array)  # indexing a plain array is several times faster than indexing a memmap
