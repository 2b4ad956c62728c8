import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from threading import current_thread

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scancore
from scancore.graph.generators import generate
from scancore.support import memory
from scancore.support.files import atomic_output
from scancore.support.parallel import row_ranges, run_pieces


@given(st.lists(st.integers(0, 30_000), max_size=40), st.integers(1, 9))
def test_row_ranges_cover_each_row_once(degrees, threads):
    ranges = row_ranges(np.cumsum([0, *degrees]), threads)
    assert [row for first, last in ranges for row in range(first, last)] == list(range(len(degrees)))
    assert all(earlier[1] == later[0] for earlier, later in pairwise(ranges))


def test_pieces_come_back_in_order_and_a_failure_is_raised():
    assert run_pieces(lambda _, piece: piece**2, range(50), 4) == [piece**2 for piece in range(50)]
    with pytest.raises(ZeroDivisionError):
        run_pieces(lambda _, piece: 1 / (piece - 20), range(50), 4)


@pytest.mark.parametrize("label", [None, "Long"])
def test_calls_may_be_nested_and_concurrent_and_share_their_threads(label):
    def total(*_):
        return sum(run_pieces(lambda _, piece: piece, range(20), 3, label))

    assert run_pieces(total, range(30), 4, label) == [190] * 30
    seen = {thread for _ in range(300) for thread in run_pieces(lambda *_: current_thread(), "ab", 2, label)}
    assert len(seen) < 50 and (label is None) == (current_thread() in seen)


def test_a_forked_child_has_threads_of_its_own():
    code = """
import os, threading
from scancore.support.parallel import run_pieces
def total():
    return sum(run_pieces(lambda _, piece: piece, range(20), 3, "Long"))
total()
child = os.fork()
if child:
    os.wait()
print(threading.active_count() if child else total())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60).split() == [
        "190",
        "1",
    ]


@given(st.integers(0, 2**45))
def test_a_printed_size_is_enough(size):
    assert size <= memory.parse_size(memory.format_size(size)) <= 1.1 * size


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("job", [scancore.count, scancore.cluster])
def test_a_job_that_cannot_fit_says_so(job, monkeypatch):
    graph = generate({"generator": "uniform", "n": 2000, "k": 10})
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "available_memory", lambda: 1024)
    with pytest.raises(scancore.OutOfMemoryError, match=r"needs [\d.]+K of memory, and 1K is free"):
        job(graph)


def test_a_comment_recompiles_nothing(tmp_path):
    code = "from doubling import double; double(1); print(len(double.stats.cache_misses))"
    for comment, misses in (("", "1\n"), ("# why\n", "0\n")):
        source = f"{comment}from scancore.support.jit import jit\n@jit\ndef double(x):\n    return 2 * x\n"
        (tmp_path / "doubling.py").write_text(source)
        assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == misses


def test_editing_a_helper_recompiles_its_callers(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from scancore.helper import value\nfrom scancore.support.jit import jit\n"
        "@jit\ndef call():\n    return value()\n"
    )
    code = f"import scancore; scancore.__path__.append({str(tmp_path)!r})"
    code += f"; from scancore.support import source_digest as d; d.PACKAGE = d.Path({str(tmp_path)!r})"
    code += "; from scancore.caller import call; print(call())"
    for value in (1, 22):
        helper = f"from scancore.support.jit import inline\n@inline\ndef value():\n    return {value}\n"
        (tmp_path / "helper.py").write_text(helper)
        assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{value}\n"


@pytest.mark.parametrize(
    "group",
    [
        {
            "proc/self/cgroup": "0::/job/step",
            "sys/fs/cgroup/job/step/memory.max": "max",
            "sys/fs/cgroup/job/memory.max": "5000",
            "sys/fs/cgroup/job/memory.stat": "anon 1200\nfile 3000",
        },
        *(
            {
                "proc/self/cgroup": "5:cpu,cpuacct:/other\n4:memory:/job/step\n0::/",
                "sys/fs/cgroup/memory/job/step/memory.limit_in_bytes": "9223372036854771712",
                f"sys/fs/cgroup/memory/{folder}/memory.limit_in_bytes": "5000",
                f"sys/fs/cgroup/memory/{folder}/memory.stat": "rss 0\ntotal_rss 1200\ntotal_cache 3000",
            }
            for folder in ("job", ".")
        ),
    ],
    ids=["v2", "v1", "v1-at-the-root"],
)
def test_a_containers_limit_caps_the_available_memory(tmp_path, monkeypatch, group):
    files = {"proc/meminfo": "MemAvailable: 8 kB"} | group
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(memory, "Path", lambda name: tmp_path / name[1:] if name[0] == "/" else Path(name))
    assert memory.available_memory() == 3800


def test_a_host_whose_memory_grows_can_state_it(monkeypatch):
    with pytest.raises(MemoryError, match="SCANCORE_FREE_MEMORY"):
        memory.require_memory(1 << 45, "this")
    monkeypatch.setenv("SCANCORE_FREE_MEMORY", "33T")
    memory.require_memory(1 << 45, "this")
