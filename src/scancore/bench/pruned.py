"""cpu-pruned as a variant. It decides most edges without counting them, so it gives no counts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from scancore.bench.job import Job
from scancore.bench.trial import Outcome, Trial, single_phase
from scancore.graph.csr import Graph
from scancore.kernel.variant import CLUSTER
from scancore.scan.pruned import cluster_pruned, core_flags_pruned


@contextmanager
def prepared(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    method = cluster_pruned if job.record.task == CLUSTER else core_flags_pruned
    rule, threads = job.rule, job.record.threads

    def trial() -> Trial:
        start = perf_counter()
        found = method(graph, rule, threads)
        seconds = perf_counter() - start
        outcome = Outcome.of_scan(found)
        return Trial(outcome.answer(graph, threads), single_phase(seconds), outcome=outcome)

    yield trial
