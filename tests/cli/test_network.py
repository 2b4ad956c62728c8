import json

import pytest
from typer.testing import CliRunner

from scancore.cli.network import app
from scancore.support.errors import InputError
from tests.support.cli import scancore


def network(arguments, *more):
    return CliRunner().invoke(app, [*arguments.split(), *map(str, more)], catch_exceptions=False).stdout


def test_alltoall_prints_one_object():
    answer = json.loads(scancore("network", "alltoall", "--tree", "3x4x2", "--json").stdout)
    assert answer["load"] == answer["bound"] == [3, 6]
    assert [sorted(phase) for phase in answer["phases"]] == [list(range(24))] * 24


def test_alltoall_tells_people_the_default_and_finds_routes():
    text = network("alltoall --tree 8x2 --uplinks 4 --routes")
    assert "default: skew" in text
    assert "contention-free routes exist with uplinks [4]" in text


def test_reorder():
    command = "reorder --tree 4x2x8x4 --distances 1,2,4,6 --pattern ring --layout cyclic-bunch"
    answer = json.loads(network(command, "--json"))
    assert (answer["before"], answer["after"]) == (277440, 99960)
    assert sorted(answer["placement"]) == list(range(256))
    assert "fall from 277,440 to 99,960" in network(command)


def test_a_topology_file_stands_for_a_tree(tmp_path):
    path = tmp_path / "topology.conf"
    path.write_text("SwitchName=a Nodes=n[1-4]\nSwitchName=b Nodes=n[5-8]\nSwitchName=t Switches=a,b\n")
    for command in ("alltoall --json", "reorder --layout cyclic-scatter --json"):
        assert network(command, "--topology", path) == network(command, "--tree", "4x2")
    assert "on 4x2x1-2x2" in network("reorder --nodes n[3-5] --cores 4x2 --topology", path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("alltoall", "give --tree or --topology"),
        ("alltoall --tree 4x0", "like 4x2x8"),
        ("alltoall --tree 4x", "like 4x2x8"),
        ("alltoall --tree 99999x99999", "past the limit"),
        ("alltoall --tree 100x100", "at most 8192"),
        ("alltoall --tree 4 --topology f", "not both"),
        ("alltoall --tree 4x2 --routing x", "routing must be"),
        ("reorder --tree 3x2 --pattern recursive-doubling", "power of two"),
        ("reorder --tree 4x2 --pattern x", "unknown pattern"),
        ("reorder --tree 4x2 --layout x", "unknown layout"),
        ("reorder --tree 4x2 --distances 1", "needs 2 numbers"),
        ("reorder --tree 4x2 --distances 1,nan", "distances must"),
        ("reorder --tree 4x2 --distances 1,b", "written like"),
    ],
)
def test_mistakes_are_named(arguments, cause, monkeypatch):
    monkeypatch.delenv("SLURM_JOB_NODELIST", raising=False)
    with pytest.raises(InputError, match=cause):
        network(arguments)
