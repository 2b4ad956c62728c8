"""Check that the rows from which a user makes a Graph are sorted and symmetric."""

import numpy as np

from scancore.support.errors import InputError
from scancore.support.jit import jit

_SOUND, _UNSORTED, _LOOP, _ONE_WAY = range(4)
_CAUSES = {
    _UNSORTED: "the row of vertex {} is not sorted, or has a repeat",
    _LOOP: "vertex {} has a loop",
    _ONE_WAY: "an edge of vertex {} stands in the row of only one of its ends",
}


def check_rows(offsets: np.ndarray, neighbours: np.ndarray) -> None:
    fault, vertex = _first_fault(offsets, neighbours)
    if fault != _SOUND:
        raise InputError(f"{_CAUSES[fault].format(vertex)}; scancore.as_graph cleans any list of edges")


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
