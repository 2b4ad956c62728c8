"""Several GPUs: ranges of equal cost, the dynamic queue, and failures."""

from itertools import pairwise
from threading import Event

import numpy as np
import pytest

from scancore.cuda.published import published_cost
from scancore.kernel import balance
from tests.support.gpu import PATIENCE_S, assert_right, run_on
from tests.support.graphs import make_graph
from tests.support.pretend_gpu import PretendGpu

RING = make_graph(pairwise([*range(64), 0]))


@pytest.mark.parametrize(("sample_size", "slack"), [(1 << 15, 1.1), (1 << 10, 1.35)])
def test_ranges_have_equal_published_cost(monkeypatch, sample_size, slack):
    monkeypatch.setattr(balance, "_SAMPLE_SIZE", sample_size)
    graph = make_graph((np.random.default_rng(0).random((8000, 2)) ** 1.5 * 1000).astype(int).tolist())
    ranges = balance.equal_cost_ranges(graph, (0, graph.vertices), 4, published_cost)
    u, v = np.repeat(np.arange(graph.vertices), graph.degrees), graph.neighbours
    costs = [(graph.degrees[v] + 2)[(v > u) & (first <= u) & (u < last)].sum() for first, last in ranges]
    assert sum(costs) == (graph.degrees[v] + 2)[v > u].sum()
    assert len(costs) == 4 and max(costs) < slack * np.mean(costs)


def test_a_free_gpu_takes_the_ranges_that_a_slow_one_has_not_begun():
    taken, others_done = [], Event()

    class Slow(PretendGpu):
        def launch(self, *arguments, **options):
            assert others_done.wait(PATIENCE_S)
            super().launch(*arguments, **options)

    class Quick(PretendGpu):
        def launch(self, *arguments, **options):
            taken.append(arguments)
            if len(taken) == 15:
                others_done.set()
            super().launch(*arguments, **options)

    assert_right([Slow(), Quick()], "cuda-baseline-hybrid", RING, balance="dynamic")
    assert len(taken) >= 15


def test_one_failing_gpu_stops_the_others_and_frees_their_memory(monkeypatch):
    monkeypatch.setattr("scancore.cuda.pool._RELEASE_SECONDS", PATIENCE_S)

    class Broken(PretendGpu):
        def launch(self, *arguments, **options):
            raise RuntimeError("fell off the bus")

    class Endless(PretendGpu):
        def mark(self):
            return lambda: False

    devices = [Endless(), Broken()]
    with pytest.raises(RuntimeError, match="fell off the bus"):
        run_on(devices, "cuda-4-8", RING)
    assert [device.allocated for device in devices] == [0, 0]


def test_an_emulated_run_reports_no_time():
    run = run_on([PretendGpu(), PretendGpu()], "cuda-pivot", RING)
    assert (
        set(run.details) == {"copied_bytes", "peer_bytes", "peak_device_bytes"} and run.transfer_wait_s == 0
    )
