from contextlib import contextmanager
from itertools import permutations
from math import fsum, log, sqrt
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scancore
from scancore.analysis.pairs import best, hubs
from scancore.graph.reorder import reorder
from tests.support.graphs import adjacency_of, graphs

NAMED = [("a", "b"), ("b", "7"), ("7", "a"), ("7", "x y")]


def scored(around, u, v):
    common = len(around[u] & around[v])
    similarity = (common + 2 * (v in around[u])) / sqrt((len(around[u]) + 1) * (len(around[v]) + 1))
    return u, v, common, common / max(len(around[u] | around[v]), 1), pytest.approx(similarity)


def rows(result):
    return list(result.to_pandas().itertuples(index=False, name=None))


@given(graphs(25), st.sampled_from(["original", "random"]))
def test_any_pairs_are_scored_in_their_order(graph, order):
    around = adjacency_of(graph)
    pairs = list(permutations(around, 2))[::-1] * 2
    assert rows(scancore.similar(reorder(graph, order), pairs)) == [scored(around, *pair) for pair in pairs]


SCORES = st.sampled_from(["jaccard", "common", "adamic-adar", "resource-allocation"])
SHARES = {
    "common": lambda _: 1,
    "adamic-adar": lambda degree: 1 / log(degree),
    "resource-allocation": lambda degree: 1 / degree,
}


def naive_score(around, score, u, v):
    common = around[u] & around[v]
    if score == "jaccard":
        return len(common) / max(len(around[u] | around[v]), 1)
    return fsum(SHARES[score](len(around[w])) for w in common)


def ranked(around, score, new):
    """Every ordered pair with a common neighbour, the best first."""
    pairs = {(u, v) for w in around for u, v in permutations(around[w], 2) if not (new and v in around[u])}
    return sorted((-naive_score(around, score, u, v), u, v) for u, v in pairs)


@contextmanager
def hubs_from(degree, planes, gain):
    with patch.multiple(hubs, HUB_DEGREE=degree, MOST_PLANES=planes), patch.object(best, "_LEAST_GAIN", gain):
        yield


@given(
    graphs(),
    SCORES,
    st.booleans(),
    st.sampled_from([1, 3, 20, 10**12]),
    st.tuples(st.sampled_from([2, 8, 20, 10**6]), st.sampled_from([0, 2, 256]), st.sampled_from([0.0, 2.0])),
)
@settings(max_examples=150)
def test_the_found_pairs_are_the_best_whichever_vertices_are_hubs(graph, score, new, count, setting):
    around, graph = adjacency_of(graph), reorder(graph, "rev_deg")
    every = ranked(around, score, new)
    of_each = [pair for u in sorted(around) for pair in [pair for pair in every if pair[1] == u][:count]]
    in_all = [pair for pair in every if pair[1] < pair[2]][:count]
    for choice, pairs in (("top", of_each), ("best", in_all)):
        with hubs_from(*setting):
            found = scancore.similar(graph, threads=2, score=score, new=new, **{choice: count})
        assert rows(found) == [(*scored(around, u, v), -value) for value, u, v in pairs]


@given(
    SCORES, st.integers(0, 99), st.sampled_from([(3, 0.5), (12, 0.4), (80, 0.3)]), st.sampled_from([4, 256])
)
@settings(max_examples=16)
def test_rows_of_many_blocks_give_what_the_tally_gives(score, seed, tags, planes):
    chance, vertices = np.random.default_rng(seed), 2500
    tagged = np.argwhere(chance.random((vertices, tags[0])) < tags[1] * 2 * chance.random((vertices, 1)))
    graph = scancore.as_graph(
        np.vstack([tagged + np.array([0, vertices]), chance.integers(vertices, size=(1500, 2))])
    )
    for choice in ({"top": 3}, {"best": 700, "new": True}):
        with hubs_from(10**6, 0, 2.0):
            expected = scancore.similar(graph, threads=1, score=score, **choice).to_pandas()
        with hubs_from(100, planes, 2.0):
            assert scancore.similar(graph, threads=3, score=score, **choice).to_pandas().equals(expected)


@given(graphs(25), st.booleans())
def test_the_scores_of_given_pairs_are_networkxs(graph, new):
    theirs = nx.Graph(adjacency_of(graph))
    pairs = [pair for pair in permutations(theirs, 2) if not (new and theirs.has_edge(*pair))]
    for score, function in (
        ("jaccard", nx.jaccard_coefficient),
        ("Adamic_Adar", nx.adamic_adar_index),
        ("resource-allocation", nx.resource_allocation_index),
    ):
        found = scancore.similar(
            reorder(graph, "random"), list(permutations(theirs, 2)), score=score, new=new
        )
        assert list(zip(found.u, found.v, strict=True)) == pairs
        assert found.score.tolist() == pytest.approx(
            [value for *_, value in function(theirs, pairs)], rel=1e-14
        )


def test_a_two_mode_graph_gives_pairs_of_either_kind():
    ratings = pd.DataFrame({"user": [1, 1, 2, 2, 3], "film": [1, 2, 1, 2, 2]})
    for kind, pair in (("user", ("user:1", "user:2")), ("film", ("film:1", "film:2"))):
        for choice in ("best", "top"):
            found = scancore.similar(ratings, two_mode=True, kind=kind, **{choice: 1})
            assert rows(found)[0][:2] == pair and all(vertex.startswith(kind) for vertex in found.u)
    with pytest.raises(scancore.InputError, match="no kind 'book'; choose user or film"):
        scancore.similar(ratings, two_mode=True, kind="book", top=1)


def test_hubs_with_a_million_neighbours():
    leaves = np.arange(2, 1_000_002)
    ends = np.stack([np.concatenate([leaves, leaves[::2]]), np.repeat([0, 1], [1_000_000, 500_000])])
    found = scancore.similar(graph := scancore.as_graph(ends), top=2)
    assert found.pairs == 2_000_002
    assert found.v[-4:].tolist() == [2, 4, 3, 5] and found.jaccard[-4:].tolist() == [1] * 4
    assert scancore.similar(graph, best=2, score="adamic-adar").v.tolist() == [1, 4]
    for choice in ({"top": 10**6}, {"best": 10**12}):
        with pytest.raises(scancore.OutOfMemoryError, match="similar pairs"):
            scancore.similar(graph, **choice)


@pytest.mark.parametrize(
    "content",
    ["x y,a\n7,b\n", "Wanted pairs\n\nSource;Target;why\nx y;a;1\n7;b;0\n", ',u,v\r\n0,"x y",a\r\n1,7,b'],
)
def test_a_file_of_pairs_as_people_save_it(tmp_path, content):
    (tmp_path / "pairs.csv").write_text(content)
    expected = rows(scancore.similar(NAMED, pd.DataFrame({"v": ["a", "b"], "u": ["x y", "7"]})))
    assert rows(scancore.similar(NAMED, tmp_path / "pairs.csv")) == expected
    assert [row[:3] for row in expected] == [("x y", "a", 1), ("7", "b", 1)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either"),
        ({"pairs": [], "top": 1}, "either"),
        ({"best": 1, "top": 1}, "either"),
        ({"best": 0}, "best must be"),
        ({"top": 1, "score": "katz"}, "unknown score 'katz'"),
        ({"top": 1, "kind": "user"}, "only one kind.*two_mode=True"),
        ({"top": 0}, "at least 1"),
        ({"top": "2"}, "whole number"),
        ({"pairs": [(1, 2), (1, 9)]}, "pair 2: 9 is not a vertex"),
        ({"pairs": [(1, 2**70)]}, "is not a vertex"),
        ({"pairs": [(1, 1.5)]}, "1.5 is not a vertex"),
        ({"pairs": [(2, 2)]}, "paired with itself"),
        ({"pairs": [(1, 2, 3)]}, "two vertices each"),
        ({"pairs": "absent.txt"}, "no file"),
        ({"pairs": "bad.txt"}, "bad.txt: line 3: 'x' is not a vertex"),
    ],
)
def test_a_mistake_is_named(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.txt").write_text("1 2\n\n3 x\n")
    with pytest.raises(scancore.InputError, match=cause):
        scancore.similar([(1, 2), (2, 3)], **arguments)


@pytest.mark.parametrize("order", ["original", "rev_deg"])
@pytest.mark.parametrize("score", ["jaccard", "adamic-adar"])
def test_a_pair_with_an_unknown_vertex_can_score_zero(tmp_path, order, score):
    graph = reorder(scancore.as_graph([(1, 2), (2, 3), (3, 1), (3, 4), (4, 5)]), order)
    (path := tmp_path / "pairs.txt").write_text("9 8\n1 4\n2 6\n")
    with pytest.raises(scancore.InputError, match='unknown="zero"'):
        scancore.similar(graph, path)
    table = scancore.similar(graph, path, score=score, unknown="zero").to_pandas()
    known = scancore.similar(graph, [(1, 4)], score=score).to_pandas().to_numpy().tolist()
    assert table.to_numpy().tolist() == [[9, 8, 0, 0, 0, 0], *known, [2, 6, 0, 0, 0, 0]]
    assert scancore.similar(graph, [(1, "x")], unknown="zero").v.tolist() == ["x"]
