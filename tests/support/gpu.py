"""Run a CUDA variant on pretend devices, and hold it to the oracle."""

from functools import cache
from pkgutil import resolve_name

from scancore.cuda.launcher import launch
from scancore.cuda.plan import measure, smallest_budget
from scancore.kernel.contract import Options
from scancore.kernel.registry import KERNELS, is_cuda
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores_with
from tests.support.graphs import naive_cores, naive_counts

VARIANTS = list(filter(is_cuda, KERNELS))
BITMAP = "cuda-bitmap-warp-per-vertex"


def method(variant):
    return resolve_name(KERNELS[variant])


def run_on(devices, variant, graph, eps="0.2", mu=3, **options):
    def count(graph, options, rule):
        return launch(method(variant), graph, options, rule, devices)[0]

    return check_cores_with(graph, count, Options(**options), CoreRule.parse(eps, mu))


def assert_right(devices, variant, graph, eps="0.2", mu=3, **options):
    run = run_on(devices, variant, graph, eps, mu, **options)
    assert (run.counts.tolist(), run.cores.tolist()) == _expected(graph, eps, mu)
    return run


def least_memory(variant, graph):
    return smallest_budget(method(variant), measure(graph.offsets, resident_blocks=2))


def cramped(variant, graph, share=0.75):
    """A budget with room for about that share of the rows."""
    return least_memory(variant, graph) + int(share * graph.neighbours.nbytes)


@cache
def _expected(graph, eps, mu):
    return naive_counts(graph), naive_cores(graph, eps, mu)
