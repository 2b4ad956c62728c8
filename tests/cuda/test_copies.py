"""What cuda-pivot copies: the planner's arithmetic is the real traffic, and it meets the budgets."""

from collections import Counter
from threading import Event
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.cuda.pivot.plan import make_plan, smallest_budget
from scancore.cuda.pivot.selection import words_for
from scancore.cuda.pivot.tallying import Queues
from scancore.cuda.plan import bytes_of, measure
from scancore.kernel.contract import Options
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT, TASKS
from tests.support.gpu import PATIENCE_S, PIVOT, assert_task_right, cramped, method, pretend_gpus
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


class Copies(NamedTuple):
    """Bytes over all the GPUs, in both directions."""

    host: int
    peer: int

    @property
    def total(self):
        return self.host + self.peer


def copies(plan, peers):
    """With static balance. Clustering copies less if it finds no cluster, and more for shared borders."""
    layout, vertices, others = plan.layout, plan.shape.vertices, plan.gpus - 1
    lists = 2 * plan.shape.entries + 8 * vertices  # with their spans
    streamed = sum(4 * piece.entries for piece in plan.streamed)
    host = plan.gpus * 8 * (vertices + 1) + 4 * plan.shape.entries + 4 * len(plan.pieces) + streamed
    # What GPUs hand to each other: the bytes that leave one, and those that arrive at one.
    sent = received = 0
    if layout.keeps_lists:
        sent, received = lists * (others > 0), lists * others
    else:
        host += (1 + len(plan.counted)) * lists
    if layout.task == COUNT:
        host += sum(4 * piece.entries for piece in plan.counted)
    else:
        gathered, broadcast = (3, 3) if layout.task == CLUSTER else (1, 0)
        sent += 4 * vertices * (gathered * others + broadcast * (others > 0))
        received += 4 * vertices * (gathered + broadcast) * others
        host += vertices
    if layout.task == CLUSTER:
        marks = sum(4 * words_for(piece.entries) for piece in plan.streamed)
        host += 4 * vertices + 3 * streamed + 4 * marks + 4 * (len(plan.pieces) + 1)
    return Copies(host, received) if peers else Copies(host + sent + received, 0)


def traffic(devices):
    made = [copy for device in devices for copy in device.copies]
    return Copies(*(sum(size for kind, size in made if kind == way) for way in Copies._fields))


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
    plan = plan_of(GRAPH, task, gpus, budget)
    planned = copies(plan, peers)
    least = plan.least_copied(peers)
    assert least < planned.total if task == CLUSTER else least == planned.total
    assert traffic(devices) == planned
    assert (details["copied_bytes"], details["peer_bytes"]) == (planned.total, planned.peer)


@pytest.mark.parametrize("share", SHARES)
def test_the_planned_copies_of_an_mpi_rank(share):
    budget, devices, rows = cramped(PIVOT, GRAPH, share), pretend_gpus(Metered, 2), (100, 220)
    method(PIVOT)(GRAPH, Options(gpu_memory=budget, rows=rows), None, devices)
    assert traffic(devices) == copies(plan_of(GRAPH, COUNT, 2, budget, rows), peers=True)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("share", SHARES)
def test_dynamic_balance_copies_at_most_a_fifth_more_when_one_gpu_steals_all_it_may(monkeypatch, task, share):
    thief_is_done, taken, pieces_for = Event(), Counter(), Queues.pieces_for

    def first_gpu_first(queues, gpu):
        assert gpu == 0 or thief_is_done.wait(PATIENCE_S)
        for piece in pieces_for(queues, gpu):
            taken[piece.gpu == gpu] += 1
            yield piece
        thief_is_done.set()

    monkeypatch.setattr(Queues, "pieces_for", first_gpu_first)
    budget, devices = cramped(PIVOT, GRAPH, share, task), pretend_gpus(Metered, 2)
    assert_task_right(devices, task, GRAPH, "0.1", gpu_memory=budget, balance="dynamic")
    assert taken[False] > 0
    assert traffic(devices).total <= 1.2 * copies(plan_of(GRAPH, task, 2, budget), peers=True).total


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
    assert copies(billion(1, 80), peers=False).total <= 9 * GB
    assert copies(billion(1, 80, CLUSTER), peers=False).total <= 9 * GB
    assert copies(billion(1, 12), peers=False).total <= 25 * GB
    eight = billion(8, 80)
    assert max(copies(eight, peers).total for peers in (False, True)) <= 50 * GB
    assert copies(eight, peers=True).host <= 18 * GB


def test_each_gpu_takes_less_from_the_host_as_more_are_added(billion):
    each = [copies(billion(gpus, 80), peers=True).host / gpus for gpus in (1, 2, 4, 8)]
    assert each == sorted(each, reverse=True) and each[-1] < each[0] / 5
