"""Arcs whose ends are arrays, or lists of any Python objects."""

from numbers import Real
from typing import Any

import numpy as np

from scancore.formats.parser.edge_builder import ids_of_labels, number_labels
from scancore.formats.request import Request
from scancore.formats.stream import from_ends
from scancore.graph.build import numbered_arcs
from scancore.graph.csr import Graph
from scancore.support.errors import InputError


def from_columns(columns: list, request: Request, headings: list[str] | None = None) -> Graph:
    """The sources, the targets and any values of a table. As in a file, 2 and "2" are one vertex."""
    sources, targets, values, *_ = *columns, None
    if sources.shape != targets.shape or sources.ndim != 1:
        raise InputError(f"sources {sources.shape} and targets {targets.shape} must be equally long lists")
    sources, targets = _plain(sources), _plain(targets)
    fields: dict[str, Any] = {"shape": "table", "declares_vertices": False, "headings": headings}
    if sources.dtype.kind in "iu" and targets.dtype.kind in "iu":
        ids, arcs = numbered_arcs(sources, targets, request.threads)
        return from_ends(arcs, values, ids, request, is_directed=True, **fields)
    ids, positions = number_objects([*sources.tolist(), *targets.tolist()])
    labels = ids.tolist()
    if "" in labels:
        raise InputError(
            f"row {np.argmax(positions == labels.index('')) % len(sources)} of the edge table lacks an end"
        )
    if len({isinstance(label, str) for label in labels}) == 2 and all(
        isinstance(label, str | Real) for label in labels
    ):
        ids, merged = ids_of_labels(
            [
                f"{label:.0f}" if isinstance(label, float) and label.is_integer() else str(label)
                for label in labels
            ]
        )
        positions = merged[positions]
    return from_ends(positions.reshape(2, -1), values, ids, request, **fields)


def number_objects(labels: list) -> tuple[np.ndarray, np.ndarray]:
    """As `number_labels`, for objects that may be unfit to name a vertex."""
    try:
        ids, positions = number_labels(labels)
    except TypeError as error:
        raise InputError(f"a vertex label must be hashable: {error}") from None
    if any(label is None or label != label for label in ids.tolist()):
        raise InputError("a vertex label is missing (None or NaN)")
    return ids, positions


def _plain(column: np.ndarray) -> np.ndarray:
    """Integers for floats such as np.loadtxt gives, where they are sure to be the ones meant."""
    if column.dtype.kind != "f":
        return column.astype(column.dtype.newbyteorder("="), copy=False)
    exact = (column == np.rint(column)) & (np.abs(column) < 2.0 ** (np.finfo(column.dtype).nmant + 1))
    if not exact.all():
        raise InputError(
            f"the vertex {column[np.argmin(exact)]} is not an exact integer; use integers or text"
        )
    return column.astype(np.int64)
