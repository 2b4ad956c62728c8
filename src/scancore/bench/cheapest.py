"""`auto` on the CPU as a variant: cpu-pruned or cpu-pivot, with the choosing on the clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from scancore.bench.job import Job
from scancore.bench.trial import Trial
from scancore.graph.csr import Graph
from scancore.scan.cheapest import cluster_cheapest


@contextmanager
def prepared(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    rule, threads = job.rule, job.record.threads
    yield partial(Trial.of_scan, graph, lambda: cluster_cheapest(graph, rule, threads)[1], threads)
