"""The real device path: numba-cuda compiles, caches and launches, on a mock of NVIDIA's driver."""

import numpy as np
import pytest

from scancore.study.bench.record import EMULATED, TIME_COLUMNS, TIMED_OUT, Record
from tests.support import mock_driver

START = """
import numpy as np, pytest
from scancore.cuda import discovery, pool
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores
from scancore.support.errors import ScancoreError
from tests.support.gpu import PATIENCE_S
from tests.support.graphs import make_graph, naive_counts
import scancore

pool._RELEASE_SECONDS = PATIENCE_S
graph = make_graph(np.random.default_rng(0).integers(100, size=(900, 2)).tolist())

def count(kernel, **options):
    run = check_cores(graph, kernel, Options(**options), CoreRule.parse("0.2", 5))
    assert run.counts.tolist() == naive_counts(graph)
    assert not driver.allocations and not driver.events
    return run
"""

# A GPU host may have none of these.
GPU_CHECK = """
import sys
absent = "pyarrow scipy yaml snakemake networkit matplotlib psutil greenlet jinja2 requests jsonschema"
sys.modules.update(dict.fromkeys(absent.split()))
from scancore.study.bench.gpu_check import graphs
from scancore.study.bench.gpu_check import timing
from scancore.cli.main import main

graphs.MEDIUM_SPECS.clear()
graphs.HUB_ROWS = (300,)
suite = graphs.tiny_suite()._replace(contests=[graphs.tiny()._replace(orders=("random",))])
graphs.suite = lambda threads: suite

def gpu_check(*arguments):
    sys.argv[1:] = ["gpu-check", "--timeout", "1800", "--minutes", "600", *arguments]
    try:
        main()
    except SystemExit as end:
        return end.code
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    library = mock_driver.build(tmp_path_factory.mktemp("driver"))

    def run(code, cards=1, **options):
        done = mock_driver.run_python(library, code, cards, **options)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        return done

    return run


def test_a_thread_that_starts_after_a_fault_fails_its_copy_without_a_traceback(run):
    code = """
from scancore.cuda.driver import Gpu
from scancore.cuda.card import Card

gpu = Gpu(0)
gpu.attach()
gpu.load([], 1)
array = gpu.allocate(4, np.int32)
driver.faulted = True
(copy,) = Card(0, gpu, 1).upload(array, np.zeros(4, np.int32))
with pytest.raises(ScancoreError, match="cuMemcpyHtoDAsync failed .*ILLEGAL_ADDRESS"):
    copy.result()
"""
    assert run(START + code).stderr == ""


def test_cards_budgets_retries_and_faults(run):
    code = """
import logging, sys
from scancore.api.dispatch import choose_kernel

assert discovery.gpu_names() == ["Mock H100"] * 2 and "numba.cuda.dispatcher" not in sys.modules
assert choose_kernel(graph, "auto", Options()) == "cpu-pivot"
discovery._EDGES_WHILE_CUDA_STARTS = 500
assert choose_kernel(graph, "auto", Options()) == "cuda-pivot"
assert choose_kernel(graph, "auto", Options(threads=8)) == "cpu-pivot"

logging.basicConfig()
count("cuda-pivot", first_gpu=1)
assert set(driver.launches) == {1}
details = count("cuda-pivot", gpus=2, threads=4, balance="dynamic").details
assert set(driver.launches) == {0, 1} and len(details["busy_s"]) == 2 and len(details["task_s"]) == 32
assert details["peer_bytes"] == count("cuda-pivot", gpus=2).details["peer_bytes"] > 0
on_gpus, on_cpu = scancore.cluster(graph, 0.4, 2, gpus=2), scancore.cluster(graph, 0.4, 2, "cpu-pruned")
assert on_gpus.to_pandas().equals(on_cpu.to_pandas()) and on_gpus.clusters > 1
assert set(on_gpus.seconds) == {"compute", "bin_search", "cluster"}
driver.has_peer_links = False
assert count("cuda-pivot", gpus=2).details["peer_bytes"] == 0
assert len(driver.streams) == 4  # each card's two for copies

driver.memory = 9_000
retried = count("cuda-pivot")
assert retried.passes > 1 and 0 < retried.transfer_wait_s < retried.seconds["compute"]

driver.tamper = lambda ptx: ptx.replace("+8]", "+800000]")
with pytest.raises(ScancoreError, match="select_higher or sum_groups failed .*ILLEGAL_ADDRESS"):
    count("cuda-pivot")
driver.faulted = False  # so that numba can unload its kernels
"""
    assert "ERROR" not in run(START + code, cards=2).stderr


def test_events_time_every_kernel_and_nothing_else(run):
    """The mock's clock moves by a second in each kernel, and by a thousand in each copy."""
    code = """
from tests.support.mock_driver import calls
now, execute, copy_in = [0], calls.execute, driver.cuMemcpyHtoDAsync
calls.execute = lambda *arguments: (now.append(now[-1] + 1), execute(*arguments))
driver.clock = lambda: now[-1] + 1000 * len(copies)
copies = []

def cuMemcpyHtoDAsync(address, host, size, stream):
    copies.append(size)
    return copy_in(address, host, size, stream)

driver.cuMemcpyHtoDAsync = cuMemcpyHtoDAsync
for kernel, names in (("cuda-hybrid-kernels", 3), ("cuda-pivot", 10)):
    driver.launches.clear()
    by_kernel = count(kernel).details["by_kernel_s"]
    assert len(by_kernel) >= names and by_kernel["fill"] == 0, by_kernel
    assert sum(by_kernel.values()) == driver.launches[0], by_kernel
"""
    run(START + code)


def test_uploads_wait_neither_for_kernels_nor_for_each_other(run):
    """The mock holds one thing back until another has happened. Without overlap, that wait would time out."""
    code = """
from threading import get_ident
from scancore.cuda.pivot import plan
plan.PIECE = 200
copy_in, synchronize, launch = driver.cuMemcpyHtoDAsync, driver.cuStreamSynchronize, driver.cuLaunchKernelEx
staged, streams, waits, last_of = [], set(), [], {}
is_all_staged = lambda: sum(staged) == graph.nbytes
hold_until = lambda condition: waits.append(all(waits) and driver.changed.wait_for(condition, PATIENCE_S))

def cuMemcpyHtoDAsync(address, host, size, stream):
    staged.append(size), streams.add(stream)
    last_of[get_ident()] = len(staged)
    return copy_in(address, host, size, stream)

def cuStreamSynchronize(stream):
    if stream in streams:  # the copy stays on the bus until a further chunk has been staged
        own = last_of[get_ident()]
        hold_until(lambda: len(staged) > own or is_all_staged())
    return synchronize(stream)

def cuLaunchKernelEx(configuration, kernel, pointers, extra):
    hold_until(is_all_staged)
    return launch(configuration, kernel, pointers, extra)

for call in (cuMemcpyHtoDAsync, cuStreamSynchronize, cuLaunchKernelEx):
    setattr(driver, call.__name__, call)
count("cuda-pivot", threads=1)
assert len(staged) > 9 and len(waits) > len(staged) and all(waits), (staged, waits)
"""
    run(START + code)


def test_a_kernel_that_does_not_compile_is_named_with_the_compilers_reason(run):
    code = """
from scancore.cuda.published import baseline
from scancore.cuda.language import Int32s, kernel

@kernel(threads=32)
def misspelt(values: Int32s) -> None:
    values[0] = values.no_such_field

baseline.count.kernels = (misspelt,)
with pytest.raises(ScancoreError, match="(?s)for misspelt: .*no_such_field"):
    count("cuda-baseline-hybrid")
"""
    run(START + code)


def test_auto_takes_the_cpu_and_says_why_where_a_named_kernel_fails(run):
    code = """
import logging, sys
from unittest.mock import patch
from scancore.support.errors import ScancoreError

discovery._EDGES_WHILE_CUDA_STARTS = 1
logging.basicConfig(stream=sys.stdout, format="%(message)s")

def unusable():
    counts, clusters = scancore.count(graph), scancore.cluster(graph)
    assert (counts.kernel, clusters.kernel) == ("cpu-pivot", "cpu-pruned")
    assert counts.entry_counts.tolist() == naive_counts(graph)
    with pytest.raises(ScancoreError):
        scancore.count(graph, "cuda-pivot")
    assert not driver.allocations

with patch.object(discovery, "find_spec", lambda name: None):
    unusable()
with patch.dict(sys.modules, {"cuda.bindings": None}):
    unusable()
with patch.object(driver, "is_held", True):
    unusable()
with patch("numba.cuda.cudadrv.nvvm.is_available", lambda: False):
    unusable()
with patch.object(driver, "reported_memory", 1 << 20), patch("scancore.cuda.driver.load_onto_device"):
    with patch("scancore.cuda.driver.compiled"):
        unusable()
with pytest.raises(ScancoreError, match="needs 2 GPUs"):
    scancore.count(graph, gpus=2)
"""
    too_old = (
        """
driver.attributes[75] = 3  # no compiler here supports it
"""
        + code[: code.index("with patch.object(discovery")]
        + "unusable()"
    )
    lines = (run(START + code).stdout + run(START + too_old).stdout).splitlines()
    causes = [
        "need numba-cuda",
        "cuda.bindings",
        "DEVICE_UNAVAILABLE",
        "no CUDA compiler",
        "too little",
        "cannot be used",
    ]
    assert len(lines) == 2 * len(causes)
    for line, cause in zip(lines, np.repeat(causes, 2), strict=True):
        assert line.startswith("Using the CPU: ") and cause in line


def test_kernels_compile_where_no_cache_can_be_written(run):
    code = """
from numba.core.caching import _CacheLocator as on_cpu
from numba.cuda.core.caching import _CacheLocator as on_gpu

def refuse(locator):
    raise PermissionError

check_cores(graph, "cpu-merge", Options(), CoreRule.parse("0.2", 5))
on_cpu.ensure_cache_path = on_gpu.ensure_cache_path = refuse
count("cuda-baseline-hybrid")
from scancore.cuda.published import baseline
from scancore.cuda import compiler
assert compiler.compiled(baseline.intersect_by_thread).stats.cache_path is None
"""
    run(START + code)


@pytest.mark.slow
def test_gpu_check_verifies_every_kernel(run):
    versions, *lines = run(GPU_CHECK + "assert gpu_check('--quick') == 0").stdout.splitlines()
    assert versions.startswith("Versions: scancore ")
    assert lines[0] == "GPUs: Mock H100"
    assert len(lines) == 8 and lines[1].endswith("32 of 32 runs agree with the CPU")
    assert all(line.endswith("11 of 11 runs agree with the CPU") for line in lines[2:])


@pytest.mark.slow
def test_gpu_check_times_skips_and_judges(run, tmp_path):
    code = """
timing.TOO_SLOW_S = 1800
ends = [gpu_check("--target", "speed", "--repeats", "1", "-o", "timed")]
ends += [gpu_check("--resume", "--kernel", "cuda-pivot", "--repeats", "1", "-o", "timed")]
from multiprocessing.connection import Connection
timing.TOO_SLOW_S, poll = 0, Connection.poll
Connection.poll = lambda pipe, seconds: seconds > 0 and poll(pipe, seconds)  # even if the run is already over
ends += [gpu_check("--target", "speed", "--kernel", "cuda-4-8", "-o", "slow")]
assert ends == ["scancore: the speed target is not measured", 0, ends[0]], ends
"""
    lines = run(GPU_CHECK + code, cards=2, cwd=tmp_path).stdout.splitlines()
    whole, alone, *resumed, skipped, _ = (line for line in lines if line.startswith("Target"))
    assert all("NOT MEASURED: on a mock driver, geometric mean" in line for line in (whole, alone))
    assert " s; the target" in resumed[3] and "% on 2 GPUs" in resumed[4] and "missing 6 of 7" in skipped
    assert sum("from before" in line for line in lines) == 1

    timed = [Record.read(path) for path in (tmp_path / "timed").glob("tiny.*cuda*")]
    assert len(timed) == 7 and len({record.digest for record in timed}) == 1
    for record in timed:
        assert record.status == EMULATED and tuple(record.samples)[:6] == (*TIME_COLUMNS, "kernels_s")
        assert 0 < record.samples["kernels_s"][0] < record.samples["compute_s"][0]
    ours = next(record for record in timed if record.variant == "cuda-pivot")
    assert ours.hardware["gpus"] == ["Mock H100"] and "count_by_thread" in ours.details["by_kernel_s"]
    clustered = Record.read(tmp_path / "timed/tiny_groups.rev_deg.cuda-pivot.1.static.json")
    assert clustered.task == "cluster" and clustered.clusters and clustered.samples
    assert {Record.read(path).status for path in (tmp_path / "slow").glob("*cuda*")} == {TIMED_OUT}


def test_a_users_pass_gets_both_clocks_and_a_tile_may_need_more_shared_memory_than_is_usual(run):
    code = """
from scancore.study.bench import loop
from scancore.study.bench.job import Job
from scancore.study.bench.record import Record
from scancore.study.bench.gpu_check import chosen_variants, graphs
from scancore.support.errors import UnavailableError
from tests.support.graphs import REPOSITORY

(mine,) = chosen_variants([f"{REPOSITORY}/examples/one_pass_kernel.py:count"], {"block": [96]}).values()
record = loop.measure_kernel(graph, Job(Record("g", "original", "mine"), mine, repeats=1), Options(gpus=2))
assert record.triangles == sum(naive_counts(graph)) // 6 and set(driver.launches) == {0, 1}
assert 0 < record.samples["kernels_s"][0] < record.samples["compute_s"][0]

graph = graphs.with_rows_of((300, 200))
assert "count_by_block" in count("cuda-pivot", params={"tile": 4096}).details["by_kernel_s"]
with pytest.raises(UnavailableError, match="cannot be used for count_by_block"):
    count("cuda-pivot", params={"tile": 16384})
"""
    run(START + code, cards=2)


def test_gpu_check_names_a_fault_of_the_set_up_and_blames_no_kernel(run, tmp_path):
    code = """
import importlib.metadata as metadata, os
driver.start_status = 802
assert "driver does not start: system not yet initialized (CUDA error 802)" in gpu_check("--quick")
driver.start_status, version = 0, metadata.version
metadata.version = lambda name: "0.30.3" if name == "numba-cuda" else version(name)
assert "needs numba-cuda 0.30.4, and this is 0.30.3" in gpu_check("--quick")
metadata.version = version
os.environ["NUMBA_DISABLE_CUDA"] = "1"
assert "no kernel was tried, since CUDA does not work here" in gpu_check("--quick")
"""
    lines = run(GPU_CHECK + code, cwd=tmp_path).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["Versions:"] * 3 + ["GPUs:"]
    assert "numba-cuda 0.30.3" in lines[1] and "cuda 13.0" in lines[1]
