"""What is learnt from a real Slurm, and whether it then starts the jobs."""

import os
import subprocess
import sys

import pytest

from scancore.graph import store
from scancore.study.bench.record import Record
from scancore.study.pipeline import slurm
from scancore.study.pipeline.cells import Cell, Setting
from scancore.study.pipeline.resources import Need, Needs
from tests.support.graphs import make_graph
from tests.support.workflow import figures, load_config, round_command, some_edges

pytestmark = pytest.mark.cluster

OPEN_MPI_ON_LOOPBACK = {"MPI4PY_LIBMPI": "libmpi.so.40", "OMPI_MCA_btl_tcp_if_include": "lo"}
AS_A_USER = [
    "setpriv",
    "--reuid",
    "65534",
    "--regid",
    "65534",
    "--clear-groups",
]  # nothing is hidden from root
STATE_OF_JOB = """import asyncio, logging, os, sys
import snakemake_executor_plugin_slurm as plugin
from scancore.study.pipeline.snakemake_internals import notice_jobs_that_left_the_queue
notice_jobs_that_left_the_queue()
os.setuid(65534)
command = plugin.query_job_status_squeue("hidden")
states, _ = asyncio.run(plugin.query_job_status(command, logging.getLogger()))
print(states[sys.argv[1]])"""


def request(need, **site):
    config = load_config(slurm=site)
    return Needs(config, slurm.Site.ask(config.slurm)).request(need)


@pytest.mark.parametrize(
    ("partition", "granted"), [("cpu", (2, 3, 15_500)), ("debug", (1, 4, 4000)), ("all", (2, 3, 30_000))]
)
def test_slurm_starts_the_largest_request(partition, granted, monkeypatch):
    monkeypatch.setenv("SINFO_PARTITION", "gpu")
    asked = request(Need(10**6, 1, 1, ranks=2, timed=True), partition=partition)
    nodes, cores, mem_mb = asked["nodes"], asked["threads"], asked["mem_mb"]
    assert (nodes, cores, mem_mb) == granted
    options = f"-p {partition} -N {nodes} -n 2 -c {cores} --mem {mem_mb} --exclusive --immediate=60"
    subprocess.run(["salloc", *options.split(), "true"], check=True)


def test_gpu_jobs_avoid_a_partition_that_is_down_or_hidden():
    for _ in range(20):  # sinfo lists a node's partitions in any order
        assert request(Need(1, 1, 1, gpus=1, timed=True))["slurm_partition"] == "gpu"


@pytest.mark.parametrize("setting", ["SQUEUE_PARTITION=cpu", "SQUEUE_QOS=long", "SQUEUE_USERS=root", "NONE="])
def test_a_job_that_squeue_would_hide_is_not_taken_to_have_ended(setting, monkeypatch):
    """Its partition is hidden, too."""
    monkeypatch.setenv(*setting.split("="))
    submit = "sbatch --parsable --hold -p debug --mem 100 -J hidden -D / --wrap true"
    job = subprocess.check_output([*AS_A_USER, *submit.split()], text=True).strip()
    try:
        state = subprocess.check_output([sys.executable, "-c", STATE_OF_JOB, job], text=True)
    finally:
        subprocess.run(["scancel", job], check=True)
    assert state.strip() == "PENDING"


def test_open_mpi_needs_no_setting_and_its_ranks_get_their_cores(tmp_path):
    threads, edges = min(2, len(os.sched_getaffinity(0))), some_edges()
    store.save(make_graph(edges), tmp_path / "g.csr")
    cell = Cell("g", "original", "cpu-pivot", 0, "static", threads, 2, str(Setting()))
    allocation = ["salloc", "-p", "gpu", "-N", "2", "-n", "2", "-c", "2"]
    job = round_command("round", "g.csr", 2, cell, slurm_mpi=load_config().slurm["mpi"])
    environment = os.environ | OPEN_MPI_ON_LOOPBACK
    subprocess.run([*allocation, *job], cwd=tmp_path, env=environment, timeout=400, check=True)
    record = Record.read(tmp_path / "round")
    assert (record.status, str(record.triangles), record.details["nodes"]) == ("ok", figures(edges)[1], 2)
    assert min(record.details["rank_cores"]) >= threads
