import random
import re
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise
from statistics import fmean
from unittest.mock import patch

import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

import scancore
from scancore.analysis.communities import ladder, leiden
from scancore.analysis.communities.links import links_of
from scancore.graph.generators.lfr import planted
from scancore.graph.reorder import reorder
from scancore.study.quality import adjusted_rand_index, known_groups, scores, steadiness
from tests.support.graphs import adjacency_of, graphs, sample


@st.composite
def weighted_graphs(draw, weights=(0.01, 0.5, 1, 3, 200)):
    theirs = nx.Graph(adjacency_of(draw(graphs(40))))
    chance = np.random.default_rng(draw(st.integers(0, 99)))
    nx.set_edge_attributes(theirs, {edge: float(chance.choice(weights)) for edge in theirs.edges}, "weight")
    return theirs


def is_nested(finer, coarser):
    return all(any(part <= whole for whole in coarser.to_sets()) for part in finer.to_sets())


def nearest_neighbours(points, k=15):
    nearest = KDTree(points).query(points, k + 1)[1][:, 1:]
    return np.stack([np.repeat(np.arange(len(points)), k), nearest.ravel()], 1)


@given(graphs())
def test_communities_are_connected_and_roles_follow_from_them(graph):
    for found in scancore.communities(graph).levels:
        check_roles(graph, found)


def check_roles(graph, found):
    theirs = nx.Graph(adjacency_of(graph))
    label = dict(zip(graph.ids.tolist(), found.labels.tolist(), strict=True))
    for name, size in found.sizes.items():
        members = [v for v in label if label[v] == label[name]]
        assert (min(members), len(members)) == (name, size) and size >= 3
        assert nx.is_connected(theirs.subgraph(members))
    met = {v: Counter(graph.ids[label[w]] for w in theirs[v] if label[w] >= 0) for v in label}
    shares = {
        v: 1 - sum(Fraction(count, met[v].total()) ** 2 for count in met[v].values()) if met[v] else 0
        for v in met
    }
    assert found.participation.tolist() == pytest.approx(list(map(float, shares.values())))
    ranked = sorted(filter(shares.get, shares), key=lambda v: (-shares[v], -theirs.degree(v), v))
    assert list(found.hub_links.items()) == [(v, sorted(met[v])) for v in ranked]
    left_out = [len(met[v]) > 1 for v in label if label[v] < 0]
    assert (found.hubs, found.outliers) == (left_out.count(True), left_out.count(False))
    if graph.edges:
        parts = nx.utils.groups(dict(zip(theirs, found.membership(theirs), strict=True))).values()
        assert found.modularity == pytest.approx(nx.community.modularity(theirs, parts))


@pytest.mark.parametrize("vertices", [2000, 30_000])
def test_the_result_depends_on_no_thread_count_or_order(vertices):
    counts = scancore.count(planted(vertices, 20, 0.65, 1)[0])
    rows = np.stack([counts.u, counts.v, 1 + counts.u * counts.v % 3], 1)
    expected = scancore.communities(rows, threads=1).to_pandas(levels=True)
    graph = scancore.as_graph(np.random.default_rng(0).permutation(rows))
    for order, threads in (("original", 5), ("rev_deg", 2), ("random", 3)):
        found = scancore.communities(reorder(graph, order), threads=threads)
        assert found.to_pandas(levels=True).equals(expected)


@given(weighted_graphs((-1, 0, 1e-300, 0.5, 1, 1e300, np.nan, np.inf)))
def test_levels_are_nested_and_hold_the_chosen_one(theirs):
    found = scancore.communities(theirs)
    assert found.levels[found.level] is found
    for place, (coarser, finer) in enumerate(pairwise(found.levels)):
        assert (
            is_nested(finer, coarser) and coarser.communities < finer.communities and coarser.level == place
        )


@given(weighted_graphs(), st.integers(1, 8))
def test_any_number_of_groups_is_given_or_refused_with_its_bound(theirs, groups):
    parts = sum(len(part) >= 3 for part in nx.connected_components(theirs))
    try:
        found = scancore.communities(theirs, groups=groups)
    except scancore.InputError as error:
        bound = int(re.search(r"(?:has|into) (\d+)", str(error))[1])
        assert (
            groups < bound == parts or groups > bound >= scancore.communities(theirs).levels[-1].communities
        )
        assert not bound or scancore.communities(theirs, groups=bound).communities == bound
    else:
        assert found.communities == groups and all(map(is_nested, found.levels[1:], found.levels))
        assert all(nx.is_connected(theirs.subgraph(part)) for part in found.to_sets())


def test_every_number_between_the_levels_can_be_had():
    counts = scancore.count(planted(600, 10, 0.3, 1)[0])
    assert [counts.communities(groups).communities for groups in range(1, 60)] == list(range(1, 60))


@pytest.mark.parametrize("groups", [0, -1, 2.5, True, "3"])
def test_the_number_of_groups_is_a_whole_number(groups):
    with pytest.raises(scancore.InputError, match="whole number of at least 1"):
        scancore.communities("no such file", groups=groups)


def test_groups_of_groups_are_levels():
    sizes, blocks = [20] * 16, np.arange(16)
    chances = np.select([blocks[:, None] == blocks, blocks[:, None] // 4 == blocks // 4], [0.8, 0.12], 0.004)
    found = scancore.communities(nx.Graph(nx.stochastic_block_model(sizes, chances, seed=1).edges))
    partitions = [sorted(map(sorted, level.to_sets())) for level in found.levels]
    for size in (20, 80):
        assert np.arange(320).reshape(-1, size).tolist() in partitions


def test_clouds_of_points_are_never_mixed():
    clouds = np.random.default_rng(1).normal(size=(3, 500, 10)) + 1.7 * np.arange(3)[:, None, None]
    found = scancore.communities(nearest_neighbours(clouds.reshape(-1, 10)))
    assert adjusted_rand_index(np.arange(1500) // 500, found.labels) > 0.9


@pytest.mark.parametrize(
    "graph", [nx.gnm_random_graph(400, 8000, 1), nx.random_partition_graph([60] * 4, 0.45, 0.25, 1)]
)
def test_faint_groups_do_not_collapse_into_one(graph):
    assert max(scancore.communities(graph).sizes.values()) < len(graph) / 2


@pytest.mark.parametrize("mixing", [0.3, 0.7])
def test_every_resolution_is_optimised_as_well_as_by_igraph(mixing):
    counts = scancore.count(planted(1500, 14, mixing, 1)[0])
    links = links_of(counts.graph, counts.entry_counts, 2)
    matrix = scipy.sparse.csr_matrix((links.weights, links.neighbours, links.offsets))
    theirs = igraph.Graph.Weighted_Adjacency(matrix, "upper")
    random.seed(1)
    for rung in ladder.rungs(links, 2):
        labels = theirs.community_leiden("modularity", "weight", rung.resolution, n_iterations=3).membership
        assert (
            theirs.modularity(rung.labels, "weight", rung.resolution)
            > theirs.modularity(labels, "weight", rung.resolution) - 0.005
        )
        assert rung.modularity == pytest.approx(theirs.modularity(rung.labels, "weight"), abs=1e-5)


def test_the_way_for_large_graphs_finds_the_same_plain_groups(monkeypatch):
    counts = scancore.count(planted(1000, 20, 0.2, 1)[0])
    thorough = counts.communities().to_sets()
    monkeypatch.setattr(leiden, "_THOROUGH_EDGES", 0)
    assert counts.communities().to_sets() == thorough


def test_a_level_can_be_asked_for_by_its_number():
    club = nx.karate_club_graph()
    levels = scancore.communities(club).levels
    for level, expected in enumerate(levels):
        found = scancore.communities(club, level=level)
        assert (found.level, found.to_sets()) == (level, expected.to_sets())
    for choice, cause in (
        ({"level": len(levels)}, "no level"),
        ({"level": -1}, "at least 0"),
        ({"level": 0, "groups": 2}, "not both"),
    ):
        with pytest.raises(scancore.InputError, match=cause):
            scancore.communities(club, **choice)


def test_valjean_bridges_most_and_names_his_group(tmp_path):
    found = scancore.communities(nx.les_miserables_graph())
    assert next(iter(found.hub_links)) == "Valjean"
    names = found.summary()["name"].tolist()
    assert names[0] == "Valjean" and (found.names(99), found.names(2)) == (names, names[:2])
    assert [text.get_text().split()[0] for text in found.plot().legends[0].get_texts()] == names
    found.write(tmp_path / "g.graphml")
    written = nx.get_node_attributes(nx.read_graphml(tmp_path / "g.graphml"), "participation")
    assert list(written.values()) == found.participation.tolist()


@given(weighted_graphs((-2, 0, 1, 3)))
def test_an_edge_without_a_positive_weight_draws_nothing_together(theirs):
    positive = theirs.copy()
    positive.remove_edges_from([(u, v) for u, v, weight in theirs.edges(data="weight") if weight <= 0])
    assert scancore.communities(theirs).to_sets() == scancore.communities(positive).to_sets()


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("correlation.csv", [3, 3]), ("signed.csv", [3, 3]), ("weighted_complete.txt", [6, 6, 6])],
)
def test_weights_alone_make_groups(name, sizes):
    path = sample(f"cases/communities/{name}")
    assert list(scancore.communities(path).sizes.values()) == sizes
    assert scancore.communities(path, weights=False).communities == 1


def test_a_full_matrix_is_used_if_it_plainly_holds_strengths():
    points = np.random.default_rng(0).normal(size=(60, 4)) + 6 * np.eye(4)[np.arange(60) // 20]
    blocks, distances = [set(range(first, first + 20)) for first in (0, 20, 40)], squareform(pdist(points))
    near, faint = np.exp(-(distances**2) / 8), 1 / (9 + distances)
    assert [scancore.communities(faint, groups=groups).communities for groups in (1, 2, 4)] == [1, 2, 4]
    hollow = ~np.eye(60, dtype=bool)
    for strengths in (near, near * hollow, faint, np.corrcoef(points) * hollow):
        assert scancore.communities(strengths).to_sets() == blocks
    assert scancore.communities(faint * hollow, min_weight=0).to_sets() == blocks
    twins = squareform(pdist(np.vstack([points, points[:2]])))
    for doubtful in (distances, distances**2, squareform(pdist(points, "cosine")), twins, faint * hollow):
        with pytest.raises(scancore.InputError, match=r"may be distances.*`min_weight`"):
            scancore.communities(doubtful)


@pytest.mark.parametrize("name", ["trrust_human.tsv", "yeastHighQuality.sif"])
def test_a_network_of_hubs_has_no_giant_group_and_holds_still(name):
    graph = scancore.read(sample(f"cases/communities/{name}"))
    assert max(scancore.communities(graph).sizes.values()) < graph.vertices / 4
    with patch("scancore.study.quality.find_spec", return_value=None):
        assert steadiness(graph, 2)["communities"] > 0.75


@given(weighted_graphs(), st.sampled_from(["original", "random"]))
def test_the_summary_is_networkxs(theirs, order):
    found = scancore.communities(reorder(scancore.as_graph(theirs), order))
    summary = found.summary()
    assert dict(zip(summary["community"], summary["size"], strict=True)) == found.sizes
    for row, part in zip(summary.itertuples(), found.to_sets(), strict=True):
        inner, is_cut = theirs.subgraph(part), nx.cut_size(theirs, part) > 0
        assert row.edges_inside == inner.size()
        for weight, value in (
            (None, row.conductance),
            ("weight", getattr(row, "weighted_conductance", row.conductance)),
        ):
            assert value == pytest.approx(nx.conductance(theirs, part, weight=weight) if is_cut else 0)
        strengths = {str(v): strength for v, strength in inner.degree(weight="weight")}
        named = [strengths[name] for name in row.best_connected.split("; ")]
        assert named == pytest.approx(sorted(strengths.values(), reverse=True)[:5])
    if theirs.size():
        parts = nx.utils.groups(dict(zip(theirs, found.membership(theirs), strict=True))).values()
        assert found.weighted_modularity == pytest.approx(nx.community.modularity(theirs, parts))


def test_membership_follows_the_rows_of_a_matrix(tmp_path):
    theirs = nx.relabel_nodes(nx.barbell_graph(4, 0), dict(enumerate("hbfdcega")))
    frame, expected = nx.to_pandas_adjacency(theirs), [1, 1, 1, 1, 0, 0, 0, 0]
    assert scancore.communities(frame).membership(frame) == expected
    scipy.io.mmwrite(tmp_path / "g.mtx", sparse := nx.to_scipy_sparse_array(theirs))
    for source in (sparse, frame.to_numpy(), tmp_path / "g.mtx"):
        assert scancore.communities(source).membership(sparse) == expected[::-1]
    with pytest.raises(scancore.InputError, match="square matrix, not one of 8 x 3"):
        scancore.communities(sparse).membership(np.ones((8, 3)))


def test_bridges_are_ranked_and_outliers_are_told_from_members():
    theirs = nx.Graph([*combinations("abcde", 2), *combinations("vwxyz", 2), "ha", "hb", "hv", "mn"])
    theirs.add_node("o")
    found = scancore.communities(theirs)
    assert (found.sizes, list(found.hub_links), found.outliers) == ({"a": 6, "v": 5}, ["h", "v"], 3)


@pytest.mark.parametrize(("cliques", "size"), [(30, 3), (1000, 5)])
def test_the_cliques_of_a_large_ring_are_a_level(cliques, size):
    levels = scancore.communities(nx.ring_of_cliques(cliques, size)).levels
    assert [size] * cliques in [list(level.sizes.values()) for level in levels]


@pytest.mark.parametrize(("vertices", "mixing"), [(3000, 0.5), (3000, 0.65), (30_000, 0.7)])
def test_planted_communities_are_found(vertices, mixing):
    graph, known = planted(vertices, 20, mixing, 2)
    assert (known[np.repeat(graph.ids, graph.degrees)] != known[graph.neighbours]).mean() == pytest.approx(
        mixing, abs=0.02
    )
    assert adjusted_rand_index(known, scancore.communities(graph).labels) > 0.95


def test_known_groups_are_found_better_than_by_leiden_and_infomap():
    found = []
    for labels in sorted(sample("labelled").glob("*.labels.tsv")):
        graph = scancore.read(str(labels).replace(".labels.", ".edges."))
        found.append(scores(graph, known_groups(graph, labels), 2))
    mean = {method: fmean(own[method] for own in found) for method in found[0]}
    assert len(found) >= 6 and mean.pop("best level") > mean.pop("communities") > max(mean.values())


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
