"""The graphs that gpu-check makes for itself."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scancore.cuda.pivot.bins import Limits
from scancore.graph.build import from_arcs
from scancore.graph.csr import Graph
from scancore.graph.generators import generate
from scancore.graph.generators.random_arcs import from_draws
from scancore.graph.store import fingerprinted
from scancore.kernel.variant import CLUSTER, CORE_CHECKING

BILLION = "n50_m20_1billion_edge"
BILLION_SPEC = {"generator": "barabasi_albert", "n": 50_000_000, "m": 20}

_LIMITS = Limits.of({})
# Rows that end on, before and after the edge of a tile, a buffer or a bin.
SHORT_ROWS = sorted(
    {
        edge + step
        for edge in (4, 8, _LIMITS.thread_degree, 32, 64, _LIMITS.warp_degree)
        for step in (-1, 0, 1)
    }
)
LONG_ROWS = (_LIMITS.tile, _LIMITS.tile + 1)
HUB_ROWS = (_LIMITS.chunk + 1, _LIMITS.most_tiled_keys + 1)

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
GROUPED_VERTICES = 3_000_000
_GROUP, _ARCS_OF_A_VERTEX = 50, 20


class Dataset(NamedTuple):
    name: str
    orders: tuple[str, ...]
    load: Callable[[], Graph]
    task: str = CORE_CHECKING
    is_generated: bool = True
    is_huge: bool = False


class Suite(NamedTuple):
    contests: list[Dataset]  # for every variant
    billion: list[Dataset]
    with_cores: list[Dataset]


def suite(threads: int) -> Suite:
    contests = [
        Dataset(name, ("random", "rev_deg"), partial(generate, spec, threads))
        for name, spec in LARGE_SPECS.items()
    ]
    billion = Dataset(BILLION, ("original",), partial(generate, BILLION_SPEC, threads), is_huge=True)
    with_cores = Dataset("groups_n3m", ("rev_deg",), partial(in_groups, GROUPED_VERTICES, threads), CLUSTER)
    return Suite(contests, [billion], [with_cores])


def tiny_suite() -> Suite:
    """What an emulator can run."""
    in_place_of_billion = tiny()._replace(name="tiny_original", orders=("original",))
    with_cores = Dataset("tiny_groups", ("rev_deg",), partial(in_groups, _GROUP, 1), CLUSTER)
    return Suite([tiny()], [in_place_of_billion], [with_cores])


def tiny() -> Dataset:
    return Dataset("tiny", ("random", "rev_deg"), partial(with_rows_of, (3, 8, 17, 33)))


def in_groups(vertices: int, threads: int) -> Graph:
    """Planted groups, from tight to loose, so that there are cores, borders and hubs.

    LFR graphs would need NetworKit.
    """

    def draw(first: int, sources: np.ndarray, targets: np.ndarray) -> None:
        random, arcs = np.random.default_rng(first), len(sources)
        sources[:] = np.arange(first, first + arcs) // _ARCS_OF_A_VERTEX
        group = sources // _GROUP
        stays_inside = random.random(arcs) < 0.9 - 0.08 * (group % 10)
        inside = np.minimum(group * _GROUP + random.integers(_GROUP, size=arcs), vertices - 1)
        targets[:] = np.where(stays_inside, inside, random.integers(vertices, size=arcs))

    return fingerprinted(from_draws(draw, vertices, vertices * _ARCS_OF_A_VERTEX, threads))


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
    return Graph(np.zeros(4), np.zeros(0))
