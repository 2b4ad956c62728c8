"""Which edges of a weighted graph take part. Each function returns the graph itself if they all do."""

import numpy as np

from scancore.graph.csr import Graph
from scancore.graph.weights import only_entries, own_weights
from scancore.support.jit import jit

_DENSE = 1 / 2  # of a component's pairs
_KEPT = 1.5  # edges of a vertex, times the root of its component's size


def attracting(graph: Graph) -> Graph:
    """Without the edges whose weight is zero or negative."""
    return graph if graph.weights is None else _only(graph, ~(graph.weights <= 0))


def thinned(graph: Graph, components: np.ndarray) -> Graph:
    """In a dense component, each vertex keeps only its heaviest edges.

    There nearly all edges have the same neighbours in common, and the many light ones would drown the rest.
    """
    if graph.weights is None:
        return graph
    components = components + 1  # those that are too small for a community have -1
    sizes, entries = np.bincount(components), np.bincount(components, graph.degrees)
    kept = (np.ceil(_KEPT * np.sqrt(sizes)) * (entries > _DENSE * sizes * (sizes - 1))).astype(np.int64)
    if not ((kept > 0) & (kept < sizes)).any():
        return graph
    return _only(graph, _are_heavy(graph.offsets, graph.neighbours, own_weights(graph), kept[components]))


def _only(graph: Graph, stays: np.ndarray) -> Graph:
    return graph if stays.all() else only_entries(graph, stays, np.ones(graph.vertices, bool))


@jit
def _are_heavy(
    offsets: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """At either end. A vertex for which `kept` is 0 keeps all its edges, and a missing weight is 1."""
    least, stays = np.zeros(len(kept)), np.empty(len(neighbours), np.bool_)
    for u in range(len(kept)):
        row = weights[offsets[u] : offsets[u + 1]]
        if 0 < kept[u] < len(row):
            rising, first = np.sort(np.where(np.isnan(row), 1.0, row)), len(row) - kept[u]
            low, high = (
                np.searchsorted(rising, rising[first]),
                np.searchsorted(rising, rising[first], "right"),
            )
            # Equal weights stay or go together, whichever comes closer to the wanted number.
            least[u] = rising[high if high < len(row) and high - first < first - low else low]
    for u in range(len(kept)):
        for entry in range(offsets[u], offsets[u + 1]):
            weight = 1.0 if np.isnan(weights[entry]) else weights[entry]
            stays[entry] = weight >= min(least[u], least[neighbours[entry]])
    return stays
