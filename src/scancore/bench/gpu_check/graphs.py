"""The graphs that gpu-check makes for itself."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scancore.cuda.pivot.bins import CHUNK, MOST_TILED_KEYS, THREAD_DEGREE, TILE, WARP_DEGREE
from scancore.graph.build import from_arcs
from scancore.graph.csr import Graph
from scancore.graph.generators import generate

BILLION = "n50_m20_1billion_edge"
BILLION_SPEC = {"generator": "barabasi_albert", "n": 50_000_000, "m": 20}

# Rows that end on, before and after the edge of a tile, a buffer or a bin.
SHORT_ROWS = sorted(
    {edge + step for edge in (4, 8, THREAD_DEGREE, 32, 64, WARP_DEGREE) for step in (-1, 0, 1)}
)
LONG_ROWS = (TILE, TILE + 1)
HUB_ROWS = (CHUNK + 1, MOST_TILED_KEYS + 1)

# Of about 60M edges: ten times an H100's L2 cache.
LARGE_SPECS = {
    "barabasi_albert_n3m_m20": {"generator": "barabasi_albert", "n": 3_000_000, "m": 20},
    "uniform_n3m_k40": {"generator": "uniform", "n": 3_000_000, "k": 40},
    "rmat_scale22": {"generator": "rmat", "scale": 22, "edge_factor": 16},
}
MEDIUM_SPECS = {
    "R-MAT": {"generator": "rmat", "scale": 14, "edge_factor": 16},
    "Barabasi-Albert": {"generator": "barabasi_albert", "n": 200_000, "m": 8},
}


class Dataset(NamedTuple):
    name: str
    orders: tuple[str, ...]
    load: Callable[[], Graph]


def large(threads: int) -> list[Dataset]:
    return [
        Dataset(name, ("random", "rev_deg"), partial(generate, spec, threads))
        for name, spec in LARGE_SPECS.items()
    ]


def billion(threads: int) -> Dataset:
    return Dataset(BILLION, ("original",), partial(generate, BILLION_SPEC, threads))


def tiny() -> Dataset:
    return Dataset("tiny", ("random", "rev_deg"), partial(with_rows_of, (3, 8, 17, 33)))


def with_rows_of(lengths: Sequence[int]) -> Graph:
    """A path of vertices with exactly these degrees, joined to other vertices, which are sparsely linked."""
    random, others = np.random.default_rng(0), max(lengths)
    path = range(others, others + len(lengths))
    arcs = [*pairwise(path), *random.integers(others, size=(others // 2, 2)).tolist()]
    for vertex, length in zip(path, lengths, strict=True):
        on_path = (vertex > path[0]) + (vertex < path[-1])
        arcs += [(vertex, other) for other in random.choice(others, length - on_path, replace=False)]
    sources, targets = random.permutation(path.stop)[np.array(arcs)].T
    return from_arcs(sources.copy(), targets.copy())


def without_edges() -> Graph:
    return Graph(np.zeros(4, np.int64), np.zeros(0, np.uint32), np.arange(3))
