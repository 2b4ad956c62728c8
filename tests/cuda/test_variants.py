"""Every variant against the oracle: its Python in the emulator, and its compiled PTX in the executor."""

from functools import cache
from itertools import combinations, count, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scancore.cuda.published import bitmap
from scancore.kernel.contract import Options
from scancore.kernel.rank import NOT_OWNED
from scancore.study.bench.gpu_check.graphs import LONG_ROWS, SHORT_ROWS, with_rows_of
from tests.support.gpu import BITMAP, VARIANTS, assert_right, cramped, least_memory, method
from tests.support.graphs import entries, graphs, make_graph, naive_counts
from tests.support.pretend_gpu import PretendGpu
from tests.support.ptx.device import PtxDevice

each_variant = pytest.mark.parametrize("variant", VARIANTS)


@pytest.fixture(params=[PretendGpu, PtxDevice], ids=["emulated", "compiled"])
def devices(request):
    seeds = count()
    return lambda number=1: [request.param(seed=next(seeds)) for _ in range(number)]


@cache
def rows_of(*lengths):
    graph = with_rows_of(lengths)
    assert set(lengths) <= set(graph.degrees.tolist())
    return graph


@cache
def mixed():
    random = np.random.default_rng(1)
    edges = [*random.integers(70, size=(130, 2)).tolist(), *combinations(range(30, 38), 2)]
    return make_graph([*edges, *((50, other) for other in range(0, 70, 3))], range(75))


@each_variant
@pytest.mark.parametrize(
    ("edges", "vertices"), [([], []), ([], [1, 2, 3]), ([(1, 2)], []), ([(1, 2), (2, 3), (1, 3)], [0, 9])]
)
def test_empty_and_tiny_graphs(devices, variant, edges, vertices):
    assert_right(devices(3), variant, make_graph(edges, vertices), mu=1)


@each_variant
def test_rows_that_end_on_tile_buffer_and_bin_edges(devices, variant):
    assert_right(devices(), variant, rows_of(*SHORT_ROWS))


@each_variant
def test_two_rows_of_every_pair_of_edge_lengths(variant):
    """The last id of both rows is a common one, so a lost tail or a matching padding shows."""
    edges, first = [], 0
    for one, other in product((2, 4, 8, 16, 31, 32, 33, 64, 65, 128), repeat=2):
        end = first + 2 + max(one, other)
        edges += [(first, first + 1), *((first, v) for v in range(end - one + 1, end))]
        edges += [(first + 1, v) for v in range(end - other + 1, end)]
        first = end
    assert_right([PtxDevice()], variant, make_graph(edges))


@each_variant
@pytest.mark.parametrize("hub", [0, 80, 170])
def test_a_hub_over_50_times_longer_than_its_neighbours(devices, variant, hub):
    others = [vertex for vertex in range(171) if vertex != hub]
    graph = make_graph([*((hub, other) for other in others), *pairwise(others[::5])])
    assert graph.degrees.max() > 50 * np.sort(graph.degrees)[-2]
    assert_right(devices(), variant, graph)


@each_variant
@pytest.mark.parametrize(("gpus", "share"), [(1, None), (2, 1.5)])
def test_rows_of_several_tiles(variant, gpus, share):
    graph = rows_of(*LONG_ROWS, 300)
    memory = share and cramped(variant, graph, share)
    assert_right([PtxDevice(seed) for seed in range(gpus)], variant, graph, gpu_memory=memory)


def test_rows_of_several_tiles_in_the_emulator():
    assert_right([PretendGpu()], "cuda-pivot", rows_of(LONG_ROWS[1], 200))


@each_variant
@pytest.mark.parametrize(
    ("gpus", "balance", "in_passes"),
    [
        (1, "static", True),
        (3, "static", False),
        (3, "static", True),
        (2, "dynamic", False),
    ],
)
def test_several_devices_and_passes(devices, variant, gpus, balance, in_passes):
    memory = cramped(variant, mixed(), 0.5) if in_passes else None
    run = assert_right(devices(gpus), variant, mixed(), balance=balance, gpu_memory=memory, threads=2)
    assert (run.passes > 1) == in_passes


@each_variant
def test_dynamic_balance_in_passes(variant):
    devices, memory = [PtxDevice(0), PtxDevice(1)], cramped(variant, mixed(), 1)
    assert assert_right(devices, variant, mixed(), balance="dynamic", gpu_memory=memory).passes > 1


@each_variant
@settings(max_examples=8)
@given(
    graphs(), st.integers(1, 3), st.sampled_from(["static", "dynamic"]), st.floats(0.5, 4), st.integers(0, 99)
)
def test_random_graphs_and_settings(variant, graph, gpus, balance, share, seed):
    devices = [PtxDevice(seed + number) for number in range(gpus)]
    assert_right(devices, variant, graph, balance=balance, gpu_memory=cramped(variant, graph, share))


@each_variant
def test_the_smallest_budget_is_enough(variant):
    assert_right([PtxDevice()], variant, mixed(), gpu_memory=least_memory(variant, mixed()))


@each_variant
@pytest.mark.parametrize("in_passes", [False, True])
def test_shares_of_the_rows_own_each_edge_once(variant, in_passes):
    graph, memory = mixed(), cramped(variant, mixed()) if in_passes else None
    shares = [
        method(variant)(graph, Options(rows=rows, gpu_memory=memory), None, [PtxDevice(), PtxDevice()])
        for rows in pairwise([0, 20, 20, 51, graph.vertices])
    ]
    counts = np.concatenate([share.counts for share in shares]).tolist()
    owned = [slot for slot, common in enumerate(counts) if common != NOT_OWNED]
    assert all(share.cores is None and not share.mirrored for share in shares)
    assert len(owned) == len({frozenset(entries(graph)[slot]) for slot in owned}) == graph.edges
    assert np.array_equal(np.take(counts, owned), np.take(naive_counts(graph), owned))


@pytest.mark.parametrize("variant", ["cuda-pivot", BITMAP])
@pytest.mark.parametrize("gpus", [1, 2])
def test_a_resident_graph_that_is_copied_and_counted_in_pieces(devices, variant, gpus, monkeypatch):
    monkeypatch.setattr("scancore.cuda.pivot.plan.PIECE", 60)
    monkeypatch.setattr("scancore.cuda.card._SMALLEST_CHUNK", 64)
    assert assert_right(devices(gpus), variant, mixed(), threads=6).passes == 1


def test_the_bitmap_filter_widens_to_fit_shared_memory(monkeypatch):
    assert bitmap.filter_shape(65_608_366)[1] == 9
    words, range_bits = bitmap.filter_shape(2**31 - 2)
    assert range_bits > 9 and 4 * words < 48 << 10 and 32 * words << range_bits >= 2**31 - 2
    monkeypatch.setattr(bitmap, "_RANGE_BITS", 1)
    monkeypatch.setattr(bitmap, "_SHARED_WORDS", 5)
    assert_right([PtxDevice(0)], BITMAP, rows_of(*SHORT_ROWS))
