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
        ("communities g.txt -o x.gexf", r"\.parquet, \.graphml or \.gml"),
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


@pytest.mark.parametrize(
    "line",
    [
        "convert long.txt g.mtx",
        "convert long.txt pp/",
        "convert long.txt new/",
        "count long.txt -o g.mtx.ids.tsv --vertex-triangles /dev/full",
        "communities long.txt -o g.mtx.ids.tsv --hubs /dev/full",
    ],
)
def test_several_files_are_replaced_together_or_not_at_all(folder, line):
    (folder / "old.txt").write_text("5 7\n")
    for output in ("g.mtx", "pp/"):
        run(f"convert old.txt {output}")
    (folder / "long.txt").write_text("".join(f"{'x' * 500}{n},{'x' * 500}{n + 1}\n" for n in range(40)))
    before, limits = contents(folder), resource.getrlimit(resource.RLIMIT_FSIZE)
    if line.startswith("convert"):  # the graph fits, and the table of its ids does not
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises((InputError, OSError), match=r"File too large|No space left"):
            run(line)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(folder) == before and not (folder / "new").exists()


def test_an_output_may_have_the_longest_name(folder):
    run(f"count g.txt -o {'x' * 251}.tsv")
    assert (folder / f"{'x' * 251}.tsv").read_text().startswith("u\tv")


def test_a_dash_is_stdin_and_closed_streams_do_no_harm():
    assert (
        scancore("count", "-", "-o", "-", input="1 2\n", preexec_fn=lambda: os.close(2)).stdout
        == "u\tv\tcommon\n1\t2\t0\n"
    )
    done = scancore("count", "g.txt", "-o", "-", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (1, "scancore: cannot write to stdout: it is closed\n")


def test_a_store_and_a_counts_file_keep_weights_for_min_weight(folder):
    (folder / "w.txt").write_text("1 2 5\n2 3 1\n1 3 4\n")
    run("convert w.txt w.csr --order rev_deg")
    run("count w.csr -o w.counts")
    assert run("count w.counts --min-weight 2 -o -").stdout == "u\tv\tcommon\n1\t2\t0\n1\t3\t0\n"
    run("convert w.counts bare.csr --no-weights")
    with pytest.raises(InputError, match="there are no weights"):
        run("info bare.csr --min-weight 2")


def test_results_show_the_kind_of_each_vertex():
    assert run("count g.txt --two-mode -o -").stdout.endswith("column:2\trow:1\t0\ncolumn:3\trow:2\t0\n")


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
