"""The edges of many pivots in one queue, so that prefetching runs on across small pivots."""

from typing import NamedTuple

import numpy as np

from scancore.cpu.pivot.orientation import LENGTH_MASK, START_SHIFT, Orientation, bits_of
from scancore.cpu.pivot.ranking import Piece
from scancore.cpu.vectors import LANE_ORDERS, LANES, number_lanes
from scancore.support.intrinsics import popcount, prefetch, unchecked
from scancore.support.jit import inline, int64

AHEAD = 10

_SIZE = 1024
_LINE = 16  # keys in a cache line


class Batch(NamedTuple):
    slots: np.ndarray  # the piece's entries for outranked neighbours, pivot after pivot
    spans: np.ndarray  # where their lists are
    pivots: np.ndarray  # for each pivot with such entries: its row's start and end, and the same in `slots`

    @classmethod
    def allocate(cls, largest_degree: int) -> "Batch":
        size = _SIZE + largest_degree + max(AHEAD, LANES)
        return cls(np.zeros(size, np.uint32), np.zeros(size, np.int64), np.zeros(4 * _SIZE, np.uint32))


@inline
def queue_pivots(
    rows: tuple[int, int],
    pivot: int,
    offsets: np.ndarray,
    piece: Piece,
    orientation: Orientation,
    batch: Batch,
) -> tuple[int, int]:
    """Fill the batch from row `pivot` on. Return the row after it, and how many pivots it holds."""
    row_start, listed, base = unchecked(offsets), unchecked(batch.pivots), offsets[rows[0]]
    size, pivots = 0, 0
    while pivot < rows[1] and size < _SIZE:
        slot, end, byte = row_start[pivot] - base, row_start[pivot + 1] - base, bits_of(pivot, row_start)
        listed[4 * pivots], listed[4 * pivots + 1], listed[4 * pivots + 2], before = slot, end, size, size
        while slot < end:
            lower = unchecked(orientation.outranked)[byte]
            number_lanes(slot, LANE_ORDERS[lower], batch.slots, size)
            slot, byte, size = slot + LANES, byte + 1, size + popcount(lower)
        listed[4 * pivots + 3] = size
        pivot, pivots = pivot + 1, pivots + (size > before)
    neighbours, slots, spans = unchecked(piece.neighbours), unchecked(batch.slots), unchecked(batch.spans)
    for queued in range(size):  # in a loop this tight the cache misses overlap
        spans[queued] = unchecked(orientation.spans)[neighbours[slots[queued]]]
    return pivot, pivots


@inline
def pivot_in(batch: Batch, index: int) -> tuple[int, int, int, int]:
    listed, at = unchecked(batch.pivots), 4 * index
    return int64(listed[at]), int64(listed[at + 1]), int64(listed[at + 2]), int64(listed[at + 3])


@inline
def prefetch_list(lists: np.ndarray, span: int) -> None:
    start = span >> START_SHIFT
    last = start + ((span & LENGTH_MASK) - 1 | LANES - 1)  # that a vector load reaches
    prefetch(lists, start)
    prefetch(lists, start + last >> 1)
    prefetch(lists, last)
    while last - start > 2 * _LINE:
        start, last = start + _LINE, last - _LINE
        prefetch(lists, start)
        prefetch(lists, last)
