"""The files of a release, alike whether it is one file, a folder or a zip, and whether they are gzipped."""

import errno
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import cast

from spacy_simtext.errors import file_error
from spacy_simtext.files.text import InputFile, missing_file, plain_suffix
from spacy_simtext.ontology.catalog import files_under, is_hidden

# Told what is being done, and the share of it that is done if that is known.
Progress = Callable[[str, float | None], None]

HEAD_BYTES = 65_536
N_FILES_NAMED = 5
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


def no_progress(step: str, share: float | None) -> None:
    """The Progress of a build that nobody watches."""


@dataclass(frozen=True)
class ReleaseFile:
    """One file. `path` is for messages; inside a zip, `entry` is its name in `container`."""

    container: Path
    entry: str | None = None
    progress: Progress = no_progress

    @property
    def path(self) -> Path:
        return self.container / (self.entry or "")

    @property
    def name(self) -> str:
        """The file's own name, without `.gz`."""
        return re.sub(r"\.gz$", "", self.path.name, flags=re.IGNORECASE)

    @cached_property
    def head(self) -> bytes:
        """The first bytes, from which to tell the format."""
        with self.open() as file:
            return file.data.read(HEAD_BYTES)

    @contextmanager
    def open(self) -> Iterator[InputFile]:
        self.progress(f"Reading {self.name}", None)
        try:
            with ExitStack() as stack:
                if self.entry is None:
                    stored, size = stack.enter_context(self.container.open("rb")), self.container.stat().st_size
                else:
                    archive = stack.enter_context(zipfile.ZipFile(self.container))
                    entry = archive.getinfo(self.entry)
                    if entry.flag_bits & 1:
                        raise file_error(self.container, "this zip has a password. Unpack it, and name the folder.")
                    stored, size = cast(io.BufferedReader, stack.enter_context(archive.open(entry))), entry.file_size
                yield InputFile(str(self.path), plain_suffix(self.path), stored, size)
        except (*ZIP_DAMAGE, OSError) as error:
            # A damaged zip may point to before its own start.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            cause = f"this file cannot be unpacked: it is damaged or cut short ({error})."
            raise file_error(self.path, cause) from error


class Release:
    """What a reader is given. Patterns are regular expressions for a whole file name, in any case, without `.gz`."""

    def __init__(self, path: str | PathLike[str], progress: Progress = no_progress) -> None:
        self.path = path = Path(path).expanduser()
        if not path.exists():
            raise missing_file(path)
        if path.is_dir():
            self.files = [ReleaseFile(file, None, progress) for file in files_under(path)]
        elif path.is_file() and not path.stat().st_size:
            raise file_error(path, "this file is empty.")
        elif path.suffix.lower() == ".zip":
            self.files = [ReleaseFile(path, entry, progress) for entry in _zip_entries(path)]
        else:
            self.files = [ReleaseFile(path, None, progress)]

    @property
    def name(self) -> str:
        return self.path.resolve().name.partition(".")[0] or "ontology"

    @property
    def is_one_file(self) -> bool:
        return len(self.files) == 1

    def find(self, pattern: str, *, holding: bytes = b"") -> list[ReleaseFile]:
        """The files with such a name whose first bytes, somewhere, match the expression `holding`."""
        named = [file for file in self.files if re.fullmatch(pattern, file.name, re.IGNORECASE)]
        return [file for file in named if not holding or re.search(holding, file.head)]

    def optional(self, pattern: str, *, holding: bytes = b"") -> ReleaseFile | None:
        """The one such file, or None. Of a file and its gzipped copy, the plain one is taken."""
        found = self.find(pattern, holding=holding)
        if len({file.path.with_name(file.name) for file in found}) > 1:
            named = ", ".join(str(file.path) for file in found[:N_FILES_NAMED])
            raise file_error(self.path, f"this holds more than one release ({named}). Name the one to read.")
        return found[0] if found else None

    def required(self, name: str) -> ReleaseFile:
        if file := self.optional(re.escape(name)):
            return file
        advice = "Name the release's folder or zip." if self.is_one_file else "Download or unpack the release again."
        raise file_error(self.path, f"the release's {name} is missing. {advice}")

    def only(self, pattern: str, *, holding: bytes = b"") -> ReleaseFile:
        """The file of a format that has just one. A file that was named by itself may have any name."""
        if file := self.files[0] if self.is_one_file else self.optional(pattern, holding=holding):
            return file
        raise file_error(self.path, "this holds no file of that format.")


def _zip_entries(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except ZIP_DAMAGE as error:
        raise file_error(path, "this zip is damaged or cut short. Download it again.") from error
    return sorted(name for name in names if not name.endswith("/") and not is_hidden(*PurePosixPath(name).parts))
