"""cpu-pruned as a variant. It decides most edges without counting them, so it gives no counts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from scancore.bench.job import Job
from scancore.bench.trial import Trial
from scancore.graph.csr import Graph
from scancore.kernel.variant import CLUSTER
from scancore.scan.pruned import cluster_pruned, core_flags_pruned


@contextmanager
def prepared(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    method = cluster_pruned if job.record.task == CLUSTER else core_flags_pruned
    rule, threads = job.rule, job.record.threads
    yield partial(Trial.of_scan, graph, partial(method, graph, rule, threads), threads)
