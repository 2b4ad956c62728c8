"""Clustering when every edge's count is known."""

import numpy as np

from scancore.graph.csr import Graph, Share
from scancore.kernel.assignment import Assignment
from scancore.kernel.rank import Rank, rows_of
from scancore.kernel.rule import CoreRule
from scancore.scan.forest import find_root, join, singletons
from scancore.scan.roles import Candidates, assign_roles, cores_and_candidates
from scancore.scan.similarity import similarity_levels
from scancore.support.jit import inline, jit, unchecked
from scancore.support.parallel import over_rows


def cluster_from_counts(
    graph: Graph, counts: np.ndarray, rule: CoreRule, threads: int, mpi: Rank | None = None
) -> Assignment:
    """`counts` holds both entries of each edge, for all rows or for the MPI rank's."""
    levels = similarity_levels(graph, counts, [rule], threads, rows_of(mpi))
    return cluster_at_level(graph, levels, 1, rule.mu, threads, mpi)


def cluster_at_level(
    graph: Graph, levels: np.ndarray, level: int, mu: int, threads: int, mpi: Rank | None = None
) -> Assignment:
    """Cluster with the entries whose `similarity_levels` reach `level` as the similar ones."""
    share, offsets, lowest = graph.share(rows_of(mpi)), graph.offsets, np.uint8(level)
    sizes = np.empty(share.last - share.first, np.int32)
    over_rows(_count_similar, offsets, threads, share, levels, lowest, sizes, rows=share.rows)
    own_cores, candidates = cores_and_candidates(graph, sizes, mu, threads, share.rows)
    candidates = candidates._replace(sizes=sizes)
    cores, parents = mpi.allgather(own_cores) if mpi else own_cores, singletons(graph.vertices)
    if cores.any():
        arguments = (share, levels, lowest, cores, parents, candidates)
        over_rows(_follow_similar, offsets, threads, *arguments, rows=share.rows)
        if mpi:
            mpi.merge_forests(parents)
    return assign_roles(graph, cores, parents, candidates, threads, mpi)


@jit
def _count_similar(
    first: int, last: int, share: Share, levels: np.ndarray, lowest: int, sizes: np.ndarray
) -> None:
    for u in range(first, last):
        similar = 0
        for slot in range(share.offsets[u] - share.base, share.offsets[u + 1] - share.base):
            similar += unchecked(levels)[slot] >= lowest
        sizes[u - share.first] = similar


@inline
def _join_earlier_cores(
    u: int, share: Share, levels: np.ndarray, lowest: int, cores: np.ndarray, parents: np.ndarray
) -> None:
    neighbours, root = unchecked(share.neighbours), find_root(parents, u)
    for slot in range(share.offsets[u] - share.base, share.offsets[u + 1] - share.base):
        v = neighbours[slot]
        if v > u:
            break
        if (levels[slot] >= lowest) & cores[v] & (parents[v] != root):
            root = join(parents, root, v)


@jit
def _follow_similar(
    first: int,
    last: int,
    share: Share,
    levels: np.ndarray,
    lowest: int,
    cores: np.ndarray,
    parents: np.ndarray,
    candidates: Candidates,
) -> None:
    level, others = unchecked(levels), unchecked(candidates.others)
    for u in range(first, last):
        if cores[u]:
            _join_earlier_cores(u, share, level, lowest, unchecked(cores), unchecked(parents))
            continue
        slot, index = share.offsets[u] - share.base, candidates.starts[u - share.first]
        end = index + candidates.sizes[u - share.first]
        while index < end:
            others[index] = unchecked(share.neighbours)[slot]
            slot, index = slot + 1, index + (level[slot] >= lowest)
