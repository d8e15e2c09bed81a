"""Readers by name: how they register, and which one a release needs."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, TypeVar

from spacy_simtext.errors import file_error, unknown_choice, warn
from spacy_simtext.ontology.readers.release import Release
from spacy_simtext.ontology.records import Records

ENTRY_POINT_GROUP = "spacy_simtext.readers"
BUILT_IN = ("athena", "meddra", "mesh", "obo", "obographs", "owl", "scispacy", "snomed", "table", "umls", "wordnet")
# Nearly any file can pass for a table, so it is tried only when no other format fits.
FALLBACK = "table"

Function = TypeVar("Function", bound=Callable[..., Records])


@dataclass(frozen=True, slots=True)
class Reader:
    """A registered reader. Its options are the keyword-only parameters of its function."""

    name: str
    function: Callable[..., Records]
    recognises: Callable[[Release], object]
    in_parts: bool = False

    @property
    def options(self) -> list[str]:
        parameters = inspect.signature(self.function).parameters.values()
        return [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]

    def read(self, release: Release, **options: Any) -> Records:
        try:
            records = self.function(release, **options)
        except UnicodeEncodeError as error:  # JSON can escape half of a character
            cause = f"the text {error.object[:60]!a} holds a broken character. Fix or remove it."
            raise file_error(release.path, cause) from error
        if records["concepts"].is_empty():
            raise file_error(release.path, f"read as {self.name}, this holds no concepts.")
        return records


_readers: dict[str, Reader] = {}


def ontology_reader(
    name: str, *, recognises: Callable[[Release], object], in_parts: bool = False
) -> Callable[[Function], Function]:
    """Register a function from a Release to Records. `recognises(release)` is true for releases of its format.

    With `in_parts`, several releases of this format in one build are read as one, as an edition and its extension are.
    """

    def register(function: Function) -> Function:
        _readers[name] = Reader(name, function, recognises, in_parts)
        return function

    return register


def formats() -> dict[str, Reader]:
    """Every reader, by name."""
    _load_installed()
    return dict(sorted(_readers.items()))


def reader_for(release: Release, format: str | None = None) -> Reader:
    known = formats()
    if format is not None:
        if format not in known:
            raise unknown_choice("format", format, known)
        return known[format]
    fitting = [reader for reader in known.values() if reader.name != FALLBACK and reader.recognises(release)]
    if len(fitting) > 1:
        names = ", ".join(reader.name for reader in fitting)
        raise file_error(release.path, f"this holds several formats ({names}). Name one release, or pass --format.")
    if not fitting and not known[FALLBACK].recognises(release):
        raise file_error(release.path, f"no terminology was found here. The formats are: {', '.join(known)}.")
    return fitting[0] if fitting else known[FALLBACK]


@cache
def _load_installed() -> None:
    for module in BUILT_IN:
        import_module(f"{__package__}.{module}")
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:  # a stranger's plugin may fail in any way, and must break nothing else
            warn(f'The reader "{entry.name}" did not load: {error!r}')
