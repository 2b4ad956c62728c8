"""From groups of vertices to communities, hubs and outliers.

A community is labelled with its smallest vertex, and a vertex in none with NO_CLUSTER.
"""

import numpy as np

from scancore.analysis.communities.labels import connected_parts
from scancore.graph.csr import Graph
from scancore.graph.weights import own_weights
from scancore.kernel.assignment import NO_CLUSTER
from scancore.support.jit import jit, unchecked
from scancore.support.parallel import over_rows

_SMALLEST = 3


def settled(graph: Graph, labels: np.ndarray, components: np.ndarray, threads: int) -> np.ndarray:
    """Leave out each vertex whose edges, and their weights, are split evenly between two groups.

    A component that is left without a community is one itself.
    """
    kept, rows = np.empty_like(labels), (graph.offsets, graph.neighbours, own_weights(graph))
    over_rows(_drop_the_torn, graph.offsets, threads, *rows, labels, kept)
    communities, lacks_one = communities_among(graph, kept, threads), np.bincount(components) >= _SMALLEST
    lacks_one[components[heads(communities)]] = False
    if lacks_one.any():
        whole = communities_among(graph, np.where(lacks_one[components], components, NO_CLUSTER), threads)
        return np.maximum(communities, whole)
    return communities


def communities_among(graph: Graph, labels: np.ndarray, threads: int) -> np.ndarray:
    """The connected parts of the groups that are large enough."""
    parts = connected_parts(graph.offsets, graph.neighbours, labels, threads)
    parts[np.bincount(parts, minlength=1)[parts] < _SMALLEST] = NO_CLUSTER
    return parts


def heads(communities: np.ndarray) -> np.ndarray:
    """The smallest vertex of each."""
    return np.flatnonzero(communities == np.arange(len(communities)))


def hub_flags(graph: Graph, communities: np.ndarray, threads: int) -> np.ndarray:
    """The vertices in no community that touch two or more."""
    is_hub = np.empty(graph.vertices, bool)
    over_rows(_flag_hubs, graph.offsets, threads, graph.offsets, graph.neighbours, communities, is_hub)
    return is_hub


@jit
def _drop_the_torn(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    kept: np.ndarray,
) -> None:
    for u in range(first, last):
        row, own = neighbours[offsets[u] : offsets[u + 1]], 0
        for v in row:
            own += unchecked(labels)[v] == labels[u]
        kept[u] = labels[u]
        if own == len(row) - own and own:
            rival, is_one_rival, inside, outside = NO_CLUSTER, True, 0.0, 0.0
            for entry in range(offsets[u], offsets[u + 1]):
                label, weight = labels[neighbours[entry]], weights[entry] if len(weights) else 1.0
                if label == labels[u]:
                    inside += weight
                else:
                    is_one_rival &= (rival == NO_CLUSTER) | (rival == label)
                    rival, outside = label, outside + weight
            kept[u] = NO_CLUSTER if is_one_rival and inside == outside else labels[u]


@jit
def _flag_hubs(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    members: np.ndarray,
    is_hub: np.ndarray,
) -> None:
    for u in range(first, last):
        seen, is_hub[u] = NO_CLUSTER, False
        if members[u] == NO_CLUSTER:
            for v in neighbours[offsets[u] : offsets[u + 1]]:
                if members[v] != NO_CLUSTER:
                    is_hub[u] |= (seen != NO_CLUSTER) & (seen != members[v])
                    seen = members[v]
