"""n k / 2 pairs of vertices drawn uniformly: a graph with no hubs and almost no triangles."""

from functools import partial

import numpy as np

from scancore.graph.csr import Graph
from scancore.graph.generators.stream import from_draws, random_below, random_word, seed_key
from scancore.support.jit import jit


def generate(n: int, k: int, seed: int, threads: int) -> Graph:
    return from_draws(partial(_draw, seed_key(seed), n), n, n * k // 2, threads)


@jit
def _draw(key: np.uint64, vertices: int, first: int, sources: np.ndarray, targets: np.ndarray) -> None:
    for at in range(len(sources)):
        sources[at] = random_below(random_word(key, 2 * (first + at)), vertices)
        targets[at] = random_below(random_word(key, 2 * (first + at) + 1), vertices)
