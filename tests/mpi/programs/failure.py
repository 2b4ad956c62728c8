"""Run under mpiexec: one rank fails in the way that the argument names, while the others wait for it."""

import os
import signal
import sys

from scancore.mpi import world
from scancore.support.errors import InputError

with world.job() as comm:
    if comm.rank == 1:
        if sys.argv[1] == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        raise {"mistake": InputError, "bug": KeyError, "memory": MemoryError}[sys.argv[1]]("the cause")
    comm.Barrier()
    print("went on")
