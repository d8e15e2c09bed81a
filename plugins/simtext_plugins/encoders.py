"""Vectors for texts of any length, from a sentence-transformers model. The library is imported at first use."""

import hashlib
import os
import re
import threading
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simtext_plugins.torch_libraries import require_with_torch
from spacy_simtext.errors import SimtextError, file_error
from spacy_simtext.ontology.sets import runs

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# Clustering and search ask for the same texts again and again.
MAX_REMEMBERED = 100_000
# A piece that starts inside a word may be read as a few more tokens than it had in the whole text.
SPARE_TOKENS = 2
# A larger batch wastes more on padding, and leaves the processor's cache.
TOKENS_AT_ONCE = 512

# transformers changes torch's global state while it loads a model, so two threads must not do so at once.
_loading = threading.Lock()


class Piece(NamedTuple):
    n_tokens: int
    text: str


class Encoder:
    """Safe to share between threads."""

    def __init__(self, model: Any) -> None:
        self._model, self._lock = model, threading.Lock()
        self._remembered: OrderedDict[bytes, NDArray[np.float32]] = OrderedDict()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each of one or more texts."""
        encoded = [text.encode(errors="replace") for text in texts]  # the tokenizer refuses a lone surrogate
        keys = [hashlib.blake2b(text, digest_size=16).digest() for text in encoded]
        with self._lock:
            known = self._remembered
            if new := {key: text.decode() for key, text in zip(keys, encoded, strict=True) if key not in known}:
                known.update(zip(new, self._pooled(list(new.values())), strict=True))
            for key in keys:
                known.move_to_end(key)
            vectors = np.array([known[key] for key in keys])
            while len(known) > MAX_REMEMBERED:
                known.popitem(last=False)
        return vectors

    def pieces(self, text: str) -> list[Piece]:
        """The whole text, in parts of like length that each fit the model's window."""
        window, tokenizer = self._model.max_seq_length, self._model.tokenizer
        if window in (None, float("inf")):
            return [Piece(1, text)]  # a static model, which pads nothing
        prompt = self._model.prompts.get(self._model.default_prompt_name) or ""
        n_added = len(tokenizer(prompt)["input_ids"])
        room = max(window - n_added - SPARE_TOKENS, 1)
        tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        starts = [start for start, _ in tokens["offset_mapping"]]
        return [
            Piece(n_added + bisect_left(starts, end) - bisect_left(starts, start), text[start:end])
            for start, end in pairwise([0, *_cuts(text, starts, room), len(text)])
        ]

    def _pooled(self, texts: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """The mean of each text's pieces, weighted by their length."""
        split = [self.pieces(text) for text in texts]
        by_size = sorted({piece for pieces in split for piece in pieces})
        vectors: dict[str, NDArray[np.float32]] = {}
        for part in runs(np.array([piece.n_tokens for piece in by_size]), TOKENS_AT_ONCE):
            batch = [piece.text for piece in by_size[part]]
            found = self._model.encode(batch, batch_size=len(batch), normalize_embeddings=True, show_progress_bar=False)
            vectors.update(zip(batch, found.astype(np.float32), strict=True))
        for pieces in split:
            total = np.sum([len(text.strip()) * vectors[text] for _, text in pieces], axis=0)
            yield total / (np.linalg.norm(total) or np.float32(1))


def _cuts(text: str, starts: Sequence[int], room: int) -> Iterator[int]:
    """Offsets with at most `room` tokens between them: after a sentence if one ends nearby, or else after a word."""
    first = 0
    while (n_left := len(starts) - first) > room:
        even = first + n_left // -(-n_left // room)
        near = range(starts[(first + even) // 2 + 1], starts[first + room] + 1)
        cut = starts[even]
        for boundary in (r"(?<=[.?!])\s|\n", r"\s"):
            if found := [match.end() for match in re.compile(boundary).finditer(text, near.start, near.stop - 1)]:
                cut = min(found, key=lambda end: abs(end - starts[even]))
                break
        yield cut
        first = max(bisect_right(starts, cut) - 1, first + 1)


def open_encoder(name: str | os.PathLike[str] | None) -> Encoder:
    """A folder, or a hub model, which is downloaded if this machine lacks it. The default is never downloaded."""
    with _loading:
        if name is None:
            return _load(DEFAULT_ENCODER, may_download=False)
        folder = Path(name).expanduser()
        if folder.is_dir():
            return _load(str(folder.resolve()), may_download=False)
        # "models/mine" is a mistyped folder if "models" is one, and must not be sent to the hub.
        if not isinstance(name, str) or not HUB_NAME.fullmatch(name) or folder.parent.exists():
            raise file_error(name, f"no such folder. A hub model is named with its owner, as in {DEFAULT_ENCODER}.")
        return _load(name, may_download=True)


@lru_cache(maxsize=4)
def _load(name: str, *, may_download: bool) -> Encoder:
    library = require_with_torch("sentence_transformers", extra="embeddings")
    for is_local in (True, False)[: 1 + may_download]:
        try:
            with _without_progress_bars() if is_local else nullcontext():
                return Encoder(library.SentenceTransformer(name, device="cpu", local_files_only=is_local))
        except Exception as error:  # each file of a model has a reader with errors of its own
            failure = error
    if name == DEFAULT_ENCODER and not may_download:
        raise SimtextError(
            f"The default model is not on this machine. To download it, name it once: --measure embedding:{name}"
        ) from failure
    cause = str(failure).strip().partition("\n")[0]
    raise SimtextError(f'"{name}" did not load as a sentence-transformers model: {cause}') from failure


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    """transformers draws one for reading the weights. The switch is global, so it is put back."""
    from transformers.utils import logging

    were_shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if were_shown:
            logging.enable_progress_bar()
