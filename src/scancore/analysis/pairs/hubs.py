"""The rows of hubs, in the order in which ties are broken, and with bits that say who touches which hub.

A row is cut into blocks. For each of the largest hubs, a block has a plane, with a bit for each vertex.
A few vector operations then show which of its vertices lack at most so many of a given set of hubs.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from scancore.cpu.vectors import aligned_zeros, load_vector, mask_of, store_vector
from scancore.graph.csr import Graph
from scancore.support.jit import ARRAY, INDEX, INT64, inline, jit, operation, trailing_zeros
from scancore.support.memory import require_memory

HUB_DEGREE = 1024
MOST_PLANES = 256
BLOCK, WORDS = 4096, 64  # vertices in a block, and words in a plane
NO_HUB = np.iinfo(np.int32).max


class Hubs(NamedTuple):
    vertices: np.ndarray  # by rank, the largest first
    ranks: np.ndarray  # for each vertex
    starts: np.ndarray  # for each rank, the first place of its row, which is also that of a block
    rows: np.ndarray  # degree << 32 | vertex, sorted; the degree is 0 if it has no bearing on the score
    with_planes: int  # how many ranks have them
    planes: np.ndarray  # by block, rank and word
    masks: np.ndarray  # a row for each vertex, with a bit for each of those ranks


def index_hubs(graph: Graph, degrees: np.ndarray, by_degree: bool) -> Hubs:
    vertices = np.flatnonzero(degrees >= HUB_DEGREE)
    vertices = vertices[np.argsort(-degrees[vertices], kind="stable")]
    starts = np.append(0, np.cumsum(-(-degrees[vertices].astype(np.int64) // BLOCK) * BLOCK))
    with_planes = min(len(vertices), MOST_PLANES)
    words, plane_words = -(-with_planes // 64), int(starts[-1]) // 64 * with_planes
    require_memory(8 * (int(starts[-1]) + plane_words + words * graph.vertices), "the index of the hubs")
    ranks, rows = np.full(graph.vertices, NO_HUB, np.int32), np.zeros(starts[-1], np.int64)
    ranks[vertices], masks = np.arange(len(vertices)), np.zeros((graph.vertices, words), np.uint64)
    for rank, hub in enumerate(vertices):
        row = graph.neighbours[graph.offsets[hub] : graph.offsets[hub + 1]]
        keys = np.sort(degrees[row].astype(np.int64) << 32 | row) if by_degree else row
        rows[starts[rank] : starts[rank] + len(row)] = keys
        if rank < with_planes:
            masks[row, rank >> 6] |= np.uint64(1 << (rank & 63))
    hubs = Hubs(vertices, ranks, starts, rows, with_planes, aligned_zeros(plane_words, np.uint64), masks)
    if with_planes:
        _fill_planes(hubs)
    return hubs


@inline
def count_misses(hubs: Hubs, block: int, ranks: np.ndarray, most: int, misses: np.ndarray) -> None:
    """Plane m of `misses` becomes the vertices that lack at least m of these hubs, up to m = most + 1."""
    for word in range(WORDS * (most + 2)):
        misses[word] = ~np.uint64(0) if word < WORDS else np.uint64(0)
    for met, rank in enumerate(ranks):
        if rank < hubs.with_planes:
            for count in range(min(met, most) + 1, 0, -1):
                _add_misses(misses, WORDS * count, hubs.planes, WORDS * (block * hubs.with_planes + rank))


@operation(types.none, ARRAY, INDEX, ARRAY, INDEX)
def _add_misses(builder: Any, misses: Any, at: Any, planes: Any, start: Any) -> None:
    old = load_vector(builder, misses, at, WORDS)
    fewer = load_vector(builder, misses, builder.sub(at, INT64(WORDS)), WORDS)
    absent = builder.not_(load_vector(builder, planes, start, WORDS))
    store_vector(builder, misses, at, builder.or_(old, builder.and_(fewer, absent)))


@operation(types.int64, ARRAY, INDEX)
def changing_words(builder: Any, misses: Any, at: Any) -> Any:
    """A bit for each word in which the plane at misses[at] differs from the next."""
    both = (load_vector(builder, misses, start, WORDS) for start in (at, builder.add(at, INT64(WORDS))))
    return mask_of(builder, builder.icmp_unsigned("!=", *both))


@jit
def _fill_planes(hubs: Hubs) -> None:
    for place, key in enumerate(hubs.rows):
        first, bit = (
            place // BLOCK * hubs.with_planes * WORDS + place % BLOCK // 64,
            np.uint64(1 << place % 64),
        )
        for word, mask in enumerate(hubs.masks[key & 0xFFFFFFFF]):
            while mask:
                hubs.planes[first + WORDS * (64 * word + trailing_zeros(mask))] |= bit
                mask &= mask - np.uint64(1)
