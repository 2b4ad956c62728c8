"""Copy the lists that a piece will scan, in the order of their addresses.

In gigabytes of lists, finding the page of each one takes longer than scanning it. Taken in order, they share
that work, and their copies fit a few megabytes.
"""

import numpy as np

from scancore.cpu.pivot.batch import prefetch_list
from scancore.cpu.pivot.orientation import LENGTH_MASK, START_SHIFT, Orientation, bits_of
from scancore.cpu.pivot.ranking import Piece
from scancore.cpu.vectors import LANE_ORDERS, LANES, copy_lanes
from scancore.graph.csr import read_only
from scancore.support.intrinsics import leading_zeros, load_fresh, trailing_zeros, unchecked
from scancore.support.jit import int64, jit
from scancore.support.parallel import LARGEST_PIECE, Rows

FEWEST_EDGES = 1 << 28  # in a smaller graph the copying costs more than it saves

_BUCKET_BITS = 9
_AHEAD = 16
_IN_ORDER = LANE_ORDERS[0]
_MOST_KEYS_PER_ENTRY = 12  # longer lists repay their own pages
_ENTRIES = 2 * LARGEST_PIECE  # a piece ends with a whole row, so it may be longer than the largest

BYTES = (16 + 4 * _MOST_KEYS_PER_ENTRY) * _ENTRIES  # of one Gatherer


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
        copied = Orientation(self._spans, self._copies, orientation.outranked)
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
        byte = bits_of(pivot, unchecked(offsets))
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
