"""Stream compaction: select some entries of a piece, and number them in order.

One kernel records a vote for each entry, and `sum_groups` turns the warps' totals into a prefix sum. Any
later kernel can then tell how many selected entries come before a given one.
"""

from typing import NamedTuple

from scancore.cuda.language import ALL_LANES, Int32s, cuda, device_function, int32, kernel
from scancore.cuda.pivot.entries import GROUP_BITS, THREADS
from scancore.cuda.primitives import Rows, row_start, votes_between


class Selection(NamedTuple):
    votes: Int32s  # a bit for each entry
    before_word: Int32s  # for each word of votes, those before it in its group
    before_group: Int32s  # and after the last group, the total


def words_for(entries: int) -> int:
    return (entries + 31) >> 5


def groups_for(entries: int) -> int:
    return -(-entries >> GROUP_BITS)


@device_function
def record_votes(selection: Selection, first_entry: int, vote: bool, in_group: int) -> int:
    """Record the votes of 32 entries. `in_group` counts the warp's earlier ones, and is returned updated."""
    votes = cuda.ballot_sync(ALL_LANES, vote)
    total = int32(in_group + cuda.popc(int32(votes)))
    selection.votes[first_entry >> 5], selection.before_word[first_entry >> 5] = votes, in_group
    selection.before_group[first_entry >> GROUP_BITS] = total
    return total


@kernel(threads=THREADS)
def sum_groups(before_group: Int32s, groups: int) -> None:
    """One block replaces each group's votes by those of all the groups before it."""
    sums, thread, each = cuda.shared.array(THREADS, int32), cuda.threadIdx.x, groups // THREADS + 1
    start, end, total = thread * each, min(thread * each + each, groups), 0
    for group in range(start, end):
        total += before_group[group]
    sums[thread] = total
    cuda.syncthreads()
    if start <= groups:
        total = 0
        for earlier in range(thread):
            total += sums[earlier]
        for group in range(start, end):
            before_group[group], total = total, total + before_group[group]
        if groups < start + each:
            before_group[groups] = total


@device_function
def selected_before(selection: Selection, entry: int) -> int:
    if entry == 0:
        return 0
    previous = entry - 1  # `entry` may be one past the end
    in_word = votes_between(selection.votes[previous >> 5], 0, (previous & 31) + 1)
    return selection.before_group[previous >> GROUP_BITS] + selection.before_word[previous >> 5] + in_word


@device_function
def selected_in_row(selection: Selection, rows: Rows, vertex: int) -> tuple[int, int]:
    """The numbers [first, last) of the selected entries of a vertex's row."""
    start, end = row_start(rows, vertex), row_start(rows, vertex + 1)
    return selected_before(selection, start), selected_before(selection, end)
