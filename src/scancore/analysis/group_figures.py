"""What sums up each group: its size, its edges, and the members that hold it together.

Here a missing weight counts as 1, a negative one as 0, and an infinite one as the greatest of the others.
"""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.graph.weights import own_weights
from scancore.support.jit import jit
from scancore.support.parallel import over_rows


class GroupFigures(NamedTuple):
    """Each has a row for each group, the largest first. Vertices are positions in `ids`."""

    groups: np.ndarray
    sizes: np.ndarray
    edges_inside: np.ndarray
    conductances: np.ndarray
    weighted_conductances: np.ndarray
    best_connected: np.ndarray  # by their weight inside the group, filled up with -1


def figures_of(graph: Graph, labels: np.ndarray, named: int) -> GroupFigures:
    """`labels` go with `graph.ids`, and are negative for a vertex in no group."""
    positions = graph.id_positions().astype(np.int64)
    edges_inside, weight_inside, strengths = _ties(graph, labels := labels[positions])
    members = np.flatnonzero(labels >= 0)
    keys = positions, -edges_inside, -weight_inside, labels
    members = members[np.lexsort([key[members] for key in keys])]
    groups, starts, sizes = np.unique(labels[members], return_index=True, return_counts=True)

    def sums(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[members], starts)

    def conductances(inside: np.ndarray, totals: np.ndarray) -> np.ndarray:
        cuts, smaller_side = sums(totals - inside), np.minimum(sums(totals), totals.sum() - sums(totals))
        return np.divide(cuts, np.maximum(smaller_side, cuts), out=np.zeros(len(cuts)), where=cuts > 0)

    places = np.minimum(starts[:, None] + np.arange(named), len(members) - 1)
    columns = (
        *(groups, sizes, sums(edges_inside) // 2),
        *(conductances(edges_inside, graph.degrees), conductances(weight_inside, strengths)),
        np.where(np.arange(named) < sizes[:, None], positions[members[places]], -1),
    )
    return GroupFigures(*(column[np.argsort(-sizes, kind="stable")] for column in columns))


def weighted_modularity(graph: Graph, labels: np.ndarray) -> float:
    """`labels` go with the vertices. One in no group is a group of its own."""
    labels = np.where(labels < 0, np.arange(graph.vertices, dtype=labels.dtype), labels)
    _, inside, strengths = _ties(graph, labels)
    if not (total := strengths.sum()):
        return 0.0
    return float(inside.sum() / total - np.square(np.bincount(labels, strengths) / total).sum())


def participation(graph: Graph, labels: np.ndarray, threads: int) -> np.ndarray:
    """1 less the sum of the squared shares of a vertex's edges in each group (Guimerà and Amaral, 2005).

    `labels` go with the vertices. An edge to a vertex in no group does not count.
    """
    found = np.zeros(graph.vertices)
    over_rows(_participate, graph.offsets, threads, graph.offsets, graph.neighbours, labels, found)
    return found


def _ties(graph: Graph, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each vertex: its edges within its group, their weight, and that of all its edges."""
    weights = own_weights(graph)
    heaviest = float(weights.max(where=np.isfinite(weights), initial=0)) or 1.0
    return _sum_ties(graph.offsets, graph.neighbours, weights, heaviest, labels)


@jit
def _sum_ties(
    offsets: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, heaviest: float, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    edges, inside, strengths = np.zeros(len(labels), np.int64), np.zeros(len(labels)), np.zeros(len(labels))
    scale = 2.0 ** max(
        np.floor(np.log2(heaviest)) - 1, 0
    )  # so that no sum overflows, and none is rounded otherwise
    for u in range(len(labels)):
        for entry in range(offsets[u], offsets[u + 1]):
            is_weighed = len(weights) and not np.isnan(weights[entry])
            weight = (min(max(weights[entry], 0), heaviest) if is_weighed else 1.0) / scale
            strengths[u] += weight
            if labels[neighbours[entry]] == labels[u]:
                edges[u] += 1
                inside[u] += weight
    return edges, inside, strengths


@jit
def _participate(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, labels: np.ndarray, found: np.ndarray
) -> None:
    edges_to = np.zeros(len(labels) + 1, np.int32)  # its last place serves the label -1
    for u in range(first, last):
        row, edges, squares = neighbours[offsets[u] : offsets[u + 1]], 0, 0
        for v in row:
            if labels[v] >= 0:
                edges += 1
                squares += 2 * edges_to[labels[v]] + 1
                edges_to[labels[v]] += 1
        for v in row:
            edges_to[labels[v]] = 0
        found[u] = 1 - squares / edges**2 if edges else 0
