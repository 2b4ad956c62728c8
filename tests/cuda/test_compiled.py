"""The compiled kernels: they assemble without spills, and the executor sees the faults it is there for."""

import re
from itertools import combinations

import numpy as np
import pytest

from scancore.cuda.language import ALL_LANES, WARP, Int32s, cuda, int32, kernel
from scancore.cuda.pivot.orientation import select_higher
from scancore.cuda.primitives import atomic_add, lower_bound
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.variant import CLUSTER
from scancore.study.bench.gpu_check.graphs import LONG_ROWS, SHORT_ROWS, with_rows_of
from tests.support.gpu import BITMAP, VARIANTS, assert_right, assert_task_right, method
from tests.support.graphs import make_graph
from tests.support.ptx.compiling import assemble, to_ptx
from tests.support.ptx.decoding import decode
from tests.support.ptx.device import PtxDevice
from tests.support.ptx.splits import split_branches
from tests.support.ptx.warps import PtxError

KERNELS = {kernel.name: kernel for variant in VARIANTS for kernel in method(variant).kernels}
CAPABILITIES = {"sm_70": (7, 0), "sm_80": (8, 0), "sm_90": (9, 0)}


@pytest.mark.parametrize("capability", CAPABILITIES)
@pytest.mark.parametrize("name", KERNELS)
def test_compiles_to_a_cubin_without_spills(name, capability):
    cubin, report = assemble(KERNELS[name], CAPABILITIES[capability])
    assert cubin.startswith(b"\x7fELF")
    assert "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads" in report
    assert not re.search(r"[1-9]\d* bytes (stack|spill)", report)
    assert decode(to_ptx(KERNELS[name], CAPABILITIES[capability])).shared_bytes <= 48 << 10


@pytest.mark.parametrize("capability", CAPABILITIES)
@pytest.mark.parametrize("name", KERNELS)
def test_the_compiler_splits_no_warp(name, capability):
    assert split_branches(decode(to_ptx(KERNELS[name], CAPABILITIES[capability]))) == []


@kernel(threads=WARP)
def store_in_lane_0(values: Int32s, length: int, votes: Int32s) -> None:
    for first in range(0, length, WARP):
        vote = False
        if first + cuda.laneid < length:
            vote = lower_bound(values, 0, length, first + cuda.laneid) > first
        ballot = cuda.ballot_sync(ALL_LANES, vote)
        if cuda.laneid == 0:
            votes[first >> 5] = ballot


def test_a_split_warp_is_caught():
    assert split_branches(decode(to_ptx(store_in_lane_0)))


@pytest.mark.slow
def test_the_bitmap_port_takes_at_most_250_instructions_an_edge():
    graph, device = reorder(generate({"generator": "rmat", "scale": 15}), "rev_deg"), PtxDevice()
    device.endless = 1 << 62  # the first persistent block does all the work
    method(BITMAP)(graph, Options(), None, [device])
    assert device.work["intersect_by_bitmap"]["instructions"] <= 250 * graph.edges


def tampering(name, pattern, replacement, only=None):
    """Replace the matches in one kernel, or only the match of that number."""

    def tamper(kernel, ptx):
        if kernel.name != name:
            return ptx
        matches = list(re.finditer(pattern, ptx))
        if not matches:
            pytest.fail(f"{name} has no {pattern}")
        for match in reversed(matches if only is None else [matches[only]]):
            ptx = ptx[: match.start()] + match.expand(replacement) + ptx[match.end() :]
        return ptx

    return tamper


@pytest.mark.parametrize(
    ("variant", "name", "barrier", "only"),
    [
        ("cuda-4-8", "intersect_by_warp", "bar.warp.sync", None),
        ("cuda-hybrid-kernels", "merge_like_rows", "bar.warp.sync", None),
        *((BITMAP, "intersect_by_bitmap", "bar.sync", only) for only in range(3)),
        *(("cuda-pivot", "count_by_block", "bar.sync", only) for only in range(3)),
        ("cuda-pivot", "sum_groups", "bar.sync", None),
        ("cuda-pivot", "count_by_warp", "bar.warp.sync", None),
    ],
)
def test_a_removed_barrier_is_caught(variant, name, barrier, only):
    graph, tamper = with_rows_of(SHORT_ROWS), tampering(name, rf"{barrier}\s+\S+;", "", only)
    with pytest.raises((AssertionError, PtxError)):
        for seed in range(5):
            assert_right([PtxDevice(seed, tamper=tamper)], variant, graph)


@pytest.mark.parametrize(
    ("variant", "name", "load"),
    [
        ("cuda-baseline-hybrid", "intersect_by_thread", "ld.global"),
        ("cuda-1-32", "intersect_by_warp", "ld.shared"),
    ],
)
def test_a_read_one_past_the_end_is_caught(variant, name, load):
    tamper = tampering(
        name, rf"({load}\.[us]32\s+%\w+, \[%\w+)(\+\d+)?\]", r"\1+4]" if "global" in load else r"\1+512]"
    )
    with pytest.raises(PtxError, match="out of range"):
        assert_right([PtxDevice(tamper=tamper)], variant, make_graph(combinations(range(5), 2)))


def test_an_unknown_instruction_is_refused():
    with pytest.raises(NotImplementedError, match="f64"):
        decode(to_ptx(select_higher).replace("add.s64", "add.f64"))


@kernel(threads=64)
def probe(values: Int32s, stride: int, total: Int32s) -> None:
    shared = cuda.shared.array(64, int32)
    if stride > 8:
        shared[cuda.threadIdx.x] = 1
    values[cuda.threadIdx.x * stride] += shared[cuda.threadIdx.x]
    if cuda.threadIdx.x < 5:
        atomic_add(total, 0, 1)


@pytest.mark.parametrize(("stride", "sectors"), [(1, 8), (8, 64)])
def test_memory_is_poisoned_and_work_is_counted(stride, sectors):
    device, values, total = PtxDevice(), np.zeros(1024, np.int32), np.zeros(1, np.int32)
    values = values[-values.ctypes.data // 4 % 8 :]
    device.launch(probe, 1, values, stride, total)
    device.mark()()
    assert values[0] == device.allocate(1, np.int32)[0] == 0x5A5A5A5A
    work = device.work["probe"]
    assert (work["transactions"], work["global_atomics"], total[0]) == (2 * sectors + 1, 5, 5)
    assert 20 < work["instructions"] < 80


class FarDevice(PtxDevice):
    """Makes the kernels see rows that start past entry 2^32, as in a very large graph."""

    FAR = 2**32 + 2**31 + 8

    def parameter(self, kernel, name, value, regions):
        value = super().parameter(kernel, name, value + self.FAR if name == "offsets" else value, regions)
        if kernel.source.__module__.startswith(
            "scancore.cuda.pivot"
        ):  # these number entries from the base, and lists from the origin
            moved = {"base": self.FAR, "ids": -4 * self.FAR * (kernel.name != "write_lists")}
            return value + moved.get(name, self.FAR * (name == "origin" and kernel.name == "write_spans"))
        return value - 4 * self.FAR if name in ("neighbours", "counts") else value


@pytest.mark.parametrize("variant", VARIANTS)
def test_offsets_past_32_bits(variant):
    assert_right([FarDevice()], variant, with_rows_of((20, 200, LONG_ROWS[1])))


def test_clustering_with_offsets_past_32_bits():
    assert_task_right([FarDevice()], CLUSTER, with_rows_of(SHORT_ROWS), "0.4")
