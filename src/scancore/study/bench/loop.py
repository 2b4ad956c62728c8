"""The one timing loop, for every variant and task: warm up, repeat, check each answer, keep every sample."""

from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import cast

from scancore.graph.csr import Graph
from scancore.kernel.contract import Options, ScanFunction
from scancore.kernel.details import Details
from scancore.kernel.variant import (
    CLUSTER,
    CLUSTERS,
    CORE_CHECKING,
    CORES,
    NOTHING,
    TOTALS,
    TRIANGLES,
    WITHOUT_RULE,
)
from scancore.scan.core_checking import check_cores_with
from scancore.scan.registry import kernel_named
from scancore.scan.user_kernels import count_function
from scancore.study.bench import machine, verifier
from scancore.study.bench.job import Job
from scancore.study.bench.record import (
    COUNTING_PHASE,
    EMULATED,
    KERNELS_ALONE,
    OK,
    SIMULATED,
    TIME_COLUMNS,
    UNTIMED,
    Record,
)
from scancore.study.bench.trial import Answer, Outcome, Trial, Trials, finished, timed_call
from scancore.support.errors import OutOfMemoryError, WrongAnswerError


def measure(graph: Graph, record: Record, options: Options, repeats: int) -> Record:
    """Complete `record`, which names one of our kernels and its setting."""
    return measure_kernel(graph, Job(record, kernel_named(record.variant), repeats=repeats), options)


def measure_kernel(graph: Graph, job: Job, options: Options) -> Record:
    """Time the job's variant in this process. An emulated kernel runs once and gives no time."""
    variant, task = job.variant, job.record.task
    job = replace(job, repeats=0) if options.emulate else job
    options = replace(options, params=variant.params)
    if variant.adapter:
        return measure_trials(graph, job, resolve_name(variant.source)(graph, job), options)
    count = count_function(variant, options.emulate, takes_total=task == TRIANGLES)
    rule = job.rule if task == CORE_CHECKING else None

    def trial() -> Trial:
        if variant.triangles and task == TRIANGLES:
            return timed_call(graph, job, resolve_name(variant.triangles), graph, options.threads)
        return finished(graph, check_cores_with(graph, count, options, rule), job)

    if variant.scan and task not in WITHOUT_RULE:
        with suppress(OutOfMemoryError):  # counting alone needs less for each vertex
            return _measure_scan(graph, job, options, trial)
    return measure_trials(graph, job, trial, options)


def measure_trials(graph: Graph, job: Job, trial: Trials, options: Options) -> Record:
    """Time anything that gives trials. With no repeats there is only the untimed warm-up."""

    def checked() -> Trial:
        done = trial()
        verifier.check(graph, job, done)
        return replace(done, outcome=Outcome())  # so that repeats do not add to the peak memory

    gpus = machine.cards_in_use(job.variant, options)
    warm_up, cell = checked(), job.record
    machine.reset_peak_memory()
    is_simulated = "is_simulated" in warm_up.details
    repeats = [checked() for _ in range(0 if is_simulated else job.repeats)]
    if any(other.answer != warm_up.answer for other in repeats):
        raise WrongAnswerError(f"{cell.variant} gave different answers in repeats on {cell.dataset}")
    median = sorted(repeats or [warm_up], key=lambda one: one.seconds["core_checking_s"])[len(repeats) // 2]
    details = {key: value for key, value in median.details.items() if repeats or not key.endswith("_s")}
    is_measured = repeats and not machine.is_mock(gpus)
    return replace(
        machine.stamped(cell, gpus),
        **vars(warm_up.answer),
        status=OK if is_measured else EMULATED if job.variant.gpu or is_simulated else UNTIMED,
        message=SIMULATED if is_simulated else "",
        vertices=graph.vertices,
        edges=graph.edges,
        passes=median.passes,
        samples=_samples(repeats, job),
        peak_memory_bytes=max((one.peak_memory or machine.peak_memory() for one in repeats), default=None),
        details=cast(Details, details),
        graph_notes=graph.notes,
        clock=median.clock,
        checked=_what_is_checked(job.variant.returns, cell.task),
    )


def _what_is_checked(returns: str, task: str) -> str:
    if task == TRIANGLES and returns != NOTHING:
        return TOTALS
    return CORES if returns == CLUSTERS and task != CLUSTER else returns


def _samples(repeats: list[Trial], job: Job) -> dict[str, list[float]]:
    if not repeats:
        return {}
    samples = {column: [one.seconds[column] for one in repeats] for column in TIME_COLUMNS}
    if job.record.ranks == 1:  # a rank knows only its own GPU's times
        if all("by_kernel_s" in one.details for one in repeats):
            samples[KERNELS_ALONE] = [sum(one.details["by_kernel_s"].values()) for one in repeats]
        if job.variant.ours and "counting_s" in repeats[0].details:
            samples[COUNTING_PHASE] = [one.details["counting_s"] for one in repeats]
    return samples


def _measure_scan(graph: Graph, job: Job, options: Options, counting: Trials) -> Record:
    """Time the task without counts. An untimed run then checks those, and gives the record's triangles."""
    scan: ScanFunction = resolve_name(str(job.variant.scan))
    cores = None

    def trial() -> Trial:
        nonlocal cores
        done = timed_call(graph, job, scan, graph, options, job.rule, job.record.task)
        cores = done.outcome.cores
        return done

    record = measure_trials(
        graph, replace(job, variant=replace(job.variant, returns=CLUSTERS)), trial, options
    )
    if job.variant.totals:
        triangles, digest = resolve_name(job.variant.totals)(graph, cores, options.threads)
        counted = Trial(Answer(triangles=triangles, digest=digest), seconds={})
    else:
        counted = counting()
    verifier.check(graph, job, counted)
    answer = counted.answer
    if answer.cores_digest and (answer.cores_digest, answer.clusters_digest) != (
        record.cores_digest,
        record.clusters_digest,
    ):
        raise verifier.wrong(job, "its counts give other cores or clusters than it finds without them")
    return replace(record, triangles=answer.triangles, digest=answer.digest)
