import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.graph.reorder import ORDERS, reorder
from scancore.scan.digest import digest, join_digests, partial_digest
from tests.support import oracle
from tests.support.graphs import adjacency_of, graphs, make_graph


@given(graphs(), st.sampled_from(ORDERS))
def test_edges_and_scores_come_in_id_order_whatever_the_order_inside(graph, order):
    around, counts = adjacency_of(graph), scancore.count(reorder(graph, order))
    expected = sorted((u, v, common) for (u, v), common in oracle.common(around).items() if u < v)
    assert list(zip(counts.u, counts.v, counts.common, strict=True)) == expected
    peer, pairs = nx.Graph({u: list(others) for u, others in around.items()}), [row[:2] for row in expected]
    assert counts.jaccard.tolist() == [score for _, _, score in nx.jaccard_coefficient(peer, pairs)]
    sizes = [(len(around[u]) + 1) * (len(around[v]) + 1) for u, v in pairs]
    assert counts.similarity**2 * sizes == pytest.approx([(row[2] + 2) ** 2 for row in expected])
    assert dict(zip(counts.ids, counts.vertex_triangles, strict=True)) == nx.triangles(peer)
    assert 3 * counts.triangles == sum(row[2] for row in expected)


@given(graphs(), st.sampled_from(ORDERS), st.sampled_from(["auto", "cpu-merge"]), st.integers(1, 3))
def test_the_total_of_triangles_is_the_oracles(graph, order, kernel, threads):
    total = scancore.triangles(reorder(graph, order), kernel, threads)
    assert type(total) is int and 6 * total == sum(oracle.common(adjacency_of(graph)).values())


def test_the_total_takes_reader_options_and_known_counts_and_makes_no_counts(monkeypatch, tmp_path):
    graph = nx.karate_club_graph()
    heavy = [(u, v) for u, v, weight in graph.edges(data="weight") if weight >= 3]
    whole, part = (
        sum(oracle.common(oracle.adjacency(edges)).values()) // 6 for edges in (graph.edges, heavy)
    )
    counts = scancore.count(graph)
    counts.write(tmp_path / "g.counts")
    monkeypatch.setattr("scancore.api.dispatch.check_cores", None)
    for source in (graph, counts, tmp_path / "g.counts"):
        assert (scancore.triangles(source), scancore.triangles(source, min_weight=3)) == (whole, part)
    monkeypatch.setattr("scancore.cpu.pivot.triangles", None)
    assert scancore.triangles(counts) == scancore.triangles(tmp_path / "g.counts") == whole > part > 0


def test_frames_keep_64_bit_ids_beside_empty_clusters():
    big = 2**62 + 1
    edges = [(big, big + 2), (big + 2, big + 4), (big, big + 4), (1, 2)]
    frame = scancore.cluster(edges, mu=2).to_pandas()
    assert frame.columns.tolist() == ["vertex", "role", "cluster"]
    assert frame["cluster"].tolist() == [pd.NA, pd.NA, big, big, big]
    assert scancore.count(edges).to_pandas(["jaccard"]).columns.tolist() == ["u", "v", "common", "jaccard"]


def test_every_figure_of_a_clustering_is_an_attribute():
    found = scancore.cluster(nx.karate_club_graph(), "0.5", 3)
    assert (found.eps, found.mu) == (0.5, 3)
    assert all(getattr(found, name) == value for name, value in found.figures().items())


def test_an_empty_graph_gives_empty_results():
    counts = scancore.count([])
    assert (counts.triangles, counts.to_pandas().shape) == (0, (0, 3))
    assert scancore.triangles([]) == 0
    assert scancore.cluster([]).to_pandas().shape == (0, 3)
    assert counts.sweep(0.5, 2).suggested is None


def test_the_edge_columns_take_one_walk_over_the_edges(monkeypatch):
    counts = scancore.count([(1, 2), (2, 3), (1, 3), (3, 4)])
    assert counts.u.tolist() == [1, 1, 2, 3]
    monkeypatch.setattr("scancore.api.counts.edge_slots", None)
    assert (counts.v.tolist(), counts.common.tolist()) == ([2, 3, 3, 4], [1, 1, 1, 0])


def test_clustering_counts_does_not_count_again(monkeypatch):
    counts = scancore.count(nx.karate_club_graph())
    monkeypatch.setattr("scancore.api.dispatch.check_cores", None)
    monkeypatch.setattr("scancore.api.dispatch.cluster_pruned", None)
    expected = oracle.cores(adjacency_of(counts.graph), 0.5, 3)
    assert scancore.cluster(counts, 0.5, 3).cores == len(expected)
    assert scancore.sweep(counts, [0.5], [3]).points[0].cores == len(expected)


def test_the_digest_ignores_order_adds_up_and_sees_one_changed_value():
    def fingerprint(graph, count_error=0, flipped=()):
        counts = scancore.count(graph)
        cores = counts.cluster(0.5, 3).assignment.roles == 0
        counts.entry_counts[7] += count_error
        cores[list(flipped)] ^= True
        halves = [((0, 9), slice(graph.offsets[9])), ((9, 34), slice(graph.offsets[9], None))]
        parts = [partial_digest(graph, counts.entry_counts[part], cores, 1, rows) for rows, part in halves]
        assert join_digests(parts) == digest(graph, counts.entry_counts, cores, 2)
        return join_digests(parts)

    graph = make_graph(nx.karate_club_graph().edges)
    assert fingerprint(graph) == fingerprint(reorder(graph, "random"))
    assert len({fingerprint(graph), fingerprint(graph, 1), fingerprint(graph, flipped=[3])}) == 3


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import scancore.cli.main", "numba numpy pandas"),
        (
            "import scancore; scancore.cluster([(1, 2)])",
            "numba.cuda mpi4py snakemake networkit matplotlib pandas",
        ),
    ],
)
def test_heavy_libraries_stay_unloaded(code, absent):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "scancore" in loaded
    assert not set(absent.split()) & set(loaded)
