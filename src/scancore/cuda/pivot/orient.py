"""Orientation: the lists N+(u), sorted and laid end to end. They take half the room of the rows.

A vertex's *span* packs the start and the length of its list into one word, so one load finds it.
"""

from typing import NamedTuple

from scancore.cuda.language import WARP, Int32s, Int64s, cuda, device_function, int32, kernel
from scancore.cuda.pivot.entries import THREADS, first_row_holding, outranks, row_holding, warp_entries
from scancore.cuda.pivot.selection import Selection, record_votes, selected_before, selected_in_row
from scancore.cuda.rows import Row, Rows, degree_of, lower_bound
from scancore.cuda.warp import grid_thread, has_bit

_LENGTH_BITS = 24  # a list of length n takes n^2 / 2 edges, so the 39 bits of the start run out first


class Lists(NamedTuple):
    """The lists of the vertices [first, last). `ids` starts at the place `origin`."""

    spans: Int64s
    ids: Int32s
    first: int
    last: int
    origin: int


@device_function
def list_of(lists: Lists, u: int) -> tuple[int, int]:
    """Where N+(u) starts in `ids`, and its length."""
    span = lists.spans[u - lists.first]
    return (span >> _LENGTH_BITS) - lists.origin, int32(span & ((1 << _LENGTH_BITS) - 1))


@device_function
def positions_in_pass(row: Row, lists: Lists) -> tuple[int, int]:
    """The positions [start, end) in a row of the neighbours whose lists are on the device."""
    start = 0 if row.ids[0] >= lists.first else lower_bound(row.ids, 0, row.length, lists.first)
    if row.ids[row.length - 1] < lists.last:
        return start, row.length
    return start, lower_bound(row.ids, start, row.length, lists.last)


@kernel(threads=THREADS)
def select_higher(rows: Rows, higher: Selection) -> None:
    start, end = warp_entries(rows)
    u, in_group = first_row_holding(rows, start), int32(0)
    for first_entry in range(start, end, WARP):
        entry, is_higher = first_entry + cuda.laneid, False
        if entry < end:
            u, v = row_holding(rows, entry, u), rows.neighbours[entry]
            is_higher = outranks(v, degree_of(rows, v), u, degree_of(rows, u))
        in_group = record_votes(higher, first_entry, is_higher, in_group)


@kernel(threads=THREADS)
def write_lists(rows: Rows, higher: Selection, ids: Int32s) -> None:
    start, end = warp_entries(rows)
    for entry in range(start + cuda.laneid, end, WARP):
        if has_bit(higher.votes, entry):
            ids[selected_before(higher, entry)] = rows.neighbours[entry]


@kernel(threads=THREADS)
def write_spans(rows: Rows, higher: Selection, origin: int, spans: Int64s) -> None:
    u = rows.first + grid_thread()
    if u < rows.last:
        start, end = selected_in_row(higher, rows, u)
        spans[u - rows.first] = (origin + start) << _LENGTH_BITS | (end - start)
