"""The ranks of one machine: the memory that they share, and how they divide its cores and GPUs.

The memory is a mapped file, in huge pages where Linux grants them. An MPI shared window would do, but it gets
small pages, and the kernels read their tables at random.
"""

import mmap
import os
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, gettempdir
from typing import IO

import numpy as np

from scancore.mpi import world
from scancore.support.errors import OutOfMemoryError
from scancore.support.memory import format_size
from scancore.support.parallel import thread_count

HUGE_PAGE = 1 << 21

_MADV_COLLAPSE = 25  # Linux 6.1; unlike MADV_HUGEPAGE, it works on shared memory as usually configured


class Node:
    def __init__(self, comm: world.Comm) -> None:
        self.comm = comm.Split_type(world.start().COMM_TYPE_SHARED, key=comm.rank)
        self.index, self.size = self.comm.rank, self.comm.size

    def zeros(self, length: int, dtype: type) -> np.ndarray:
        if self.size == 1:
            return np.zeros(length, dtype)
        size = length * np.dtype(dtype).itemsize
        with ExitStack() as cleanup:
            path = self.comm.bcast(None if self.index else cleanup.enter_context(create(size)).name)
            mapping = Mapping(path, size)
            self.comm.Barrier()  # the file loses its name while empty, so a killed job leaves no memory taken
        mapping.enlarge_pages(self.index, self.size)
        self.comm.Barrier()
        return mapping.data.view(dtype)

    def own_cores(self) -> int:
        """This rank's part of the cores, which other ranks may be free to use too. It can be none."""
        cpus = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
        ranks_on_these_cores = sum(not cpus.isdisjoint(theirs) for theirs in self.comm.allgather(cpus))
        return thread_count() // ranks_on_these_cores

    def first_gpu(self, each: int) -> int:
        """Ranks take `each` GPUs in turn, and share them once there are none left."""
        from scancore.cuda.discovery import gpu_names

        return self.index % max(len(gpu_names()) // each, 1) * each


def create(size: int) -> IO[bytes]:
    """A file of zeros with room for `size` bytes. It goes when it is closed and nothing maps it."""
    folder = Path("/dev/shm" if sys.platform == "linux" else gettempdir())
    # A larger file would be granted, and would then kill whoever writes to it.
    if size > (free := shutil.disk_usage(folder).free):
        raise OutOfMemoryError(
            f"the ranks of this node need {format_size(size)} more in {folder}, which has "
            f"{format_size(free)} free; enlarge it, or run one rank on each node"
        )
    file = NamedTemporaryFile(dir=folder, prefix="scancore-")  # noqa: SIM115
    file.truncate(size + 2 * HUGE_PAGE)
    return file


class Mapping:
    """The data starts one huge page into the file, at an address that is a multiple of one."""

    def __init__(self, path: str, size: int) -> None:
        with Path(path).open("r+b") as file:
            # A mapping cannot be told its address, but it lands where one of its length was just removed.
            with mmap.mmap(file.fileno(), size + HUGE_PAGE) as trial:
                offset = np.frombuffer(trial, np.uint8).ctypes.data % HUGE_PAGE
            self._map = mmap.mmap(file.fileno(), size + HUGE_PAGE, offset=offset)
        self._start = HUGE_PAGE - offset
        self.data = np.frombuffer(self._map, np.uint8, size, self._start)

    def enlarge_pages(self, part: int, parts: int) -> None:
        """For one of equal parts of the data, while it is all zeros. Small pages are merely slower."""
        first, last = (len(self.data) // HUGE_PAGE * index // parts * HUGE_PAGE for index in (part, part + 1))
        if sys.platform == "linux" and first < last:
            self.data[first:last:HUGE_PAGE] = 0
            with suppress(OSError):
                self._map.madvise(_MADV_COLLAPSE, self._start + first, last - first)
