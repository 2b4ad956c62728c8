"""For kernels with a thread for each CSR entry, which hubs and leaves then keep equally busy.

Entries are numbered from the start of the piece of rows that a kernel is given.
"""

from scancore.cuda.language import ALL_LANES, WARP, Int32s, cuda, device_function, int32
from scancore.cuda.primitives import (
    Rows,
    atomic_add,
    gallop,
    grid_thread,
    lower_bound,
    row_start,
    votes_between,
)

THREADS = 128
GROUP_BITS = 9
GROUP = 1 << GROUP_BITS  # the entries that one warp takes


def blocks_for(entries: int) -> int:
    return entries // (THREADS // WARP * GROUP) + 1


@device_function
def outranks(one: int, its_degree: int, other: int, other_degree: int) -> bool:
    return its_degree > other_degree or (its_degree == other_degree and one < other)


@device_function
def warp_entries(rows: Rows) -> tuple[int, int]:
    """The entries [start, end) that this warp takes, 32 at a time."""
    start = grid_thread() // WARP * GROUP
    return start, min(start + GROUP, row_start(rows, rows.last))


@device_function
def lane_entries(rows: Rows) -> range:
    """Those of them that this lane takes."""
    start, end = warp_entries(rows)
    return range(start + cuda.laneid, end, WARP)


@device_function
def first_row(rows: Rows) -> int:
    """The row that holds this warp's first entry."""
    start, _ = warp_entries(rows)
    return lower_bound(rows.offsets, rows.first + 1, rows.last, rows.base + start + 1) - 1


@device_function
def row_holding(rows: Rows, entry: int, from_row: int) -> int:
    return gallop(rows.offsets, from_row + 1, rows.last, rows.base + entry + 1) - 1


@device_function
def tally_in_row(tallies: Int32s, index: int, vote: bool, position: int, degree: int) -> int:
    """Add this lane's vote to its row's tally, and return how many votes came before it.

    Lanes hold consecutive entries, so those of a row are side by side and share one atomic addition.
    """
    lane = cuda.laneid
    votes, leader, before = cuda.ballot_sync(ALL_LANES, vote), max(lane - position, 0), int32(0)
    if lane == leader:
        in_row = votes_between(votes, lane, lane + degree - position)
        if in_row > 0:
            before = atomic_add(tallies, index, in_row)
    return cuda.shfl_sync(ALL_LANES, before, leader) + votes_between(votes, leader, lane)


@device_function
def tally_in_warp(tally: Int32s, vote: bool) -> int:
    """The same for a single tally."""
    return tally_in_row(tally, 0, vote, cuda.laneid, WARP)
