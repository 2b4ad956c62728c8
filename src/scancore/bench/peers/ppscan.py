"""A user's own build of ppSCAN (RapidsAtHKUST/ppSCAN). It prunes, so it gives cores but no counts."""

import os
import re
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scancore.bench.job import Job
from scancore.bench.loop import Answer, Trial
from scancore.bench.machine import high_water_mark
from scancore.formats import ppscan
from scancore.graph.csr import Graph
from scancore.support.errors import OutOfMemoryError, ScancoreError, UnavailableError

_CORE_CHECKING_PHASES = ("prune execution time", "first-phase bsp time", "second-phase bsp time")
_WHOLE_CLUSTERING = "Total time without IO"
_POLL_S = 0.02


@contextmanager
def prepared(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    if (job.rule.eps * 100).denominator != 1:
        raise UnavailableError(f"ppSCAN takes at most two decimals of eps, not {job.record.eps}")
    if not 0 < len(graph.neighbours) < 2**31:
        raise UnavailableError("ppSCAN takes from 1 to 2^30 - 1 edges")
    with TemporaryDirectory(dir=job.scratch) as scratch:
        folder = Path(scratch, "graph")
        ppscan.write(graph, folder)
        yield partial(_trial, graph, job, folder)


def _trial(graph: Graph, job: Job, folder: Path) -> Trial:
    eps, mu = f"{Decimal(job.record.eps):.2f}", str(job.rule.mu)
    printed, peak = _run([str(job.ppscan), str(folder), eps, mu, "output"], job.record.threads)
    core_checking = sum(_seconds(printed, phase) for phase in _CORE_CHECKING_PHASES)
    result, cores = folder / f"result-{eps}-{mu}.txt", np.zeros(graph.vertices, np.bool_)
    with result.open() as lines:
        cores[[int(line.split()[1]) for line in lines if line.startswith("c ")]] = True
    result.unlink()
    seconds = dict.fromkeys(("core_checking_s", "compute_s", "without_transfer_s"), core_checking)
    seconds |= {"bin_search_s": 0.0, "sim_cal_s": 0.0}
    details = {"clustering_s": _seconds(printed, _WHOLE_CLUSTERING)}
    return Trial(Answer.of_cores(graph, cores), seconds, details=details, peak_memory=peak)


def _run(command: list[str], threads: int) -> tuple[str, int | None]:
    """What ppSCAN printed, and its peak memory. It has no thread option, so it is held to some cores."""
    cores = sorted(os.sched_getaffinity(0))[:threads]
    hold = partial(os.sched_setaffinity, 0, cores)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, preexec_fn=hold
    ) as process:
        peak, printed = None, None
        while printed is None:
            peak = high_water_mark(process.pid) or peak
            with suppress(subprocess.TimeoutExpired):
                printed = process.communicate(timeout=_POLL_S)[0]
    if process.returncode == -signal.SIGKILL:
        raise OutOfMemoryError("ppSCAN was killed, as happens when memory runs out")
    if process.returncode:
        raise ScancoreError(f"{command[0]} ended with status {process.returncode}: {printed[-200:].strip()}")
    return printed, peak


def _seconds(printed: str, label: str) -> float:
    if not (match := re.search(rf"{label}:\s*(\d+) ms", printed)):
        raise ScancoreError(f"ppSCAN printed no {label!r}; build ppSCAN-release at commit 2fea37c")
    return int(match[1]) / 1000
