from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scancore
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.rule import CoreRule
from scancore.scan import at_pivots, auto, pruned
from scancore.scan.auto import Outlook, estimate_costs
from scancore.support.errors import OutOfMemoryError
from tests.support import oracle
from tests.support.graphs import adjacency_of, expected_figures, graphs, make_graph, sample

WAYS = ["cpu-pruned", "signed", "cpu-pivot", "cpu-merge"]
EPS = st.sampled_from(["0.1", "0.2", "0.25", "0.4", "0.5", "0.6", "0.75", "0.8", "1"])


def cluster(graph, eps, mu, way, threads=2):
    """Left to itself, cpu-pruned makes no signatures for a small graph."""
    outlook = Outlook(1, 0, 1) if way == "signed" else Outlook(0, 1, 1)
    with patch.object(auto, "estimate_costs", return_value=outlook):
        return scancore.cluster(graph, eps, mu, way.replace("signed", "cpu-pruned"), threads)


def rows_of(clustering):
    return [
        row
        for batch in clustering.batches()
        for row in zip(*(c.tolist() for c in batch.values()), strict=True)
    ]


@st.composite
def villages(draw):
    """Cliques, with a few vertices that know part of several: shared borders and hubs."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, number = draw(st.integers(3, 8)), draw(st.integers(2, 5))
    edges = [(size * k + u, size * k + v) for k in range(number) for u in range(size) for v in range(u)]
    for visitor in range(size * number, size * number + draw(st.integers(1, 8))):
        edges += [(visitor, other) for other in random.choice(visitor, random.integers(1, 6)).tolist()]
    return make_graph(random.permutation(size * number + 8)[edges].tolist())


@pytest.mark.parametrize("kernel", WAYS)
@settings(max_examples=200)
@given(graphs() | villages(), EPS, st.integers(1, 7), st.sampled_from(["original", "rev_deg", "random"]))
def test_every_row_matches_the_oracle(kernel, graph, eps, mu, order):
    found = cluster(reorder(graph, order), eps, mu, kernel)
    assert rows_of(found) == oracle.scan(adjacency_of(graph), eps, mu)


def test_a_border_of_two_clusters_makes_its_neighbour_a_hub():
    cliques = [(k + u, k + v) for k in (0, 10) for u in range(5) for v in range(u)]
    graph = make_graph([*cliques, (20, 0), (20, 10), (20, 21)])
    for kernel in WAYS:
        rows = rows_of(cluster(graph, 0.4, 4, kernel))
        assert rows[-3:] == [(20, "border", 0), (20, "border", 10), (21, "hub", None)]


@pytest.mark.parametrize("kernel", WAYS)
def test_a_tie_is_similar_and_anything_above_it_is_not(kernel):
    # The centre's edges score 2 / sqrt(50 * 2) = 1/5.
    star = make_graph((0, leaf) for leaf in range(1, 50))
    assert cluster(star, 0.2, 5, kernel).cores == 1
    assert cluster(star, "0.2" + "0" * 60 + "1", 5, kernel).cores == 0
    assert cluster(star, "0.1" + "9" * 60, 5, kernel).cores == 1


@pytest.mark.parametrize("eps", [0.05, 0.2, 0.5])
@pytest.mark.parametrize(
    "spec",
    [{"generator": "rmat", "scale": 14}, {"generator": "lfr", "n": 8000, "k": 24, "clustering": 0.3}],
    ids=lambda spec: spec["generator"],
)
def test_threads_and_pruning_change_nothing(spec, eps, monkeypatch):
    monkeypatch.setattr(pruned, "_DEGREE_BANDS", (8, 40))
    graph = generate(spec)
    expected = rows_of(scancore.cluster(graph, eps, 3, "cpu-merge", threads=1))
    for kernel, threads in [("cpu-pruned", 1), ("cpu-pruned", 8), ("signed", 8), ("cpu-pivot", 8)]:
        assert rows_of(cluster(graph, eps, 3, kernel, threads)) == expected


def test_auto_counts_every_edge_only_where_little_can_be_pruned():
    graph = generate({"generator": "rmat", "scale": 15, "seed": 1})
    for eps, kernel in ((0.2, "cpu-pivot"), (0.8, "cpu-pruned"), (0.01, "cpu-pruned")):
        found = scancore.cluster(graph, eps, 5)
        assert found.kernel == kernel
        assert rows_of(found) == rows_of(cluster(graph, eps, 5, "cpu-merge"))
    assert [estimate_costs(graph, CoreRule.parse(eps, 5)).signatures_help for eps in (0.01, 0.5)] == [
        False,
        True,
    ]
    with patch.object(at_pivots, "require_memory", side_effect=OutOfMemoryError("none is free")):
        assert scancore.cluster(graph, 0.2, 5).kernel == "cpu-pruned"


def test_names_and_shared_borders_where_work_is_cut_into_pieces():
    graph = reorder(generate({"generator": "lfr", "n": 8000, "k": 12, "clustering": 0.3}), "random")
    expected = oracle.scan(adjacency_of(graph), "0.3", 6)
    assert len(expected) > graph.vertices
    for way in WAYS:
        assert rows_of(cluster(graph, "0.3", 6, way, 8)) == expected


@pytest.mark.parametrize("row", expected_figures(), ids=lambda row: row["file"])
def test_real_graphs_give_the_known_figures(row):
    counts = scancore.count(sample(row["file"]))
    assert counts.triangles == row["triangles"]
    assert np.square(counts.common, dtype=np.int64).sum() == row["sum_of_squared_counts"]
    names = ("vertices", "edges", "cores", "clusters", "borders", "hubs", "outliers")
    for clustering in (scancore.cluster(counts.graph), counts.cluster()):
        assert {name: getattr(clustering, name) for name in names} == {name: row[name] for name in names}


@given(
    graphs() | villages(),
    st.lists(EPS, min_size=1, max_size=3),
    st.lists(st.integers(1, 5), min_size=1, max_size=2),
)
def test_a_sweep_matches_the_oracle_and_networkx(graph, eps, mu):
    around, points = adjacency_of(graph), scancore.sweep(reorder(graph, "random"), eps, mu).points
    assert [point[:2] for point in points] == sorted({(float(e), m) for e in eps for m in mu})
    for point in points:
        rows = oracle.scan(around, point.eps, point.mu)
        for role in ("core", "border", "hub", "outlier"):
            assert getattr(point, f"{role}s") == len({vertex for vertex, its, _ in rows if its == role})
        group = {vertex: vertex if cluster is None else cluster for vertex, _, cluster in reversed(rows)}
        assert point.clusters == len({cluster for _, _, cluster in rows} - {None})
        assert point.coverage * graph.vertices == pytest.approx(point.cores + point.borders)
        if graph.edges:
            parts, peer = (
                list(nx.utils.groups(group).values()),
                nx.Graph({u: list(vs) for u, vs in around.items()}),
            )
            assert point.modularity == pytest.approx(nx.community.modularity(peer, parts))
            assert point.edge_coverage == pytest.approx(nx.community.partition_quality(peer, parts)[0])


@pytest.mark.parametrize(("eps", "kernel"), [(0.1, "cpu-pruned"), (0.16, "cpu-pivot"), (0.4, "cpu-pruned")])
def test_auto_prunes_a_dense_graph_unless_its_edges_just_fail(eps, kernel):
    graph = generate({"generator": "uniform", "n": 4000, "k": 500, "seed": 1})
    assert scancore.cluster(graph, eps, 5).kernel == kernel
