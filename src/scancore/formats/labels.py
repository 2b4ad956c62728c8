"""Graphs from columns and lists in memory, whose vertices may be any Python values."""

from collections.abc import Collection
from contextlib import suppress
from numbers import Integral

import numpy as np

from scancore.graph.build import from_arcs, from_directed_chunks
from scancore.graph.csr import Graph
from scancore.graph.numbering import number_ids
from scancore.support.errors import InputError


def from_columns(
    sources: np.ndarray, targets: np.ndarray, threads: int | None, forward_only: bool = False
) -> Graph:
    if sources.shape != targets.shape:
        raise InputError(f"sources {sources.shape} and targets {targets.shape} must be equally long lists")
    sources, targets = _plain(sources), _plain(targets)
    if sources.dtype.kind not in "iu" or targets.dtype.kind not in "iu":
        return from_labels(sources.tolist(), targets.tolist(), (), threads)
    if not (forward_only and len(sources)):
        return from_arcs(sources, targets, threads=threads)
    ids, positions = number_ids(lambda: (sources, targets))
    return from_directed_chunks(lambda: [(positions(sources), positions(targets))], ids, True, threads)


def from_labels(sources: list, targets: list, others: Collection, threads: int | None) -> Graph:
    ids, positions = number_labels([*others, *sources, *targets])
    ends = positions[len(others) :].reshape(2, -1)
    return from_arcs(ends[0], ends[1], ids, threads)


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
