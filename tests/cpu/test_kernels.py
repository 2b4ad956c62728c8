from itertools import combinations, pairwise
from pkgutil import resolve_name

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.cpu import pivot
from scancore.cpu.pivot import mirror
from scancore.graph.build import from_arcs
from scancore.graph.generators import generate
from scancore.kernel.contract import Options
from scancore.kernel.rank import NOT_OWNED
from scancore.kernel.registry import KERNELS, is_cuda
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores
from tests.support.graphs import entries, graphs, make_graph, naive_cores, naive_counts

CPU_KERNELS = [kernel for kernel in KERNELS if not is_cuda(kernel)]
LAYOUTS = {
    "lists": pivot.count_by_lists,
    "words": pivot.count_by_words,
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
        resolve_name(KERNELS[kernel])(graph, Options(rows=rows), None).counts for rows in pairwise(bounds)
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
    scattered = generate({"generator": "uniform", "n": 20_000, "k": 20, "seed": 1})
    layouts = [pivot.count(graph, Options(), None).details["layout"] for graph in (band, scattered)]
    assert layouts == ["words", "lists"]
