import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from scancore.cli.main import app
from scancore.support.errors import InputError
from tests.support.cli import scancore
from tests.support.graphs import sample

# Two triangles with a path between them, and an edge apart.
EDGES = "1 2\n2 3\n1 3\n3 4\n4 5\n5 6\n6 7\n5 7\n90 80\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.txt").write_text(EDGES)

    def invoke(line, *more):
        result = CliRunner().invoke(app, [*line.split(), *map(str, more)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


def test_count_writes_each_edge_once(run, tmp_path):
    figures = json.loads(run("count g.txt -o c.tsv --vertex-triangles t.csv --json"))
    assert figures.pop("seconds").keys() == {"read", "compute", "bin_search", "write"}
    assert figures == {"vertices": 9, "edges": 9, "triangles": 2, "kernel": "cpu-pivot", "passes": 1}
    rows = "u v common|1 2 1|1 3 1|2 3 1|3 4 0|4 5 0|5 6 1|5 7 1|6 7 1|80 90 0|"
    assert (tmp_path / "c.tsv").read_text() == rows.replace(" ", "\t").replace("|", "\n")
    assert pd.read_csv("t.csv")["triangles"].tolist() == [1, 1, 1, 0, 1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("line", "kernel", "phases"),
    [
        ("g.txt --threads 2", "cpu-pivot", "read compute"),
        ("g.txt --kernel cpu-merge", "cpu-merge", "read compute bin_search"),
        ("g.txt --emulate", "cuda-pivot", "read"),
        ("g.counts", "saved", "read compute bin_search"),
    ],
)
def test_triangles_prints_the_total_alone(run, line, kernel, phases):
    run("count g.txt -o g.counts")
    assert run(f"triangles {line}") == "2\n"
    figures = json.loads(run(f"triangles {line} --json"))
    assert list(figures.pop("seconds")) == phases.split()
    assert figures == {"vertices": 9, "edges": 9, "triangles": 2, "kernel": kernel}


def test_a_large_total_has_no_commas_and_remarks_stay_off_stdout(run, tmp_path):
    (tmp_path / "g.txt").write_text("".join(f"{u} {v}\n" for u in range(30) for v in range(30)))
    assert run("triangles g.txt") == f"{30 * 29 * 28 // 6}\n"


@pytest.mark.parametrize(("name", "read"), [("c.csv", pd.read_csv), ("c.parquet", pd.read_parquet)])
def test_count_adds_scores(run, name, read):
    assert "triangles  2" in run(f"count g.txt --scores Jaccard,similarity -o {name}")
    assert read(name).iloc[0].to_dict() == pytest.approx(
        {"u": 1, "v": 2, "common": 1, "jaccard": 1 / 3, "similarity": 1}
    )


@pytest.mark.parametrize(
    "kernel", ["auto", "cpu-merge", "cuda-4-8 --emulate --gpus 2", "cuda-pivot --emulate"]
)
def test_cluster_writes_roles_and_nothing_else_to_stdout(run, kernel):
    rows = "vertex role cluster|1 core 1|2 core 1|3 core 1|4 hub |5 core 5|6 core 5|7 core 5|"
    rows += "80 outlier |90 outlier |"
    table = run(f"cluster g.txt --eps 0.7 --mu 2 -o - --kernel {kernel}")
    assert table == rows.replace(" ", "\t").replace("|", "\n")


def test_an_emulated_run_reports_no_kernel_time(run):
    figures = json.loads(run("count g.txt --emulate --json"))
    assert (figures["kernel"], figures["emulated"], list(figures["seconds"])) == (
        "cuda-pivot",
        True,
        ["read"],
    )


@pytest.mark.parametrize("command", ["count", "cluster", "sweep"])
def test_json_gives_the_copied_bytes_of_a_cuda_kernel(run, command):
    one, two = (json.loads(run(f"{command} g.txt --emulate --gpus {gpus} --json")) for gpus in (1, 2))
    assert 0 < one["copied_bytes"] < two["copied_bytes"]
    assert "copied_bytes" not in json.loads(run(f"{command} g.txt --json"))


@pytest.mark.parametrize("kernel", ["auto", "cpu-pivot"])
def test_the_ppscan_layout_is_that_program_s_byte_for_byte(run, tmp_path, kernel):
    folder = sample("pscan/CA-GrQc")
    run(f"cluster --eps 0.3 --to ppscan -o result.txt --kernel {kernel}", folder)
    assert (tmp_path / "result.txt").read_bytes() == (folder / "result-0.3-5.txt").read_bytes()


def test_sweep_suggests_writes_and_draws(run, tmp_path):
    assert "--eps 0.7 --mu 2" in run("sweep g.txt --eps 0.7,0.2 --mu 2,9 -o s.tsv --plot s.png")
    assert pd.read_table("s.tsv")["clusters"].tolist() == [1, 0, 2, 0]
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(run("sweep g.txt --mu 9 --json --plot none.pdf"))["suggested"] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cluster g.txt --eps 0", "eps must"),
        ("cluster g.txt --mu 0", "mu must"),
        ("cluster g.txt --to xml", "xml"),
        ("count g.txt --kernel cpu-pruned", "unknown kernel"),
        ("count g.txt --kernel cpu-merge --emulate", "runs on the CPU"),
        ("triangles g.txt --kernel cpu-pruned", "unknown kernel"),
        ("count g.txt --threads 0", "threads must"),
        ("count g.txt --gpu-memory lots", "memory size"),
        ("count g.txt --balance even", "balance must"),
        ("count g.txt --scores cosine", "cosine"),
        ("count g.txt -o ./g.txt", "also the input"),
        ("count g.txt -o a --vertex-triangles a", "another output"),
        ("count g.txt -o absent/c.tsv", "no folder"),
        ("count g.txt -o - --json", "stdout"),
        ("sweep g.txt --mu 2,x", "mu must"),
        ("sweep g.txt -o s.tsv --plot s.doc", ".png"),
    ],
)
def test_a_mistake_is_named_and_touches_no_file(run, tmp_path, line, cause):
    with pytest.raises(InputError, match=cause):
        run(line)
    assert [path.read_text() for path in tmp_path.iterdir()] == [EDGES]


def test_an_error_is_one_line_without_a_traceback(tmp_path):
    result = scancore("cluster", tmp_path / "absent.txt")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "absent.txt" in result.stderr
