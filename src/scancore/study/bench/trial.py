"""One run of a task: its seconds, and its answer in a form that no vertex order changes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.assignment import CORE, Assignment
from scancore.kernel.contract import KernelRun, TaskRun, timed
from scancore.kernel.details import Details
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT, TRIANGLES
from scancore.scan.digest import digest
from scancore.scan.similarity import core_flags
from scancore.study.bench.job import Job
from scancore.study.bench.record import LOOP_CLOCK, TIME_COLUMNS


@dataclass
class Answer:
    """What every variant must agree on. What a variant or a task does not give is None."""

    cores: int | None = None
    cores_digest: str | None = None
    triangles: int | None = None
    digest: str | None = None  # of the counts, and of the cores if the task has any
    clusters: int | None = None
    clusters_digest: str | None = None


Found = int | np.ndarray | Assignment  # by task: the number of triangles, the core flags or the clusters


@dataclass(frozen=True)
class Outcome:
    """What lies behind an answer. The arrays are kept only to show where a wrong answer is wrong."""

    counts: np.ndarray | None = None
    found: Found | None = None

    @property
    def cores(self) -> np.ndarray | None:
        if isinstance(self.found, Assignment):
            return self.found.roles == CORE
        return self.found if isinstance(self.found, np.ndarray) else None

    def answer(self, graph: Graph, threads: int) -> Answer:
        answer, found, cores = Answer(), self.found, self.cores
        if isinstance(found, int | np.integer):
            return Answer(triangles=int(found))
        if cores is None:
            cores = np.zeros(graph.vertices, np.bool_)
        else:
            answer = Answer(int(cores.sum()), _hashed(np.packbits(graph.in_id_order(cores))))
        if self.counts is not None:
            answer.triangles = _triangles(self.counts)
            answer.digest = digest(graph, self.counts, cores, threads)
        if isinstance(found, Assignment):
            further = graph.id_positions()[found.shared_borders].astype(np.int64) << 32 | found.further_labels
            parts = graph.in_id_order(found.roles), graph.in_id_order(found.labels), np.sort(further)
            answer.clusters, answer.clusters_digest = int(found.clusters), _hashed(*parts)
        return answer


@dataclass
class Trial:
    answer: Answer
    seconds: dict[str, float]  # by time column
    passes: int = 1
    details: Details = field(default_factory=Details)
    outcome: Outcome = field(default_factory=Outcome)
    peak_memory: int | None = None  # where the work is done in other processes
    clock: str = LOOP_CLOCK


Trials = Callable[[], Trial]  # each call is one more


def trial_of(graph: Graph, job: Job, outcome: Outcome, run: KernelRun | TaskRun, **phases: float) -> Trial:
    columns = time_columns(**phases, transfer_wait_s=run.transfer_wait_s)
    return Trial(outcome.answer(graph, job.record.threads), columns, run.passes, run.details, outcome)


def timed_call(graph: Graph, job: Job, find: Callable[..., Any], *arguments: object) -> Trial:
    """Of a function that does the whole task and keeps no counts. It gives what it found, or a `TaskRun`."""
    start = perf_counter()
    found = find(*arguments)
    seconds = perf_counter() - start
    run = found if isinstance(found, TaskRun) else TaskRun(found)
    return trial_of(graph, job, Outcome(found=run.answer), run, compute=seconds)


def finished(graph: Graph, run: KernelRun, job: Job) -> Trial:
    """Finish the task from mirrored counts, on the clock."""
    task, rule, threads = job.record.task, job.rule, job.record.threads
    found: Found | None = run.cores if task == CORE_CHECKING else None
    if task == TRIANGLES and not run.counts.ndim:  # a user's function gave the total in their place
        return trial_of(graph, job, Outcome(found=int(run.counts)), run, **run.seconds)
    if task != COUNT and found is None:
        with timed(run.seconds, "sim_cal"):
            if task == CLUSTER:
                from scancore.scan.from_counts import cluster_from_counts

                found = cluster_from_counts(graph, run.counts, rule, threads)
            elif task == TRIANGLES:
                found = _triangles(run.counts)
            else:
                found = core_flags(graph, run.counts, rule, threads)
    return trial_of(graph, job, Outcome(run.counts, found), run, **run.seconds)


def _triangles(counts: np.ndarray) -> int:
    """Each is counted at both entries of its three edges."""
    return int(counts.sum(dtype=np.int64)) // 6


def time_columns(
    compute: float, bin_search: float = 0.0, sim_cal: float = 0.0, transfer_wait_s: float = 0.0
) -> dict[str, float]:
    """From the seconds of each phase. A variant with one time for the whole task has only the first."""
    total = bin_search + sim_cal + compute
    return dict(
        zip(TIME_COLUMNS, (total, bin_search, sim_cal, compute, total - transfer_wait_s), strict=True)
    )


def _hashed(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]
