"""One run of a task: its seconds, and its answer in a form that no vertex order changes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from time import perf_counter

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.assignment import CORE, Assignment
from scancore.kernel.contract import MIRROR, KernelRun, timed
from scancore.kernel.details import Details
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT, TRIANGLES
from scancore.scan.digest import digest
from scancore.scan.similarity import core_flags
from scancore.study.bench.job import Job
from scancore.study.bench.record import LOOP_CLOCK, TIME_COLUMNS


@dataclass(frozen=True)
class Answer:
    """What every variant must agree on. What a variant or a task does not give is None."""

    cores: int | None = None
    cores_digest: str | None = None
    triangles: int | None = None
    digest: str | None = None  # of the counts, and of the cores if the task has any
    clusters: int | None = None
    clusters_digest: str | None = None


@dataclass(frozen=True)
class Outcome:
    """The arrays behind an answer. They are kept only to show where a wrong answer is wrong."""

    counts: np.ndarray | None = None
    cores: np.ndarray | None = None
    assignment: Assignment | None = None

    @classmethod
    def of_scan(cls, found: np.ndarray | Assignment) -> "Outcome":
        """Of core flags or clusters that were found without the counts."""
        return cls(None, found.roles == CORE, found) if isinstance(found, Assignment) else cls(None, found)

    def answer(self, graph: Graph, threads: int) -> Answer:
        answer = Answer()
        if self.cores is not None:
            cores_digest = _hashed(np.packbits(graph.in_id_order(self.cores)))
            answer = Answer(int(self.cores.sum()), cores_digest)
        if self.counts is not None:
            cores = np.zeros(graph.vertices, np.bool_) if self.cores is None else self.cores
            triangles = triangles_in(self.counts)
            answer = replace(answer, triangles=triangles, digest=digest(graph, self.counts, cores, threads))
        if (found := self.assignment) is not None:
            further = graph.id_positions()[found.shared_borders].astype(np.int64) << 32 | found.further_labels
            parts = graph.in_id_order(found.roles), graph.in_id_order(found.labels), np.sort(further)
            answer = replace(answer, clusters=int(found.clusters), clusters_digest=_hashed(*parts))
        return answer


@dataclass(frozen=True)
class Trial:
    answer: Answer
    seconds: dict[str, float]  # by time column
    passes: int = 1
    details: Details = field(default_factory=Details)
    peak_memory: int | None = None  # where the work is done in other processes
    clock: str = LOOP_CLOCK
    outcome: Outcome = field(default_factory=Outcome)

    @classmethod
    def of_scan(cls, graph: Graph, find: Callable[[], np.ndarray | Assignment], threads: int) -> "Trial":
        """Time a function that gives the core flags or the clusters."""
        start = perf_counter()
        found = find()
        seconds, outcome = perf_counter() - start, Outcome.of_scan(found)
        return cls(outcome.answer(graph, threads), single_phase(seconds), outcome=outcome)

    @classmethod
    def of_total(cls, count_triangles: Callable[[], int]) -> "Trial":
        start = perf_counter()
        triangles = count_triangles()
        seconds = perf_counter() - start
        return cls(Answer(triangles=int(triangles)), single_phase(seconds))

    @classmethod
    def from_counts(cls, graph: Graph, run: KernelRun, job: Job) -> "Trial":
        """Finish the task from mirrored counts, on the clock."""
        task, rule, threads = job.record.task, job.rule, job.record.threads
        outcome, answer = Outcome(run.counts, None if task == COUNT else run.cores), None
        if task == TRIANGLES and not run.counts.ndim:  # a user's function has summed them itself
            outcome, answer = Outcome(), Answer(triangles=int(run.counts))
        elif task == TRIANGLES:
            with timed(run.seconds, "compute"):
                answer = Answer(triangles=triangles_in(run.counts))
        elif task == CORE_CHECKING and run.cores is None:
            with timed(run.seconds, "sim_cal"):
                outcome = Outcome(run.counts, core_flags(graph, run.counts, rule, threads))
        elif task == CLUSTER:
            from scancore.scan.from_counts import cluster_from_counts

            with timed(run.seconds, "sim_cal"):
                assignment = cluster_from_counts(graph, run.counts, rule, threads)
            outcome = Outcome(run.counts, assignment.roles == CORE, assignment)
        return cls(
            answer or outcome.answer(graph, threads),
            phase_columns(run.seconds, run.transfer_wait_s),
            run.passes,
            run.details,
            outcome=outcome,
        )


def triangles_in(counts: np.ndarray) -> int:
    """Each is counted at both entries of its three edges."""
    return int(counts.sum(dtype=np.int64)) // 6


def phase_columns(seconds: dict[str, float], transfer_wait_s: float) -> dict[str, float]:
    phases = {f"{phase}_s": seconds.get(phase, 0.0) for phase in (MIRROR, "sim_cal", "compute")}
    total = sum(phases.values())
    return {"core_checking_s": total, **phases, "without_transfer_s": total - transfer_wait_s}


def single_phase(seconds: float) -> dict[str, float]:
    """The time columns of a variant that has one time for the whole task."""
    return dict.fromkeys(TIME_COLUMNS, seconds) | {"bin_search_s": 0.0, "sim_cal_s": 0.0}


def _hashed(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]
