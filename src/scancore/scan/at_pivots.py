"""cpu-pivot's core checking and clustering. Each count is used where it is made, and none is kept."""

from math import sqrt

import numpy as np

from scancore.cpu.pivot import bytes_needed, count_in_pieces
from scancore.graph.csr import Graph, Share
from scancore.kernel.contract import Options, TaskRun
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER
from scancore.scan.digest import hash_rows, join_digests
from scancore.scan.forest import join
from scancore.scan.similar_edges import (
    VERTEX_BYTES,
    SimilarEdges,
    ends_of,
    most_pending,
    put_off,
    tally_similar,
)
from scancore.scan.similarity import Bound, is_similar
from scancore.support.jit import inline, int64, jit, prefetch, unchecked
from scancore.support.memory import require_memory
from scancore.support.parallel import Rows, over_vertices

_AHEAD = 16


def scan(graph: Graph, options: Options, rule: CoreRule, task: str) -> TaskRun:
    threads, bound, clustering = options.threads, Bound.of(rule), task == CLUSTER
    tables = (
        VERTEX_BYTES * graph.vertices + 12 * most_pending(graph, rule.mu)
        if clustering
        else 5 * graph.vertices
    )
    require_memory(bytes_needed(graph, threads) + tables, "clustering" if clustering else "core checking")
    similar = SimilarEdges.none_yet(graph, rule.mu, threads) if clustering else None
    tallies = similar.tallies if similar else np.zeros(graph.vertices, np.int32)
    least_degree = min(over_vertices(_least_degree, graph.vertices, threads, graph.offsets), default=0)

    def use(rows: Rows, counts: np.ndarray) -> None:
        edges = np.empty(len(counts) + _AHEAD, np.int64)
        size = _shortlist(graph.share(rows), counts, bound.eps, least_degree, edges)
        if similar:
            _join_similar(edges, size, counts, graph.offsets, bound, similar)
        else:
            _tally_similar(edges, size, counts, graph.offsets, bound, tallies, rule.mu)

    _, details = count_in_pieces(graph, threads, use)
    return TaskRun(similar.clusters(graph, threads) if similar else tallies >= rule.mu, details=details)


def totals(graph: Graph, cores: np.ndarray, threads: int) -> tuple[int, str]:
    """The triangles, and the digest of the counts and `cores`, in as little memory as `scan`."""
    positions = graph.id_positions()

    def use(rows: Rows, counts: np.ndarray) -> tuple[int, int]:
        part = hash_rows(*rows, graph.share(rows), positions, counts, cores, False)
        return int(counts.clip(0).sum(dtype=np.int64)), part

    parts, _ = count_in_pieces(graph, threads, use)
    return sum(common for common, _ in parts) // 3, join_digests([part for _, part in parts])


@jit
def _least_degree(first: int, last: int, offsets: np.ndarray) -> int:
    """Of the vertices that have an edge."""
    least = 1 << 31
    for v in range(first, last):
        degree = unchecked(offsets)[v + 1] - unchecked(offsets)[v]
        least = min(least, degree if degree else 1 << 31)
    return least


@jit
def _shortlist(share: Share, counts: np.ndarray, eps: float, least_degree: int, edges: np.ndarray) -> int:
    """List the edges that may be similar, as pivot << 32 | u, and move their counts to the front."""
    offsets, neighbours, count, size = (
        unchecked(share.offsets),
        unchecked(share.neighbours),
        unchecked(counts),
        0,
    )
    for pivot in range(share.first, share.last):
        # The other end's degree is a cache miss away. It is at least `least_degree`, and above the count.
        closed = offsets[pivot + 1] - offsets[pivot] + 1
        fewest = max(int64(eps * max(sqrt(closed * (least_degree + 1.0)), eps * closed)) - 2, 0)
        for slot in range(offsets[pivot] - share.base, offsets[pivot + 1] - share.base):
            common = count[size] = count[slot]
            unchecked(edges)[size] = pivot << 32 | int64(neighbours[slot])
            size += common >= fewest
    return size


@inline
def _is_similar(common: int, pivot: int, u: int, offsets: np.ndarray, bound: Bound) -> bool:
    degree, other = offsets[pivot + 1] - offsets[pivot], offsets[u + 1] - offsets[u]
    return is_similar(common, degree, other, bound.numerator, bound.denominator)


@jit
def _tally_similar(
    edges: np.ndarray,
    size: int,
    counts: np.ndarray,
    offsets: np.ndarray,
    bound: Bound,
    tallies: np.ndarray,
    mu: int,
) -> None:
    for index in range(size):
        prefetch(offsets, np.uint32(unchecked(edges)[index + _AHEAD]))
        prefetch(tallies, np.uint32(unchecked(edges)[index + _AHEAD]))
        pivot, u = ends_of(unchecked(edges)[index])
        is_settled = min(unchecked(tallies)[pivot], unchecked(tallies)[u]) >= mu
        if not is_settled and _is_similar(counts[index], pivot, u, unchecked(offsets), bound):
            tally_similar(u, tallies, mu)
            tally_similar(pivot, tallies, mu)


@jit
def _join_similar(
    edges: np.ndarray, size: int, counts: np.ndarray, offsets: np.ndarray, bound: Bound, similar: SimilarEdges
) -> None:
    edge, parents, held = unchecked(edges), unchecked(similar.parents), 0
    for index in range(size):
        ahead = np.uint32(edge[index + _AHEAD])
        prefetch(parents, ahead)
        prefetch(offsets, ahead)
        pivot, u = ends_of(edge[index])
        if parents[u] != parents[pivot] and _is_similar(counts[index], pivot, u, unchecked(offsets), bound):
            if tally_similar(u, similar.tallies, similar.mu) & tally_similar(
                pivot, similar.tallies, similar.mu
            ):
                join(parents, pivot, u)
            else:
                edge[held], held = edge[index], held + 1
    put_off(edges, held, similar)
