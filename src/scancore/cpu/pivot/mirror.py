"""Mirror counts that lie at their pivots. Either entry of an edge may hold the count; the other holds zero.

Few nonzero counts are copied by binary search. Otherwise one pass pairs all entries, by a cursor in each row.
"""

from itertools import pairwise, zip_longest

import numpy as np

from scancore.cpu.mirror import lower_bound
from scancore.graph.csr import Graph
from scancore.support.intrinsics import prefetch, unchecked
from scancore.support.jit import inline, jit
from scancore.support.parallel import Rows, over_rows, run_pieces

_SEARCH_COST = 6  # in steps of a cursor
_BATCH = 256
_SAMPLES = 1 << 11
_STEP_ENTRIES = 1 << 25


def mirror_from_pivots(graph: Graph, counts: np.ndarray, nonzero: int, threads: int) -> None:
    if nonzero * _SEARCH_COST <= graph.edges:
        over_rows(_push_nonzero, graph.offsets, threads, graph.offsets, graph.neighbours, counts)
        return
    segments = _segments(graph, threads)
    cursors = [np.empty(steps[-1][1], np.uint32) for steps in segments]

    def pair(_: int, job: tuple[int, Rows]) -> None:
        segment, rows = job
        fresh = rows == segments[segment][0]
        _pair_rows(*rows, graph.offsets, graph.neighbours, counts, cursors[segment], fresh)

    for steps in zip_longest(*segments):
        run_pieces(pair, [(segment, rows) for segment, rows in enumerate(steps) if rows], threads)


def _segments(graph: Graph, threads: int) -> list[list[Rows]]:
    """For each thread, consecutive rows with an equal part of the edges to earlier rows, in short steps."""
    slots = np.linspace(0, len(graph.neighbours), _SAMPLES, endpoint=False).astype(np.int64)
    later_ends = np.maximum(np.searchsorted(graph.offsets, slots, "right") - 1, graph.neighbours[slots])
    cuts = np.sort(later_ends)[np.arange(1, threads) * _SAMPLES // threads].tolist()
    segments = []
    for first, last in pairwise(sorted({0, *cuts, graph.vertices})):
        steps = np.searchsorted(
            graph.offsets, range(graph.offsets[first], graph.offsets[last], _STEP_ENTRIES)
        )
        segments.append(list(pairwise(sorted({first, *steps[1:].tolist(), last}))))
    return segments


@jit
def _push_nonzero(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, counts: np.ndarray
) -> None:
    row_start, count, u = unchecked(offsets), unchecked(counts), first
    for slot in range(offsets[first], offsets[last]):
        if count[slot]:
            while row_start[u + 1] <= slot:
                u += 1
            v = neighbours[slot]
            count[lower_bound(neighbours, row_start[v], row_start[v + 1], u)] = count[slot]


@jit
def _pair_rows(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    counts: np.ndarray,
    cursors: np.ndarray,
    fresh: bool,
) -> None:
    """Rows are visited in order, so each earlier row v meets its later neighbours in its own order."""
    row_start, neighbour = unchecked(offsets), unchecked(neighbours)
    count, cursor = unchecked(counts), unchecked(cursors)
    if fresh:
        for v in range(first):
            cursor[v] = lower_bound(neighbours, row_start[v], row_start[v + 1], first) - row_start[v]
    entries, mirrors, queued = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64), 0
    for u in range(first, last):
        slot, end = row_start[u], row_start[u + 1]
        while slot < end and neighbour[slot] < u:
            v = neighbour[slot]
            index = np.uint64(queued & (_BATCH - 1))
            entries[index], mirrors[index] = slot, row_start[v] + cursor[v]
            cursor[v] += 1
            slot, queued = slot + 1, queued + 1
            if queued == _BATCH:
                _copy_pairs(entries, mirrors, queued, count)
                queued = 0
        cursor[u] = slot - row_start[u]
    _copy_pairs(entries, mirrors, queued, count)


@inline
def _copy_pairs(entries: np.ndarray, mirrors: np.ndarray, size: int, counts: np.ndarray) -> None:
    for index in range(size):
        prefetch(counts, mirrors[index])
    for index in range(size):
        counts[entries[index]] = counts[mirrors[index]] = counts[entries[index]] | counts[mirrors[index]]
