"""An index of a collection, to search by meaning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice, repeat
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_simtext.errors import SimtextError, file_error, warn
from spacy_simtext.files.collections import Document, open_collection, some
from spacy_simtext.kernel import first_run_log
from spacy_simtext.linking.linker import Linker
from spacy_simtext.ontology.ontology import Ontology
from spacy_simtext.search.analysis import fingerprint
from spacy_simtext.search.building import Analysed, Postings, analyse, build_postings, merge_postings, text_batches
from spacy_simtext.search.contents import Contents, ContentsWriter
from spacy_simtext.search.hits import Hit, Search
from spacy_simtext.search.ranking import Ranker, Ranking
from spacy_simtext.storage import ArrayFolder, read_manifest
from spacy_simtext.text.words import batches

if TYPE_CHECKING:
    from spacy_simtext.similarity.similarity import Similarity

Location = str | PathLike[str]

KIND, FORMAT_VERSION = "index", 1
QUERY_CHARACTERS = 200_000
# A measure reranks this many hits, or as many as were asked for if that is more.
MIN_RERANKED = 100


class Index:
    """Make one with `build`, `read` or `load`. It is safe to share between threads."""

    def __init__(self, contents: Contents, postings: Postings, linker: Linker) -> None:
        self.contents, self.postings, self.linker = contents, postings, linker
        self.ontology, self._ranker = linker.ontology, Ranker(postings, linker)

    @classmethod
    def build(
        cls,
        texts: Iterable[str],
        ids: Iterable[str | int] | None = None,
        *,
        fields: Iterable[Mapping[str, Any]] | None = None,
        ontology: Ontology | Location | None = None,
    ) -> "Index":
        """Index texts, which are read once. A text's first line, if it has more, counts as its title.

        `ids` are the positions from 0 by default. `fields` are kept as JSON, and come back with the hits.
        """
        if isinstance(texts, str) or isinstance(ids, str):
            raise SimtextError("Expected several texts and ids, but got one string. Put it in a list.")
        columns: dict[str, Any] = {}

        def documents() -> Iterator[Document]:
            given: list[Iterator[Any]] = [
                iter(count() if ids is None else ids),
                iter(repeat({}) if fields is None else fields),
            ]
            for text in texts:
                id, row = (next(values, _END) for values in given)
                if id is _END or row is _END:
                    raise SimtextError(f"There are more texts than {'ids' if id is _END else 'fields'}.")
                if not isinstance(text, str):
                    raise SimtextError(f'A text must be a string, not {type(text).__name__} (at the id "{id}").')
                columns.update(dict.fromkeys(row))
                yield Document(id, text, dict(row))
            for name, source, values in zip(("ids", "fields"), (ids, fields), given, strict=True):
                if source is not None and next(values, _END) is not _END:
                    raise SimtextError(f"There are more {name} than texts.")

        index = cls.from_documents(documents(), ontology=ontology)
        index.contents.details["columns"] = list(map(str, columns))
        return index

    @classmethod
    def read(
        cls,
        path: Location,
        *,
        ontology: Ontology | Location | None = None,
        columns: Sequence[str] = (),
        sheet: str | None = None,
        header: bool = True,
    ) -> "Index":
        """Index a table, a citation export or a folder of text files."""
        with open_collection(path, columns=columns, sheet=sheet, header=header) as opened:
            return cls.from_documents(opened, opened.columns, opened.text_columns, ontology=ontology)

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Document],
        columns: Sequence[str] = (),
        text_columns: Sequence[str] = (),
        *,
        ontology: Ontology | Location | None = None,
    ) -> "Index":
        linker, writer = Linker(ontology), ContentsWriter()
        analysed = (analyse(writer.add(batch), linker) for batch in text_batches(documents))
        return cls.assemble(analysed, writer, columns, text_columns, linker)

    @classmethod
    def assemble(
        cls,
        analysed: Iterable[Analysed],
        writer: ContentsWriter,
        columns: Sequence[str],
        text_columns: Sequence[str],
        linker: Linker,
        n_threads: int = 1,
    ) -> "Index":
        """Once `analysed` has been read, `writer` must hold the same documents."""
        postings = merge_postings(analysed, linker.ontology, n_threads, writer.spool)
        if repeated := writer.repeated_ids:
            message = f"{len(repeated):,} record(s) repeat an earlier id: {some(list(dict.fromkeys(repeated)))}."
            warn(f"{message} All are kept.")
        return cls(writer.finish({"columns": list(columns), "text_columns": list(text_columns)}), postings, linker)

    def save(self, path: Location) -> None:
        """Write a folder, or replace the index in one. A reader sees the old index or the new, whole."""
        details = {
            "contents": self.contents.details,
            "ontology": self.ontology.reference,
            "fingerprint": fingerprint(self.ontology),
        }
        arrays = self.contents.arrays | self.postings._asdict()
        ArrayFolder.write(Path(path), arrays, kind=KIND, version=FORMAT_VERSION, details=details)

    @classmethod
    def load(cls, path: Location, *, ontology: Ontology | Location | None = None) -> "Index":
        """Map a saved index. If its ontology, the vectors or the rules for text have changed, it is built again.

        With another `ontology` than its own, it is built again in memory only.
        """
        path = Path(path)
        folder = ArrayFolder.open(path, kind=KIND, version=FORMAT_VERSION)
        try:
            contents = Contents(folder.arrays, folder.manifest["contents"])
            reference, stored = folder.manifest["ontology"], folder.manifest["fingerprint"]
        except (KeyError, TypeError) as error:
            raise file_error(path, f"this index is damaged (it lacks {error}); build it again.") from error
        try:
            linker = Linker(reference if ontology is None else ontology)
        except SimtextError as error:
            if ontology is not None:
                raise
            raise file_error(path, f"this index needs its ontology. {error} Give its place with --ontology.") from error
        if stored == fingerprint(linker.ontology) and set(Postings._fields) <= set(folder.arrays):
            return cls(contents, Postings(*(folder.arrays[name] for name in Postings._fields)), linker)

        first_run_log.info("%s was made with another ontology or release, so its texts are indexed again.", path)
        index = cls(contents, build_postings(map(contents.text, range(len(contents))), linker), linker)
        # The folder may be read-only, or may have got a newer collection meanwhile.
        with suppress(OSError, SimtextError):
            if linker.ontology.reference == reference and read_manifest(path, kind=KIND) == folder.manifest:
                index.save(path)
        return index

    def __len__(self) -> int:
        return len(self.contents)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents>"

    def search(self, query: str, k: int | None = 10, *, measure: "str | Similarity | None" = None) -> list[Hit]:
        """At most `k` hits, best first. `k=None` ranks every document, with the score 0 for those that are no hits.

        A `measure` reranks the best hits, and gives them its own scores.
        """
        return self.search_many([query], k, measure=measure)[0]

    def search_many(
        self, queries: Iterable[str], k: int | None = 10, *, measure: "str | Similarity | None" = None
    ) -> list[list[Hit]]:
        """The hits of each query, several times faster than `search` in a loop."""
        return list(self.search_each(queries, k, measure=measure))

    def search_each(
        self, queries: Iterable[str], k: int | None = 10, *, measure: "str | Similarity | None" = None
    ) -> Iterator[list[Hit]]:
        """`search_many`, one query at a time."""
        return self._search(queries, k, measure, -1)

    def like(self, id: str | int, k: int | None = 10, *, measure: "str | Similarity | None" = None) -> list[Hit]:
        """As `search`, with a document of the index as the query. It is left out of the hits."""
        positions = self.contents.positions_of(id)
        if len(positions) != 1:
            raise SimtextError(f'The id "{id}" names {len(positions) or "none"} of the documents in this index.')
        return next(self._search([self.contents.text(positions[0])], k, measure, positions[0]))

    def _search(
        self, queries: Iterable[str], k: int | None, measure: "str | Similarity | None", left_out: int
    ) -> Iterator[list[Hit]]:
        if k is not None and not (isinstance(k, Integral) and k >= 0):
            raise SimtextError(f"k is the number of hits, or None for all documents, and not {k!r}.")
        if isinstance(measure, str):
            from spacy_simtext.similarity.similarity import Similarity

            measure = Similarity(measure, linker=self.linker)
        depth = max(k, MIN_RERANKED) if measure and k is not None else k
        for batch in batches(queries, QUERY_CHARACTERS):
            rankings = self._ranker.rank(batch, depth, left_out=left_out)
            for query, ranking in zip(batch, rankings, strict=True):
                positions, scores, feedback = self._reranked(query, ranking, measure, k) if measure else ranking
                search = Search(self, query, positions, feedback)
                yield list(map(Hit, self.contents.ids(positions), scores, count(1), positions, repeat(search)))

    def _reranked(self, query: str, ranking: Ranking, similarity: "Similarity", k: int | None) -> Ranking:
        hits = [position for position, score in zip(ranking.documents, ranking.scores, strict=True) if score > 0]
        scores = similarity.matrix([query], map(self.contents.text, hits))[0].tolist() if hits else []
        scores += [0.0] * (len(ranking.documents) - len(hits))
        order = list(islice(sorted(range(len(scores)), key=lambda place: -scores[place]), k))
        return Ranking([ranking.documents[at] for at in order], [scores[at] for at in order], ranking.feedback)


_END: Any = object()
