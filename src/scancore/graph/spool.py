"""Arcs that were parsed once and are needed several times."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import IO

import numpy as np

from scancore.support.errors import InputError

HELD_BYTES = 1 << 28


class Spool(ExitStack):
    """Keeps integer arrays of shape (2, arcs): the first in memory, the rest in a nameless temporary file.

    Holding them all would take up to four times the memory of the finished graph.
    """

    def __init__(self) -> None:
        super().__init__()
        self.arcs = 0
        self._held: list[np.ndarray] = []
        self._held_bytes = 0
        self._spilled: list[tuple[int, np.dtype]] = []
        self._file: IO[bytes] | None = None
        self.callback(self._release)

    def add(self, ends: np.ndarray) -> None:
        if not ends.size:
            return
        ends = np.ascontiguousarray(ends)
        self.arcs += ends.shape[1]
        if self._held_bytes < HELD_BYTES:
            self._held.append(ends)
            self._held_bytes += ends.nbytes
            return
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.write(ends.data)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"cannot keep the arcs in {tempfile.gettempdir()}: {os.strerror(error.errno or 0)}; "
                "set TMPDIR to a folder with more room"
            ) from None
        self._spilled.append((ends.nbytes, ends.dtype))

    def __iter__(self) -> Iterator[np.ndarray]:
        yield from self._held
        if self._file:
            self._file.seek(0)
            for size, dtype in self._spilled:
                yield np.frombuffer(self._file.read(size), dtype).reshape(2, -1)

    def _release(self) -> None:
        self._held.clear()
        if self._file:
            with suppress(OSError):  # closing tries a failed write again
                self._file.close()


def narrowed(ends: np.ndarray) -> np.ndarray:
    """A copy, in 32 bits if the ids allow."""
    fits = ends.size == 0 or (ends.min() >= 0 and ends.max() < 2**32)
    return ends.astype(np.uint32) if fits else ends.copy()
