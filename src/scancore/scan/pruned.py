"""Clustering for one (eps, mu), without most of the counts.

An edge is skipped only when it cannot be similar, when neither end can be a core, or when its ends are cores
of one cluster already. A similar edge between known cores joins them at once. The others, fewer than mu
for each vertex, wait until every core is known. So no order of the work changes the result.
"""

from itertools import pairwise
from math import sqrt

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.assignment import Assignment
from scancore.kernel.rule import CoreRule
from scancore.scan.forest import join, singletons
from scancore.scan.pruning_rules import Bound, Scratch, Search, decide_edges
from scancore.scan.roles import Candidates, assign_roles
from scancore.scan.signatures import bits_per_neighbour, sign
from scancore.scan.similarity import degree_table
from scancore.support.intrinsics import atomic_add, unchecked
from scancore.support.jit import jit
from scancore.support.memory import require_memory
from scancore.support.parallel import row_ranges, run_pieces

# Small pivots go first: the clusters that they form cheaply spare the large ones most of their edges.
_DEGREE_BANDS = (128, 1024)
_VERTEX_BYTES = 40
_PENDING_PIECE = 1 << 16


def core_flags_pruned(graph: Graph, rule: CoreRule, threads: int) -> np.ndarray:
    return _search(graph, rule, threads).similar >= rule.mu


def cluster_pruned(graph: Graph, rule: CoreRule, threads: int) -> Assignment:
    search = _search(graph, rule, threads)
    cores, pending = search.similar >= rule.mu, search.pending[: search.pending_size[0]]
    candidates = Candidates.with_room(search.similar * ~cores)

    def resolve(_: int, start: int) -> None:
        _resolve_pending(pending[start : start + _PENDING_PIECE], cores, search.parents, candidates)

    run_pieces(resolve, range(0, len(pending), _PENDING_PIECE), threads)
    return assign_roles(graph, cores, search.parents, candidates, threads, mpi=None)


def _search(graph: Graph, rule: CoreRule, threads: int) -> Search:
    vertices, eps = graph.vertices, sqrt(rule.numerator / rule.denominator)
    most_pending = min((rule.mu - 1) * vertices, graph.edges)
    signature_bytes = int(bits_per_neighbour(eps) * graph.edges / 2)
    require_memory(
        12 * most_pending + signature_bytes + (_VERTEX_BYTES + threads // 8) * vertices, "clustering"
    )
    search = Search(
        graph.offsets,
        graph.neighbours,
        degree_table(graph),
        Bound(eps, rule.numerator, rule.denominator, rule.mu),
        sign(graph, eps, threads),
        similar=np.zeros(vertices, np.int32),
        parents=singletons(vertices),
        pending=np.empty(most_pending, np.int64),
        pending_size=np.zeros(1, np.int64),
    )
    largest_degree = int(search.degrees.max(initial=0))
    scratches = [Scratch.allocate(vertices, largest_degree) for _ in range(threads)]
    cuts = [rule.mu, *(cut for cut in (*_DEGREE_BANDS, 2**31) if cut > rule.mu)]
    ranges = row_ranges(graph.offsets, threads)
    pieces = [(*rows, band) for band in pairwise(cuts) if band[0] <= largest_degree for rows in ranges]
    run_pieces(
        lambda worker, piece: decide_edges(*piece, search, scratches[worker]), pieces, threads, "Clustering"
    )
    return search


@jit
def _resolve_pending(
    pending: np.ndarray, cores: np.ndarray, parents: np.ndarray, candidates: Candidates
) -> None:
    """Join the edges between cores, and list each core at the non-cores that are similar to it."""
    is_core, parent = unchecked(cores), unchecked(parents)
    for edge in pending:
        u, v = edge >> 32, np.int64(np.uint32(edge))
        if is_core[u] and is_core[v]:
            if parent[u] != parent[v]:
                join(parent, u, v)
        elif is_core[u] or is_core[v]:
            core, border = (u, v) if is_core[u] else (v, u)
            candidates.others[candidates.starts[border] + atomic_add(candidates.sizes, border, 1)] = core
