"""What is made again, and why. Every case runs on a copy of the results that has no .snakemake."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from tests.support.graphs import REPOSITORY
from tests.support.server import serving
from tests.support.workflow import SMALL, TABLE, Workspace, edge_list, figures, outputs, some_edges

pytestmark = pytest.mark.slow

RMAT = {"generator": "rmat", "scale": 5, "edge_factor": 8}
SETTINGS = {
    "catalogue": {"mine": {"path": "g.txt"}, "made": RMAT},
    "datasets": ["mine", "made"],
    "variants": ["cpu-merge", "cpu-pivot"],
    "orders": ["rev_deg"],
}
TARGETS = ("all", "clusters")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("template"), **SETTINGS)
    workspace.run(*TARGETS)
    return workspace.path


@pytest.fixture
def copied(template, tmp_path):
    workspace = Workspace(tmp_path, **SETTINGS)
    shutil.copytree(template / "results", workspace.path / "results")
    return workspace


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


def test_a_copy_is_up_to_date_and_a_dry_run_of_a_change_leaves_it_so(copied):
    assert planned(copied, "--config", "catalogue={made: {scale: 8}}") == everything_of("made")
    assert copied.run(*TARGETS) == set()


def test_a_changed_entry_gives_the_new_graph_once(copied):
    copied.configure(**SETTINGS | {"catalogue": SETTINGS["catalogue"] | {"made": RMAT | {"scale": 8}}})
    said = copied.attempt(TABLE)[1]
    assert "results/graphs/made/original.csr is out of date: its settings have changed" in said
    assert {row["vertices"] for row in copied.rows() if row["dataset"] == "made"} == {"256"}
    assert copied.run(TABLE) == set()


def test_old_times_do_not_pass_for_a_new_graphs_when_a_copy_has_lost_the_dates(copied):
    (copied.path / "g.txt").write_text(edge_list(some_edges(seed=1)))
    copied.run("prepare")
    for path in copied.files("**/*"):
        os.utime(path, (1e9, 1e9))
    assert planned(copied) == {"mine cpu-merge", "mine cpu-pivot", "mine clusters"}


def test_a_stale_file_from_the_future_is_not_kept_in_silence(copied):
    os.utime(copied.path / "results/graphs/made/original.csr", (time.time() + 3600,) * 2)
    status, said = copied.attempt("--config", "catalogue={made: {scale: 8}}")
    assert status == 1 and "is dated in the future" in said


def test_graphs_that_were_deleted_are_made_only_once_they_are_out_of_date(copied):
    shutil.rmtree(copied.path / "results/graphs")
    assert planned(copied) == set()
    (copied.path / "g.txt").write_text(edge_list(some_edges(seed=1)))
    assert planned(copied) == everything_of("mine")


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
def test_an_edit_makes_again_what_depends_on_it(copied, package, file, old, new, again):
    text = (package / file).read_text()
    assert old in text
    (package / file).write_text(text.replace(old, new))
    found = {name for name in planned(copied, "--config", "together=none") if name.startswith("mine")}
    # A clustering is quick to make, and follows all of the library that it could run.
    assert found - {"mine clusters"} == {f"mine {name}" for name in again - {"clusters"}}
    assert "mine clusters" in found or "clusters" not in again


def test_a_new_version_of_the_readers_concerns_only_graphs_that_are_read(copied, package):
    catalogue = package / "study/datasets/catalogue.py"
    catalogue.write_text(catalogue.read_text().replace('"read": ', '"read": 1 + '))
    assert planned(copied) == everything_of("mine")


def test_moving_timed_code_measures_nothing_again(copied, package):
    for old, new in (("kernel.balance", "kernel.sharing"), ("cpu.merge", "cpu.merging")):
        (package / f"{old.replace('.', '/')}.py").rename(package / f"{new.replace('.', '/')}.py")
        for file in package.rglob("*.py"):
            file.write_text(file.read_text().replace(old, new))
    assert planned(copied) <= {"made clusters", "mine clusters"}


def test_a_deleted_plot_is_drawn_again(copied):
    (plot,) = copied.files("plots/variants.pdf")
    plot.unlink()
    assert {path.split("/")[1] for path in copied.run() - {"results/records/agreed.txt"}} == {"plots"}
    assert plot.read_bytes().startswith(b"%PDF")


def test_results_without_recipes_keep_their_downloads_and_are_otherwise_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(edge_list(some_edges()).encode()) as server:
        workspace = Workspace(tmp_path, catalogue={"mine": {"url": server.url}})
        made = workspace.run("prepare")
    graphs = {f"results/graphs/mine/{order}.csr" for order in ("original", "rev_deg")}
    assert made == {"results/downloads/mine/graph.txt", *graphs}
    shutil.rmtree(workspace.path / "results/recipes")
    assert workspace.run("prepare") == graphs
    workspace.configure(catalogue={"mine": {"url": f"{server.url}?another"}})
    assert workspace.run("prepare", "-n") == made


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
    assert sum(path.endswith(".round") for path in run("-n", "--config", "repeats=2")) == 2
