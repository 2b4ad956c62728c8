"""Arcs that were parsed once and are needed several times."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from io import BufferedRandom

import numpy as np

from scancore.support.errors import InputError

HELD_BYTES = 1 << 28

Block = tuple[np.ndarray, np.ndarray | None]


class Spool(ExitStack):
    """Keeps ends of the shape (2, arcs) and their values: the first in memory, the rest in a nameless file.

    Holding them all would take up to four times the memory of the finished graph.
    """

    def __init__(self) -> None:
        super().__init__()
        self.arcs = 0
        self._held: list[Block] = []
        self._held_bytes = 0
        self._file: BufferedRandom | None = None
        self.callback(self._release)

    def add(self, ends: np.ndarray, values: np.ndarray | None = None) -> None:
        if not ends.size:
            return
        ends = np.ascontiguousarray(ends)
        self.arcs += ends.shape[1]
        if self._held_bytes < HELD_BYTES:
            self._held.append((ends, values))
            self._held_bytes += ends.nbytes + (0 if values is None else values.nbytes)
            return
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            pickle.dump((ends, values), self._file, protocol=5)  # which copies no array
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"cannot keep the arcs in {tempfile.gettempdir()}: {error.strerror}; "
                "set TMPDIR to a folder with more room"
            ) from None

    def __iter__(self) -> Iterator[Block]:
        yield from self._held
        if file := self._file:
            file.seek(0)
            while file.peek(1):
                yield pickle.load(file)

    def chunks(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray | None]]:
        """The sources, the targets and the values."""
        return ((ends[0], ends[1], values) for ends, values in self)

    def _release(self) -> None:
        self._held.clear()
        if self._file:
            with suppress(OSError):  # closing tries a failed write again
                self._file.close()


def narrowed(ends: np.ndarray) -> np.ndarray:
    """A copy, in 32 bits if the ids allow."""
    fits = ends.size == 0 or (ends.min() >= 0 and ends.max() < 2**32)
    return ends.astype(np.uint32) if fits else ends.copy()
