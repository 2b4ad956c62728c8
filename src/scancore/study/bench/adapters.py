"""The library's ways to cluster that give no counts, as variants."""

from scancore.graph.csr import Graph
from scancore.kernel.variant import CLUSTER
from scancore.scan.auto import cluster_cheapest, cluster_pruned, core_flags_pruned
from scancore.study.bench.job import Job
from scancore.study.bench.trial import Trials, timed_call


def pruned(graph: Graph, job: Job) -> Trials:
    method = cluster_pruned if job.record.task == CLUSTER else core_flags_pruned
    return lambda: timed_call(graph, job, method, graph, job.rule, job.record.threads)


def cheapest(graph: Graph, job: Job) -> Trials:
    """`auto` on the CPU, with the choosing on the clock."""
    rule = job.rule
    return lambda: timed_call(graph, job, lambda: cluster_cheapest(graph, rule, job.record.threads)[1])
