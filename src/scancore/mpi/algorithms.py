"""Collectives made of point-to-point messages, over buffers of bytes.

Rank r's block of a buffer is buffer[starts[r] : starts[r + 1]]. Rank 0 is the root.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from scancore.mpi.world import Comm
from scancore.network.patterns import binomial_children, binomial_parent, strides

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
