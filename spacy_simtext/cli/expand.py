"""`simtext expand`: the terms that describe one condition, their review, and their export."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_simtext.cli import options
from spacy_simtext.cli import term_options as given
from spacy_simtext.cli.output import Output, note, rounded
from spacy_simtext.errors import SimtextError

if TYPE_CHECKING:
    from spacy_simtext.grouping.rows import Row

app = typer.Typer()

DIGITS = 3


@app.command()
def expand(
    file: given.Terms = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="The condition.")] = None,
    seeds: Annotated[
        list[str] | None, typer.Option("--seed", metavar="TERM", help="A term that belongs. Repeat it for several.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option("--exclude", metavar="TERM", help="A term that does not, with those under it.")
    ] = None,
    smq: Annotated[str | None, typer.Option("--smq", metavar="NAME|CODE", help="Take an SMQ's terms as seeds.")] = None,
    review: Annotated[
        Path | None, typer.Option("--review", metavar="FILE", help="A reviewed workbook, whose decisions are kept.")
    ] = None,
    k: Annotated[int | None, typer.Option("--top", "-k", min=1, metavar="N", help="Only the best N terms.")] = None,
    proposed: Annotated[
        bool, typer.Option("--proposed", help="Only the terms with a scope, as a terminal shows by default.")
    ] = False,
    admiral: Annotated[
        Path | None, typer.Option("--admiral", metavar="FILE", help="Also write accepted terms as a query dataset.")
    ] = None,
    prefix: Annotated[
        str, typer.Option("--prefix", metavar="CQ01", help="admiral: the narrow search's. The broad one has the next.")
    ] = "CQ01",
    variable: Annotated[
        str, typer.Option("--srcvar", metavar="NAME", help="admiral: the variable to match; by code if it ends in CD.")
    ] = "AEDECOD",
    measure: Annotated[
        str | None, typer.Option("--measure", "-m", metavar="NAME", help="Also weigh each term by this measure.")
    ] = None,
    ontology: options.Ontology = None,
    events: given.Events = None,
    unmatched: given.Unmatched = None,
    column: given.Column = None,
    code_column: given.CodeColumn = None,
    keep: given.Keep = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
    output_file: options.OutputFile = None,
    as_json: options.Json = False,
    code: options.Code = None,
) -> None:
    """Rank a list's terms for a condition, with a scope and a reason. With -o FILE.xlsx, write a workbook to review."""
    from spacy_simtext.grouping.rows import candidate_rows
    from spacy_simtext.reports import term_review as reviews
    from spacy_simtext.reports.admiral import query_dataset
    from spacy_simtext.reports.workbook import write_review

    # Only a workbook may replace the review that it carries on.
    is_workbook = bool(output_file and output_file.suffix.lower() == ".xlsx")
    inputs = [path for path in (file, events, ontology) if path]
    output = Output(output_file, as_json, inputs=[*inputs, None if is_workbook else review], also=[".html"])
    export, rest = output.beside(admiral), output.beside(unmatched)
    if admiral and unmatched and admiral.resolve() == unmatched.resolve():
        raise SimtextError(f'"{admiral}" cannot take two tables. Name a file of its own for each.')
    reviews.protect_review(None if is_workbook else output.path, admiral, unmatched)
    query = reviews.Query(name, seeds or (), exclude or (), smq)
    earlier = reviews.review_to_carry_on(query, review, output.path if is_workbook else None)
    query = query.completed_by(earlier)

    terms, source = given.load_terms(
        file,
        events,
        ontology,
        column=column,
        code_column=code_column,
        keep=keep or (),
        sheet=sheet,
        header=not no_header,
    )
    carried = reviews.CarriedReview(terms, earlier)
    ranked = terms.expand(
        query.name, query.seeds, exclude=query.exclude, decisions=carried.decisions, smq=query.smq, measure=measure
    )
    columns, rows = candidate_rows(terms, ranked)
    is_short = proposed or (output.is_terminal and not k)
    shown = {found.term for found in [found for found in ranked if found.scope or not is_short][:k]}
    all_rows = carried.rows(rows)
    if is_workbook or earlier.source:
        columns, rows = (
            carried.columns(columns),
            [row for row in all_rows if row["term"] in shown or carried.must_keep(row)],
        )
    else:
        rows = [row for row in rows if row["term"] in shown]
    if not output.as_json:
        rows = [row | {"score": rounded(row.get("score"), DIGITS)} for row in rows]
    version = terms.meddra.version if terms.meddra else None
    dataset = export and query_dataset(all_rows, query.title, prefix=prefix, variable=variable, version=version)

    facts = reviews.provenance(terms, query, source) | ({"measure": measure} if measure else {})
    if output.path and is_workbook:
        facts |= {"rows": f"top {k}" if k else "proposed" if proposed else "all", **reviews.fingerprints(terms)}
        write_review(
            output.path, reviews.FORM, columns, rows, facts, added_columns=earlier.added_columns, inputs=inputs
        )
    elif output.suffix == ".html":
        _write_page(output, query.title, columns, rows, facts)
    elif output.is_terminal:
        _show(output, rows, keep or ())
    else:
        output.table([*columns, *earlier.added_columns], rows)
    if export and dataset:
        export.table(*dataset)
    if rest:
        given.write_unmatched(terms, rest)
    _summarise(all_rows, earlier.source)


def _show(output: Output, rows: "list[Row]", kept: Sequence[str]) -> None:
    """A terminal is narrow, so it gets few columns. A decision shows as the scope, and a status with the reason."""
    from spacy_simtext.files.columns import find_column

    shown = [
        row
        | {"scope": row.get("decision") or row.get("scope")}
        | {"reason": "; ".join(filter(None, (row.get("status"), row.get("reason"))))}
        for row in rows
        if "reason" in row or row["decision"]
    ]
    if shown:
        asked = filter(None, (find_column(list(shown[0]), [name]) for name in kept))
        output.table([*dict.fromkeys(("term", "score", "scope", "reason", "count", *asked))], shown)


def _write_page(output: Output, title: str, columns: list[str], rows: "list[Row]", facts: dict[str, Any]) -> None:
    from spacy_simtext.grouping.groups import Group
    from spacy_simtext.reports.groups_page import groups_page

    def group(label: str, scopes: tuple[str | None, ...], number: int, parent: int | None = None) -> Group:
        members = [row for row in rows if row.get("scope") in scopes]
        reasons = tuple(row.get("reason", "") for row in members)
        return Group(label, tuple(row["term"] for row in members), reasons, number, parent)

    groups = [
        group("Broad search", ("narrow", "broad"), 1),
        group("Narrow search", ("narrow",), 2, 1),
        group("Not proposed", (None,), 3),
    ]
    others = [column for column in columns if column not in ("term", "reason")]
    with output.file() as scratch:
        scratch.write_text(
            groups_page(title, groups, others, {row["term"]: row for row in rows}, facts), "utf-8", "replace"
        )


def _summarise(rows: "list[Row]", review: str) -> None:
    undecided = Counter(row.get("scope") for row in rows if not row["decision"])
    proposals = f"{undecided['narrow']:,} narrow and {undecided['broad']:,} broad"
    if not review:
        note(f"Proposed {proposals} of {len(rows):,} terms.")
        return
    decided = Counter(row["decision"] for row in rows)
    accepted = f"{decided['narrow']:,} narrow, {decided['broad']:,} broad"
    note(f"Kept the decisions of {review}: {accepted}, {decided['reject']:,} rejected.")
    n_new = sum(row["status"] == "new" for row in rows if row.get("scope") and not row["decision"])
    new = f" New in the list: {n_new:,} of them." if n_new else ""
    note(f"{undecided['narrow'] + undecided['broad']:,} proposed terms are undecided: {proposals}.{new}")
    changes = Counter(row["status"].split()[0].rstrip(":") for row in rows if row["status"])
    if named := [
        f"{changes[change]:,} {change}" for change in ("new", "gone", "renamed", "demoted") if changes[change]
    ]:
        note(f"Terms that changed since then: {', '.join(named)}. A file marks each under status.")
