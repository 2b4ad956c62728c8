"""A program is compiled before it is timed, an old one is never timed, and a bundle compiles it elsewhere."""

import os
import shutil
import subprocess
import time
import zipfile

import pytest
import yaml

from tests.support.workflow import TABLE, Workspace, announcing, figures, measured

pytestmark = pytest.mark.slow

BUILD = ["cc", "src/tc.c", "-o", "tc"]
ENTRY = {
    "command": ["./tc"],
    "seconds": r"Time: (\d+)",
    "triangles": r"Triangles: (\d+)",
    "sources": ["src"],
    "tasks": ["core-checking"],
}
KERNEL = """from helper import rows_of
def count(graph, options, rule):
    rows = rows_of(graph)
    return [len(row & rows[v]) for row in rows for v in sorted(row)]
"""
HELPER = """def rows_of(graph):
    return [set(graph.neighbours[a:b].tolist()) for a, b in zip(graph.offsets, graph.offsets[1:])]
"""


def write_source(workspace, seconds):
    (workspace.path / "src").mkdir(exist_ok=True)
    (workspace.path / "src/time.h").write_text(f"#define SECONDS {seconds}\n")
    said = f'printf("Time: %d Triangles: {figures(workspace.edges)[1]}", SECONDS)'
    (workspace.path / "src/tc.c").write_text(
        f'#include <stdio.h>\n#include "time.h"\nint main() {{ {said}; }}\n'
    )


def entered(tmp_path, **entry):
    workspace = Workspace(tmp_path, kernels={"tc": ENTRY | entry}, variants=["tc"], orders=["original"])
    write_source(workspace, 7)
    return workspace


def outcome(workspace):
    (row,) = workspace.rows()
    return row["core_checking_s"] or f"{row['status']}: {row['message']}"


def test_a_program_is_built_when_its_sources_change_and_only_then(tmp_path):
    # The build leaves a text file among the sources, which must not count as an edit.
    workspace = entered(tmp_path, build=[*BUILD, "-MD", "-MF", "src/tc.d"])
    workspace.run(TABLE)
    assert outcome(workspace) == "7"
    assert workspace.records()[0].build[:4] == BUILD
    assert workspace.run(TABLE) == set()

    write_source(workspace, "no such name")
    workspace.run(TABLE)
    assert outcome(workspace).startswith("failed: its build failed: cc ended with status 1")
    assert workspace.run(TABLE) == set()

    write_source(workspace, 9)
    workspace.run(TABLE)
    assert outcome(workspace) == "9"
    shutil.copy(shutil.which("false"), workspace.path / "tc")
    workspace.run(TABLE)
    assert outcome(workspace) == "9"


@pytest.mark.parametrize("build", [{}, {"build": ["true"]}], ids=["no build", "one that does nothing"])
def test_a_binary_that_is_older_than_its_source_is_not_timed(tmp_path, build):
    workspace = entered(tmp_path, **build)
    subprocess.run(BUILD, cwd=workspace.path, check=True)
    workspace.run(TABLE)
    assert outcome(workspace) == "7"
    (workspace.path / "src/time.h").write_text("#define SECONDS 9\n")
    workspace.run(TABLE)
    assert "tc is older than src/time.h" in outcome(workspace)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (["no-such-cc"], "unavailable: it was not built: no-such-cc is not installed here"),
        (["true"], "left no executable file ./tc"),
    ],
)
def test_a_build_that_gives_no_program_marks_its_cells(tmp_path, build, cause):
    workspace = entered(tmp_path, build=build)
    workspace.run(TABLE)
    assert cause in outcome(workspace)


def test_a_bundle_repeats_the_study_elsewhere(tmp_path):
    workspace, outside = Workspace(tmp_path), tmp_path / "outside"
    write_source(workspace, 7)
    for name in ("src/.git/config", "src/sub/.hidden/token", "src/.env"):
        (workspace.path / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.path / name).write_text("private")
    shutil.copytree(workspace.path / "src", outside / "src")
    (workspace.path / "bin").mkdir()
    (workspace.path / "src/table.bin").write_bytes(bytes(range(256)))
    (outside / "mine.py").write_text(KERNEL)
    (outside / "helper.py").write_text(HELPER)
    far = {"build": ["cc", f"-I{outside}/src", "../outside/src/tc.c", "-o", f"{outside}/far"]}
    kernels = {
        "near": ENTRY | {"command": ["bin/tc"], "build": [*BUILD[:-1], "bin/tc"]},
        "far": ENTRY | far | {"command": [f"{outside}/far"], "sources": [f"{outside}/src"]},
        "script": announcing(workspace, "script", 3),
        "function": {"python": f"{outside}/mine.py:count"},
    }
    unused = {"unused": {"python": "nowhere.py:count"}}
    workspace.configure(kernels=kernels | unused, variants=list(kernels), orders=["original"])
    for command in (
        ["init"],
        ["add", "g.txt"],
        ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-m", "t"],
    ):
        subprocess.run(["git", *command], cwd=workspace.path, check=True, capture_output=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=workspace.path, text=True).strip()
    workspace.run("bundle")
    assert {(r.versions["commit"], os.uname().release in r.versions["os"]) for r in workspace.records()} == {
        (commit, True)
    }

    (tmp_path / "reviewer").mkdir()
    theirs = Workspace(tmp_path / "reviewer")
    with zipfile.ZipFile(workspace.path / "results/bundle.zip") as bundle:
        assert not [name for name in bundle.namelist() if "/." in name or name.endswith(("tc", "far"))]
        bundle.extractall(theirs.path)  # which makes nothing executable
    shutil.rmtree(workspace.path)
    shutil.rmtree(outside)
    assert (theirs.path / "src/table.bin").read_bytes() == bytes(range(256))
    config = yaml.safe_load((theirs.path / "config.yaml").read_text())
    assert (list(config["catalogue"]), config["kernels"].keys()) == (["mine"], kernels.keys())
    assert commit in (theirs.path / "versions.yaml").read_text()
    assert f"\nPyYAML=={yaml.__version__}\n" in (theirs.path / "requirements.txt").read_text()
    assert measured(theirs.run(TABLE)) == kernels.keys()
    assert [row["status"] for row in theirs.rows()] == ["ok"] * 4


def test_a_source_that_is_dated_ahead_is_named_as_the_cause(tmp_path):
    workspace = entered(tmp_path, build=BUILD)
    os.utime(workspace.path / "src/tc.c", (time.time() + 7200,) * 2)
    status, said = workspace.attempt(TABLE)
    assert status == 0 and "tc is older than src/tc.c, which is dated in the future" in said
