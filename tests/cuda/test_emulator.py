"""--emulate, and what the emulator refuses."""

import json
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from scancore.cuda import discovery
from scancore.cuda.emulator.in_kernels import EmulatedCuda
from scancore.cuda.emulator.threads import KernelError
from scancore.cuda.language import cuda, kernel
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.study.bench.gpu_check.graphs import SHORT_ROWS, with_rows_of
from scancore.support.errors import InputError, UnavailableError
from tests.support.gpu import PATIENCE_S, assert_right, method
from tests.support.graphs import make_graph
from tests.support.pretend_gpu import PretendGpu


def test_it_needs_no_cuda_package(tmp_path):
    (tmp_path / "graph.txt").write_text(
        "".join(f"{u} {(u + step) % 40}\n" for u in range(40) for step in (1, 2))
    )
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['numba_cuda', 'numba.cuda', 'cuda']));"
        "from scancore.cli.main import main; main()"
    )
    arguments = ["count", "graph.txt", "--emulate", "--gpus", "3", "--gpu-memory", "1K", "--json"]
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], cwd=tmp_path, capture_output=True, check=True
    )
    figures = json.loads(done.stdout)
    assert (figures["kernel"], figures["triangles"]) == ("cuda-pivot", 40) and figures["passes"] > 1
    assert "compute" not in figures["seconds"]


def test_it_notices_a_missing_syncwarp(monkeypatch):
    monkeypatch.setattr(EmulatedCuda, "syncwarp", lambda self: None)
    with pytest.raises((AssertionError, KernelError)):
        assert_right([PretendGpu(seed=0)], "cuda-4-8", with_rows_of(SHORT_ROWS))


@kernel(threads=64)
def half_meet() -> None:
    if cuda.threadIdx.x < 32:
        cuda.syncthreads()


def test_it_refuses_a_barrier_that_some_threads_skip():
    pretend = PretendGpu()
    pretend.launch(half_meet, 1)
    with pytest.raises(KernelError, match="never come"):
        pretend.mark()()


def test_it_refuses_a_graph_that_would_take_hours():
    vertices = 2_000_000
    graph = Graph(np.zeros(vertices + 1, np.int64), np.zeros(0, np.uint32), np.arange(vertices))
    with pytest.raises(InputError, match="too large to emulate"):
        method("cuda-pivot")(graph, Options(emulate=True), None)


def test_ctrl_c_stops_a_long_kernel():
    code = """
import signal
from scancore.cuda.language import cuda, kernel
from scancore.cuda.card import Card
from scancore.cuda.emulator import EmulatedDevice
from scancore.cuda.pool import Pool

@kernel(threads=32)
def endless() -> None:
    if cuda.laneid == 0:
        print("running", flush=True)
    while True:
        cuda.syncwarp()

def interrupt_once(*_):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt

signal.signal(signal.SIGINT, interrupt_once)
with Pool(Card, [EmulatedDevice()], 1) as pool:
    pool.each(lambda worker: (worker.device.launch(endless, 1), worker.finish_kernels()))
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        try:
            assert run.stdout.readline() == b"running\n"
            for _ in range(PATIENCE_S):  # Python misses a signal that comes just as it starts to wait
                run.send_signal(signal.SIGINT)
                with suppress(subprocess.TimeoutExpired):
                    run.wait(1)
                    break
            assert run.returncode is not None and b"KeyboardInterrupt" in run.stderr.read()
        finally:
            run.kill()


@pytest.mark.parametrize(
    ("cards", "message"), [([], "no usable NVIDIA GPU.*--emulate"), (["one"], "needs 2 GPUs")]
)
def test_missing_gpus_are_named(monkeypatch, cards, message):
    monkeypatch.setattr(discovery, "cards", lambda: cards)
    with pytest.raises(UnavailableError, match=message):
        method("cuda-pivot")(make_graph([(0, 1)]), Options(gpus=2), None)


def test_a_gpu_without_numba_cuda_names_the_extra(monkeypatch):
    monkeypatch.setattr(discovery, "cards", lambda: ["one"])
    monkeypatch.setattr(discovery, "find_spec", lambda name: None)
    with pytest.raises(UnavailableError, match=r"\.\[cuda12\]"):
        discovery.require_gpus(1)
