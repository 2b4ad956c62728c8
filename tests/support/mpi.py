"""Run MPI jobs where nothing else can reach them: mpiexec listens on every address that it sees."""

import os
import shutil
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.graphs import REPOSITORY

_PATH = f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin:/sbin"
# The launcher of an Open MPI that takes the place of the MPICH wheel; `make test-open-mpi` names one.
OPEN_MPI = os.environ.get("SCANCORE_TEST_OPEN_MPI", "")
_OPEN_MPI_SETTINGS = {
    "MPI4PY_LIBMPI": f"{Path(OPEN_MPI).parent.parent}/lib/libmpi.so.40:libmpi.so.40",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_orte_tmpdir_base": "/dev/shm",  # it names a folder by its process id, which namespaces repeat
}
# The workflow looks beside the interpreter first, so the wheel's launcher is covered, in this namespace only.
# A script, since a launcher may find its libraries by its own path.
_LAUNCHER_FIRST = """ && printf '#!/bin/sh\\nexec "$SCANCORE_TEST_OPEN_MPI" "$@"' >/dev/shm/mpiexec \\
&& chmod +x /dev/shm/mpiexec && mount --bind /dev/shm/mpiexec "$(command -v mpiexec)\""""
# The process namespace takes every rank with it when a time-out kills `unshare`.
_ISOLATE = [
    "unshare",
    *(["--map-root-user"] if os.geteuid() else []),
    *("--net", "--pid", "--kill-child", "--mount-proc", "sh", "-c"),
    "ip link set lo up && mount -t tmpfs tmpfs /dev/shm"  # a killed MPI leaves files there
    + (_LAUNCHER_FIRST if OPEN_MPI else "")
    + ' && "$@"',
    "sh",
]


def isolated(*command, timeout=120, env=None, **options):
    """Run any command that starts MPI, such as a workflow, with loopback as the only network."""
    if reason := _obstacle():
        if os.environ.get("SCANCORE_REQUIRE_MPI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return _run(command, timeout, env or {}, **options)


def mpiexec(ranks, *arguments, **options):
    """`mpiexec -n RANKS python ARGUMENTS`, such as mpiexec(3, "-m", "scancore", "count", path, "--mpi")."""
    return isolated(
        "mpiexec",
        *(["--oversubscribe"] if OPEN_MPI else []),
        "-n",
        ranks,
        sys.executable,
        *arguments,
        **options,
    )


def _run(command, timeout, env, **options):
    library = _OPEN_MPI_SETTINGS if OPEN_MPI else {}
    return subprocess.run(
        [*_ISOLATE, *map(str, command)],
        env={**os.environ, **library, "PATH": _PATH, "PYTHONPATH": str(REPOSITORY), **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
        **options,
    )


@cache
def _obstacle():
    if not find_spec("mpi4py"):
        return "mpi4py is not installed"
    for program in ("mpiexec", "unshare", "ip", *filter(None, [OPEN_MPI])):
        if not shutil.which(program, path=_PATH):
            return f"{program} is not installed"
    trial = _run(["true"], 30, {})
    return f"no private network namespace: {trial.stderr.strip()}" if trial.returncode else None
