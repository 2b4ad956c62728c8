"""Check a user's settings, choose a kernel and run it."""

from scancore.api.clustering import Clustering
from scancore.api.counts import Counts
from scancore.graph.csr import Graph
from scancore.kernel.contract import MIRROR, Options, timed
from scancore.kernel.registry import entry_point, is_cuda
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores
from scancore.scan.pruned import cluster_pruned
from scancore.support.errors import InputError
from scancore.support.memory import parse_size
from scancore.support.parallel import thread_count

AUTO = "auto"
PRUNED = "cpu-pruned"  # clusters without counting every edge, so it has no count function


def count_with(graph: Graph, kernel: str, options: Options) -> Counts:
    kernel = choose_kernel(graph, kernel, options)
    run = check_cores(graph, kernel, options, None)
    seconds = {} if options.emulate else {phase: run.seconds[phase] for phase in ("compute", MIRROR)}
    return Counts(graph, run.counts, kernel, run.passes, options.threads, seconds, run.details)


def cluster_with(graph: Graph, kernel: str, options: Options, rule: CoreRule) -> Clustering:
    if kernel == PRUNED or (kernel == AUTO and not is_cuda(choose_kernel(graph, kernel, options))):
        seconds: dict[str, float] = {}
        with timed(seconds, "cluster"):
            assignment = cluster_pruned(graph, rule, options.threads)
        return Clustering(graph, rule, assignment, PRUNED, seconds)
    counts = count_with(graph, kernel, options)
    return counts.cluster_by(rule, counts.seconds)


def make_options(
    kernel: str,
    threads: int | None = None,
    gpus: int = 1,
    gpu_memory: str | int | None = None,
    balance: str = "static",
    emulate: bool = False,
    clustering: bool = False,
) -> Options:
    """Check a user's settings, before any file is read."""
    memory = None if gpu_memory is None else parse_size(gpu_memory)
    options = Options(thread_count(threads), gpus, memory, balance, emulate)
    if kernel != AUTO:
        if not (clustering and kernel == PRUNED):
            entry_point(kernel)
        if not is_cuda(kernel) and (emulate or gpus > 1):
            raise InputError(
                f"{kernel} runs on the CPU, so {'emulate' if emulate else 'gpus'} does not apply"
            )
    return options


def choose_kernel(graph: Graph, kernel: str, options: Options) -> str:
    if kernel != AUTO:
        return kernel
    if options.emulate or options.gpus > 1:
        return "cuda-pivot"
    from scancore.cuda.discovery import worth_a_gpu

    return "cuda-pivot" if worth_a_gpu(graph, options.threads) else "cpu-pivot"
