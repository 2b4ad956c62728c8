"""Copy each count from (u, v), u < v, to (v, u), which a binary search finds."""

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.jit import inline, jit
from scancore.support.parallel import over_rows


def mirror(graph: Graph, counts: np.ndarray, threads: int) -> None:
    over_rows(_mirror_rows, graph.offsets, threads, graph.offsets, graph.neighbours, counts)


@inline
def lower_bound(values: np.ndarray, start: int, end: int, target: int) -> int:
    """The first index in [start, end) whose value is not below `target`, or `end`."""
    while start < end:
        middle = (start + end) >> 1
        below = values[np.uint64(middle)] < target
        start, end = (middle + 1, end) if below else (start, middle)
    return start


@jit
def _mirror_rows(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, counts: np.ndarray
) -> None:
    for v in range(first, last):
        for slot in range(offsets[v], offsets[v + 1]):
            u = neighbours[slot]
            if u > v:
                break
            counts[slot] = counts[lower_bound(neighbours, offsets[u], offsets[u + 1], v)]
