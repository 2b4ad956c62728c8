"""The one timing loop, for our kernels, MPI runs and peers alike: warm up, repeat, and keep every sample."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from scancore.bench import machine
from scancore.bench.record import EMULATED, OK, TIME_COLUMNS, UNTIMED, Record
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.registry import is_cuda
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores
from scancore.scan.digest import digest

# A projection reruns the kernel as many small tasks, which can take ten times as long: too near a time-out.
_LONGEST_PROJECTED_S = 30


@dataclass(frozen=True)
class Answer:
    """What every variant must agree on, in a form that no vertex order changes."""

    cores: int
    cores_digest: str
    triangles: int | None = None  # this and `digest` are None from a program that gives no counts
    digest: str | None = None

    @classmethod
    def of_cores(cls, graph: Graph, cores: np.ndarray) -> "Answer":
        by_id = np.empty(graph.vertices, np.bool_)
        by_id[graph.id_positions()] = cores
        return cls(int(by_id.sum()), hashlib.sha256(np.packbits(by_id).tobytes()).hexdigest()[:16])


@dataclass(frozen=True)
class Trial:
    """One run of core checking. It holds no arrays, so repeats do not add to the peak memory."""

    answer: Answer
    seconds: dict[str, float]  # by time column
    passes: int = 1
    details: dict[str, Any] = field(default_factory=dict)
    peak_memory: int | None = None  # where the work is done in other processes

    @classmethod
    def of(cls, graph: Graph, run: KernelRun, threads: int) -> "Trial":
        assert run.cores is not None
        details = dict(run.details)
        if "digest" in details:  # an MPI rank holds only its share of the counts
            triangles, fingerprint = details.pop("triangles"), details.pop("digest")
        else:
            triangles = int(run.counts.sum(dtype=np.int64)) // 6
            fingerprint = digest(graph, run.counts, run.cores, threads)
        answer = replace(Answer.of_cores(graph, run.cores), triangles=triangles, digest=fingerprint)
        phases = {f"{phase}_s": run.seconds[phase] for phase in ("bin_search", "sim_cal", "compute")}
        total = sum(phases.values())
        seconds = {"core_checking_s": total, **phases, "without_transfer_s": total - run.transfer_wait_s}
        return cls(answer, seconds, run.passes, details)


def measure(graph: Graph, record: Record, options: Options, repeats: int, projection: bool = True) -> Record:
    """Complete `record`, which names a kernel, eps and mu. An emulated kernel runs once and gives no time."""
    rule = CoreRule.parse(record.eps, record.mu)
    trial = partial(_kernel_trial, graph, record.variant, options, rule)
    gpus = cards_in_use(record.variant, options)
    record = measure_trials(graph, record, trial, 0 if options.emulate else repeats, gpus)
    is_quick = record.samples and min(record.samples["compute_s"]) < _LONGEST_PROJECTED_S
    if projection and is_quick and len(gpus) == 1 and options.balance == "static":
        from scancore.cuda.projection import project

        record.details["projected_compute_s"] = project(graph, record.variant, options, rule)
    return record


def cards_in_use(kernel: str, options: Options) -> list[str]:
    if options.emulate or not is_cuda(kernel):
        return []
    from scancore.cuda.device import gpu_names

    return gpu_names()[options.first_gpu :][: options.gpus]


def measure_trials(
    graph: Graph, record: Record, trial: Callable[[], Trial], repeats: int, gpus: list[str]
) -> Record:
    """`measure` for anything that checks cores. With no repeats there is only the untimed warm-up."""
    warm_up = trial()
    machine.reset_peak_memory()
    timed = [trial() for _ in range(repeats)]
    if any(other.answer != warm_up.answer for other in timed):
        raise RuntimeError(f"{record.variant} gave different answers in repeated runs on {record.dataset}")
    median = sorted(timed, key=lambda one: one.seconds["core_checking_s"])[repeats // 2] if timed else warm_up
    return replace(
        machine.stamped(record, gpus),
        **vars(warm_up.answer),
        status=OK if timed else EMULATED if is_cuda(record.variant) else UNTIMED,
        vertices=graph.vertices,
        edges=graph.edges,
        passes=median.passes,
        samples={column: [one.seconds[column] for one in timed] for column in TIME_COLUMNS if timed},
        peak_memory_bytes=max((one.peak_memory or machine.peak_memory() for one in timed), default=None),
        details={key: value for key, value in median.details.items() if timed or not key.endswith("_s")},
        graph_notes=graph.notes,
    )


def _kernel_trial(graph: Graph, kernel: str, options: Options, rule: CoreRule) -> Trial:
    return Trial.of(graph, check_cores(graph, kernel, options, rule), options.threads)
