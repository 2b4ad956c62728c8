"""Check a user's settings, choose a kernel and run it."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from pkgutil import resolve_name
from textwrap import shorten
from typing import NamedTuple, TypeVar

from scancore.api.clustering import Clustering
from scancore.api.counts import Counts
from scancore.cpu import pivot
from scancore.graph.csr import Graph
from scancore.graph.store import CountedGraph
from scancore.kernel.contract import MIRROR, KernelRun, Options, timed
from scancore.kernel.params import check_params, parse_grid
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER, Variant
from scancore.scan.auto import cluster_cheapest, cluster_pruned
from scancore.scan.core_checking import check_cores, check_cores_with
from scancore.scan.recounting import miscount
from scancore.scan.registry import KERNELS, kernel_named
from scancore.support.errors import InputError, OutOfMemoryError, ScancoreError, WrongAnswerError
from scancore.support.memory import parse_size
from scancore.support.parallel import thread_count

AUTO = "auto"
ON_GPU, ON_CPU = "cuda-pivot", "cpu-pivot"  # what auto counts with
PRUNED = "cpu-pruned"  # clusters without counting every edge, so it has no count function
SAVED = "saved"  # stands for the kernel where the counts come from a .counts file

_LONGEST_NOTICE = 500  # naming the kernel shows a compiler's whole error

Result = TypeVar("Result")


class Total(NamedTuple):
    triangles: int
    kernel: str
    seconds: dict[str, float]


def count_with(graph: Graph, kernel: str, options: Options) -> Counts:
    if isinstance(graph, CountedGraph):
        return Counts(graph, graph.counts, SAVED, 0, options.threads, {"compute": 0.0, MIRROR: 0.0})
    return _run(lambda chosen: _count(graph, chosen, options), graph, kernel, options, ON_CPU)


def cluster_with(graph: Graph, kernel: str, options: Options, rule: CoreRule) -> Clustering:
    if isinstance(graph, CountedGraph):
        return count_with(graph, kernel, options).cluster_by(rule, {})
    return _run(lambda chosen: _cluster(graph, chosen, options, rule), graph, kernel, options, AUTO)


def triangles_with(graph: Graph, kernel: str, options: Options) -> Total | Counts:
    if isinstance(graph, CountedGraph):
        return count_with(graph, kernel, options)
    return _run(lambda chosen: _triangles(graph, chosen, options), graph, kernel, options, ON_CPU)


def make_options(
    kernel: str,
    threads: int | None = None,
    gpus: int = 1,
    gpu_memory: str | int | None = None,
    balance: str = "static",
    emulate: bool = False,
    clustering: bool = False,
    params: Iterable[str] = (),
) -> Options:
    """Check a user's settings, before any file is read."""
    memory = None if gpu_memory is None else parse_size(gpu_memory)
    grid = parse_grid(params)
    if any(len(values) > 1 for values in grid.values()):
        raise InputError("--param takes one value here; gpu-check and the workflow take several")
    is_named = kernel != AUTO and not (clustering and kernel == PRUNED)
    variant = kernel_named(kernel) if is_named else Variant(kernel, "", gpu=kernel == AUTO, ours=True)
    check_params(variant, grid)
    if not variant.gpu and (emulate or gpus > 1):
        raise InputError(f"{kernel} runs on the CPU, so {'emulate' if emulate else 'gpus'} does not apply")
    chosen = {name: value for name, (value,) in grid.items()}
    return Options(thread_count(threads), gpus, memory, balance, emulate, params=chosen)


def choose_kernel(graph: Graph, kernel: str, options: Options) -> str:
    if kernel != AUTO:
        return kernel
    if options.emulate or options.gpus > 1:
        return ON_GPU
    from scancore.cuda.discovery import worth_a_gpu

    return ON_GPU if worth_a_gpu(graph, options.threads) else ON_CPU


def may_fall_back(kernel: str, options: Options) -> bool:
    """The CPU stands in for a GPU that fails, but not for a named kernel or for GPUs that are absent."""
    from scancore.cuda.discovery import cards

    return kernel == AUTO and not options.emulate and len(cards()) >= options.gpus


def announce_fallback(error: ScancoreError) -> None:
    logging.getLogger(__name__).warning(shorten(f"Using the CPU: {error}", _LONGEST_NOTICE))


def _run(task: Callable[[str], Result], graph: Graph, kernel: str, options: Options, on_cpu: str) -> Result:
    if kernel != AUTO:
        return task(kernel)
    if choose_kernel(graph, kernel, options) == ON_GPU:
        try:
            return task(ON_GPU)
        except ScancoreError as error:
            if not may_fall_back(kernel, options):
                raise
            announce_fallback(error)
    return task(on_cpu)


def _count(graph: Graph, kernel: str, options: Options) -> Counts:
    run = (
        check_cores(graph, kernel, options, None)
        if kernel in KERNELS
        else _users_counts(graph, kernel, options)
    )
    is_timed = not (options.emulate or "is_simulated" in run.details)
    seconds = {phase: run.seconds[phase] for phase in ("compute", MIRROR) if is_timed}
    return Counts(graph, run.counts, kernel, run.passes, options.threads, seconds, run.details)


def _triangles(graph: Graph, kernel: str, options: Options) -> Total | Counts:
    """Only cpu-pivot finds the total without the counts."""
    if kernel != ON_CPU:
        return _count(graph, kernel, options)
    with timed(seconds := dict[str, float](), "compute"):
        return Total(pivot.triangles(graph, options.threads), kernel, seconds)


def _users_counts(graph: Graph, kernel: str, options: Options) -> KernelRun:
    """They are held to ours, off the clock."""
    from scancore.scan.user_kernels import count_function

    run = check_cores_with(graph, count_function(kernel_named(kernel), options.emulate), options, None)
    differs = run.counts != check_cores(graph, ON_CPU, Options(options.threads), None).counts
    if differs.any():
        slot = int(differs.argmax())
        raise WrongAnswerError(f"{kernel} is wrong: {miscount(graph, slot, run.counts[slot])}")
    return run


def _cluster(graph: Graph, kernel: str, options: Options, rule: CoreRule) -> Clustering:
    seconds: dict[str, float] = {}
    if kernel in (AUTO, PRUNED):
        with timed(seconds, "cluster"):
            if kernel == AUTO:
                kernel, assignment = cluster_cheapest(graph, rule, options.threads)
            else:
                assignment = cluster_pruned(graph, rule, options.threads)
        return Clustering(graph, rule, assignment, kernel, seconds)
    if scan := kernel_named(kernel).scan:
        with suppress(OutOfMemoryError):  # counting alone needs less for each vertex
            with timed(seconds, "compute"):
                run = resolve_name(scan)(graph, options, rule, CLUSTER)
            seconds = ({} if options.emulate else seconds | {MIRROR: 0.0}) | {"cluster": 0.0}
            return Clustering(graph, rule, run.answer, kernel, seconds, run.details)
    counts = _count(graph, kernel, options)
    return counts.cluster_by(rule, counts.seconds)
