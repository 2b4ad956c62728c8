"""Remove a frontier's edges, and find the next frontier.

Only the edges whose support is at most `top`, a little above the level, are *watched*. So a level need not
scan all edges. Threads lower supports atomically, and report an edge when it reaches `top` or the level.
"""

from typing import NamedTuple

import numpy as np

from scancore.analysis.truss.rows import GONE, Rows
from scancore.cpu.forward import lower_bound
from scancore.cpu.vectors import LANE_ORDERS, LANES, copy_lanes, equal_masks
from scancore.support.jit import atomic_add, inline, int64, jit, popcount, prefetch, unchecked

_REPORTS, _WATCHED = range(2)
_BUFFERED = 512
_AHEAD = 6
_SKEW = 48  # beyond it, a binary search beats merging
_MOST_SMALL_ROUNDS = 1 << 12  # before returning to Python, which notices Ctrl-C
Span = tuple[int, int]  # of a row's entries


class State(NamedTuple):
    ends: np.ndarray
    support: np.ndarray
    staying: np.ndarray  # for each vertex, its edges that are neither gone nor in the frontier
    frontier: np.ndarray
    watched: np.ndarray
    reports: np.ndarray  # an edge that has reached the level, or ~edge for one that has reached `top`
    sizes: np.ndarray  # of the last two

    @classmethod
    def start(cls, rows: Rows, ends: np.ndarray, support: np.ndarray) -> "State":
        lists = (np.empty(times * len(ends) + 1, np.int32) for times in (1, 1, 2))
        return cls(ends, support, np.diff(rows.offsets).astype(np.int32), *lists, np.zeros(2, np.int64))  # type: ignore[call-arg]


class Scratch(NamedTuple):
    table: np.ndarray
    of_long: np.ndarray
    of_short: np.ndarray
    reports: np.ndarray

    @classmethod
    def allocate(cls, rows: Rows) -> "Scratch":
        room = int(np.diff(rows.offsets).max(initial=0)) + LANES
        lists = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(_BUFFERED + 2 * room, np.int32)
        return cls(np.zeros(len(rows.offsets), np.int32), *lists)


@jit
def list_watched(state: State, top: int) -> None:
    size = 0
    for edge in range(len(state.support)):
        unchecked(state.watched)[size] = edge
        size += int64(np.uint32(unchecked(state.support)[edge]) <= top)
    state.sizes[_WATCHED] = size


@inline
def _enter_frontier(state: State, size: int) -> None:
    """Mark the edges that have been listed there."""
    frontier = unchecked(state.frontier)
    for index in range(size):
        edge, ahead = frontier[index], frontier[min(index + 16, size - 1)]
        prefetch(state.support, ahead)
        prefetch(state.ends, ahead)
        unchecked(state.support)[edge] = ~unchecked(state.support)[edge]
        unchecked(state.staying)[unchecked(state.ends)[edge] >> 32] -= 1
        unchecked(state.staying)[unchecked(state.ends)[edge] & 0xFFFFFFFF] -= 1


@jit
def first_frontier(state: State, level: int) -> int:
    watched, size, kept = unchecked(state.watched), 0, 0
    for index in range(state.sizes[_WATCHED]):
        edge = watched[index]
        support = unchecked(state.support)[edge]
        watched[kept], unchecked(state.frontier)[size] = edge, edge
        kept, size = kept + (support > level), size + int64(np.uint32(support) <= level)
    _enter_frontier(state, size)
    state.sizes[_WATCHED] = kept
    return size


@jit
def next_frontier(state: State, size: int, level: int) -> int:
    for edge in state.frontier[:size]:
        unchecked(state.support)[edge] = GONE - level
    size, watched, reports = 0, state.sizes[_WATCHED], state.sizes[_REPORTS]
    for index in range(reports):
        report = unchecked(state.reports)[index]
        unchecked(state.frontier)[size], unchecked(state.watched)[watched] = report, ~report
        size, watched = size + (report >= 0), watched + (report < 0)
    _enter_frontier(state, size)
    state.sizes[_REPORTS], state.sizes[_WATCHED] = 0, watched
    return size


@jit
def peel_while_small(
    rows: Rows, state: State, scratch: Scratch, size: int, level: int, top: int, limit: int
) -> tuple[int, int]:
    """The size of the frontier at which it stopped, and the edges that it removed."""
    removed = 0
    for _ in range(_MOST_SMALL_ROUNDS):
        if not 0 < size < limit:
            break
        peel(rows, state, scratch, state.frontier[:size], level, top)
        size, removed = next_frontier(state, size, level), removed + size
    return size, removed


@jit
def peel(rows: Rows, state: State, scratch: Scratch, part: np.ndarray, level: int, top: int) -> None:
    offsets, ends, last = unchecked(rows.offsets), unchecked(state.ends), len(part) - 1
    marked, buffered, of_long, of_short = -1, 0, scratch.of_long, scratch.of_short
    for index in range(len(part)):
        _prefetch_ahead(rows, state, part, index)
        edge = int64(part[index])
        u, v = ends[edge] >> 32, ends[edge] & 0xFFFFFFFF
        if (
            unchecked(state.support)[edge] == ~0
            or not unchecked(state.staying)[u] | unchecked(state.staying)[v]
        ):
            continue  # it has no triangle with an edge that stays
        long, short = (offsets[u], offsets[u + 1]), (offsets[v], offsets[v + 1])
        skew = (long[1] - long[0]) // (short[1] - short[0])
        repaid_at = index + 1 + min(skew // 4, skew // 16 + 8)  # by the same pivot's next edges
        if u != marked and repaid_at <= last and ends[part[repaid_at]] >> 32 == u:
            _mark(rows, scratch.table, marked, False)
            _mark(rows, scratch.table, u, True)
            marked = u
        if u == marked:
            found = by_table(rows, scratch.table, short, of_long, of_short)
        elif skew >= _SKEW:
            found = by_searching(rows, long, short, of_long, of_short)
        else:
            found = by_merging(rows, long, short, of_long, of_short)
        buffered = _lower_supports(edge, found, state.support, scratch, buffered, level, top)
        if buffered >= _BUFFERED:
            buffered = _hand_in(scratch.reports, buffered, state)
    _hand_in(scratch.reports, buffered, state)
    _mark(rows, scratch.table, marked, False)


@inline
def _prefetch_ahead(rows: Rows, state: State, part: np.ndarray, index: int) -> None:
    ends, last = unchecked(state.ends), len(part) - 1
    prefetch(state.ends, unchecked(part)[min(index + 3 * _AHEAD, last)])
    prefetch(state.support, unchecked(part)[min(index + 3 * _AHEAD, last)])
    prefetch(rows.offsets, ends[unchecked(part)[min(index + 2 * _AHEAD, last)]] & 0xFFFFFFFF)
    pair = ends[unchecked(part)[min(index + _AHEAD, last)]]
    for vertex in (pair >> 32, pair & 0xFFFFFFFF):
        for line in (0, 16, 32):
            prefetch(rows.neighbours, unchecked(rows.offsets)[vertex] + line)
            prefetch(rows.edges, unchecked(rows.offsets)[vertex] + line)


@inline
def _mark(rows: Rows, table: np.ndarray, vertex: int, is_set: bool) -> None:
    if vertex >= 0:
        for slot in range(rows.offsets[vertex], rows.offsets[vertex + 1]):
            unchecked(table)[unchecked(rows.neighbours)[slot]] = (unchecked(rows.edges)[slot] + 1) * is_set


@inline
def _lower_supports(
    edge: int, found: int, support: np.ndarray, scratch: Scratch, buffered: int, level: int, top: int
) -> int:
    """Of a triangle's edges in the frontier, the one with the lowest number takes it from those that stay."""
    value, reports = unchecked(support), unchecked(scratch.reports)
    lowered = buffered
    for index in range(found):  # without a branch, so that the cache misses overlap
        one, other = unchecked(scratch.of_long)[index], unchecked(scratch.of_short)[index]
        of_one, of_other = value[one], value[other]
        reports[lowered] = one
        lowered += (of_one >= 0) & ((of_other >= 0) | ((of_other > GONE) & (other > edge)))
        reports[lowered] = other
        lowered += (of_other >= 0) & ((of_one >= 0) | ((of_one > GONE) & (one > edge)))
    for index in range(buffered, lowered):
        other = reports[index]
        after = atomic_add(support, other, np.int32(-1)) - 1
        reports[buffered] = other if after == level else ~other
        buffered += (after == level) | (after == top)
    return buffered


@inline
def _hand_in(reports: np.ndarray, buffered: int, state: State) -> int:
    start = atomic_add(state.sizes, _REPORTS, buffered)
    for index in range(buffered):
        unchecked(state.reports)[start + index] = unchecked(reports)[index]
    return 0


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
