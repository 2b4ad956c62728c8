"""cuda-pivot's core flags and clusters, which never leave the device as counts."""

import math
from collections import Counter
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scancore
from scancore.cuda.pivot import bins
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT, TASKS
from scancore.scan.registry import KERNELS
from scancore.study.bench.gpu_check.graphs import SHORT_ROWS, with_rows_of
from tests.support.gpu import PIVOT, assert_task_right, cramped, least_memory, pretend_gpus
from tests.support.graphs import graphs, make_graph
from tests.support.pretend_gpu import PretendGpu
from tests.support.ptx.device import PtxDevice

each_device = pytest.mark.parametrize("kind", [PretendGpu, PtxDevice], ids=["emulated", "compiled"])
each_task = pytest.mark.parametrize("task", TASKS)
EVERY_ROLE = reorder(with_rows_of(SHORT_ROWS), "random")  # at eps 0.4


@each_device
@pytest.mark.parametrize("task", [CORE_CHECKING, CLUSTER])
@pytest.mark.parametrize(
    ("gpus", "peers", "balance", "share"),
    [
        (1, True, "static", None),
        (1, True, "static", 0.1),
        (3, True, "dynamic", None),
        (3, False, "static", None),
        (2, True, "dynamic", 0.1),
        (2, False, "dynamic", 0.6),
    ],
)
def test_several_devices_and_passes(kind, task, gpus, peers, balance, share):
    memory = share and cramped(PIVOT, EVERY_ROLE, share, task)
    devices = pretend_gpus(kind, gpus, peers)
    run = assert_task_right(devices, task, EVERY_ROLE, "0.4", balance=balance, gpu_memory=memory)
    assert (run.passes > 1) == bool(share)
    if task == CLUSTER:
        assert len(set(run.answer.roles.tolist())) == 4 and len(run.answer.shared_borders) > 1


@each_task
@settings(max_examples=40)
@given(
    graph=graphs(),
    order=st.sampled_from(["original", "random"]),
    eps=st.sampled_from(["0.2", "0.45", "0.6", "0.75", "1"]),
    mu=st.integers(1, 4),
    gpus=st.integers(1, 3),
    peers=st.booleans(),
    balance=st.sampled_from(["static", "dynamic"]),
    share=st.floats(0, 4),
)
def test_random_graphs_and_settings(task, graph, order, eps, mu, gpus, peers, balance, share):
    graph, devices = reorder(graph, order), pretend_gpus(PtxDevice, gpus, peers)
    assert_task_right(
        devices, task, graph, eps, mu, balance=balance, gpu_memory=cramped(PIVOT, graph, share, task)
    )


@pytest.mark.parametrize(("eps", "mu"), [("0.1", 2), ("0.3", 3), ("0.5", 2)])
def test_many_blocks_join_clusters_at_once(eps, mu):
    graph = reorder(generate({"generator": "rmat", "scale": 11, "edge_factor": 4}), "random")
    assert_task_right(pretend_gpus(PtxDevice, 2), CLUSTER, graph, eps, mu)


@each_device
@pytest.mark.parametrize("eps", ["0.5", "0.5000000000000000001", "0.4999999999999999999", "1", "1e-30"])
def test_ties_are_decided_exactly(kind, eps):
    # An edge of K3,3 or of the star has similarity 2/4, and one of K4 has 1.
    star = [(10, leaf) for leaf in range(11, 18)]
    graph = make_graph([*product(range(3), range(3, 6)), *combinations(range(6, 10), 2), *star])
    cores = assert_task_right([kind()], CORE_CHECKING, graph, eps).answer
    assert cores[0] == cores[10] == (eps in ("0.5", "0.4999999999999999999", "1e-30"))


LIMITS = bins.Limits.of({})


@pytest.mark.parametrize(
    ("task", "values"), [(COUNT, (1, 70, 1, 1)), (COUNT, (7, 16, 3, 12)), (CLUSTER, (30, 9, 9, 9))]
)
def test_odd_values_of_the_constants_give_the_right_answer(task, values):
    params = dict(zip(KERNELS[PIVOT].tunable, values, strict=True))
    assert_task_right([PretendGpu()], task, with_rows_of((3, 9, 13, 66)), "0.2", 2, params=params)


@given(
    params=st.fixed_dictionaries(dict.fromkeys(["tile", "chunk", "warp_degree"], st.integers(16, 5000))),
    extra=st.integers(1, 10**6),
)
def test_the_bins_have_room_for_a_row_of_any_length(params, extra):
    limits = bins.Limits.of(params)
    degree = limits.warp_degree + extra
    *_, by_block, by_search = limits.bin_capacities(degree + 1)
    tiles = math.ceil(min(degree, limits.most_tiled_keys) / limits.tile)
    assert 2 * tiles * math.ceil(degree / limits.chunk) <= by_block
    assert 2 * math.ceil(degree / bins.SEARCHED_CHUNK) <= by_search


def test_compiled_kernels_follow_the_constants():
    graph, devices = with_a_hub_of(LIMITS.tile + 1), [PtxDevice(), PtxDevice()]
    for device, tile in zip(devices, (512, 4096), strict=True):
        assert_task_right([device], COUNT, graph, params={"tile": tile})
    small, large = (device.work["count_by_block"]["instructions"] for device in devices)
    assert small != large


def test_every_constant_that_the_registry_offers_is_one_of_the_kernels():
    tunable = KERNELS[PIVOT].tunable
    assert bins.Limits.of(dict.fromkeys(tunable, 7))[: len(tunable)] == (7,) * len(tunable)


@cache
def with_a_hub_of(degree):
    return with_rows_of((degree, degree // 2, 300))


@pytest.mark.parametrize(("task", "eps"), [(COUNT, "1"), (CORE_CHECKING, "0.03"), (CLUSTER, "0.02")])
@pytest.mark.parametrize("share", [None, 0])
def test_a_hub_of_several_tiles_and_chunks(task, eps, share):
    graph = with_a_hub_of(LIMITS.chunk + 1)
    memory = None if share is None else least_memory(PIVOT, graph, task)
    assert_task_right([PtxDevice(0)], task, graph, eps, gpu_memory=memory)


@each_device
@pytest.mark.parametrize(("task", "eps"), [(COUNT, "1"), (CLUSTER, "0.06")])
def test_a_hub_with_too_many_keys_is_searched_in_place(kind, task, eps):
    graph, (device,) = with_a_hub_of(bins.SEARCHED_CHUNK + 1), pretend_gpus(kind, 1)
    assert_task_right([device], task, graph, eps, 2, params={"tile": 3})
    assert kind is PretendGpu or device.work["count_by_search"]["global_atomics"] > 0


def work_for(task, graph, eps):
    device = PtxDevice()
    assert_task_right([device], task, graph, eps)
    return sum((work for name, work in device.work.items() if name.startswith("count_by")), Counter())


def test_edges_that_degrees_decide_are_not_counted():
    # Every edge joins a vertex of degree 10 to one of degree 200.
    graph = make_graph(product(range(10), range(10, 210)))
    counting = work_for(COUNT, graph, "0.5")
    assert counting["shared_atomics"] > 0
    for eps in ("0.5", "0.04"):  # too high for any count, and low enough for none
        assert work_for(CORE_CHECKING, graph, eps)["shared_atomics"] == 0
    assert work_for(CORE_CHECKING, graph, "0.1")["transactions"] == counting["transactions"]


def test_a_hub_s_triangles_need_no_global_atomic_each():
    hubs, others = range(40), range(40, 40 + LIMITS.tile + 100)
    graph = make_graph([*combinations(hubs, 2), *product(hubs, others)])
    work = work_for(COUNT, graph, "1")
    assert work["shared_atomics"] > 30 * graph.edges and work["global_atomics"] < 2 * graph.edges


@pytest.mark.parametrize("layout", ["table", "ppscan"])
@pytest.mark.parametrize("task_that_fits", [CLUSTER, COUNT])
def test_the_file_is_the_cpu_s_byte_for_byte(tmp_path, layout, task_that_fits):
    """Without room for clustering's tables, the GPU gives the counts and the CPU does the rest."""
    memory = cramped(PIVOT, EVERY_ROLE, 0.2, task_that_fits)
    assert task_that_fits == CLUSTER or memory < least_memory(PIVOT, EVERY_ROLE, CLUSTER)
    on_gpu = scancore.cluster(EVERY_ROLE, 0.4, 3, emulate=True, gpus=2, gpu_memory=memory)
    on_gpu.write(tmp_path / "gpu", layout)
    scancore.cluster(EVERY_ROLE, 0.4, 3).write(tmp_path / "cpu", layout)
    assert on_gpu.kernel == PIVOT and (tmp_path / "gpu").read_bytes() == (tmp_path / "cpu").read_bytes()


@each_task
def test_a_graph_without_edges(task):
    run = assert_task_right([PretendGpu()], task, make_graph([], np.arange(3).tolist()))
    assert run.details["copied_bytes"] == 0
