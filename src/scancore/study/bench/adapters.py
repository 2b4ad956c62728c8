"""The library's ways to cluster that give no counts, as variants."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from scancore.graph.csr import Graph
from scancore.kernel.variant import CLUSTER
from scancore.scan.auto import cluster_cheapest, cluster_pruned, core_flags_pruned
from scancore.study.bench.job import Job
from scancore.study.bench.trial import Trial


@contextmanager
def pruned(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    method = cluster_pruned if job.record.task == CLUSTER else core_flags_pruned
    rule, threads = job.rule, job.record.threads
    yield partial(Trial.of_scan, graph, partial(method, graph, rule, threads), threads)


@contextmanager
def cheapest(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    """`auto` on the CPU, with the choosing on the clock."""
    rule, threads = job.rule, job.record.threads
    yield partial(Trial.of_scan, graph, lambda: cluster_cheapest(graph, rule, threads)[1], threads)
