"""`simtext index`: index a collection once, to search it many times."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spacy_simtext.cli import options
from spacy_simtext.cli.output import Output, note
from spacy_simtext.cli.recipes import LinkerRecipe
from spacy_simtext.cli.workers import Workers
from spacy_simtext.errors import file_error
from spacy_simtext.files.columns import ID, find_column
from spacy_simtext.files.text import plain_suffix
from spacy_simtext.storage import MANIFEST, SPOOL, atomic_path, read_manifest

if TYPE_CHECKING:
    from spacy_simtext.files.collections import Documents
    from spacy_simtext.search.building import Analysed
    from spacy_simtext.search.index import Index

app = typer.Typer()

COLLECTION_HELP = "A table, a citation export (RIS, nbib, PubMed or EndNote XML) or a folder of text files."
# Within the index's folder, until the index is whole.
UNFINISHED = ".unfinished"


@app.command()
def index(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help=f"{COLLECTION_HELP} Or a folder of tables.")],
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder, or an earlier index.")],
    ontology: options.Ontology = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    no_header: options.NoHeader = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Index a collection for `simtext search`."""
    if (folder / MANIFEST).exists():
        read_manifest(folder, kind="index")
    elif folder.is_file() or any(not entry.name.startswith("arrays-") for entry in folder.glob("[!.]*")):
        raise file_error(folder, "this exists and holds no index; choose a new or empty folder.")
    output = Output()
    output.path = folder  # so that the progress bar knows that no result is printed
    indexer = Indexer(LinkerRecipe(ontology), columns or [], sheet, not no_header)
    workers = Workers(jobs, scheduler, ontology)
    with _spool_in(folder) as spool:
        if _holds_tables(corpus):
            built = indexer.of_tables(corpus, folder / UNFINISHED, output, workers, spool)
        else:
            built = indexer.of_collection(corpus, output, workers, spool)
        built.save(folder)
    shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
    note(f"Indexed {len(built):,} records in {folder}.")


@contextmanager
def _spool_in(folder: Path) -> Iterator[Path]:
    """Large arrays grow where they will stay. A run that fails leaves neither them nor a folder made for them."""
    was_there = folder.exists()
    try:
        yield folder / SPOOL
    finally:
        shutil.rmtree(folder / SPOOL, ignore_errors=True)
        if not was_there:
            with suppress(OSError):
                folder.rmdir()


def index_collection(
    corpus: Path, output: Output, ontology: str | None, columns: list[str] | None, sheet: str | None, no_header: bool
) -> "Index":
    return Indexer(LinkerRecipe(ontology), columns or [], sheet, not no_header).of_collection(corpus, output, Workers())


def _holds_tables(corpus: Path) -> bool:
    """Beside text files, a table is taken to describe them. A README is no document."""
    from spacy_simtext.cli.parts import PART_SUFFIXES, visible_files
    from spacy_simtext.files.collections import TEXT_FILE_SUFFIXES

    suffixes = {plain_suffix(name) for name in visible_files(corpus) if not name.upper().startswith("README")}
    return not suffixes.isdisjoint(PART_SUFFIXES) and suffixes.isdisjoint(TEXT_FILE_SUFFIXES)


@dataclass
class Indexer:
    """Workers analyse the texts, and this process merges what they find."""

    recipe: LinkerRecipe
    columns: list[str]
    sheet: str | None
    header: bool

    def of_collection(self, corpus: Path, output: Output, workers: Workers, spool: Path | None = None) -> "Index":
        from spacy_simtext.search.building import text_batches
        from spacy_simtext.search.contents import ContentsWriter
        from spacy_simtext.search.index import Index

        writer = ContentsWriter(spool)
        with (
            self._open(corpus) as opened,
            closing(output.progress(opened, opened.source, opened.share_read)) as documents,
            closing(workers.map(self._analyse, map(writer.add, text_batches(documents)))) as analysed,
        ):
            built = Index.assemble(
                analysed, writer, opened.columns, opened.text_columns, self.recipe.linker, workers.n_cores
            )
        if not len(built):
            raise file_error(opened.source, "there is no record here.")
        return built

    def of_tables(self, corpus: Path, unfinished: Path, output: Output, workers: Workers, spool: Path) -> "Index":
        from spacy_simtext.cli.parts import plan_parts, run_parts
        from spacy_simtext.search.analysis import fingerprint
        from spacy_simtext.search.contents import ContentsWriter
        from spacy_simtext.search.index import Index
        from spacy_simtext.search.shards import read_shard

        settings = repr([fingerprint(self.recipe.linker.ontology), self.columns, self.header])
        parts = plan_parts(corpus, unfinished, ".analysed", settings)
        run_parts(partial(self._write_shard, corpus.resolve()), parts, workers)
        writer, columns, text_columns, merged = ContentsWriter(spool), list[str](), list[str](), list[Path]()

        def analysed() -> "Iterator[Analysed]":
            for part in output.progress(parts, "Merging", lambda: len(merged) / len(parts)):
                with self._open(part.source) as opened:
                    columns.extend([name for name in opened.columns if name not in columns])
                    text_columns.extend([name for name in opened.text_columns if name not in text_columns])
                yield from read_shard(part.result, writer)
                merged.append(part.source)

        return Index.assemble(analysed(), writer, columns, text_columns, self.recipe.linker, workers.n_cores)

    def _open(self, corpus: Path) -> "AbstractContextManager[Documents]":
        from spacy_simtext.files.collections import open_collection

        return open_collection(corpus, columns=self.columns, sheet=self.sheet, header=self.header)

    def _analyse(self, texts: list[str]) -> "Analysed":
        from spacy_simtext.search.building import analyse

        return analyse(texts, self.recipe.linker)

    def _write_shard(self, corpus: Path, source: Path, result: Path) -> None:
        from spacy_simtext.search.shards import write_shard

        with self._open(source) as opened, atomic_path(result) as scratch:
            has_ids = find_column([name for name in opened.columns if name not in opened.text_columns], ID)
            name = source.relative_to(corpus).as_posix()
            documents = opened if has_ids else (document._replace(id=f"{name}:{document.id}") for document in opened)
            write_shard(scratch, documents, self.recipe.linker)
