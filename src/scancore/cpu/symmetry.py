"""Give both entries of an edge the count that one of them holds, where the other holds zero."""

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


def symmetrise(graph: Graph, counts: np.ndarray, nonzero: int, threads: int) -> None:
    if nonzero * _SEARCH_COST <= graph.edges:
        over_rows(_push_nonzero, graph.offsets, threads, graph.offsets, graph.neighbours, counts)
        return
    stretches = _stretches(graph, threads)
    cursors = [np.empty(steps[-1][1], np.uint32) for steps in stretches]

    def pair(_: int, job: tuple[int, Rows]) -> None:
        stretch, rows = job
        fresh = rows == stretches[stretch][0]
        _pair_rows(*rows, graph.offsets, graph.neighbours, counts, cursors[stretch], fresh)

    for steps in zip_longest(*stretches):
        run_pieces(pair, [(stretch, rows) for stretch, rows in enumerate(steps) if rows], threads)


def _stretches(graph: Graph, threads: int) -> list[list[Rows]]:
    """For each thread, consecutive rows with an equal part of the edges to earlier rows, in short steps."""
    slots = np.linspace(0, len(graph.neighbours), _SAMPLES, endpoint=False).astype(np.int64)
    later_ends = np.maximum(np.searchsorted(graph.offsets, slots, "right") - 1, graph.neighbours[slots])
    cuts = np.sort(later_ends)[np.arange(1, threads) * _SAMPLES // threads].tolist()
    stretches = []
    for first, last in pairwise(sorted({0, *cuts, graph.vertices})):
        steps = np.searchsorted(
            graph.offsets, range(graph.offsets[first], graph.offsets[last], _STEP_ENTRIES)
        )
        stretches.append(list(pairwise(sorted({first, *steps[1:].tolist(), last}))))
    return stretches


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
    here, there, queued = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64), 0
    for u in range(first, last):
        slot, end = row_start[u], row_start[u + 1]
        while slot < end and neighbour[slot] < u:
            v = neighbour[slot]
            index = np.uint64(queued & (_BATCH - 1))
            here[index], there[index] = slot, row_start[v] + cursor[v]
            cursor[v] += 1
            slot, queued = slot + 1, queued + 1
            if queued == _BATCH:
                _settle(here, there, queued, count)
                queued = 0
        cursor[u] = slot - row_start[u]
    _settle(here, there, queued, count)


@inline
def _settle(here: np.ndarray, there: np.ndarray, size: int, counts: np.ndarray) -> None:
    for index in range(size):
        prefetch(counts, there[index])
    for index in range(size):
        counts[here[index]] = counts[there[index]] = counts[here[index]] | counts[there[index]]
