"""count, cluster and sweep. Each takes a Graph, or anything that `as_graph` does."""

from collections.abc import Iterable
from inspect import signature
from typing import Any

from scancore.api.clustering import Clustering
from scancore.api.counts import Counts
from scancore.api.dispatch import AUTO, cluster_with, count_with, make_options
from scancore.api.grid import Sweep, parse_grid
from scancore.api.interop import as_graph
from scancore.kernel.rule import CoreRule, Eps


def count(
    graph: Any,
    kernel: str = AUTO,
    threads: int | None = None,
    *,
    gpus: int = 1,
    gpu_memory: str | int | None = None,
    balance: str = "static",
    emulate: bool = False,
) -> Counts:
    """Count the common neighbours of every edge. `gpu_memory` is a size such as "8G", for each GPU."""
    options = make_options(kernel, threads, gpus, gpu_memory, balance, emulate)
    return count_with(as_graph(graph, threads), kernel, options)


def cluster(
    graph: Any,
    eps: Eps = 0.2,
    mu: int = 5,
    kernel: str = AUTO,
    threads: int | None = None,
    **gpu_options: Any,
) -> Clustering:
    """SCAN, with the options of `count`. Given its result instead of a graph, it does not count again."""
    rule = CoreRule.parse(eps, mu)
    options = make_options(kernel, threads, **gpu_options, clustering=True)
    if isinstance(graph, Counts):
        return graph.cluster_by(rule, {})
    return cluster_with(as_graph(graph, threads), kernel, options, rule)


def sweep(graph: Any, eps: Eps | Iterable[Eps], mu: int | Iterable[int], **options: Any) -> Sweep:
    """Count once, with the options of `count`, and cluster at every pair of these values."""
    grid = parse_grid(eps, mu)
    signature(count).bind(graph, **options)  # a misspelt option is an error even where it has no use
    counts = graph if isinstance(graph, Counts) else count(graph, **options)
    return counts.sweep_over(grid)
