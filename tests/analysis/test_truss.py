from unittest.mock import patch

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.analysis import truss
from scancore.graph.reorder import reorder
from tests.support.graphs import entries, graphs


def by_networkx(graph):
    left, found, k = nx.Graph(entries(graph)), {}, 2
    while (left := nx.k_truss(left, k)).size():
        found |= {(min(edge), max(edge)): k for edge in left.edges}
        k += 1
    return [(*edge, k) for edge, k in sorted(found.items())]


def rows(result):
    return list(zip(result.u.tolist(), result.v.tolist(), result.trussness.tolist(), strict=True))


@given(
    graphs(),
    st.sampled_from([1, 10**9]),
    st.sampled_from([0, 0.3, 10**9]),
    st.sampled_from(["original", "random"]),
)
def test_trussness_is_networkxs_however_frontiers_are_removed(graph, fewest_shared, recount_cost, order):
    with patch.multiple(truss, _FEWEST_SHARED=fewest_shared, _RECOUNT_COST=recount_cost):
        assert rows(scancore.truss(reorder(graph, order), threads=3)) == by_networkx(graph)


@pytest.mark.parametrize("threads", [1, 4])
def test_long_rows_beside_short_ones(threads):
    theirs = nx.powerlaw_cluster_graph(1500, 5, 0.6, seed=1)
    theirs.add_edges_from((hub, other) for hub in (1500, 1501) for other in range(hub % 2, 1500, hub - 1498))
    graph = scancore.as_graph(theirs)
    with patch.object(truss, "_FEWEST_SHARED", 200):
        assert rows(scancore.truss(graph, threads=threads)) == by_networkx(graph)


def test_a_long_chain_of_rounds():
    result = scancore.truss(nx.triangular_lattice_graph(3, 12_000))
    assert set(result.trussness.tolist()) == {3} and result.edges_at_max == result.edges
