"""A cell that cannot have a time gets a status, and the reason to measure it again is seen."""

import json
from pathlib import Path

import psutil
import pytest

from scancore.bench.record import Record
from scancore.cuda import device
from scancore.graph import store
from scancore.pipeline.measuring import Allowance, measure
from scancore.pipeline.redo import why_redo_record
from scancore.support.errors import OutOfMemoryError, ScancoreError
from tests.support.graphs import make_graph
from tests.support.workflow import load_config, pretend_ppscan, some_edges


@pytest.fixture
def output(tmp_path):
    return str(tmp_path / "record.json")


@pytest.fixture
def cell(tmp_path, output):
    store.save(make_graph(some_edges()), tmp_path / "g.csr")

    def run(variant="ppscan", gpus=0, threads="all", ranks=1, eps="0.2", before="", cores=1, **allowed):
        wildcards = {"dataset": "g", "order": "original", "variant": variant, "balance": "static"}
        wildcards |= {"gpus": str(gpus), "threads": str(threads), "ranks": str(ranks)}
        task = {
            "cell": wildcards,
            "eps": eps,
            "mu": 5,
            "repeats": 1,
            "ppscan": pretend_ppscan(tmp_path, before),
        }
        measure(json.dumps(task), str(tmp_path / "g.csr"), output, cores, Allowance(**allowed))
        return Record.read(output)

    return run


def test_too_few_gpus_until_enough_appear(cell, output, monkeypatch):
    monkeypatch.setattr(device, "gpu_names", lambda: ["card"])
    record = cell("cuda-pivot", gpus=2)
    assert (record.status, record.gpus, record.samples) == ("too few GPUs", 2, {})
    assert why_redo_record(output, load_config(), lambda _: 1) is None
    assert why_redo_record(output, load_config(), lambda _: 2) == "there are enough GPUs now"


def test_granted_gpus_that_do_not_work_are_retried_only_on_request(cell, output, monkeypatch):
    monkeypatch.setattr(device, "gpu_names", list)
    assert cell("cuda-pivot", gpus=2, slurm_mpi="pmi2", slurm_gpus=2).status == "too few GPUs"
    assert why_redo_record(output, load_config(), lambda _: 2) is None
    assert why_redo_record(output, load_config(retry=True), lambda _: 2)


def test_a_time_is_kept_when_the_gpus_go_but_not_when_the_setting_changes(output):
    Record("g", "original", "cuda-pivot", gpus=1).write(output)
    assert why_redo_record(output, load_config(retry=True), lambda _: 0) is None
    assert why_redo_record(output, load_config(eps=0.3), lambda _: 0) == "it was measured at eps 0.2, mu 5"


@pytest.mark.parametrize(("threads", "ranks"), [(3, 1), (2, 2), ("all", 3)])
def test_cores_are_never_oversubscribed(cell, output, threads, ranks):
    assert cell("cpu-pivot", threads=threads, ranks=ranks, cores=2).status == "too few cores"
    assert why_redo_record(output, load_config(), lambda _: 2 // ranks) is None
    assert why_redo_record(output, load_config(), lambda _: 3) == "there are enough cores now"


@pytest.mark.slow
def test_a_time_out_leaves_no_process_and_no_scratch_files(cell, tmp_path):
    note = tmp_path / "note"
    hang = f"Path({str(note)!r}).write_text(f'{{os.getpid()}} {{sys.argv[1]}}'); time.sleep(600)"
    record = cell(before=hang, timeout_s=15)
    assert (record.status, record.message) == ("timed out", "no result within 15 s")
    pid, scratch = note.read_text().split(" ", 1)
    assert not Path(scratch).exists()
    assert not psutil.pid_exists(int(pid)) or psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(("victim", "status"), [("getpid", "out of memory"), ("getppid", "killed")])
def test_a_kill_marks_the_cell(cell, victim, status):
    assert cell(before=f"os.kill(os.{victim}(), 9); sys.exit()").status == status


def test_with_attempts_left_a_lack_of_memory_fails_the_job(cell, tmp_path):
    with pytest.raises(OutOfMemoryError, match="retried with more memory"):
        cell(before="os.kill(os.getpid(), 9)", attempts=2)
    assert not list(tmp_path.glob("*.json"))
    assert cell(attempt=2, attempts=2).status == "ok"


def test_after_a_kill_only_the_last_attempt_does_not_run_again(cell, tmp_path):
    for attempt in (1, 2):
        with pytest.raises(OutOfMemoryError, match="retried with more memory"):
            cell(before="os.kill(os.getppid(), 9); sys.exit()", attempt=attempt, attempts=3)
    assert cell(attempt=3, attempts=3).status == "killed"
    assert not list(tmp_path.glob("*.killed"))


@pytest.mark.parametrize("fault", ["sys.exit(3)", "os.kill(os.getppid(), 15); sys.exit()"])
def test_a_crash_or_a_cancellation_leaves_no_record(cell, tmp_path, fault):
    with pytest.raises(ScancoreError, match="ppscan failed on g"):
        cell(before=fault)
    assert not list(tmp_path.glob("*.json"))


def test_a_setting_that_a_peer_lacks_marks_the_cell(cell):
    record = cell(eps="0.125")
    assert (record.status, record.message) == (
        "unavailable",
        "ppSCAN takes at most two decimals of eps, not 0.125",
    )
