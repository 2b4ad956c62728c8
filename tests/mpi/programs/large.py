"""Run on two ranks: a single message of more than 2^31 bytes, through each collective."""

import numpy as np

from scancore.mpi import world
from scancore.mpi.collectives import Collectives, Network

LENGTH, PERIOD = 2**31 + 4099, 4099
OWN = Network(alltoall="optimal", allgather="bruck", broadcast="binomial-broadcast", gather="binomial-gather")


def check(received):
    assert len(received) == LENGTH
    assert np.array_equal(received[::PERIOD], np.arange(LENGTH // PERIOD + 1) % 251 + 1)
    assert np.count_nonzero(received) == LENGTH // PERIOD + 1


with world.job() as comm:
    data = np.zeros(LENGTH * comm.rank, np.uint8)
    data[::PERIOD] = np.arange(len(data[::PERIOD])) % 251 + 1
    verify = len if comm.rank else check
    for network in (Network(), OWN):
        with Collectives(comm, network) as ranks:
            verify(ranks.alltoall(data, [len(data), 0])[0])
            verify(ranks.allgather(data))
            verify(ranks.broadcast(data, root=1))
            gathered = ranks.gather(data)
            assert gathered is None if comm.rank else check(gathered) is None
            del gathered
    print("checked")
