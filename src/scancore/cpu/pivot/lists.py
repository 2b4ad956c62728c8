"""The inner loops of cpu-pivot, over the oriented lists.

On entry `counts` holds the rank of each neighbour. On exit it holds the count where the neighbour ranks lower
than the row's own vertex, and `unowned` elsewhere.
"""

from typing import NamedTuple

import numpy as np

from scancore.cpu.pivot.orientation import LENGTH_BITS, LENGTH_MASK, READ_AHEAD, Orientation
from scancore.cpu.vectors import LANE_ORDERS, add_bits, copy_lanes
from scancore.graph.csr import Share
from scancore.support.intrinsics import leading_zeros, popcount, prefetch, unchecked
from scancore.support.jit import inline, int64, jit

TALLY_LIMIT = 1 << 16  # only a vertex of at least this degree can overflow a 16-bit tally

_BATCH = 4096  # lists queued together, so that prefetching runs on across small pivots
_AHEAD = 10
_CANDIDATES = 1024
_SMALLEST_FILTER = 1 << 14
_LINE = 16  # list elements in a cache line


class Scratch(NamedTuple):
    """One thread's memory. The first four tables are indexed by rank, and all zero between pivots."""

    marks: np.ndarray  # a bit for each neighbour of the pivot
    bloom: np.ndarray  # the marks as a Bloom filter, small enough to stay in cache
    tally: np.ndarray  # times that a marked vertex turned up
    hub_tally: np.ndarray  # what was moved out of `tally` before it could overflow
    queue: np.ndarray  # the entries of lower-ranked neighbours, pivot after pivot
    queue_ends: np.ndarray  # for each pivot of the batch
    queued_spans: np.ndarray  # where their lists are
    found: np.ndarray  # for each queued list, its marked members
    candidates: np.ndarray  # singles that passed the filter
    candidate_ends: np.ndarray  # for each queued list

    @classmethod
    def allocate(cls, vertices: int, largest_degree: int, hubs: int) -> "Scratch":
        queue_size = _BATCH + largest_degree + _AHEAD
        tally = np.zeros(vertices + 64, np.uint16)
        return cls(
            marks=np.zeros(vertices // 32 + 1, np.uint32),
            bloom=np.zeros(1 << vertices.bit_length(), np.uint8),
            tally=tally[-tally.ctypes.data % 64 // 2 :],  # a block's 32 counters in one cache line
            hub_tally=np.zeros(hubs, np.int32),
            queue=np.zeros(queue_size, np.int64),
            queue_ends=np.zeros(_BATCH, np.int64),
            queued_spans=np.zeros(queue_size, np.int64),
            found=np.zeros(queue_size, np.int32),
            candidates=np.zeros(_CANDIDATES + largest_degree + READ_AHEAD, np.uint32),
            candidate_ends=np.zeros(queue_size, np.int32),
        )


@inline
def _prefetch_list(lists: np.ndarray, span: int) -> None:
    start = span >> LENGTH_BITS
    end = start + ((span & LENGTH_MASK) + 6 & -8)  # the last element that a vector load reaches
    prefetch(lists, end)
    for line in range(3):
        prefetch(lists, min(start + line * _LINE, end))
    start += 3 * _LINE
    while start < end:
        prefetch(lists, start)
        prefetch(lists, start + _LINE)
        start += 2 * _LINE


@inline
def _scan_blocks(lists: np.ndarray, start: int, end: int, scratch: Scratch) -> int:
    marks, found = unchecked(scratch.marks), 0
    while start < end:
        word = int64(lists[start])
        bits = np.uint32(marks[word] & lists[start + 1])
        found += popcount(bits)
        add_bits(scratch.tally, 32 * word, bits)
        start += 2
    return found


@inline
def _filter_singles(lists: np.ndarray, start: int, end: int, fold: int, scratch: Scratch, held: int) -> int:
    """Append the singles that pass the filter to the `held` candidates, eight at a time without a branch."""
    bloom = unchecked(scratch.bloom)
    while start < end:
        passed = 0
        for lane in range(8):
            passed = 2 * passed + bloom[lists[start + 7 - lane] & fold]
        passed &= (1 << min(end - start, 8)) - 1
        copy_lanes(lists, start, LANE_ORDERS[np.uint64(passed)], scratch.candidates, held)
        held += popcount(passed)
        start += 8
    return held


@inline
def _verify_candidates(first: int, last: int, held: int, scratch: Scratch) -> int:
    """Credit the candidates that really are marked to the queued lists first to last."""
    marks, tally, found = unchecked(scratch.marks), unchecked(scratch.tally), unchecked(scratch.found)
    candidates, candidate_ends = unchecked(scratch.candidates), unchecked(scratch.candidate_ends)
    total = 0
    for index in range(held):
        rank = candidates[index]
        marked = int64(marks[rank >> 5] >> (rank & 31)) & 1
        tally[rank] += marked
        candidates[index] = total
        total += marked
    candidates[held], before = total, 0
    for queued in range(first, last):
        through = int64(candidates[candidate_ends[queued]])
        found[queued] += through - before
        before = through
    return total


@inline
def _scan_lists(first: int, last: int, fold: int, orientation: Orientation, scratch: Scratch) -> int:
    """Scan the queued lists first to last against the marks, and return how many marks they held."""
    lists, spans, found = (
        unchecked(orientation.lists),
        unchecked(scratch.queued_spans),
        unchecked(scratch.found),
    )
    total, held, settled = 0, 0, first
    for queued in range(first, last):
        _prefetch_list(lists, spans[queued + _AHEAD])
        span, in_blocks = spans[queued], 0
        if span & LENGTH_MASK:
            start = span >> LENGTH_BITS
            singles = start + 1 + int64(lists[start])
            in_blocks = _scan_blocks(lists, start + 1, singles, scratch)
            held = _filter_singles(lists, singles, start + (span & LENGTH_MASK), fold, scratch, held)
        found[queued], unchecked(scratch.candidate_ends)[queued] = in_blocks, held
        total += in_blocks
        if held >= _CANDIDATES or (held and queued + 1 == last):
            total += _verify_candidates(settled, queued + 1, held, scratch)
            held, settled = 0, queued + 1
    return total


@inline
def _spill_hub_tallies(scratch: Scratch) -> None:
    for rank in range(len(scratch.hub_tally)):
        scratch.hub_tally[rank] += scratch.tally[rank]
        scratch.tally[rank] = 0


@inline
def _add_tallies(first: int, last: int, counts: np.ndarray, scratch: Scratch) -> None:
    queue, found, tally = unchecked(scratch.queue), unchecked(scratch.found), unchecked(scratch.tally)
    for queued in range(first, last):
        found[queued] += tally[counts[queue[queued]]]
    if last - first >= TALLY_LIMIT:
        for queued in range(first, last):
            if counts[queue[queued]] < len(scratch.hub_tally):
                found[queued] += scratch.hub_tally[counts[queue[queued]]]
        for rank in range(len(scratch.hub_tally)):
            scratch.hub_tally[rank] = 0


@inline
def _mark(start: int, end: int, counts: np.ndarray, expect_hits: bool, scratch: Scratch) -> int:
    """Mark the ranks in counts[start:end]. Return the mask that folds a rank into the filter."""
    marks, bloom = unchecked(scratch.marks), unchecked(scratch.bloom)
    fold = (-1 << (64 - leading_zeros(32 * (end - start) | (_SMALLEST_FILTER - 1)))) ^ -1
    fold &= len(scratch.bloom) - 1
    for slot in range(start, end):
        rank = np.uint32(counts[slot])
        bloom[rank & fold] = 1
        marks[rank >> 5] |= 1 << (rank & 31)
        prefetch(scratch.tally, rank * expect_hits)
    return fold


@inline
def _unmark(start: int, end: int, counts: np.ndarray, fold: int, had_hits: bool, scratch: Scratch) -> None:
    marks, bloom, tally = (unchecked(scratch.marks), unchecked(scratch.bloom), unchecked(scratch.tally))
    for slot in range(start, end):
        rank = np.uint32(counts[slot])
        bloom[rank & fold], marks[rank >> 5], tally[rank * had_hits] = 0, 0, 0


@inline
def _queue_pivots(
    first: int, last: int, rows: Share, counts: np.ndarray, orientation: Orientation, scratch: Scratch
) -> int:
    """Queue the lower-ranked neighbours of a batch of pivots, and return the pivot after the batch."""
    offsets, neighbours = unchecked(rows.offsets), unchecked(rows.neighbours)
    queue, spans = unchecked(scratch.queue), unchecked(scratch.queued_spans)
    pivot, size = first, 0
    while pivot < min(last, first + _BATCH) and size < _BATCH:
        rank = unchecked(orientation.ranks)[pivot]
        for slot in range(offsets[pivot] - rows.base, offsets[pivot + 1] - rows.base):
            queue[size] = slot
            size += counts[slot] > rank
        unchecked(scratch.queue_ends)[pivot - first] = size
        pivot += 1
    for queued in range(size):  # in a loop this tight the cache misses overlap
        spans[queued] = unchecked(orientation.spans)[neighbours[queue[queued]]]
    return pivot


@jit
def count_pivots(
    first: int,
    last: int,
    rows: Share,
    entries: np.ndarray,
    unowned: int,
    orientation: Orientation,
    scratch: Scratch,
) -> int:
    """Count at the pivots first to last, and return how many of their counts are not zero."""
    offsets, counts = unchecked(rows.offsets), unchecked(entries)
    queue, found = unchecked(scratch.queue), unchecked(scratch.found)
    nonzero, had_hits = 0, False
    while first < last:
        batch_end = _queue_pivots(first, last, rows, counts, orientation, scratch)
        queue_start = 0
        for pivot in range(first, batch_end):
            start, end = offsets[pivot] - rows.base, offsets[pivot + 1] - rows.base
            queue_end = unchecked(scratch.queue_ends)[pivot - first]
            if queue_end > queue_start:
                fold, hits = _mark(start, end, counts, had_hits, scratch), 0
                for part in range(queue_start, queue_end, TALLY_LIMIT - 1):
                    if part > queue_start:
                        _spill_hub_tallies(scratch)
                    hits += _scan_lists(
                        part, min(part + TALLY_LIMIT - 1, queue_end), fold, orientation, scratch
                    )
                had_hits = hits > 0
                if had_hits:
                    _add_tallies(queue_start, queue_end, counts, scratch)
                _unmark(start, end, counts, fold, had_hits, scratch)
            for slot in range(start, end):
                counts[slot] = unowned
            for queued in range(queue_start, queue_end):
                counts[queue[queued]] = found[queued]
                nonzero += found[queued] > 0
            queue_start = queue_end
        first = batch_end
    return nonzero
