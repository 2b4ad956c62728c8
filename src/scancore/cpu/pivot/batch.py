"""The edges of many pivots in one queue, so that prefetching runs on across small pivots.

In gigabytes of lists, finding the page of each one takes longer than scanning it. So the lists that a piece
will scan are first *gathered*: copied in the order of their addresses, into a few megabytes.
"""

from typing import NamedTuple

import numpy as np

from scancore.cpu.pivot.orientation import LENGTH_MASK, START_SHIFT, Orientation, bits_of
from scancore.cpu.pivot.ranking import Piece
from scancore.cpu.vectors import LANE_ORDERS, LANES, copy_lanes, number_lanes
from scancore.graph.csr import read_only
from scancore.support.jit import (
    inline,
    int64,
    jit,
    leading_zeros,
    load_fresh,
    popcount,
    prefetch,
    trailing_zeros,
    unchecked,
)
from scancore.support.parallel import LARGEST_PIECE, Rows

AHEAD = 10
RING = 32  # lists that take turns in `once`

_SIZE = 1024
LINE = 16  # keys in a cache line
FEWEST_EDGES = 1 << 28  # in a smaller graph the copying costs more than it saves

_BUCKET_BITS = 9
_AHEAD = 16
_IN_ORDER = LANE_ORDERS[0]
_MOST_KEYS_PER_ENTRY = 12  # longer lists repay their own pages
_ENTRIES = 2 * LARGEST_PIECE  # a piece ends with a whole row, so it may be longer than the largest

BYTES = (16 + 4 * _MOST_KEYS_PER_ENTRY) * _ENTRIES  # of one Gatherer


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
    neighbours, slots, spans = unchecked(piece.neighbours), unchecked(batch.slots), unchecked(batch.spans)
    for queued in range(size):  # in a loop this tight the cache misses overlap
        spans[queued] = unchecked(orientation.spans)[neighbours[slots[queued]]]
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


class Gatherer:
    """One thread's buffers. Fresh ones for each piece would spend the gain on page faults."""

    def __init__(self) -> None:
        self._slots, self._names = np.empty((2, _ENTRIES), np.uint32)
        self._spans = np.empty(_ENTRIES + _AHEAD, np.int64)
        self._copies = np.empty(_MOST_KEYS_PER_ENTRY * _ENTRIES + LANES, np.uint32)

    def gather(
        self, rows: Rows, offsets: np.ndarray, piece: Piece, orientation: Orientation
    ) -> tuple[Piece, Orientation]:
        """If the copies fit, each outranked neighbour of the piece is renamed to its place among them."""
        if offsets[rows[1]] - offsets[rows[0]] > len(self._slots):
            return piece, orientation
        buffers = self._slots, self._names, self._spans
        size, keys = _order_spans(*rows, offsets, piece.neighbours, orientation, *buffers)
        if keys + LANES > len(self._copies):
            return piece, orientation
        _copy_lists(orientation.lists, self._spans, size, self._copies)
        copied = orientation._replace(spans=self._spans, lists=self._copies)
        return Piece(read_only(self._names, np.uint32), piece.keys), copied


@jit
def _order_spans(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    orientation: Orientation,
    slots: np.ndarray,
    names: np.ndarray,
    spans: np.ndarray,
) -> tuple[int, int]:
    """A counting sort by ranges of vertices. Return the number of lists, and of their keys."""
    shift = max(64 - leading_zeros(len(orientation.spans)) - _BUCKET_BITS, 0)
    places, base, size = np.zeros((1 << _BUCKET_BITS) + 1, np.int64), offsets[first], 0
    for pivot in range(first, last):
        byte = bits_of(pivot, unchecked(offsets)) - orientation.first_byte
        for start in range(offsets[pivot] - base, offsets[pivot + 1] - base, LANES):
            lower, byte = int64(unchecked(orientation.outranked)[byte]), byte + 1
            while lower:
                slot = start + trailing_zeros(lower)
                unchecked(slots)[size], size, lower = slot, size + 1, lower & lower - 1
                unchecked(places)[(unchecked(neighbours)[slot] >> shift) + 1] += 1
    next_place, keys = places.cumsum(), 0
    for slot in slots[:size]:
        u = unchecked(neighbours)[slot]
        place = unchecked(names)[slot] = next_place[u >> shift]
        next_place[u >> shift], unchecked(spans)[place] = place + 1, u
    for place in range(size):
        span = unchecked(spans)[place] = load_fresh(orientation.spans, unchecked(spans)[place])
        keys += span & LENGTH_MASK
    return size, keys


@jit
def _copy_lists(lists: np.ndarray, spans: np.ndarray, size: int, copies: np.ndarray) -> None:
    source, target, span_of, used = unchecked(lists), unchecked(copies), unchecked(spans), 0
    spans[size : size + _AHEAD] = 0
    for place in range(size):
        prefetch_list(source, span_of[place + _AHEAD])
        span = span_of[place]
        for done in range(0, span & LENGTH_MASK, LANES):
            copy_lanes(source, (span >> START_SHIFT) + done, _IN_ORDER, target, used + done)
        span_of[place] = used << START_SHIFT | span & (1 << START_SHIFT) - 1
        used += span & LENGTH_MASK
