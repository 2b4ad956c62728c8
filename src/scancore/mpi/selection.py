"""Which algorithm serves each collective: MPI's own, unless one is asked for or a model predicts a gain."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scancore.mpi.algorithms import ALLGATHERS
from scancore.mpi.machine import Machine
from scancore.network import model
from scancore.network.fabric import Fabric
from scancore.network.model import NATIVE
from scancore.network.patterns import steps
from scancore.network.placement import reorder
from scancore.network.schedules import SCHEDULES, make_schedule
from scancore.support.errors import InputError

AUTO = "auto"
# The first of each serves when MPI's own cannot.
METHODS = {
    "alltoall": ("shift", *sorted(SCHEDULES.keys() - {"shift"})),
    "allgather": ("ring", *sorted(ALLGATHERS.keys() - {"ring"})),
    "broadcast": ("binomial-broadcast",),
    "gather": ("binomial-gather",),
}
# Where MPICH leaves each logarithmic allgather for the ring, in bytes gathered.
_DOUBLING_BYTES, _BRUCK_BYTES = 512 << 10, 80 << 10


@dataclass(frozen=True)
class Network:
    """What the user says of the network, and the methods asked for: auto, mpi or one of METHODS."""

    tree: str | None = None
    topology: str | Path | None = None
    uplinks: str | None = None
    routing: str = "d-mod-k"
    alltoall: str = AUTO
    allgather: str = AUTO
    broadcast: str = AUTO
    gather: str = AUTO

    def check(self, machine: Machine) -> None:
        model.check_routing(self.routing)
        Fabric.parse(machine.tree, self.uplinks)
        for collective, methods in METHODS.items():
            if (asked := getattr(self, collective)) not in (AUTO, NATIVE, *methods):
                raise InputError(f"{collective} must be auto, mpi or {', '.join(methods)}, not {asked!r}")
        if self.alltoall in SCHEDULES:
            make_schedule(self.alltoall, machine.tree)
        if self.allgather in ALLGATHERS:
            steps(self.allgather, machine.tree.leaves)


class Choice(NamedTuple):
    method: str
    reason: str
    order: np.ndarray | None = None  # for a reordered collective, the rank that plays each part


def usual_pattern(collective: str, ranks: int, size: int) -> str:
    """What MPI's own collective is taken to do with `size` bytes in all."""
    if collective == "allgather" and ranks.bit_count() == 1 and size < _DOUBLING_BYTES:
        return "recursive-doubling"
    return "bruck" if collective == "allgather" and size < _BRUCK_BYTES else METHODS[collective][0]


def choose(network: Network, machine: Machine, collective: str, usual: str, root: int, fits: bool) -> Choice:
    """`fits` says whether MPI's own collective can count this many bytes."""
    asked, fabric = getattr(network, collective), Fabric.parse(machine.tree, network.uplinks)
    if asked not in (AUTO, NATIVE):
        return Choice(asked, "as asked", _best_order(machine, asked, root))
    if asked == NATIVE:
        choice = Choice(NATIVE, "as asked")
    elif machine.source is None:
        choice = Choice(NATIVE, "no topology was given")
    elif collective == "alltoall":
        choice = Choice(*model.choose_schedule(fabric, network.routing, machine.leaves))
    else:
        choice = _reordered_if_faster(machine, fabric, usual, root)
    if choice.method == NATIVE and not fits:
        return Choice(usual, "this MPI's own stops at 2 GiB", _best_order(machine, usual, root))
    return choice


def _reordered_if_faster(machine: Machine, fabric: Fabric, pattern: str, root: int) -> Choice:
    """Fewer hop-bytes are not enough: a gather can have those, and crowd the root's link."""
    order = _best_order(machine, pattern, root)
    before = model.pattern_time(fabric, pattern, np.roll(machine.leaves, -root))
    after = model.pattern_time(fabric, pattern, machine.leaves[order])
    if model.is_gain(after, before):
        return Choice(pattern, f"on reordered ranks, {model.promise(after, before)}", order)
    return Choice(NATIVE, "the load model predicts no gain from reordering")


def _best_order(machine: Machine, method: str, root: int) -> np.ndarray | None:
    if method in SCHEDULES:
        return None
    placement = reorder(machine.tree, method, np.roll(machine.leaves, -root)).placement
    return np.argsort(machine.leaves)[placement]
