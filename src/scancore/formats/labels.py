"""Arcs whose ends are arrays, or lists of any Python objects."""

from collections.abc import Collection
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np

from scancore.formats.parser.edge_builder import ids_of_labels
from scancore.formats.request import Request
from scancore.formats.stream import Shape, Stream, build
from scancore.graph.build import numbered_arcs
from scancore.graph.csr import Graph
from scancore.support.errors import InputError


def from_columns(
    sources: np.ndarray,
    targets: np.ndarray,
    values: Any,
    request: Request,
    headings: tuple[str, str] | None = None,
) -> Graph:
    """Of a table. As in a file, 2 and "2" are one vertex."""
    if sources.shape != targets.shape or sources.ndim != 1:
        raise InputError(f"sources {sources.shape} and targets {targets.shape} must be equally long lists")
    sources, targets, held = _plain(sources), _plain(targets), request.values.take(values)
    fields: dict[str, Any] = {"shape": "table", "declares_vertices": False, "headings": headings}
    if sources.dtype.kind in "iu" and targets.dtype.kind in "iu":
        ids, arcs = numbered_arcs(sources, targets, request.threads)
        return build(Stream.of_batches(arcs, held, ids, is_directed=True, **fields), request)
    ids, positions = number_labels([*sources.tolist(), *targets.tolist()])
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
    ends = positions.reshape(2, -1)
    return build(Stream.of(ends[0], ends[1], held, ids, **fields), request)


def from_labels(
    ends: list, values: Any, vertices: Collection | None, request: Request, shape: Shape = "list"
) -> Graph:
    """`ends` are each arc's two in turn. Labels are kept as they are."""
    ids, positions = number_labels([*(vertices or ()), *ends])
    arcs = positions[len(vertices or ()) :].reshape(-1, 2)
    held = request.values.take(values, repr(request.values.column or "weight"))
    return build(
        Stream.of(arcs[:, 0], arcs[:, 1], held, ids, shape=shape, declares_vertices=vertices is not None),
        request,
    )


def number_labels(labels: list) -> tuple[np.ndarray, np.ndarray]:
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
