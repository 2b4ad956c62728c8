"""Mirror counts that lie at their pivots. Either entry of an edge may hold the count; the other holds zero.

Few nonzero counts are copied by binary search. Otherwise one pass pairs all entries, by a cursor in each row.
Both work in batches, stage by stage, so that the cache misses of a stage overlap.
"""

from itertools import pairwise, zip_longest

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.cpu.pivot.orientation import bits_of
from scancore.graph.csr import Graph
from scancore.support.jit import inline, int64, jit, prefetch, unchecked
from scancore.support.parallel import Rows, over_rows, run_pieces

_SEARCH_COST = 4  # in steps of a cursor
_BATCH = 256
_SAMPLES = 1 << 11
_STEP_ENTRIES = 1 << 25


def mirror_from_pivots(
    graph: Graph, counts: np.ndarray, outranked: np.ndarray, nonzero: int, threads: int
) -> None:
    # Each thread but the first would search half the rows to set its cursors.
    if nonzero * _SEARCH_COST <= graph.edges + (threads - 1) * graph.vertices // 2:
        over_rows(_push_nonzero, graph.offsets, threads, graph.offsets, graph.neighbours, outranked, counts)
        return
    pair_entries(graph, counts, threads)


def pair_entries(graph: Graph, counts: np.ndarray, threads: int) -> None:
    segments = _segments(graph, threads)
    cursor_type = np.uint32 if len(counts) < 1 << 32 else np.int64
    cursors = [np.empty(steps[-1][1], cursor_type) for steps in segments]

    def pair(_: int, job: tuple[int, Rows]) -> None:
        segment, rows = job
        fresh = rows == segments[segment][0]
        _pair_rows(*rows, graph.offsets, graph.neighbours, counts, cursors[segment], fresh)

    for steps in zip_longest(*segments):
        run_pieces(pair, [(segment, rows) for segment, rows in enumerate(steps) if rows], threads)


def _segments(graph: Graph, threads: int) -> list[list[Rows]]:
    """For each thread, consecutive rows with an equal part of the edges to earlier rows, in short steps."""
    if threads == 1 and len(graph.neighbours) <= _STEP_ENTRIES:
        return [[(0, graph.vertices)]]
    samples = min(_SAMPLES, 32 * threads + graph.edges // 1024)
    slots = np.arange(samples) * len(graph.neighbours) // samples
    later_ends = np.maximum(np.searchsorted(graph.offsets, slots, "right") - 1, graph.neighbours[slots])
    cuts = np.sort(later_ends)[np.arange(1, threads) * samples // threads].tolist()
    segments = []
    for first, last in pairwise(sorted({0, *cuts, graph.vertices})):
        steps = np.searchsorted(
            graph.offsets, range(graph.offsets[first], graph.offsets[last], _STEP_ENTRIES)
        )
        segments.append(list(pairwise(sorted({first, *steps[1:].tolist(), last}))))
    return segments


@jit
def _push_nonzero(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    outranked: np.ndarray,
    counts: np.ndarray,
) -> None:
    slots, pivots, mirrors = (
        np.empty(_BATCH, np.int64),
        np.empty(_BATCH, np.int64),
        np.empty(_BATCH, np.int64),
    )
    row_start, count = unchecked(offsets), unchecked(counts)
    u, slot, end = first, offsets[first], offsets[last]
    while slot < end:
        size, owned = 0, 0
        while slot < end and size < _BATCH:
            unchecked(slots)[size] = slot
            slot, size = slot + 1, size + (count[slot] != 0)
        for entry in slots[:size]:
            while row_start[u + 1] <= entry:
                u += 1
            slots[owned], pivots[owned], place = entry, u, entry - row_start[u]
            prefetch(offsets, neighbours[entry])
            # The others were pushed here a moment ago.
            owned += outranked[bits_of(u, row_start) + (place >> 3)] >> (place & 7) & 1
        for entry in slots[:owned]:
            v = int64(neighbours[entry])
            prefetch(neighbours, row_start[v])
            prefetch(neighbours, row_start[v] + row_start[v + 1] >> 1)
        for index in range(owned):
            v = int64(neighbours[slots[index]])
            mirrors[index] = lower_bound(neighbours, row_start[v], row_start[v + 1], pivots[index])
            prefetch(counts, mirrors[index])
        for index in range(owned):
            count[mirrors[index]] = count[slots[index]]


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
            cursor[v] = lower_bound(neighbours, row_start[v], row_start[v + 1], first)
    entries, mirrors, queued = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64), 0
    for u in range(first, last):
        slot, end = row_start[u], row_start[u + 1]
        while slot < end and neighbour[slot] < u:
            unchecked(entries)[queued] = slot
            prefetch(cursor, neighbour[slot])
            slot, queued = slot + 1, queued + 1
            if queued == _BATCH:
                _copy_pairs(entries, mirrors, queued, neighbour, cursor, count)
                queued = 0
        cursor[u] = slot
    _copy_pairs(entries, mirrors, queued, neighbour, cursor, count)


@inline
def _copy_pairs(
    entries: np.ndarray,
    mirrors: np.ndarray,
    size: int,
    neighbours: np.ndarray,
    cursors: np.ndarray,
    counts: np.ndarray,
) -> None:
    for index in range(size):
        v = neighbours[unchecked(entries)[index]]
        mirror = unchecked(mirrors)[index] = cursors[v]
        cursors[v] = mirror + 1
        prefetch(counts, mirror)
    for index in range(size):
        entry, mirror = unchecked(entries)[index], unchecked(mirrors)[index]
        counts[entry] = counts[mirror] = counts[entry] | counts[mirror]
