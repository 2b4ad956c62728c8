"""What changes under the library gives the right answer or one line: never a hang, or a bare signal."""

import subprocess
import sys

import pytest

from scancore.graph import store
from tests.support.graphs import make_graph

TRIANGLE = "[(1, 2), (2, 3), (1, 3)]"


def run(code, *arguments):
    command = [sys.executable, "-W", "ignore", "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)


def test_a_thread_may_outlive_the_main_one():
    code = f"""
import threading, scancore
def late():
    threading.main_thread().join()
    print(scancore.count({TRIANGLE}, threads=2).triangles)
threading.Thread(target=late).start()
"""
    done = run(code)
    assert done.stdout == "1\n", done.stderr


def test_a_child_inherits_no_lock_of_another_thread():
    code = f"""
import os, signal, threading, time, scancore
from numba.core.compiler_lock import global_compiler_lock
from scancore.support.caching import cached_property

class Slow:
    @cached_property
    def value(self):
        if threading.current_thread() is not threading.main_thread():
            with global_compiler_lock:
                inside.set()
                time.sleep(0.3)
            forked.wait()
        return scancore.count({TRIANGLE}).triangles

scancore.count
inside, forked = threading.Event(), threading.Event()
threading.Thread(target=lambda: Slow().value).start()
inside.wait()
if not os.fork():
    signal.alarm(150)
    os._exit(10 + Slow().value)
forked.set()
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    done = run(code)
    assert done.stdout == "11\n", done.stderr


@pytest.mark.parametrize("is_overwritten", [True, False])
def test_a_fault_is_blamed_on_a_store_only_if_that_was_overwritten(tmp_path, is_overwritten):
    store.save(make_graph([(0, leaf) for leaf in range(1, 9000)]), path := tmp_path / "g.csr")
    code = f"""
import ctypes, resource, sys
from scancore.graph import store
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
store.COPIED_BYTES = 0
rows = (graph := store.load(sys.argv[1])).neighbours
{"open(sys.argv[1], 'w').close(); rows.sum()" if is_overwritten else "ctypes.string_at(1)"}
"""
    done = run(code, path)
    said = f"scancore: {path}: the store has been overwritten since it was opened; open it again\n"
    assert (done.returncode, done.stderr) == ((1, said) if is_overwritten else (-11, ""))
