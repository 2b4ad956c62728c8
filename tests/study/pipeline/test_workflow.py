"""Whole runs of the workflow on small graphs."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from scancore.cli.run import run
from scancore.scan.registry import KERNELS
from scancore.study.datasets.catalogue import published_timings
from scancore.study.report import PLOT_NAMES
from scancore.support.errors import InputError, UnavailableError
from tests.support import oracle
from tests.support.mpi import isolated
from tests.support.workflow import RUN, TABLE, Workspace, figures, outputs, pretend_ppscan, script

TWO_DATASETS = {
    "catalogue": {"mine": {"path": "g.txt"}, "made/up": {"generator": "uniform", "n": 300, "k": 8}},
    "datasets": ["mine", "made/up"],
    "variants": ["cpu-merge", "cpu-pivot", "cuda-4-8"],
    "gpus": [64],
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("finished"), **TWO_DATASETS)
    workspace.run()
    return workspace


def records_among(paths):
    """(dataset, variant) of each round that is timed."""
    parts = [Path(path).parts for path in paths if path.endswith(".round") and "/emulated/" not in path]
    return sorted(("/".join(part[2:-3]), part[-2].split(".")[0]) for part in parts)


def pretend_cards(count):
    return f"import scancore.cuda.discovery as found; found.gpu_names = lambda: ['card'] * {count}"


def run_with(workspace, prelude, *arguments):
    command = [
        sys.executable,
        "-c",
        f"{prelude}\nfrom scancore.cli.main import main; main()",
        "run",
        *arguments,
    ]
    done = subprocess.run(command, cwd=workspace.path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_a_users_file_is_a_whole_configuration(tmp_path):
    workspace = Workspace(tmp_path, orders=["rev_deg"])
    workspace.run(TABLE)
    assert workspace.answers() == {figures(workspace.edges)}
    assert workspace.run(TABLE) == set()


def test_a_wrong_key_is_named_in_one_line(tmp_path):
    status, said = Workspace(tmp_path, varients=["cpu-pivot"]).attempt("--dry-run")
    assert status == 1
    assert said.splitlines()[-1] == "scancore: config.yaml: unknown key 'varients'; did you mean variants?"
    assert len(said.splitlines()) <= 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"eps: 0.2\nsweep:\n\tmu: [2]", "line 3"),
        (b"# caf\xe9", "UTF-8"),
        (b"", "holds no keys"),
        (b"datasets: [2024-13-01]", "in quotes"),
        (b"mu: 3\ncatalogue: &all {again: *all}", "line 2: .*recursive"),
        (b"__use_yte__: true\nmu: ?nope", "/mu: .*'nope' is not defined"),
    ],
)
def test_a_config_that_is_not_yaml_is_named(tmp_path, monkeypatch, content, cause):
    monkeypatch.chdir(tmp_path)
    Path("config.yaml").write_bytes(content)
    with pytest.raises(InputError, match=rf"^config\.yaml:? .*{cause}.*$"):
        run(SimpleNamespace(args=["--configfile", "config.yaml"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--config mu=3 clusters", "--config: 'clusters' is not KEY=VALUE; a target goes before the option"),
        ("--config slurm.account=012", "--config: slurm.account: .* write 'slurm={account: 012}'"),
        ("--config catalogue.a.path=g", "--config: catalogue.a.path: .* write 'catalogue={a: {path: g}}'"),
        ("--config =3", "--config: unknown key ''"),
        ("-Cmu=3 -Ceps=0.3", "--config is given twice"),
        ("--configfile absent.yaml", "--configfile: there is no file absent.yaml"),
        ("--configfile .", "--configfile: . is a folder"),
        ("--default-resources slurm_account=012345", "write \"slurm_account='012345'\""),
        ("--cores many", "--cores.* must be integer"),
        ("--set-resources mem_mb", "NAME=VALUE"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        run(SimpleNamespace(args=arguments.split()))


def test_a_refusal_is_all_that_is_said(tmp_path):
    said = "scancore: --config: mu: expected a whole number of at least 1, not 0\n"
    assert Workspace(tmp_path).attempt("--config", "mu=0") == (1, said)


def test_the_slurm_profile_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr("scancore.cli.run.find_spec", lambda _: None)
    with pytest.raises(UnavailableError, match="needs the slurm extra"):
        run(SimpleNamespace(args=["--profile", "profiles/slurm"]))


def test_a_value_of_the_command_line_is_what_was_typed(tmp_path):
    workspace = Workspace(tmp_path, catalogue={"007": {"path": "g.txt"}}, datasets=[], orders=["original"])
    made = workspace.run("--dry-run", TABLE, "--config", "datasets=007", "mu=010")
    assert "results/answers/007/core-checking.eps_0.2.mu_10.answer" in made
    status, said = workspace.attempt("--dry-run", "--config", "mu=2", "--config", "eps=0.5")
    assert status == 1 and "--config is given twice" in said


@pytest.mark.slow
def test_a_dataset_named_in_hindi_runs_without_a_home_to_write_in(tmp_path, monkeypatch):
    workspace = Workspace(
        tmp_path, catalogue={"हिन्दी": {"path": "g.txt"}}, datasets=["हिन्दी"], orders=["original"]
    )
    monkeypatch.setenv("HOME", str(workspace.path / "g.txt"))  # which even root cannot write under
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    workspace.run()
    assert [(row["dataset"], row["status"]) for row in workspace.rows()] == [("हिन्दी", "ok")]
    assert (workspace.path / ".snakemake/cache/snakemake").is_dir()


def test_no_timer_wakes_snakemake_during_a_timed_job(tmp_path):
    spy = "import threading; threading.Timer.start = lambda timer: print('a timer started')"
    assert "a timer started" not in run_with(Workspace(tmp_path, orders=["original"]), spy, TABLE)


def test_timed_jobs_of_one_thread_still_run_one_at_a_time(tmp_path):
    workspace = Workspace(tmp_path)
    note = "print({!r}, file=open('events', 'a'), flush=True)".format
    program = script(tmp_path / "nap", f"import time\n{note('start')}\ntime.sleep(0.5)\n{note('end')}")
    kernels = {name: {"command": [program]} for name in ("a", "b")}
    workspace.configure(kernels=kernels, variants=list(kernels), orders=["original"], threads=[1])
    workspace.run(TABLE, "--cores", "2")
    assert (workspace.path / "events").read_text().split() == ["start", "end"] * 4


def test_planning_loads_no_numba(tmp_path):
    report = "import atexit, sys; atexit.register(lambda: print('numba:', 'numba' in sys.modules))"
    said = run_with(Workspace(tmp_path), report, "-n", "--config", "mu=3", "--", "all", "clusters", "network")
    assert "results/clusters/mine/eps0.2_mu3.tsv" in outputs(said)
    assert "numba: False" in said


@pytest.mark.slow
class TestAfterAWholeRun:
    def test_outputs(self, finished):
        rows = finished.rows()
        assert len(rows) == 2 * 2 * 3
        assert {(row["variant"][:4], row["status"]) for row in rows} == {
            ("cpu-", "ok"),
            ("cuda", "too few GPUs"),
        }
        assert figures(finished.edges) in finished.answers()
        assert len(finished.answers()) == 2
        assert "made/up" in finished.files("report.html")[0].read_text()
        headings = re.findall(r"^#{2,} .*", finished.files("tables/core_checking.md")[0].read_text(), re.M)
        assert any("made/up" in heading for heading in headings)
        assert not any("(GPU)" in heading for heading in headings)
        for suffix in ("png", "pdf"):
            plots = finished.files(f"plots/*.{suffix}")
            assert {plot.stem for plot in plots} == set(PLOT_NAMES)
            assert all(suffix.upper().encode() in plot.read_bytes()[:4] for plot in plots)

    def test_a_second_run_does_nothing_even_on_other_cores_or_by_plain_snakemake(self, finished):
        assert finished.run() == set()
        assert "Nothing to be done" in finished.plain_snakemake("--cores", "1")

    def test_rerunning_one_dataset(self, finished):
        planned = finished.run("-n", "--forcerun", "results/graphs/mine/original.csr")
        assert [dataset for dataset, _ in records_among(planned)] == ["mine"] * 4
        assert "results/report.html" in planned
        assert not any("made" in path for path in planned)

    def test_a_cell_that_cannot_run_here_has_no_job_even_with_retry(self, finished):
        assert finished.files("rounds/**/cuda*") == []
        assert finished.run("-n", "--config", "retry=true") == set()

    def test_gpus_that_appear_are_noticed(self, finished):
        planned = outputs(run_with(finished, pretend_cards(64), "-n", "--config", "together=none"))
        assert [variant for _, variant in records_among(planned)] == ["cuda-4-8"] * 4

    def test_a_new_eps_keeps_the_graphs(self, finished):
        planned = finished.run("-n", "--config", "eps=0.3")
        assert len(records_among(planned)) == 8
        assert not any(path.endswith(".csr") for path in planned)

    def test_snakemakes_own_report(self, finished, tmp_path):
        finished.run("--report", tmp_path / "provenance.html")
        page = (tmp_path / "provenance.html").read_text()
        assert all(name in page for name in ("timings.csv", "variants.png", "variants.pdf"))

    def test_clusterings_and_sweeps(self, finished):
        status, said = finished.attempt("clusters", "sweeps")
        assert status == 0 and "The results are in results/sweeps." in said, said
        lines = finished.files("clusters/mine/eps0.2_mu5.tsv")[0].read_text().splitlines()[1:]
        expected = oracle.scan(oracle.adjacency(finished.edges), "0.2", 5)
        assert sorted(lines) == sorted(f"{v}\t{role}\t{'' if c is None else c}" for v, role, c in expected)
        assert len(finished.files("sweeps/made/up/sweep.tsv")[0].read_text().splitlines()) == 1 + 8 * 4

    def test_another_machines_records_join_the_report_and_the_table(self, finished, tmp_path):
        ours = next(record for record in finished.records() if record.status == "ok")
        (tmp_path / "theirs").mkdir()
        hardware = ours.hardware | {"gpus": ["Pretend Card"]}
        replace(ours, variant="cuda-pivot", gpus=1, hardware=hardware).write(tmp_path / "theirs/one.json")
        workspace = Workspace(tmp_path)
        shutil.copytree(finished.path, workspace.path, dirs_exist_ok=True)
        workspace.configure(**TWO_DATASETS, records=["../theirs"])
        assert records_among(workspace.run("results/report.html")) == []
        assert "Pretend Card" in workspace.files("report.html")[0].read_text()
        assert len(workspace.rows()) == 13


def test_a_dry_run_says_what_it_leaves_out_and_why(tmp_path):
    workspace = Workspace(tmp_path, variants=["cpu-pivot", "cuda-4-8"], gpus=[64], threads=[1, 2])
    status, said = workspace.attempt("-n", "--cores", "1")
    assert status == 0
    assert "left out 2 cells of cpu-pivot: too few cores (it needs 2, and the run has 1)" in said
    assert "left out 2 cells of cuda-4-8: too few GPUs (it needs 64, and this machine has" in said
    assert "would measure 2 cells" in said


def test_the_slurm_profile_plans_for_a_cluster_whatever_this_machine_has(tmp_path):
    workspace = Workspace(tmp_path, variants=["cuda-4-8"], gpus=[1, 8], rounds=3, timeout_s=28 * 60)
    arguments = "-n", "--profile", "profiles/slurm", "--config", "rounds=2"
    done = isolated(*RUN, *arguments, cwd=workspace.path, timeout=300)
    assert len(records_among(outputs(done.stdout))) == 2 * 2 * 2, done.stderr
    # Two orders and two rounds, each of half an hour, on 1 GPU and on 8.
    assert "17 jobs would measure 4 cells. They ask for up to 18.0 GPU-hours" in done.stdout
    assert done.stdout.count("slurm_extra=--exclusive") == 8
    assert "there is no estimate" in done.stdout


def test_a_dry_run_expects_the_published_times_and_may_share_nodes(tmp_path):
    settings = {
        "datasets": ["snap_friendster"],
        "variants": ["cuda-4-8", "cuda-pivot"],
        "rounds": 3,
        "repeats": 1,
    }
    workspace = Workspace(tmp_path, slurm={"exclusive": False, "qos": "long"}, **settings)
    done = isolated(*RUN, "-n", "-p", "--profile", "profiles/slurm", cwd=workspace.path, timeout=300)
    published = [
        published_timings()["snap_friendster", order, "cuda-4-8"] for order in ("original", "rev_deg")
    ]
    hours = 3 * 2 * sum(row["core_checking_s"] for row in published) / 3600
    assert f"Expect {hours:.1f} hours of measuring" in done.stdout, done.stderr
    assert "2 cells have no estimate" in done.stdout
    assert "--exclusive" not in done.stdout and "--shared-node" in done.stdout and "qos=long" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cells"), [("published", 18 * 2 * 6 * 4), ("workstation", 10 * len(KERNELS))]
)
def test_shipped_configs_dry_run_offline(tmp_path, name, cells):
    arguments = ["-n", "--configfile", f"workflow/configs/{name}.yaml", "--config", "rounds=1"]
    done = isolated(*RUN, "--profile", "profiles/slurm", *arguments, cwd=tmp_path, timeout=300)
    assert done.returncode == 0, done.stderr
    planned = outputs(done.stdout)
    assert len(records_among(planned)) == cells
    assert "results/downloads/webgraph_uk/uk-2002.properties" in planned
    assert f"would measure {cells} cells" in done.stdout


@pytest.mark.parametrize(("resource", "key"), [("slurm_extra='--nice=5'", "extra"), ("gres=gpu:1", "gres")])
def test_a_resource_that_would_undo_a_timed_jobs_request_is_refused(tmp_path, resource, key):
    workspace = Workspace(tmp_path, variants=["cuda-4-8"])
    arguments = "-n", "--profile", "profiles/slurm", "--set-resources", f"measure_gpu:{resource}"
    done = isolated(*RUN, *arguments, cwd=workspace.path, timeout=300)
    assert done.returncode == 1 and f"use the key slurm.{key}" in done.stderr


@pytest.mark.slow
def test_peers_threads_and_ranks_agree(tmp_path):
    pytest.importorskip("graphblas")
    variants = ["cpu-pivot", "networkit", "graphblas", "ppscan"]
    settings = {"threads": [1], "ranks": [1, 2], "orders": ["rev_deg"], "ppscan": pretend_ppscan(tmp_path)}
    workspace = Workspace(tmp_path, variants=variants, **settings)
    done = isolated(*RUN, TABLE, "--cores", "2", cwd=workspace.path, timeout=600)
    assert done.returncode == 0, done.stderr
    records = workspace.records()
    assert [(record.status, record.threads) for record in records] == [("ok", 1)] * 5
    assert {str(record.cores) for record in records} == {figures(workspace.edges)[2]}
    (shared,) = (record for record in records if record.ranks == 2)
    assert shared.details["communication_bytes"] > 0
    assert shared.details["communication_s"] > 0


@pytest.mark.slow
def test_ranks_count_and_cluster(tmp_path):
    trees = {"tree": [None, "1"], "alltoall": ["shift"]}
    workspace = Workspace(
        tmp_path, tasks=["count", "cluster", "triangles"], threads=[1], ranks=[2], orders=["rev_deg"], **trees
    )
    done = isolated(*RUN, TABLE, "--cores", "2", cwd=workspace.path, timeout=600)
    assert done.returncode == 0, done.stderr
    edges, triangles, cores = figures(workspace.edges)
    assert workspace.answers() == {(edges, triangles, ""), (edges, triangles, cores)}
    assert {(row["tree"], row["status"], row["message"]) for row in workspace.rows()} == {
        ("", "ok", ""),
        ("1", "unavailable", "the tree 1 has 1 leaves, too few for 2 ranks"),
    }


@pytest.mark.slow
def test_a_variant_that_disagrees_fails_this_run_and_the_next(tmp_path):
    wrong = pretend_ppscan(tmp_path, after="cores[0] = min(set(rows) - set(cores))")
    workspace = Workspace(tmp_path, variants=["cpu-pivot", "ppscan"], orders=["original"], ppscan=wrong)
    for _ in range(2):
        status, said = workspace.attempt()
        assert status == 1
        assert "ppscan is wrong on mine (original): it " in said
        assert {row["variant"]: row["status"] for row in workspace.rows()} == {
            "cpu-pivot": "ok",
            "ppscan": "wrong",
        }


@pytest.mark.slow
def test_emulated_runs_are_checked_and_never_timed(tmp_path):
    workspace = Workspace(
        tmp_path, datasets=["rmat_tiny"], variants=["cuda-4-8"], balance=["static", "dynamic"]
    )
    workspace.run(TABLE)
    reference, *emulated = workspace.records()
    assert reference.status == "untimed"
    assert [record.balance for record in emulated] == ["dynamic", "static"]
    for record in emulated:
        assert (record.status, record.digest, record.gpus) == ("emulated", reference.digest, 2)
        assert record.passes > 1
    assert {row["core_checking_s"] for row in workspace.rows()} == {""}


@pytest.mark.slow
def test_a_cell_with_too_few_cores_is_measured_once_there_are_enough(tmp_path):
    workspace = Workspace(tmp_path, orders=["original"], threads=[2])
    for cores, status in (("1", "too few cores"), ("2", "ok")):
        workspace.run(TABLE, "--cores", cores)
        assert [row["status"] for row in workspace.rows()] == [status]


@pytest.mark.slow
def test_a_path_is_never_read_by_the_shell_or_as_a_pattern(tmp_path):
    name = "-a b;$(touch x) {y} 'z'.txt"
    catalogue = {"mine": {"path": name}, "other": {"path": "a<b>x.txt", "header": True, "two_mode": False}}
    workspace = Workspace(tmp_path, catalogue=catalogue, datasets=list(catalogue), orders=["original"])
    (workspace.path / "a<b>x.txt").write_text(f"Title\nwer wen\n{(workspace.path / 'g.txt').read_text()}")
    (workspace.path / "g.txt").rename(workspace.path / name)
    assert "skipped line 1 as a title" in workspace.attempt(TABLE)[1]
    assert workspace.answers() == {figures(workspace.edges)}
    assert not (workspace.path / "x").exists()


@pytest.mark.slow
def test_quality_scores_lfr_and_every_labelled_dataset_and_follows_its_labels(tmp_path):
    catalogue = {"mine": {"path": "g.txt", "labels": "groups.tsv"}}
    workspace = Workspace(tmp_path, catalogue=catalogue, quality={"n": 500, "k": 10, "mixing": 0.2})
    (workspace.path / "g.txt").write_text("1 2\n2 3\n3 1\n4 5\n5 6\n6 4\n")
    for groups, score in (("aaabbb", "**1.00**"), ("abcabc", "-0.36")):
        (workspace.path / "groups.tsv").write_text("".join(f"{v}\t{g}\n" for v, g in enumerate(groups, 1)))
        shown = workspace.attempt("quality")[1]
        assert f"| mine | 6 | {score} |" in shown and "| LFR, mixing 0.2 |" in shown
    assert (workspace.path / "results/quality/quality.png").read_bytes().startswith(b"\x89PNG")
