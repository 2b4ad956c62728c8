"""Run a CUDA variant on pretend devices, and hold it to the oracle."""

from functools import cache, partial
from pkgutil import resolve_name

import numpy as np

from scancore.cuda.launcher import Request
from scancore.cuda.plan import measure
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER, COUNT
from scancore.scan.core_checking import check_cores_with
from scancore.scan.from_counts import cluster_from_counts
from scancore.scan.registry import KERNELS, is_cuda
from tests.support.graphs import naive_cores, naive_counts

VARIANTS = list(filter(is_cuda, KERNELS))
BITMAP = "cuda-bitmap-warp-per-vertex"
PIVOT = "cuda-pivot"
PATIENCE_S = 1800  # only a test that has failed waits this long, however busy the machine is


def method(variant):
    return resolve_name(KERNELS[variant].source)


def pretend_gpus(kind, number, peers=True):
    devices = [kind(seed=seed) for seed in range(number)]
    for device in devices:
        device.has_peer_links = peers
    return devices


def run_on(devices, variant, graph, eps="0.2", mu=3, **options):
    count = partial(method(variant), devices=devices)
    return check_cores_with(graph, count, Options(**options), CoreRule.parse(eps, mu))


def assert_right(devices, variant, graph, eps="0.2", mu=3, **options):
    run = run_on(devices, variant, graph, eps, mu, **options)
    assert (run.counts.tolist(), run.cores.tolist()) == (_counts(graph), _cores(graph, eps, mu))
    return run


def assert_task_right(devices, task, graph, eps="0.2", mu=3, **options):
    """cuda-pivot's answer to a whole task. Clusters must be the CPU's, from the oracle's counts."""
    rule = CoreRule.parse(eps, mu)
    run = method(PIVOT).launch(Request(graph, Options(**options), task, rule), devices)
    if task == CLUSTER:
        *arrays, clusters = cluster_from_counts(graph, np.array(_counts(graph), np.int32), rule, 1)
        assert [(a.dtype, a.tolist()) for a in run.answer[:-1]] == [(a.dtype, a.tolist()) for a in arrays]
        assert run.answer.clusters == clusters
    else:
        assert run.answer.tolist() == (_counts(graph) if task == COUNT else _cores(graph, eps, mu))
    return run


def least_memory(variant, graph, task=COUNT):
    return method(variant).smallest_budget(measure(graph.offsets, resident_blocks=2), task)


def cramped(variant, graph, share=0.75, task=COUNT):
    """A budget with room for about that share of the rows."""
    return least_memory(variant, graph, task) + int(share * graph.neighbours.nbytes)


_counts, _cores = cache(naive_counts), cache(naive_cores)
