"""A researcher's whole path: enter kernels, get verdicts, change one, compare, and hand the study on."""

import shutil
import subprocess
import zipfile

import pytest
import yaml

from tests.support.cli import scancore
from tests.support.graphs import REPOSITORY
from tests.support.workflow import TABLE, Workspace, announcing, figures, measured

pytestmark = pytest.mark.slow

KERNEL = """
def count(graph, options, rule):
    rows = [set(graph.neighbours[a:b].tolist()) for a, b in zip(graph.offsets, graph.offsets[1:])]
    return [len(row & rows[v]) + {error} for row in rows for v in sorted(row)]
"""
VERSION_1 = REPOSITORY / "tests/study/bench/record_version_1.json"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("study"))
    (workspace.path / "mine.py").write_text(KERNEL.format(error=0))
    kernels = {
        "broken": {"command": ["false"]},
        "slow": announcing(workspace, "slow", 400),
        "quick": announcing(workspace, "quick", 100),
        "trust-me": announcing(workspace, "trust-me", 0.000001, triangles=None),
        "silent": {"command": ["true"], "seconds": r"Time: (\d+)"},
        "mine": {"python": "mine.py:count"},
    }
    workspace.configure(kernels=kernels, variants=list(kernels), orders=["rev_deg"], rounds=3)
    status, workspace.said = workspace.attempt("all", "bundle")
    assert status == 0, workspace.said
    return workspace


@pytest.fixture
def copy(study, tmp_path):
    workspace = Workspace(tmp_path)
    shutil.copytree(study.path, workspace.path, dirs_exist_ok=True)
    return workspace


def test_a_run_says_little_and_keeps_the_log(study):
    assert len(study.said.splitlines()) <= 25
    assert "mine won on mine" in study.said
    assert "The report is results/report.html" in study.said
    assert "rule measure_cpu" in study.files("logs/snakemake.log")[0].read_text()


def test_what_fails_marks_its_own_cell(study):
    rows = {row["variant"]: row for row in study.rows()}
    assert {name for name, row in rows.items() if row["status"] != "ok"} == {"broken", "silent"}
    assert rows["broken"]["message"] == "false ended with status 1"
    assert rows["silent"]["message"].startswith("it printed no time")
    assert (rows["quick"]["core_checking_s"], rows["quick"]["rounds"]) == ("100", "3")


def test_verdicts_are_against_the_first_variant_with_a_time(study):
    rows = {row["variant"]: row for row in study.rows("results/comparisons.csv")}
    assert {name: (row["baseline"], row["verdict"]) for name, row in rows.items()} == {
        "quick": ("slow", "faster"),
        "mine": ("slow", "faster"),
        "trust-me": ("slow", "undecided"),
    }
    assert float(rows["quick"]["low"]) < float(rows["quick"]["speedup"]) == 4 < float(rows["quick"]["high"])


def test_cells_take_turns_in_a_changing_order(study):
    turns = (study.path / "turns").read_text().split()[::2]  # a warm-up and a repeat in each round
    rounds = [turns[start : start + 3] for start in (0, 3, 6)]
    assert all(sorted(one) == ["quick", "slow", "trust-me"] for one in rounds)
    assert rounds[0] != rounds[1] != rounds[2]


def test_retry_takes_only_the_cells_without_a_time_and_their_baseline(study):
    assert measured(study.run("-n", "--config", "retry=true")) == {
        "broken",
        "silent",
        "slow",
    }


def test_an_edit_reruns_its_cells_and_the_baselines_and_compare_sees_the_loss(study, copy):
    announcing(copy, "quick", 200)
    with (copy.path / "mine.py").open("a") as source:
        source.write("# only a comment\n")
    assert measured(copy.run(TABLE)) == {"quick", "slow"}
    worse = scancore("compare", study.path / "results", copy.path / "results")
    better = scancore("compare", copy.path / "results", study.path / "results/bundle.zip")
    assert (worse.returncode, better.returncode) == (1, 0)
    assert worse.stdout.startswith("This compares two runs") and "quick (self-reported)" in worse.stdout
    assert worse.stdout.splitlines()[-1] == "4 cells: 3 undecided, 1 slower."
    assert scancore("compare", study.path / "results", "nowhere").returncode == 2


def test_a_wrong_answer_fails_the_run_with_an_edge_and_both_counts(copy):
    (copy.path / "mine.py").write_text(KERNEL.format(error=1000))
    status, said = copy.attempt()
    assert status == 1
    assert "scancore: mine is wrong on mine (rev_deg): for the edge (" in said
    given, right = said.partition("it counts ")[2].splitlines()[0].split(" common neighbours, and there are ")
    assert int(given) == int(right) + 1000
    assert len(said.splitlines()) <= 15
    assert {row["variant"]: row["status"] for row in copy.rows()}["mine"] == "wrong"
    assert "quick (self-reported) 4.00" in copy.files("tables/summary.md")[0].read_text()
    assert "A wrong answer came from mine" in copy.files("report.html")[0].read_text()
    for target in ("all", TABLE):  # until it is mended, whatever is asked for
        status, said = copy.attempt(target)
        assert status == 1 and "mine is wrong on mine" in said
    assert copy.attempt("prepare")[0] == 0


def test_settings_live_side_by_side_until_the_code_changes(copy):
    only = ["variants=[quick]", "rounds=1"]
    copy.run("--config", "eps=0.5", *only, "--", "results/plots/eps.pdf")
    assert sorted((row["eps"], row["rounds"]) for row in copy.rows()) == [("0.2", "3"), ("0.5", "1")]
    announcing(copy, "quick", 50)
    copy.run(TABLE, "--config", "eps=0.5", *only)
    assert [row["eps"] for row in copy.rows()] == ["0.5"]


def test_an_entry_that_gives_a_total_is_ranked_only_under_triangles(copy):
    """`quick` was timed at core checking before, and that time must not stand."""
    (copy.path / "total.py").write_text(f"def count(*_): return {figures(copy.edges)[1]}")
    kernels = {"quick": announcing(copy, "quick", 100, tasks=None), "total": {"python": "total.py:count"}}
    copy.configure(
        kernels=kernels, variants=list(kernels), orders=["rev_deg"], tasks=["core-checking", "triangles"]
    )
    copy.run(TABLE)
    assert {(row["variant"], row["task"]): row["status"] for row in copy.rows()} == {
        (name, task): status
        for name in kernels
        for task, status in [("core-checking", "unavailable"), ("triangles", "ok")]
    }
    assert copy.answers() == {(*figures(copy.edges)[:2], "")}


def test_a_bundle_rebuilds_the_same_tables_without_graphs(study, tmp_path):
    with zipfile.ZipFile(study.path / "results/bundle.zip") as bundle:
        bundle.extractall(tmp_path / "theirs")
    theirs = tmp_path / "theirs"
    assert (theirs / "mine.py").read_text() == KERNEL.format(error=0)
    assert yaml.safe_load((theirs / "config.yaml").read_text())["gpus"] == [1]
    checksum = subprocess.check_output(["sha256sum", study.path / "g.txt"], text=True).split()[0]
    assert checksum in (theirs / "checksums.yaml").read_text()

    assert scancore("report", ".", "-o", "rebuilt", cwd=theirs).returncode == 0
    by_workflow = Workspace(tmp_path, datasets=[], records=[str(theirs / "records")])
    by_workflow.run("tables")
    for path in [*study.files("tables/*"), *study.files("*.csv")]:
        for folder in (theirs / "rebuilt", by_workflow.path / "results"):
            assert (folder / path.relative_to(study.path / "results")).read_bytes() == path.read_bytes()


def test_a_results_folder_of_the_first_release_stays_in_the_report(tmp_path):
    workspace = Workspace(tmp_path, orders=["rev_deg"])
    old = workspace.path / "results/records/mine/original/cpu-pivot.gpus_0.static.threads_all.ranks_1.json"
    old.parent.mkdir(parents=True)
    shutil.copy(VERSION_1, old)
    workspace.run(TABLE)
    assert [row["edges"] for row in workspace.rows()] == [figures(workspace.edges)[0], "16"]
    assert old.read_bytes() == VERSION_1.read_bytes()


def test_the_examples_run(tmp_path):
    workspace = Workspace(tmp_path)
    shutil.copytree(
        REPOSITORY / "examples", workspace.path, dirs_exist_ok=True, ignore=lambda *_: ["results"]
    )
    workspace.run(TABLE, "--config", "rounds=1", "datasets=[ba/n20000]")
    rows = {row["variant"]: row for row in workspace.rows()}
    assert rows["my-c"]["digest"] == rows["my-numba"]["digest"] == rows["cpu-pivot"]["digest"] != ""
    assert rows["my-cuda"]["status"] in ("ok", "too few GPUs")


def test_users_gpu_kernels_are_checked_on_an_emulated_dataset_and_none_is_left_out_in_silence(tmp_path):
    workspace, example = Workspace(tmp_path), (REPOSITORY / "examples/cuda_kernel.py").read_text()
    (workspace.path / "right.py").write_text(example)
    (workspace.path / "doubled.py").write_text(
        example.replace("counts[slot] = common", "counts[slot] = 2 * common")
    )
    kernels = {
        "right": {
            "python": "right.py:count",
            "gpu": True,
            "tasks": ["count"],
            "params": {"block": [32, 2048]},
        },
        "doubled": {"python": "doubled.py:count", "gpu": True},
        "tuned": {"variant": "cuda-pivot", "params": {"warp_degree": [8, 32]}},
        "built": {"command": ["true"], "build": ["touch", "was built"], "gpu": True},
        "no-compiler": {"command": ["true"], "build": ["absent-nvcc"], "gpu": True},
    }
    workspace.configure(kernels=kernels, variants=list(kernels), emulated=["mine"])
    status, said = workspace.attempt(TABLE)
    assert status == 1 and "doubled is wrong on mine" in said and (workspace.path / "was built").exists()
    rows = {row["variant"]: row for row in workspace.rows()}
    assert {name: row["status"] for name, row in rows.items()} == {
        "cpu-pivot": "untimed",
        "right-block_32": "emulated",
        "right-block_2048": "failed",
        "doubled": "wrong",
        "tuned-warp_degree_8": "unavailable",
        "tuned-warp_degree_32": "emulated",
        "built": "unavailable",
        "no-compiler": "unavailable",
    }
    assert rows["right-block_2048"]["message"].startswith("right.py, line ")
    assert (
        "cannot be emulated" in rows["built"]["message"] and "not installed" in rows["no-compiler"]["message"]
    )
    assert not any(row["core_checking_s"] or row["kernels_s"] for row in rows.values())
