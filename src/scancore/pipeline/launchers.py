"""The commands that start a cell's MPI ranks, each with the cores that the cell names."""

import subprocess

from scancore.mpi import world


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
