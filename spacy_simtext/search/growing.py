"""Arrays that grow past what memory holds."""

import mmap
import tempfile
from typing import IO, Any

import numpy as np

from spacy_simtext.errors import file_error
from spacy_simtext.kernel import Array

BYTES_IN_MEMORY = 32_000_000


class Growing:
    """An array that is appended to in place. A large one moves to a temporary file, which is mapped at the end."""

    def __init__(self, dtype: Any) -> None:
        self._dtype, self._bytes = dtype, bytearray()
        self._file: IO[bytes] | None = None

    def add(self, values: Array) -> None:
        data = np.ascontiguousarray(values, self._dtype).ravel().view(np.uint8).data
        if self._file is None and len(self._bytes) + len(data) < BYTES_IN_MEMORY:
            self._bytes += data
            return
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115  (closed by `array`)
            self._file.writelines([self._bytes, data])
            self._file.flush()
        except OSError as error:
            cause = f"cannot write a temporary file ({error.strerror}). Set TMPDIR to a folder with more room."
            raise file_error(tempfile.gettempdir(), cause) from error
        self._bytes.clear()

    def array(self) -> Array:
        """The whole array, writable. Nothing can be added after this."""
        if self._file is None:
            return np.frombuffer(self._bytes, self._dtype)
        with self._file:
            return np.frombuffer(mmap.mmap(self._file.fileno(), 0), self._dtype)


def zeros(size: int, dtype: Any) -> Array:
    """The zeros are really written: a sparse file would crash the process on a full disk."""
    growing, step = Growing(dtype), 1 << 20
    for first in range(0, size, step):
        growing.add(np.zeros(min(step, size - first), dtype))
    return growing.array()
