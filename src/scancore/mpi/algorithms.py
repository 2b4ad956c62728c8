"""Collectives made of point-to-point messages, and the choice between them and MPI's own.

MPI's own serves unless another is asked for or a model predicts a gain. Rank r's block of a buffer of bytes
is buffer[starts[r] : starts[r + 1]]. Rank 0 is the root.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scancore.mpi.machine import Machine
from scancore.mpi.world import Comm
from scancore.network import model
from scancore.network.model import NATIVE
from scancore.network.patterns import binomial_children, binomial_parent, steps, strides
from scancore.network.placement import reorder
from scancore.network.schedules import SCHEDULES, make_schedule
from scancore.network.tree import Fabric
from scancore.support.errors import InputError

# Before MPI 4 a count is a 32-bit integer, so longer messages go in parts.
PART_BYTES = 1 << 30

Message = tuple[int, np.ndarray]  # the other rank, and the bytes


def transfer(comm: Comm, sends: Iterable[Message] = (), receives: Iterable[Message] = ()) -> None:
    requests = [
        post(data[start : start + PART_BYTES], peer)
        for post, messages in ((comm.Irecv, receives), (comm.Isend, sends))
        for peer, data in messages
        for start in range(0, len(data), PART_BYTES)
    ]
    for request in requests:
        request.Wait()


def phased_alltoall(
    comm: Comm, partners: Iterable[Sequence[int]], outgoing: list[np.ndarray], incoming: list[np.ndarray]
) -> None:
    """`partners` holds this rank's (destination, source) in each phase."""
    for destination, source in partners:
        transfer(comm, [(destination, outgoing[destination])], [(source, incoming[source])])


def ring(comm: Comm, buffer: np.ndarray, starts: np.ndarray) -> None:
    for step in range(comm.size - 1):
        sends = _blocks(comm.rank + 1, buffer, starts, comm.rank - step, 1)
        transfer(comm, sends, _blocks(comm.rank - 1, buffer, starts, comm.rank - step - 1, 1))


def recursive_doubling(comm: Comm, buffer: np.ndarray, starts: np.ndarray) -> None:
    for stride in strides(comm.size):
        partner = comm.rank ^ stride
        sends = _blocks(partner, buffer, starts, comm.rank & -stride, stride)
        transfer(comm, sends, _blocks(partner, buffer, starts, partner & -stride, stride))


def bruck(comm: Comm, buffer: np.ndarray, starts: np.ndarray) -> None:
    """Blocks go straight to their places, round the end of the buffer, so no rotation follows."""
    for stride in strides(comm.size):
        count, ahead = min(stride, comm.size - stride), comm.rank + stride
        sends = _blocks(comm.rank - stride, buffer, starts, comm.rank, count)
        transfer(comm, sends, _blocks(ahead, buffer, starts, ahead, count))


def binomial_broadcast(comm: Comm, buffer: np.ndarray) -> None:
    if comm.rank:
        transfer(comm, receives=[(binomial_parent(comm.rank), buffer)])
    for child in reversed(binomial_children(comm.rank, comm.size)):
        transfer(comm, [(child, buffer)])


def binomial_gather(comm: Comm, block: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The blocks of this rank's subtree: all of them, at the root."""
    rank, size = comm.rank, comm.size
    place = starts - starts[rank]

    def end(head: int) -> int:
        return int(place[min(head + (head & -head or size), size)])

    buffer = np.empty(end(rank), np.uint8)
    buffer[: len(block)] = block
    children = binomial_children(rank, size)
    transfer(comm, receives=[(child, buffer[place[child] : end(child)]) for child in children])
    if rank:
        transfer(comm, [(binomial_parent(rank), buffer)])
    return buffer


ALLGATHERS = {"recursive-doubling": recursive_doubling, "ring": ring, "bruck": bruck}


def _blocks(peer: int, buffer: np.ndarray, starts: np.ndarray, first: int, count: int) -> list[Message]:
    """`count` blocks from `first` on, as one message, or two where they wrap round. Ranks wrap too."""
    size = len(starts) - 1
    first %= size
    spans = ((first, min(first + count, size)), (0, max(first + count - size, 0)))
    return [(peer % size, buffer[starts[low] : starts[high]]) for low, high in spans]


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
    if gain := model.predicted_gain(after, before):
        return Choice(pattern, f"on reordered ranks, {gain}", order)
    return Choice(NATIVE, "the load model predicts no gain from reordering")


def _best_order(machine: Machine, method: str, root: int) -> np.ndarray | None:
    if method in SCHEDULES:
        return None
    placement = reorder(machine.tree, method, np.roll(machine.leaves, -root)).placement
    return np.argsort(machine.leaves)[placement]
