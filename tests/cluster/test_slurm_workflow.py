"""The workflow on a real Slurm. Run as: tests/cluster/slurm.sh pytest -m cluster"""

import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.graphs import REPOSITORY
from tests.support.workflow import TABLE, Workspace, figures, measured, pretend_ppscan, wait_until

pytestmark = pytest.mark.cluster

POLLING = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]
ON_SLURM = ["--profile", "profiles/slurm", *POLLING, "--latency-wait", "2"]
SETTING = "core-checking.eps_0.2.mu_5"
STORE = "results/graphs/mine/original.csr"
COUNT_BY_SETS = """import numpy as np
def count(graph, options, rule):
    rows = [row.tolist() for row in np.split(graph.neighbours, graph.offsets[1:-1])]
    return np.array([len({*row} & {*rows[v]}) for row in rows for v in row], np.int32)
"""


def jobs(workspace):
    """What the controller remembers of the workspace's jobs, by job id."""
    listing = subprocess.run(
        ["scontrol", "--oneliner", "show", "job"], capture_output=True, text=True, check=True
    )
    lines = [line for line in listing.stdout.splitlines() if f"WorkDir={workspace.path} " in line]
    parsed = [dict(re.findall(r"([\w/]+)=(\S*)", line)) for line in lines]
    return {int(job["JobId"]): job for job in parsed}


def submitted(workspace, *arguments):
    """Run to success and return the jobs in order. The controller forgets them, so it is asked meanwhile."""
    seen = {}
    with ThreadPoolExecutor() as pool:
        run = pool.submit(workspace.run, *arguments, *ON_SLURM)
        while not run.done():
            time.sleep(2)
            seen |= jobs(workspace)
        run.result()
    return [job for _, job in sorted(seen.items())]


def held(started, gate):
    return f"Path({str(started)!r}).touch()\nwhile not Path({str(gate)!r}).exists(): time.sleep(0.1)"


def with_ppscan(tmp_path, before):
    program = pretend_ppscan(tmp_path, before)
    workspace = Workspace(tmp_path, variants=["ppscan"], orders=["original"], ppscan=program)
    workspace.run(STORE, f"results/answers/mine/{SETTING}.answer")
    return workspace


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A whole run, and its jobs by the part of their comment that follows `rule_`."""
    settings = {"variants": ["cpu-pivot", "cuda-4-8"], "gpus": [1, 2, 4], "ranks": [1, 2], "threads": [1]}
    site = {"account": "012345", "gpu_partition": "gpu", "extra": "--nice=5 --qos=normal"}
    resources = ["--set-resources", "convert:slurm_partition=gpu"]
    workspace = Workspace(tmp_path_factory.mktemp("study"), orders=["original"], slurm=site, **settings)
    return workspace, {job["Comment"].removeprefix("rule_"): job for job in submitted(workspace, *resources)}


def test_each_job_asks_for_what_it_needs(study):
    _, by_name = study
    cell = f"measure_{{}}_wildcards_mine_original_{{}}_{{}}_static_{{}}_{{}}__{SETTING}_1".format
    fields = ("Partition", "NumNodes", "CPUs/Task", "TresPerJob", "OverSubscribe")
    assert {name: tuple(map(job.get, fields)) for name, job in by_name.items()} == {
        "convert_wildcards_mine": ("gpu", "1", "3", None, "OK"),
        f"answer_wildcards_mine_{SETTING}": ("cpu", "1", "3", None, "OK"),
        cell("cpu", "cpu-pivot", 0, 1, 1): ("cpu", "1", "1", None, "NO"),
        cell("cpu", "cpu-pivot", 0, 1, 2): ("cpu", "2", "1", None, "NO"),
        cell("gpu", "cuda-4-8", 1, "all", 1): ("gpu", "1", "8", "gres:gpu:1", "NO"),
        cell("gpu", "cuda-4-8", 1, "all", 2): ("gpu", "2", "8", "gres:gpu:2", "NO"),
        cell("gpu", "cuda-4-8", 2, "all", 1): ("gpu", "1", "8", "gres:gpu:2", "NO"),
        cell("gpu", "cuda-4-8", 2, "all", 2): ("gpu", "2", "8", "gres:gpu:4", "NO"),
    }
    for name, job in by_name.items():
        assert (job["JobState"], job["Account"], job["MinMemoryNode"], job["Nice"]) == (
            "COMPLETED",
            "012345",
            "1101M",
            "5",
        )
        assert job["TimeLimit"] == ("00:11:00" if "convert" in name else "00:13:00")


def test_two_ranks_on_two_nodes_give_the_same_answer(study):
    workspace, _ = study
    alone, shared = (record for record in workspace.records() if record.variant == "cpu-pivot")
    assert (alone.ranks, shared.ranks, shared.details["nodes"]) == (1, 2, 2)
    assert len(shared.details["rank_cores"]) == 2
    assert shared.digest == alone.digest
    assert shared.details["communication_bytes"] > 0
    assert workspace.answers() == {figures(workspace.edges)}


def test_gpu_cells_are_judged_on_their_node_and_tables_built_here(study):
    workspace, _ = study
    on_gpus = [row for row in workspace.rows() if row["variant"] == "cuda-4-8"]
    assert {row["status"] for row in on_gpus} == {"too few GPUs"}  # the nodes' cards are fakes
    assert {(row["gpus"], row["ranks"]): re.sub("n[34]", "a node", row["message"]) for row in on_gpus} == {
        **{(gpus, ranks): f"it needs {gpus}, and a node has 0" for gpus in "12" for ranks in "12"},
        ("4", "1"): "it needs 4, and the cluster has 2",  # so it got no job
        ("4", "2"): "its 2 ranks need 4 each, and the cluster has 2 for each",
    }
    assert workspace.files("report.html")


def test_a_second_run_by_plain_snakemake_submits_nothing(study):
    workspace, _ = study
    assert "Nothing to be done" in workspace.plain_snakemake("--profile", REPOSITORY / "profiles/slurm")


def test_rounds_of_a_users_program_and_function_are_separate_jobs_and_give_a_verdict(tmp_path):
    workspace = Workspace(tmp_path)
    (workspace.path / "mine.py").write_text(COUNT_BY_SETS)
    kernels = {
        "an-hour": {
            "command": ["echo", f"Time 3600 Found {figures(workspace.edges)[1]}"],
            "seconds": r"Time (\d+)",
            "triangles": r"Found (\d+)",
            "tasks": ["core-checking"],
        },
        "sets": {"python": "mine.py:count"},
    }
    workspace.configure(kernels=kernels, variants=list(kernels), orders=["original"], rounds=3)
    assert sum("measure_cpu" in job["Comment"] for job in submitted(workspace, TABLE)) == 2 * 3
    (row,) = workspace.rows("results/comparisons.csv")
    assert (row["variant"], row["checked"], row["verdict"]) == ("sets", "counts", "faster")
    assert row["side_by_side"] == "same run"

    kernels["twin"] = kernels["an-hour"]
    workspace.configure(kernels=kernels, variants=list(kernels), orders=["original"], rounds=3)
    assert measured(workspace.run("-n", *ON_SLURM)) == {"twin"}
    assert measured(workspace.run("-n", *ON_SLURM, "--config", "together=baseline")) == {"twin", "an-hour"}


def test_collectives_race_against_mpis_own_on_two_nodes(tmp_path):
    axes = {"tree": "2x1", "alltoall": ["optimal", "mpi"], "allgather": ["mpi", "bruck"]}
    workspace = Workspace(tmp_path, orders=["original"], ranks=[2], threads=[1], **axes)
    workspace.run(TABLE, *ON_SLURM)
    assert workspace.answers() == {figures(workspace.edges)}
    chosen = [record.details["collectives"] for record in workspace.records()]
    assert {(each["alltoall"], each["allgather"]) for each in chosen} == {
        (f"{alltoall} (as asked)", f"{allgather} (as asked)")
        for alltoall in ("optimal", "MPI's own")
        for allgather in ("bruck", "MPI's own")
    }
    assert {(r.details["nodes"], r.versions["mpi"].split()[0]) for r in workspace.records()} == {(2, "MPICH")}
    baselines = [row["baseline"] for row in workspace.rows("results/means.csv")]
    assert baselines == ["cpu-pivot, tree 2x1, alltoall mpi, allgather mpi"] * 3


def test_a_job_that_is_killed_is_retried_with_more_memory(tmp_path):
    granted = "os.popen('squeue -h -o %m -j $SLURM_JOB_ID').read()"
    workspace = with_ppscan(tmp_path, f"if '1101' in {granted}: os.kill(os.getppid(), 9); sys.exit()")
    history = [(job["MinMemoryNode"], job["JobState"]) for job in submitted(workspace, TABLE)]
    assert history == [("1101M", "FAILED"), ("2202M", "COMPLETED")]
    assert [row["cores"] for row in workspace.rows()] == [figures(workspace.edges)[2]]


def test_a_job_that_never_fits_marks_its_cell(tmp_path):
    workspace = with_ppscan(tmp_path, "os.kill(os.getppid(), 9); sys.exit()")
    assert [job["JobState"] for job in submitted(workspace, TABLE, "--config", "slurm={retries: 1}")] == [
        "FAILED",
        "COMPLETED",
    ]
    assert [row["status"] for row in workspace.rows()] == ["killed"]


def test_cancelled_jobs_leave_no_record_and_the_next_run_finishes(tmp_path):
    started, gate = tmp_path / "started", tmp_path / "gate"
    workspace = with_ppscan(tmp_path, held(started, gate))
    with workspace.running(TABLE, *ON_SLURM) as run:
        wait_until(started.exists, run)
        started.unlink()
        (first,) = jobs(workspace)
        subprocess.run(["scancel", str(first)], check=True)
        wait_until(started.exists, run)  # it was submitted again; now Ctrl-C must cancel it
        run.send_signal(signal.SIGINT)
        # Before Snakemake has ended, which can take longer than Slurm remembers the job.
        wait_until(
            lambda: [job["JobState"] for id, job in jobs(workspace).items() if id != first] == ["CANCELLED"]
        )
        assert run.wait(120) != 0
    assert workspace.files("rounds/**/*.round") == []
    gate.touch()
    submitted(workspace, TABLE)
    assert [row["cores"] for row in workspace.rows()] == [figures(workspace.edges)[2]]


def test_a_job_that_left_the_queue_unseen_is_judged_by_its_output(tmp_path):
    started, gate = tmp_path / "started", tmp_path / "gate"
    workspace = with_ppscan(tmp_path, held(started, gate))
    # At the profile's own interval, the plugin prefers sacct, which is installed and cannot answer.
    with workspace.running(
        TABLE, "--profile", "profiles/slurm", "--seconds-between-status-checks", "1"
    ) as run:
        wait_until(started.exists, run)
        run.suspend()
        gate.touch()
        while jobs(workspace):
            time.sleep(1)
        run.resume()
        assert run.wait(120) == 0
    assert [row["cores"] for row in workspace.rows()] == [figures(workspace.edges)[2]]


def test_a_sites_gres_and_further_options_join_the_request(tmp_path):
    workspace = Workspace(tmp_path, variants=["cuda-4-8"], gpus=[2], orders=["original"])
    workspace.run(STORE, f"results/answers/mine/{SETTING}.answer")
    site = "slurm={gres: gpu, extra: --nice=7, partition: all}"
    (job,) = submitted(workspace, TABLE, "--config", site, "mu=05")
    fields = ("Partition", "TresPerNode", "TresPerJob", "Nice", "OverSubscribe")
    assert tuple(map(job.get, fields)) == ("all", "gres:gpu:2", None, "7", "NO")


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
def test_a_wrong_partition_is_named_before_any_job(tmp_path, dry_run):
    workspace = Workspace(tmp_path, slurm={"gpu_partition": "cards"}, variants=["cuda-4-8"])
    status, said = workspace.attempt(*dry_run, *ON_SLURM)
    assert status == 1
    assert (
        "scancore: config.yaml: slurm.gpu_partition: there is no partition 'cards'; choose from all, cpu, gpu"
        in said.splitlines()
    )
    assert jobs(workspace) == {}


def test_a_dry_run_lists_the_jobs_that_the_cluster_would_get(tmp_path):
    workspace = Workspace(tmp_path, variants=["cuda-4-8"], gpus=[1, 2, 4], rounds=5)
    status, said = workspace.attempt("--dry-run", *ON_SLURM)
    assert status == 0 and said.count("rule measure_gpu:") == 2 * 2 * 5
    assert "left out 2 cells of cuda-4-8: too few GPUs (it needs 4, and the cluster has 2)" in said
    assert jobs(workspace) == {}
