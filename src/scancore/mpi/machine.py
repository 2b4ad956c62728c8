"""Where each rank runs: its socket, its node and the switches above, as one tree."""

import os
import platform
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scancore.mpi.world import Comm, on_first
from scancore.network.slurm import read_topology, task_switches
from scancore.network.tree import Tree
from scancore.support.errors import InputError

_NODE_LEVELS = 2  # sockets, then nodes


class Place(NamedTuple):
    switches: tuple[str, ...]  # from the top down, where Slurm tells them
    node: str
    sockets: tuple[str, ...]  # several for a rank that is not bound to one


@dataclass(frozen=True, eq=False)
class Machine:
    tree: Tree  # with a leaf for each rank
    leaves: np.ndarray  # the leaf of each rank
    source: str | None  # what told of the switches; None when only nodes and sockets are known


def detect(comm: Comm, tree: str | None = None, topology: str | Path | None = None) -> Machine:
    """The machine under a communicator. Every rank calls this, and all get the same answer."""
    places = comm.gather(_own_place())
    return on_first(comm, lambda: machine_of(places, tree, topology))


def machine_of(places: list[Place], tree: str | None = None, topology: str | Path | None = None) -> Machine:
    if tree is not None and topology is not None:
        raise InputError("give --tree or --topology, not both")
    nodes = [place.node for place in places]
    if tree is not None:
        return _on_stated_tree(places, Tree.parse(tree))
    if topology is not None:
        return _below(read_topology(topology).paths_below_top(nodes), places, str(topology))
    if depth := max(len(place.switches) for place in places):
        # A branch with fewer switches than another repeats its lowest one.
        paths = [(*place.switches, *(place.switches[-1:] or ("",)) * depth)[1:depth] for place in places]
        return _below(paths, places, "Slurm")
    return _below([()] * len(places), places, None)


def _below(switches: list[tuple], places: list[Place], source: str | None) -> Machine:
    paths = [(*above, place.node, place.sockets) for above, place in zip(switches, places, strict=True)]
    return Machine(*Tree.from_paths(paths, _NODE_LEVELS), source)


def _on_stated_tree(places: list[Place], tree: Tree) -> Machine:
    """Ranks fill the leaves from the left, node by node. A tree too small for that has nodes as leaves."""
    found, source = _below([()] * len(places), places, None), f"the tree {tree}"
    nodes = found.tree.nodes[found.leaves]
    if 1 < nodes.max() + 1 <= tree.leaves < len(places):
        return _below([tuple(path) for path in tree.subtrees[-2::-1, nodes].T.tolist()], places, source)
    return Machine(tree.first(len(places)), found.leaves, source)


def _own_place() -> Place:
    cpus = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    files = (Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id") for cpu in cpus)
    sockets = sorted({file.read_text().strip() for file in files if file.exists()})
    # Only srun tells each task its own place: mpiexec hands on what the batch script's node was told.
    environment = os.environ if "SLURM_STEP_ID" in os.environ else {}
    return Place(
        task_switches(environment), environment.get("SLURMD_NODENAME") or platform.node(), tuple(sockets)
    )
