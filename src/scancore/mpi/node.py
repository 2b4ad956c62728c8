"""The ranks of one machine: the memory that they share, and how they divide its cores and GPUs."""

import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from scancore.kernel.contract import Node
from scancore.mpi import world
from scancore.support.errors import OutOfMemoryError
from scancore.support.memory import format_size
from scancore.support.parallel import thread_count

_SHARED_MEMORY = Path("/dev/shm")


class SharedNode(Node):
    """Arrays from `zeros` are MPI shared windows. They are gone after `close`."""

    def __init__(self, comm: world.Comm) -> None:
        self.comm = comm.Split_type(world.start().COMM_TYPE_SHARED, key=comm.rank)
        self.index, self.size = self.comm.rank, self.comm.size
        self._windows: list[Any] = []

    def zeros(self, length: int, dtype: type) -> np.ndarray:
        if self.size == 1:
            return super().zeros(length, dtype)
        size = length * np.dtype(dtype).itemsize
        if self.index == 0:
            _require_shared_memory(size)
        window = world.start().Win.Allocate_shared(max(size, 1) if self.index == 0 else 0, comm=self.comm)
        window.Lock_all()
        self._windows.append(window)
        array = np.frombuffer(window.Shared_query(0)[0], dtype, length)
        array[length * self.index // self.size : length * (self.index + 1) // self.size] = 0
        self.barrier()
        return array

    def barrier(self) -> None:
        for window in self._windows:
            window.Sync()
        self.comm.Barrier()
        for window in self._windows:
            window.Sync()

    def close(self) -> None:
        while self._windows:
            window = self._windows.pop()
            window.Unlock_all()
            window.Free()
        self.comm.Free()

    def own_threads(self) -> int:
        """This rank's part of the cores, which other ranks may be free to use too."""
        cpus = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
        sharers = sum(not cpus.isdisjoint(theirs) for theirs in self.comm.allgather(cpus))
        return max(thread_count() // sharers, 1)

    def first_gpu(self, each: int) -> int:
        """Ranks take `each` GPUs in turn, and share them once there are none left."""
        from scancore.cuda.device import gpu_names

        return self.index % max(len(gpu_names()) // each, 1) * each


def _require_shared_memory(size: int) -> None:
    """A window larger than /dev/shm is granted, and then kills whoever writes to it."""
    if _SHARED_MEMORY.is_dir() and size > (free := shutil.disk_usage(_SHARED_MEMORY).free):
        raise OutOfMemoryError(
            f"the ranks of this node need {format_size(size)} more in {_SHARED_MEMORY}, which has "
            f"{format_size(free)} free; enlarge it, or run one rank for each node"
        )
