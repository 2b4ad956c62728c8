"""Graphs from the objects of other libraries, with their node labels. None of them is imported here."""

from collections.abc import Mapping, Sized
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from scancore.api.result import GraphResult
from scancore.formats.labels import from_columns, from_labels, number_labels
from scancore.formats.registry import TABLES
from scancore.formats.request import Request
from scancore.formats.stream import Stream, build, reread, with_attributes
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
        return reread(source, request.values)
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
        from scancore.formats.arrays import from_array

        array = np.asarray(source) if np.size(source) else np.empty((0, 2), int)
        # A 2 x 2 array has an edge in each row.
        are_pairs = array.shape == (2, 2) and request.format is None
        return from_array(array, 0, replace(request, format="edges") if are_pairs else request)
    if isinstance(source, Mapping) and {"links", "edges", "elements"} & source.keys():
        from scancore.formats.json_graphs import from_document

        return from_document(source, request)
    try:
        given = list(source)
        are_columns = not (request.format or request.columns) and _are_columns(given)
        rows = [] if are_columns else list(map(_as_row, given))
    except TypeError:
        are_columns, rows = False, [()]
    if are_columns:
        sources, targets = (
            np.asarray(ends) if hasattr(ends, "__array__") else np.fromiter(ends, object)
            for ends in given[:2]
        )
        return from_columns(sources, targets, np.asarray(given[2]) if given[2:] else None, request)
    widths, are_records = set(map(len, rows)), any(isinstance(row, Mapping) for row in rows)
    if min(widths, default=2) < 2 or (are_records and not all(isinstance(row, Mapping) for row in rows)):
        raise InputError(
            f"this {type(source).__name__} is neither a graph, nor pairs of vertices, triples or records"
        )
    if are_records or request.columns or request.format in ("matrix", "adjlist"):
        return _from_pandas(_frame(rows), request)
    lasts = [row[-1] if len(row) > 2 else None for row in rows] if widths - {2} else None
    if lasts and isinstance(lasts[0], Mapping):  # as from NetworkX's edges(data=True)
        lasts, shape = (
            [last.get(request.values.column or "weight") if last else None for last in lasts],
            "list",
        )
    elif lasts and not (
        widths <= {2, 3}
        and all(last is None or isinstance(last, Real) for last in lasts)
        and not _is_square_matrix(rows)
    ):
        return _from_pandas(_frame(rows), request)
    else:
        shape = "table"
        # Whole numbers from tolist() may be three neighbours, which the rules for tables can tell.
        if (
            widths == {3}
            and not isinstance(given[0], tuple)
            and all(isinstance(cell, Integral) for cell in rows[0])
        ):
            return _from_pandas(_frame(rows), request)
    return from_labels([end for row in rows for end in row[:2]], lasts, None, request, shape)  # type: ignore[arg-type, index]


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


def _is_square_matrix(rows: list) -> bool:
    """Three triples may be one, which the rules for tables decide."""
    return len(rows) == 3 and (rows == list(zip(*rows, strict=False)) or {*chain(*rows)} <= {0, 1})


def _frame(rows: list) -> Any:
    import pandas as pd

    return pd.DataFrame(rows)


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
    if not hasattr(graph, "adj"):  # a view of its edges, in which a multigraph's keys are no weights
        return _from_rows(
            [edge[:2] for edge in graph] if type(graph).__name__.endswith("EdgeView") else graph, request
        )
    edges, name = list(graph.edges(data=True)), request.values.column or "weight"
    weights = [data.get(name) for _, _, data in edges]
    ends = [end for edge in edges for end in edge[:2]]
    built = from_labels(
        ends, weights if weights.count(None) < len(weights) else None, vertex_labels(graph), request
    )
    # Copies, so that a later edit of the source changes no result.
    vertices = [(vertex, dict(data)) for vertex, data in graph.nodes(data=True) if data]
    return with_attributes(built, vertices, [(u, v, dict(data)) for u, v, data in edges if data])


def _from_igraph(graph: Any, request: Request) -> Graph:
    ids, positions = number_labels(vertex_labels(graph))
    if len(ids) < len(positions):
        raise InputError("the igraph graph's vertex names must differ from each other")
    ends = positions[np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T]
    name = request.values.column or "weight"
    held = request.values.take(graph.es[name] if name in graph.es.attributes() else None, repr(name))
    vertices = zip(ids[positions].tolist(), _records(graph.vs), strict=False)
    edges = zip(*ids[ends].tolist(), _records(graph.es), strict=False) if graph.es.attributes() else ()
    return with_attributes(build(Stream.of(ends[0], ends[1], held, ids), request), vertices, edges)


def _records(sequence: Any) -> list[dict]:
    """The attributes of igraph's vertices or edges. There are no records if it has none."""
    names = sequence.attributes()
    return [dict(zip(names, row, strict=True)) for row in zip(*map(sequence.__getitem__, names), strict=True)]


def _from_networkit(graph: Any, request: Request) -> Graph:
    ids = np.array(vertex_labels(graph), np.int64)
    ends = np.searchsorted(ids, np.fromiter(chain.from_iterable(graph.iterEdges()), np.int64))
    weights = [weight for *_, weight in graph.iterEdgesWeights()] if graph.isWeighted() else None
    return build(Stream.of(ends[::2], ends[1::2], request.values.take(weights, "the graph"), ids), request)


_CONVERTERS = {
    "pandas": _from_pandas,
    "polars": _from_arrow,
    "pyarrow": _from_arrow,
    "scipy": _from_sparse,
    "networkx": _from_networkx,
    "igraph": _from_igraph,
    "networkit": _from_networkit,
}
