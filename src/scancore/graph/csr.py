"""The one graph type that readers produce and kernels consume."""

from copy import copy
from dataclasses import InitVar, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scancore.support.errors import InputError

MAX_VERTICES = 2**31 - 2


class Share(NamedTuple):
    """Consecutive rows of a graph. Arrays for them start at row `first`, or at entry `base`."""

    offsets: np.ndarray  # the whole graph's
    neighbours: np.ndarray  # from `base` on
    first: int
    last: int
    base: int

    @property
    def rows(self) -> tuple[int, int]:
        return self.first, self.last


class Attributes(NamedTuple):
    """What an input said of its vertices and edges, by their ids. It may name some that were dropped."""

    vertices: list[tuple[Any, dict]]
    edges: list[tuple[Any, Any, dict]]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An undirected simple graph as a symmetric CSR with sorted rows.

    Inside, vertices are 0 to n - 1. `ids` holds the input's own ids in ascending order (integers, or
    objects for names). Vertex v has the id `ids[v]`, or `ids[id_index[v]]` once it has been reordered.
    `notes` holds JSON-ready facts from the reader or generator, such as `loops_dropped`.
    `weights` goes with `neighbours`, and is NaN for an edge that has none. It is None if no edge has one.

    The arrays are checked, since the kernels rely on them. Code that has built them soundly passes `trusted`.
    """

    offsets: np.ndarray  # int64, n + 1
    neighbours: np.ndarray  # uint32, two for each edge
    ids: np.ndarray = None  # type: ignore[assignment]  # 0 to n - 1
    id_index: np.ndarray | None = None  # uint32 permutation
    notes: dict[str, Any] = field(default_factory=dict)
    trusted: InitVar[bool] = False
    weights: np.ndarray | None = field(default=None, kw_only=True)  # float64, or float32 if the input's were
    inputs: tuple[Path, ...] = field(default=(), kw_only=True)  # what it was read from
    attributes: Attributes | None = field(default=None, kw_only=True)  # kept for GraphML and GML output

    def __post_init__(self, trusted: bool) -> None:
        ids = np.arange(max(len(self.offsets) - 1, 0)) if self.ids is None else self.ids
        object.__setattr__(self, "ids", np.asarray(ids))
        if not trusted:
            _check_csr(self.offsets, self.neighbours, self.ids, self.id_index)
            object.__setattr__(self, "weights", _checked_weights(self.weights, len(self.neighbours)))
        # Read-only whether mapped or not, so that each routine is compiled for one set of types.
        object.__setattr__(self, "offsets", read_only(self.offsets, np.int64))
        object.__setattr__(self, "neighbours", read_only(self.neighbours, np.uint32))
        if self.id_index is not None:
            object.__setattr__(self, "id_index", read_only(self.id_index, np.uint32))

    @property
    def vertices(self) -> int:
        return len(self.offsets) - 1

    @property
    def edges(self) -> int:
        return int(self.offsets[-1]) // 2

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def nbytes(self) -> int:
        """Size of the CSR."""
        return self.offsets.nbytes + 8 * self.edges

    def id_positions(self) -> np.ndarray:
        """For each vertex, where its id stands in `ids`."""
        if self.id_index is not None:
            return self.id_index
        return read_only(np.arange(self.vertices, dtype=np.uint32), np.uint32)

    def in_id_order(self, values: np.ndarray) -> np.ndarray:
        """A value for each vertex, rearranged to go with `ids`."""
        if self.id_index is None:
            return values
        arranged = np.empty_like(values)
        arranged[self.id_index] = values
        return arranged

    def share(self, rows: tuple[int, int] | None = None) -> Share:
        """The rows from first to last, the latter excluded, or all of them."""
        first, last = map(int, rows or (0, self.vertices))
        base, end = int(self.offsets[first]), int(self.offsets[last])
        return Share(self.offsets, self.entries(base, end), first, last, base)

    def entries(self, start: int, end: int) -> np.ndarray:
        """A part of `neighbours`. A store that was opened in parts reads no more than that."""
        return self.neighbours[start:end]

    def glance(self, slots: np.ndarray) -> np.ndarray:
        """Scattered entries, for an estimate. In such a store they are not checked."""
        return self.neighbours[slots]

    def but(
        self, *, notes: Any = ..., weights: Any = ..., inputs: Any = ..., attributes: Any = ...
    ) -> "Graph":
        """A copy that shares its rows, with other values for the fields that are given."""
        given = {"notes": notes, "weights": weights, "inputs": inputs, "attributes": attributes}
        vars(changed := copy(self)).update({name: value for name, value in given.items() if value is not ...})
        return changed

    def __copy__(self) -> "Graph":
        vars(twin := object.__new__(type(self))).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        """Unpickle through the constructor, which makes the arrays read-only."""
        make = partial(Graph, weights=self.weights, inputs=self.inputs, attributes=self.attributes)
        return make, (self.offsets, self.neighbours, self.ids, self.id_index, self.notes, True)

    def __repr__(self) -> str:
        return f"Graph(vertices={self.vertices}, edges={self.edges})"


def read_only(array: np.ndarray, dtype: type) -> np.ndarray:
    view = np.ascontiguousarray(array, dtype=dtype).view(np.ndarray)
    view.flags.writeable = False
    return view


def _checked_weights(weights: Any, entries: int) -> np.ndarray | None:
    if weights is not None and np.shape(weights) != (entries,):
        raise InputError(f"there must be a weight for each of the {entries:,} entries of neighbours")
    return None if weights is None else read_only(weights, np.float64)


def _check_csr(offsets: Any, neighbours: Any, ids: np.ndarray, id_index: Any) -> None:
    """The kernels rely on all of this, and check no bounds."""
    from scancore.graph.soundness import check_rows  # it loads numba

    offsets, neighbours = _whole(offsets, "offsets"), _whole(neighbours, "neighbours")
    vertices = len(offsets) - 1
    if vertices < 0 or offsets[0] or offsets[-1] != len(neighbours) or (offsets[1:] < offsets[:-1]).any():
        raise InputError(f"offsets must rise from 0 to the {len(neighbours):,} entries of neighbours")
    if vertices > MAX_VERTICES or ids.shape != (vertices,):
        raise InputError(f"there must be an id for each of the {vertices:,} vertices, up to {MAX_VERTICES:,}")
    if len(neighbours) and not 0 <= neighbours.min() <= neighbours.max() < vertices:
        raise InputError(f"neighbours must be from 0 to {vertices - 1}")
    if id_index is not None and not np.array_equal(np.sort(id_index), np.arange(vertices)):
        raise InputError(f"id_index must hold each number from 0 to {vertices - 1} once")
    check_rows(read_only(offsets, np.int64), read_only(neighbours, np.uint32))


def _whole(values: Any, name: str) -> np.ndarray:
    array = np.asarray(values)
    is_whole = array.dtype.kind in "iu" or (array.dtype.kind == "f" and (array == np.rint(array)).all())
    if array.ndim != 1 or not is_whole or np.ma.is_masked(values):
        raise InputError(f"{name} must be a list of whole numbers")
    return array
