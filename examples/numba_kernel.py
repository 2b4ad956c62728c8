"""A CPU kernel: merge the two sorted rows of every edge."""

import numba
import numpy as np


def count(graph, options, rule):
    """Return the counts, aligned with graph.neighbours. scancore finishes the task from them."""
    return _merge_rows(graph.offsets, graph.neighbours)


@numba.njit(parallel=True, cache=True)  # the workflow sets numba's number of threads
def _merge_rows(offsets, neighbours):
    counts = np.zeros(len(neighbours), np.int32)
    for u in numba.prange(len(offsets) - 1):
        for slot in range(offsets[u], offsets[u + 1]):
            v = neighbours[slot]
            at_u, at_v = offsets[u], offsets[v]
            while at_u < offsets[u + 1] and at_v < offsets[v + 1]:
                of_u, of_v = neighbours[at_u], neighbours[at_v]
                counts[slot] += of_u == of_v
                at_u += of_u <= of_v
                at_v += of_u >= of_v
    return counts
