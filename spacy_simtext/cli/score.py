"""`simtext score`: a table of pairs, with a score added to each row."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_simtext.cli import options
from spacy_simtext.cli.output import Output
from spacy_simtext.cli.recipes import MeasureRecipe
from spacy_simtext.cli.table_job import Plan, TableJob
from spacy_simtext.cli.workers import Workers
from spacy_simtext.errors import SimtextError, warn
from spacy_simtext.files.columns import ID_PAIR, TEXT_PAIR, free_name
from spacy_simtext.files.formats import Block
from spacy_simtext.files.tables import Table

app = typer.Typer()

CONCEPT_ID = re.compile(r"[A-Za-z_]+:[A-Z]?\d{4,}|[CD]\d{6,9}")


@app.command()
def score(
    pairs: Annotated[
        Path, typer.Argument(metavar="PAIRS", help="A table with the columns text1 and text2, a folder of such, or -.")
    ],
    measures: options.Measures = None,
    ontology: options.Ontology = None,
    ids: options.Ids = False,
    combine: options.Combine = "bma",
    prefer: options.Prefer = "longest",
    fit: options.Fit = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
    output_file: options.OutputFile = None,
    as_json: options.Json = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    code: options.Code = None,
) -> None:
    """Add a similarity to each pair of texts in a table."""
    recipe = MeasureRecipe(ontology, measures, code, combine, fit, ids, prefer)
    job = TableJob(_plan, recipe, {}, ID_PAIR if ids else TEXT_PAIR, columns or (), sheet, not no_header)
    job.run(pairs, output_file, as_json, Workers(jobs, scheduler, ontology))


def _plan(recipe: MeasureRecipe, header: Table, output: Output) -> Plan:
    added = score_columns(recipe, header)
    return [*header.columns, *added], partial(_scored, recipe, added, output.digits)


def score_columns(recipe: MeasureRecipe, table: Table) -> list[str]:
    """A name for each measure's column, which the table does not use yet."""
    names = []
    for measure, scorer in recipe.scorers.items():
        kind = "distance" if getattr(scorer, "is_distance", False) else "similarity"
        names.append(free_name(f"{kind}_{measure}" if len(recipe.scorers) > 1 else kind, table.columns))
    return names


def both_sides(table: Table, *, ids: bool) -> tuple[list[str], list[str]]:
    if len(table.selected) > 2:
        raise SimtextError(f"A pair has two columns, and --column names {len(table.selected)}.")
    left, right = map(table.texts, table.selected)
    if left and not ids and all(map(CONCEPT_ID.fullmatch, left)) and all(map(CONCEPT_ID.fullmatch, right)):
        raise table.error(0, f'"{left[0]}" and the rest look like concept ids, not texts. Pass --ids.')
    return left, right


def _scored(recipe: MeasureRecipe, added: Sequence[str], digits: int | None, batch: Table) -> Block:
    from spacy_simtext.evaluation.scoring import IdScorer

    left, right = both_sides(batch, ids=recipe.ids)
    if not (recipe.ids or (all(left) and all(right))):
        warn(f"{batch.source}: some rows have an empty text, and so score 0.")
    scores = {}
    for column, scorer in zip(added, recipe.scorers.values(), strict=True):
        if isinstance(scorer, IdScorer):
            scorer.check_known(batch, batch.selected[0], left)
            scorer.check_known(batch, batch.selected[1], right)
        values = scorer.pairs(left, right).astype(float)
        scores[column] = (values.round(digits) if digits else values).tolist()
    return Block(batch.rows, scores)
