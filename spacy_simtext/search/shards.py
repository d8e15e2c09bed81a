"""A part of a collection, analysed and written to a file, from which another process merges it into an index."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from spacy_simtext.files.collections import Document
from spacy_simtext.linking.linker import Linker
from spacy_simtext.search.building import Analysed, analyse, text_batches
from spacy_simtext.search.contents import COLUMNS, ContentsWriter, Packed, pack
from spacy_simtext.storage import write_array


def write_shard(path: Path, documents: Iterable[Document], linker: Linker) -> None:
    with path.open("wb") as file:
        for batch in text_batches(documents):
            for array in chain(*pack(batch), analyse([document.text for document in batch], linker)):
                write_array(file, array)


def read_shard(path: Path, writer: ContentsWriter) -> Iterator[Analysed]:
    """The documents themselves go to `writer`."""
    with path.open("rb") as file:
        while file.peek(1):
            writer.add_packed([Packed(np.load(file), np.load(file)) for _ in COLUMNS])
            yield Analysed(*(np.load(file) for _ in Analysed._fields))
