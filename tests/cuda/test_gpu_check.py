"""gpu-check without a driver, and its verdicts."""

import multiprocessing
import os
import subprocess
import sys
import tarfile
from itertools import islice
from multiprocessing.connection import Connection

import numpy as np
import pytest
import yaml

from scancore.cuda.device import whole_cause
from scancore.cuda.pool import Pool
from scancore.graph.generators.spec import check_spec
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.scan.auto import cluster_pruned
from scancore.scan.registry import KERNELS
from scancore.study.bench.gpu_check import GpuCheck, chosen_variants, graphs, targets
from scancore.study.bench.gpu_check.targets import BITMAP, OURS, PUBLISHED, Cell, Matrix
from scancore.study.bench.gpu_check.verification import Case, announced_runs, verify
from scancore.study.bench.record import EMULATED, FAILED, TIMED_OUT, UNTIMED, WRONG, Record
from scancore.support.errors import ScancoreError
from tests.support.cli import scancore
from tests.support.gpu import PATIENCE_S
from tests.support.graphs import REPOSITORY, make_graph


def test_emulated_on_a_users_graph(tmp_path):
    (tmp_path / "a b.txt").write_text("1 2\n2 3\n1 3\n3 4\n")
    options = ["--emulate", "--kernel", "cuda-pivot", "--timeout", str(PATIENCE_S), "-o", "out"]
    done = scancore("gpu-check", "a b.txt", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "29 of 29 runs agree" in done.stdout and done.stdout.count("NOT MEASURED") == 5
    records = [Record.read(path) for path in (tmp_path / "out").iterdir()]
    assert sorted(record.status for record in records) == [EMULATED] * 3 + [UNTIMED]
    assert {(record.dataset, record.triangles, len(record.samples)) for record in records} == {
        ("a b.txt", 1, 0)
    }


def test_resume_measures_only_what_is_missing_or_stale(tmp_path):
    def from_before(*arguments):
        options = ["--emulate", "--target", "order", "-o", "out", "--resume", *arguments]
        done = scancore("gpu-check", "g.txt", *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return sorted(line.split()[1] for line in done.stdout.splitlines() if "from before" in line)

    def edit(order, **changes):
        path = tmp_path / f"out/g.txt.{order}.cuda-pivot.1.static.json"
        Record(**vars(Record.read(path)) | changes).write(path)

    (tmp_path / "g.txt").write_text("1 2\n2 3\n1 3\n3 4\n")
    assert from_before() == []
    edit("random", source="older code")
    edit("original", status=FAILED)
    assert from_before() == ["rev_deg"]
    (tmp_path / "g.txt").write_text("1 2\n2 3\n1 3\n3 4\n4 1\n")
    assert from_before() == []
    edit("rev_deg", hardware={"cpu": "another"})
    done = scancore(
        "gpu-check", "g.txt", "--emulate", "--target", "order", "-o", "out", "--resume", cwd=tmp_path
    )
    assert done.returncode == 1 and "another kind of machine" in done.stderr


@pytest.mark.parametrize(("options", "status"), [("--emulate --kernel cuda-4-8", 0), ("--gpus 99", 2)])
def test_make_leaves_one_archive_whatever_the_outcome(tmp_path, options, status):
    variables = [
        f"PYTHON={sys.executable}",
        f"RECORDS={tmp_path}/first run",
        f"OPTIONS=--target order {options}",
    ]
    done = subprocess.run(["make", "gpu-check", *variables], cwd=REPOSITORY, capture_output=True, check=False)
    assert done.returncode == status, done.stdout
    with tarfile.open(tmp_path / "first run.tar.gz") as archive:
        names = archive.getnames()
    assert "./gpu-check.log" in names and ("./tiny.random.cuda-4-8.1.static.json" in names) == (status == 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kernel", "cpu-pivot"], "not a CUDA kernel"),
        (["--target", "fast"], "unknown target"),
        (["--quick", "--target", "speed"], "times nothing"),
        (["absent.txt"], "no file absent.txt"),
        (["--gpus", "99"], "GPU"),
        (["--kernel", "absent.py:count"], "there is no file"),
        (["--param", "tiles=2"], "has no parameter tiles; it has tile, chunk"),
        (["--param", "tile=0"], "a whole number from 1"),
        (["--param", "tile"], "is not NAME=VALUE"),
        (
            [f"--param={name}={','.join(map(str, range(1, 33)))}" for name in ("tile", "chunk")],
            "1,024 combinations",
        ),
    ],
)
def test_mistakes_get_one_line(tmp_path, arguments, message):
    done = scancore("gpu-check", *arguments, cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


# What the processes of gpu-check find in place of three kernels' parts.
SABOTAGE = """
import os, signal, sys
if "--multiprocessing-fork" in sys.orig_argv:
    from scancore.cuda.published import baseline
    from scancore.cuda.published import bitmap
    from scancore.cuda.published import merging
    from scancore.cuda.language import device_function

    baseline.count_by_merging = device_function(lambda short, long: 0)
    type(bitmap.count).count_pass = lambda *_: os.kill(os.getpid(), signal.SIGSEGV)

    def hang(*_):
        os.mkdir(os.environ["HANG"])
        signal.pause()

    type(merging.count_hybrid).count_pass = hang if "HANG" in os.environ else lambda *_: 1 / 0
"""
SABOTAGED = ["cuda-baseline-hybrid", "cuda-bitmap-warp-per-vertex", "cuda-hybrid-kernels"]


@pytest.fixture
def sabotaged(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(graphs, "SHORT_ROWS", (3, 5))
    monkeypatch.setattr(graphs, "LONG_ROWS", (0, 9))
    suite = graphs.Suite([graphs.tiny()._replace(orders=("random",))], [], [])
    monkeypatch.setattr(graphs, "tiny_suite", lambda: suite)


@pytest.mark.parametrize("target", [None, "speed"])
def test_a_kernel_that_is_wrong_or_faults_is_named_and_the_rest_go_on(sabotaged, tmp_path, capsys, target):
    check = GpuCheck(
        Options(emulate=True),
        [],
        chosen_variants([*SABOTAGED, "cuda-4-8"], {}),
        target,
        False,
        1,
        tmp_path / "out",
        PATIENCE_S,
    )
    with pytest.raises(ScancoreError, match="faults from ") as error:
        check.run()
    assert set(str(error.value).partition("from ")[2].split(", ")) == set(SABOTAGED)
    printed = capsys.readouterr().out
    assert "WRONG" in printed.upper() and "crashed" in printed and "division by zero" in printed
    statuses = {record.variant: record.status for record in map(Record.read, (tmp_path / "out").iterdir())}
    failed = dict(zip(SABOTAGED, [WRONG, FAILED, FAILED], strict=True)) if target else {}
    assert statuses == {"cpu-pivot": UNTIMED, "cuda-4-8": EMULATED, **failed}


@pytest.fixture
def hanging(sabotaged, monkeypatch, tmp_path):
    """A wait runs out when the kernel has begun to hang, and no sooner, however slowly a process starts."""
    sign, poll = tmp_path / "hangs", Connection.poll

    def wait(pipe, seconds):
        while not sign.exists():
            if poll(pipe, 0.05):
                return True
        return poll(pipe)

    monkeypatch.setenv("HANG", str(sign))
    monkeypatch.setattr(Connection, "poll", wait)


def test_a_kernel_that_hangs_is_stopped(hanging):
    case = Case("triangle", make_graph([(0, 1), (1, 2), (0, 2)]), 1)
    agreed, (failure,) = verify(KERNELS["cuda-hybrid-kernels"], [case], Options(emulate=True), timeout_s=2)
    assert agreed == 0 and failure == "FAULT: triangle, count, one pass: no result within 2 s"
    assert not multiprocessing.active_children()


def test_the_end_of_the_time_stops_a_cell_and_blames_no_kernel(hanging, tmp_path, capsys):
    GpuCheck(
        Options(emulate=True),
        [],
        chosen_variants(["cuda-hybrid-kernels"], {}),
        "speed",
        False,
        1,
        tmp_path,
        minutes=0.1,
    ).run()
    printed = capsys.readouterr().out
    assert "minutes are up" in printed and "missing 7 of 7 cells" in printed
    assert not list(tmp_path.glob("*cuda*")) and not multiprocessing.active_children()


def test_an_error_keeps_every_line_and_every_cause():
    error = RuntimeError("Failed in cuda mode pipeline\nUnknown attribute 'popcount'")
    error.__cause__ = OSError("libnvvm.so is missing")
    assert whole_cause(error) == f"{error}\nCaused by: libnvvm.so is missing"


@pytest.mark.parametrize("kernel", ["cuda-baseline-hybrid", "cuda-bitmap-warp-per-vertex", "cuda-pivot"])
def test_forced_passes_are_really_several(monkeypatch, kernel):
    passes, account = [], Pool.account

    def noted(pool, answer, its_passes):
        passes.append(its_passes)
        return account(pool, answer, its_passes)

    monkeypatch.setattr(Pool, "account", noted)
    runs = announced_runs(
        KERNELS[kernel], [Case("rows", graphs.with_rows_of(graphs.SHORT_ROWS), 1)], Options(emulate=True)
    )
    assert list(islice(runs, 4)) == ["rows, count, one pass", True, "rows, count, forced passes", True]
    assert passes[0] == 1 < passes[1]


def test_the_billion_edge_graph_is_the_catalogues():
    catalogue = yaml.safe_load((REPOSITORY / "src/scancore/study/datasets/published.yaml").read_text())
    assert check_spec(catalogue[graphs.BILLION]) == check_spec(graphs.BILLION_SPEC)


def test_the_graph_for_clustering_has_cores_borders_and_hubs_on_any_number_of_threads():
    graph = graphs.in_groups(20_000, 1)
    found = cluster_pruned(graph, CoreRule.parse("0.2", 5), 1)
    assert found.clusters > 200 and np.bincount(found.roles)[:3].min() > 200
    assert graphs.in_groups(20_000, 3).notes["fingerprint"] == graph.notes["fingerprint"]


MATRIX = Matrix(graphs.suite(1), gpus=1, cards=4)
SPEED_CELLS = MATRIX.cells(targets.SPEED)


def test_the_most_telling_cells_come_first():
    turns = MATRIX.most_telling_first(None, [])
    assert len(set(turns)) == len(turns) == 42 + 2 + 3
    assert [(cell.order, cell.variant) for cell in turns[:6]] == [("rev_deg", OURS), ("rev_deg", BITMAP)] * 3
    assert [(cell.dataset.name, cell.gpus) for cell in turns[6:8]] == [
        (graphs.BILLION, 1),
        (graphs.BILLION, 4),
    ]
    assert not {cell.variant for cell in turns[-24:]} & {OURS, *targets.LEADING}


def timed(whole, kernels=1.0, counting=1.0, **fields):
    samples = {"core_checking_s": [whole], "kernels_s": [kernels], "counting_s": [counting]}
    return Record("", "", "", samples=samples, **fields)


def contests(whole, kernels):
    """Ours takes 1 s by both clocks. The bitmap port takes as long as given, and the others longer."""
    others = {OURS: timed(1), BITMAP: timed(whole, kernels)}
    return {cell: others.get(cell.variant, timed(99, 99)) for cell in SPEED_CELLS}


def states(purpose, records):
    return [verdict.state for verdict in targets.verdicts(purpose, MATRIX.cells(purpose), records)]


def speed_lines(records):
    return [verdict.line for verdict in targets.verdicts(targets.SPEED, SPEED_CELLS, records)]


def test_the_speed_target_holds_for_each_clock():
    assert states(targets.SPEED, contests(3.01, 3.01)) == ["MET", "MET"]
    assert states(targets.SPEED, contests(10, 1.5)) == ["MET", "MISSED"]
    assert states(targets.SPEED, contests(2.9, 4)) == ["MISSED", "MET"]
    assert states(targets.SPEED, contests(50, 50) | {SPEED_CELLS[1]: timed(0.9, 0.9)}) == ["MISSED"] * 2


def test_finished_cells_are_judged_and_missing_ones_counted():
    records = contests(4, 2)
    del records[SPEED_CELLS[-1]]
    whole, alone = speed_lines(records)
    assert "whole task: MET SO FAR: geometric mean 4.00x" in whole and "missing 1 of 42 cells" in whole
    assert "kernels alone: MISSED SO FAR: geometric mean 2.00x" in alone
    only_ours = {cell: record for cell, record in records.items() if cell.variant == OURS}
    assert states(targets.SPEED, only_ours) == ["NOT MEASURED"] * 2


def test_a_port_that_was_stopped_bounds_only_the_whole_task():
    stopped = Record("", "", PUBLISHED[-1], status=TIMED_OUT, details={"at_least_s": 2.5})
    records = contests(9, 4) | {cell: stopped for cell in SPEED_CELLS if cell.variant == PUBLISHED[-1]}
    whole, alone = speed_lines(records)
    assert "MISSED: geometric mean 2.50x" in whole and "MET: geometric mean 4.00x" in alone


def test_the_lead_is_also_given_with_each_side_in_its_better_order():
    shuffled = {cell: timed(8) for cell in SPEED_CELLS if (cell.order, cell.variant) == ("random", BITMAP)}
    whole, _ = speed_lines(contests(2, 1) | shuffled)
    assert "geometric mean 4.00x, least 2.00x, 2.00x with each in its better order" in whole


def test_a_mocks_times_meet_no_target():
    records = contests(9, 9) | {SPEED_CELLS[0]: timed(1, status=EMULATED)}
    assert states(targets.SPEED, records) == ["NOT MEASURED"] * 2


@pytest.mark.parametrize(("excess", "state"), [(1, "MET"), (1.01, "MISSED")])
def test_the_order_billion_and_scaling_targets(excess, state):
    orders = {
        cell: timed(1.3 * excess if cell.order == "random" else 1) for cell in MATRIX.cells(targets.ORDER)
    }
    one, four = (Cell(MATRIX.suite.billion[0], "original", OURS, gpus) for gpus in (1, 4))
    records = orders | {one: timed(excess, counting=3.2), four: timed(0.1, counting=excess)}
    purposes = (targets.ORDER, targets.BILLION, targets.SCALING)
    assert [states(purpose, records) for purpose in purposes] == [[state]] * 3
    assert [states(purpose, {four: timed(0.1)}) for purpose in purposes] == [["NOT MEASURED"]] * 3
