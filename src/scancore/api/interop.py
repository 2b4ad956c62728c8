"""Graphs from the objects of other libraries, with their node labels. None of them is imported here."""

from collections.abc import Callable, Mapping, Sized
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from scancore.api.result import GraphResult
from scancore.formats.arrays import from_array, from_sparse
from scancore.formats.json_graphs import from_document
from scancore.formats.labels import from_columns, number_objects
from scancore.formats.registry import TABLES
from scancore.formats.request import Request
from scancore.formats.stream import from_ends, reread, with_attributes
from scancore.formats.tabular.frames import from_pandas
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_WIDEST_ROW = 4  # two ends, a weight and a time


def from_object(source: Any, request: Request) -> Graph:
    source = source.graph if isinstance(source, GraphResult) else source
    library = _library_of(source)
    is_graph = isinstance(source, Graph) or library in ("networkx", "igraph", "networkit")
    what = f"a {type(source).__name__}"
    request.refuse_all_but("" if is_graph else "modes" if library == "scipy" else "columns modes", what)
    if request.format not in (None, *(() if is_graph else TABLES)):
        raise InputError(f"--format {request.format} is for files, and this is {what}")
    if isinstance(source, Graph):
        return reread(source, request)
    return _CONVERTERS.get(library, _from_rows)(source, request)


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
    raise InputError(
        f"expected a matrix, or a NetworkX, igraph or NetworKit graph, not a {type(source).__name__}"
    )


def is_matrix(source: Any) -> bool:
    return len(getattr(source, "shape", ())) == 2


def row_labels(matrix: Any, ids: np.ndarray) -> list:
    """What a graph with these ids calls the rows of a square matrix."""
    rows, columns = matrix.shape
    if rows != columns:
        raise InputError(f"expected the graph's square matrix, not one of {rows:,} x {columns:,}")
    if _library_of(matrix) == "pandas":
        for labels in (matrix.index.tolist(), matrix.columns.tolist()):
            if labels != list(range(rows)):
                return labels
    from_one = list(range(1, rows + 1))  # as in Matrix Market
    return from_one if ids.tolist() == from_one else list(range(rows))


def _library_of(source: Any) -> str:
    libraries = (kind.__module__.partition(".")[0] for kind in type(source).__mro__)
    return next((name for name in libraries if name in _CONVERTERS), "")


def _from_rows(source: Any, request: Request) -> Graph:
    """Pairs, triples, records, or an array."""
    if np.ma.is_masked(source):
        raise InputError("some ends of the masked array are masked; drop or fill those edges first")
    if hasattr(source, "__array__"):
        array = np.asarray(source) if np.size(source) else np.empty((0, 2), int)
        # A 2 x 2 array has an edge in each row.
        are_pairs = array.shape == (2, 2) and request.format is None
        return from_array(array, replace(request, format="edges") if are_pairs else request)
    if isinstance(source, Mapping) and {"links", "edges", "elements"} & source.keys():
        return from_document(source, request)
    given = list(source) if np.iterable(source) else [source]
    if not (request.format or request.columns) and _are_columns(given):
        columns = [np.asarray(c) if hasattr(c, "__array__") else np.fromiter(c, object) for c in given]
        return from_columns(columns, request)
    try:
        rows = list(map(_as_row, given))
    except TypeError:
        rows = [()]
    widths, are_records = set(map(len, rows)), any(isinstance(row, Mapping) for row in rows)
    if min(widths, default=2) < 2 or (are_records and not all(isinstance(row, Mapping) for row in rows)):
        raise InputError(
            f"this {type(source).__name__} is neither a graph, nor pairs of vertices, triples or records"
        )
    if are_records or request.columns or request.format in ("matrix", "adjlist"):
        return _from_frame_of(rows, request)
    lasts = [row[-1] if len(row) > 2 else None for row in rows] if widths - {2} else None
    name, shape = request.values.column or "weight", "table"
    if lasts and isinstance(lasts[0], Mapping):  # as from NetworkX's edges(data=True)
        lasts, shape = [last.get(name) if last else None for last in lasts], "list"
    elif lasts and not _are_weighted_pairs(rows, widths, lasts, isinstance(given[0], tuple)):
        return _from_frame_of(rows, request)
    ids, positions = number_objects([end for row in rows for end in row[:2]])
    ends = positions.reshape(-1, 2).T
    return from_ends(ends, lasts, ids, request, repr(name), shape=shape, declares_vertices=False)


def _as_row(row: Any) -> Any:
    return row if isinstance(row, Mapping) else () if isinstance(row, str) else tuple(row)


def _are_columns(rows: list) -> bool:
    """Whether these are all the sources, all the targets and perhaps the weights, as `nonzero` gives them."""
    if len(rows) not in (2, 3) or not all(
        isinstance(row, Sized) and not isinstance(row, str | Mapping) for row in rows
    ):
        return False
    length, cells = len(rows[0]), [cell for row in rows[:2] for cell in islice(row, _WIDEST_ROW + 1)]
    are_alike = len({isinstance(cell, Integral) or type(cell) for cell in cells}) == 1
    if not are_alike or set(map(len, rows)) != {length} or length <= len(rows):
        return False
    if hasattr(rows[0], "__array__") or (len(rows) == 2 and length > _WIDEST_ROW):
        return True
    if len(rows) == 2 and isinstance(rows[0], tuple):
        return False
    raise InputError(
        f"these {len(rows)} sequences may be edges, or their sources, targets and weights; use --columns 1,2 "
        "if each is an edge, or else pass zip(*sequences)"
    )


def _are_weighted_pairs(rows: list, widths: set[int], lasts: list, are_tuples: bool) -> bool:
    """Whether that is plain. If not, the rules for tables decide."""
    if max(widths) > 3 or not all(last is None or isinstance(last, Real) for last in lasts):
        return False
    may_be_matrix = len(rows) == 3 and (rows == list(zip(*rows, strict=False)) or {*chain(*rows)} <= {0, 1})
    # Whole numbers from tolist() may be three neighbours.
    may_be_lists = widths == {3} and not are_tuples and all(isinstance(cell, Integral) for cell in rows[0])
    return not (may_be_matrix or may_be_lists)


def _from_frame_of(rows: list, request: Request) -> Graph:
    import pandas as pd

    return from_pandas(pd.DataFrame(rows), request)


def _from_arrow(table: Any, request: Request) -> Graph:
    from scancore.formats.tabular.parquet import from_table

    table = table.collect() if hasattr(table, "collect") else table  # polars' lazy frame
    table = table.to_arrow() if hasattr(table, "to_arrow") else table
    if getattr(table, "num_columns", 0) < 2:
        raise InputError("an edge table needs two columns")
    return from_table(table, request)


def _from_networkx(graph: Any, request: Request) -> Graph:
    if not hasattr(graph, "adj"):  # a view of its edges, in which a multigraph's keys are no weights
        return _from_rows(
            [edge[:2] for edge in graph] if type(graph).__name__.endswith("EdgeView") else graph, request
        )
    edges, vertices = list(graph.edges(data=True)), vertex_labels(graph)
    ids, positions = number_objects(vertices + [end for edge in edges for end in edge[:2]])
    # Copies, so that a later edit of the source changes no result.
    of_vertices, of_arcs = list(map(dict, graph.nodes.values())), [data and dict(data) for *_, data in edges]
    ends = positions[len(vertices) :].reshape(-1, 2).T
    return _from_records(ids, positions, ends, of_vertices, of_arcs, request)


def _from_igraph(graph: Any, request: Request) -> Graph:
    ids, positions = number_objects(vertex_labels(graph))
    if len(ids) < len(positions):
        raise InputError("the igraph graph's vertex names must differ from each other")
    ends = positions[np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T]
    return _from_records(ids, positions, ends, _records(graph.vs), _records(graph.es), request)


def _from_records(
    ids: np.ndarray,
    positions: np.ndarray,
    ends: np.ndarray,
    of_vertices: list,
    of_arcs: list,
    request: Request,
) -> Graph:
    name = request.values.column or "weight"
    weights = [data.get(name) for data in of_arcs]
    graph = from_ends(ends, weights if weights.count(None) < len(weights) else None, ids, request, repr(name))
    return with_attributes(graph, ids, positions, ends, of_vertices, of_arcs if any(of_arcs) else [])


def _records(sequence: Any) -> list[dict]:
    """The attributes of igraph's vertices or edges. There are no records if it has none."""
    names = sequence.attributes()
    return [dict(zip(names, row, strict=True)) for row in zip(*map(sequence.__getitem__, names), strict=True)]


def _from_networkit(graph: Any, request: Request) -> Graph:
    ids = np.array(vertex_labels(graph), np.int64)
    ends = np.searchsorted(ids, np.fromiter(chain.from_iterable(graph.iterEdges()), np.int64))
    weights = [weight for *_, weight in graph.iterEdgesWeights()] if graph.isWeighted() else None
    return from_ends(ends.reshape(-1, 2).T, weights, ids, request, "the graph")


_CONVERTERS: dict[str, Callable] = {
    "pandas": from_pandas,
    "polars": _from_arrow,
    "pyarrow": _from_arrow,
    "scipy": from_sparse,
    "networkx": _from_networkx,
    "igraph": _from_igraph,
    "networkit": _from_networkit,
}
