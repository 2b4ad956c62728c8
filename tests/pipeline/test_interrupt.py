"""Ctrl-C stops a long kernel within a few seconds. They are CPU seconds, so a busy machine cannot matter."""

import resource
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest

from scancore.graph import store
from scancore.graph.csr import Graph
from tests.support.cli import scancore
from tests.support.workflow import wait_until

pytestmark = pytest.mark.slow


def save_clique(path, size):
    rows = np.tile(np.arange(size, dtype=np.uint32), size)[~np.eye(size, dtype=np.bool_).ravel()]
    store.save(Graph(np.arange(size + 1) * (size - 1), rows, np.arange(size)), path)


def children_cpu_s():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cliques")
    save_clique(folder / "small.csr", 300)
    save_clique(folder / "large.csr", 12_000)
    yield folder
    (folder / "large.csr").unlink()


@pytest.mark.parametrize("kernel", ["cpu-merge", "cpu-bitmap", "cpu-pivot"])
def test_ctrl_c_stops_a_long_kernel(folder, kernel):
    options = ["--kernel", kernel, "--threads", "2"]
    assert scancore("count", folder / "small.csr", *options).returncode == 0  # compiled from here on
    command = [sys.executable, "-m", "scancore", "count", "large.csr", "-o", "out.tsv", *options]
    before = children_cpu_s()
    with psutil.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as run:
        try:
            spent = wait_until(lambda: (cpu_s := sum(run.cpu_times()[:2])) > 4 and cpu_s, run)
            run.send_signal(signal.SIGINT)
            wait_until(lambda: run.poll() is not None or sum(run.cpu_times()[:2]) > spent + 20)
        finally:
            if run.poll() is None:
                run.kill()
        said = run.stderr.read()
    assert (children_cpu_s() - before - spent) / 2 < 3
    assert run.returncode != 0
    assert "Traceback" not in said
    assert not list(folder.glob("*out.tsv"))
