from pathlib import Path

import numpy as np
import pytest

from scancore.mpi.algorithms import Network, choose, usual_pattern
from scancore.mpi.machine import Place, machine_of
from scancore.support.errors import InputError
from tests.support.graphs import REPOSITORY
from tests.support.mpi import mpiexec

PROGRAMS = Path(__file__).with_name("programs")
slow = pytest.mark.slow


def places(nodes, switches=lambda node: ()):
    return [Place(switches(node), f"n{node}", ("0",)) for node in nodes]


@pytest.mark.parametrize("ranks", [4, 7, *(pytest.param(n, marks=slow) for n in (1, 2, 3, 8))])
def test_every_method_gives_the_original_order_on_an_uneven_allocation(ranks):
    done = mpiexec(ranks, PROGRAMS / "collectives.py")
    assert done.returncode == 0, done.stderr
    assert "'alltoall': 'optimal (as asked)'" in done.stdout


@slow
def test_messages_past_two_gigabytes():
    done = mpiexec(2, PROGRAMS / "large.py", timeout=400)
    assert done.stdout.count("checked") == 2, done.stderr


def test_nodes_and_sockets_are_grouped_whatever_the_rank_order():
    machine = machine_of([Place((), f"n{rank % 2}", (str(rank // 2 % 2),)) for rank in range(8)])
    assert (machine.tree.shape, machine.source) == ((2, 2, 2), None)
    assert machine.leaves.tolist() == [0, 4, 2, 6, 1, 5, 3, 7]


def test_the_three_sources_of_a_tree_agree(tmp_path):
    nodes, path = [0, 1, 2, 3] * 2, tmp_path / "topology.conf"
    path.write_text("SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n[2-4]\nSwitchName=t Switches=a,b\n")
    for machine in (
        machine_of(places(nodes), tree="2x2"),
        machine_of(places(nodes), topology=path),
        machine_of(places(nodes, lambda node: ("t", "ab"[node // 2]))),
    ):
        assert machine.tree.shape == (2, 1, 2, 2)
        assert machine.leaves.tolist() == [0, 2, 4, 6, 1, 3, 5, 7]
    with pytest.raises(InputError, match="does not list the node n9"):
        machine_of(places([0, 9]), topology=path)


def test_slurm_branches_may_differ_in_depth():
    machine = machine_of(places(range(4), lambda node: ("t", "m", "a") if node < 2 else ("t", "b")))
    assert machine.tree.shape == (1, 1, 2, 1, 2)


def test_ranks_may_fill_part_of_a_tree_but_not_overfill_it():
    assert str(machine_of(places([0] * 5), tree="4x2").tree) == "1-4x2"
    with pytest.raises(InputError, match="too few for 5 ranks"):
        machine_of(places([0] * 5), tree="2x2")


def test_ranks_are_reordered_only_for_a_predicted_gain():
    def chosen(nodes, collective, tree="2x2"):
        machine = machine_of(places(nodes), tree)
        return choose(Network(), machine, collective, usual_pattern(collective, 16, 2**30), 0, fits=True)

    block, cyclic = np.arange(16) // 4, np.arange(16) % 4
    assert chosen(block, "allgather").method == "mpi"
    assert chosen(block, "gather").method == "mpi"
    assert chosen(cyclic, "allgather", tree=None)[:2] == ("mpi", "no topology was given")
    method, reason, order = chosen(cyclic, "allgather")
    assert (method, cyclic[order].tolist()) == ("ring", block.tolist())
    assert "25% of the time" in reason


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"alltoall": "ring"}, "alltoall must be"),
        ({"alltoall": "xor"}, "power of two"),
        ({"allgather": "recursive-doubling"}, "power of two"),
        ({"routing": "best"}, "routing must be"),
        ({"uplinks": "2,2"}, "uplinks needs"),
    ],
)
def test_wrong_settings_are_refused_before_any_work(settings, cause):
    with pytest.raises(InputError, match=cause):
        Network(**settings).check(machine_of(places([0] * 6), "3x2"))


def test_the_manuals_program_runs():
    program = (REPOSITORY / "docs/collectives.md").read_text().split("```text\n")[1].partition("```")[0]
    done = mpiexec(3, "-c", program)
    assert done.stdout.count("'allgather': 'bruck") == 3, done.stderr
