"""`simtext search`: rank a collection's records against a query."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_simtext.cli import options
from spacy_simtext.cli.index import COLLECTION_HELP, index_collection
from spacy_simtext.cli.output import Output, note, rounded
from spacy_simtext.cli.recipes import MeasureRecipe
from spacy_simtext.errors import SimtextError
from spacy_simtext.files.columns import free_name
from spacy_simtext.storage import MANIFEST

if TYPE_CHECKING:
    from spacy_simtext.search.hits import Hit
    from spacy_simtext.search.index import Index
    from spacy_simtext.search.reasons import Reason, Reasons
    from spacy_simtext.similarity.similarity import Similarity

app = typer.Typer()

DEFAULT_HITS = 10
Rerank = Annotated[
    str | None, typer.Option("--measure", "-m", metavar="NAME", help="Rerank the best hits with this measure.")
]


@app.command()
def search(
    source: Annotated[Path, typer.Argument(metavar="DIR|CORPUS", help=f"An index. Or: {COLLECTION_HELP}")],
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]", help="A phrase or a whole abstract.")] = None,
    like: Annotated[str | None, typer.Option(metavar="ID", help="Take this record as the query.")] = None,
    queries: Annotated[Path | None, typer.Option(metavar="FILE", help="Search for each text of this file.")] = None,
    k: Annotated[
        int | None, typer.Option("--top", "-k", min=1, metavar="N", help=f"Hits a query. [default: {DEFAULT_HITS}]")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Rank every record, as for screening.")] = False,
    measure: Rerank = None,
    fit: options.Fit = None,
    ontology: options.Ontology = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
    output_file: options.OutputFile = None,
    as_json: options.Json = False,
    code: options.Code = None,
) -> None:
    """Find the records that are closest in meaning to a query."""
    from spacy_simtext.search.index import Index

    if [query, like, queries].count(None) != 2:
        raise SimtextError("Give one query: a text in quotes, --like ID or --queries FILE.")
    if everything and k:
        raise SimtextError("--all ranks every record, so it does not go with --top.")
    output = Output(output_file, as_json, inputs=[source, queries, ontology, fit], also=[".ris"])
    if queries and output.suffix == ".ris":
        raise SimtextError("A RIS file holds one ranking. Write a table, or search for one query at a time.")
    asked = _read_queries(queries) if queries else [("", query or "")]
    if not (source / MANIFEST).exists():
        index = index_collection(source, output, ontology, columns, sheet, no_header)
    elif columns or sheet or no_header:
        raise SimtextError("An index has its texts already. Give --column, --sheet and --no-header to `simtext index`.")
    else:
        index = Index.load(source, ontology=ontology)

    similarity = reranker(measure, index.ontology.reference, code, fit)
    depth = None if everything else k or DEFAULT_HITS
    if like is None:
        found: Iterable[list[Hit]] = index.search_each((text for _, text in asked), depth, measure=similarity)
    else:
        found = [index.like(like, depth, measure=similarity)]
    found = _noting_misses(found)
    if output.suffix == ".ris":
        _write_ranked(output, *found)
    else:
        _send(output, index, zip((id for id, _ in asked), found, strict=True), has_queries=bool(queries))


def reranker(
    measure: str | None, ontology: str | None, code: list[Path] | None, fit: Path | None
) -> "Similarity | None":
    if not measure:
        if fit:
            raise SimtextError("--fit prepares a measure for reranking, so it needs --measure.")
        return None
    similarity, *others = MeasureRecipe(ontology, [measure], code, "bma", fit).similarities.values()
    if others:
        raise SimtextError("Hits are reranked with one measure, and --measure names several.")
    return similarity


def _read_queries(path: Path) -> list[tuple[str, str]]:
    from spacy_simtext.files.collections import open_collection

    with open_collection(path, usual=("query", "question")) as opened:
        return [(document.id, document.text) for document in opened]


def _noting_misses(found: Iterable[list["Hit"]]) -> Iterator[list["Hit"]]:
    n_queries = n_missed = 0
    for hits in found:
        n_queries, n_missed = n_queries + 1, n_missed + (not hits or not hits[0].score)
        yield hits
    if n_missed:
        note("Nothing matches the query." if n_queries == 1 else f"Nothing matches {n_missed:,} of the queries.")


def _write_ranked(output: Output, hits: list["Hit"]) -> None:
    from spacy_simtext.files.citations.fields import with_rank
    from spacy_simtext.files.citations.tagged import write_ris

    with output.file() as scratch:
        write_ris(scratch, (with_rank(hit.document.as_ris(), hit.rank, len(hits)) for hit in hits))


def _send(output: Output, index: "Index", found: Iterable[tuple[str, list["Hit"]]], *, has_queries: bool) -> None:
    from spacy_simtext.search.hits import reasons_of

    own = [] if output.is_terminal else index.contents.details["columns"]
    # A column of the user's that is named "id" is the id already. Texts that came from no column get one.
    ours = ["query"] * has_queries + ["rank", "id", "score", "why"]
    ours += ["text"] * (output.is_terminal or not index.contents.details["text_columns"])
    names = {name: name if name == "id" else free_name(name, own) for name in ours}

    is_terminal, as_json, digits = output.is_terminal, output.as_json, output.digits

    def row(query: str, hit: "Hit", reasons: "Reasons") -> dict[str, Any]:
        why = list(map(_as_object, reasons)) if as_json else "; ".join(map(str, reasons))
        score = hit.score if is_terminal else rounded(hit.score, digits)
        cells = {"query": query, "rank": hit.rank, "id": hit.id, "score": score, "why": why}
        if "text" in names:
            cells["text"] = hit.text.partition("\n")[0] if is_terminal else hit.text
        return {column: cells[name] for name, column in names.items()} | (hit.fields if own else {})

    ahead, behind = tee((query, hit) for query, hits in found for hit in hits)
    explained = zip(reasons_of(hit for _, hit in ahead), behind, strict=True)
    rows = (row(query, hit, reasons) for reasons, (query, hit) in explained)
    output.table([*dict.fromkeys([*names.values(), *own])], rows)


def _as_object(reason: "Reason") -> dict[str, str]:
    """`dataclasses.asdict` takes many times as long."""
    return {"kind": reason.kind, "query": reason.query, "document": reason.document}
