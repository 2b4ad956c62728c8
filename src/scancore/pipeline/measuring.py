"""The steps that give a cell its record. A cell is judged here, on the machine that runs it."""

import json
import platform
import shutil
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scancore.bench.job import Job
from scancore.bench.machine import marked
from scancore.bench.record import KILLED, OUT_OF_MEMORY, TOO_FEW_CORES, TOO_FEW_GPUS, UNAVAILABLE, Record
from scancore.bench.supervisor import supervise
from scancore.kernel.registry import is_cuda
from scancore.pipeline.cells import ALL_CORES, Cell
from scancore.support.errors import OutOfMemoryError

_PRETEND_GPUS = 2
_EMULATION_LIMIT_S = 3600


@dataclass(frozen=True)
class Allowance:
    """How a cell is run. Unlike its task, none of this makes a finished record stale."""

    timeout_s: float = 3600
    slurm_mpi: str | None = None  # srun's --mpi; None when not on Slurm, as are the rest
    slurm_gpus: int = 0  # requested for each rank
    slurm_cores: int = 0
    attempt: int = 1
    attempts: int = 1

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def measure(task: str, store: str, output: str, cores: int, allowed: Allowance) -> None:
    """Time one cell. On Slurm, `cores` are each rank's; otherwise the ranks share them."""
    settings = json.loads(task)
    cell = Cell.of(settings["cell"])
    sharers = 1 if allowed.slurm_mpi else cell.ranks
    threads = max(cores // sharers, 1) if cell.threads == ALL_CORES else int(cell.threads)
    record = _identity(cell._replace(threads=threads), settings)
    if lacking := _lack(record, cores, sharers, allowed):
        return lacking.write(output)
    launcher = []
    if cell.ranks > 1:
        srun = ["srun", f"--mpi={allowed.slurm_mpi}", f"--cpus-per-task={cores}", "--kill-on-bad-exit"]
        launcher = [*(srun if allowed.slurm_mpi else ["mpiexec"]), "-n", str(cell.ranks)]
        if not (find_spec("mpi4py") and shutil.which(launcher[0])):
            return marked(record, UNAVAILABLE, f"it needs mpi4py and {launcher[0]}").write(output)
    optional = {key: settings.get(key) for key in ("gpu_memory", "ppscan")}
    _attempt(Job(record, store, output, settings["repeats"], **optional), launcher, allowed)


def emulate(task: str, store: str, output: str) -> None:
    """Get one kernel's answer, without a GPU and without a time."""
    settings = json.loads(task)
    gpus = _PRETEND_GPUS if is_cuda(settings["cell"]["variant"]) else 0
    record = _identity(Cell(**settings["cell"], order="original", gpus=gpus, threads=1), settings)
    # A device no larger than the store cannot hold the counts as well, so the kernel works in passes.
    for stores in (1, 4, 64):
        job = Job(record, store, output, emulate=True, gpu_memory=stores * Path(store).stat().st_size)
        if supervise(job, _EMULATION_LIMIT_S).status != OUT_OF_MEMORY:
            return


def _identity(cell: Cell, settings: dict[str, Any]) -> Record:
    return Record(**cell._asdict(), eps=settings["eps"], mu=settings["mu"])


def _lack(record: Record, cores: int, sharers: int, allowed: Allowance) -> Record | None:
    """The marked record, if the `sharers` ranks on this machine would not get what the cell names."""
    if record.gpus:
        from scancore.cuda.device import gpu_names

        if (found := len(gpu_names())) < (needed := record.gpus * sharers):
            record.details["offered"] = max(found // sharers, allowed.slurm_gpus)
            return marked(record, TOO_FEW_GPUS, f"it needs {needed}, and {platform.node()} has {found}")
    if cores < (needed := record.threads * sharers):
        record.details["offered"] = max(cores // sharers, allowed.slurm_cores)
        return marked(record, TOO_FEW_CORES, f"it needs {needed}, and the job has {cores}")
    return None


def _attempt(job: Job, launcher: list[str], allowed: Allowance) -> None:
    """Fail for lack of memory while another attempt, with more, is to come.

    Slurm fails any job in which the kernel killed a process, whatever it wrote. So the last attempt does
    not risk another kill: it hands in the record of the one before.
    """
    output, is_last = Path(job.output), allowed.attempt >= allowed.attempts
    killed = output.with_suffix(".killed")
    if is_last and allowed.attempt > 1 and killed.exists():
        killed.replace(output)
        return
    killed.unlink(missing_ok=True)
    record = supervise(job, allowed.timeout_s, launcher)
    if record.status in (OUT_OF_MEMORY, KILLED) and not is_last:
        if record.status == KILLED:
            output.replace(killed)
        output.unlink(missing_ok=True)
        raise OutOfMemoryError(f"{record.message}; failing, so that the job is retried with more memory")
