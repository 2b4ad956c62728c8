"""Start a round's worker and make sure that a record comes of it: a time, or the reason for none."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from scancore.study.bench.job import OUR_FAULT, Job
from scancore.study.bench.machine import ending, marked, usable_cores
from scancore.study.bench.record import FAILED, KILLED, TIMED_OUT, Record
from scancore.support.errors import ScancoreError

# Killed itself, and as srun and shells report it. mpiexec gives the bare number of the signal.
_KILLED_STATUSES = (-signal.SIGKILL, 128 + signal.SIGKILL)
_NOT_THE_VARIANTS_FAULT = (-signal.SIGINT, -signal.SIGTERM, -signal.SIGHUP, OUR_FAULT)
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS")
_FAMILY = "SCANCORE_WORKER"  # in the environment of all that a worker starts, orphans included


def supervise(job: Job, timeout_s: float, launcher: Sequence[str] = ()) -> Record:
    """Run the job under `launcher`, such as `mpiexec -n 2`. A crash of our own code is a bug: it raises."""
    output, cell = Path(job.output), job.record
    output.unlink(missing_ok=True)
    with TemporaryDirectory(prefix="scancore-") as scratch:  # a worker that is ended cannot tidy up
        status = _run(replace(job, scratch=scratch), launcher, timeout_s)
    if status is None:
        return marked(cell, TIMED_OUT, f"no result within {timeout_s:g} s")
    if status in _KILLED_STATUSES or (launcher and status == signal.SIGKILL):
        return marked(cell, KILLED, "killed, as happens when memory runs out")
    if output.exists():  # a rank may mark the cell, and then end the others
        record = Record.read(output)
        output.unlink()
        return record
    if job.variant.must_work or status in _NOT_THE_VARIANTS_FAULT:
        raise ScancoreError(f"{cell.variant} failed on {cell.dataset} with exit status {status}")
    return marked(cell, FAILED, f"it {ending(status)}")


def _run(job: Job, launcher: Sequence[str], timeout_s: float) -> int | None:
    """The exit status, or None after a time-out. Every variant is held to as many cores as its cell names."""
    threads = job.record.threads
    environment = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads)) | {_FAMILY: job.scratch}
    hold = None
    if job.repeats and not launcher and hasattr(os, "sched_setaffinity"):
        hold = partial(os.sched_setaffinity, 0, usable_cores()[:threads])
    command = [*launcher, sys.executable, "-Pm", "scancore.study.bench.worker", pickle.dumps(job).hex()]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment, preexec_fn=hold) as worker:
        # Waiting with a time-out would poll, on the cores that are being timed.
        waiter = threading.Thread(target=worker.wait, daemon=True)
        waiter.start()
        try:
            waiter.join(min(timeout_s, threading.TIMEOUT_MAX))
            return worker.returncode
        finally:
            _end(worker, job.scratch)


def _end(worker: subprocess.Popen[bytes], family: str) -> None:
    """Leave nothing of the worker running beside the next timed job."""
    left = [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(_FAMILY) == family
    ]
    if worker.returncode is None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(worker.pid)
            left += [parent, *parent.children(recursive=True)]
    for request in (signal.SIGTERM, signal.SIGKILL):  # srun passes on only the first
        for process in left:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(request)
        left = psutil.wait_procs(left, timeout=3)[1]
