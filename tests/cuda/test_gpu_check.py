"""gpu-check without a driver, and its verdicts."""

import multiprocessing
import os
from itertools import islice

import pytest
import yaml

from scancore.bench.gpu_check import graphs, targets
from scancore.bench.gpu_check.steps import GpuCheck
from scancore.bench.gpu_check.verification import Case, announced_runs, verify
from scancore.bench.record import EMULATED, FAILED, TIMED_OUT, UNTIMED, Record
from scancore.cuda.launcher import Launch
from scancore.graph.generators.spec import check_spec
from scancore.kernel.contract import Options
from scancore.support.errors import ScancoreError
from tests.support.cli import scancore
from tests.support.graphs import REPOSITORY, make_graph


def test_emulated_on_a_users_graph(tmp_path):
    (tmp_path / "a b.txt").write_text("1 2\n2 3\n1 3\n3 4\n")
    done = scancore("gpu-check", "a b.txt", "--emulate", "--kernel", "cuda-pivot", "-o", "out", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "29 of 29 runs agree" in done.stdout and done.stdout.count("NOT MEASURED") == 3
    records = [Record.read(path) for path in (tmp_path / "out").iterdir()]
    assert sorted(record.status for record in records) == [EMULATED] * 3 + [UNTIMED]
    assert {(record.dataset, record.triangles, len(record.samples)) for record in records} == {
        ("a b.txt", 1, 0)
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kernel", "cpu-pivot"], "not a CUDA kernel"),
        (["--target", "fast"], "unknown target"),
        (["--quick", "--target", "speed"], "times nothing"),
        (["absent.txt"], "no file absent.txt"),
        (["--gpus", "99"], "GPU"),
    ],
)
def test_mistakes_get_one_line(tmp_path, arguments, message):
    done = scancore("gpu-check", *arguments, cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


# What the processes of gpu-check find in place of three kernels' parts.
SABOTAGE = """
import os, signal, sys, time
if "--multiprocessing-fork" in sys.orig_argv:
    from scancore.cuda import baseline, bitmap, hybrid
    from scancore.cuda.language import device_function

    baseline.count_by_merging = device_function(lambda short, long: 0)
    type(bitmap.count).count_pass = lambda *_: os.kill(os.getpid(), signal.SIGSEGV)
    type(hybrid.count).count_pass = lambda *_: time.sleep(1000) if os.environ.get("HANG") else 1 / 0
"""
SABOTAGED = ["cuda-baseline-hybrid", "cuda-bitmap-warp-per-vertex", "cuda-hybrid-kernels"]


@pytest.fixture
def sabotaged(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(graphs, "SHORT_ROWS", (3, 5))
    monkeypatch.setattr(graphs, "LONG_ROWS", (0, 9))
    monkeypatch.setattr(graphs, "tiny", lambda tiny=graphs.tiny: tiny()._replace(orders=("random",)))


@pytest.mark.parametrize("target", [None, "speed"])
def test_a_kernel_that_is_wrong_or_faults_is_named_and_the_rest_go_on(sabotaged, tmp_path, capsys, target):
    check = GpuCheck(Options(emulate=True), [], [*SABOTAGED, "cuda-4-8"], target, False, 1, tmp_path / "out")
    with pytest.raises(ScancoreError, match=f"faults from {', '.join(SABOTAGED)}$"):
        check.run()
    printed = capsys.readouterr().out
    assert "WRONG" in printed and "crashed" in printed and "division by zero" in printed
    statuses = {record.variant: record.status for record in map(Record.read, (tmp_path / "out").iterdir())}
    failed = dict.fromkeys(SABOTAGED[1:], FAILED) if target else {}
    assert statuses == {"cpu-pivot": UNTIMED, "cuda-4-8": EMULATED, **failed}


def test_a_kernel_that_hangs_is_stopped(sabotaged, monkeypatch):
    monkeypatch.setenv("HANG", "1")
    case = Case.of("triangle", make_graph([(0, 1), (1, 2), (0, 2)]), 1)
    agreed, (failure,) = verify("cuda-hybrid-kernels", [case], Options(emulate=True), timeout_s=2)
    assert agreed == 0 and failure.startswith("FAULT") and failure.endswith("no result within 2 s")
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("kernel", ["cuda-baseline-hybrid", "cuda-bitmap-warp-per-vertex", "cuda-pivot"])
def test_forced_passes_are_really_several(monkeypatch, kernel):
    passes, account_for = [], Launch.account_for
    monkeypatch.setattr(
        Launch, "account_for", lambda run, *rest: (passes.append(run.passes), account_for(run, *rest))
    )
    runs = announced_runs(
        kernel, [Case.of("rows", graphs.with_rows_of(graphs.SHORT_ROWS), 1)], Options(emulate=True)
    )
    assert list(islice(runs, 4)) == ["rows, count, one pass", True, "rows, count, forced passes", True]
    assert passes[0] == 1 < passes[1]


def test_the_billion_edge_graph_is_the_catalogues():
    catalogue = yaml.safe_load((REPOSITORY / "src/scancore/datasets/published.yaml").read_text())
    assert check_spec(catalogue[graphs.BILLION]) == check_spec(graphs.BILLION_SPEC)


def timed(dataset, order, variant, seconds):
    return Record(dataset, order, variant, samples={"core_checking_s": [seconds]})


def contest(dataset, ours, best):
    theirs = [
        timed(dataset, "random", variant, best + rank) for rank, variant in enumerate(targets.PUBLISHED)
    ]
    return [timed(dataset, "random", targets.OURS, ours), *theirs]


def test_the_speed_target():
    assert targets.speed(contest("a", 1, 2) + contest("b", 1, 5)).met is True
    assert targets.speed(contest("a", 1, 2) + contest("b", 1, 4)).met is False
    assert targets.speed(contest("a", 1, 0.9) + contest("b", 1, 99)).met is False
    all_but_one = contest("a", 1, 9)[:-1]
    assert targets.speed(all_but_one).met is None
    skipped = Record("a", "random", targets.PUBLISHED[-1], status=TIMED_OUT, details={"at_least_s": 2.5})
    assert "MISSED: geometric mean 2.50x" in str(targets.speed([*all_but_one, skipped]))


def test_the_order_and_billion_targets():
    ranked = timed("a", "rev_deg", targets.OURS, 1)
    verdicts = [
        targets.order([ranked, timed("a", "random", targets.OURS, taken)]).met for taken in (1.3, 1.31)
    ]
    assert verdicts == [True, False] and targets.order([ranked]).met is None
    verdicts = [
        targets.billion([timed(graphs.BILLION, "original", targets.OURS, s)]).met for s in (1.0, 1.01)
    ]
    assert verdicts == [True, False] and targets.billion([ranked]).met is None
