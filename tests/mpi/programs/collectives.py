"""Run under mpiexec: every method of every collective, against what each rank can work out alone."""

import os
import sys

import numpy as np

from scancore.mpi import algorithms, world
from scancore.mpi.collectives import Collectives, Network

SCHEDULES = ("auto", "mpi", "optimal", "skew", "shift", "xor")
ALLGATHERS = ("auto", "mpi", "ring", "bruck", "ring", "recursive-doubling")


def block(source, target=0):
    """Rows of uneven number, some none at all."""
    return np.arange(3 * ((5 * source + 3 * target + 1) % 4)).reshape(-1, 3) + 100.0 * source + target / 8


def check(team):
    rank, ranks = team.rank, range(team.size)
    outgoing, incoming = [block(rank, r) for r in ranks], [block(r, rank) for r in ranks]
    received, lengths = team.alltoall(np.vstack(outgoing), [*map(len, outgoing)])
    assert np.array_equal(received, np.vstack(incoming))
    assert lengths.tolist() == [*map(len, incoming)]
    assert team.bytes_received == received.nbytes - block(rank, rank).nbytes
    assert team.alltoall(np.arange(team.size) + 10 * rank)[0].tolist() == [rank + 10 * r for r in ranks]
    everything = np.vstack([block(r) for r in ranks])
    assert np.array_equal(team.allgather(block(rank)), everything)
    assert team.allgather(np.empty(0, bool)).shape == (0,)
    for root in {0, team.size // 2}:
        assert np.array_equal(team.broadcast(everything if rank == root else None, root), everything)
        gathered = team.gather(block(rank), root)
        assert np.array_equal(gathered, everything) if rank == root else gathered is None


with world.job() as comm:
    # As srun would describe ranks dealt round three nodes, two of them under one switch.
    node = comm.rank % 3
    os.environ.update(
        SLURM_STEP_ID="0",
        SLURMD_NODENAME=f"n{node}",
        SLURM_TOPOLOGY_ADDR=f"top.s{node // 2}.n{node}",
        SLURM_TOPOLOGY_ADDR_PATTERN="switch.switch.node",
    )
    algorithms.PART_BYTES = 40
    for alltoall, allgather in zip(SCHEDULES, ALLGATHERS, strict=True):
        if alltoall != "xor" or comm.size.bit_count() == 1:
            own = alltoall not in ("auto", "mpi")
            rooted = ("binomial-broadcast", "binomial-gather") if own else (alltoall, alltoall)
            with Collectives(
                comm, Network(None, None, None, "d-mod-k", alltoall, allgather, *rooted)
            ) as team:
                check(team)
                if comm.rank == 0:
                    print(alltoall, team.chosen)
    with Collectives(comm, Network(alltoall="mpi", allgather="mpi", broadcast="mpi", gather="mpi")) as team:
        team.largest_native = -1
        check(team)
        assert all("stops at 2 GiB" in choice for choice in team.chosen.values())
    sys.stdout.flush()
