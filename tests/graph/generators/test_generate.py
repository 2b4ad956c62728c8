import multiprocessing
import os
import signal
from itertools import combinations

import numpy as np
import pytest

from scancore import ScancoreError
from scancore.graph.generators import generate, random_arcs
from scancore.graph.generators.lfr import mean_clustering
from scancore.graph.generators.random_arcs import QUADRANTS
from scancore.graph.generators.spec import planned_size
from scancore.support.errors import InputError, OutOfMemoryError
from tests.support.graphs import adjacency_of, entries

SPECS = [
    {"generator": "barabasi_albert", "n": 3000, "m": 7},
    {"generator": "rmat", "scale": 11, "edge_factor": 8},
    {"generator": "uniform", "n": 3000, "k": 12},
    {"generator": "lfr", "n": 6500, "k": 6, "clustering": 0.2},
]
each_generator = pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec["generator"])


def naive_clustering(graph):
    around = adjacency_of(graph)
    closed = [[b in around[a] for a, b in combinations(row, 2)] for row in around.values()]
    return sum(np.mean(pairs) for pairs in closed if pairs) / len(around)


@each_generator
def test_the_graph_is_simple_symmetric_and_of_the_planned_size(spec):
    graph = generate(spec)
    arcs = entries(graph)
    assert arcs == sorted({(v, u) for u, v in arcs if u != v})
    vertices, edges = planned_size(spec)
    assert graph.vertices == vertices
    assert 0.7 * edges < graph.edges < 1.01 * edges
    assert graph.notes["mean_degree"] == pytest.approx(graph.degrees.mean(), abs=1e-3)


@each_generator
def test_only_the_seed_changes_the_graph(spec, monkeypatch):
    one = generate(spec, threads=1)
    monkeypatch.setattr(random_arcs, "_PIECE_ARCS", 100)
    monkeypatch.setattr(random_arcs, "_CHUNK_PIECES", 7)
    three = generate(spec, threads=3)
    assert entries(one) == entries(three)
    assert one.notes == three.notes
    assert generate({**spec, "seed": 2}).notes["fingerprint"] != one.notes["fingerprint"]


@pytest.mark.parametrize(("n", "m"), [(2, 1), (50, 1), (6, 5), (7, 5), (300, 200), (2000, 10)])
def test_each_barabasi_albert_vertex_joins_m_earlier_ones(n, m):
    graph = generate({"generator": "barabasi_albert", "n": n, "m": m})
    earlier = np.bincount([u for u, v in entries(graph) if v < u], minlength=n)
    assert earlier.tolist() == [min(vertex, m) for vertex in range(n)]


def test_barabasi_albert_degrees_follow_the_models_law():
    m = 4
    degrees = generate({"generator": "barabasi_albert", "n": 200_000, "m": m}).degrees
    for degree in (5, 10, 40):
        assert (degrees >= degree).mean() == pytest.approx(m * (m + 1) / (degree * (degree + 1)), rel=0.05)


@pytest.mark.parametrize("scale", [3, 17])
def test_rmat_quadrants_have_their_probabilities(scale):
    graph = generate({"generator": "rmat", "scale": scale, "edge_factor": 1 << 21 - scale})
    on_diagonal = (QUADRANTS[0] + QUADRANTS[3]) ** scale
    assert graph.notes["loops_dropped"] / 2**21 == pytest.approx(on_diagonal, rel=0.1)
    assert graph.degrees.argmax() != 0 or scale == 3


def test_uniform_degrees_are_poisson():
    degrees = generate({"generator": "uniform", "n": 50_000, "k": 20}).degrees
    assert degrees.var() == pytest.approx(20, rel=0.05)


@pytest.mark.parametrize("target", [0.05, 0.3, 0.6])
def test_lfr_reaches_its_degree_and_clustering(target):
    graph = generate({"generator": "lfr", "n": 2000, "k": 14, "clustering": target})
    assert graph.notes["mean_degree"] == pytest.approx(14, rel=0.02)
    assert graph.notes["clustering"] == pytest.approx(naive_clustering(graph), abs=1e-4)
    assert graph.notes["clustering"] == pytest.approx(target, rel=0.05)


@pytest.mark.parametrize(
    ("n", "k", "target"), [(12, 3, 0.99), (400, 10, 0.99), (200, 50, 1e-9), (16, 4, 1e-3)]
)
def test_lfr_ends_and_says_so_when_the_target_is_out_of_reach(n, k, target):
    with pytest.warns(UserWarning, match="reached a clustering"):
        graph = generate({"generator": "lfr", "n": n, "k": k, "clustering": target})
    assert graph.notes["clustering"] == pytest.approx(mean_clustering(graph, 1), abs=1e-4)


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ({"generator": "grid"}, "grid"),
        ({"generator": "rmat"}, "needs scale"),
        ({"generator": "rmat", "scale": 31}, "scale"),
        ({"generator": "rmat", "scale": True}, "scale"),
        ({"generator": "rmat", "scale": 4, "edgefactor": 2}, "edgefactor"),
        ({"generator": "uniform", "n": "1e6", "k": 4}, "'1e6'"),
        ({"generator": "uniform", "n": 10, "k": 4, "seed": -1}, "seed"),
        ({"generator": "barabasi_albert", "n": 5, "m": 5}, "m must be below n"),
        ({"generator": "lfr", "n": 100, "k": 40, "clustering": 0.3}, "n / 4"),
        ({"generator": "lfr", "n": 100, "k": 10, "clustering": 1.5}, "clustering"),
    ],
)
def test_a_wrong_parameter_is_named(spec, named):
    with pytest.raises(InputError, match=named):
        generate(spec)


@pytest.mark.parametrize(
    "spec",
    [
        {"generator": "rmat", "scale": 30, "edge_factor": 10**6},
        {"generator": "lfr", "n": 2 * 10**9, "k": 10**5, "clustering": 0.3},
    ],
)
def test_a_graph_that_cannot_fit_is_refused_first(spec):
    with pytest.raises(OutOfMemoryError, match="generating"):
        generate(spec)


LFR = {"generator": "lfr", "n": 7000, "k": 10, "clustering": 0.3}


def test_lfr_inside_a_users_own_pool_is_the_same_graph():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(generate, (LFR,)).notes == generate(LFR).notes


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_killed_lfr_worker_is_an_error_and_no_hang(monkeypatch):
    monkeypatch.setattr("scancore.graph.generators.lfr._wire_communities", die)
    with pytest.raises(ScancoreError, match="a worker of the LFR generator was killed"):
        generate(LFR)
