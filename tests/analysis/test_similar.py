from fractions import Fraction
from itertools import permutations
from math import sqrt
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.analysis import pairs as top_pairs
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


@given(
    graphs(), st.sampled_from([1, 3, 10**12]), st.sampled_from([2, 8, 20, 10**6]), st.sampled_from([1e-9, 16])
)
def test_the_top_pairs_are_the_best_whichever_vertices_are_hubs(graph, top, hub_degree, search_cost):
    around, expected = adjacency_of(graph), []
    for u in sorted(around):
        jaccard = {v: Fraction(len(around[u] & around[v]), len(around[u] | around[v]) or 1) for v in around}
        best = sorted((-score, v) for v, score in jaccard.items() if score and v != u)[:top]
        expected += [scored(around, u, v) for _, v in best]
    with patch.multiple(top_pairs, HUB_DEGREE=hub_degree, _SEARCH_COST=search_cost):
        assert rows(scancore.similar(reorder(graph, "rev_deg"), top=top, threads=2)) == expected


def test_hubs_with_a_million_neighbours():
    leaves = np.arange(2, 1_000_002)
    ends = np.stack([np.concatenate([leaves, leaves[::2]]), np.repeat([0, 1], [1_000_000, 500_000])])
    found = scancore.similar(graph := scancore.as_graph(ends), top=2)
    assert found.pairs == 2_000_002
    assert found.v[-4:].tolist() == [2, 4, 3, 5] and found.jaccard[-4:].tolist() == [1] * 4
    with pytest.raises(scancore.OutOfMemoryError, match="similar pairs"):
        scancore.similar(graph, top=10**6)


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
