"""Arrays that grow past what memory holds."""

import math
import secrets
import tempfile
from pathlib import Path
from typing import IO, Any

import numpy as np

from spacy_simtext.errors import file_error
from spacy_simtext.kernel import Array

BYTES_IN_MEMORY = 32_000_000
NPY_HEADER_BYTES = 128  # numpy pads it, so that an array can grow in place


class Growing:
    """An array that is appended to in place. A large one moves to a file, which is mapped at the end.

    That is a temporary file, or else a .npy file in `folder`, which the caller removes.
    """

    def __init__(self, dtype: Any, folder: Path | None, row_shape: tuple[int, ...] = ()) -> None:
        self._dtype, self._folder, self._row_shape, self._bytes = np.dtype(dtype), folder, row_shape, bytearray()
        self._file: IO[bytes] | None = None

    def add(self, values: Array) -> None:
        data = np.ascontiguousarray(values, self._dtype).ravel().view(np.uint8).data
        if self._file is None and len(self._bytes) + len(data) < BYTES_IN_MEMORY:
            self._bytes += data
            return
        try:
            self._file = self._file or self._new_file()
            self._file.writelines([self._bytes, data])
            self._file.flush()
        except OSError as error:
            advice = "" if self._folder else " Set TMPDIR to a folder with more room."
            cause = f"cannot write a temporary file ({error.strerror}).{advice}"
            raise file_error(self._folder or tempfile.gettempdir(), cause) from error
        self._bytes.clear()

    def array(self) -> Array:
        """The whole array, writable. Nothing can be added after this."""
        if self._file is None:
            return np.frombuffer(self._bytes, self._dtype).reshape(-1, *self._row_shape)
        with self._file as file:
            n_rows = (file.tell() - NPY_HEADER_BYTES) // (self._dtype.itemsize * math.prod(self._row_shape))
            shape = n_rows, *self._row_shape
            file.seek(0)
            np.lib.format.write_array_header_1_0(
                file, {"descr": self._dtype.str, "fortran_order": False, "shape": shape}
            )
            return np.asarray(np.memmap(file, self._dtype, "r+", NPY_HEADER_BYTES, shape))

    def _new_file(self) -> IO[bytes]:
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
        file = (self._folder / secrets.token_hex(8)).open("w+b") if self._folder else tempfile.TemporaryFile()  # noqa: SIM115
        file.write(bytes(NPY_HEADER_BYTES))
        return file


def zeros(size: int, dtype: Any, folder: Path | None) -> Array:
    """The zeros are really written: a sparse file would crash the process on a full disk."""
    growing, step = Growing(dtype, folder), 1 << 20
    for first in range(0, size, step):
        growing.add(np.zeros(min(step, size - first), dtype))
    return growing.array()
