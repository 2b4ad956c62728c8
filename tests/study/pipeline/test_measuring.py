"""A cell that cannot have a time gets a status, and the reason to measure it again is seen."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from scancore.cuda import discovery
from scancore.graph import store
from scancore.kernel.variant import Command
from scancore.study.bench.job import Job
from scancore.study.bench.record import Record
from scancore.study.bench.variants import VARIANTS
from scancore.study.pipeline.cells import Cell, Setting
from scancore.study.pipeline.measuring import Limits, measure
from scancore.study.pipeline.wanted_files import _read_round
from scancore.support.errors import OutOfMemoryError, ScancoreError
from tests.support.cli import scancore
from tests.support.graphs import make_graph
from tests.support.workflow import pretend_ppscan, some_edges, variant_of


def flaw_of_record(path, retry, available):
    schedule = SimpleNamespace(
        config=SimpleNamespace(retry=retry), available=lambda _, resource: available(resource)
    )
    return _read_round(schedule, None, path)[1]


@pytest.fixture
def output(tmp_path):
    return str(tmp_path / "record.json")


@pytest.fixture
def cell(tmp_path, output):
    store.save(make_graph(some_edges()), tmp_path / "g.csr")

    def run(variant="ppscan", gpus=0, threads="all", ranks=1, eps="0.2", before="", cores=1, **allowed):
        if isinstance(variant, str):
            variant = replace(VARIANTS[variant], command=Command([pretend_ppscan(tmp_path, before)]))
        cell = Cell("g", "original", variant.name, gpus, "static", threads, ranks, str(Setting(eps=eps)))
        job = Job(cell.record(cores // ranks), variant, str(tmp_path / "g.csr"), output, repeats=1)
        measure(job, cores, Limits(**allowed)).write(output)
        return Record.read(output)

    return run


def test_too_few_gpus_until_enough_appear(cell, output, monkeypatch):
    monkeypatch.setattr(discovery, "gpu_names", lambda: ["card"])
    record = cell("cuda-pivot", gpus=2)
    assert (record.status, record.gpus, record.samples) == ("too few GPUs", 2, {})
    assert flaw_of_record(output, False, lambda _: 1) is None
    assert flaw_of_record(output, False, lambda _: 2) == "there are enough GPUs now"


def test_granted_gpus_that_do_not_work_are_retried_only_on_request(cell, output, monkeypatch):
    monkeypatch.setattr(discovery, "gpu_names", list)
    assert cell("cuda-pivot", gpus=2, slurm_mpi="pmi2", slurm_gpus=2).status == "too few GPUs"
    assert flaw_of_record(output, False, lambda _: 2) is None
    assert flaw_of_record(output, True, lambda _: 2)


def test_a_time_is_never_retried(output):
    Record("g", "original", "cuda-pivot", gpus=1).write(output)
    assert flaw_of_record(output, True, lambda _: 0) is None


def test_a_variant_is_held_to_the_threads_that_its_cell_names(cell):
    held = "assert (len(os.sched_getaffinity(0)), os.environ['OMP_NUM_THREADS']) == (1, '1')"
    assert cell(threads=1, cores=2, before=held).status == "ok"


def test_a_cell_that_failed_is_not_run_in_later_rounds(cell, output, tmp_path):
    first = cell(before="sys.exit(3)")
    scancore("step", "measure", tmp_path / "g.csr", "--after", output, "-o", tmp_path / "second")
    assert Record.read(tmp_path / "second") == first


@pytest.mark.parametrize(("threads", "ranks"), [(3, 1), (2, 2), ("all", 3)])
def test_cores_are_never_oversubscribed(cell, output, threads, ranks):
    assert cell("cpu-pivot", threads=threads, ranks=ranks, cores=2).status == "too few cores"
    assert flaw_of_record(output, False, lambda _: 2 // ranks) is None
    assert flaw_of_record(output, False, lambda _: 3) == "there are enough cores now"


@pytest.mark.slow
def test_a_time_out_leaves_no_process_and_no_scratch_files(cell, tmp_path):
    note = tmp_path / "note"
    hang = f"Path({str(note)!r}).write_text(f'{{os.getpid()}} {{sys.argv[1]}}'); time.sleep(600)"
    record = cell(before=hang, timeout_s=8)
    assert (record.status, record.message) == ("timed out", "no result within 8 s")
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


@pytest.mark.parametrize("victim", ["getpid", "getppid"])
def test_a_cancellation_leaves_no_record(cell, tmp_path, victim):
    with pytest.raises(ScancoreError, match="ppscan failed on g"):
        cell(before=f"os.kill(os.{victim}(), 15); sys.exit()")
    assert not list(tmp_path.glob("*.json"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("import ctypes; ctypes.string_at(0)", "it crashed (Segmentation fault)"),
        ("raise SystemExit", "it ended with status 0"),
        ("return None", "it returned NoneType where an array of counts is expected"),
        ("def", "SyntaxError"),
    ],
)
def test_a_users_function_that_crashes_marks_its_cell(cell, tmp_path, body, message):
    (tmp_path / "k.py").write_text(f"def count(*_):\n    {body}\n")
    record = cell(variant_of("mine", {"python": f"{tmp_path}/k.py:count"}))
    assert record.status == "failed"
    assert message in record.message


def test_a_crash_of_our_own_kernel_fails_the_job(cell):
    with pytest.raises(ScancoreError, match="cpu-merge failed on g"):
        cell(replace(VARIANTS["cpu-merge"], source="math:sqrt"))


def test_what_a_program_leaves_running_is_ended(cell, tmp_path):
    note = tmp_path / "note"
    orphan = "subprocess.Popen(['sleep', '600'], start_new_session=True).pid"
    assert cell(before=f"import subprocess; Path({str(note)!r}).write_text(str({orphan}))").status == "ok"
    pid = int(note.read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_setting_that_a_peer_lacks_marks_the_cell(cell):
    record = cell(eps="0.125")
    assert (record.status, record.message) == (
        "unavailable",
        "ppSCAN takes at most two decimals of eps, not 0.125",
    )
