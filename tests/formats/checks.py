"""What a reader's graph is held to."""

from tests.support import oracle
from tests.support.graphs import entries


def assert_graph(graph, edges, vertices=()):
    """The graph has exactly these edges and vertices, as a symmetric CSR with sorted rows."""
    around = oracle.adjacency(edges, vertices)
    assert graph.ids.tolist() == sorted(around)
    assert entries(graph) == [(u, v) for u in sorted(around) for v in sorted(around[u])]


def remarks(graph):
    return " | ".join(graph.notes["remarks"])


def weights_of(graph):
    """By each edge's ids, the smaller first. Both of an edge's entries must agree."""
    weights = [1.0] * len(graph.neighbours) if graph.weights is None else graph.weights.tolist()
    found = dict(zip(entries(graph), weights, strict=True))
    assert all(found[v, u] == weight for (u, v), weight in found.items())
    return {(u, v): weight for (u, v), weight in found.items() if u < v}
