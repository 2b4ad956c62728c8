"""What a graph demands of a kernel. It goes into the graph's notes, and so into every record."""

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.jit import jit
from scancore.support.parallel import over_rows, thread_count


def work_of(graph: Graph, threads: int | None) -> dict[str, int]:
    """Merging reads both rows of each edge. The pivot reads the higher neighbours of its lower end."""
    degrees = graph.degrees
    parts = over_rows(
        _entries_read, graph.offsets, thread_count(threads), graph.offsets, graph.neighbours, degrees
    )
    return {
        "highest_degree": int(degrees.max(initial=0)),
        "merge_work": sum(merging for merging, _ in parts),
        "pivot_work": sum(pivoting for _, pivoting in parts),
    }


@jit
def _entries_read(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, degrees: np.ndarray
) -> tuple[int, int]:
    merging = pivoting = 0
    for u in range(first, last):
        higher = 0
        for v in neighbours[offsets[u] : offsets[u + 1]]:
            higher += (degrees[v], v) > (degrees[u], u)
        merging += degrees[u] ** 2
        pivoting += higher**2
    return merging, pivoting
