from itertools import combinations
from statistics import fmean

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.graph.generators.lfr import planted
from scancore.graph.reorder import reorder
from scancore.study.quality import adjusted_rand_index, known_groups, scores
from tests.support.graphs import adjacency_of, graphs, sample


@given(graphs())
def test_communities_are_connected_and_roles_follow_from_them(graph):
    found, theirs = scancore.communities(graph), nx.Graph(adjacency_of(graph))
    label = dict(zip(graph.ids.tolist(), found.labels.tolist(), strict=True))
    for name, size in found.sizes.items():
        members = [v for v in label if label[v] == label[name]]
        assert (min(members), len(members)) == (name, size) and size >= 3
        assert nx.is_connected(theirs.subgraph(members))
    joins = {
        v: sorted({graph.ids[label[w]] for w in theirs[v] if label[w] >= 0}) for v in label if label[v] < 0
    }
    assert found.hub_links == {v: joined for v, joined in joins.items() if len(joined) > 1}
    assert (found.members, found.hubs + found.outliers) == (len(label) - len(joins), len(joins))
    if graph.edges:
        parts = nx.utils.groups(dict(zip(theirs, found.membership(theirs), strict=True))).values()
        assert found.modularity == pytest.approx(nx.community.modularity(theirs, parts))


def test_the_result_depends_on_no_thread_count_or_order():
    graph, _ = planted(3000, 20, 0.65, 1)
    expected = scancore.communities(graph, threads=1).to_pandas()
    for order, threads in (("original", 5), ("rev_deg", 2), ("random", 3)):
        assert scancore.communities(reorder(graph, order), threads=threads).to_pandas().equals(expected)


def test_a_hub_and_outliers_are_told_from_members():
    theirs = nx.Graph([*combinations("abcde", 2), *combinations("vwxyz", 2), "ha", "hv", "pb", "mn"])
    theirs.add_node("o")
    found = scancore.communities(theirs)
    assert (found.sizes, found.hub_links, found.outliers) == ({"a": 6, "v": 5}, {"h": ["a", "v"]}, 3)


@pytest.mark.parametrize(("cliques", "size"), [(30, 3), (1000, 5)])
def test_small_cliques_stay_apart_in_a_large_ring(cliques, size):
    assert list(scancore.communities(nx.ring_of_cliques(cliques, size)).sizes.values()) == [size] * cliques


def test_planted_communities_are_found():
    graph, known = planted(3000, 20, 0.5, 2)
    assert (known[np.repeat(graph.ids, graph.degrees)] != known[graph.neighbours]).mean() == pytest.approx(
        0.5, abs=0.02
    )
    assert adjusted_rand_index(known, scancore.communities(graph).labels) > 0.95


def test_known_groups_are_found_better_than_by_leiden_and_infomap():
    found = []
    for labels in sorted(sample("labelled").glob("*.labels.tsv")):
        graph = scancore.read(str(labels).replace(".labels.", ".edges."))
        found.append(scores(graph, known_groups(graph, labels), 2))
    mean = {method: fmean(own[method] for own in found) for method in found[0]}
    assert len(found) >= 6 and mean.pop("communities") > max(mean.values())


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3)), min_size=1, max_size=30))
def test_the_rand_index_is_igraphs(pairs):
    pairs = [(0, 0), (0, 0), (1, 1), *pairs]
    known, found = zip(
        *[(k, f if f >= 0 else 4 + i) for i, (k, f) in enumerate(pairs) if k >= 0], strict=True
    )
    expected = igraph.compare_communities(known, found, "adjusted_rand")
    assert adjusted_rand_index(*np.array(pairs).T) == pytest.approx(expected)


def test_only_vertices_with_one_group_are_scored(tmp_path):
    (tmp_path / "groups.csv").write_text("vertex,group\n1,red\n2,red\n2,blue\n3,blue\n3,blue\n9,red\n")
    assert known_groups(scancore.as_graph([(1, 2), (3, 4)]), tmp_path / "groups.csv").tolist() == [
        0,
        -1,
        1,
        -1,
    ]
