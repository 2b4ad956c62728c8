"""Check that the rows from which a user makes a Graph are sorted and symmetric."""

import numpy as np

from scancore.support.errors import InputError
from scancore.support.jit import int64, jit


def check_rows(offsets: np.ndarray, neighbours: np.ndarray) -> None:
    if fault := _first_fault(offsets, neighbours):
        cause, vertex = fault
        raise InputError(f"{cause.format(vertex)}; scancore.as_graph cleans any list of edges")


@jit
def _first_fault(offsets: np.ndarray, neighbours: np.ndarray) -> tuple[str, int] | None:
    for u in range(len(offsets) - 1):
        for slot in range(offsets[u], offsets[u + 1]):
            if slot > offsets[u] and neighbours[slot] <= neighbours[slot - 1]:
                return "the row of vertex {} is not sorted, or has a repeat", u
            if neighbours[slot] == u:
                return "vertex {} has a loop", u
    # Rows are sorted, so the walk meets each row's entries in their order.
    unmatched = offsets[:-1].copy()
    for u in range(len(offsets) - 1):
        for v in neighbours[offsets[u] : offsets[u + 1]]:
            if unmatched[v] == offsets[v + 1] or neighbours[unmatched[v]] != u:
                return "an edge of vertex {} stands in the row of only one of its ends", int64(v)
            unmatched[v] += 1
    return None
