"""Run a variant for one round, and make a record of it whatever happens."""

import platform
import shutil
import subprocess
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from scancore.kernel.variant import Variant
from scancore.mpi import world
from scancore.study.bench.fingerprints import own_sources
from scancore.study.bench.job import Job
from scancore.study.bench.machine import commits, marked, usable_cards
from scancore.study.bench.record import (
    KILLED,
    OUT_OF_MEMORY,
    TOO_FEW_CORES,
    TOO_FEW_GPUS,
    UNAVAILABLE,
    Record,
)
from scancore.study.bench.supervisor import supervise
from scancore.study.pipeline import builds
from scancore.study.pipeline.cells import Limits
from scancore.support.addresses import without_secrets
from scancore.support.errors import OutOfMemoryError

_PRETEND_GPUS = 2
_EMULATION_LIMIT_S = 3600


def measure(job: Job, cores: int, limits: Limits) -> Record:
    """One round, or with no repeats just the answer. The ranks on a node share `cores`."""
    record, variant = job.record, job.variant
    record.family, record.params = variant.family, variant.params
    record.build = without_secrets(variant.build)
    for build in builds.paths_of(variant):
        if reason := builds.why_unfit(build):
            return marked(record, *reason)
    if job.emulate:
        return _emulate(job)
    if lacking := _lack(record, variant, cores, limits):
        return lacking
    launcher = []
    if record.ranks > 1:
        starter = srun(limits.slurm_mpi, cores) if limits.slurm_mpi else mpiexec()
        launcher = [*starter, "-n", str(record.ranks)]
    record = _attempt(job, launcher, limits)
    if not job.repeats:
        return record
    taken = {"machine": record.hardware["id"], "run": limits.run}
    if limits.slurm_mpi:
        taken["queue"] = "slurm"
    if limits.shared_node:
        taken["node"] = "shared"
    record.rounds = [taken]
    record.versions |= commits(*own_sources(variant)[:1])
    return record


def _emulate(job: Job) -> Record:
    job.record.gpus = _PRETEND_GPUS
    if job.variant.command:
        return marked(job.record, UNAVAILABLE, "a program cannot be emulated, so its answer is unchecked")
    # A device no larger than the store cannot hold the counts as well, so the kernel works in passes.
    for stores in (1, 4, 64):
        record = supervise(
            replace(job, gpu_memory=stores * Path(job.store).stat().st_size), _EMULATION_LIMIT_S
        )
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


def _lack(record: Record, variant: Variant, cores: int, limits: Limits) -> Record | None:
    """The marked record, if the ranks on this machine would not get what the cell names."""
    ranks_per_node = limits.ranks_per_node(record.ranks)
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


def mpiexec() -> list[str]:
    """Open MPI would bind each rank to one core, and refuse more ranks than there are physical cores."""
    version = _said_by("mpiexec", "--version")
    is_open_mpi = "Open MPI" in version or "OpenRTE" in version
    return ["mpiexec", *(["--bind-to", "none", "--oversubscribe"] if is_open_mpi else [])]


def srun(mpi: str, cores: int) -> list[str]:
    """`mpi` is the config's `slurm.mpi`."""
    if mpi == "auto":
        # Open MPI 5 speaks only PMIx, and so do most builds of 4. MPICH and Intel MPI speak PMI-2.
        is_pmix = world.library_name() == "Open MPI" and "pmix" in _said_by("srun", "--mpi=list")
        mpi = "pmix" if is_pmix else "pmi2"
    return ["srun", f"--mpi={mpi}", f"--cpus-per-task={cores}", "--kill-on-bad-exit"]


def _said_by(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr
