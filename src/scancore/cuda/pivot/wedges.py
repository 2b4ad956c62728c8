"""The inner loop: a warp scans the lists N+(u) of up to 32 neighbours u of a pivot.

The lists are laid end to end and the lanes stride over the whole, so that every lane has a wedge
(pivot, u, w) to test however short or uneven the lists are.
"""

from typing import NamedTuple

from scancore.cuda.language import ALL_LANES, WARP, Int32s, cuda, device_function, int32, pointer_to
from scancore.cuda.pivot.entries import outranks
from scancore.cuda.pivot.orient import list_header
from scancore.cuda.pivot.table import Table, find
from scancore.cuda.rows import Row, Rows, degree_of
from scancore.cuda.warp import atomic_add, votes_between, warp_running_sum

BATCH_WORDS = 4 * WARP  # of shared memory for each warp


class Oriented(NamedTuple):
    """The rows of a pass, with their lists N+."""

    rows: Rows
    higher: Int32s


class Batch(NamedTuple):
    """A warp's shared memory, with an element for each list that is not empty."""

    ends: Int32s  # among the wedges
    shifts_low: Int32s  # a wedge's w is higher[shift + wedge]; the shift takes two words
    shifts_high: Int32s
    closed: Int32s  # wedges that proved to be triangles


@device_function
def owned_in_pass(target: Rows, pivot: int, degree: int, u: int) -> bool:
    return target.first <= u < target.last and outranks(pivot, degree, u, degree_of(target, u))


@device_function
def scan_lists(target: Oriented, pivot: int, row: Row, position: int, table: Table, words: Int32s) -> None:
    """Credit the triangles through the neighbour at each lane's position in the row, if there is one."""
    u, header, length = int32(0), 0, int32(0)
    if position < row.length:
        u = row.ids[position]
        if owned_in_pass(target.rows, pivot, row.length, u):
            header = list_header(target.rows, u)
            length = target.higher[header]
    # A list of one holds only the pivot.
    length = length if length > 1 else int32(0)
    busy_lanes = cuda.ballot_sync(ALL_LANES, length > 0)
    if busy_lanes == 0:
        return
    lane = cuda.laneid
    batch = Batch(words, pointer_to(words, WARP), pointer_to(words, 2 * WARP), pointer_to(words, 3 * WARP))
    own, end = votes_between(busy_lanes, 0, lane), warp_running_sum(length, lane)
    wedges = cuda.shfl_sync(ALL_LANES, end, WARP - 1)
    cuda.syncwarp()
    if length > 0:
        shift = header + 1 - (end - length)
        batch.ends[own], batch.closed[own] = end, 0
        batch.shifts_low[own], batch.shifts_high[own] = int32(shift), int32(shift >> 32)
    cuda.syncwarp()
    _close_wedges(target.higher, batch, wedges, table)
    cuda.syncwarp()
    if length > 0 and batch.closed[own] > 0:
        atomic_add(table.credits, find(table, u)[0], batch.closed[own])


@device_function
def _close_wedges(higher: Int32s, batch: Batch, wedges: int, table: Table) -> None:
    wedge, current = int32(cuda.laneid), int32(-1)
    end, shift, closed = int32(0), 0, int32(0)
    while wedge < wedges:
        if wedge >= end:
            if closed > 0:
                atomic_add(batch.closed, current, closed)
            while wedge >= end:
                current = int32(current + 1)
                end = batch.ends[current]
            shift = (batch.shifts_high[current] << 32) | (batch.shifts_low[current] & 0xFFFFFFFF)
            closed = int32(0)
        place, is_neighbour = find(table, higher[shift + wedge])
        if is_neighbour:
            atomic_add(table.credits, place, 1)
            closed = int32(closed + 1)
        wedge = int32(wedge + WARP)
    if closed > 0:
        atomic_add(batch.closed, current, closed)
