"""The real device path: numba-cuda compiles, caches and launches, on a mock of NVIDIA's driver."""

import json

import numpy as np
import pytest

from scancore.bench.record import OK, TIME_COLUMNS, TIMED_OUT, Record
from tests.support import mock_driver

START = """
import numpy as np, pytest
from scancore.cuda import discovery
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores
from scancore.support.errors import ScancoreError
from tests.support.graphs import make_graph, naive_counts
import scancore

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
from scancore.bench.gpu_check import graphs, steps, timing
from scancore.cli.main import main

graphs.MEDIUM_SPECS.clear()
graphs.HUB_ROWS = (300,)
graphs.large = lambda threads: [graphs.tiny()._replace(orders=("random",))]
graphs.BILLION_SPEC["n"] = 50

def gpu_check(*arguments):
    sys.argv[1:] = ["gpu-check", *arguments]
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
with pytest.raises(ScancoreError, match="ILLEGAL_ADDRESS"):
    count("cuda-pivot")
driver.faulted = False  # so that numba can unload its kernels
"""
    assert "ERROR" not in run(START + code, cards=2).stderr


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
from scancore.cuda import baseline, compiler
assert compiler.compiled(baseline.intersect_by_thread).stats.cache_path is None
"""
    run(START + code)


@pytest.mark.slow
def test_gpu_check_verifies_every_kernel(run):
    lines = run(GPU_CHECK + "assert gpu_check('--quick') == 0").stdout.splitlines()
    assert lines[0] == "GPUs: Mock H100"
    assert len(lines) == 8 and lines[1].endswith("32 of 32 runs agree with the CPU")
    assert all(line.endswith("11 of 11 runs agree with the CPU") for line in lines[2:])


@pytest.mark.slow
def test_gpu_check_times_skips_and_judges(run, tmp_path):
    code = """
import json
timing.TOO_SLOW_S = 1000
gpu_check("--target", "speed", "--repeats", "1", "-o", "timed")
timing.TOO_SLOW_S = 0
ends = [gpu_check("--target", "speed", "--kernel", "cuda-4-8", "-o", "slow")]
steps.LAST_START_S = 0
ends += [gpu_check("--target", "order", "-o", "late")]
gpu_check("--target", "billion", "--gpus", "2", "--repeats", "1", "-o", "billion")
print(json.dumps(ends))
"""
    lines = run(GPU_CHECK + code, cards=2, cwd=tmp_path).stdout.splitlines()
    speed, skipped, late, billion = (line for line in lines if line.startswith("Target"))
    assert "geometric mean" in speed and "NOT MEASURED" in skipped and "NOT MEASURED" in late
    assert " s; the target" in billion
    assert json.loads(lines[-1]) == [
        f"scancore: the {name} target is not measured" for name in ("speed", "order")
    ]

    timed = [Record.read(path) for path in (tmp_path / "timed").iterdir()]
    assert len(timed) == 8 and len({record.digest for record in timed}) == 1
    assert all(record.status == OK and tuple(record.samples) == TIME_COLUMNS for record in timed)
    ours = next(record for record in timed if record.variant == "cuda-pivot")
    assert ours.hardware["gpus"] == ["Mock H100"]
    assert set(ours.details) == {
        "busy_s",
        "task_s",
        "copied_bytes",
        "peer_bytes",
        "peak_device_bytes",
        "projected_compute_s",
    }
    assert list(ours.details["projected_compute_s"]["dynamic"]) == ["2", "4", "8"]
    for folder in ("slow", "late"):
        assert {Record.read(path).status for path in (tmp_path / folder).glob("*cuda*")} == {TIMED_OUT}
