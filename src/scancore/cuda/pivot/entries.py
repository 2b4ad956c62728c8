"""For kernels with a thread for each CSR entry, which hubs and leaves then keep equally busy."""

from scancore.cuda.language import ALL_LANES, WARP, Int32s, cuda, device_function, int32
from scancore.cuda.rows import Rows, gallop, lower_bound
from scancore.cuda.warp import atomic_add, grid_thread, votes_between

THREADS = 128
_WARP_ENTRIES = 16 * WARP


def blocks_for(entries: int) -> int:
    return entries // (THREADS // WARP * _WARP_ENTRIES) + 1


@device_function
def outranks(one: int, its_degree: int, other: int, other_degree: int) -> bool:
    return its_degree > other_degree or (its_degree == other_degree and one < other)


@device_function
def warp_entries(rows: Rows) -> tuple[int, int, int]:
    """The row of this warp's first slot, and the slots [start, end) that it takes, 32 at a time."""
    start = rows.base + grid_thread() // WARP * _WARP_ENTRIES
    row = lower_bound(rows.offsets, rows.first + 1, rows.last, start + 1) - 1
    return row, start, min(start + _WARP_ENTRIES, rows.offsets[rows.last])


@device_function
def row_holding(rows: Rows, slot: int, from_row: int) -> int:
    return gallop(rows.offsets, from_row + 1, rows.last, slot + 1) - 1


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
