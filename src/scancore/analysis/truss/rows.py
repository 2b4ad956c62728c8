"""The graph that is left while peeling: sorted rows, with the number of each entry's edge."""

from typing import NamedTuple

import numpy as np

from scancore.cpu.pivot.mirror import pair_entries
from scancore.cpu.vectors import LANES
from scancore.graph.csr import Graph, read_only
from scancore.support.jit import inline, int64, jit, prefetch, unchecked
from scancore.support.parallel import over_rows

# Support is at least 0 for an edge that stays. While an edge is in the frontier, it is ~support, which is
# above GONE. After that, it is GONE - level.
GONE = -(1 << 30)

_AHEAD = 32


class Rows(NamedTuple):
    offsets: np.ndarray
    neighbours: np.ndarray  # like `edges`, padded so that a vector may be read at any entry
    edges: np.ndarray


def number_edges(graph: Graph, counts: np.ndarray, threads: int) -> tuple[Rows, np.ndarray, np.ndarray]:
    """The edges that lie in triangles, their ends as pivot << 32 | other, and their support.

    An edge's pivot is its end with the longer row, and edges are numbered by pivot.
    """
    rows = compacted(Rows(graph.offsets, graph.neighbours, counts), counts[:0], threads)
    starts, degrees = np.zeros_like(rows.offsets), np.diff(rows.offsets).astype(np.int32)
    over_rows(_count_owned, rows.offsets, threads, rows, degrees, starts)
    np.cumsum(starts, out=starts)
    ends, support = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.int32)
    over_rows(_number_owned, rows.offsets, threads, rows, degrees, starts, ends, support)
    if entries := rows.offsets[-1]:
        pair_entries(
            Graph(rows.offsets, rows.neighbours[:entries], trusted=True), rows.edges[:entries], threads
        )
    return rows, ends, support


def trussness_of_entries(
    graph: Graph,
    counts: np.ndarray,
    starts: np.ndarray,
    numbers: np.ndarray,
    support: np.ndarray,
    threads: int,
) -> np.ndarray:
    """`starts` and `numbers` are the offsets and the edges of the rows that `number_edges` made."""
    result = np.empty(len(counts), np.int32)
    over_rows(
        _look_up,
        graph.offsets,
        threads,
        graph.offsets,
        read_only(counts, np.int32),
        starts,
        numbers,
        support,
        result,
    )
    return result


def compacted(rows: Rows, support: np.ndarray, threads: int) -> Rows:
    """Keep the edges that are not gone, or with no support yet, the entries whose `edges` is not zero."""
    rows = rows._replace(edges=read_only(rows.edges, np.int32))
    offsets, kept = np.zeros_like(rows.offsets), np.empty(len(rows.edges), np.uint8)
    over_rows(_mark_kept, rows.offsets, threads, rows, support, kept, offsets)
    size = np.cumsum(offsets, out=offsets)[-1] + LANES
    neighbours, edges = np.zeros(size, np.uint32), np.zeros(size, np.int32)
    over_rows(_copy_kept, rows.offsets, threads, rows, kept, offsets, neighbours, edges)
    return Rows(read_only(offsets, np.int64), read_only(neighbours, np.uint32), edges)


@jit
def _mark_kept(
    first: int, last: int, rows: Rows, support: np.ndarray, kept: np.ndarray, sizes: np.ndarray
) -> None:
    edge, flag, end = unchecked(rows.edges), unchecked(kept), rows.offsets[last]
    if len(support):
        for slot in range(rows.offsets[first], end):
            prefetch(support, edge[min(slot + _AHEAD, end - 1)])
            flag[slot] = unchecked(support)[edge[slot]] > GONE
    else:
        for slot in range(rows.offsets[first], end):
            flag[slot] = edge[slot] != 0
    for u in range(first, last):
        size = 0
        for slot in range(rows.offsets[u], rows.offsets[u + 1]):
            size += flag[slot]
        sizes[u + 1] = size


@jit
def _copy_kept(
    first: int,
    last: int,
    rows: Rows,
    kept: np.ndarray,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    edges: np.ndarray,
) -> None:
    slot, place, end = rows.offsets[first], offsets[first], offsets[last]
    while place < end:
        unchecked(neighbours)[place] = unchecked(rows.neighbours)[slot]
        unchecked(edges)[place] = unchecked(rows.edges)[slot]
        slot, place = slot + 1, place + unchecked(kept)[slot]


@inline
def _is_pivot(u: int, v: int, degrees: np.ndarray) -> bool:
    return int64(unchecked(degrees)[u]) << 32 | u > int64(unchecked(degrees)[v]) << 32 | v


@jit
def _count_owned(first: int, last: int, rows: Rows, degrees: np.ndarray, sizes: np.ndarray) -> None:
    for u in range(first, last):
        size = 0
        for slot in range(rows.offsets[u], rows.offsets[u + 1]):
            size += _is_pivot(u, int64(unchecked(rows.neighbours)[slot]), degrees)
        sizes[u + 1] = size


@jit
def _number_owned(
    first: int,
    last: int,
    rows: Rows,
    degrees: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    support: np.ndarray,
) -> None:
    """Replace the counts in `rows.edges` by the numbers, or by 0 where the other end is the pivot."""
    edge, number, end = unchecked(rows.edges), starts[first], starts[last]
    for u in range(first, last):
        for slot in range(rows.offsets[u], rows.offsets[u + 1]):
            v = int64(unchecked(rows.neighbours)[slot])
            is_own = _is_pivot(u, v, degrees)
            if number < end:
                unchecked(ends)[number], unchecked(support)[number] = u << 32 | v, edge[slot]
            edge[slot], number = number * is_own, number + is_own


@jit
def store_counts(first: int, last: int, rows: Rows, counts: np.ndarray, support: np.ndarray) -> None:
    for slot in range(rows.offsets[first], rows.offsets[last]):
        prefetch(support, unchecked(rows.edges)[min(slot + _AHEAD, len(counts))])
        unchecked(support)[unchecked(rows.edges)[slot]] = unchecked(counts)[slot]


@jit
def _look_up(
    first: int,
    last: int,
    offsets: np.ndarray,
    counts: np.ndarray,
    starts: np.ndarray,
    numbers: np.ndarray,
    support: np.ndarray,
    result: np.ndarray,
) -> None:
    place = starts[first]
    for slot in range(offsets[first], offsets[last]):
        level = 0
        if unchecked(counts)[slot]:
            prefetch(support, unchecked(numbers)[min(place + _AHEAD, len(numbers) - 1)])
            level, place = GONE - unchecked(support)[unchecked(numbers)[place]], place + 1
        unchecked(result)[slot] = level + 2
