"""Check a user's settings, choose a kernel and run it."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from pkgutil import resolve_name
from textwrap import shorten
from typing import NamedTuple, TypeVar

from scancore.api.clustering import Clustering
from scancore.api.counts import Counts
from scancore.cpu import pivot
from scancore.cuda import discovery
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
    return ON_GPU if discovery.worth_a_gpu(graph, options.threads) else ON_CPU


def may_fall_back(kernel: str, options: Options) -> bool:
    """The CPU stands in for a GPU that fails, but not for a named kernel or for GPUs that are absent."""
    return kernel == AUTO and not options.emulate and len(discovery.cards()) >= options.gpus


def announce_fallback(error: ScancoreError) -> None:
    logging.getLogger(__name__).warning(shorten(f"Using the CPU: {error}", _LONGEST_NOTICE))


def _choosing_the_kernel(task: Callable[..., Result]) -> Callable[..., Result]:
    """`auto` tries a GPU where that pays. A task that is still given `auto` is to run on the CPU."""

    @wraps(task)
    def run(graph: Graph, kernel: str, options: Options, *rule: CoreRule) -> Result:
        if isinstance(graph, CountedGraph):
            kernel = SAVED
        if kernel == AUTO and choose_kernel(graph, kernel, options) == ON_GPU:
            try:
                return task(graph, ON_GPU, options, *rule)
            except ScancoreError as error:
                if not may_fall_back(kernel, options):
                    raise
                announce_fallback(error)
        return task(graph, kernel, options, *rule)

    return run


@_choosing_the_kernel
def count_with(graph: Graph, kernel: str, options: Options) -> Counts:
    if isinstance(graph, CountedGraph):
        return Counts(graph, {"compute": 0.0, MIRROR: 0.0}, graph.counts, SAVED, 0, options.threads)
    if kernel == AUTO:
        kernel = ON_CPU
    run = (
        check_cores(graph, kernel, options, None)
        if kernel in KERNELS
        else _users_counts(graph, kernel, options)
    )
    is_timed = not (options.emulate or "is_simulated" in run.details)
    seconds = {phase: run.seconds[phase] for phase in ("compute", MIRROR) if is_timed}
    return Counts(graph, seconds, run.counts, kernel, run.passes, options.threads, run.details)


@_choosing_the_kernel
def triangles_with(graph: Graph, kernel: str, options: Options) -> Total | Counts:
    """Only cpu-pivot finds the total without the counts."""
    if kernel not in (AUTO, ON_CPU):
        return count_with(graph, kernel, options)
    with timed(seconds := dict[str, float](), "compute"):
        return Total(pivot.triangles(graph, options.threads), ON_CPU, seconds)


def _users_counts(graph: Graph, kernel: str, options: Options) -> KernelRun:
    """They are held to ours, off the clock."""
    from scancore.scan.user_kernels import count_function

    run = check_cores_with(graph, count_function(kernel_named(kernel), options.emulate), options, None)
    differs = run.counts != check_cores(graph, ON_CPU, Options(options.threads), None).counts
    if differs.any():
        slot = int(differs.argmax())
        raise WrongAnswerError(f"{kernel} is wrong: {miscount(graph, slot, run.counts[slot])}")
    return run


@_choosing_the_kernel
def cluster_with(graph: Graph, kernel: str, options: Options, rule: CoreRule) -> Clustering:
    seconds: dict[str, float] = {}
    if kernel in (AUTO, PRUNED):
        with timed(seconds, "cluster"):
            if kernel == AUTO:
                kernel, assignment = cluster_cheapest(graph, rule, options.threads)
            else:
                assignment = cluster_pruned(graph, rule, options.threads)
        return Clustering(graph, seconds, rule, assignment, kernel)
    if kernel in KERNELS and (scan := KERNELS[kernel].scan):
        with suppress(OutOfMemoryError):  # counting alone needs less for each vertex
            with timed(seconds, "compute"):
                run = resolve_name(scan)(graph, options, rule, CLUSTER)
            seconds = ({} if options.emulate else seconds | {MIRROR: 0.0}) | {"cluster": 0.0}
            return Clustering(graph, seconds, rule, run.answer, kernel, run.details)
    counts = count_with(graph, kernel, options)
    return counts.cluster_by(rule, counts.seconds)
