"""What cuda-pivot copies: the planner's arithmetic is the real traffic, and it meets the budgets."""

from collections import Counter
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.cuda.pivot.plan import Copies, make_plan, smallest_budget
from scancore.cuda.pivot.tallying import Queues
from scancore.cuda.plan import bytes_of, measure
from scancore.kernel.contract import Options
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT, TASKS
from tests.support.gpu import PIVOT, assert_task_right, cramped, method, pretend_gpus
from tests.support.graphs import graphs, make_graph
from tests.support.ptx.device import PtxDevice

GB = 10**9
# At eps 0.1 it is one cluster, so no border has a further one to copy.
GRAPH = make_graph(np.random.default_rng(0).integers(300, size=(3000, 2)).tolist())
SHARES = (0.55, 1, 100)  # of the rows, beyond the least memory


class Metered(PtxDevice):
    """Counts the bytes at the device itself, apart from the host code's own account."""

    def __init__(self, seed):
        super().__init__(seed)
        self.copies = []

    def upload(self, array, host):
        self.copies.append(("host", array.nbytes))
        super().upload(array, host)

    def download(self, array, host):
        self.copies.append(("host", array.nbytes))
        super().download(array, host)

    def copy_from_peer(self, array, peer, source):
        assert self.has_peer_links and peer is not self
        self.copies.append(("peer", array.nbytes))
        super().copy_from_peer(array, peer, source)


def traffic(devices):
    copies = [copy for device in devices for copy in device.copies]
    return Copies(*(sum(size for kind, size in copies if kind == way) for way in Copies._fields))


def plan_of(graph, task, gpus, budget, rows=None):
    return make_plan(
        graph, rows or (0, len(graph.offsets) - 1), measure(graph.offsets, 4), task, gpus, budget
    )


def test_the_budgets_below_reach_every_layout():
    plans = [plan_of(GRAPH, COUNT, 1, cramped(PIVOT, GRAPH, share)) for share in SHARES]
    kept = [{piece.place is not None for piece in plan.pieces} for plan in plans]
    assert [plan.layout.keeps_lists for plan in plans] == [False, True, True]
    assert {True, False} in kept and plans[-1].layout.keeps_counts


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("share", SHARES)
@pytest.mark.parametrize(("gpus", "peers"), [(1, True), (3, True), (3, False)])
def test_the_planned_copies_are_the_real_ones(task, share, gpus, peers):
    budget, devices = cramped(PIVOT, GRAPH, share, task), pretend_gpus(Metered, gpus, peers)
    details = assert_task_right(devices, task, GRAPH, "0.1", gpu_memory=budget).details
    planned = plan_of(GRAPH, task, gpus, budget).copies(peers)
    assert traffic(devices) == planned
    assert (details["copied_bytes"], details["peer_bytes"]) == (planned.total, planned.peer)


@pytest.mark.parametrize("share", SHARES)
def test_the_planned_copies_of_an_mpi_rank(share):
    budget, devices, rows = cramped(PIVOT, GRAPH, share), pretend_gpus(Metered, 2), (100, 220)
    method(PIVOT)(GRAPH, Options(gpu_memory=budget, rows=rows), None, devices)
    assert traffic(devices) == plan_of(GRAPH, COUNT, 2, budget, rows).copies(peers=True)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("share", SHARES)
def test_dynamic_balance_copies_at_most_a_fifth_more_when_one_gpu_steals_all_it_may(monkeypatch, task, share):
    thief_is_done, taken, pieces_for = Event(), Counter(), Queues.pieces_for

    def first_gpu_first(queues, gpu):
        assert gpu == 0 or thief_is_done.wait(60)
        for piece in pieces_for(queues, gpu):
            taken[piece.gpu == gpu] += 1
            yield piece
        thief_is_done.set()

    monkeypatch.setattr(Queues, "pieces_for", first_gpu_first)
    budget, devices = cramped(PIVOT, GRAPH, share, task), pretend_gpus(Metered, 2)
    assert_task_right(devices, task, GRAPH, "0.1", gpu_memory=budget, balance="dynamic")
    assert taken[False] > 0
    assert traffic(devices).total <= 1.2 * plan_of(GRAPH, task, 2, budget).copies(peers=True).total


@given(graphs(), st.sampled_from(TASKS), st.integers(1, 4), st.integers(0, 5000))
def test_no_plan_exceeds_its_budget_or_misses_a_row(graph, task, gpus, spare):
    if graph.edges:
        budget = smallest_budget(measure(graph.offsets, 4), task) + spare
        plan = plan_of(graph, task, gpus, budget)
        assert bytes_of(plan.buffers) <= budget
        assert [row for piece in plan.pieces for row in range(*piece.rows)] == list(range(graph.vertices))


@pytest.fixture(scope="module")
def billion():
    """n50_m20_1billion_edge's expected degrees, with neighbours drawn by degree as they are asked for."""
    vertices, entries = 50_000_000, 2 * GB
    offsets = (entries * np.sqrt(np.arange(vertices + 1) / vertices)).astype(np.int64)

    def glance(slots):
        return (
            np.searchsorted(offsets, np.random.default_rng(0).integers(entries, size=len(slots)), "right") - 1
        )

    graph, shape = SimpleNamespace(offsets=offsets, glance=glance), measure(offsets, 132 * 16)
    return lambda gpus, gb, task=CORE_CHECKING: make_plan(
        graph, (0, vertices), shape, task, gpus, gb * GB - (256 << 20)
    )


def test_the_budgets_for_a_billion_edges(billion):
    assert billion(1, 80).copies(peers=False).total <= 9 * GB
    assert billion(1, 80, CLUSTER).copies(peers=False).total <= 9 * GB
    assert billion(1, 12).copies(peers=False).total <= 25 * GB
    eight = billion(8, 80)
    assert max(eight.copies(peers).total for peers in (False, True)) <= 50 * GB
    assert eight.copies(peers=True).host <= 18 * GB


def test_each_gpu_takes_less_from_the_host_as_more_are_added(billion):
    each = [billion(gpus, 80).copies(peers=True).host / gpus for gpus in (1, 2, 4, 8)]
    assert each == sorted(each, reverse=True) and each[-1] < each[0] / 5
