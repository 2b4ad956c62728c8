"""The common neighbours of any pairs of vertices, and whether each pair is an edge."""

import numpy as np

from scancore.cpu.merge import common_neighbours
from scancore.cpu.mirror import lower_bound
from scancore.graph.csr import Graph
from scancore.support.intrinsics import unchecked
from scancore.support.jit import inline, jit
from scancore.support.parallel import run_pieces

_PIECE = 1 << 14


def score_pairs(graph: Graph, pairs: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """`pairs` has the shape (2, pairs)."""
    pairs = np.ascontiguousarray(pairs, np.int64)
    common, is_edge = np.empty(pairs.shape[1], np.int32), np.empty(pairs.shape[1], bool)

    def score(_: int, start: int) -> None:
        end = min(start + _PIECE, len(common))
        _score(start, end, graph.offsets, graph.neighbours, pairs, common, is_edge)

    run_pieces(score, range(0, len(common), _PIECE), threads, "Scoring pairs")
    return common, is_edge


@inline
def are_neighbours(offsets: np.ndarray, neighbours: np.ndarray, u: int, v: int) -> bool:
    place = lower_bound(neighbours, offsets[u], offsets[u + 1], v)
    return place < offsets[u + 1] and neighbours[place] == v


@jit
def _score(
    start: int,
    end: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    pairs: np.ndarray,
    common: np.ndarray,
    is_edge: np.ndarray,
) -> None:
    for index in range(start, end):
        u, v = pairs[0, index], pairs[1, index]
        common[index] = common_neighbours(offsets, unchecked(neighbours), u, v)
        is_edge[index] = are_neighbours(offsets, neighbours, u, v)
