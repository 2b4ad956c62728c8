"""The steps that give a cell its record. A cell is judged here, on the machine that runs it."""

import json
import platform
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scancore.bench.job import Job
from scancore.bench.machine import marked
from scancore.bench.record import KILLED, OUT_OF_MEMORY, TOO_FEW_CORES, TOO_FEW_GPUS, UNAVAILABLE, Record
from scancore.bench.supervisor import supervise
from scancore.kernel.registry import is_cuda
from scancore.pipeline.cells import ALL_CORES, Cell
from scancore.pipeline.needs import MARGIN_MINUTES
from scancore.support.errors import OutOfMemoryError

# Two pretend devices, too small for a graph of a thousand edges, exercise splitting and passes.
_PRETEND_GPUS, _PRETEND_MEMORY = 2, 16 << 10
_EMULATION_LIMIT_S = 3600


def measure(
    task: str,
    store: str,
    output: str,
    cores: int = 1,
    minutes: int = 60,
    timeout_s: float | None = None,
    attempts_left: int = 0,
    slurm_mpi: str | None = None,
    slurm_gpus: int = 0,
) -> None:
    """Time one cell. On Slurm, `cores` are each rank's; otherwise the ranks share them."""
    settings = json.loads(task)
    cell = Cell.of(settings["cell"])
    sharers = 1 if slurm_mpi else cell.ranks
    threads = max(cores // sharers, 1) if cell.threads == ALL_CORES else int(cell.threads)
    record = _identity(cell._replace(threads=threads), settings)
    if lacking := _lack(record, cores, sharers, slurm_gpus):
        return lacking.write(output)
    launcher = []
    if cell.ranks > 1:
        srun = ["srun", f"--mpi={slurm_mpi}", f"--cpus-per-task={cores}", "--kill-on-bad-exit"]
        launcher = [*(srun if slurm_mpi else ["mpiexec"]), "-n", str(cell.ranks)]
        if not (find_spec("mpi4py") and shutil.which(launcher[0])):
            return marked(record, UNAVAILABLE, f"it needs mpi4py and {launcher[0]}").write(output)
    optional = {key: settings.get(key) for key in ("gpu_memory", "ppscan")}
    job = Job(record, store, output, settings["repeats"], **optional)
    granted_s = 60 * max(minutes - MARGIN_MINUTES, minutes / 2)
    record = supervise(job, min(timeout_s or granted_s, granted_s), launcher)
    if record.status in (OUT_OF_MEMORY, KILLED) and attempts_left:
        Path(output).unlink()
        raise OutOfMemoryError(f"{record.message}; failing, so that the job is retried with more memory")


def emulate(task: str, store: str, output: str) -> None:
    """Get one kernel's answer, without a GPU and without a time."""
    settings = json.loads(task)
    gpus = _PRETEND_GPUS if is_cuda(settings["cell"]["variant"]) else 0
    record = _identity(Cell(**settings["cell"], order="original", gpus=gpus, threads=1), settings)
    supervise(Job(record, store, output, emulate=True, gpu_memory=_PRETEND_MEMORY), _EMULATION_LIMIT_S)


def _identity(cell: Cell, settings: dict[str, Any]) -> Record:
    return Record(**cell._asdict(), eps=settings["eps"], mu=settings["mu"])


def _lack(record: Record, cores: int, sharers: int, slurm_gpus: int) -> Record | None:
    """The marked record, if the `sharers` ranks on this machine would not get what the cell names."""
    if record.gpus:
        from scancore.cuda.device import gpu_names

        if (found := len(gpu_names())) < (needed := record.gpus * sharers):
            record.details["gpus_offered"] = max(found // sharers, slurm_gpus // record.ranks)
            return marked(record, TOO_FEW_GPUS, f"it needs {needed}, and {platform.node()} has {found}")
    if cores < (needed := record.threads * sharers):
        return marked(record, TOO_FEW_CORES, f"it needs {needed}, and the job has {cores}")
    return None
