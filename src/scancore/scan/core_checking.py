"""Core checking as the study times it: counts, then their mirror image, then similarities and core flags."""

from scancore.cpu.forward import mirror
from scancore.graph.csr import Graph
from scancore.kernel.contract import MIRROR, CountFunction, KernelRun, Options, timed
from scancore.kernel.rule import CoreRule
from scancore.scan.registry import load_kernel
from scancore.scan.similarity import core_flags


def check_cores(graph: Graph, kernel: str, options: Options, rule: CoreRule | None) -> KernelRun:
    """Run a kernel and finish on the CPU whatever it left. Without a rule, stop at the counts."""
    return check_cores_with(graph, load_kernel(kernel), options, rule)


def check_cores_with(
    graph: Graph, count: CountFunction, options: Options, rule: CoreRule | None
) -> KernelRun:
    """`check_cores` for any function with a kernel's signature, such as a peer's."""
    seconds = dict.fromkeys(("compute", MIRROR, "sim_cal"), 0.0)
    with timed(seconds, "compute"):
        run = count(graph, options, rule)
    if not run.mirrored:
        with timed(seconds, MIRROR):
            mirror(graph, run.counts, options.threads)
        run.mirrored = True
    if rule is not None and run.cores is None:
        with timed(seconds, "sim_cal"):
            run.cores = core_flags(graph, run.counts, rule, options.threads)
    run.seconds = seconds
    return run
