"""A command with an empty cache interprets small work, and gives what compiled code gives."""

import os
import re
import subprocess
import sys

import networkx as nx
import pytest
from typer.testing import CliRunner

from scancore.cli.main import app
from tests.support.cli import scancore
from tests.support.graphs import REPOSITORY


@pytest.fixture
def fresh(tmp_path):
    return os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}


@pytest.mark.parametrize(
    "line",
    ["count", "cluster --eps 0.5 --mu 2", "communities", "truss", "coreness", "similar --top 2", "sweep"],
)
def test_a_small_graph_compiles_nothing(tmp_path, fresh, line):
    rows = (f"é{u},é{v},{u + v / 8}\n" for u, v in nx.ring_of_cliques(3, 4).edges)
    (path := tmp_path / "g.csv").write_text("".join(rows))
    arguments = [*line.split(), str(path), "-o", "-"]
    done = scancore(*arguments, env=fresh)
    assert done.stdout == CliRunner().invoke(app, arguments).stdout != ""
    assert "compiling" not in done.stderr and not list(tmp_path.rglob("*.nbc"))


def test_a_larger_graph_is_compiled_for_once(tmp_path, fresh):
    (tmp_path / "g.txt").write_text("".join(f"{v} {v + 1}\n" for v in range(100_000)))
    runs = [scancore("info", tmp_path / "g.txt", env=fresh) for _ in range(2)]
    assert [(run.returncode, run.stderr.count("compiling")) for run in runs] == [(0, 1), (0, 0)]


def test_what_earlier_commands_spent_leads_to_compiling_and_a_program_compiles_at_once(tmp_path, fresh):
    (tmp_path / "kernel.py").write_text(
        "from scancore.support.jit import jit\n@jit\ndef one():\n    return 1\n"
    )

    def is_compiled(
        start="from scancore.support.progress import may_interpret; may_interpret.set()", **settings
    ):
        code = f"{start}\nfrom kernel import one; assert one() == 1; print(len(one.signatures))"
        return int(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=fresh | settings))

    assert [is_compiled(), is_compiled(), is_compiled("", NUMBA_CACHE_DIR=str(tmp_path / "other"))] == [
        0,
        0,
        1,
    ]
    (spent,) = tmp_path.rglob("*.spent")
    spent.write_text("100")
    assert is_compiled()
    spent.unlink()
    assert is_compiled()  # from the cache


@pytest.mark.slow
def test_interpreted_routines_agree_with_compiled_ones_to_the_bit():
    files = [
        "tests/cpu/test_kernels.py::test_each_layout_matches_the_oracle",
        *(f"tests/formats/test_{name}.py" for name in ("edge_list", "name_table", "bvgraph", "write")),
        *(f"tests/analysis/test_{name}.py" for name in ("truss", "similar")),
        "tests/cli/test_analysis.py",
    ]
    options = [
        "-qx",
        "-p",
        "no:cacheprovider",
        "-p",
        "tests.support.both_ways",
        "-k",
        "not real and not million",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *files], cwd=REPOSITORY, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    checked = set(re.search("Run both ways: (.*)", done.stdout)[1].split())
    assert {"parse_rows", "_enter", "count_pivots", "_choose", "peel", "search", "decide_edges"} <= checked
