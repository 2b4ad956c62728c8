"""Users' kernels without a card: what runs, and how each fault is named."""

import json
import sys
from textwrap import dedent, indent

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.cuda import discovery
from scancore.cuda.emulator.numbers import cast_to
from scancore.cuda.emulator.on_the_host import HostCuda
from scancore.study.bench.record import EMULATED, Record
from scancore.support.errors import ScancoreError, UnavailableError, WrongAnswerError
from tests.support import cli
from tests.support.gpu import PATIENCE_S
from tests.support.graphs import REPOSITORY, make_graph, naive_counts
from tests.support.workflow import edge_list, some_edges

EDGES = some_edges(size=40)
GRAPH = make_graph(EDGES)
EXAMPLES = REPOSITORY / "examples"

# A block for each vertex keeps its row in shared memory. Its warps take the edges, and share out the cards.
TILED = """\
import numba
import numpy as np
from numba import int32
from numba.cuda import syncthreads

import searches


def make_kernel(block):
    from numba import cuda

    @cuda.jit
    def intersect(offsets, neighbours, counts, first):
        row = cuda.shared.array(128, np.uint32)
        totals = cuda.shared.array((2, 1), numba.types.int32)
        u, lane, warp = first + cuda.blockIdx.x, cuda.threadIdx.x, cuda.threadIdx.y
        degree = offsets[u + 1] - offsets[u]
        for at in range(lane + 32 * warp, degree, block):
            row[at] = neighbours[offsets[u] + at]
        syncthreads()
        for slot in range(offsets[u] + warp, offsets[u + 1], 2):
            if lane == 0:
                totals[warp, 0] = 0
            cuda.syncwarp()
            v, mine = neighbours[slot], int32(0)
            for at in range(offsets[v] + lane, offsets[v + 1], 32):
                mine += searches.holds(row[:degree], neighbours[at])
            cuda.atomic.add(totals, (warp, 0), mine)
            cuda.syncwarp()
            counts[slot] = cuda.shfl_sync(0xFFFFFFFF, totals[warp, 0], 0)

    return intersect


def count(graph, options, rule):
    from numba import cuda

    kernel, result = make_kernel(64), np.zeros(len(graph.neighbours), np.int32)
    cuts = np.linspace(0, graph.vertices, options.gpus + 1).astype(int)
    for card, first, last in zip(cuda.gpus, cuts, cuts[1:]):
        with card:
            stream = cuda.stream()
            arrays = [cuda.to_device(array, stream) for array in (graph.offsets, graph.neighbours)]
            counts = cuda.device_array_like(result)
            kernel[int(last - first), (32, 2), stream](*arrays, counts, first)
            own = slice(graph.offsets[first], graph.offsets[last])
            counts[own].copy_to_host(result[own], stream)
            stream.synchronize()
    return result
"""
SEARCHES = """\
from numba import cuda


@cuda.jit(device=True)
def holds(row, vertex):
    for other in row:
        if other == vertex:
            return True
    return False
"""


@pytest.fixture
def emulate(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "searches.py").write_text(SEARCHES)

    def emulate(source, *change, **options):
        assert not change or change[0] in source
        (tmp_path / "mine.py").write_text(source.replace(*change) if change else source)
        return scancore.count(GRAPH, f"{tmp_path}/mine.py:count", emulate=True, **options)

    return emulate


def line_of(text, source=TILED):
    return source[: source.index(text)].count("\n") + 1


@pytest.mark.parametrize("gpus", [1, 3])
def test_an_ordinary_kernel_runs_unchanged_and_leaves_numba_as_it_was(emulate, gpus):
    counts = emulate(TILED, gpus=gpus)
    assert counts.entry_counts.tolist() == naive_counts(GRAPH) and counts.seconds == {}
    assert not isinstance(sys.modules.get("numba.cuda"), HostCuda) and "searches" not in sys.modules


@pytest.mark.parametrize("example", ["cuda_kernel.py", "one_pass_kernel.py"])
def test_the_examples_cluster_as_the_cpu_does(emulate, example):
    found = scancore.cluster(GRAPH, 0.5, 3, f"{EXAMPLES / example}:count", emulate=True)
    assert found.clusters and found.to_pandas().equals(scancore.cluster(GRAPH, 0.5, 3).to_pandas())


@pytest.mark.parametrize("balance", ["static", "dynamic"])
def test_one_pass_gets_passes_and_several_gpus(emulate, balance):
    source = (EXAMPLES / "one_pass_kernel.py").read_text()
    counts = emulate(source, gpus=2, balance=balance, gpu_memory=GRAPH.nbytes)
    assert counts.entry_counts.tolist() == naive_counts(GRAPH) and counts.passes > 1
    assert not any(name.endswith("_s") for name in counts.details)


@pytest.mark.parametrize(
    ("old", "new", "at", "fault"),
    [
        ("array(128,", "array(4,", "row[at] =", "out of bounds for axis 0 with size 4"),
        (
            "        syncthreads()",
            "        pass",
            "row[at] =",
            "a barrier is missing: .* writes .* reads at line 6 of holds",
        ),
        (
            "        syncthreads()",
            "        if lane < 9: syncthreads()",
            "syncthreads()",
            "others that never come",
        ),
        (
            "= 0\n            cuda.syncwarp()",
            "= 0\n            pass",
            "cuda.atomic.add",
            "adds to .* writes at line 23",
        ),
        ("cuda.syncwarp()", "cuda.syncwarp(1)", "cuda.syncwarp()", "is not in its own mask"),
        ("array(128,", "array(12289,", "row = ", "49,156 bytes of shared memory, and can have 49,152"),
        ("(32, 2)", "(32, 33)", "kernel[int", "no GPU can launch .* blocks of 1,056 threads"),
        ("neighbours[slot], int32(0)", "neighbours[slot / 1], int32(0)", "v, mine", "does not compile"),
        ("totals[warp, 0], 0)", "np.uint32(totals[warp, 0]), 0)", "counts[slot]", "does not compile"),
        ("counts = cuda.device_array_like(result)", "counts = 1 / 0", "counts = cuda", "ZeroDivisionError"),
    ],
)
def test_a_fault_names_the_users_line(emulate, old, new, at, fault):
    with pytest.raises(ScancoreError, match=f"^mine.py, line {line_of(at)}: .*{fault}"):
        emulate(TILED, old, new)


def test_an_array_of_another_card_is_refused(emulate):
    moved = "cuda.select_device(0)\n            kernel[int("
    with pytest.raises(ScancoreError, match="a kernel on GPU 0 was given an array of GPU 1"):
        emulate(TILED, "kernel[int(", moved, gpus=2)


def test_a_signature_that_would_misread_an_array_is_refused(emulate):
    declared = '@cuda.jit("void(int32[:], int32[:], int32[:], int64)")'
    with pytest.raises(ScancoreError, match="intersect declares an array of int32, and is given int64"):
        emulate(TILED, "@cuda.jit", declared)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("        syncthreads()", "        cuda.cg.this_grid().sync()", "cuda.cg"),
        ("cuda.device_array_like(result)", "cuda.managed_array(9)", "cuda.managed_array"),
        ("import searches", "from numba.cuda.absent import part", "numba.cuda.absent"),
        ("@cuda.jit", "@cuda.jit(link=['part.cu'])", "code that cuda.jit links"),
    ],
)
def test_what_cannot_be_emulated_is_named(emulate, old, new, name):
    with pytest.raises(UnavailableError, match=f"^mine.py, line {line_of(old)}: {name} cannot be emulated"):
        emulate(TILED, old, new)


def test_an_imported_thread_index_is_refused_as_numba_refuses_it(emulate):
    source = TILED.replace("import syncthreads", "import syncthreads, threadIdx")
    with pytest.raises(ScancoreError, match=f"^mine.py, line {line_of('u, lane')}: .*'threadIdx'"):
        emulate(source, "cuda.threadIdx.y", "threadIdx.y")


def test_a_wrong_count_is_caught(emulate):
    with pytest.raises(WrongAnswerError, match=r"mine.py:count is wrong: for the edge .* and there are"):
        emulate(TILED, "(warp, 0), mine)", "(warp, 0), 2 * mine)")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("own.ids[edge])", "own.ids[edge - 1])", "index -1 is out of bounds"),
        ("common = 0", "common = own.size", "does not compile"),
        ("search_rows, source.vertices", "search_rows, 0", "no GPU can launch 0 blocks"),
    ],
)
def test_a_fault_in_one_pass_names_the_users_line(emulate, old, new, fault):
    source = (EXAMPLES / "one_pass_kernel.py").read_text()
    with pytest.raises(ScancoreError, match=f"^mine.py, line {line_of(old, source)}: .*{fault}"):
        emulate(source, old, new)


def test_without_numba_cuda_it_runs_and_says_that_types_are_unchecked(emulate, monkeypatch, caplog):
    monkeypatch.setattr(discovery, "find_spec", lambda name: None)
    assert emulate(TILED).entry_counts.tolist() == naive_counts(GRAPH)
    assert "types are unchecked: GPU kernels need numba-cuda" in caplog.text


def for_each_thread(body, threads=32):
    """What `body` leaves in `mine`, for each thread of a block."""
    scope = {"cuda": HostCuda(1), "np": np, "ALL": 0xFFFFFFFF}
    lines = indent(dedent(body).strip(), "    ")
    exec(f"def kernel(out, word):\n    t = cuda.grid(1)\n{lines}\n    out[t] = mine", scope)
    out = np.zeros(threads, np.int64)
    scope["cuda"].jit(scope["kernel"])[1, threads](out, np.zeros(1, np.int32))
    return out.tolist()


@pytest.mark.parametrize(
    ("body", "threads", "right"),
    [
        ("mine = cuda.shfl_down_sync(ALL, t, 4)", 32, lambda t: t + 4 if t < 28 else t),
        ("mine = cuda.shfl_up_sync(ALL, t, 4)", 64, lambda t: t - 4 if t % 32 >= 4 else t),
        ("mine = cuda.shfl_xor_sync(0xFFFF << (t & 16), t, 1)", 32, lambda t: t ^ 1),
        ("mine = cuda.shfl_sync(ALL, t, 33)", 32, lambda t: 1),
        ("mine = cuda.ballot_sync(ALL, t == 31)", 32, lambda t: -(2**31)),
        ("mine = cuda.popc(cuda.ballot_sync(ALL, True))", 40, lambda t: 32 if t < 32 else 8),
        ("if t > 4: return\nmine = cuda.ballot_sync(ALL, True)", 32, lambda t: 31 * (t <= 4)),
        ("mine = cuda.activemask() if t % 2 else 0", 4, lambda t: 0b1010 * (t % 2)),
        ("mine = cuda.popc(cuda.match_any_sync(ALL, t // 8) & cuda.lanemask_lt())", 32, lambda t: t % 8),
        ("mine = cuda.any_sync(ALL, t == 3) + 2 * cuda.all_sync(ALL, t < 40)", 64, lambda t: 3 * (t < 32)),
        ("mine = cuda.eq_sync(ALL, t < 40)", 64, lambda t: t < 32),
        ("mine = cuda.syncthreads_count(t < 40) + cuda.syncthreads_or(t == 9)", 64, lambda t: 41),
        ("mine = cuda.clz(np.int32(t)) + cuda.clz(t)", 9, lambda t: 96 - 2 * t.bit_length()),
        ("mine = cuda.ffs(t)", 9, lambda t: (t & -t).bit_length()),
        ("mine = cuda.brev(np.uint32(t))", 2, lambda t: t << 31),
        ("word[0] = 2**31 + 5\nmine = word[-1]", 1, lambda t: 5 - 2**31),
        ("cuda.atomic.max(word, 0, t)\ncuda.syncthreads()\nmine = word[0]", 50, lambda t: 49),
        ("cuda.atomic.add(word, 0, 1)\ncuda.syncthreads()\nmine = word[0]", 1024, lambda t: 1024),
        ("own = cuda.local.array(2, np.int8)\nown[:] = 130 + t\nmine = own[1]", 3, lambda t: t - 126),
        ("flag = cuda.shared.array(1, np.int32)\nflag[0] = 7\nmine = flag[0]", 64, lambda t: 7),
    ],
)
def test_the_intrinsics(body, threads, right):
    assert for_each_thread(body, threads) == list(map(right, range(threads)))


def test_threads_at_different_barriers_do_not_meet():
    with pytest.raises(ScancoreError, match="never come"):
        for_each_thread("if t < 9:\n    cuda.syncthreads()\nelse:\n    cuda.syncthreads()\nmine = 0")


def _mixed(a, b, c):
    return a - b, (a * 0x9E3779B97F4A7C15) >> 40, c - a, (a << 40) ^ b, a & ~(1 << 3), a * 2654435761


_COMPILED = numba.njit(_mixed)


@given(
    st.sampled_from(["uint32", "uint64"]),
    st.integers(0, 2**32 - 1),
    st.integers(0, 2**32 - 1),
    st.integers(-99, 99),
)
def test_unsigned_arithmetic_is_numbas(name, a, b, c):
    dtype = np.dtype(name)
    assert _mixed(cast_to(dtype)(a), cast_to(dtype)(b), c) == _COMPILED(dtype.type(a), dtype.type(b), c)


def test_the_command_takes_a_parameter(tmp_path):
    (tmp_path / "g.txt").write_text(edge_list(EDGES))
    arguments = ["count", "g.txt", "--emulate", "--json", "--kernel", f"{EXAMPLES}/one_pass_kernel.py:count"]
    figures = json.loads(cli.scancore(*arguments, "--param", "block=7", cwd=tmp_path).stdout)
    assert figures["triangles"] == sum(naive_counts(GRAPH)) // 6 and "compute" not in figures["seconds"]
    refused = cli.scancore(*arguments, "--param", "block=2048", cwd=tmp_path)
    assert refused.returncode == 1 and "blocks of 2,048 threads" in refused.stderr.splitlines()[-1]


@pytest.mark.slow
def test_gpu_check_sweeps_a_users_kernel_and_goes_on_past_a_combination_that_cannot_launch(tmp_path):
    kernel = f"{EXAMPLES}/one_pass_kernel.py:count"
    options = ["--emulate", "--kernel", kernel, "--param", "block=2048,32", "--timeout", str(PATIENCE_S)]
    done = cli.scancore("gpu-check", *options, "-o", "out", cwd=tmp_path)
    assert done.stdout.startswith("Versions: scancore") and "FAULT" in done.stdout
    assert done.stderr.strip().endswith("faults from one_pass_kernel.py:count-block_2048")
    records = [Record.read(path) for path in (tmp_path / "out").glob("*one_pass*")]
    assert [(one.status, one.params, one.samples) for one in records] == [(EMULATED, {"block": 32}, {})] * 2
