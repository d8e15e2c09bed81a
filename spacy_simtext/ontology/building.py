"""Builds an ontology from releases as they are downloaded."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from spacy_simtext.errors import SimtextError, SimtextWarning, file_error, warn
from spacy_simtext.files.text import Location
from spacy_simtext.ontology import catalog
from spacy_simtext.ontology.compiling import Compiled, compile_records
from spacy_simtext.ontology.decompiling import records_of
from spacy_simtext.ontology.merging import Join, merge, project
from spacy_simtext.ontology.model import NAME_KINDS
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.ontology.readers.formats import Reader, reader_for
from spacy_simtext.ontology.readers.release import Progress, Release, no_progress
from spacy_simtext.ontology.records import Records
from spacy_simtext.ontology.store import Store

NAME = re.compile(r"\w([\w.-]{0,98}\w)?")


def build_ontology(
    *releases: Location,
    name: str | None = None,
    path: Location | None = None,
    project_onto: Location | None = None,
    via: Location | None = None,
    aligned_only: bool = False,
    licensed: bool = False,
    train_vectors: bool = False,
    format: str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Ontology:
    """Build an ontology under a `name`, or into the folder `path`. An earlier one there stays until this is whole.

    Each release is a file, a folder, a zip or an ontology that is already built. Several are merged. `via` is a
    terminology, such as UMLS, whose codes align the others. `options` go to the readers that take them.
    """
    folder = _destination(name, path)
    recipe = Recipe(releases, project_onto, via, aligned_only, licensed, format, options, progress)
    compiled = recipe.compile(name or folder.name)
    for warning in compiled.details["warnings"]:
        warn(warning)
    if train_vectors:
        progress("Training vectors", None)
        compiled.add_vectors(_trained_vectors(Store(compiled.arrays)))
    progress("Writing", None)
    earlier, written = catalog.manifest_at(folder), compiled.write(folder)
    catalog.forget_derived(earlier, written.manifest)
    return Ontology(written, str(folder) if path else str(name))


def _destination(name: str | None, path: Location | None) -> Path:
    if path:
        folder = Path(path).expanduser().resolve()
    elif not name:
        raise SimtextError("Give the ontology a name (--name) or a folder (-o).")
    elif not NAME.fullmatch(name):
        raise SimtextError(f'"{name}" cannot be a name. Use letters and digits, with ".", "-" or "_" between them.')
    else:
        folder = catalog.named_folder(name)
    if folder.resolve() == catalog.BUNDLED_FOLDER.resolve():
        raise SimtextError("The bundled ontology cannot be replaced. Choose another name or folder.")
    # Writing checks this too, but only after the minutes that a build may take.
    is_free = not folder.exists() or (
        folder.is_dir() and all(p.name.startswith(("arrays-", ".")) for p in folder.iterdir())
    )
    if not is_free and catalog.manifest_at(folder) is None:
        raise file_error(folder, "this exists and holds no ontology; choose a new or empty folder.")
    return folder


@dataclass(frozen=True, slots=True)
class Recipe:
    """What goes into an ontology. `format` is that of the `releases`."""

    releases: Sequence[Location]
    project_onto: Location | None = None
    via: Location | None = None
    aligned_only: bool = False
    licensed: bool = False
    format: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    progress: Progress = no_progress

    def compile(self, name: str) -> Compiled:
        """Warnings are not shown but kept in the details, for the manifest."""
        with warnings.catch_warnings(record=True, action="always", category=SimtextWarning) as caught:
            records, joins = self._records()
            self.progress("Compiling", None)
            compiled = compile_records(records, name=name)
        assert caught is not None
        own = [str(warning.message) for warning in caught if issubclass(warning.category, SimtextWarning)]
        for other in (warning for warning in caught if not issubclass(warning.category, SimtextWarning)):
            warnings.warn_explicit(other.message, other.category, other.filename, other.lineno)
        compiled.details.update(warnings=list(dict.fromkeys(own)), joins=list(map(asdict, joins)))
        return compiled

    def _records(self) -> tuple[Records, list[Join]]:
        if not self.releases:
            raise SimtextError("Name at least one release to build from.")
        # Every path and option is checked before the first file is read.
        readers: list[Reader] = []
        first, *others = self._plan(self.releases, self.format, readers)
        targets, bridges = (self._plan([path] if path else [], None, readers) for path in (self.project_onto, self.via))
        if bridges and not (others or targets):
            raise SimtextError("--via aligns two terminologies. Name a second one, or use --project-onto.")
        if self.aligned_only and not targets:
            raise SimtextError("--aligned-only goes with --project-onto.")
        for option in sorted(self.options.keys() - {option for reader in readers for option in reader.options}):
            names = " or ".join(dict.fromkeys(reader.name for reader in readers)) or "a built ontology"
            raise SimtextError(f'The option "{option}" does not apply to {names}.')

        records, joins, bridge = first(), [], bridges[0]() if bridges else None
        projection = partial(project, aligned_only=self.aligned_only)
        for read in others + targets:
            join: Callable[..., tuple[Records, Join]] = projection if read in targets else merge
            other = read()
            self.progress("Aligning", None)
            records, report = join(records, other, via=bridge)
            joins.append(report)
            if join is projection and not report.aligned:
                advice = "Align them --via a terminology that has codes of both, such as UMLS."
                raise SimtextError(f"No term of {report.source} aligns with {report.target}. {advice}")
        # The bridge lends no names, but what it tells of which terms are the same is its content too.
        sources = dict.fromkeys(records.sources + (bridge.sources if bridge else ()))
        records.sources = tuple(replace(source, restricted=source.restricted or self.licensed) for source in sources)
        return records, joins

    def _plan(
        self, paths: Sequence[Location], format: str | None, readers: list[Reader]
    ) -> list[Callable[[], Records]]:
        """A function that reads each terminology. The readers that are needed are added to `readers`."""
        steps: list[Callable[[], Records]] = []
        in_parts: dict[str, Release] = {}
        for path in paths:
            if catalog.is_compiled(path):
                steps.append(partial(records_of, Ontology.load(path)))
                continue
            release = Release(path, self.progress)
            reader = reader_for(release, format)
            readers.append(reader)
            if reader.name in in_parts:
                in_parts[reader.name].files += release.files
                continue
            if reader.in_parts:
                in_parts[reader.name] = release
            options = {option: value for option, value in self.options.items() if option in reader.options}
            steps.append(partial(reader.read, release, **options))
        return steps


class _ByRow(Mapping[int, Sequence[Any]]):
    """Looks up only the rows that training samples, since there may be millions."""

    def __init__(self, n_rows: int, look_up: Callable[[int], Sequence[Any]]) -> None:
        self._n_rows, self._look_up = n_rows, look_up

    def __getitem__(self, row: int) -> Sequence[Any]:
        return self._look_up(row)

    def __iter__(self) -> Iterator[int]:
        return iter(range(self._n_rows))

    def __len__(self) -> int:
        return self._n_rows


def _trained_vectors(store: Store) -> Mapping[str, Any]:
    from spacy_simtext.ontology.vector_training import continue_training
    from spacy_simtext.ontology.vectors import Vectors

    def synonyms(row: int) -> list[str]:
        at = store.span("name", row)  # ordered by kind
        n_same = int((store.arrays["name_kind"][at] <= NAME_KINDS.index("exact")).sum())
        return store.names.between(at.start, at.start + n_same)

    parents = _ByRow(len(store), lambda row: store.parents[row].tolist())
    return continue_training(Vectors.bundled(), _ByRow(len(store), synonyms), parents).arrays
