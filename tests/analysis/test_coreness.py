import igraph
import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.graph.reorder import reorder
from tests.support.graphs import adjacency_of, graphs, sample


@given(graphs(), st.sampled_from(["original", "random"]))
def test_coreness_is_networkxs(graph, order):
    found, expected = scancore.coreness(reorder(graph, order)), nx.core_number(nx.Graph(adjacency_of(graph)))
    assert dict(found.to_pandas().itertuples(index=False)) == expected
    assert found.vertices_at_max == list(expected.values()).count(max(expected.values(), default=0))


def test_coreness_of_a_real_graph_is_igraphs():
    counts = scancore.count(sample("snap/email-Enron.txt.gz"))
    theirs = igraph.Graph(edges=list(zip(counts.u.tolist(), counts.v.tolist(), strict=True)))
    found = scancore.coreness(counts)
    assert found.coreness.tolist() == theirs.coreness() and found.max_coreness == 43
