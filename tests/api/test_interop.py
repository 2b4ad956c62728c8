import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import scancore
from tests.support import oracle
from tests.support.graphs import adjacency_of

EDGES = [(4, 1), (1, 4), (1, 2), (2, 4), (2, 2), (4, 5)]
NAMES = {0: "alone", 1: "Zoë", 2: "李", 3: "=1+1", 4: "a b", 5: "007"}
NAMED = [(NAMES[u], NAMES[v]) for u, v in EDGES]


def networkit_with_a_gap():
    graph = networkit.Graph(6)
    for edge in EDGES:
        graph.addEdge(*edge)
    graph.removeNode(3)
    return graph


def sparse_with_a_stored_zero(kind):
    return kind(([1] * len(EDGES) + [0], tuple(zip(*EDGES, (0, 3), strict=True))), shape=(6, 6))


def networkx_with_a_lone_node():
    graph = nx.MultiDiGraph(NAMED)
    graph.add_node("alone")
    return graph


@pytest.mark.parametrize(
    ("source", "edges", "vertices"),
    [
        (EDGES, EDGES, ()),
        (np.array(EDGES, np.uint8), EDGES, ()),
        (np.array(EDGES, float), EDGES, ()),
        (np.array(NAMED), NAMED, ()),
        (np.array(EDGES).T, EDGES, ()),
        (np.array([[1, 2], [3, 4]]), [(1, 2), (3, 4)], ()),
        (np.ma.array(EDGES), EDGES, ()),
        (pd.DataFrame(EDGES), EDGES, ()),
        (pd.DataFrame(EDGES, dtype="Int64"), EDGES, ()),
        (pd.DataFrame([(9, *e) for e in NAMED], columns=["weight", "Source", "Target"]), NAMED, ()),
        (pd.DataFrame(NAMED, dtype="category"), NAMED, ()),
        (sparse_with_a_stored_zero(scipy.sparse.csr_array), EDGES, range(6)),
        (sparse_with_a_stored_zero(scipy.sparse.coo_matrix), EDGES, range(6)),
        (networkx_with_a_lone_node(), NAMED, ["alone"]),
        (nx.Graph(EDGES).edges, EDGES, ()),
        (nx.MultiGraph(EDGES).edges, EDGES, ()),
        (pd.DataFrame({"a": [1, 2, 3], "b": ["2", "3", "x"]}), ["12", "23", "3x"], ()),
        (pd.DataFrame({"a": [1, 2, 3], "b": ["2", "3", "1"]}), [(1, 2), (2, 3), (3, 1)], ()),
        (pd.DataFrame(EDGES, columns=["a", "b"]).value_counts(), EDGES, ()),
        (pd.DataFrame(EDGES, columns=["source", "target"]).set_index("source"), EDGES, ()),
        (pd.DataFrame(EDGES, columns=["p", "q"]).rename_axis("key"), EDGES, ()),
        (pd.DataFrame(EDGES, list("uvwxyz"), ["a", "b"]), EDGES, ()),
        (pd.DataFrame([[0, 0, 5], [7, 5, 0], [0, 0, 7]], [0, 1, 2], [2, 0, 1]), [(0, 1), (1, 2)], ()),
        (pd.DataFrame([(*edge, 0.5) for edge in EDGES], list("uvwxyz"), ["p", "q", "weight"]), EDGES, ()),
        (np.array([[0, 2, 0], [0, 0, 3], [0, 0, 0]]), [(0, 1), (1, 2)], ()),
        ([[0, 1, 0], [1, 0, 0], [0, 0, 0]], [(0, 1)], [2]),
        (scipy.sparse.coo_array(([1, -1, np.nan, 2], ([0, 0, 1, 0], [1, 1, 2, 2])), (3, 3)), [(0, 2)], [1]),
        (nx.grid_2d_graph(2, 3), nx.grid_2d_graph(2, 3).edges, ()),
        (nx.Graph([(1, "a"), ("a", (2, 3))]), [(1, "a"), ("a", (2, 3))], ()),
        (igraph.Graph(EDGES, directed=True), EDGES, range(6)),
        (igraph.Graph(EDGES, vertex_attrs={"name": list(NAMES.values())}), NAMED, NAMES.values()),
        (networkit_with_a_gap(), EDGES, [0]),
    ],
)
def test_labels_and_edges_are_kept(source, edges, vertices):
    assert adjacency_of(scancore.as_graph(source)) == oracle.adjacency(edges, vertices)


def test_results_use_the_labels():
    frame = scancore.cluster(networkx_with_a_lone_node(), 0.8, 2).to_pandas()
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    assert list(rows) == oracle.scan(oracle.adjacency(NAMED, ["alone"]), 0.8, 2)
    grid = scancore.cluster(nx.grid_2d_graph(2, 2), 0.5, 2).to_pandas()
    assert grid["cluster"].tolist() == [(0, 0)] * 4


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.arange(9).reshape(3, 3), 'use columns="1,2" for rows, or format="matrix"'),
        (pd.DataFrame({"a": ["x", "y"], "b": ["y", ""]}), "row 1 .* lacks an end"),
        (pd.DataFrame([(*edge, 9) for edge in EDGES], list("uvwxyz"), ["p", "q", "r"]), "may be a matrix"),
        ([{"source": 1, "target": 2}, (2, 3)], "records"),
        (np.ma.masked_equal(EDGES, 5), "masked"),
        (np.array([[0.5, 1]]), "0.5 is not an exact integer"),
        (np.array([[2.0**53, 1]]), "not an exact integer"),
        (pd.DataFrame({"a": [1, 2], "b": [3, None]}), "row 1 .* lacks an end"),
        (pd.Series([1, 2]), "two columns"),
        (scipy.sparse.csr_array((2, 3)), r"rectangular \(2 x 3\).* two_mode=True"),
        (igraph.Graph([(0, 1)], vertex_attrs={"name": ["a", "a"]}), "must differ"),
        ([(1, None)], "missing"),
        ([(1, [2])], "hashable"),
        ([(1, 2), (3,)], "pairs"),
        (["ab", "cd"], "pairs"),
        (7, "neither a graph"),
    ],
)
def test_bad_input_is_refused_with_its_cause(source, cause):
    with pytest.raises(scancore.InputError, match=cause):
        scancore.count(source)


@pytest.mark.parametrize("library", ["igraph", "networkx"])
def test_membership_follows_the_order_of_the_users_graph(library):
    edges = ["zy", "ab", "yx", "bc", "xz", "ca", "ap", "qz"]
    graph = igraph.Graph.TupleList(edges) if library == "igraph" else nx.Graph(edges)
    labels = scancore.cluster(graph, 0.8, 1).membership(graph)
    groups = {
        frozenset(v for v, own in zip("zyabxcpq", labels, strict=True) if own == label) for label in labels
    }
    assert groups == set(map(frozenset, ["xyz", "abc", "p", "q"])) and set(labels) == {0, 1, 2, 3}
    with pytest.raises(scancore.InputError, match="'new' is not in the graph"):
        scancore.cluster(graph).membership(nx.Graph([("a", "new")]))


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        (([0, 2, 3, 4], [2, 1, 0, 0]), "vertex 0 is not sorted"),
        (([0, 1, 1], [1]), "only one of its ends"),
        (([0, 1], [0]), "loop"),
        (([0, 1, 2], [1, -1]), "from 0 to 1"),
        (([0, 1, 3], [1, 0]), "offsets must rise"),
        (([0, 1, 2], [1, 0.5]), "whole numbers"),
        (([0, 1, 2], [1, 0], [7]), "an id for each"),
        (([0, 1, 2], [1, 0], [7, 8], [1, 1]), "id_index"),
    ],
)
def test_a_graph_made_by_hand_is_checked(arrays, cause):
    with pytest.raises(scancore.InputError, match=cause):
        scancore.Graph(*arrays)


def test_wrong_options_are_not_ignored():
    counts = scancore.count(scancore.Graph([0, 1, 2], [1, 0]))
    for call in (scancore.cluster, scancore.sweep):
        with pytest.raises(TypeError, match="epsilon"):
            call(counts, 0.5, 2, epsilon=0.7)
    for option in ({"threads": "2"}, {"threads": 1.5}, {"gpus": "2"}):
        with pytest.raises(scancore.InputError, match="whole number"):
            scancore.count(EDGES, **option)
