"""The scores that common neighbours give, and their values for given pairs."""

import math
from typing import NamedTuple

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.cpu.merge import common_neighbours
from scancore.graph.csr import Graph
from scancore.support.jit import inline, jit, unchecked
from scancore.support.parallel import run_pieces

JACCARD = "jaccard"
# What a common neighbour adds to the score, by its degree.
SHARES = {
    "adamic-adar": lambda degree: 1 / math.log(degree),
    "resource-allocation": lambda degree: 1 / degree,
}
SCORES = (JACCARD, "common", *SHARES)

_PIECE = 1 << 14


class Scored(NamedTuple):
    """Each has an element for each pair, but `sums` is empty unless the score is one of SHARES."""

    common: np.ndarray
    is_edge: np.ndarray
    sums: np.ndarray


def shares_of(graph: Graph, score: str) -> np.ndarray:
    """For each vertex, or empty where every common neighbour counts alike."""
    if score not in SHARES:
        return np.empty(0)
    degrees = graph.degrees
    by_degree = np.bincount(degrees, minlength=2).astype(float)
    by_degree[:2] = 0  # such a vertex is nobody's common neighbour
    present = np.flatnonzero(by_degree)
    by_degree[present] = list(map(SHARES[score], present.tolist()))  # numpy's logarithm varies by processor
    return by_degree[degrees]


def score_pairs(graph: Graph, pairs: np.ndarray, shares: np.ndarray, threads: int) -> Scored:
    """`pairs` has the shape (2, pairs)."""
    pairs, count = np.ascontiguousarray(pairs, np.int64), pairs.shape[1]
    found = Scored(np.empty(count, np.int32), np.empty(count, bool), np.zeros(count if len(shares) else 0))

    def score(_: int, start: int) -> None:
        _score(start, min(start + _PIECE, count), graph.offsets, graph.neighbours, shares, pairs, found)

    run_pieces(score, range(0, count, _PIECE), threads, "Scoring pairs")
    return found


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
    shares: np.ndarray,
    pairs: np.ndarray,
    found: Scored,
) -> None:
    for index in range(start, end):
        u, v = pairs[0, index], pairs[1, index]
        if offsets[u + 1] - offsets[u] > offsets[v + 1] - offsets[v]:
            u, v = v, u
        found.common[index] = common_neighbours(offsets, unchecked(neighbours), u, v)
        found.is_edge[index] = are_neighbours(offsets, neighbours, u, v)
        if len(shares) and found.common[index]:
            total, lost = 0.0, 0.0
            for w in neighbours[offsets[u] : offsets[u + 1]]:
                if are_neighbours(offsets, neighbours, v, w):
                    larger, smaller = max(total, shares[w]), min(total, shares[w])
                    total = larger + smaller
                    lost += larger - total + smaller  # to rounding
            found.sums[index] = total + lost
