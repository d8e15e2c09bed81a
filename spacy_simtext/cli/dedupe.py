"""`simtext dedupe`: remove the duplicates from one or several exports, or from a collection of texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_simtext.cli import options
from spacy_simtext.cli.index import COLLECTION_HELP
from spacy_simtext.cli.output import Output, note
from spacy_simtext.errors import SimtextError, file_error
from spacy_simtext.files import writers
from spacy_simtext.files.citations.fields import note as ris_note
from spacy_simtext.files.citations.fields import usual_columns
from spacy_simtext.files.citations.tagged import write_ris
from spacy_simtext.files.collections import Document, Documents, open_collection
from spacy_simtext.files.columns import free_name

if TYPE_CHECKING:
    from spacy_simtext.search.duplicates.merging import Outcome

app = typer.Typer()

ADDED = ("cluster", "status", "file", "evidence")
TITLE_SHOWN = 110


def _file_option(help: str) -> Any:
    return typer.Option(metavar="FILE", help=help)


@app.command()
def dedupe(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=COLLECTION_HELP)],
    output_file: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the records kept: .ris or a table.")
    ] = None,
    removed: Annotated[Path | None, _file_option("Write the records removed: .ris or a table.")] = None,
    counts: Annotated[Path | None, _file_option("Write the counts by file, for a PRISMA diagram.")] = None,
    doubtful: Annotated[Path | None, _file_option("Write the doubtful pairs to this .xlsx, for review.")] = None,
    review: Annotated[Path | None, _file_option("Follow the decisions in this workbook.")] = None,
    against: Annotated[list[Path] | None, _file_option("An earlier search: keep only what is new. Repeatable.")] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="The score from which plain texts are copies. [default: 0.9]")
    ] = None,
    measure: options.Measure = options.DEFAULT_MEASURE,
    ontology: options.Ontology = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
    as_json: options.Json = False,
    code: options.Code = None,
) -> None:
    """Find duplicate citations or texts. Without -o, print every record with its cluster."""
    from spacy_simtext.reports import duplicates as workbook
    from spacy_simtext.reports.workbook import Review, earlier_review, read_review
    from spacy_simtext.search.duplicates.finding import THRESHOLD, find_duplicates
    from spacy_simtext.search.duplicates.merging import KEPT, count_by_file, merge

    paths = [*files, *(against or ())]
    _check_distinct(paths, "is given twice")
    _check_distinct([output_file, removed, counts, doubtful], "cannot take two results. Name a file for each")
    output, removed_output, counts_output = (
        Output(path, as_json and role == "kept", inputs=[*paths, review, ontology], also=[".ris"] * (role != "counts"))
        for role, path in {"kept": output_file, "removed": removed, "counts": counts}.items()
    )
    if doubtful:
        writers.check_suffix(doubtful, [".xlsx"])
        writers.check_output(doubtful, inputs=paths)
        reviewed = earlier_review(doubtful, review, workbook.FORM) or Review()
    else:
        reviewed = read_review(review, workbook.FORM) if review else Review()

    exports = [_read(path, columns, sheet, no_header) for path in paths]
    are_citations = not columns and _are_citations(exports)
    if are_citations and (threshold is not None or measure != options.DEFAULT_MEASURE):
        raise SimtextError(
            "--threshold and --measure are for plain texts. To compare one column as such, add --column."
        )
    documents = [document for export in exports for document in export.documents]
    found = find_duplicates(
        [document.fields if are_citations else document.text for document in documents],
        threshold=THRESHOLD if threshold is None else threshold,
        measure=measure,
        ontology=ontology,
        decisions=workbook.decisions_of(reviewed),
    )
    n_new = sum(len(export.documents) for export in exports[: len(files)])
    found = replace(found, doubtful=tuple(link for link in found.doubtful if min(link.left, link.right) < n_new))
    outcomes = merge(documents, found, n_new=n_new, are_citations=are_citations)
    sources = [export.opened.source for export in exports[: len(files)] for _ in export.documents]
    layout, records = (
        _Layout([export.opened for export in exports[: len(files)]]),
        [*zip(sources, outcomes, strict=True)],
    )

    if doubtful:
        workbook.write_doubtful(doubtful, documents, found, reviewed, are_citations=are_citations, inputs=paths)
    if removed:
        layout.send(removed_output, [record for record in records if record[1].status != KEPT], noted=True)
    if output_file:
        layout.send(output, [record for record in records if record[1].status == KEPT])
    elif output.is_terminal:
        _show_clusters(output, records)
    else:
        layout.send(output, records)
    numbers = list(count_by_file(sources, outcomes))
    if counts:
        counts_output.table(list(numbers[0]), numbers)
    for row in numbers if len(files) > 1 else numbers[:1]:
        names = ("records", "duplicates", *["known"] * bool(against), "kept")
        note(f"{row['file']}: " + ", ".join(f"{name} {row[name]:,}" for name in names))
    if found.doubtful:
        advice = (
            f"Decide on them in {doubtful}, then run again." if doubtful else "See them with --doubtful pairs.xlsx."
        )
        note(f"{len(found.doubtful):,} doubtful pair(s) were not merged. {advice}")
    keys = set(found.keys)
    if n_unused := sum(not pair <= keys for pair in workbook.decisions_of(reviewed)):
        note(f"{n_unused:,} decision(s) in {reviewed.source} are about records that these files do not hold.")


@dataclass(frozen=True, slots=True)
class _Export:
    opened: Documents
    documents: list[Document]


def _read(path: Path, columns: list[str] | None, sheet: str | None, no_header: bool) -> _Export:
    with open_collection(path, columns=columns or (), sheet=sheet, header=not no_header) as opened:
        export = _Export(opened, list(opened))
    if not export.documents:
        note(f"{opened.source} holds no record.")
    return export


def _check_distinct(paths: Sequence[Path | None], cause: str) -> None:
    for path, count in Counter(path.resolve() for path in paths if path).items():
        if count > 1:
            raise SimtextError(f'"{path.name}" {cause}.')


def _are_citations(exports: Sequence[_Export]) -> bool:
    plain = [export.opened for export in exports if not export.opened.holds_citations]
    if 0 < len(plain) < len(exports):
        raise file_error(
            plain[0].source, 'the other files hold citations, so this needs a "title" column and no "text".'
        )
    return not plain


class _Layout:
    """The columns of all the files. One that files name differently ("Title", "Article Title") takes its first name."""

    def __init__(self, files: Sequence[Documents]) -> None:
        first_name: dict[str, str] = {}
        self._renamed: dict[str, str] = {}
        for opened in files:
            for usual, column in usual_columns(opened.columns).items():
                if first_name.setdefault(usual, column) not in opened.columns:
                    self._renamed[column] = first_name[usual]
        self._columns = [*dict.fromkeys(self._renamed.get(name, name) for opened in files for name in opened.columns)]
        self._added = [free_name(name, self._columns) for name in ADDED]

    def send(self, output: Output, records: Sequence[tuple[str, "Outcome"]], *, noted: bool = False) -> None:
        if output.suffix == ".ris":
            with output.file() as scratch:
                write_ris(scratch, (_as_ris(source, outcome, noted) for source, outcome in records))
            return
        rows = [self._row(source, outcome) for source, outcome in records]
        # Records of JSON need not share their keys.
        late = {name: None for row in rows for name in row if name not in self._columns and name not in self._added}
        output.table([*self._columns, *late, *self._added], rows)

    def _row(self, source: str, outcome: "Outcome") -> dict[str, Any]:
        fields, renamed = outcome.document.fields, self._renamed
        row = {name if renamed.get(name, name) in fields else renamed[name]: cell for name, cell in fields.items()}
        return row | dict(zip(self._added, (outcome.cluster, outcome.status, source, outcome.evidence), strict=True))


def _as_ris(source: str, outcome: "Outcome", noted: bool) -> list[tuple[str, str]]:
    why = f"{outcome.status}, from {Path(source).name} ({outcome.evidence})"
    return [*outcome.document.as_ris(), *([ris_note("Removed", why)] if noted else [])]


def _show_clusters(output: Output, records: Sequence[tuple[str, "Outcome"]]) -> None:
    """The record that is kept comes first, with its title. A copy repeats that only if it is spelled otherwise."""
    from spacy_simtext.search.duplicates.merging import KEPT

    rows = []
    titles: dict[int, str] = {}
    for source, outcome in sorted(records, key=lambda record: (record[1].cluster, record[1].status != KEPT)):
        if not outcome.evidence:
            continue
        title, is_first = outcome.document.text.partition("\n")[0], outcome.cluster not in titles
        is_repeat = titles.setdefault(outcome.cluster, title).casefold() == title.casefold() and not is_first
        place = f"{Path(source).name}:{outcome.document.line}"
        lines = [place if outcome.status == KEPT else f"{place}: {outcome.evidence}"]
        lines += [] if is_repeat else [f'"{title[:TITLE_SHOWN]}{"…" * (len(title) > TITLE_SHOWN)}"']
        rows.append(
            {"cluster": outcome.cluster if is_first else None, "status": outcome.status, "record": "\n".join(lines)}
        )
    if rows:
        output.table(list(rows[0]), rows)
