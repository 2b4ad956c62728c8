"""Preferential attachment: after a clique of m + 1, each new vertex joins m different earlier ones.

An end of a random earlier edge is a vertex drawn by degree. That end is either the edge's own vertex or
the one that it drew, and a draw is a hash of its place, so it is worked out again instead of looked up
(Sanders and Schulz, "Scalable generation of scale-free graphs", 2016). Repeats are drawn anew; later
vertices see an edge's first draw, which leaves the degrees' power law as it is.
"""

from functools import partial

import numpy as np

from scancore.graph.csr import Graph
from scancore.graph.generators.random_arcs import from_draws, random_below, random_word, seed_key
from scancore.support.jit import inline, jit


def generate(n: int, m: int, seed: int, threads: int) -> Graph:
    graph = from_draws(partial(_draw, seed_key(seed), m), n, n * m, threads, group=m)
    # The clique's edges are drawn from both ends, which is no news to a user.
    return graph.but(notes={})


@inline
def _step(key: np.uint64, m: int, vertex: int, word: np.uint64) -> tuple[bool, int, np.uint64]:
    """Pick an edge end before `vertex`: (True, its vertex, _), or (False, the draw that decides it).

    A vertex owns 2m ends, m of them its own. One of the clique has only those, and the others draw again.
    """
    owner = random_below(word, vertex)
    end = random_below(word << np.uint64(32), 2 * m)
    found, follow = end >= m, owner > m
    next_word = random_word(key if follow else word, owner * m + end)
    return found, owner if found | follow else vertex, next_word


@jit
def _first_draws(key: np.uint64, m: int, first: int, sources: np.ndarray, targets: np.ndarray) -> None:
    """A step for every unfinished arc in turn: half finish each time, which no branch could predict."""
    pending, words = np.empty(len(targets), np.uint32), np.empty(len(targets), np.uint64)
    count = 0
    for arc in range(len(targets)):
        pending[count], words[arc], targets[arc] = arc, random_word(key, first + arc), sources[arc]
        count += sources[arc] > m
    while count:
        unfinished, count = pending[:count], 0
        for arc in unfinished:
            found, targets[arc], words[arc] = _step(key, m, np.int64(targets[arc]), words[arc])
            pending[np.uint64(count)] = arc
            count += not found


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
    for start in range(0, len(sources), m):
        sources[start : start + m] = (first + start) // m
    _first_draws(key, m, first, sources, targets)
    joined = np.zeros(1 << int(np.log2(m) + 6), np.int64)
    for arc in range(len(sources)):
        vertex, target = np.int64(sources[arc]), np.int64(targets[arc])
        if vertex <= m:
            target = (vertex + 1 + arc % m) % (m + 1)
        else:
            attempt = ~key + np.uint64(first + arc)
            while not _is_new(joined, vertex, target):
                attempt = random_word(attempt, 0)
                found, target, word = False, vertex, attempt
                while not found:
                    found, target, word = _step(key, m, target, word)
        targets[arc] = target
