"""From groups to communities, hubs and outliers."""

import numpy as np

from scancore.analysis.communities.seeds import SMALLEST
from scancore.graph.csr import Graph
from scancore.kernel.assignment import NO_CLUSTER
from scancore.scan.forest import find_root, join, singletons
from scancore.support.intrinsics import unchecked
from scancore.support.jit import jit
from scancore.support.parallel import over_rows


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
