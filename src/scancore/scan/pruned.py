"""Clustering for one (eps, mu), without most of the counts.

The end of an edge with more neighbours is its pivot. It marks them, and the other end's row is scanned only
until the verdict is certain. An edge is not scanned at all when the degrees decide it, when neither end can
be a core, or when its ends are cores of one cluster already.

Each vertex keeps its first mu similar neighbours as witnesses. An edge that neither end has room for
lies between cores, and joins them at once; the rest are joined afterwards. So no order changes the result.
"""

from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.rule import CoreRule
from scancore.scan.forest import find_root, join, singletons
from scancore.scan.roles import Assignment, Witnesses, assign_roles
from scancore.scan.similarity import degree_table, is_similar
from scancore.scan.team import Team
from scancore.support.intrinsics import atomic_add, prefetch, unchecked
from scancore.support.jit import inline, jit
from scancore.support.memory import require_memory
from scancore.support.parallel import over_rows, row_ranges, run_pieces

# Small pivots go first: the clusters that they form cheaply spare the large ones most of their edges.
_DEGREE_BANDS = (128, 1024)
_BATCH = 1024  # edges queued together, so that prefetching runs on across small pivots
_AHEAD = 6
_STRIDE = 8
_VERTEX_BYTES = 32


class _Search(NamedTuple):
    offsets: np.ndarray
    neighbours: np.ndarray
    degrees: np.ndarray
    eps: float  # only to guess; `numerator` and `denominator` decide
    numerator: int
    denominator: int
    mu: int
    witnesses: Witnesses
    parents: np.ndarray


class _Scratch(NamedTuple):
    marks: np.ndarray  # a bit for each neighbour of the pivot; all zero between pivots
    queue: np.ndarray  # the other ends of the edges to judge, pivot after pivot
    pivots: np.ndarray
    queue_ends: np.ndarray  # for each of `pivots`

    @classmethod
    def allocate(cls, vertices: int, largest_degree: int) -> "_Scratch":
        sizes = (vertices // 32 + 1, _BATCH + largest_degree + 2 * _AHEAD, _BATCH + 1, _BATCH + 1)
        return cls(*(np.zeros(size, np.uint32) for size in sizes))


def cluster_pruned(graph: Graph, rule: CoreRule, threads: int) -> Assignment:
    vertices, offsets = graph.vertices, graph.offsets
    room = min(rule.mu * vertices, len(graph.neighbours))
    require_memory(4 * room + _VERTEX_BYTES * vertices + threads * vertices // 8, "clustering")
    degrees, starts = degree_table(graph), np.empty(vertices + 1, np.int64)
    largest_degree = _make_room(degrees, rule.mu, starts)
    witnesses = Witnesses(starts, np.zeros(vertices, np.int32), np.empty(starts[-1], np.int32))
    bounds = (sqrt(rule.numerator / rule.denominator), rule.numerator, rule.denominator, rule.mu)
    search = _Search(offsets, graph.neighbours, degrees, *bounds, witnesses, singletons(vertices))
    scratches = [_Scratch.allocate(vertices, largest_degree) for _ in range(threads)]

    def judge(worker: int, piece: tuple[int, int, int, int]) -> None:
        _judge_edges(*piece, search, scratches[worker])

    cuts = sorted({rule.mu, *(cut for cut in (*_DEGREE_BANDS, 2**31) if cut > rule.mu)})
    bands = [band for band in pairwise(cuts) if band[0] <= largest_degree]
    ranges = row_ranges(offsets, threads)
    run_pieces(judge, [(*rows, *band) for band in bands for rows in ranges], threads, "Clustering")
    cores = witnesses.sizes >= rule.mu
    over_rows(_join_witnesses, starts, threads, cores, witnesses, search.parents)
    return assign_roles(graph, cores, search.parents, witnesses, threads, Team())


@jit
def _make_room(degrees: np.ndarray, mu: int, starts: np.ndarray) -> int:
    """Lay out the witnesses, and return the largest degree."""
    starts[0], room, largest = 0, 0, 0
    for v, degree in enumerate(degrees):
        room, largest = room + min(degree, mu), max(largest, degree)
        unchecked(starts)[v + 1] = room
    return largest


@inline
def _queue_edges(
    first: int, last: int, band: tuple[int, int], search: _Search, scratch: _Scratch
) -> tuple[int, int]:
    """Queue the edges that the degrees leave open. Return the next row, and the number of pivots."""
    offsets, neighbours = unchecked(search.offsets), unchecked(search.neighbours)
    degrees, queue = unchecked(search.degrees), unchecked(scratch.queue)
    pivot, size, pivots = first, 0, 0
    while pivot < last and size < _BATCH:
        degree, before = np.int64(degrees[pivot]), size
        if band[0] <= degree < band[1]:
            least = np.int64(search.eps * search.eps * (degree + 1) - 1e-3)
            for slot in range(offsets[pivot], offsets[pivot + 1]):
                u = queue[size] = neighbours[slot]
                size += (degrees[u] >= least) & (degrees[u] < degree + (u < pivot))
            unchecked(scratch.pivots)[pivots], unchecked(scratch.queue_ends)[pivots] = pivot, size
            pivots += size > before
        pivot += 1
    return pivot, pivots


@inline
def _needed(degree_u: int, degree_v: int, search: _Search) -> int:
    """The fewest common neighbours that make an edge similar."""
    nearest = np.int64(search.eps * sqrt((degree_u + 1) * (degree_v + 1)) + 0.5) - 2
    return nearest + 1 - is_similar(nearest, degree_u, degree_v, search.numerator, search.denominator)


@inline
def _holds_marks(neighbours: np.ndarray, slot: int, end: int, needed: int, marks: np.ndarray) -> bool:
    while needed > 0 and max(needed, _STRIDE) <= end - slot:
        for lane in range(_STRIDE):
            w = neighbours[slot + lane]
            needed -= np.int64(marks[w >> 5] >> (w & 31)) & 1
        slot += _STRIDE
    if 0 < needed <= end - slot:
        while slot < end:
            needed -= np.int64(marks[neighbours[slot] >> 5] >> (neighbours[slot] & 31)) & 1
            slot += 1
    return needed <= 0


@inline
def _witness(vertex: int, other: int, search: _Search) -> bool:
    """Note a similar neighbour, and say whether the vertex is now known to be a core."""
    sizes = unchecked(search.witnesses.sizes)
    if sizes[vertex] >= search.mu:
        return True
    earlier = atomic_add(sizes, vertex, 1)
    if earlier < search.mu:
        unchecked(search.witnesses.others)[unchecked(search.witnesses.starts)[vertex] + earlier] = other
    return earlier + 1 >= search.mu


@inline
def _judge_pivot(pivot: int, first: int, last: int, search: _Search, scratch: _Scratch) -> None:
    """Judge the queued edges first to last."""
    offsets, neighbours = unchecked(search.offsets), unchecked(search.neighbours)
    queue, marks, parents = unchecked(scratch.queue), unchecked(scratch.marks), unchecked(search.parents)
    start, end = offsets[pivot], offsets[pivot + 1]
    for slot in range(start, end):
        marks[neighbours[slot] >> 5] |= 1 << (neighbours[slot] & 31)
    is_core, root = unchecked(search.witnesses.sizes)[pivot] >= search.mu, find_root(parents, pivot)
    for queued in range(first, last):
        prefetch(offsets, queue[queued + 2 * _AHEAD])
        prefetch(neighbours, offsets[queue[queued + _AHEAD]])
        prefetch(neighbours, offsets[queue[queued + _AHEAD]] + 16)
        u = np.int64(queue[queued])
        if is_core and find_root(parents, u) == root:
            continue
        needed = _needed(end - start, offsets[u + 1] - offsets[u], search)
        if _holds_marks(neighbours, offsets[u], offsets[u + 1], needed, marks):
            is_core = _witness(pivot, u, search)
            if _witness(u, pivot, search) and is_core:
                root = join(parents, root, u)
    for slot in range(start, end):
        marks[neighbours[slot] >> 5] = 0


@jit
def _judge_edges(
    first: int, last: int, least_degree: int, degree_limit: int, search: _Search, scratch: _Scratch
) -> None:
    while first < last:
        first, pivots = _queue_edges(first, last, (least_degree, degree_limit), search, scratch)
        queue_start = 0
        for index in range(pivots):
            queue_end = np.int64(scratch.queue_ends[index])
            _judge_pivot(np.int64(scratch.pivots[index]), queue_start, queue_end, search, scratch)
            queue_start = queue_end


@jit
def _join_witnesses(
    first: int, last: int, cores: np.ndarray, witnesses: Witnesses, parents: np.ndarray
) -> None:
    parent, is_core = unchecked(parents), unchecked(cores)
    for u in range(first, last):
        if is_core[u]:
            root = find_root(parent, u)
            for index in range(witnesses.starts[u], witnesses.starts[u + 1]):
                other = unchecked(witnesses.others)[index]
                if is_core[other] & (parent[other] != root):
                    root = join(parent, root, other)
