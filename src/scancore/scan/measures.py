"""Figures from counts and clusters: the triangles at each vertex, and how good a clustering is."""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph, Share
from scancore.kernel.assignment import NO_CLUSTER
from scancore.support.jit import jit, unchecked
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


class Quality(NamedTuple):
    coverage: float  # the share of the vertices that are in a cluster
    edge_coverage: float  # the share of the edges that lie inside one
    modularity: float


def quality_of(graph: Graph, labels: np.ndarray, threads: int) -> Quality:
    entries = len(graph.neighbours)
    if not entries:
        return Quality(0.0, 0.0, 0.0)
    inside = sum(over_rows(_count_inside, graph.offsets, threads, graph.offsets, graph.neighbours, labels))
    members, squared_volumes = _sum_volumes(graph.offsets, labels, np.zeros(graph.vertices, np.int64))
    return Quality(
        members / graph.vertices, inside / entries, inside / entries - squared_volumes / entries**2
    )


@jit
def _count_inside(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, labels: np.ndarray
) -> int:
    """Entries whose two ends have one label, found from each edge's later end."""
    label, neighbour, inside = unchecked(labels), unchecked(neighbours), 0
    for u in range(first, last):
        if label[u] != NO_CLUSTER:
            slot, end = offsets[u], offsets[u + 1]
            while slot < end and neighbour[slot] < u:
                inside += label[neighbour[slot]] == label[u]
                slot += 1
    return 2 * inside


@jit
def _sum_volumes(offsets: np.ndarray, labels: np.ndarray, volumes: np.ndarray) -> tuple[int, float]:
    """The vertices in clusters, and the sum over all groups of their squared degree sums."""
    members, squares = 0, 0.0
    for v, label in enumerate(labels):
        degree = offsets[v + 1] - offsets[v]
        if label == NO_CLUSTER:
            squares += float(degree) ** 2
        else:
            squares += float(degree) * (2 * volumes[label] + degree)
            volumes[label] += degree
            members += 1
    return members, squares
