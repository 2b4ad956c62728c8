"""Small starting groups, made by joining each vertex to its most similar neighbours."""

import numpy as np

from scancore.graph.csr import Graph
from scancore.scan.forest import find_root
from scancore.support.jit import int64, jit, prefetch, unchecked
from scancore.support.parallel import over_rows

SMALLEST = 3

# A branch below that size can only grow by one of its vertices' most similar edges.
_CHOICES = SMALLEST - 1


def similarities(graph: Graph, counts: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """For each entry, and their sum for each vertex."""
    scales = (1 / np.sqrt(graph.degrees + 1.0)).astype(np.float32)
    similarity, strengths = np.empty(len(counts), np.float32), np.empty(graph.vertices)
    arguments = graph.offsets, graph.neighbours, counts, scales, similarity, strengths
    over_rows(_fill_similarities, graph.offsets, threads, *arguments)
    return similarity, strengths


def seeds(graph: Graph, similarity: np.ndarray, threads: int) -> np.ndarray:
    """A vertex of each vertex's branch. Two branches that have both lasted are never joined."""
    keys, partners = (
        np.empty(_CHOICES * graph.vertices, np.int64),
        np.empty(_CHOICES * graph.vertices, np.int32),
    )
    arguments = graph.offsets, graph.neighbours, similarity.view(np.int32), keys, partners
    over_rows(_choose_edges, graph.offsets, threads, *arguments)
    keys.sort()
    return _grow(keys, partners, graph.vertices)


@jit
def _fill_similarities(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    counts: np.ndarray,
    scales: np.ndarray,
    similarity: np.ndarray,
    strengths: np.ndarray,
) -> None:
    for u in range(first, last):
        strength = 0.0
        for slot in range(offsets[u], offsets[u + 1]):
            scale = scales[u] * unchecked(scales)[unchecked(neighbours)[slot]]
            value = unchecked(similarity)[slot] = np.float32(unchecked(counts)[slot] + 2) * scale
            strength += value
        strengths[u] = strength


@jit
def _choose_edges(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    bits: np.ndarray,
    keys: np.ndarray,
    partners: np.ndarray,
) -> None:
    """A key sorts by falling similarity, whose bits order as it does, and then by its place in `partners`."""
    for u in range(first, last):
        previous = 1 << 62
        for place in range(_CHOICES * u, _CHOICES * (u + 1)):
            best = 0
            for slot in range(offsets[u], offsets[u + 1]):
                rank = int64(unchecked(bits)[slot]) << 31 | 0x7FFFFFFF - int64(unchecked(neighbours)[slot])
                best = max(best, rank if rank < previous else 0)
            partners[place] = 0x7FFFFFFF - (best & 0x7FFFFFFF) if best else u
            keys[place], previous = (-(best >> 31) << 33) + place, best


@jit
def _grow(keys: np.ndarray, partners: np.ndarray, vertices: int) -> np.ndarray:
    parents, sizes = np.arange(vertices).astype(np.int32), np.ones(vertices, np.uint8)
    for index in range(len(keys)):
        prefetch(partners, keys[min(index + 16, len(keys) - 1)] & (1 << 33) - 1)
        place = keys[index] & (1 << 33) - 1
        one, other = find_root(parents, place // _CHOICES), find_root(parents, partners[place])
        if one != other and min(sizes[one], sizes[other]) < SMALLEST:
            one, other = (one, other) if sizes[one] >= sizes[other] else (other, one)
            parents[other], sizes[one] = one, min(sizes[one] + sizes[other], SMALLEST)
    for vertex in range(vertices):
        parents[vertex] = find_root(parents, vertex)
    return parents
