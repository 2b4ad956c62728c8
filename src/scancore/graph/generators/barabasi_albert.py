"""Preferential attachment: after a clique of m + 1, each new vertex joins m different earlier ones.

An end of a random earlier edge is a vertex drawn by degree. That end is either the edge's own vertex or
the one that it drew, and a draw is a hash of its place, so it is worked out again instead of looked up
(Sanders and Schulz, "Scalable generation of scale-free graphs", 2016). Repeats are drawn anew; later
vertices see an edge's first draw, which leaves the degrees' power law as it is.
"""

from functools import partial

import numpy as np

from scancore.graph.csr import Graph
from scancore.graph.generators.stream import from_draws, random_below, random_word, seed_key
from scancore.support.jit import inline, jit


def generate(n: int, m: int, seed: int, threads: int) -> Graph:
    graph = from_draws(partial(_draw, seed_key(seed), m), n, n * m, threads, group=m)
    # The clique's edges are drawn from both ends, which is no news to a user.
    return Graph(graph.offsets, graph.neighbours, graph.ids)


@inline
def _by_degree(key: np.uint64, m: int, vertex: int, word: np.uint64) -> int:
    """A vertex before `vertex`, by degree. Each owns 2m edge ends; one of the clique, only m."""
    while True:
        owner = random_below(word, vertex)
        end = random_below(word << np.uint64(32), 2 * m)
        if end >= m:
            return owner
        if owner > m:
            vertex, word = owner, random_word(key, owner * m + end)
        else:
            word = random_word(word, 0)


@inline
def _is_new(joined: np.ndarray, vertex: int, target: int) -> bool:
    """Enter (vertex, target) in a hash set, where the pairs of earlier vertices count as free slots."""
    pair, slot = vertex << 32 | target, target & (len(joined) - 1)
    while joined[slot] >> 32 == vertex:
        if joined[slot] == pair:
            return False
        slot = (slot + 1) & (len(joined) - 1)
    joined[slot] = pair
    return True


@jit
def _draw(key: np.uint64, m: int, first: int, sources: np.ndarray, targets: np.ndarray) -> None:
    slots = 1024
    while slots < 4 * m:
        slots *= 2
    joined = np.zeros(slots, np.int64)
    for start in range(0, len(sources), m):
        vertex = (first + start) // m
        for edge in range(m):
            if vertex <= m:
                target = edge + (edge >= vertex)
            else:
                word = random_word(key, vertex * m + edge)
                target = _by_degree(key, m, vertex, word)
                while not _is_new(joined, vertex, target):
                    word = random_word(word, 1)
                    target = _by_degree(key, m, vertex, word)
            sources[start + edge], targets[start + edge] = vertex, target
