"""What the components share: an ontology that opens at first use, and how it is saved."""

import hashlib
import inspect
import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc

from spacy_simtext.errors import SimtextError, file_error, warn
from spacy_simtext.ontology.catalog import BUNDLED
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.pipeline import records
from spacy_simtext.pipeline.requirements import add_requirement
from spacy_simtext.pipeline.workers import wrap_pipe
from spacy_simtext.storage import atomic_path, cache_folder

FORMAT_VERSION = 1
STATE_FILE = "component.json"
ONTOLOGY_FOLDER = "ontology"


class Component:
    """A pipeline component that uses an ontology.

    When saved, it embeds the ontology if `embed` is true. By default it embeds any but the bundled one and those
    that a licence restricts, to which it only refers.
    """

    def __init__(self, nlp: Language, name: str, *, ontology: str | None, embed: bool | None) -> None:
        self._name, self.embed = name, embed
        self._configured = ontology
        self._source: str | Path | None = ontology
        self._saved_fingerprint: str | None = None
        self._ontology: Ontology | None = None
        self.register_extensions()
        self.join(nlp)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.register_extensions()

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = name
        # add_pipe(source=...) skips the factory, and setting the name is all that it tells the component.
        frame = inspect.currentframe()
        nlp = frame.f_back.f_locals.get("self") if frame and frame.f_back else None
        if isinstance(nlp, Language) and nlp is not self._nlp:
            self.join(nlp)

    def join(self, nlp: Language) -> None:
        """Called for each pipeline that the component becomes part of."""
        self._nlp = nlp
        wrap_pipe(nlp)
        add_requirement(nlp, __name__)

    def register_extensions(self) -> None:
        """Called in each process that the component is made or unpickled in."""

    def prepare(self) -> None:
        """Do once, before worker processes start, what each of them would otherwise do."""

    def restore(self, doc: Doc) -> None:
        """Put back what a Doc lost when it was serialized."""

    def open_ontology(self) -> Ontology:
        if self._ontology is None:
            try:
                ontology = Ontology.load(self._source)
            except SimtextError as error:
                if self._saved_fingerprint is None:
                    raise
                raise SimtextError(
                    f'This pipeline was saved with a reference to the ontology "{self._source}". {error} Build it, or '
                    f'say where it is: spacy.load(..., config={{"components.{self.name}.ontology": "NAME or PATH"}}).'
                ) from error
            if self._saved_fingerprint not in (None, ontology.fingerprint) and ontology.reference != BUNDLED:
                message = f'The ontology "{self._source}" has changed since this pipeline was saved.'
                warn(message)
            self._ontology = ontology
        return records.remember(self._ontology)

    def to_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        ontology, folder = self.open_ontology(), Path(path) / ONTOLOGY_FOLDER
        is_embedded = self.embed
        if is_embedded is None:
            is_embedded = ontology.reference != BUNDLED and not ontology.restricted
        if is_embedded:
            ontology.save(folder)
        elif ontology.folder.path == folder.resolve():
            raise file_error(path, "this holds the pipeline's only copy of its ontology; save to another folder.")
        state = {
            "format_version": FORMAT_VERSION,
            "configured": self._configured,
            "reference": None if is_embedded else ontology.reference,
            "fingerprint": ontology.fingerprint,
        }
        Path(path).mkdir(parents=True, exist_ok=True)
        with atomic_path(Path(path) / STATE_FILE) as scratch:
            scratch.write_text(json.dumps(state, indent=1) + "\n", encoding="utf-8")
        if not is_embedded and folder.exists():
            shutil.rmtree(folder)  # left by an earlier save, and `spacy package` would copy it

    def from_disk(self, path: str | PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        state = _read_state(Path(path) / STATE_FILE)
        if self._configured not in (None, state["configured"]):  # the config names another ontology now
            return self
        self._ontology, self._configured, self._saved_fingerprint = None, state["configured"], state["fingerprint"]
        self._source = state["reference"] or Path(path).resolve() / ONTOLOGY_FOLDER
        if not state["reference"]:
            self.open_ontology()  # so that stored Docs find this copy
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            self.to_disk(folder := Path(scratch) / "component")
            return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """The arrays are mapped from files, so the bytes are unpacked into the cache."""
        folder = cache_folder() / "component" / hashlib.blake2b(data, digest_size=12).hexdigest()
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                zipfile.ZipFile(io.BytesIO(data)).extractall(unpacked := Path(scratch) / "component")
                with suppress(OSError):  # another process was first
                    unpacked.rename(folder)
        return self.from_disk(folder)


def _read_state(path: Path) -> dict[str, Any]:
    try:
        state = json.loads(path.read_text(encoding="utf-8"))
        if state["format_version"] <= FORMAT_VERSION:
            return {key: state[key] for key in ("configured", "reference", "fingerprint")}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise file_error(path, "this is missing or damaged; save the pipeline again.") from error
    raise file_error(path, "this pipeline was saved by a newer release; upgrade spacy-simtext to open it.")
