"""Start a cell's worker and make sure that a record comes of it: a time, or the reason for none."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from scancore.bench.job import Job
from scancore.bench.machine import marked
from scancore.bench.record import KILLED, TIMED_OUT, Record
from scancore.support.errors import ScancoreError

# Killed itself; as mpiexec reports a killed rank; as srun and shells do.
_KILLED_STATUSES = (-signal.SIGKILL, signal.SIGKILL, 128 + signal.SIGKILL)


def supervise(job: Job, timeout_s: float, launcher: Sequence[str] = ()) -> Record:
    """Run the job under `launcher`, such as `mpiexec -n 2`. A crash is a bug: it raises."""
    output = Path(job.output)
    output.unlink(missing_ok=True)
    with TemporaryDirectory(prefix="scancore-") as scratch:  # a worker that is ended cannot tidy up
        job = replace(job, scratch=scratch)
        status = _run([*launcher, sys.executable, "-Pm", "scancore.bench.worker", job.to_json()], timeout_s)
    if status is None:
        marked(job.record, TIMED_OUT, f"no result within {timeout_s:g} s").write(output)
    elif status in _KILLED_STATUSES:
        marked(job.record, KILLED, "killed, as happens when memory runs out").write(output)
    elif status and not (launcher and output.exists()):  # a rank may mark the cell, then end the others
        raise ScancoreError(f"{job.record.variant} failed on {job.record.dataset} with exit status {status}")
    return Record.read(output)


def _run(command: list[str], timeout_s: float) -> int | None:
    """The exit status, or None after a time-out."""
    with psutil.Popen(command, stdin=subprocess.DEVNULL) as worker:
        try:
            return int(worker.wait(timeout_s))
        except psutil.TimeoutExpired:
            return None
        finally:
            _end(worker)


def _end(worker: psutil.Popen) -> None:
    """Leave nothing of the worker running beside the next timed job."""
    with suppress(psutil.NoSuchProcess):
        family = [worker, *worker.children(recursive=True)]
        for ending in (signal.SIGTERM, signal.SIGKILL):  # srun passes on only the first
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(ending)
            family = psutil.wait_procs(family, timeout=3)[1]
