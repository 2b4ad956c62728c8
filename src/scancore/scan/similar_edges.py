"""Cores and clusters from similar edges that threads find in any order, each once.

A similar edge between known cores joins them at once. The others, fewer than mu for each vertex, wait until
every core is known. So no order of the work changes the result.
"""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.assignment import Assignment
from scancore.scan.forest import join
from scancore.scan.roles import Candidates, assign_roles, cores_and_candidates
from scancore.support.jit import atomic_add, inline, int64, jit, unchecked
from scancore.support.parallel import for_one_pass, over_vertices, run_pieces

VERTEX_BYTES = 40  # up to and including the result

_PENDING_PIECE = 1 << 16


class SimilarEdges(NamedTuple):
    mu: int
    tallies: np.ndarray  # int32: each vertex's similar edges so far, exact below mu
    parents: np.ndarray
    pending: np.ndarray  # int64, pivot << 32 | u: similar edges found before both ends were known cores
    pending_size: np.ndarray

    @classmethod
    def none_yet(cls, graph: Graph, mu: int, threads: int) -> "SimilarEdges":
        tallies, parents = np.empty((2, graph.vertices), np.int32)
        over_vertices(_start_rows, graph.vertices, threads, tallies, parents)
        return cls(mu, tallies, parents, np.empty(most_pending(graph, mu), np.int64), np.zeros(1, np.int64))

    def clusters(self, graph: Graph, threads: int) -> Assignment:
        threads = for_one_pass(threads, graph.edges)
        cores, candidates = cores_and_candidates(graph, self.tallies, self.mu, threads)
        pending = self.pending[: self.pending_size[0]]

        def resolve(_: int, start: int) -> None:
            _resolve_pending(pending[start : start + _PENDING_PIECE], cores, self.parents, candidates)

        run_pieces(resolve, range(0, len(pending), _PENDING_PIECE), threads)
        return assign_roles(graph, cores, self.parents, candidates, threads, mpi=None)


def most_pending(graph: Graph, mu: int) -> int:
    return min((mu - 1) * graph.vertices, graph.edges)


@inline
def ends_of(edge: int) -> tuple[int, int]:
    return edge >> 32, int64(np.uint32(edge))


@inline
def tally_similar(vertex: int, tallies: np.ndarray, mu: int) -> bool:
    """Count a similar edge, and say whether the vertex is now known to be a core."""
    return unchecked(tallies)[vertex] >= mu or atomic_add(tallies, vertex, 1) + 1 >= mu


@inline
def put_off(edges: np.ndarray, size: int, similar: SimilarEdges) -> None:
    claimed = atomic_add(similar.pending_size, 0, size)
    for index in range(size):
        unchecked(similar.pending)[claimed + index] = unchecked(edges)[index]


@jit
def _start_rows(first: int, last: int, tallies: np.ndarray, parents: np.ndarray) -> None:
    for v in range(first, last):
        unchecked(tallies)[v], unchecked(parents)[v] = 0, v


@jit
def _resolve_pending(
    pending: np.ndarray, cores: np.ndarray, parents: np.ndarray, candidates: Candidates
) -> None:
    """Join the edges between cores, and list each core at the non-cores that are similar to it."""
    is_core, parent = unchecked(cores), unchecked(parents)
    for edge in pending:
        u, v = ends_of(edge)
        if is_core[u] and is_core[v]:
            if parent[u] != parent[v]:
                join(parent, u, v)
        elif is_core[u] or is_core[v]:
            core, border = (u, v) if is_core[u] else (v, u)
            candidates.others[candidates.starts[border] + atomic_add(candidates.sizes, border, 1)] = core
