"""Triangles at each vertex: half the sum of its edges' counts."""

import numpy as np

from scancore.graph.csr import Graph, Share
from scancore.support.jit import jit
from scancore.support.parallel import Rows, over_rows


def vertex_triangles(graph: Graph, counts: np.ndarray, threads: int, rows: Rows | None = None) -> np.ndarray:
    """A total for each of `rows`, which `counts` covers."""
    share = graph.share(rows)
    triangles = np.empty(share.last - share.first, np.int64)
    over_rows(_sum_rows, graph.offsets, threads, share, counts, triangles, rows=share.rows)
    return triangles


@jit
def _sum_rows(first: int, last: int, share: Share, counts: np.ndarray, triangles: np.ndarray) -> None:
    for u in range(first, last):
        total = 0
        for common in counts[share.offsets[u] - share.base : share.offsets[u + 1] - share.base]:
            total += common
        triangles[u - share.first] = total // 2
