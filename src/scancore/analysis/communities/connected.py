"""From groups of vertices to communities, which are connected and have three vertices or more.

A community is labelled with its smallest vertex, and a vertex in none with NO_CLUSTER.
"""

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.assignment import NO_CLUSTER
from scancore.scan.forest import find_root, join, singletons
from scancore.support.jit import jit, unchecked
from scancore.support.parallel import over_rows

_SMALLEST = 3


def communities_among(graph: Graph, labels: np.ndarray, threads: int) -> np.ndarray:
    """The connected parts of the groups that are large enough. A negative label is in no group."""
    parts = singletons(len(labels))
    over_rows(_join_members, graph.offsets, threads, graph.offsets, graph.neighbours, labels, parts)
    flatten(parts)
    parts[np.bincount(parts, minlength=1)[parts] < _SMALLEST] = NO_CLUSTER
    return parts


def components_of(graph: Graph, threads: int) -> np.ndarray:
    """The fewest communities that there can be."""
    return communities_among(graph, np.zeros(graph.vertices, np.int32), threads)


def heads(communities: np.ndarray) -> np.ndarray:
    """The smallest vertex of each."""
    return np.flatnonzero(communities == np.arange(len(communities)))


@jit
def _join_members(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, labels: np.ndarray, roots: np.ndarray
) -> None:
    for u in range(first, last):
        own, root = labels[u], roots[u]
        for entry in range(offsets[u], offsets[u + 1] if own >= 0 else 0):
            v = unchecked(neighbours)[entry]
            if (v < u) & (unchecked(labels)[v] == own) & (unchecked(roots)[v] != root):
                root = join(roots, u, v)


@jit
def flatten(roots: np.ndarray) -> None:
    for u in range(len(roots)):
        roots[u] = find_root(roots, u)
