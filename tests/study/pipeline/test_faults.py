"""After each fault the next run gives the right results or names the cause, and loses nothing finished."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from scancore.study.bench.record import Record
from tests.support.cli import scancore
from tests.support.workflow import (
    RUN,
    TABLE,
    Workspace,
    edge_list,
    figures,
    outputs,
    pretend_ppscan,
    script,
    some_edges,
    wait_for_process,
    wait_until,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("template"))
    workspace.run(TABLE)
    return workspace.path


@pytest.fixture
def finished(template, tmp_path):
    workspace = Workspace(tmp_path)
    shutil.copytree(template, workspace.path, dirs_exist_ok=True)
    return workspace


@pytest.fixture
def stalling_server():
    """The address of an edge list whose first download stops half way."""
    body, requests, release = edge_list(some_edges()).encode(), [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if len(requests) > 1:
                self.wfile.write(body)
            else:
                self.wfile.write(body[: len(body) // 2])
                release.wait()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/my%20graph.txt"
        release.set()
        server.shutdown()


def products(workspace):
    """When each finished store and round was written."""
    paths = [*workspace.files("graphs/**/[!.]*.csr"), *workspace.files("rounds/**/[!.]*.round")]
    return {path: path.stat().st_mtime_ns for path in paths}


def test_a_kill_during_each_stage(tmp_path, stalling_server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    catalogue = {"far": {"url": stalling_server}, "made": {"generator": "uniform", "n": 300, "k": 8}}
    workspace = Workspace(tmp_path, catalogue=catalogue, datasets=["far", "made"], orders=["rev_deg"])
    far = "results/graphs/far/original.csr"
    with workspace.running(far) as run:
        wait_until(lambda: any(part.stat().st_size for part in workspace.files("downloads/far/*.part")), run)
    assert workspace.files("downloads/far/*.txt") == []
    stages = [(["graph", far], [far]), (["results/graphs/made/original.csr"], [])]
    later = (
        "results/graphs/made/rev_deg.csr",
        "scancore.study.bench.worker",
        "collect",
        "plots",
    )
    stages += [([word], []) for word in later]
    kept = {}
    for words, targets in stages:
        with workspace.running("--cores", "1", *targets) as run:
            wait_for_process(run, *words)
        kept = products(workspace) | kept
    workspace.run()
    assert [row["status"] for row in workspace.rows()] == ["ok", "ok"]
    assert figures(workspace.edges) in workspace.answers()
    assert len(kept) == 6
    assert products(workspace) == kept


def test_what_a_killed_job_half_wrote_is_cleared_away(finished):
    (store,) = finished.files("graphs/mine/rev_deg.csr")
    store.rename(leftover := store.with_name(".partial-1-rev_deg.csr"))
    finished.run(TABLE, "results/graphs/mine/rev_deg.csr")
    assert store.exists()
    assert not leftover.exists()


@pytest.mark.parametrize(
    ("pattern", "rounds"),
    [
        ("graphs/mine/original.csr", 2),
        ("rounds/mine/rev_deg/*/1.round", 1),
        ("records/mine/rev_deg/*.json", 0),
    ],
)
def test_a_truncated_file_is_made_again(finished, pattern, rounds):
    (path,) = finished.files(pattern)
    status = path.stat()
    os.truncate(path, status.st_size // 2)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    code, said = finished.attempt("--verbose", TABLE)
    assert code == 0
    assert any(path.name in line and "damaged" in line for line in said.splitlines())
    assert sum(made.endswith(".round") for made in outputs(said)) == rounds
    assert [record.status for record in finished.records()] == ["ok", "ok"]
    assert finished.answers() == {figures(finished.edges)}


@pytest.mark.parametrize("is_large", [False, True])
def test_a_store_damaged_inside_is_made_again(finished, is_large):
    (store,) = finished.files("graphs/mine/rev_deg.csr")
    sound = store.read_bytes()
    store.write_bytes(
        sound[: len(sound) // 2] + bytes([sound[len(sound) // 2] ^ 1]) + sound[len(sound) // 2 + 1 :]
    )
    limit = (
        "from scancore.study.pipeline import wanted_files; wanted_files._ALWAYS_READ_BYTES = 0\n" * is_large
    )
    command = [sys.executable, "-c", f"{limit}from scancore.cli.main import main; main()", "run", TABLE]
    if is_large:
        failed = subprocess.run(command, cwd=finished.path, capture_output=True, text=True, check=False)
        assert failed.returncode == 1
        assert "rev_deg.csr: the store is corrupt" in failed.stderr and "Traceback" not in failed.stderr
    subprocess.run(command, cwd=finished.path, check=True)
    assert store.read_bytes() == sound
    assert finished.answers() == {figures(finished.edges)}
    assert not (finished.path / ".snakemake/scancore-failed").exists()


def test_an_input_changed_in_place_with_its_old_size_and_time(finished):
    path, edges = finished.path / "g.txt", some_edges(seed=1, size=160)
    status = path.stat()
    path.write_text(edge_list(edges).ljust(status.st_size, "\n"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    finished.run(TABLE)
    assert finished.answers() == {figures(edges)} != {figures(finished.edges)}


@pytest.fixture
def gated(tmp_path):
    """A workspace whose one cell runs until the gate file exists, that cell's program, and the gate."""
    gate = tmp_path / "gate"
    program = pretend_ppscan(tmp_path, f"while not Path({str(gate)!r}).exists(): time.sleep(0.05)")
    return Workspace(tmp_path, variants=["ppscan"], orders=["original"], ppscan=program), program, gate


def test_jobs_that_outlive_a_killed_run_are_waited_for(gated):
    workspace, program, gate = gated
    with workspace.running(TABLE) as first:
        wait_for_process(first, program)
        first.kill()
        with subprocess.Popen([*RUN, TABLE], cwd=workspace.path, stderr=subprocess.PIPE, text=True) as second:
            news = next(line for line in second.stderr if line.startswith(("scancore: waiting", "0 of")))
            gate.touch()
            second.communicate()
    assert "waiting for the jobs that a killed run left" in news
    assert second.returncode == 0
    assert [row["cores"] for row in workspace.rows()] == [figures(workspace.edges)[2]]


def test_a_second_run_is_refused_and_the_first_finishes(gated):
    workspace, program, gate = gated
    with workspace.running(TABLE) as first:
        wait_for_process(first, program)
        status, said = workspace.attempt(TABLE)
        assert status == 1
        assert "is locked by another run" in said
        gate.touch()
        assert first.wait() == 0
    assert [row["cores"] for row in workspace.rows()] == [figures(workspace.edges)[2]]


def test_ctrl_c_ends_every_process_and_marks_nothing(gated):
    workspace, program, _ = gated
    with workspace.running(TABLE) as run:
        wait_for_process(run, program)
        family = run.children(recursive=True)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(60) != 0
        assert all(left.status() == psutil.STATUS_ZOMBIE for left in psutil.wait_procs(family, 10)[1])
    assert workspace.files("rounds/**/*.round") == []


@pytest.mark.parametrize("free_kb", [0, 32])
def test_a_full_disk(finished, tmp_path, free_kb):
    """On a small file system of the test's own: fill it, add a dataset, fail, make room, and finish."""
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"], check=False).returncode:
        pytest.skip("no private mount namespace")
    catalogue = {"mine": {"path": "g.txt"}, "more": {"generator": "uniform", "n": 2000, "k": 8}}
    finished.configure(catalogue=catalogue, datasets=["mine", "more"])
    before, run = products(finished), shlex.join([*RUN, TABLE])
    steps = f"""
        set -e; mkdir disk; mount -t tmpfs -o size=4M tmpfs disk; cp -a "my work/." disk; cd disk
        head -c {free_kb}K /dev/zero >room; cat /dev/zero >filler 2>/dev/null || rm room
        if {run} 2>../full.log; then exit 9; fi
        rm filler; {run}; cp -a results "../my work"
    """
    done = subprocess.run(
        [*private, "sh", "-c", steps], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert "No space left on device" in (tmp_path / "full.log").read_text()
    assert [row["status"] for row in finished.rows()] == ["ok"] * 4
    assert before.items() <= products(finished).items()


def test_a_run_that_fails_leaves_the_tables_of_what_finished_and_says_what_is_missing(finished):
    (finished.path / "bad.txt").write_text("This is prose, and so it is no graph at all.\n")
    catalogue = {"mine": {"path": "g.txt"}, "bad": {"path": "bad.txt"}}
    finished.configure(catalogue=catalogue, datasets=["mine", "bad"])
    assert finished.attempt("--keep-going")[0] == 1
    assert [row["status"] for row in finished.rows()] == ["ok", "ok", "unfinished", "unfinished"]
    assert "Unfinished: 2 cells of bad, with no round yet" in finished.files("findings.txt")[0].read_text()
    assert "unfinished" in finished.files("tables/summary.md")[0].read_text()
    finished.configure()
    finished.run(TABLE)
    assert [row["status"] for row in finished.rows()] == ["ok", "ok"]


def test_a_run_shows_what_it_has_so_far_and_loses_none_of_it_to_a_kill(tmp_path):
    workspace = Workspace(tmp_path)
    waiting = (
        "import os, time\nopen('runs', 'a').write('.')\nwhile os.path.getsize('runs') > 2: time.sleep(1)"
    )
    kernels = {
        "broken": {"command": ["false"]},
        "slow": {"command": [script(workspace.path / "slow", waiting)]},
    }
    workspace.configure(kernels=kernels, variants=list(kernels), orders=["original"], rounds=3)
    with (tmp_path / "said").open("w") as said, workspace.running(TABLE, said=said) as run:
        wait_until(
            lambda: (workspace.path / "runs").exists() and (workspace.path / "runs").stat().st_size > 2, run
        )
        assert (
            "broken on mine (original): failed: false ended with status 1" in (tmp_path / "said").read_text()
        )
        assert scancore("report", "results", "--only", "csv", cwd=workspace.path).returncode == 0
    rows = workspace.rows("results/so-far/timings.csv")
    assert [(row["status"], row["rounds"]) for row in rows] == [("failed", ""), ("ok", "1")]
    script(workspace.path / "slow", "")
    workspace.run(TABLE, "--config", "rounds=1")
    (kept,) = map(Record.read, workspace.files("replaced/**/*.json"))
    assert f"{kept.samples['core_checking_s'][0]:.6g}" == rows[1]["core_checking_s"]
