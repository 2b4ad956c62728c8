"""Communities without a parameter.

1. Joining each vertex to its most similar neighbours makes small starting groups, and every other vertex
   joins the one to which it is most similar (`seeds`).
2. Each vertex moves to the group that is most like it, first by similarity and then by edges.
3. Groups merge at ever coarser scales. The scale that describes the graph most briefly is kept,
   and the vertices move once more (`grouping`).
4. A vertex that two communities claim alike is a hub, and one that none claims is an outlier.

Steps that depend on an order run on one thread, in the order of the ids, so the result is always the same.
"""

import numpy as np

from scancore.analysis.communities.grouping import UNWEIGHTED, Groups, best_merger, move, renumber
from scancore.analysis.communities.seeds import SMALLEST, seeds, similarities
from scancore.graph.csr import Graph
from scancore.kernel.assignment import NO_CLUSTER
from scancore.scan.forest import find_root, join, singletons
from scancore.support.jit import jit, unchecked
from scancore.support.memory import require_memory
from scancore.support.parallel import over_rows


def communities(graph: Graph, counts: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """For each vertex, the smallest vertex of its community or -1, and whether it is a hub."""
    require_memory(16 * graph.edges + 72 * graph.vertices, "finding communities")
    rows = graph.offsets, graph.neighbours
    similarity, strengths = similarities(graph, counts, threads)
    labels = seeds(graph, similarity, threads)
    if graph.edges:
        move(*rows, similarity, strengths, labels, 1.0)
        del similarity
        degrees = graph.degrees.astype(np.float64)
        move(*rows, UNWEIGHTED, degrees, labels, Groups.of(graph, renumber(labels), threads).resolution())
        labels, resolution = best_merger(graph, renumber(labels), threads)
        move(*rows, UNWEIGHTED, degrees, labels, resolution)
    return settle(graph, labels, threads)


def settle(graph: Graph, labels: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """A community is a connected part of a group, without the vertices that have as many edges to another."""
    rows, members = (graph.offsets, graph.neighbours), np.empty_like(labels)
    over_rows(_drop_the_torn, graph.offsets, threads, *rows, labels, members)
    roots = singletons(graph.vertices)
    over_rows(_join_members, graph.offsets, threads, *rows, members, roots)
    over_rows(_flatten, graph.offsets, threads, roots, members)
    members[np.bincount(members, minlength=1)[members] < SMALLEST] = NO_CLUSTER
    is_hub = np.empty(graph.vertices, bool)
    over_rows(_flag_hubs, graph.offsets, threads, *rows, members, is_hub)
    return members, is_hub


@jit
def _drop_the_torn(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    labels: np.ndarray,
    members: np.ndarray,
) -> None:
    for u in range(first, last):
        row, own = neighbours[offsets[u] : offsets[u + 1]], 0
        for v in row:
            own += unchecked(labels)[v] == labels[u]
        members[u] = labels[u]
        if own == len(row) - own and own:
            rival, is_one_rival = NO_CLUSTER, True
            for v in row:
                if labels[v] != labels[u]:
                    is_one_rival &= (rival == NO_CLUSTER) | (rival == labels[v])
                    rival = labels[v]
            members[u] = NO_CLUSTER if is_one_rival else labels[u]


@jit
def _join_members(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, members: np.ndarray, roots: np.ndarray
) -> None:
    for u in range(first, last):
        if members[u] != NO_CLUSTER:
            for v in neighbours[offsets[u] : offsets[u + 1]]:
                if v > u:
                    break
                if unchecked(members)[v] == members[u] and unchecked(roots)[v] != roots[u]:
                    join(roots, u, v)


@jit
def _flatten(first: int, last: int, roots: np.ndarray, members: np.ndarray) -> None:
    for u in range(first, last):
        members[u] = find_root(roots, u)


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
