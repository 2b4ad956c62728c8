"""Counting with tables that are sized by the pivot's degree, and so stay in cache on any graph.

A key's low `shift` bits are its place, and the place holds the rest of the key as a *tag*, so a match is
exact. The table is so sparse that few keys find their place taken. Those set the place's top bit, and go to
a small hash table, the *overflow*.
"""

from typing import NamedTuple

import numpy as np

from scancore.cpu.pivot.batch import AHEAD, Batch, pivot_in, prefetch_list, queue_pivots
from scancore.cpu.pivot.orientation import HAS_BLOCKS, LENGTH_MASK, START_SHIFT, Orientation, lanes_before
from scancore.cpu.pivot.ranking import Piece
from scancore.cpu.vectors import (
    LANE_ORDERS,
    LANES,
    add_bits,
    aligned_zeros,
    copy_lanes,
    match_block,
    match_lanes,
)
from scancore.support.jit import inline, int64, jit, leading_zeros, popcount, trailing_zeros, unchecked

_TAG_MASK = 0x7FFF
_FLAG = 0x8000
_SMALLEST_SHIFT = 14
_PLACES_PER_KEY = 16
_HITS = 1024


class Tables(NamedTuple):
    tags: np.ndarray  # uint16; all zero between pivots
    tallies: np.ndarray  # times that the key of each place turned up
    displaced: np.ndarray  # the keys that found their place taken
    overflow: np.ndarray  # pairs of such a key plus one, and its tally
    hits: np.ndarray  # marked keys that are yet to be tallied
    least_shift: int

    @classmethod
    def allocate(cls, keys: int, largest_degree: int, tally_type: type) -> "Tables":
        least_shift = max(_SMALLEST_SHIFT, (keys // _TAG_MASK).bit_length())
        places = 1 << max(min(_PLACES_PER_KEY * largest_degree, keys).bit_length(), least_shift)
        return cls(
            tags=aligned_zeros(places, np.uint16),
            tallies=aligned_zeros(places, tally_type),
            displaced=np.empty(largest_degree, np.uint32),
            overflow=np.empty(8 * largest_degree, np.uint32),
            hits=np.empty(_HITS + largest_degree + LANES, np.uint32),
            least_shift=least_shift,
        )


class _Marked(NamedTuple):
    """How the present pivot uses the tables."""

    shift: int
    overflow_size: int  # mostly 0


@inline
def _place(key: int, shift: int) -> int:
    return key & (1 << shift) - 1


@inline
def _find_in_overflow(key: int, size: int, tables: Tables) -> int:
    """Where the key's pair is, or else the empty pair where it would go."""
    overflow, at = unchecked(tables.overflow), (key * 0x9E3779B1 >> 24) & (size - 2)
    while overflow[at] != 0 and overflow[at] != key + 1:
        at = (at + 2) & (size - 2)
    return at


@inline
def mark(keys: np.ndarray, start: int, end: int, tables: Tables) -> _Marked:
    wanted = min(_PLACES_PER_KEY * (end - start), len(tables.tags) - 1)
    shift, crowd = max(64 - leading_zeros(wanted), tables.least_shift), 0
    tags, displaced, overflow = (
        unchecked(tables.tags),
        unchecked(tables.displaced),
        unchecked(tables.overflow),
    )
    for slot in range(start, end):
        key = int64(keys[slot])
        if tags[_place(key, shift)]:
            tags[_place(key, shift)] |= _FLAG
            displaced[crowd], crowd = key, crowd + 1
        else:
            tags[_place(key, shift)] = (key >> shift) + 1
            unchecked(tables.tallies)[_place(key, shift)] = 0
    size = 4 << (64 - leading_zeros(crowd)) if crowd else 0
    for at in range(size):
        overflow[at] = 0
    for index in range(crowd):
        overflow[_find_in_overflow(int64(displaced[index]), size, tables)] = displaced[index] + 1
    return _Marked(shift, size)


@inline
def unmark(keys: np.ndarray, start: int, end: int, marked: _Marked, tables: Tables) -> None:
    for slot in range(start, end):
        unchecked(tables.tags)[_place(keys[slot], marked.shift)] = 0


@inline
def marked_lanes(lists: np.ndarray, start: int, marked: _Marked, tables: Tables) -> int:
    """Which of the eight keys from lists[start] on are marked."""
    matching, doubtful = match_lanes(lists, start, tables.tags, marked.shift)
    while doubtful:
        lane = trailing_zeros(doubtful)
        at = _find_in_overflow(int64(lists[start + lane]), marked.overflow_size, tables)
        matching |= int64(unchecked(tables.overflow)[at] != 0) << lane
        doubtful &= doubtful - 1
    return matching


@inline
def _tally_if_displaced(key: int, marked: _Marked, tables: Tables) -> int:
    """For a key whose place is flagged and holds another. Return 1 if it is marked, and otherwise 0."""
    overflow, at = unchecked(tables.overflow), _find_in_overflow(key, marked.overflow_size, tables)
    overflow[at + 1] += 1
    return int64(overflow[at] != 0)


@inline
def _tally_of(key: int, marked: _Marked, tables: Tables) -> int:
    place, tag = _place(key, marked.shift), (key >> marked.shift) + 1
    if marked.overflow_size and unchecked(tables.tags)[place] & _TAG_MASK != tag:
        return int64(unchecked(tables.overflow)[_find_in_overflow(key, marked.overflow_size, tables) + 1])
    return int64(unchecked(tables.tallies)[place])


@inline
def _scan_blocks(lists: np.ndarray, start: int, end: int, marked: _Marked, tables: Tables) -> int:
    found = 0
    while start < end:
        key, bits = int64(lists[start]), int64(lists[start + 1])
        matching, doubtful = match_block(tables.tags, _place(key, marked.shift), (key >> marked.shift) + 1)
        add_bits(tables.tallies, _place(key, marked.shift), matching & bits)
        found, doubtful, start = found + popcount(matching & bits), doubtful & bits, start + 2
        while doubtful:
            found += _tally_if_displaced(key + trailing_zeros(doubtful), marked, tables)
            doubtful &= doubtful - 1
    return found


@inline
def _scan_list(lists: np.ndarray, span: int, held: int, marked: _Marked, tables: Tables) -> tuple[int, int]:
    """Return how many of a list's keys are marked, and the new number of `held` hits."""
    start, found = span >> START_SHIFT, -held
    end = start + (span & LENGTH_MASK)
    if span & HAS_BLOCKS:
        singles = start + 1 + int64(lists[start])
        found, start = found + _scan_blocks(lists, start + 1, singles, marked, tables), singles
    while start < end:
        matching, doubtful = match_lanes(lists, start, tables.tags, marked.shift)
        matching &= lanes_before(start, end)
        copy_lanes(lists, start, LANE_ORDERS[np.uint64(matching)], tables.hits, held)
        while doubtful:
            at = start + trailing_zeros(doubtful)
            found += _tally_if_displaced(int64(lists[at]), marked, tables) if at < end else 0
            doubtful &= doubtful - 1
        held, start = held + popcount(matching), start + LANES
    return found + held, held


@inline
def _tally_hits(held: int, marked: _Marked, tables: Tables) -> None:
    for index in range(held):
        unchecked(tables.tallies)[_place(unchecked(tables.hits)[index], marked.shift)] += 1


@jit
def count_pivots(
    rows: tuple[int, int],
    offsets: np.ndarray,
    piece: Piece,
    counts: np.ndarray,
    orientation: Orientation,
    batch: Batch,
    tables: Tables,
    adds: bool,
) -> int:
    """As `direct.count_pivots`."""
    keys, count, lists = unchecked(piece.keys), unchecked(counts), unchecked(orientation.lists)
    slots, spans, row, nonzero = unchecked(batch.slots), unchecked(batch.spans), rows[0], 0
    while row < rows[1]:
        row, pivots = queue_pivots(rows, row, offsets, piece, orientation, batch)
        for index in range(pivots):
            _, start, end, first, last = pivot_in(batch, index)
            marked, held = mark(keys, start, end, tables), 0
            for queued in range(first, last):
                prefetch_list(lists, spans[queued + AHEAD])
                spans[queued], held = _scan_list(lists, spans[queued], held, marked, tables)
                if held >= _HITS:
                    _tally_hits(held, marked, tables)
                    held = 0
            _tally_hits(held, marked, tables)
            if adds:
                for queued in range(first, last):
                    count[slots[queued]] += spans[queued]
                for slot in range(start, end):
                    count[slot] += _tally_of(int64(keys[slot]), marked, tables)
            else:
                for queued in range(first, last):
                    slot = slots[queued]
                    common = count[slot] = spans[queued] + _tally_of(int64(keys[slot]), marked, tables)
                    nonzero += common > 0
            unmark(keys, start, end, marked, tables)
    return nonzero
