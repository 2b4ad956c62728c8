"""Finding each triangle once: the total, and every edge's count where there are few."""

from fractions import Fraction
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.cpu import merge, pivot
from scancore.cpu.forward import mirror
from scancore.cpu.pivot import hashed_tables, rare
from scancore.cpu.pivot.layout import has_few_triangles
from scancore.cpu.pivot.once import find_triangles
from scancore.graph.build import from_arcs
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CORE_CHECKING
from scancore.scan import at_pivots
from scancore.scan.digest import digest
from tests.support.graphs import graphs, make_graph, naive_cores, naive_counts, spread

TOTALS = {
    "lists": lambda graph, threads: find_triangles(graph, threads).total,
    "words": pivot.triangles_by_words,
    "chosen": pivot.triangles,
}


@pytest.fixture(scope="module", autouse=True)
def credits_for_any_graph():
    limits = {"_FEWEST_EDGES": 0, "_SHORTEST_LISTS": 0, "EDGES_PER_TRIANGLE": Fraction(1, 64)}
    with patch.multiple(rare, has_few_triangles=lambda *_: True, **limits):
        yield


def by_lists():
    return patch.object(pivot, "choose_whole_rows", return_value=None)


def naive_triangles(graph):
    rows = {u: set(graph.entries(*graph.offsets[u : u + 2]).tolist()) for u in graph.neighbours.tolist()}
    return sorted((u, v, w) for u in rows for v in rows[u] for w in rows[u] & rows[v] if u < v < w)


def merged_counts(graph):
    counts = merge.count(graph, Options(1), None).counts
    mirror(graph, counts, 1)
    return counts


@pytest.mark.parametrize("way", TOTALS)
@given(graphs(200))
def test_the_total_matches_the_oracle(way, graph):
    assert TOTALS[way](graph, 2) == len(naive_triangles(graph))


@given(graphs(100), st.sampled_from([1, 3, 40]))
def test_each_triangle_is_listed_once_though_its_keys_collide(graph, run):
    vertices = np.arange(graph.vertices)
    if graph.vertices:
        crowded = spread(graph, vertices % run + (vertices // run << hashed_tables._SMALLEST_SHIFT))
        corners = find_triangles(crowded, 2, room=1 << 20).corners
        assert sorted(map(tuple, np.sort(corners).tolist())) == naive_triangles(crowded)


@given(graphs(120), st.sampled_from(["0.1", "0.2", "0.5", "1"]), st.integers(1, 6))
def test_credits_give_the_counts_and_the_cores(graph, eps, mu):
    graph = reorder(graph, "random")
    with by_lists():
        run = pivot.count(graph, Options(2), None)
        cores = at_pivots.scan(graph, Options(2), CoreRule.parse(eps, mu), CORE_CHECKING).answer
        totals = at_pivots.totals(graph, cores, 2)
    assert run.details["layout"] == "credits"
    assert run.counts.tolist() == naive_counts(graph)
    assert cores.tolist() == naive_cores(graph, eps, mu)
    assert totals == (len(naive_triangles(graph)), digest(graph, run.counts, cores, 2))


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize(
    "spec",
    [
        {"generator": "rmat", "scale": 14, "edge_factor": 6, "seed": 1},
        {"generator": "barabasi_albert", "n": 20_000, "m": 24, "seed": 1},
    ],
    ids=lambda spec: spec["generator"],
)
def test_many_pieces_and_runs_give_the_same_for_any_threads(spec, threads):
    graph = generate(spec)
    expected, cores = merged_counts(graph), np.zeros(graph.vertices, bool)
    run = pivot.count(graph, Options(threads), None)
    assert run.details["layout"] == "credits"
    assert np.array_equal(run.counts, expected)
    assert {total(graph, threads) for total in TOTALS.values()} == {expected.sum() // 6}
    assert at_pivots.totals(graph, cores, threads)[1] == digest(graph, expected, cores, threads)


@pytest.mark.parametrize(("spare", "layout"), [(0, "credits"), (-1, "lists")])
def test_more_triangles_than_there_is_room_for_are_counted_by_lists(spare, layout):
    graph = make_graph([*combinations(range(40), 2), *((u, u + 1) for u in range(40, 30_000))])
    room = 40 * 39 * 38 // 6 + spare
    with by_lists(), patch.object(rare, "EDGES_PER_TRIANGLE", Fraction(graph.edges, room)):
        run = pivot.count(graph, Options(2), None)
    assert run.details["layout"] == layout
    assert run.counts.tolist() == naive_counts(graph)


def test_a_total_past_32_bits():
    vertices = 3000
    graph = from_arcs(*np.triu_indices(vertices, 1))
    assert pivot.triangles(graph, 2) == vertices * (vertices - 1) * (vertices - 2) // 6 > 2**32


@pytest.mark.parametrize(
    ("spec", "are_few"),
    [
        ({"generator": "barabasi_albert", "n": 200_000, "m": 8}, True),
        ({"generator": "barabasi_albert", "n": 5_000, "m": 40}, False),
        ({"generator": "rmat", "scale": 14}, False),
    ],
)
def test_the_sample_tells_few_triangles_from_many(spec, are_few):
    assert has_few_triangles(generate(spec).share(), 0.05) == are_few


@pytest.mark.parametrize("hub", [0, 1080])
def test_the_sample_weighs_a_hub_alike_wherever_it_stands_in_the_rows(hub):
    """The others are a complete bipartite graph, so there is about one triangle for each edge."""
    others = np.delete(np.arange(1081), hub)
    left, right = (ends.ravel() for ends in np.meshgrid(others[:480], others[480:]))
    whole = from_arcs(np.append(left, others), np.append(right, np.full(1080, hub))).share()
    assert has_few_triangles(whole, 2.5) and not has_few_triangles(whole, 0.4)
