"""Rank vertices by degree, and keep for each the short list of its higher-ranked neighbours.

Rank 0 is the highest. Degrees within a quarter of an octave tie and keep their order, so hubs gather in a
few cache lines while a web graph or a mesh keeps its locality.

A list holds ranks, in two parts. Ranks that share a 32-bit word with others form a *block*, (word, bits),
which one AND tests at once. The rest are *singles*. Its layout is [2 * blocks, blocks..., singles...].
"""

from typing import NamedTuple

import numpy as np

from scancore.cpu.degree_class import DEGREE_CLASSES, class_of
from scancore.graph.csr import Graph
from scancore.kernel.rank import Rank, rows_of
from scancore.support.intrinsics import atomic_add, popcount, unchecked
from scancore.support.jit import inline, jit
from scancore.support.parallel import Rows, row_ranges, run_pieces

LENGTH_BITS = 24
LENGTH_MASK = (1 << LENGTH_BITS) - 1
READ_AHEAD = 8  # a vector load may run this far past a list

_SMALLEST_BLOCK = 3  # a block costs as much as this many singles
_ALWAYS_PACKED = 64  # a list is scanned once for each member, so packing a long one always pays
_STAGE_SIZE = 1 << 13


class Orientation(NamedTuple):
    ranks: np.ndarray  # uint32 for each vertex
    spans: np.ndarray  # int64 for each vertex: where its list starts << LENGTH_BITS | its length
    lists: np.ndarray  # uint32


class _Scratch(NamedTuple):
    words: np.ndarray  # a bit for each rank; all zero between lists
    higher: np.ndarray
    stage: np.ndarray

    @classmethod
    def allocate(cls, vertices: int, largest_degree: int) -> "_Scratch":
        sizes = (vertices // 32 + 1, largest_degree, _STAGE_SIZE + largest_degree + 4)
        return cls(*(np.zeros(size, np.uint32) for size in sizes))


@jit
def _rank_by_degree(offsets: np.ndarray, ranks: np.ndarray, class_sizes: np.ndarray) -> int:
    """Fill `ranks` by a counting sort, and return the largest degree."""
    row_start, rank_of, next_rank = unchecked(offsets), unchecked(ranks), unchecked(class_sizes)
    largest = 0
    for v in range(len(ranks)):
        degree = row_start[v + 1] - row_start[v]
        largest = max(largest, degree)
        rank_of[v] = class_of(degree)
        next_rank[rank_of[v]] += 1
    above = 0
    for degree_class in range(DEGREE_CLASSES - 1, -1, -1):
        above, next_rank[degree_class] = above + next_rank[degree_class], above
    for v in range(len(ranks)):
        degree_class = rank_of[v]
        rank_of[v] = next_rank[degree_class]
        next_rank[degree_class] += 1
    return largest


def _rank_vertices(graph: Graph) -> tuple[np.ndarray, int]:
    """Each vertex's rank, and the largest degree."""
    ranks = np.empty(graph.vertices, np.uint32)
    return ranks, _rank_by_degree(graph.offsets, ranks, np.zeros(DEGREE_CLASSES, np.int64))


@inline
def _pack(higher: np.ndarray, length: int, words: np.ndarray, stage: np.ndarray, start: int) -> int:
    """Write the `length` ranks in `higher` to stage[start:] as a list, and return where it ends."""
    for index in range(length):
        words[higher[index] >> 5] |= 1 << (higher[index] & 31)
    end, singles = start + 1, 0
    for index in range(length):
        rank = higher[index]
        bits = words[rank >> 5]
        stage[end], stage[end + 1], higher[singles] = rank >> 5, bits, rank
        in_block = popcount(bits) >= _SMALLEST_BLOCK
        # The block's lowest member writes it, whichever order the members come in.
        end += 2 * (in_block & (bits & ((1 << (rank & 31)) - 1) == 0))
        singles += not in_block
    stage[start] = end - start - 1
    for block in range(start + 1, end, 2):
        words[stage[block]] = 0
    for index in range(singles):
        stage[end + index] = higher[index]
        words[higher[index] >> 5] = 0
    return end + singles


@inline
def _worth_packing(stage: np.ndarray, start: int, length: int) -> bool:
    if length >= _ALWAYS_PACKED or length < _SMALLEST_BLOCK:
        return length >= _ALWAYS_PACKED
    repeats = 0
    for index in range(start + 1, start + length):
        repeats += (stage[index] ^ stage[index - 1]) < 32
    return 3 * repeats > length


@inline
def _stage_list(row_ranks: np.ndarray, start: int, end: int, rank: int, scratch: _Scratch, at: int) -> int:
    """Write the list of the vertex whose neighbours have row_ranks[start:end]; return where it ends."""
    stage, higher = unchecked(scratch.stage), unchecked(scratch.higher)
    stage[at], length = 0, 0
    for slot in range(start, end):
        stage[at + 1 + length] = row_ranks[slot]
        length += row_ranks[slot] < rank
    if length < 2:
        return at  # its one member is the only pivot that would scan it, to find itself
    if not _worth_packing(stage, at + 1, length):
        return at + 1 + length
    for index in range(length):
        higher[index] = stage[at + 1 + index]
    return _pack(higher, length, unchecked(scratch.words), stage, at)


@jit
def _orient_rows(
    first: int,
    last: int,
    offsets: np.ndarray,
    row_ranks: np.ndarray,
    orientation: Orientation,
    used: np.ndarray,
    scratch: _Scratch,
) -> None:
    """Stage a few lists at a time, then claim room for them: no pass is spent on learning their sizes."""
    row_start, spans, lists = unchecked(offsets), unchecked(orientation.spans), unchecked(orientation.lists)
    ranks, stage, base = unchecked(orientation.ranks), unchecked(scratch.stage), offsets[first]
    while first < last:
        u, staged = first, 0
        while u < last and staged < _STAGE_SIZE:
            start, end = row_start[u] - base, row_start[u + 1] - base
            list_end = _stage_list(unchecked(row_ranks), start, end, ranks[u], scratch, staged)
            spans[u] = staged << LENGTH_BITS | (list_end - staged)
            u, staged = u + 1, list_end
        claimed = atomic_add(used, 0, staged)
        for index in range(staged):
            lists[claimed + index] = stage[index]
        for vertex in range(first, u):
            spans[vertex] += claimed << LENGTH_BITS
        first = u


@jit
def _look_up_ranks(neighbours: np.ndarray, ranks: np.ndarray, row_ranks: np.ndarray) -> None:
    for slot in range(len(neighbours)):
        row_ranks[slot] = ranks[neighbours[slot]]


def orient(graph: Graph, row_ranks: np.ndarray, threads: int, mpi: Rank | None) -> tuple[Orientation, int]:
    """Build every list, and return the largest degree too. `row_ranks` receives the rank of each neighbour.

    The MPI ranks of a node build one copy together, and each has `row_ranks` for its own rows alone.
    """
    offsets, own = graph.offsets, graph.share(rows_of(mpi))
    zeros = mpi.node_zeros if mpi else np.zeros
    ranks, largest_degree = _rank_vertices(graph)
    lists = zeros(graph.edges + graph.vertices + READ_AHEAD, np.uint32)
    orientation, used = Orientation(ranks, zeros(graph.vertices, np.int64), lists), zeros(1, np.int64)
    scratches = [_Scratch.allocate(graph.vertices, largest_degree) for _ in range(threads)]

    def orient_rows(worker: int, rows: Rows) -> None:
        start, end = offsets[rows[0]], offsets[rows[1]]
        is_own = own.first <= rows[0] < own.last
        piece_ranks = (
            row_ranks[start - own.base : end - own.base] if is_own else np.empty(end - start, np.int32)
        )
        _look_up_ranks(graph.neighbours[start:end], ranks, piece_ranks)
        _orient_rows(*rows, offsets, piece_ranks, orientation, used, scratches[worker])

    pieces = row_ranges(offsets, threads, own.rows) + (mpi.extra_rows(offsets, threads) if mpi else [])
    run_pieces(orient_rows, pieces, threads, "Orienting")
    if mpi:
        mpi.node_barrier()
    return orientation, largest_degree
