"""One run at a time in a directory.

Snakemake's own lock is switched off, by the public `nolock` in profiles/default. Its files outlive a killed
run, and then need `--unlock`; nor can it tell whether that run's jobs are still going. The system's locks end
with their process.
"""

import errno
import fcntl
import os
import shutil
import sys
from pathlib import Path

from scancore.support.errors import ScancoreError

_RUN_LOCK, _JOBS_LOCK = Path(".snakemake/scancore-run.lock"), Path(".snakemake/scancore-jobs.lock")
RUN = "SCANCORE_RUN"  # in the environment of a run's jobs, with its name
_NO_LOCKS_HERE = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


def claim_directory() -> None:
    """Hold the working directory until this process ends, and clear away what killed jobs left half done."""
    try:
        if _lock(_RUN_LOCK, fcntl.LOCK_EX | fcntl.LOCK_NB) is None:
            print("scancore: this file system has no locks; start only one run at a time", file=sys.stderr)
    except BlockingIOError:
        raise ScancoreError(
            f"{Path.cwd()} is locked by another run; wait for it, or work elsewhere"
        ) from None
    _wait_for_orphans()
    for leftover in list(Path("results").rglob(".partial-*")):
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink(missing_ok=True)


def announce_job() -> None:
    """Until this process ends, a new run waits for it."""
    _lock(_JOBS_LOCK, fcntl.LOCK_SH)


def _wait_for_orphans() -> None:
    """Jobs outlive a Snakemake that is killed alone. They would disturb our timings and race for outputs."""
    try:
        held = _lock(_JOBS_LOCK, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print("scancore: waiting for the jobs that a killed run left running here", file=sys.stderr)
        held = _lock(_JOBS_LOCK, fcntl.LOCK_EX)
    if held is not None:
        os.close(held)


def _lock(path: Path, mode: int) -> int | None:
    """The descriptor that holds the lock, or None on a file system without locks, as Lustre can be."""
    path.parent.mkdir(exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, mode)
    except OSError as error:
        os.close(descriptor)
        if error.errno in _NO_LOCKS_HERE:
            return None
        raise
    return descriptor
