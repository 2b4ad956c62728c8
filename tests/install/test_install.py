"""scancore as a user installs it: outside the checkout, in a path with a space, and read-only."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tests.support.graphs import REPOSITORY

pytestmark = pytest.mark.slow

# Root would write to a read-only folder all the same.
OBEY_PERMISSIONS = (
    [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
)


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout


def python(version):
    for path in [
        shutil.which(f"python{version}"),
        *Path.home().glob(f".pyenv/versions/{version}.*/bin/python"),
    ]:
        if path and subprocess.run([path, "-V"], capture_output=True, check=False).returncode == 0:
            return path
    return pytest.skip(f"Python {version} is not installed")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, REPOSITORY)
    return next(folder.glob("*.whl"))


@pytest.fixture
def git_url():
    return f"git+{REPOSITORY.as_uri()}"


def test_the_wheel_holds_the_workflow_and_no_run_s_leftovers(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {"scancore/experiment/Snakefile", "scancore/experiment/profiles/slurm/config.yaml"} <= set(names)
    assert not [name for name in names if name.endswith((".pyc", ".nbi", ".nbc", ".csr", ".log"))]


def oldest_snakemake():
    dependencies = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    (allowed,) = (line for line in dependencies if line.startswith("snakemake>="))
    return allowed.partition(",")[0].replace(">=", "==")


@pytest.mark.parametrize(
    ("version", "source", "snakemake"),
    [("3.11", "wheel", oldest_snakemake()), ("3.13", "git_url", "snakemake")],
)
def test_an_install_clusters_and_runs_the_default_experiment(version, source, snakemake, request, tmp_path):
    venv, work, home = (tmp_path / name for name in ("my tools", "my study", "my home"))
    run(python(version), "-m", "venv", venv)
    run(
        venv / "bin/python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        request.getfixturevalue(source),
        snakemake,
    )
    work.mkdir()
    home.mkdir()
    (work / "my graph.txt").write_text("1 2\n2 3\n1 3\n3 4\n")
    scancore = [*OBEY_PERMISSIONS, venv / "bin/scancore"]
    # Python compiles the few modules in use, which is much quicker than pip compiling all of them.
    environment = {"HOME": str(home), "PATH": os.defpath, "PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode")}
    as_user = {"cwd": work, "env": environment | {"OPENBLAS_NUM_THREADS": "1"}}
    run("chmod", "-R", "a-w", venv)
    try:
        figures = json.loads(run(*scancore, "cluster", "my graph.txt", "--mu", 2, "--json", **as_user))
        run(*scancore, "run", "--config", "rounds=1", **as_user)
        assert "would measure 12 cells" in run(*scancore, "run", "-n", "--config", "repeats=2", **as_user)
        assert "Nothing to be done" in run(*scancore, "run", "-n", "--config", "rounds=1", **as_user)
        assert not list(venv.rglob("*.nbi"))
        run(*scancore, "run", "bundle", "--config", "rounds=1", **as_user)
        run("chmod", "-R", "u+w", venv)
        run(venv / "bin/python", "-m", "pip", "uninstall", "--yes", "scancore")
        shutil.unpack_archive(work / "results/bundle.zip", theirs := tmp_path / "theirs")
        run(venv / "bin/python", "-m", "pip", "install", "--no-compile", "-r", "requirements.txt", cwd=theirs)
        assert "would measure 12 cells" in run(*scancore, "run", "-n", **as_user | {"cwd": theirs})
    finally:
        run("chmod", "-R", "u+w", venv)
        shutil.rmtree(venv)
    assert (figures["cores"], figures["borders"]) == (3, 1)
    assert list(home.rglob("*.nbi")), "compiled code is cached under the home folder"
    timings = pd.read_csv(work / "results/timings.csv")
    assert set(timings.query("status == 'ok'")["variant"]) >= {"cpu-merge", "cpu-bitmap", "cpu-pivot"}
    assert (work / "results/report.html").stat().st_size
