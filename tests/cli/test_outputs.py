"""An output destroys nothing, and is what its name says."""

import os
import resource
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from scancore.cli.main import app
from scancore.support.errors import InputError
from tests.formats.bvgraph_encoder import encode
from tests.support.cli import scancore


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.txt").write_text("1 2\n2 3\n")
    return tmp_path


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("count web.graph -o web.properties", "also the input"),
        ("cluster web -o web.graph", "also the input"),
        ("count pp -o pp/b_adj.bin", "also the input"),
        ("sweep pp/b_adj.bin -o pp/b_degree.bin", "also the input"),
        ("convert pp/b_adj.bin pp", "also the input"),
        ("count g.txt --vertex-triangles soft.txt", "also the input"),
        ("count g.txt -o hard.txt", "also the input"),
        ("convert g.mtx.ids.tsv g.mtx", "also the input"),
        ("count parts -o parts/new.parquet", "lies in the folder"),
        ("convert parts parts/new/", "lies in the folder"),
        ("count g.txt -o x.gexf", "cannot write a table as .gexf"),
        ("sweep g.txt -o x.xlsx", "cannot write a table as .xlsx"),
    ],
)
def test_an_output_is_refused_and_nothing_changes(folder, line, cause):
    data, properties = encode([[1], [0]])
    (folder / "web.graph").write_bytes(data)
    (folder / "web.properties").write_text(properties)
    (folder / "parts").mkdir()
    (folder / "soft.txt").symlink_to("g.txt")
    (folder / "hard.txt").hardlink_to("g.txt")
    for output in ("pp/", "parts/a.parquet", "g.mtx.ids.tsv"):
        run(f"convert g.txt {output}")
    before = contents(folder)
    with pytest.raises(InputError, match=cause):
        run(line)
    assert contents(folder) == before


def test_a_result_may_lie_beside_ppscans_files_and_keeps_its_mode(folder):
    run("convert g.txt pp/")
    (folder / "pp/out.tsv").touch(0o600)
    run("count pp -o pp/out.tsv")
    assert (folder / "pp/out.tsv").stat().st_mode & 0o777 == 0o600
    assert (folder / "pp/out.tsv").read_text().startswith("u\tv")


def test_the_header_flags_reach_the_reader():
    assert run("convert g.txt - --header").stdout.endswith("Edges: 1\n2\t3\n")


def test_stdout_is_appended_to(folder):
    (folder / "log").write_text("old\n")
    with (folder / "log").open("a") as log:
        subprocess.run(
            [sys.executable, "-m", "scancore", "count", "g.txt", "-o", "/dev/stdout"], stdout=log, check=True
        )
    assert (folder / "log").read_text() == "old\nu\tv\tcommon\n1\t2\t0\n2\t3\t0\n"


def test_sigterm_leaves_no_partial_file(folder):
    program = (
        "import os, signal; from scancore.support.files import atomic_output\n"
        "with atomic_output('out') as scratch: scratch.write_text('x'); os.kill(os.getpid(), signal.SIGTERM)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -signal.SIGTERM
    assert [path.name for path in folder.iterdir()] == ["g.txt"]


def test_a_full_compile_cache_is_left_out_and_serves_no_old_code(folder):
    def answer(value, room):
        (folder / "own.py").write_text(f"from scancore.support.jit import jit\n@jit\ndef f(): return {value}")
        limit = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({room}, {room}))"
        command = [sys.executable, "-Bc", f"{limit}; import own; print(own.f())"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    # 2,000 bytes hold the index, and not the code.
    assert [answer(1, 10**9), answer(22, 2000), answer(22, 10**9)] == ["1\n", "22\n", "22\n"]


def test_an_address_limit_gives_the_message_for_memory(folder):
    (folder / "g.txt").write_text("1 2")
    done = scancore(
        "count", "g.txt", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (150 << 20,) * 2)
    )
    assert "scancore: out of memory" in done.stderr and "Traceback" not in done.stderr, done.stderr
