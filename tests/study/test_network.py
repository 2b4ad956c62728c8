import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from scancore.mpi.partition import cut_rows
from scancore.network import model
from scancore.network.placement import initial_layout
from scancore.network.tree import Fabric, Tree
from scancore.study.network import alltoall, list_exchange, reordering, tools
from tests.support.graphs import entries, make_graph
from tests.support.workflow import Workspace

GRAPH = make_graph(pair for first in range(0, 90, 3) for pair in combinations(range(first, first + 9), 2))


def require(part):
    if not tools.installed_for(part) and not os.environ.get("SCANCORE_REQUIRE_NETWORK_TOOLS"):
        pytest.skip("needs python3-simgrid and scotch")


def rows(findings):
    return next(iter(findings.tables.values())).astype(object).fillna("").to_numpy().tolist()


def test_the_reference_loads_reach_every_file(tmp_path):
    alltoall.link_load(most_ranks=105).write(tmp_path / "load")
    assert (
        "| 2x2x2x2 | 2, 3, 4 | 2, 3, 4 | 2, 4, 4 | 2, 4, 8 | 2, 4, 8 |" in (tmp_path / "load.md").read_text()
    )
    assert pd.read_csv(tmp_path / "load.csv").set_index("tree").loc["7x5x3", "shift"] == "7, 35"
    assert {path.suffix for path in tmp_path.iterdir()} == {".md", ".tex", ".csv", ".png", ".pdf"}


def test_simgrid_gives_the_reference_times_and_the_model_agrees():
    require("simulated_alltoall")
    findings = alltoall.simulated_alltoall(32)
    assert rows(findings) == [
        ["8x2 (4)", 16, 32, 16, 22, 23, 16, 16],
        ["3x4x2 (3, 2)", 24, 48, 24, 34, "", 24, 24],
        ["4x4x2 (4, 2)", 32, 128, 32, 46, 47, 32, 32],
        ["8x4 (6)", 32, 96, 64, 50, 55, 32, 48],
        ["8x4 (8)", 32, 96, 32, 31, 31, 32, 31],
    ]
    modelled = alltoall.link_load(32).tables["Modelled time"].astype(object).fillna("").to_numpy()
    assert modelled[:, :-1].tolist() == [row[:-1] for row in rows(findings)]
    assert all("imulated" in text for text in (findings.title, *findings.tables, findings.panels[0].title))


@pytest.mark.parametrize("pattern", ["ring", "bruck", "binomial-gather"])
def test_simgrid_agrees_with_the_model_of_a_collective(pattern):
    require("simulated_reordering")
    tree = Tree.parse("3x2").with_cores("2x2")
    layout = initial_layout(tree, "cyclic-bunch")
    modelled = model.pattern_time(Fabric.parse(tree, None), pattern, layout)
    # The model leaves out the links inside a node.
    assert modelled <= reordering.milliseconds(tree, pattern, layout) <= 1.1 * modelled


def test_scotch_gives_the_reference_hop_bytes():
    require("hop_bytes")
    scotch = {row[0]: row[-1] for row in rows(reordering.hop_byte_counts(256))}
    assert (scotch["recursive-doubling"], scotch["ring"], scotch["binomial-broadcast"]) == (98816, 99960, 386)


def test_the_lists_of_a_clique_are_modelled_and_a_large_graphs_simulated():
    clique = make_graph(combinations(range(4), 2))  # its lists of 2 and 3 have a head of 2 words each
    assert list_exchange.bytes_per_edge(clique, 1) == 4 * (4 + 5) / 6
    assert list_exchange.bytes_per_edge(clique, 2) == 4 * (4 * 1.5 + 5 * 1.75) / 6
    require("simulated_lists")
    table = list_exchange.simulated_lists(64).tables["Simulated time, s"].set_index("tree")
    # Without contention, a node's link is the limit.
    assert table.loc["8x8 (8)", "shift"] == pytest.approx(table.loc["8x8 (8)", "GB to each node"], abs=0.11)
    assert table.loc["8x8 (7)", alltoall.COLOURED] < 0.6 * table.loc["8x8 (7)", "shift"]


def test_the_traffic_matrix_has_each_edge_once():
    ranks = 5
    holder = np.repeat(range(ranks), np.diff(cut_rows(GRAPH, "cpu-pivot", ranks)))
    between = np.zeros((ranks, ranks), int)
    for u, v in entries(GRAPH):
        between[holder[u], holder[v]] += 4
    traffic = alltoall.traffic_matrix(GRAPH, alltoall.owned_counts(GRAPH), ranks)
    assert np.array_equal(traffic + traffic.T, between)


@pytest.mark.parametrize("graph", [GRAPH, make_graph([])])
def test_a_graphs_traffic_is_simulated(graph, tmp_path):
    require("graph_traffic")
    findings = alltoall.graph_traffic(graph, "<b>", most_ranks=16)
    findings.write(tmp_path / "g")
    assert [time > 0 for time in rows(findings)[0][2:]] == [graph.edges > 0] * 6
    assert "<b>" not in (tmp_path / "g.md").read_text()


@pytest.mark.parametrize(
    ("part", "advice"),
    [
        ("simulated_alltoall", "apt-get install python3-simgrid"),
        pytest.param("hop_bytes", "apt-get install scotch", marks=pytest.mark.slow),
    ],
)
def test_a_missing_program_skips_its_part_with_advice(tmp_path, part, advice):
    command = [
        sys.executable,
        "-m",
        "scancore",
        "step",
        "network",
        part,
        "-o",
        tmp_path / "out",
        "--most-ranks=192",
    ]
    bare = os.environ | {"PATH": str(tmp_path), "SCANCORE_SIMGRID_PYTHON": "absent"}
    done = subprocess.run(command, env=bare, capture_output=True, text=True, check=True)
    assert advice in done.stderr
    assert advice in (tmp_path / "out.md").read_text()
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_workflow_builds_the_study_and_notices_simgrid(tmp_path, monkeypatch):
    require("graph_traffic")
    space = Workspace(tmp_path)
    with monkeypatch.context() as patched:
        patched.setenv("SCANCORE_SIMGRID_PYTHON", "absent")
        space.run("network", "--cores", 2)
    assert (
        "| 8x8x8x2 | 8, 60, 256 | 8, 60, 256 |" in (space.path / "results/network/link_load.md").read_text()
    )
    assert "not installed" in (space.path / "results/network/graph_traffic/mine.md").read_text()
    again = " ".join(space.run("network", "--dry-run"))
    assert "graph_traffic" in again
    assert "link_load" not in again
