"""What is made again, and why: with Snakemake's notes, and in a copy of the results that has none."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from scancore.study.bench.record import Record
from tests.support import forked
from tests.support.cli import scancore
from tests.support.graphs import REPOSITORY
from tests.support.server import serving
from tests.support.workflow import SMALL, TABLE, Workspace, edge_list, figures, measured, outputs, some_edges

pytestmark = pytest.mark.slow

RMAT = {"generator": "rmat", "scale": 5, "edge_factor": 8}
SETTINGS = {
    "catalogue": {"mine": {"path": "g.txt"}, "made": RMAT},
    "datasets": ["mine", "made"],
    "variants": ["cpu-merge", "cpu-pivot"],
    "orders": ["rev_deg"],
}
LARGER = "catalogue={made: {scale: 8}}"
TARGETS = ("all", "clusters")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("template"), **SETTINGS)
    workspace.run(*TARGETS)
    return workspace.path


@pytest.fixture
def finished(template, tmp_path):
    workspace = Workspace(tmp_path)
    shutil.copytree(template, workspace.path, dirs_exist_ok=True)
    return workspace


@pytest.fixture
def without_notes(finished):
    shutil.rmtree(finished.path / ".snakemake")
    return finished


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the source, which the test's runs use."""
    for name in ("src", "workflow", "profiles"):
        shutil.copytree(
            REPOSITORY / name, tmp_path / "checkout" / name, ignore=shutil.ignore_patterns("__py*")
        )
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(REPOSITORY / name, tmp_path / "checkout")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "checkout/src"))
    return tmp_path / "checkout/src/scancore"


def planned(workspace, *arguments):
    """The graphs, rounds and clusterings of a dry run, by short names."""
    paths = [path.split("/") for path in workspace.run("-n", *TARGETS, *arguments)]
    named = {
        "graphs": lambda path: path[3],
        "rounds": lambda path: path[4].split(".")[0],
        "clusters": lambda _: "clusters",
    }
    return {f"{path[2]} {named[path[1]](path)}" for path in paths if path[1] in named}


def everything_of(dataset):
    return {
        f"{dataset} {name}" for name in ("original.csr", "rev_deg.csr", "cpu-merge", "cpu-pivot", "clusters")
    }


def test_a_dry_run_of_a_change_leaves_all_up_to_date(finished):
    assert planned(finished, "--config", LARGER) == everything_of("made")
    assert finished.run(*TARGETS) == set()


def test_a_changed_entry_gives_the_new_graph_once(finished):
    finished.run(TABLE, "--config", LARGER)
    assert {row["vertices"] for row in finished.rows() if row["dataset"] == "made"} == {"256"}
    assert finished.run(TABLE, "--config", LARGER) == set()


def test_a_copy_measures_nothing_again(without_notes):
    assert planned(without_notes) == set()


@pytest.mark.parametrize(
    ("change", "refused", "field", "value"),
    [
        (LARGER, "graphs/made/original.csr", "vertices", "256"),
        ("repeats=2", "/1.round and 3 more", "repeats", "2"),
    ],
)
def test_without_notes_other_settings_are_refused_with_the_command_that_mends_it(
    without_notes, change, refused, field, value
):
    status, said = without_notes.attempt(TABLE, "--config", change)
    assert status == 1 and f"{refused} " in said and len(said.splitlines()) == 1
    without_notes.run(TABLE, "--config", change, *shlex.split(said.partition("run: scancore run ")[2]))
    assert {row[field] for row in without_notes.rows() if row["dataset"] == "made"} == {value}


def test_without_notes_a_clustering_refuses_a_graph_whose_file_has_changed(without_notes):
    (without_notes.path / "g.txt").write_text(edge_list(some_edges(seed=1)))
    status, said = without_notes.attempt("clusters")
    assert status == 1 and said.endswith("--forcerun results/graphs/mine/original.csr\n")


def test_without_notes_the_tables_follow_a_new_baseline(without_notes):
    assert measured(without_notes.run(TABLE, "--config", "baseline=cpu-pivot")) == set()
    assert {row["baseline"] for row in without_notes.rows("results/comparisons.csv")} == {"cpu-pivot"}


def test_touch_accepts_a_harmless_edit_for_good(finished, package):
    with (package / "cpu/merge.py").open("a") as source:
        source.write("EDITED = 1\n")
    assert measured(finished.run("-n")) == {"cpu-merge", "cpu-pivot"}
    times = [record.samples for record in finished.records()]
    finished.run("--touch")
    assert finished.run("-n") == set()
    shutil.rmtree(finished.path / ".snakemake")
    assert measured(finished.run(TABLE)) == set()
    assert [record.samples for record in finished.records()] == times


def test_an_edited_rule_runs_again(finished, package):
    rules = package.parents[1] / "workflow/rules/scan.smk"
    rules.write_text(rules.read_text().replace("scancore cluster ", "scancore cluster --kernel cpu-pruned "))
    assert planned(finished) == {"made clusters", "mine clusters"}


def test_one_dataset_is_measured_again_and_its_old_times_are_kept(finished):
    before = [record for record in finished.records() if record.dataset == "mine"]
    said = finished.plain_snakemake(
        "--cores", "2", "results/datasets/mine.csv", "-R", "measure_cpu", "measure_gpu"
    )
    assert measured(outputs(said)) == {"cpu-merge", "cpu-pivot"} and all(
        "/mine" in path for path in outputs(said)
    )
    assert [row["dataset"] for row in finished.rows("results/datasets/mine.csv")] == ["mine"] * 2
    assert [Record.read(path) for path in finished.files("replaced/*/mine/*/*.json")] == before
    compared = scancore("compare", "results", cwd=finished.path)
    assert compared.stdout.splitlines()[-1] == "2 cells: 2 undecided."
    assert {path.split("/")[1] for path in finished.run("-n")} >= {"timings.csv", "tables"} and not planned(
        finished
    )


def test_a_printed_command_can_be_typed_by_hand(finished):
    said = finished.attempt("-n", "-p", "--forcerun", "results/graphs/made/original.csr", "--", TABLE)[1]
    commands = re.findall(r"^Shell command: (.*)", said, re.MULTILINE)
    assert len(commands) == 7 and all(command.startswith("scancore ") for command in commands)
    shutil.rmtree(finished.path / "results/graphs/made")
    (finished.path / "results/graphs/made").mkdir()
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", "\n".join(commands)], cwd=finished.path, env=environment, check=True)
    assert [row["status"] for row in finished.rows()] == ["ok"] * 4 and finished.files(
        "replaced/by-hand/made"
    )


def test_a_file_from_the_future_is_named(finished):
    os.utime(finished.path / "results/graphs/made/original.csr", (time.time() + 600,) * 2)
    status, said = finished.attempt()
    assert status == 1 and "made/original.csr is dated in the future" in said


def test_graphs_that_were_deleted_are_made_only_once_they_are_out_of_date(finished):
    shutil.rmtree(finished.path / "results/graphs")
    assert planned(finished) == set()
    (finished.path / "g.txt").write_text(edge_list(some_edges(seed=1)))
    assert planned(finished) >= everything_of("mine") - {"mine clusters"}


@pytest.mark.parametrize(
    ("file", "old", "new", "again"),
    [
        ("cpu/merge.py", "import numpy as np", "import numpy as np; EDITED = 1", {"cpu-merge"}),
        ("scan/roles.py", "import numpy as np", "import numpy as np; EDITED = 1", {"clusters"}),
        ("graph/generators/random_arcs.py", "import numpy as np", "import numpy as np; EDITED = 1", set()),
        (
            "study/datasets/catalogue.py",
            '"rev_deg": 1',
            '"rev_deg": 2',
            {"rev_deg.csr", "cpu-merge", "cpu-pivot"},
        ),
    ],
)
def test_an_edit_makes_again_what_depends_on_it(finished, package, file, old, new, again):
    text = (package / file).read_text()
    assert old in text
    (package / file).write_text(text.replace(old, new))
    found = {name for name in planned(finished, "--config", "together=none") if name.startswith("mine")}
    # A clustering is quick to make, and follows all of the library that it could run.
    assert found - {"mine clusters"} == {f"mine {name}" for name in again - {"clusters"}}
    assert "mine clusters" in found or "clusters" not in again


def test_a_new_version_of_the_readers_concerns_only_graphs_that_are_read(finished, package):
    catalogue = package / "study/datasets/catalogue.py"
    catalogue.write_text(catalogue.read_text().replace('"read": ', '"read": 1 + '))
    assert planned(finished) == everything_of("mine")


def test_moving_timed_code_measures_nothing_again(finished, package):
    for old, new in (("kernel.balance", "kernel.sharing"), ("cpu.merge", "cpu.merging")):
        (package / f"{old.replace('.', '/')}.py").rename(package / f"{new.replace('.', '/')}.py")
        for file in package.rglob("*.py"):
            file.write_text(file.read_text().replace(old, new))
    assert planned(finished) <= {"made clusters", "mine clusters"}


def test_a_deleted_plot_is_drawn_again(finished):
    (plot,) = finished.files("plots/variants.pdf")
    plot.unlink()
    assert {path.split("/")[1] for path in finished.run()} == {"plots"}
    assert plot.read_bytes().startswith(b"%PDF")


def test_a_folder_of_release_0_2_says_so_first_and_keeps_its_download_and_its_times(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(edge_list(some_edges()).encode()) as server:
        workspace = Workspace(tmp_path, catalogue={"mine": {"url": server.url}}, orders=["original"])
        workspace.run(TABLE)
    # That release had other rules, recipes, and no stamps.
    for note in (path for path in (workspace.path / ".snakemake/metadata").rglob("*") if path.is_file()):
        note.write_text(json.dumps(json.loads(note.read_text()) | {"code": "printf %s", "params": []}))
    (recipe := workspace.path / "results/recipes/downloads/mine/graph.txt.recipe").parent.mkdir(parents=True)
    recipe.touch()
    for path in [*workspace.files("rounds/**/*.round"), *workspace.files("records/**/*.json")]:
        replace(Record.read(path), stamp="").write(path)
    old = workspace.records()
    status, said = workspace.attempt(TABLE)
    assert status == 0 and said.startswith("scancore: these results are from an older release")
    assert list(map(Record.read, workspace.files("replaced/**/*.json"))) == old != workspace.records()
    workspace.configure(catalogue={"mine": {"url": f"{server.url}?another"}})
    assert "--forcerun results/downloads/mine/graph.txt" in workspace.attempt("prepare")[1]


def test_the_config_of_the_working_directory_is_used_from_anywhere(finished, tmp_path):
    status, said = forked.scancore(
        "run", "-n", "--directory", finished.path, "--config", "mu=3", cwd=tmp_path
    )
    assert status == 0 and "results/answers/made/core-checking.eps_0.2.mu_3.answer" in outputs(said)


def test_a_profile_may_name_its_config_by_a_relative_path(finished):
    (finished.path / "site").mkdir()
    (finished.path / "config.yaml").rename(finished.path / "mine.yaml")
    for name, status in (("mine.yaml", 0), ("absent.yaml", 1)):
        (finished.path / "site/config.yaml").write_text(f"configfile: {name}\ncores: 2\n")
        found, said = finished.attempt("-n", "--profile", "site")
        assert found == status and "Traceback" not in said
        assert "Nothing to be done" in said if status == 0 else "absent.yaml" in said


def test_as_a_module_of_another_workflow(tmp_path):
    workspace = Workspace(tmp_path)
    (workspace.path / "Snakefile").write_text(f"""
module study:
    snakefile: {str(REPOSITORY / "Snakefile")!r}
    config: {SMALL!r} | config

use rule * from study as study_*

onstart:
    study.onstart()
""")

    def run(*arguments):
        command = [sys.executable, "-m", "snakemake", "--cores", "2", TABLE, *arguments]
        done = subprocess.run(command, cwd=workspace.path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return outputs(done.stdout + done.stderr)

    assert TABLE in run()
    assert workspace.answers() == {figures(workspace.edges)}
    assert run() == set()
    with (workspace.path / "Snakefile").open("a") as snakefile:
        snakefile.write("onsuccess:\n    study.onsuccess()\nonerror:\n    study.onerror()\n")
    assert sum(path.endswith(".round") for path in run("--config", "repeats=2")) == 2
