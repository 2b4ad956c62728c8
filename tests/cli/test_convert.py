"""scancore info and scancore convert."""

import json

import pytest
from typer.testing import CliRunner

from scancore.cli.main import app
from scancore.formats.read import read
from scancore.support.errors import InputError
from tests.support.cli import scancore


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.csv").write_text("from,to\n5,7\n7,5\n7,9\n4,4\n")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_info_prints_figures_on_stdout_and_remarks_on_stderr():
    done = scancore("info", "g.csv", "--json")
    expected = {
        "vertices": 4,
        "edges": 2,
        "isolated": 1,
        "max_degree": 2,
        "loops_dropped": 1,
        "repeats_dropped": 1,
    }
    assert json.loads(done.stdout).items() >= expected.items()
    assert json.loads(done.stdout)["remarks"] == ["took line 1 as the header: 'from,to'"]
    assert "g.csv: took line 1 as the header" in done.stderr
    assert "dropped 1 loops and 1 repeats" in done.stderr


def test_info_on_an_empty_graph(folder):
    (folder / "empty.txt").touch()
    assert run("info", "empty.txt").stdout.split()[:6] == ["format", "edges", "vertices", "0", "edges", "0"]


@pytest.mark.parametrize(
    ("arguments", "format"),
    [
        (["out.csr"], "store"),
        (["out"], "store"),
        (["out.mtx.gz"], "mtx"),
        (["out.parquet"], "parquet"),
        (["out.graphml"], "graphml"),
        (["out.gml.gz"], "gml"),
        (["out/"], "ppscan"),
        (["out", "--to", "ppscan"], "ppscan"),
        (["out", "--to", "edgelist"], "edges"),
    ],
)
def test_convert_picks_the_format_and_can_run_again(arguments, format):
    for order in ("original", "rev_deg"):
        figures = json.loads(
            run("convert", "g.csv", *arguments, "--order", order, "--json", "--lossy").stdout
        )
        graph = read(arguments[0])
        assert (graph.notes["format"], graph.edges, figures["edges"]) == (format, 2, 2)
    assert format not in ("store", "mtx", "ppscan") or graph.degrees.tolist() == [2, 1, 1, 0]


def test_convert_to_stdout():
    assert run("convert", "g.csv", "-", "--lossy").stdout == "# Nodes: 3 Edges: 2\n5\t7\n7\t9\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["g.csv"], "also the input"),
        (["out.sif"], "cannot write .sif"),
        (["out", "--to", "metis"], "choose one of"),
        (["out", "--order", "best"], "unknown order 'best'"),
        (["out.csr.gz"], "neither packed"),
        (["absent/out.csr"], "no folder"),
        ([".", "--to", "mtx"], "it is a folder"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(folder, arguments, cause):
    with pytest.raises(InputError, match=cause):
        run("convert", "g.csv", *arguments)
    assert [path.name for path in folder.iterdir()] == ["g.csv"]


def test_a_bad_file_gives_one_line_and_no_output(folder):
    (folder / "g.csv").write_text("1,2\n3\n")
    done = scancore("convert", "g.csv", "out.csr")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1].startswith("scancore: g.csv: line 2: the row has only one field")
    assert not (folder / "out.csr").exists()
