"""The public functions. Each takes anything that `as_graph` does, and does not count again given `Counts`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from scancore.api.clustering import Clustering
from scancore.api.communities import Communities
from scancore.api.counts import Counts
from scancore.api.dispatch import AUTO, cluster_with, count_with, make_options
from scancore.api.grid import DEFAULT_EPS, DEFAULT_MU, Sweep, parse_grid
from scancore.api.interop import as_graph
from scancore.api.similar import Similar, check_choice
from scancore.api.truss import Truss
from scancore.kernel.rule import CoreRule, Eps
from scancore.support.parallel import thread_count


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
    return graph if isinstance(graph, Counts) else count_with(as_graph(graph, threads), kernel, options)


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


def sweep(
    graph: Any, eps: Eps | Iterable[Eps] = DEFAULT_EPS, mu: int | Iterable[int] = DEFAULT_MU, **options: Any
) -> Sweep:
    """Count once, with the options of `count`, and cluster at every pair of these values."""
    grid = parse_grid(eps, mu)
    return count(graph, **options).sweep_over(grid)


def communities(graph: Any, **options: Any) -> Communities:
    """Communities, hubs and outliers, with no parameter to choose. The options are those of `count`."""
    return _counted(graph, options).communities()


def truss(graph: Any, **options: Any) -> Truss:
    """Every edge's trussness. The options are those of `count`."""
    return _counted(graph, options).truss()


def similar(graph: Any, pairs: Any = None, top: int | None = None, threads: int | None = None) -> Similar:
    """Scores for `pairs` (a file, a table, or rows of two vertices), or for each vertex's `top` best."""
    check_choice(pairs, top)
    return Similar.of(as_graph(graph, threads), pairs, top, thread_count(threads))


def _counted(graph: Any, options: dict[str, Any]) -> Counts:
    counts = count(graph, **options)
    return replace(counts, threads=thread_count(options["threads"])) if options.get("threads") else counts
