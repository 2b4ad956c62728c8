"""Budgets, passes, retries and copy volume."""

import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.cuda.plan import bytes_of, measure, split_rows
from scancore.kernel.variant import COUNT
from scancore.support.errors import OutOfMemoryError
from scancore.support.memory import parse_size
from tests.support.gpu import BITMAP, PIVOT, VARIANTS, assert_right, least_memory, method, run_on
from tests.support.graphs import make_graph
from tests.support.pretend_gpu import PretendGpu
from tests.support.ptx.device import PtxDevice

PUBLISHED_KINDS = ["cuda-baseline-hybrid", BITMAP]  # the others plan as the first does
KINDS = [*PUBLISHED_KINDS, PIVOT]
H100_BLOCKS = 132 * 16
GRAPH = make_graph(np.random.default_rng(0).integers(300, size=(1500, 2)).tolist())


def check_plan(plan, offsets, budget):
    vertices = len(offsets) - 1
    assert bytes_of(plan.buffers) <= budget
    assert [first for first, _ in plan.passes] == [0, *(last for _, last in plan.passes[:-1])]
    assert plan.passes[-1][1] == vertices
    weights = [int(offsets[last] - offsets[first]) + last - first for first, last in plan.passes]
    assert max(weights) <= plan.layout.target
    source_blocks = split_rows(offsets, (0, vertices), plan.layout.source)
    assert max(offsets[last] - offsets[first] for first, last in source_blocks) <= plan.buffers["rows"].length
    return weights, source_blocks


@pytest.fixture(scope="module")
def friendster():
    """Offsets with friendster's numbers of vertices and entries, and its highest degree."""
    vertices, entries = 65_608_366, 3_612_134_270
    offsets = np.full(vertices + 1, 5, np.int64)
    offsets[:2] = 0, 5_214
    heavy, rest = divmod(entries - int(offsets.sum()), 500)
    offsets[2 : 2 + heavy] += 500
    offsets[-1] += rest
    np.cumsum(offsets, out=offsets)
    assert offsets[-1] == entries > 2**31
    return offsets, measure(offsets, H100_BLOCKS)


@pytest.mark.parametrize("variant", [variant for variant in VARIANTS if variant != PIVOT])
def test_friendster_on_12_and_80_gb(friendster, variant):
    offsets, shape = friendster
    small, large = (method(variant).plan(offsets, shape, gb * 10**9) for gb in (12, 80))
    weights, source_blocks = check_plan(small, offsets, 12 * 10**9)
    assert (
        bytes_of(small.buffers) > 11.9e9
        and 4 <= len(source_blocks) <= 8
        and len(source_blocks) < len(small.passes) <= 32
    )
    assert sum(weights) == shape.entries + shape.vertices and max(weights) < 1.01 * min(weights)
    check_plan(large, offsets, 80 * 10**9)
    assert large.passes == [(0, shape.vertices)] and bytes_of(large.buffers) > 8 * shape.entries
    if variant == BITMAP:
        assert 132 < small.layout.scratch < large.layout.scratch == H100_BLOCKS


def test_offsets_past_2_to_the_32_are_cut_evenly():
    offsets = np.arange(1001, dtype=np.int64) * 10**7
    assert split_rows(offsets, (0, 1000), 2**32) == list(pairwise([0, 334, 667, 1000]))


@given(
    st.sampled_from(PUBLISHED_KINDS),
    st.lists(st.integers(0, 3000), min_size=1, max_size=60),
    st.integers(0, 10**6),
)
def test_no_plan_exceeds_its_budget(variant, degrees, spare):
    offsets = np.cumsum([0, *degrees])
    shape = measure(offsets, H100_BLOCKS)
    least = method(variant).smallest_budget(shape, COUNT)
    check_plan(method(variant).plan(offsets, shape, least + spare), offsets, least + spare)


@pytest.mark.parametrize("variant", KINDS)
def test_the_predicted_memory_is_what_is_allocated(variant):
    class Watched(PtxDevice):
        def close(self):
            self.peak = self.allocated
            super().close()

    device = Watched()
    run = assert_right([device], variant, GRAPH, gpu_memory=16_000)
    assert 15_000 < device.peak == run.details["peak_device_bytes"] <= 16_000


@pytest.mark.parametrize("variant", KINDS)
def test_a_budget_that_is_too_small_is_refused_with_one_that_does(variant):
    graph = make_graph([(0, 1), (1, 2), (0, 2), (2, 3)], range(200))
    with pytest.raises(OutOfMemoryError, match="1K of GPU memory is too little") as refusal:
        run_on([PretendGpu()], variant, graph, gpu_memory=1024)
    enough = parse_size(re.search(r"at least (\S+)", str(refusal.value))[1])
    assert enough < 1.1 * least_memory(variant, graph)
    assert_right([PretendGpu()], variant, graph, gpu_memory=enough)


class Boastful(PtxDevice):
    def free_memory(self):
        return 1 << 30


@pytest.mark.parametrize("variant", KINDS)
def test_a_failed_allocation_is_retried_with_more_passes(variant):
    devices = [Boastful(), Boastful(memory=15_000)]
    run = assert_right(devices, variant, GRAPH)
    assert run.passes > 1 and run.details["peak_device_bytes"] <= 15_000
    assert [device.allocated for device in devices] == [0, 0]


def test_retries_end_with_the_size_that_is_needed():
    with pytest.raises(OutOfMemoryError, match=r"cannot spare the [\d.]+K"):
        run_on([Boastful(memory=100)], "cuda-pivot", GRAPH)


@pytest.mark.parametrize("variant", PUBLISHED_KINDS)
def test_copy_volume_is_linear_in_the_passes(variant):
    rows = GRAPH.neighbours.nbytes
    once = run_on([PtxDevice()], variant, GRAPH).details["copied_bytes"]
    assert once == GRAPH.nbytes + rows
    runs = [assert_right([PtxDevice()], variant, GRAPH, gpu_memory=size) for size in (20_000, 12_000, 7_000)]
    assert 1 < runs[0].passes < runs[1].passes < runs[2].passes
    for run in runs:
        assert once < run.details["copied_bytes"] <= once + (run.passes + 5) * rows
