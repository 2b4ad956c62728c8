"""List an edge's triangles, as the numbers of their other two edges. Those may be gone already."""

import numpy as np

from scancore.analysis.truss.rows import Rows
from scancore.cpu.mirror import lower_bound
from scancore.cpu.vectors import LANE_ORDERS, LANES, copy_lanes, equal_masks
from scancore.support.intrinsics import popcount, unchecked
from scancore.support.jit import inline, int64

Span = tuple[int, int]  # of a row's entries


@inline
def by_merging(rows: Rows, long: Span, short: Span, of_long: np.ndarray, of_short: np.ndarray) -> int:
    """A vector of each row at a time. Both rows are sorted, so their matches come in the same order."""
    neighbour, left, right, found = unchecked(rows.neighbours), long[0], short[0], 0
    while left < long[1] and right < short[1]:
        left_lanes, right_lanes = equal_masks(rows.neighbours, left, long[1], right, short[1])
        copy_lanes(rows.edges, left, LANE_ORDERS[left_lanes], of_long, found)
        copy_lanes(rows.edges, right, LANE_ORDERS[right_lanes], of_short, found)
        found += popcount(left_lanes)
        left_last, right_last = (
            neighbour[min(left + LANES, long[1]) - 1],
            neighbour[min(right + LANES, short[1]) - 1],
        )
        left, right = left + LANES * (left_last <= right_last), right + LANES * (right_last <= left_last)
    return found


@inline
def by_searching(rows: Rows, long: Span, short: Span, of_long: np.ndarray, of_short: np.ndarray) -> int:
    neighbour, found = unchecked(rows.neighbours), 0
    for slot in range(short[0], short[1]):
        place = lower_bound(rows.neighbours, long[0], long[1] - 1, neighbour[slot])
        unchecked(of_long)[found] = unchecked(rows.edges)[place]
        unchecked(of_short)[found] = unchecked(rows.edges)[slot]
        found += neighbour[place] == neighbour[slot]
    return found


@inline
def by_table(rows: Rows, table: np.ndarray, short: Span, of_long: np.ndarray, of_short: np.ndarray) -> int:
    """`table` holds, for each neighbour of the long row's vertex, the number of its edge plus one."""
    found = 0
    for slot in range(short[0], short[1]):
        marked = int64(unchecked(table)[unchecked(rows.neighbours)[slot]])
        unchecked(of_long)[found] = marked - 1
        unchecked(of_short)[found] = unchecked(rows.edges)[slot]
        found += marked != 0
    return found
