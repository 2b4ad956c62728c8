from functools import partial
from itertools import combinations, pairwise
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.cpu import pivot
from scancore.cpu.pivot import hashed_tables, lists, mirror
from scancore.cpu.pivot.layout import choose_tables
from scancore.cpu.pivot.ranking import Ranking
from scancore.cpu.pivot.short_rows import ShortRows
from scancore.cpu.pivot.words import Words
from scancore.graph.build import from_arcs
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.rank import NOT_OWNED, Rank
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CORE_CHECKING
from scancore.scan import at_pivots
from scancore.scan.core_checking import check_cores
from scancore.scan.digest import digest
from scancore.scan.registry import KERNELS, is_cuda
from tests.support.graphs import entries, graphs, make_graph, naive_cores, naive_counts, spread

CPU_KERNELS = [kernel for kernel in KERNELS if not is_cuda(kernel)]


def by_lists(is_direct, is_ranked, graph, threads, mpi=None):
    with patch.object(lists, "choose_tables", return_value=(is_direct, is_ranked)):
        return pivot.count_by_lists(graph, threads, mpi)


LIST_LAYOUTS = {
    f"{tables} tables, {keys} as keys": partial(by_lists, tables == "direct", keys == "ranks")
    for tables in ("direct", "hashed")
    for keys in ("ids", "ranks")
}
LAYOUTS = LIST_LAYOUTS | {
    "words": partial(pivot.count_by_rows, Words),
    "short rows": partial(pivot.count_by_rows, ShortRows),
}


def counts_of(graph, kernel, threads=2):
    return check_cores(graph, kernel, Options(threads), None).counts


@pytest.mark.parametrize("kernel", CPU_KERNELS)
@given(graphs(), st.sampled_from(["0.2", "0.5", "1"]), st.integers(1, 6))
def test_counts_and_cores_match_the_oracle(kernel, graph, eps, mu):
    run = check_cores(graph, kernel, Options(2), CoreRule.parse(eps, mu))
    assert run.counts.tolist() == naive_counts(graph)
    assert run.cores.tolist() == naive_cores(graph, eps, mu)


@pytest.mark.parametrize("layout", LAYOUTS)
@given(graphs(200))
def test_each_layout_matches_the_oracle(layout, graph):
    assert LAYOUTS[layout](graph, 2).tolist() == naive_counts(graph)


@pytest.mark.parametrize("kernel", CPU_KERNELS)
@given(graphs(), st.lists(st.floats(0, 1), max_size=4))
def test_shares_own_each_edge_once(kernel, graph, cuts):
    bounds = [0, *sorted(int(cut * graph.vertices) for cut in cuts), graph.vertices]
    shares = [
        resolve_name(KERNELS[kernel].source)(graph, Options(rows=rows), None).counts
        for rows in pairwise(bounds)
    ]
    found = dict(zip(entries(graph), np.concatenate(shares).tolist(), strict=True))
    for (u, v), expected in zip(entries(graph), naive_counts(graph), strict=True):
        assert sorted([found[u, v], found[v, u]]) == [NOT_OWNED, expected]


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize(
    "spec",
    [
        {"generator": "rmat", "scale": 16, "edge_factor": 6, "seed": 1},
        {"generator": "uniform", "n": 70_000, "k": 14, "seed": 1},
    ],
    ids=lambda spec: spec["generator"],
)
def test_kernels_agree_where_work_is_cut_into_pieces(spec, threads, monkeypatch):
    monkeypatch.setattr(mirror, "_STEP_ENTRIES", 50_000)
    graph = generate(spec)
    expected = counts_of(graph, "cpu-merge", 1)
    assert expected.any()
    for layout in LAYOUTS.values():
        assert np.array_equal(layout(graph, threads), expected)


@pytest.mark.parametrize("kernel", CPU_KERNELS)
def test_a_hub_far_longer_than_its_neighbours(kernel):
    graph = make_graph([(hub, leaf) for hub in (0, 700) for leaf in range(1400)] + [(5, 1399), (1, 2)])
    assert counts_of(graph, kernel).tolist() == naive_counts(graph)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_counts_past_16_bits(layout):
    hubs, leaves = 3, 140_000
    spokes = [(hub, leaf) for hub in range(hubs) for leaf in range(hubs, hubs + leaves)]
    graph = from_arcs(*np.array([*combinations(range(hubs), 2), *spokes]).T)
    between_hubs = np.repeat(np.arange(graph.vertices) < hubs, graph.degrees) & (graph.neighbours < hubs)
    assert np.array_equal(LAYOUTS[layout](graph, 2), np.where(between_hubs, leaves + hubs - 2, hubs - 1))


def test_the_layout_follows_the_graph():
    band = make_graph((u, v) for u in range(2000) for v in range(u, u + 20))
    scattered = generate({"generator": "uniform", "n": 60_000, "k": 20, "seed": 1})
    skewed = generate({"generator": "rmat", "scale": 14, "seed": 1})
    grid = make_graph((u, u + step) for u in range(90_000) for step in (1, 300))
    graphs = band, skewed, scattered, grid
    layouts = [pivot.count(graph, Options(), None).details["layout"] for graph in graphs]
    assert layouts == ["words", "lists", "credits", "shortrows"]


@given(graphs(200), st.sampled_from([1, 3, 40]))
def test_keys_that_share_a_place_in_the_hashed_table(graph, run):
    """Runs of consecutive ids, all with the same low bits: long runs make blocks that collide too."""
    vertices = np.arange(graph.vertices)
    if graph.vertices:
        crowded = spread(graph, vertices % run + (vertices // run << hashed_tables._SMALLEST_SHIFT))
        assert by_lists(False, False, crowded, 2).tolist() == naive_counts(graph)


@pytest.mark.parametrize("layout", LIST_LAYOUTS)
def test_long_lists_in_blocks_that_collide_and_over_shares(layout):
    dense, vertices = generate({"generator": "uniform", "n": 300, "k": 150, "seed": 1}), np.arange(300)
    graph = spread(dense, vertices % 50 + (vertices // 50 << hashed_tables._SMALLEST_SHIFT))
    expected = np.array(naive_counts(dense))
    assert np.array_equal(LIST_LAYOUTS[layout](graph, 2), expected)
    cuts = pairwise([0, 20, 40_000, graph.vertices])
    owned = np.concatenate([LIST_LAYOUTS[layout](graph, 2, Rank(rows)) for rows in cuts])
    assert np.array_equal(owned[owned != NOT_OWNED], expected[owned != NOT_OWNED])
    assert (owned != NOT_OWNED).sum() == graph.edges


@pytest.mark.parametrize("layout", [None, Words, ShortRows])
@given(graphs(120), st.sampled_from(["0.1", "0.2", "0.5", "1"]), st.integers(1, 6))
def test_cores_and_totals_without_keeping_counts(layout, graph, eps, mu):
    graph = reorder(graph, "random")
    with (
        patch.object(pivot, "choose_whole_rows", return_value=layout),
        patch.object(pivot, "credit_rare_triangles", return_value=None),
    ):
        cores = at_pivots.scan(graph, Options(2), CoreRule.parse(eps, mu), CORE_CHECKING).answer
        totals = at_pivots.totals(graph, cores, 2)
    counts = np.array(naive_counts(graph), np.int32)
    assert cores.tolist() == naive_cores(graph, eps, mu)
    assert totals == (counts.sum() // 6, digest(graph, counts, cores, 2))


@pytest.mark.parametrize(
    ("spec", "is_direct", "is_ranked"),
    [
        ({"generator": "uniform", "n": 20_000, "k": 10}, True, False),
        ({"generator": "uniform", "n": 600_000, "k": 4}, False, False),
        ({"generator": "rmat", "scale": 14}, True, True),
    ],
)
def test_the_tables_follow_the_graph(spec, is_direct, is_ranked):
    graph = generate(spec)
    assert choose_tables(graph.share(), Ranking(graph.share(), 2), None) == (is_direct, is_ranked)
