"""The public functions."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from scancore.analysis.strengths import refuse_full_matrix
from scancore.api.clustering import Clustering
from scancore.api.communities import Communities, check_scale
from scancore.api.coreness import Coreness
from scancore.api.counts import Counts
from scancore.api.dispatch import AUTO, cluster_with, count_with, make_options, triangles_with
from scancore.api.reading import graph_of, in_pythons_terms, read, with_options_of
from scancore.api.similar import Similar, Wanted
from scancore.api.sweep import DEFAULT_EPS, DEFAULT_MU, Sweep, parse_grid
from scancore.api.truss import Truss
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule, Eps
from scancore.support.parallel import thread_count

_GPU_OPTIONS = ("gpus", "gpu_memory", "balance", "emulate")  # all the others are for the reader


@with_options_of(read)
def count(
    graph: Any,
    kernel: str = AUTO,
    threads: int | None = None,
    *,
    gpus: int = 1,
    gpu_memory: str | int | None = None,
    balance: str = "static",
    emulate: bool = False,
    **options: Any,
) -> Counts:
    """Count the common neighbours of every edge.

    Parameters
    ----------
    graph
        Anything that `as_graph` takes. Given `Counts`, nothing is counted again.
    kernel
        The kernel's name, such as "cpu-pivot" or "cuda-pivot", or your own "FILE.py:NAME". "auto" chooses.
    threads
        CPU threads. None takes every core.
    gpus
        How many GPUs a CUDA kernel uses.
    gpu_memory
        The most that it takes of each, such as "8G". None takes what is free.
    balance
        How the GPUs share the work: "static" or "dynamic".
    emulate
        Run a CUDA kernel on emulated GPUs, which gives no time.
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    Counts
        Each edge's ends `u` and `v` and its count `common`, and the number of `triangles`.

    Examples
    --------
    >>> import scancore
    >>> counts = scancore.count([(1, 2), (2, 3), (1, 3), (3, 4)])
    >>> counts.triangles, counts.common.tolist()
    (1, [1, 1, 1, 0])
    """
    on_gpus = {"gpus": gpus, "gpu_memory": gpu_memory, "balance": balance, "emulate": emulate}
    return _counted(graph, kernel=kernel, threads=threads, **on_gpus, **options)


@with_options_of(count)
def triangles(graph: Any, kernel: str = AUTO, threads: int | None = None, **options: Any) -> int:
    """Count the graph's triangles. Unlike `count`, it need not keep a count for each edge.

    Parameters
    ----------
    graph
        Anything that `as_graph` takes. Given `Counts`, nothing is counted again.
    kernel, threads, gpus, gpu_memory, balance, emulate
        As for `count`. Every kernel but "cpu-pivot" adds up the counts of the edges.
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    int
        The number of sets of three vertices that are all joined to each other.

    Examples
    --------
    >>> import scancore
    >>> scancore.triangles([(1, 2), (2, 3), (1, 3), (3, 4), (2, 4)])
    2
    """
    opened, running, known = _opened(graph, kernel, threads, keep_weights=False, **options)
    return (known or triangles_with(opened, kernel, running)).triangles


@with_options_of(count)
def cluster(
    graph: Any,
    eps: Eps = 0.2,
    mu: int = 5,
    kernel: str = AUTO,
    threads: int | None = None,
    **options: Any,
) -> Clustering:
    """Find SCAN's clusters, hubs and outliers.

    Parameters
    ----------
    graph
        Anything that `as_graph` takes. Given `Counts`, nothing is counted again.
    eps
        The similarity, above 0 and up to 1, that an edge needs to count towards a core.
    mu
        How many such edges a core has at least.
    kernel, threads, gpus, gpu_memory, balance, emulate
        As for `count`. The kernel may also be "cpu-pruned".
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    Clustering
        Each vertex's role and clusters, and the `sizes` of the clusters.

    Examples
    --------
    >>> import scancore
    >>> two_triangles = [(1, 2), (2, 3), (1, 3), (3, 4), (4, 5), (5, 6), (4, 6)]
    >>> scancore.cluster(two_triangles, eps=0.7, mu=2).sizes
    {1: 3, 4: 3}
    """
    rule = CoreRule.parse(eps, mu)
    opened, running, known = _opened(graph, kernel, threads, clustering=True, **options)
    with in_pythons_terms():
        refuse_full_matrix(opened)
    return known.cluster_by(rule, {}) if known else cluster_with(opened, kernel, running, rule)


@with_options_of(count)
def sweep(
    graph: Any,
    eps: Eps | Iterable[Eps] = DEFAULT_EPS,
    mu: int | Iterable[int] = DEFAULT_MU,
    **options: Any,
) -> Sweep:
    """Count once, and cluster at every pair of eps and mu.

    Parameters
    ----------
    graph
        Anything that `as_graph` takes. Given `Counts`, nothing is counted again.
    eps, mu
        One value or several, each as for `cluster`.
    kernel, threads, gpus, gpu_memory, balance, emulate
        As for `count`.
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    Sweep
        The figures of all `points`, and the one that is `suggested`.

    Examples
    --------
    >>> import scancore
    >>> two_triangles = [(1, 2), (2, 3), (1, 3), (3, 4), (4, 5), (5, 6), (4, 6)]
    >>> best = scancore.sweep(two_triangles, eps=[0.3, 0.7], mu=2).suggested
    >>> best.eps, best.clusters
    (0.7, 2)
    """
    grid = parse_grid(eps, mu)
    return _counted(graph, keep_weights=False, **options).sweep(*grid)


@with_options_of(count)
def communities(
    graph: Any,
    *,
    groups: int | None = None,
    level: int | None = None,
    **options: Any,
) -> Communities:
    """Find communities, hubs and outliers, with no parameter to choose. Weights are used if there are any.

    Parameters
    ----------
    graph
        Anything that `as_graph` takes. Given `Counts`, nothing is counted again.
    groups
        How many communities there are to be. None chooses.
    level
        In place of `groups`: that one of the result's `levels`, which count from 0 for the coarsest.
    kernel, threads, gpus, gpu_memory, balance, emulate
        As for `count`.
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    Communities
        Each vertex's community, the `sizes` of the communities, and the coarser and finer `levels`.

    Examples
    --------
    >>> import networkx, scancore
    >>> scancore.communities(networkx.barbell_graph(5, 0)).sizes
    {0: 5, 5: 5}
    """
    check_scale(groups, level)
    return _counted(graph, **options).communities(groups, level)


@with_options_of(count)
def truss(
    graph: Any,
    **options: Any,
) -> Truss:
    """Find the largest k for which each edge lies in a k-truss.

    Parameters
    ----------
    graph
        Anything that `as_graph` takes. Given `Counts`, nothing is counted again.
    kernel, threads, gpus, gpu_memory, balance, emulate
        As for `count`.
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    Truss
        Each edge's ends `u` and `v`, and its `trussness`.

    Examples
    --------
    >>> import scancore
    >>> scancore.truss([(1, 2), (2, 3), (1, 3), (3, 4)]).trussness.tolist()
    [3, 3, 3, 2]
    """
    return _counted(graph, keep_weights=False, **options).truss()


@with_options_of(read)
def similar(
    graph: Any,
    pairs: Any = None,
    top: int | None = None,
    threads: int | None = None,
    *,
    best: int | None = None,
    score: str | None = None,
    new: bool = False,
    kind: str | None = None,
    unknown: str = "refuse",
    **options: Any,
) -> Similar:
    """Score pairs of vertices by their common neighbours, whether or not they are edges.

    Parameters
    ----------
    graph
        Anything that `as_graph` takes.
    pairs
        The pairs to score: a file, a table, or rows of two vertices.
    top
        In place of `pairs`: so many of the most similar vertices, for each vertex.
    threads
        CPU threads. None takes every core.
    best
        In place of `pairs` or `top`: so many of the best pairs of the whole graph.
    score
        "jaccard", "common", "adamic-adar" or "resource-allocation". It adds the column `score`.
    new
        Leave out the pairs that are edges.
    kind
        In a two-mode graph, find only the pairs of this kind of vertex.
    unknown
        With "zero", a pair with a vertex that the graph lacks scores 0. With "refuse", it is an error.
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    Similar
        A row for each pair, with its common neighbours and its scores.

    Examples
    --------
    >>> import scancore
    >>> square = [(1, 2), (2, 3), (3, 4), (4, 1)]
    >>> scancore.similar(square, pairs=[(1, 3), (1, 2)]).common.tolist()
    [2, 0]
    >>> scancore.similar(square, best=1, score="resource-allocation", new=True).score.tolist()
    [1.0]
    """
    wanted = Wanted(pairs, top, best, score, new, kind, unknown)
    opened = graph_of(graph, threads=threads, **options)
    with in_pythons_terms():
        return Similar.of(opened, wanted, thread_count(threads))


@with_options_of(read)
def coreness(
    graph: Any,
    *,
    threads: int | None = None,
    **options: Any,
) -> Coreness:
    """Find the largest k for which each vertex lies in a k-core. That has nothing to do with SCAN's cores.

    Parameters
    ----------
    graph
        Anything that `as_graph` takes.
    threads
        CPU threads for reading. None takes every core.
    format, columns, forward_arcs_only, header, member, min_weight, weight, weights, repeated, two_mode
        As for `read`.

    Returns
    -------
    Coreness
        The `coreness` of each of `ids`.

    Examples
    --------
    >>> import scancore
    >>> scancore.coreness([(1, 2), (2, 3), (1, 3), (3, 4)]).coreness.tolist()
    [2, 2, 2, 1]
    """
    return Coreness.of(graph_of(graph, threads=threads, **options))


def _counted(source: Any, kernel: str = AUTO, **options: Any) -> Counts:
    graph, running, known = _opened(source, kernel, **options)
    return known or count_with(graph, kernel, running)


def _opened(
    source: Any,
    kernel: str,
    threads: int | None = None,
    keep_weights: bool = True,
    clustering: bool = False,
    **options: Any,
) -> tuple[Graph, Options, Counts | None]:
    """The graph, the options for its kernel, and its counts if the source has them."""
    on_gpus = {name: options.pop(name) for name in _GPU_OPTIONS if name in options}
    running = make_options(kernel, threads, clustering=clustering, **on_gpus)
    graph = graph_of(source, threads=threads, keep_weights=keep_weights, **options)
    if not isinstance(source, Counts) or source.graph.neighbours is not graph.neighbours:
        return graph, running, None
    if graph is not source.graph or threads:
        source = replace(source, graph=graph, threads=threads or source.threads)
    return graph, running, source
