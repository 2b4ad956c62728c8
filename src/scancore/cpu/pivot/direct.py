"""Counting with tables that have a place for every key. It is quickest while those in use stay in cache."""

from typing import NamedTuple

import numpy as np

from scancore.cpu.pivot.batch import AHEAD, LINE, Batch, pivot_in, prefetch_list, queue_pivots
from scancore.cpu.pivot.orientation import HAS_BLOCKS, IS_NARROW, LENGTH_MASK, START_SHIFT, Orientation
from scancore.cpu.pivot.ranking import GROUP, Piece
from scancore.cpu.vectors import BLOCK, add_bits, aligned_zeros, nonzero_bytes
from scancore.support.jit import inline, int64, jit, popcount, prefetch, unchecked


class Tables(NamedTuple):
    marks: np.ndarray  # uint8: 1 for each neighbour of the pivot; all zero between pivots
    tallies: np.ndarray  # times that a key turned up. Unmarked keys are tallied too, which spares a test

    @classmethod
    def allocate(cls, keys: int, largest_degree: int, tally_type: type) -> "Tables":
        return cls(aligned_zeros(keys + BLOCK, np.uint8), aligned_zeros(keys + BLOCK, tally_type))


@inline
def _scan_singles(lists: np.ndarray, start: int, end: int, tables: Tables) -> int:
    found = 0
    while start < end:
        marked = 0
        for lane in range(GROUP):
            key = lists[start + lane]
            marked += unchecked(tables.marks)[key]
            unchecked(tables.tallies)[key] += 1
        found, start = found + int64(np.uint8(marked)), start + GROUP  # bytes add without being widened
    return found


@inline
def _scan_list(lists: np.ndarray, narrow_lists: np.ndarray, span: int, tables: Tables) -> int:
    """Tally a list's keys, and return how many of them are marked."""
    start, found = span >> START_SHIFT, 0
    end = start + (span & LENGTH_MASK)
    if span & HAS_BLOCKS:
        singles, start = start + 1 + int64(lists[start]), start + 1
        while start < singles:
            key, bits = lists[start], lists[start + 1]
            add_bits(tables.tallies, key, bits)
            found, start = found + popcount(nonzero_bytes(tables.marks, key) & bits), start + 2
    if span & IS_NARROW:
        return found + _scan_singles(narrow_lists, 2 * start, 2 * end, tables)
    return found + _scan_singles(lists, start, end, tables)


@inline
def _prefetch(lists: np.ndarray, span: int) -> None:
    """A list that is not packed is mostly short, and a loop over its lines would be mispredicted."""
    if span & (HAS_BLOCKS | IS_NARROW):
        prefetch_list(lists, span)
    else:
        prefetch(lists, span >> START_SHIFT)
        prefetch(lists, (span >> START_SHIFT) + LINE)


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
    """Count at the piece's pivots, and return how many of their counts are not zero.

    `counts` is aligned with the piece. Its entries for neighbours that outrank the pivot are left alone.
    With `adds`, only some of the lists are at hand. What they give is added, and those entries are spoilt.
    """
    keys, count, lists = unchecked(piece.keys), unchecked(counts), unchecked(orientation.lists)
    marks, tallies = unchecked(tables.marks), unchecked(tables.tallies)
    slots, spans, row, nonzero = unchecked(batch.slots), unchecked(batch.spans), rows[0], 0
    narrow_lists = unchecked(orientation.lists.view(np.uint16))
    while row < rows[1]:
        row, pivots = queue_pivots(rows, row, offsets, piece, orientation, batch)
        for index in range(pivots):
            _, start, end, first, last = pivot_in(batch, index)
            for slot in range(start, end):
                key = keys[slot]
                marks[key], tallies[key] = 1, 0
            for queued in range(first, last):
                _prefetch(lists, spans[queued + AHEAD])
                spans[queued] = _scan_list(lists, narrow_lists, spans[queued], tables)
            if adds:
                for queued in range(first, last):
                    count[slots[queued]] += spans[queued]
                for slot in range(start, end):
                    count[slot] += tallies[keys[slot]]
            else:
                for queued in range(first, last):
                    common = count[slots[queued]] = spans[queued] + int64(tallies[keys[slots[queued]]])
                    nonzero += common > 0
            for slot in range(start, end):
                marks[keys[slot]] = 0
    return nonzero
