"""Small graphs for tests, and the way between a Graph and the oracle's sets."""

import csv
import os
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from scancore.graph.csr import Graph
from tests.support import oracle

REPOSITORY = Path(__file__).parents[2]
SAMPLES = Path(os.environ.get("SCANCORE_SAMPLES", REPOSITORY.parent / "shared" / "graphs"))


def sample(name):
    """A real public file. They are not in the repository; CI has them and must not skip."""
    if not SAMPLES.is_dir() and not os.environ.get("SCANCORE_REQUIRE_SAMPLES"):
        pytest.skip("the sample graphs are absent; set SCANCORE_SAMPLES")
    return SAMPLES / name


def expected_figures():
    """The rows of expected.tsv, for parametrising a test."""
    if not SAMPLES.is_dir():
        return [{"file": "absent"}]
    with (SAMPLES / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return [{key: value if key == "file" else int(value) for key, value in row.items()} for row in rows]


def make_graph(edges, vertices=()):
    around = oracle.adjacency(edges, vertices)
    ids = sorted(around)
    position = {vertex: index for index, vertex in enumerate(ids)}
    rows = [sorted(position[other] for other in around[vertex]) for vertex in ids]
    offsets = np.cumsum([0, *map(len, rows)])
    return Graph(offsets, np.array([v for row in rows for v in row], np.uint32), np.array(ids, np.int64))


def entries(graph):
    """The (u, v) of every CSR entry, in the graph's own ids."""
    ids = graph.ids[graph.id_positions()]
    return list(zip(np.repeat(ids, graph.degrees).tolist(), ids[graph.neighbours].tolist(), strict=True))


def adjacency_of(graph):
    return oracle.adjacency(entries(graph), graph.ids.tolist())


def naive_counts(graph):
    """The oracle's counts, aligned with graph.neighbours."""
    common = oracle.common(adjacency_of(graph))
    return [common[entry] for entry in entries(graph)]


def naive_cores(graph, eps, mu):
    """The oracle's core flags, in the graph's vertex order."""
    cores = oracle.cores(adjacency_of(graph), eps, mu)
    return [vertex in cores for vertex in graph.ids[graph.id_positions()].tolist()]


@st.composite
def graphs(draw, max_vertices=60):
    """Random edges, cliques, hubs and isolated vertices, in a mixture."""
    size = draw(st.integers(0, max_vertices))
    if size == 0:
        return make_graph([])
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    edges = random.integers(0, size, (draw(st.integers(0, 6)) * size // 2, 2)).tolist()
    for members in draw(st.lists(st.integers(1, size), max_size=3)):
        edges += combinations(random.choice(size, (members + 1) // 2, replace=False).tolist(), 2)
    for hub in draw(st.lists(st.integers(0, size - 1), max_size=2)):
        edges += [(hub, other) for other in range(size) if random.random() < 0.8]
    return make_graph([(3 * u + 1, 3 * v + 1) for u, v in edges], range(1, 3 * size, 3))


def spread(graph, ids):
    """The same graph, with its vertices at the ascending `ids` and isolated ones between them."""
    degrees = np.zeros(ids[-1] + 2, np.int64)
    degrees[ids + 1] = graph.degrees
    return Graph(degrees.cumsum(), ids[graph.neighbours], np.arange(ids[-1] + 1))
