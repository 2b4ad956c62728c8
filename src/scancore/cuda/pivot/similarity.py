"""Which edges need counting, and which of them are similar.

`open_edges` gives each entry of a piece's counts its first value. An *open* entry starts at 0 and is counted.
The others keep one of the negative values below.

Degrees decide an edge when even no common neighbour makes it similar, or when even all of the shorter row
does not. Either way, they decide a pivot's edges to its lowest neighbours. So an open edge (y, u) needs
nothing from a decided neighbour but its list: all of N+(u) outranks u. A pivot's *keys* are its other
neighbours.
"""

from typing import NamedTuple

from scancore.cuda.language import (
    ALL_LANES,
    WARP,
    Flags,
    Int32s,
    cuda,
    device_function,
    int32,
    kernel,
    uint64,
)
from scancore.cuda.pivot.entries import (
    THREADS,
    first_row,
    lane_entries,
    outranks,
    row_holding,
    tally_in_row,
    warp_entries,
)
from scancore.cuda.pivot.selection import Selection, record_votes, selected_before
from scancore.cuda.primitives import Rows, atomic_add, degree_of, grid_thread, has_bit, row_start
from scancore.kernel.rank import NOT_OWNED

SIMILAR, DISSIMILAR = NOT_OWNED - 1, NOT_OWNED - 2


class Threshold(NamedTuple):
    """The rule of `kernel.rule`: eps squared, and mu."""

    numerator: int
    denominator: int
    mu: int


COUNT_EVERY_EDGE = Threshold(0, 0, 0)


@device_function
def is_open(count: int) -> bool:
    return count >= 0


@device_function
def is_key(count: int) -> bool:
    return count >= NOT_OWNED


@kernel(threads=THREADS)
def open_edges(rows: Rows, rule: Threshold, counts: Int32s, keys: Selection, has_open: Int32s) -> None:
    """`has_open` has a word for each row, zero at first."""
    start, end = warp_entries(rows)
    pivot, in_group = first_row(rows), int32(0)
    for first_entry in range(start, end, WARP):
        entry, count = first_entry + cuda.laneid, DISSIMILAR
        if entry < end:
            pivot = row_holding(rows, entry, pivot)
            count = counts[entry] = _first_count(rows, rule, pivot, rows.neighbours[entry])
            if is_open(count):
                has_open[pivot - rows.first] = 1
        in_group = record_votes(keys, first_entry, is_key(count), in_group)


@kernel(threads=THREADS)
def list_keys(rows: Rows, keys: Selection, key_entries: Int32s) -> None:
    for entry in lane_entries(rows):
        if has_bit(keys.votes, entry):
            key_entries[selected_before(keys, entry)] = entry


@kernel(threads=THREADS)
def tally_similar(rows: Rows, counts: Int32s, rule: Threshold, tallies: Int32s, marks: Int32s) -> None:
    """Mark each similar edge at its pivot, and tally it at both ends. Past mu, a tally may stop."""
    start, end = warp_entries(rows)
    pivot = first_row(rows)
    for first_entry in range(start, end, WARP):
        entry = first_entry + cuda.laneid
        pivot = row_holding(rows, min(entry, end - 1), pivot)
        degree, count = degree_of(rows, pivot), counts[entry] if entry < end else DISSIMILAR
        similar = count == SIMILAR
        if count > 0:  # had no common neighbour been enough, the edge would not be open
            similar = is_similar(count, degree, degree_of(rows, rows.neighbours[entry]), rule)
        if similar and tallies[rows.neighbours[entry]] < rule.mu:
            atomic_add(tallies, rows.neighbours[entry], 1)
        tally_in_row(tallies, pivot, similar, entry - row_start(rows, pivot), degree)
        marks[first_entry >> 5] = cuda.ballot_sync(ALL_LANES, similar)


@kernel(threads=THREADS)
def add_tallies(tallies: Int32s, first: int, others: Int32s, length: int) -> None:
    if grid_thread() < length:
        tallies[first + grid_thread()] += others[grid_thread()]


@kernel(threads=THREADS)
def flag_cores(tallies: Int32s, vertices: int, mu: int, cores: Flags) -> None:
    vertex = grid_thread()
    if vertex < vertices:
        cores[vertex] = tallies[vertex] >= mu


@device_function
def is_similar(common: int, degree_u: int, degree_v: int, rule: Threshold) -> bool:
    """The comparison of `kernel.rule`, whose two sides take 128 bits."""
    shared, sizes = uint64((common + 2) * (common + 2)), uint64((degree_u + 1) * (degree_v + 1))
    numerator, denominator = uint64(rule.numerator), uint64(rule.denominator)
    left, right = cuda.libdevice.umul64hi(shared, denominator), cuda.libdevice.umul64hi(sizes, numerator)
    if left == right:
        return uint64(shared * denominator) >= uint64(sizes * numerator)
    return left > right


@device_function
def _first_count(rows: Rows, rule: Threshold, pivot: int, u: int) -> int:
    degree, degree_u = degree_of(rows, pivot), degree_of(rows, u)
    if not outranks(pivot, degree, u, degree_u):
        return NOT_OWNED
    if rule.mu == 0:
        return 0
    if is_similar(0, degree, degree_u, rule):
        return SIMILAR
    return 0 if is_similar(degree_u - 1, degree, degree_u, rule) else DISSIMILAR
