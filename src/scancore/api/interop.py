"""Graphs from the objects of other libraries, with their node labels. None of them is imported here."""

import os
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from scancore.api.result import GraphResult
from scancore.formats.arrays import from_columns, from_labels, number_labels
from scancore.formats.request import Request, Weights, column_pair
from scancore.graph.build import from_arcs
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.parallel import thread_count

_TABLES = ("pandas", "polars", "pyarrow")


def as_graph(
    source: Any,
    threads: int | None = None,
    *,
    columns: str | Sequence | None = None,
    min_weight: float | None = None,
    weight: str | int | None = None,
) -> Graph:
    """Make a Graph of what you already hold. Directions, weights, loops and repeats are dropped.

    Parameters
    ----------
    source
        A path, pairs of ends, a pandas, polars or pyarrow table, a scipy sparse matrix, or a NetworkX,
        igraph or NetworKit graph.
    threads
        CPU threads. None takes every core.
    columns
        The two ends in a table, by name or by number from 1.
    min_weight, weight
        Drop the edges that are lighter than `min_weight`, by the column or attribute `weight`.

    Returns
    -------
    Graph
        Every function takes it without converting again.

    Examples
    --------
    >>> import scancore
    >>> graph = scancore.as_graph([("ann", "bo"), ("bo", "ann"), ("bo", "cy")])
    >>> graph.ids.tolist(), graph.edges
    (['ann', 'bo', 'cy'], 2)
    """
    request = Request(
        thread_count(threads), columns=column_pair(columns), weights=Weights.asked(min_weight, weight)
    )
    if isinstance(source, str | os.PathLike):
        from scancore.formats.read import read

        return read(os.fspath(source), columns=columns, threads=threads, min_weight=min_weight, weight=weight)
    source = source.graph if isinstance(source, GraphResult) else source
    library = _library_of(source)
    if columns is not None and library not in _TABLES:
        raise InputError(f"columns is for tables, and this is a {type(source).__name__}")
    if isinstance(source, Graph):
        return request.weights.report(source)
    try:
        return request.weights.report(_CONVERTERS.get(library, _from_pairs)(source, request))
    except InputError as error:
        if "--columns" not in str(error):
            raise
        raise InputError(f"{error}. In Python, that is as_graph(table, columns=...)") from None


def vertex_labels(source: Any) -> list:
    """The vertices of a NetworkX, igraph or NetworKit graph in its own order, as `as_graph` calls them."""
    library = _library_of(source)
    if library == "igraph":
        attribute = next((name for name in ("name", "_nx_name") if name in source.vs.attributes()), None)
        return source.vs[attribute] if attribute else list(range(source.vcount()))
    if library == "networkit" and hasattr(source, "iterNodes"):
        return list(source.iterNodes())  # removed nodes leave gaps
    if library == "networkx" and hasattr(source, "adj"):
        return list(source)
    raise InputError(f"expected a NetworkX, igraph or NetworKit graph, not a {type(source).__name__}")


def _library_of(source: Any) -> str:
    libraries = (kind.__module__.partition(".")[0] for kind in type(source).__mro__)
    return next((name for name in libraries if name in _CONVERTERS), "")


def _from_pairs(pairs: Any, request: Request) -> Graph:
    if np.ma.is_masked(pairs):
        raise InputError("some ends of the masked array are masked; drop or fill those edges first")
    if hasattr(pairs, "__array__"):
        ends = np.asarray(pairs)
        if ends.size and (ends.ndim != 2 or 2 not in ends.shape):
            raise InputError(f"an edge array has 2 columns or 2 rows, not the shape {ends.shape}")
        sources, targets = ends if ends.size and ends.shape[1] != 2 else ends.reshape(-1, 2).T
        return from_columns(sources, targets, request.threads)
    try:
        rows = [
            [pair] if isinstance(pair, str) else list(pair) for pair in pairs
        ]  # text is no pair of letters
        sources, targets = [u for u, _ in rows], [v for _, v in rows]
    except (TypeError, ValueError):
        raise InputError(f"this {type(pairs).__name__} is neither a graph nor pairs of vertices") from None
    return from_labels(sources, targets, (), request.threads)


def _from_pandas(frame: Any, request: Request) -> Graph:
    from scancore.formats.tabular.frames import from_pandas

    return from_pandas(frame, request)


def _from_arrow(table: Any, request: Request) -> Graph:
    from scancore.formats.tabular.parquet import from_table

    table = table.collect() if hasattr(table, "collect") else table  # polars' lazy frame
    table = table.to_arrow() if hasattr(table, "to_arrow") else table
    if getattr(table, "num_columns", 0) < 2:
        raise InputError("an edge table needs two columns")
    return from_table(table, request)


def _from_sparse(matrix: Any, request: Request) -> Graph:
    from scancore.formats.arrays import from_sparse

    return from_sparse(matrix, 0, request)


def _from_networkx(graph: Any, request: Request) -> Graph:
    if not hasattr(graph, "adj"):
        return _from_pairs(graph, request)
    edges = list(graph.edges(data=(name := request.weights.column or "weight")))
    kept = np.arange(len(edges))[request.weights.keep([weight for *_, weight in edges], repr(name))]
    ends = [end for index in kept.tolist() for end in edges[index][:2]]
    return from_labels(ends[::2], ends[1::2], vertex_labels(graph), request.threads)


def _from_igraph(graph: Any, request: Request) -> Graph:
    ids, positions = number_labels(vertex_labels(graph))
    if len(ids) < len(positions):
        raise InputError("the igraph graph's vertex names must differ from each other")
    ends = positions[np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T]
    if (name := request.weights.column or "weight") in graph.es.attributes():
        ends = ends[:, request.weights.keep(graph.es[name], repr(name))]
    return from_arcs(ends[0], ends[1], ids, request.threads)


def _from_networkit(graph: Any, request: Request) -> Graph:
    ids = np.array(vertex_labels(graph), np.int64)
    ends = np.searchsorted(ids, np.fromiter(chain.from_iterable(graph.iterEdges()), np.int64))
    if graph.isWeighted():
        weights = np.array([weight for *_, weight in graph.iterEdgesWeights()])
        ends = ends.reshape(-1, 2)[request.weights.keep(weights, "the graph")].ravel()
    return from_arcs(ends[::2], ends[1::2], ids, request.threads)


_CONVERTERS = {
    "pandas": _from_pandas,
    "polars": _from_arrow,
    "pyarrow": _from_arrow,
    "scipy": _from_sparse,
    "networkx": _from_networkx,
    "igraph": _from_igraph,
    "networkit": _from_networkit,
}
