"""`simtext evaluate pairs|linking|thresholds`: measures and the linker against gold data."""

import sys
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from typing import Annotated

import typer

from spacy_simtext.cli import options
from spacy_simtext.cli.output import Output, note
from spacy_simtext.cli.recipes import LinkerRecipe, MeasureRecipe
from spacy_simtext.cli.score import both_sides, score_columns
from spacy_simtext.errors import SimtextError
from spacy_simtext.files.collections import some
from spacy_simtext.files.columns import ID_PAIR, TEXT_PAIR, no_column
from spacy_simtext.files.records import Row
from spacy_simtext.files.tables import Table, open_table

app = typer.Typer(name="evaluate", help="Test measures, the linker and rankings against gold data.")

RATING = ("score", "gold", "rating", "mean", "label", "relatedness", "similarity")


@app.command()
def pairs(
    file: Annotated[Path, typer.Argument(metavar="PAIRS", help="A table with text1, text2 and score.")],
    measures: options.Measures = None,
    gold: Annotated[str | None, typer.Option(metavar="NAME", help="The column of ratings. [default: score]")] = None,
    scores: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write each pair's scores.")] = None,
    resamples: Annotated[int, typer.Option(min=0, metavar="N", help="Bootstrap samples for the intervals.")] = 1000,
    ontology: options.Ontology = None,
    ids: options.Ids = False,
    combine: options.Combine = "bma",
    fit: options.Fit = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
    output_file: options.OutputFile = None,
    as_json: options.Json = False,
    code: options.Code = None,
) -> None:
    """Correlate measures with rated pairs."""
    from spacy_simtext.evaluation.pairs import evaluate_pairs

    output = Output(output_file, as_json, inputs=[file, ontology, fit])
    export = output.beside(scores)
    recipe = MeasureRecipe(ontology, measures, code, combine, fit, ids)
    chosen = columns or (["1", "2"] if no_header else [])
    left, right, ratings, kept = list[str](), list[str](), list[float](), list[Row]()
    with open_table(file, *(ID_PAIR if ids else TEXT_PAIR), columns=chosen, sheet=sheet, header=not no_header) as table:
        rating = _rating_column(table.header, gold)
        for batch in output.progress(table.batches(), table.header.source, table.share_read):
            ones, others = _rated_sides(batch, ids=ids)
            left += map(sys.intern, ones)  # millions of pairs repeat a few thousand ids
            right += map(sys.intern, others)
            ratings += batch.numbers(rating)
            kept += batch.rows if export else ()
    results = evaluate_pairs(recipe.scorers, left, right, ratings, resamples=resamples)
    if ids and not results[0].covered.all():
        _note_unknown_codes(recipe, {*left, *right})
    if export:
        added = score_columns(recipe, table.header)
        for column, result in zip(added, results, strict=True):
            for row, value, covered in zip(kept, result.scores.tolist(), result.covered, strict=True):
                row[column] = value if covered or not ids else None
        export.table([*table.header.columns, *added], kept)
    rows = [result.as_row() for result in results]
    title = None
    if output.is_terminal:
        title = f"{len(ratings):,} pairs, of which every measure covers {rows[0]['n_common']:,}\n"
        rows = [_readable(row) for row in rows]
    output.results(list(rows[0]), rows, title=title)


def _rated_sides(batch: Table, *, ids: bool) -> tuple[list[str], list[str]]:
    left, right = both_sides(batch, ids=ids)
    for position, (one, other) in enumerate(zip(left, right, strict=True)):
        if not ((one or other) if ids else (one and other)):
            raise batch.error(position, "a rated pair needs two texts. Fix or remove the row.")
    return left, right


def _note_unknown_codes(recipe: MeasureRecipe, codes: set[str]) -> None:
    ordered = sorted(codes)
    unknown = list(compress(ordered, ~recipe.scorers[recipe.names[0]].covers(ordered)))
    lacked = f"{len(unknown):,} of the {len(codes):,} codes: {some(unknown)}"
    note(f'The ontology "{recipe.opened.name}" lacks {lacked}. Their pairs count as unconnected.')


def _rating_column(table: Table, gold: str | None) -> str:
    others = [column for column in table.columns if column not in table.selected]
    column = table.find(gold, f"column {gold}") if gold else table.find(*RATING)
    if column is None and (gold or len(others) != 1):
        raise no_column(gold or RATING[0], table.columns, table.source, None, advice="choose with --gold")
    return column or others[0]


def _readable(row: dict) -> dict:
    shown = {"measure": row["measure"], "coverage": f"{row['coverage']:.0%}"}
    for name in ("pearson", "spearman"):
        interval = "" if row[f"{name}_low"] is None else f" ({row[f'{name}_low']:.2f} to {row[f'{name}_high']:.2f})"
        shown[f"{name} (95%)"] = "" if row[name] is None else f"{row[name]:.3f}{interval}"
    if row["n_common"] < row["n_pairs"]:
        shown |= {f"{name}, common": row[f"{name}_common"] for name in ("pearson", "spearman")}
    return shown


@app.command()
def linking(
    file: Annotated[Path, typer.Argument(metavar="PUBTATOR", help="Abstracts with their mentions.")],
    mention_types: Annotated[
        list[str] | None, typer.Option("--mention-type", metavar="NAME", help="Count only gold mentions of this type.")
    ] = None,
    errors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write missed and spurious concepts.")
    ] = None,
    ontology: options.Ontology = None,
    under: options.Under = None,
    types: options.Types = None,
    sources: options.Sources = None,
    nested: options.Nested = False,
    prefer: options.Prefer = "longest",
    typos: options.Typos = False,
    output_file: options.OutputFile = None,
    as_json: options.Json = False,
) -> None:
    """Precision, recall and F1 of each abstract's set of concepts."""
    from spacy_simtext.evaluation.linking import LinkingError, evaluate_linking
    from spacy_simtext.evaluation.pubtator import read_pubtator

    output = Output(output_file, as_json, inputs=[file, ontology])
    export = output.beside(errors)
    abstracts = read_pubtator(file)
    linker = LinkerRecipe(ontology, under, types, sources, nested, prefer, typos).linker
    result = evaluate_linking(linker, abstracts, mention_types=options.split_commas(mention_types))
    if result.unknown:
        examples = ", ".join(result.unknown[:3])
        note(f"The ontology lacks {len(result.unknown):,} of the gold ids, such as {examples}. They count as missed.")
    if export:
        export.table(LinkingError._fields, (error._asdict() for error in result.errors))
    rows = [asdict(score) for score in result.scores]
    output.results(list(rows[0]), rows)


@app.command()
def thresholds(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A judged collection in the BEIR layout.")],
    measures: options.Measures = None,
    cuts: Annotated[
        list[str] | None,
        typer.Option("--threshold", metavar="X", help="Repeat it, or join with commas. [default: 0.3,0.5,0.7]"),
    ] = None,
    queries: Annotated[list[str] | None, typer.Option("--query", metavar="ID", help="Use only this query.")] = None,
    judged: Annotated[bool, typer.Option("--judged", help="Leave out the documents that were not judged.")] = False,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Which file of qrels/ to use.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw ROC curves: .png, .svg or .pdf.")] = None,
    ontology: options.Ontology = None,
    combine: options.Combine = "bma",
    fit: options.Fit = None,
    output_file: options.OutputFile = None,
    as_json: options.Json = False,
    code: options.Code = None,
) -> None:
    """How well a threshold on the score tells relevant documents from the rest."""
    from spacy_simtext.evaluation.beir import read_beir
    from spacy_simtext.evaluation.thresholds import USUAL_THRESHOLDS, evaluate_thresholds
    from spacy_simtext.reports import roc

    collection = read_beir(folder, split=split)
    output = Output(output_file, as_json, inputs=[*collection.files, ontology, fit])
    if plot:
        roc.check_plot_path(plot)
    levels = [_threshold(cut) for cut in options.split_commas(cuts)] or USUAL_THRESHOLDS
    if queries:
        collection = collection.with_queries(options.split_commas(queries))
    similarities = MeasureRecipe(ontology, measures, code, combine, fit).similarities
    results = evaluate_thresholds(similarities, collection, thresholds=levels, judged_only=judged)
    if plot:
        roc.plot_roc(results, plot)
    rows = [
        {"measure": result.measure, **asdict(rates), "best": rates is result.best, "auc": result.auc}
        | {f"spearman_{other}": value for other, value in result.spearman.items() if not output.is_terminal}
        for result in results
        for rates in (*result.rates, result.best)
    ]
    output.results(list(rows[0]), rows)
    if output.is_terminal and len(results) > 1:
        matrix = [{"": result.measure, **result.spearman} for result in results]
        output.table(list(matrix[0]), matrix, title="\nSpearman correlation between the measures\n")


def _threshold(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise SimtextError(f'A threshold is a number from 0 to 1, such as 0.5, and not "{text}".')
