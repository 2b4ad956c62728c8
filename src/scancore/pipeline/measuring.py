"""The jobs that run a variant. There are many, so this module starts them without importing much."""

import json
import os
import platform
import shutil
import statistics
import sys
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scancore.bench.job import Job
from scancore.bench.machine import marked, usable_cards, usable_cores
from scancore.bench.record import KILLED, OK, OUT_OF_MEMORY, TOO_FEW_CORES, TOO_FEW_GPUS, UNAVAILABLE, Record
from scancore.bench.supervisor import supervise
from scancore.kernel.registry import VARIANTS
from scancore.kernel.variant import Variant
from scancore.pipeline import launchers
from scancore.pipeline.cells import REFERENCE, Cell
from scancore.pipeline.claim import announce_job
from scancore.support.errors import OutOfMemoryError, ScancoreError

RUN_ID = "SCANCORE_RUN"  # in the environment: rounds of one run took turns with each other
_PRETEND_GPUS = 2
_EMULATION_LIMIT_S = 3600


@dataclass(frozen=True)
class Limits:
    """How a cell is run. Unlike its description, none of this makes a finished record stale."""

    timeout_s: float = 3600
    slurm_mpi: str | None = None  # the config's slurm.mpi; None when not on Slurm, as are the rest
    slurm_gpus: int = 0  # requested for each rank
    slurm_cores: int = 0
    attempt: int = 1
    attempts: int = 1

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def measure(
    description: dict[str, Any], inputs: list[str], output: str, cores: int, limits: Limits
) -> Record:
    """Time one round. On Slurm, `cores` are each rank's; otherwise the ranks share them."""
    store, reference, *earlier_round = inputs
    if earlier_round and (earlier := Record.read(earlier_round[0])).status != OK:
        return earlier  # what hung or crashed is not tried in every round
    cell, variant = Cell.of(description["cell"]), Variant.from_json(description["variant"])
    ranks_per_node = 1 if limits.slurm_mpi else cell.ranks
    cores = min(cores, len(usable_cores()))  # --cores may promise more than there are
    record = replace(cell.record(cores // ranks_per_node), source=description["code"])
    if lacking := _lack(record, variant, cores, ranks_per_node, limits):
        return lacking
    launcher = []
    if cell.ranks > 1:
        starter = launchers.srun(limits.slurm_mpi, cores) if limits.slurm_mpi else launchers.mpiexec()
        launcher = [*starter, "-n", str(cell.ranks)]
    job = Job(
        record, variant, store, output, description["repeats"], reference=reference, project=not earlier_round
    )
    record = _attempt(replace(job, gpu_memory=description.get("gpu_memory")), launcher, limits)
    return replace(record, rounds=[{"machine": record.hardware["id"], "run": os.environ.get(RUN_ID, "")}])


def answer(description: dict[str, Any], inputs: list[str], output: str, cores: int, limits: Limits) -> Record:
    """The answer that every variant is held to. It is not timed."""
    record = Cell(**description["cell"], order="original", variant=REFERENCE).record(cores)
    return _attempt(Job(record, VARIANTS[REFERENCE], inputs[0], output, repeats=0), [], limits)


def emulate(description: dict[str, Any], inputs: list[str], output: str, *_: object) -> Record:
    """Get one kernel's answer, without a GPU and without a time."""
    (store, reference), variant = inputs, Variant.from_json(description["variant"])
    cell = Cell(**description["cell"], order="original", gpus=_PRETEND_GPUS).record(cores=1)
    job = Job(replace(cell, source=description["code"]), variant, store, output, 0, True, reference=reference)
    # A device no larger than the store cannot hold the counts as well, so the kernel works in passes.
    for stores in (1, 4, 64):
        record = supervise(replace(job, gpu_memory=stores * Path(store).stat().st_size), _EMULATION_LIMIT_S)
        if record.status != OUT_OF_MEMORY:
            break
    return record


def missing_software(variant: Variant, ranks: int, on_slurm: bool) -> str | None:
    launcher = "srun" if on_slurm else "mpiexec"
    if ranks > 1 and not (find_spec("mpi4py") and shutil.which(launcher)):
        return f"it needs mpi4py and {launcher}"
    if variant.library and not find_spec(variant.library[0]):
        return f"it needs the Python module {variant.library[0]}, which is in scancore's extra `peers`"
    return None


def _lack(record: Record, variant: Variant, cores: int, ranks_per_node: int, limits: Limits) -> Record | None:
    """The marked record, if the `ranks_per_node` ranks on this machine would not get what the cell names."""
    if record.gpus and (found := len(usable_cards(variant))) < (needed := record.gpus * ranks_per_node):
        record.details["offered"] = max(found // ranks_per_node, limits.slurm_gpus)
        return marked(record, TOO_FEW_GPUS, f"it needs {needed}, and {platform.node()} has {found}")
    if cores < (needed := record.threads * ranks_per_node):
        record.details["offered"] = max(cores // ranks_per_node, limits.slurm_cores)
        return marked(record, TOO_FEW_CORES, f"it needs {needed}, and the job has {cores}")
    if message := missing_software(variant, record.ranks, bool(limits.slurm_mpi)):
        return marked(record, UNAVAILABLE, message)
    return None


def _attempt(job: Job, launcher: list[str], limits: Limits) -> Record:
    """Fail for lack of memory while another attempt, with more, is to come.

    Slurm fails any job in which the kernel killed a process, whatever it wrote. So the last attempt does
    not risk another kill: it hands in the record of the one before.
    """
    killed, is_last = Path(job.output).with_suffix(".killed"), limits.attempt >= limits.attempts
    earlier = Record.read(killed) if is_last and limits.attempt > 1 and killed.exists() else None
    killed.unlink(missing_ok=True)
    record = earlier or supervise(job, limits.timeout_s, launcher)
    if record.status in (OUT_OF_MEMORY, KILLED) and not is_last:
        if record.status == KILLED:
            record.write(killed)
        raise OutOfMemoryError(f"{record.message}; failing, so that the job is retried with more memory")
    return record


def main(step: str, description: str, limits: str, cores: str, output: str, *inputs: str) -> None:
    announce_job()
    run = {"measure": measure, "answer": answer, "emulate": emulate}[step]
    record = run(json.loads(description), list(inputs), output, int(cores), Limits(**json.loads(limits)))  # type: ignore[operator]
    record.write(output)
    outcome = ": ".join(filter(None, (record.status, record.message)))
    if record.samples:
        outcome = f"{statistics.median(record.samples['core_checking_s']):.3g} s"
    print(f"{record.variant} on {record.dataset} ({record.order}): {outcome}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (ScancoreError, OSError) as error:
        sys.exit(f"scancore: {error}")
