"""The edges of many pivots in one queue, so that prefetching runs on across small pivots."""

from typing import NamedTuple

import numpy as np

from scancore.cpu.pivot.orientation import LENGTH_MASK, START_SHIFT, Orientation, bits_of
from scancore.cpu.pivot.ranking import Piece, look_up
from scancore.cpu.vectors import LANE_ORDERS, LANES, number_lanes
from scancore.support.jit import (
    inline,
    load_fresh,
    popcount,
    prefetch,
    unchecked,
)

AHEAD = 10
RING_BITS = 5
RING = 1 << RING_BITS  # lists that take turns in `once`

_SIZE = 1024
LINE = 16  # keys in a cache line


class Batch(NamedTuple):
    slots: np.ndarray  # the piece's entries for outranked neighbours, pivot after pivot
    spans: np.ndarray  # where their lists are
    pivots: np.ndarray  # each pivot with such entries, its row's start and end, and the same in `slots`
    ring: np.ndarray

    @classmethod
    def allocate(cls, largest_degree: int) -> "Batch":
        size = _SIZE + largest_degree + RING
        slots, pivots = np.zeros(size, np.uint32), np.zeros(5 * _SIZE, np.int64)
        return cls(slots, np.zeros(size, np.int64), pivots, np.zeros(RING, np.int64))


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
        slot, end = row_start[pivot] - base, row_start[pivot + 1] - base
        byte = bits_of(pivot, row_start) - orientation.first_byte
        at, before = 5 * pivots, size
        listed[at], listed[at + 1], listed[at + 2], listed[at + 3] = pivot, slot, end, size
        while slot < end:
            lower = unchecked(orientation.outranked)[byte]
            number_lanes(slot, LANE_ORDERS[lower], batch.slots, size)
            slot, byte, size = slot + LANES, byte + 1, size + popcount(lower)
        listed[at + 4] = size
        pivot, pivots = pivot + 1, pivots + (size > before)
    spans = unchecked(batch.spans)
    for queued in range(size):
        spans[queued] = load_fresh(piece.neighbours, unchecked(batch.slots)[queued])
    look_up(orientation.spans, spans, size, spans)
    return pivot, pivots


@inline
def pivot_in(batch: Batch, index: int) -> tuple[int, int, int, int, int]:
    listed, at = unchecked(batch.pivots), 5 * index
    return listed[at], listed[at + 1], listed[at + 2], listed[at + 3], listed[at + 4]


@inline
def prefetch_list(lists: np.ndarray, span: int) -> None:
    start = span >> START_SHIFT
    last = start + ((span & LENGTH_MASK) - 1 | LANES - 1)  # that a vector load reaches
    prefetch(lists, start)
    prefetch(lists, start + last >> 1)
    prefetch(lists, last)
    while last - start > 2 * LINE:
        start, last = start + LINE, last - LINE
        prefetch(lists, start)
        prefetch(lists, last)
