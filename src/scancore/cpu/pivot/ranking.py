"""The order of the vertices, and the *keys* that stand for them in the lists.

A vertex outranks those of a lower degree class, and the later ones of its own class. One byte for each
vertex says that. A key is the vertex's own number, which needs no look-up. But where lists are long it is the
rank, counted from the highest: hubs then have nearby keys, and pack into blocks.
"""

from typing import NamedTuple

import numpy as np

from scancore.cpu.vectors import LANES
from scancore.graph.csr import Share, read_only
from scancore.support.jit import inline, jit, leading_zeros, load_fresh, prefetch, unchecked
from scancore.support.parallel import Rows, run_pieces, vertex_ranges

GROUP = 4  # so many consecutive keys stand for no vertex, and can pad a list
DEGREE_CLASSES = 128
_AHEAD = 96


class Piece(NamedTuple):
    """The entries of consecutive rows. Eight more can be read."""

    neighbours: np.ndarray
    keys: np.ndarray


class Ranking:
    """A counting sort, with a histogram for each range of rows."""

    def __init__(self, share: Share, threads: int) -> None:
        """It ranks every vertex, and gives the keys of these rows."""
        self._share, self._threads, offsets = share, threads, share.offsets
        self._ranks: np.ndarray | None = None
        self.classes, ranges = np.empty(len(offsets) - 1, np.uint8), vertex_ranges(len(offsets) - 1, threads)
        self._sizes = np.zeros((len(ranges), DEGREE_CLASSES), np.int64)
        self._parts = list(zip(ranges, self._sizes, strict=True))
        degrees = run_pieces(
            lambda _, part: _classify(*part[0], offsets, self.classes, part[1]), self._parts, threads
        )
        self.unused_keys = len(self.classes)  # the first of them
        self.largest_degree = max(degrees, default=0)

    def lowest_class_within(self, vertices: int) -> int:
        """Of those that lie wholly among so many of the highest vertices."""
        if len(self.classes) <= vertices:
            return 0
        return int(np.count_nonzero(self._sizes.sum(axis=0)[::-1].cumsum() > vertices))

    def use_ranks_as_keys(self) -> None:
        in_order = self._sizes.T[::-1]
        in_order[:] = in_order.cumsum().reshape(in_order.shape) - in_order + GROUP
        self.unused_keys = 0
        ranks = self._ranks = np.empty(len(self.classes), np.uint32)
        run_pieces(
            lambda _, part: _hand_out_ranks(*part[0], self.classes, part[1], ranks),
            self._parts,
            self._threads,
        )

    def piece(self, rows: Rows) -> Piece:
        share = self._share
        start, end = share.offsets[rows[0]] - share.base, share.offsets[rows[1]] - share.base + LANES
        neighbours = share.neighbours[start:end]
        if len(neighbours) < end - start:
            neighbours = read_only(np.concatenate([neighbours, np.zeros(LANES, np.uint32)]), np.uint32)
        if self._ranks is None:
            return Piece(neighbours, neighbours)
        keys = np.empty(len(neighbours), np.uint32)
        look_up(self._ranks, neighbours, len(keys), keys)
        return Piece(neighbours, read_only(keys, np.uint32))


@jit
def _classify(first: int, last: int, offsets: np.ndarray, classes: np.ndarray, sizes: np.ndarray) -> int:
    """Return the largest degree."""
    row_start, largest = unchecked(offsets), 0
    for v in range(first, last):
        degree = row_start[v + 1] - row_start[v]
        largest, unchecked(classes)[v] = max(largest, degree), class_of(degree)
        unchecked(sizes)[class_of(degree)] += 1
    return largest


@jit
def _hand_out_ranks(
    first: int, last: int, classes: np.ndarray, next_ranks: np.ndarray, ranks: np.ndarray
) -> None:
    for v in range(first, last):
        ranks[v] = next_ranks[classes[v]]
        next_ranks[classes[v]] += 1


@jit
def look_up(table: np.ndarray, vertices: np.ndarray, size: int, found: np.ndarray) -> None:
    """Prefetching overlaps several times as many cache misses as the processor would by itself."""
    vertex, prefetched = unchecked(vertices), max(size - _AHEAD, 0)
    for index in range(prefetched):
        prefetch(table, vertex[index + _AHEAD])
        unchecked(found)[index] = load_fresh(table, vertex[index])  # never a gather instruction
    for index in range(prefetched, size):
        unchecked(found)[index] = load_fresh(table, vertex[index])


@inline
def class_of(degree: int) -> int:
    octave = max(61 - leading_zeros(degree), 0)
    return 4 * octave + (degree >> octave)


@jit
def classes_of(degrees: np.ndarray) -> np.ndarray:
    classes = degrees.copy()
    for index in range(len(degrees)):
        classes[index] = class_of(degrees[index])
    return classes
