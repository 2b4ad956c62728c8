"""Starting MPI, and ending every rank when one fails."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

from scancore.support.errors import ScancoreError, UnavailableError

Comm = Any  # an mpi4py intracommunicator
Result = TypeVar("Result")

_EXPECTED_ERRORS = (ScancoreError, OSError, MemoryError)
_GRACE_SECONDS = 2.0
# What launchers tell each process. mpiexec inside a Slurm job inherits srun's variable, so that comes last.
_LAUNCHED_SIZES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")


def start() -> Any:
    """mpi4py's MPI module. Importing it starts MPI."""
    if "PMI_JOBID" in os.environ and "mpi4py.MPI" not in sys.modules:
        _avoid_hang_under_srun()
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise UnavailableError(
            f"MPI is not available ({str(error).splitlines()[0]}); install the mpi extra, "
            "pip install '.[mpi]' in a checkout, and an MPI library such as mpich"
        ) from None
    return MPI


def library_name() -> str:
    """Such as "Open MPI", for a process that launches ranks. It does not start MPI, now or later."""
    import mpi4py

    mpi4py.rc.initialize = False
    return str(start().get_vendor()[0])


def library_version() -> str:
    name, numbers = start().get_vendor()
    return f"{name} {'.'.join(map(str, numbers))}"


@contextmanager
def job() -> Iterator[Comm]:
    """Yield the world. An error that leaves the block on any rank ends all of them, with its message."""
    comm = start().COMM_WORLD
    _check_launch(comm.size)
    if comm.size == 1:
        yield comm
        return
    failures = comm.Dup()
    try:
        yield comm
    except BaseException as error:
        _end_all(failures, error)
    failures.Free()


def on_first(comm: Comm, work: Callable[[], Result]) -> Result:
    """Do `work` on rank 0 alone, and give every rank its result or its error."""
    result = failure = None
    if comm.rank == 0:
        try:
            result = work()
        except _EXPECTED_ERRORS as error:
            failure = error
    _completes(comm.Ibarrier(), float("inf"))
    result, failure = comm.bcast((result, failure))
    if failure is not None:
        raise failure
    return result  # type: ignore[return-value]


def _avoid_hang_under_srun() -> None:
    """Over UCX, MPICH 5 sends the memory that follows a rank's address, often more than Slurm's pmi2 takes.

    Only pip's MPICH is known to have libfabric as well. Its first choice there, sockets, at times hangs too.
    """
    from importlib import metadata

    if any(metadata.distributions(name="mpich")):
        os.environ.setdefault("MPIR_CVAR_CH4_NETMOD", "ofi")
        os.environ.setdefault("FI_PROVIDER", "^sockets")


def _check_launch(size: int) -> None:
    """Under the wrong launcher each process is a world of its own, and all would write the same output."""
    launched = next((os.environ[name] for name in _LAUNCHED_SIZES if name in os.environ), "1")
    if size == 1 and launched != "1":
        raise UnavailableError(
            f"{launched} processes were launched, but MPI sees only this one: use the mpiexec of the library "
            "that mpi4py loads, or give srun --mpi=pmi2 (MPICH) or --mpi=pmix (Open MPI)"
        )


def _completes(request: Any, seconds: float) -> bool:
    """Wait asleep: MPI's own wait spins, on a core that a working rank's threads could use."""
    deadline = time.monotonic() + seconds
    while not request.Test():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.002)
    return True


def _end_all(failures: Comm, error: BaseException) -> NoReturn:
    """A mistake that every rank meets is told once. Otherwise the rest may be waiting, and are aborted."""
    message = _describe(error)
    if _completes(failures.Ibarrier(), _GRACE_SECONDS):
        for distinct in dict.fromkeys(failures.gather(message) or ()):
            print(f"scancore: {distinct}", file=sys.stderr, flush=True)
        failures.Barrier()
    else:
        print(f"scancore: rank {failures.rank} of {failures.size}: {message}", file=sys.stderr, flush=True)
        time.sleep(0.2)  # the launcher drops what it has not yet forwarded
        start().COMM_WORLD.Abort(1)
    raise SystemExit(1)


def _describe(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    if isinstance(error, MemoryError) and not isinstance(error, ScancoreError):
        return f"out of memory. {error}"
    if isinstance(error, _EXPECTED_ERRORS):
        return str(error)
    return "".join(traceback.format_exception(error)).rstrip()
