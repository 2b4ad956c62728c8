"""What a graph demands of a kernel. It goes into the graph's notes, and so into every record."""

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.jit import jit
from scancore.support.parallel import over_rows, thread_count


def work_of(graph: Graph, threads: int | None) -> dict[str, int]:
    """Merging reads both rows of each edge. The pivot reads the higher neighbours of its lower end."""
    degrees = graph.degrees
    parts = over_rows(
        _read_by_pivots, graph.offsets, thread_count(threads), graph.offsets, graph.neighbours, degrees
    )
    return {
        "highest_degree": int(degrees.max(initial=0)),
        "merge_work": int(degrees @ degrees),
        "pivot_work": sum(parts),
    }


@jit
def _read_by_pivots(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, degrees: np.ndarray
) -> int:
    entries = 0
    for u in range(first, last):
        higher = 0
        for v in neighbours[offsets[u] : offsets[u + 1]]:
            higher += (degrees[v], v) > (degrees[u], u)
        entries += higher**2
    return entries
