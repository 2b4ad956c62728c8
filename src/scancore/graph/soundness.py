"""Check the arrays from which a user makes a Graph."""

from typing import Any

import numpy as np

from scancore.graph.csr import MAX_VERTICES, read_only
from scancore.support.errors import InputError
from scancore.support.jit import jit

_SOUND, _UNSORTED, _LOOP, _ONE_WAY = range(4)
_CAUSES = {
    _UNSORTED: "the row of vertex {} is not sorted, or has a repeat",
    _LOOP: "vertex {} has a loop",
    _ONE_WAY: "an edge of vertex {} stands in the row of only one of its ends",
}


def check_csr(offsets: Any, neighbours: Any, ids: np.ndarray, id_index: Any) -> None:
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
    fault, vertex = _first_fault(read_only(offsets, np.int64), read_only(neighbours, np.uint32))
    if fault != _SOUND:
        raise InputError(f"{_CAUSES[fault].format(vertex)}; scancore.as_graph cleans any list of edges")


def _whole(values: Any, name: str) -> np.ndarray:
    array = np.asarray(values)
    is_whole = array.dtype.kind in "iu" or (array.dtype.kind == "f" and (array == np.rint(array)).all())
    if array.ndim != 1 or not is_whole or np.ma.is_masked(values):
        raise InputError(f"{name} must be a list of whole numbers")
    return array


@jit
def _first_fault(offsets: np.ndarray, neighbours: np.ndarray) -> tuple[int, int]:
    for u in range(len(offsets) - 1):
        for slot in range(offsets[u], offsets[u + 1]):
            if slot > offsets[u] and neighbours[slot] <= neighbours[slot - 1]:
                return _UNSORTED, u
            if neighbours[slot] == u:
                return _LOOP, u
    # Rows are sorted, so the walk meets each row's entries in their order.
    unmatched = offsets[:-1].copy()
    for u in range(len(offsets) - 1):
        for v in neighbours[offsets[u] : offsets[u + 1]]:
            if unmatched[v] == offsets[v + 1] or neighbours[unmatched[v]] != u:
                return _ONE_WAY, np.int64(v)  # type: ignore[return-value]
            unmatched[v] += 1
    return _SOUND, 0
