"""The inner loop: a warp scans the lists N+(u) of up to 32 neighbours u of a pivot.

The lists are laid end to end and the lanes stride over the whole, so that every lane has a wedge
(pivot, u, w) to test however short or uneven the lists are. A lane loads four w before it tests the first.
"""

from typing import NamedTuple

from scancore.cuda.language import ALL_LANES, WARP, Int32s, cuda, device_function, int32, pointer_to
from scancore.cuda.pivot.orient import Lists, list_of
from scancore.cuda.pivot.similarity import is_open
from scancore.cuda.pivot.table import Table, credit
from scancore.cuda.rows import Rows, gallop, lower_bound, row_start
from scancore.cuda.warp import atomic_add, votes_between, warp_running_sum
from scancore.kernel.rank import NOT_OWNED

BATCH_WORDS = 4 * WARP  # of shared memory for each warp
PAST_EVERY_ID = 2**31 - 1


class Pivot(NamedTuple):
    neighbours: Int32s
    counts: Int32s
    low: int  # its table holds the keys in [low, high)
    high: int


class Batch(NamedTuple):
    """A warp's shared memory, with an element for each list that is not empty."""

    ends: Int32s  # among the wedges
    shifts_low: Int32s  # a wedge's w is ids[shift + wedge]; the shift takes two words
    shifts_high: Int32s
    closed: Int32s  # wedges that proved to be triangles


class Cursor(NamedTuple):
    """The list that a lane has reached."""

    number: int
    end: int
    shift: int


class Hits(NamedTuple):
    """A lane's triangles in one list, which it has not yet added to the batch."""

    number: int
    closed: int


@device_function
def pivot_at(rows: Rows, counts: Int32s, vertex: int, low: int, high: int) -> Pivot:
    start = row_start(rows, vertex)
    return Pivot(pointer_to(rows.neighbours, start), pointer_to(counts, start), low, high)


@device_function
def scan_lists(lists: Lists, pivot: Pivot, position: int, end: int, table: Table, words: Int32s) -> None:
    """Credit the triangles through the neighbour at each lane's position in the row, up to `end`."""
    start, length = 0, int32(0)
    if position < end and pivot.counts[position] != NOT_OWNED:
        start, length = _part_to_scan(lists, pivot, pivot.neighbours[position])
    busy_lanes = cuda.ballot_sync(ALL_LANES, length > 0)
    if busy_lanes == 0:
        return
    lane = cuda.laneid
    batch = Batch(words, pointer_to(words, WARP), pointer_to(words, 2 * WARP), pointer_to(words, 3 * WARP))
    own, wedges_so_far = votes_between(busy_lanes, 0, lane), warp_running_sum(length, lane)
    wedges = cuda.shfl_sync(ALL_LANES, wedges_so_far, WARP - 1)
    cuda.syncwarp()
    if length > 0:
        shift = start - (wedges_so_far - length)
        batch.ends[own], batch.closed[own] = wedges_so_far, 0
        batch.shifts_low[own], batch.shifts_high[own] = int32(shift), int32(shift >> 32)
    cuda.syncwarp()
    _close_wedges(lists.ids, batch, wedges, table)
    cuda.syncwarp()
    closed = batch.closed[own] if length > 0 else int32(0)
    if (
        closed > 0
        and is_open(pivot.counts[position])
        and not credit(table, pivot.neighbours[position], closed)
    ):
        atomic_add(pivot.counts, position, closed)  # u is a key of another tile


@device_function
def _part_to_scan(lists: Lists, pivot: Pivot, u: int) -> tuple[int, int]:
    """The start and length of the part of N+(u) that can be in the table."""
    start, length = list_of(lists, u)
    if length < 2:  # it holds only the pivot
        return start, int32(0)
    end = start + length
    if pivot.low > 0:
        start = lower_bound(lists.ids, start, end, pivot.low)
    if pivot.high < PAST_EVERY_ID:
        end = gallop(lists.ids, start, end, pivot.high)
    return start, int32(end - start)


@device_function
def _close_wedges(ids: Int32s, batch: Batch, wedges: int, table: Table) -> None:
    wedge, cursor, hits = int32(cuda.laneid), Cursor(int32(-1), int32(0), 0), Hits(int32(0), int32(0))
    while wedge < wedges:
        first, first_end = _load(ids, batch, wedges, cursor, wedge)
        second, second_end = _load(ids, batch, wedges, first, int32(wedge + WARP))
        third, third_end = _load(ids, batch, wedges, second, int32(wedge + 2 * WARP))
        cursor, fourth_end = _load(ids, batch, wedges, third, int32(wedge + 3 * WARP))
        hits = _test(table, batch, hits, first.number, first_end)
        hits = _test(table, batch, hits, second.number, second_end)
        hits = _test(table, batch, hits, third.number, third_end)
        hits = _test(table, batch, hits, cursor.number, fourth_end)
        wedge = int32(wedge + 4 * WARP)
    if hits.closed > 0:
        atomic_add(batch.closed, hits.number, hits.closed)


@device_function
def _load(ids: Int32s, batch: Batch, wedges: int, cursor: Cursor, wedge: int) -> tuple[Cursor, int]:
    """Move on to a wedge, and load its far end w."""
    if wedge >= wedges:
        return cursor, int32(PAST_EVERY_ID)
    number, end, shift = cursor
    if wedge >= end:
        while wedge >= end:
            number = int32(number + 1)
            end = batch.ends[number]
        shift = (batch.shifts_high[number] << 32) | (batch.shifts_low[number] & 0xFFFFFFFF)
    return Cursor(number, end, shift), ids[shift + wedge]


@device_function
def _test(table: Table, batch: Batch, hits: Hits, number: int, w: int) -> Hits:
    if w == PAST_EVERY_ID or not credit(table, w, 1):
        return hits
    if number == hits.number:
        return Hits(number, int32(hits.closed + 1))
    if hits.closed > 0:
        atomic_add(batch.closed, hits.number, hits.closed)
    return Hits(number, int32(1))
