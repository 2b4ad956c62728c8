"""The ranks of one machine: the memory that they share, and how they divide its cores and GPUs."""

import os
from contextlib import ExitStack

import numpy as np

from scancore.mpi import shared_file, world
from scancore.support.parallel import thread_count


class Node:
    def __init__(self, comm: world.Comm) -> None:
        self.comm = comm.Split_type(world.start().COMM_TYPE_SHARED, key=comm.rank)
        self.index, self.size = self.comm.rank, self.comm.size

    def zeros(self, length: int, dtype: type) -> np.ndarray:
        if self.size == 1:
            return np.zeros(length, dtype)
        size = length * np.dtype(dtype).itemsize
        with ExitStack() as cleanup:
            path = self.comm.bcast(
                None if self.index else cleanup.enter_context(shared_file.create(size)).name
            )
            mapping = shared_file.Mapping(path, size)
            self.comm.Barrier()  # the file loses its name while empty, so a killed job leaves no memory taken
        mapping.enlarge_pages(self.index, self.size)
        self.comm.Barrier()
        return mapping.data.view(dtype)

    def own_threads(self) -> int:
        return max(self.own_cores(), 1)

    def own_cores(self) -> int:
        """This rank's part of the cores, which other ranks may be free to use too. It can be none."""
        cpus = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
        ranks_on_these_cores = sum(not cpus.isdisjoint(theirs) for theirs in self.comm.allgather(cpus))
        return thread_count() // ranks_on_these_cores

    def first_gpu(self, each: int) -> int:
        """Ranks take `each` GPUs in turn, and share them once there are none left."""
        from scancore.cuda.discovery import gpu_names

        return self.index % max(len(gpu_names()) // each, 1) * each
