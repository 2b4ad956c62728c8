"""Graphs from the objects of other libraries, with their node labels. None of them is imported here."""

import os
from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np

from scancore.graph.build import from_arcs
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_END_COLUMNS = [("source", "target"), ("src", "dst"), ("from", "to"), ("u", "v")]


def as_graph(source: Any, threads: int | None = None) -> Graph:
    """A Graph from a path, pairs of ends, a pandas frame, a scipy sparse matrix, or a NetworkX, igraph or
    NetworKit graph. Directions, weights, loops and repeats are dropped."""
    if isinstance(source, Graph):
        return source
    if isinstance(source, str | os.PathLike):
        from scancore.formats.read import read

        return read(os.fspath(source), threads=threads)
    libraries = [kind.__module__.partition(".")[0] for kind in type(source).__mro__]
    convert = next((_CONVERTERS[name] for name in libraries if name in _CONVERTERS), _from_pairs)
    return convert(source, threads)


def _from_pairs(pairs: Any, threads: int | None) -> Graph:
    if isinstance(pairs, np.ndarray):
        if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2):
            raise InputError(
                f"an edge array has a row for each edge and 2 columns, not the shape {pairs.shape}"
            )
        ends = np.asarray(pairs).reshape(-1, 2)
        return _from_columns(ends[:, 0], ends[:, 1], threads)
    try:
        rows = [
            [pair] if isinstance(pair, str) else list(pair) for pair in pairs
        ]  # text is no pair of letters
        sources, targets = [u for u, _ in rows], [v for _, v in rows]
    except (TypeError, ValueError):
        raise InputError(f"this {type(pairs).__name__} is neither a graph nor pairs of vertices") from None
    return _from_labels(sources, targets, (), threads)


def _from_frame(frame: Any, threads: int | None) -> Graph:
    names = [str(name).strip().lower() for name in getattr(frame, "columns", [])]
    if len(names) < 2:
        raise InputError("an edge table needs two columns")
    named = ([names.index(name) for name in pair] for pair in _END_COLUMNS if set(pair) <= set(names))
    ends = frame.iloc[:, next(named, [0, 1])]
    if (missing := ends.isna().any(axis=1)).any():
        raise InputError(f"row {missing.idxmax()} of the edge table lacks an end")
    return _from_columns(ends.iloc[:, 0].to_numpy(), ends.iloc[:, 1].to_numpy(), threads)


def _from_sparse(matrix: Any, threads: int | None) -> Graph:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an adjacency matrix is square, not {' x '.join(map(str, matrix.shape))}")
    rows, columns = matrix.nonzero()
    return from_arcs(rows, columns, np.arange(matrix.shape[0]), threads)


def _from_networkx(graph: Any, threads: int | None) -> Graph:
    if not hasattr(graph, "adj"):
        return _from_pairs(graph, threads)
    ends = list(chain.from_iterable(graph.edges()))
    return _from_labels(ends[::2], ends[1::2], list(graph), threads)


def _from_igraph(graph: Any, threads: int | None) -> Graph:
    ends = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    attribute = next((name for name in ("name", "_nx_name") if name in graph.vs.attributes()), None)
    if attribute is None:
        return from_arcs(ends[0], ends[1], np.arange(graph.vcount()), threads)
    names = graph.vs[attribute]
    ids, positions = _number(names)
    if len(ids) < len(names):
        raise InputError("the igraph graph's vertex names must differ from each other")
    return from_arcs(positions[ends[0]], positions[ends[1]], ids, threads)


def _from_networkit(graph: Any, threads: int | None) -> Graph:
    ids = np.fromiter(graph.iterNodes(), np.int64)  # removed nodes leave gaps
    ends = np.searchsorted(ids, np.fromiter(chain.from_iterable(graph.iterEdges()), np.int64))
    return from_arcs(ends[::2], ends[1::2], ids, threads)


def _from_columns(sources: np.ndarray, targets: np.ndarray, threads: int | None) -> Graph:
    sources, targets = _whole(sources), _whole(targets)
    if sources.dtype.kind in "iu" and targets.dtype.kind in "iu":
        return from_arcs(sources, targets, threads=threads)
    return _from_labels(sources.tolist(), targets.tolist(), (), threads)


def _whole(column: np.ndarray) -> np.ndarray:
    """Integers for floats such as np.loadtxt gives, where they are sure to be the ones meant."""
    if column.dtype.kind != "f":
        return column
    exact = (column == np.rint(column)) & (np.abs(column) < 2.0 ** (np.finfo(column.dtype).nmant + 1))
    if not exact.all():
        raise InputError(
            f"the vertex {column[np.argmin(exact)]} is not an exact integer; use integers or text"
        )
    return column.astype(np.int64)


def _from_labels(sources: list, targets: list, others: Collection, threads: int | None) -> Graph:
    ids, positions = _number([*others, *sources, *targets])
    ends = positions[len(others) :].reshape(2, -1)
    return from_arcs(ends[0], ends[1], ids, threads)


def _number(labels: list) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, and where each label stands among them."""
    try:
        distinct = list(dict.fromkeys(labels))
    except TypeError as error:
        raise InputError(f"a vertex label must be hashable: {error}") from None
    if any(label is None or label != label for label in distinct):
        raise InputError("a vertex label is missing (None or NaN)")
    with suppress(TypeError):  # labels with no order among them stay as they came
        distinct = sorted(distinct)
    position = {label: index for index, label in enumerate(distinct)}
    ids = np.fromiter(distinct, object, len(distinct))
    if all(isinstance(label, Integral) and -(2**63) <= int(label) < 2**63 for label in distinct):
        ids = ids.astype(np.int64)
    return ids, np.fromiter(map(position.__getitem__, labels), np.uint32, len(labels))


_CONVERTERS = {
    "pandas": _from_frame,
    "scipy": _from_sparse,
    "networkx": _from_networkx,
    "igraph": _from_igraph,
    "networkit": _from_networkit,
}
