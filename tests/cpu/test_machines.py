"""The compiled code under other conditions than this process's. The compile cache keeps them apart."""

import os
import signal
import subprocess
import sys
import time

import pytest
from llvmlite.binding import get_host_cpu_features

from tests.support.graphs import REPOSITORY

pytestmark = pytest.mark.slow

KERNELS = ["tests/cpu/test_kernels.py", "tests/cpu/test_triangles.py"]
CLUSTERING = "tests/scan/test_clustering.py"
AVX2 = pytest.param({"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}, KERNELS, id="AVX2")


@pytest.mark.parametrize(
    ("setting", "files"),
    [
        pytest.param(
            {"NUMBA_BOUNDSCHECK": "1"}, [*KERNELS, CLUSTERING, "tests/analysis"], id="bounds checks"
        ),
        pytest.param({"NUMBA_CPU_NAME": "generic"}, [*KERNELS, CLUSTERING], id="no extensions"),
        # Without AVX-512, the other tests already run AVX2, or it cannot run at all.
        *[AVX2] * get_host_cpu_features().get("avx512f", False),
    ],
)
def test_the_oracle_tests_pass_when_compiled_otherwise(setting, files):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qx",
        "-p",
        "no:cacheprovider",
        "-k",
        "not real_graphs",
        *files,
    ]
    environment = os.environ | setting
    result = subprocess.run(
        command, cwd=REPOSITORY, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout


_ENDLESS = """
import signal, numpy as np, scancore
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
scancore.count([(1, 2)], "cpu-bitmap")
leaves = np.arange(2_000_000)
star = scancore.as_graph(np.column_stack([leaves, np.full_like(leaves, len(leaves))]))
print(flush=True)
scancore.count(star, "cpu-bitmap", threads=2)
"""


def test_ctrl_c_stops_a_kernel_that_would_run_for_most_of_an_hour():
    with subprocess.Popen(
        [sys.executable, "-c", _ENDLESS], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()
