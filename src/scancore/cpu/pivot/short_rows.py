"""The pivot algorithm for short rows that lie close together, as in a road network or a small sparse graph.

Ranking, orienting and mirroring would take longer than the counting. So the pivot scans the other end's whole
row, as it stands in the graph, and finds the reverse entry on the way.
"""

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.jit import int64, jit, load_fresh, unchecked
from scancore.support.parallel import Rows

_LINE = 64  # marks in a cache line, which threads must not share


class ShortRows:
    def __init__(self, graph: Graph, threads: int) -> None:
        self._graph = graph
        self._marks = np.zeros((threads, graph.vertices + _LINE), np.uint8)

    def count(self, worker: int, rows: Rows, counts: np.ndarray, mirrored: bool) -> None:
        """As `Words.count`."""
        _count_rows(*rows, self._graph.offsets, self._graph.neighbours, self._marks[worker], counts, mirrored)


@jit
def _count_rows(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    marks: np.ndarray,
    counts: np.ndarray,
    mirrored: bool,
) -> None:
    row_start, neighbour, mark = unchecked(offsets), unchecked(neighbours), unchecked(marks)
    base, queue = 0 if mirrored else offsets[first], np.empty(offsets[last] - offsets[first], np.int64)
    for pivot in range(first, last):
        start, end, size = row_start[pivot], row_start[pivot + 1], 0
        for slot in range(start, end):
            u = int64(neighbour[slot])
            mark[u] = 1
            unchecked(queue)[size] = slot
            size += row_start[u + 1] - row_start[u] < end - start + (u < pivot)  # the id breaks a tie
        for index in range(size):
            slot = queue[index]
            u = int64(neighbour[slot])
            common, mirror = 0, row_start[u]
            for at in range(row_start[u], row_start[u + 1]):
                w = load_fresh(neighbours, at)  # never a gather instruction
                common += mark[w]
                mirror += w < pivot
            unchecked(counts)[slot - base] = common
            if mirrored:
                unchecked(counts)[mirror] = common
        for slot in range(start, end):
            mark[load_fresh(neighbours, slot)] = 0
