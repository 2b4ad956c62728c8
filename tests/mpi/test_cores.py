"""A timed rank gets the cores that its cell names, or the cell is marked."""

import os
import pickle
import sys

import pytest

from scancore.graph import store
from scancore.study.bench.job import Job
from scancore.study.bench.record import Record
from scancore.study.bench.variants import VARIANTS
from scancore.study.pipeline.cells import Cell, Setting
from tests.support.graphs import make_graph
from tests.support.mpi import OPEN_MPI, isolated, mpiexec
from tests.support.workflow import round_command, some_edges

CORES = len(os.sched_getaffinity(0))
SHOW_CORES = "import os; print(len(os.sched_getaffinity(0)))"


def cell(threads):
    return Cell("g", "original", "cpu-pivot", 0, "static", threads, 2, str(Setting()))


@pytest.fixture
def graph(tmp_path):
    store.save(make_graph(some_edges()), tmp_path / "g.csr")
    return str(tmp_path / "g.csr")


def test_the_library_under_test_is_the_one_asked_for():
    done = mpiexec(1, "-c", "from mpi4py import MPI; print(MPI.get_vendor()[0])")
    assert done.stdout.strip() == ("Open MPI" if OPEN_MPI else "MPICH"), done.stderr


@pytest.mark.parametrize("ranks", [2, os.cpu_count() + 1])
def test_the_workflows_launcher_binds_no_rank_and_counts_no_slots(ranks):
    code = f"""import subprocess, sys
from scancore.study.pipeline.measuring import mpiexec
subprocess.run([*mpiexec(), "-n", "{ranks}", sys.executable, "-c", {SHOW_CORES!r}], check=True)"""
    done = isolated(sys.executable, "-c", code)
    assert "".join(done.stdout.split()) == str(CORES) * ranks, done.stderr


@pytest.mark.skipif(CORES < 2, reason="needs two cores")
def test_a_record_states_each_ranks_cores(graph, tmp_path):
    done = isolated(*round_command(tmp_path / "round", graph, 4 * CORES, cell("all")), timeout=400)
    assert done.returncode == 0, done.stderr
    record = Record.read(tmp_path / "round")
    assert (record.status, record.threads, record.details["rank_cores"]) == (
        "ok",
        CORES // 2,
        [CORES // 2] * 2,
    )


def test_ranks_that_a_launcher_has_bound_to_too_few_cores_are_not_timed(graph, tmp_path):
    job = Job(cell(2).record(2), VARIANTS["cpu-pivot"], graph, str(tmp_path / "round"), 1)
    bound = f"""import os, runpy
os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])
runpy.run_module("scancore.study.bench.worker", run_name="__main__")"""
    done = mpiexec(2, "-c", bound, pickle.dumps(job).hex())
    assert done.returncode == 0, done.stderr
    record = Record.read(job.output)
    assert (record.status, record.samples, record.details["rank_cores"]) == ("too few cores", {}, [0, 0])
