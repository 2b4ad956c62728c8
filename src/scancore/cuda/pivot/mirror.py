"""Copy each count from its pivot's row to the row of the edge's other end, which is the shorter to search.

Entries that are not owned are zeroed first, so the edges without a triangle need no search.
"""

import numpy as np

from scancore.cuda.language import Int32s, kernel
from scancore.cuda.pivot.entries import THREADS, first_row, lane_entries, outranks, row_holding
from scancore.cuda.primitives import Rows, degree_of, lower_bound, row_of, row_start
from scancore.support.jit import jit


@kernel(threads=THREADS)
def zero_unowned(rows: Rows, counts: Int32s) -> None:
    for entry in lane_entries(rows):
        counts[entry] = max(counts[entry], 0)


@kernel(threads=THREADS)
def mirror_counts(graph: Rows, counts: Int32s) -> None:
    """For a GPU that holds every row and every count."""
    pivot = first_row(graph)
    for entry in lane_entries(graph):
        if counts[entry] > 0:
            pivot, u = row_holding(graph, entry, pivot), graph.neighbours[entry]
            row = row_of(graph, u)
            if outranks(pivot, degree_of(graph, pivot), u, row.length):
                counts[row_start(graph, u) + lower_bound(row.ids, 0, row.length, pivot)] = counts[entry]


@jit
def mirror_on_host(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, counts: np.ndarray
) -> None:
    """For counts that no one GPU held. Sending them back would double the copies."""
    for pivot in range(first, last):
        degree = offsets[pivot + 1] - offsets[pivot]
        for slot in range(offsets[pivot], offsets[pivot + 1]):
            if counts[slot] > 0:
                u = neighbours[slot]
                row = neighbours[offsets[u] : offsets[u + 1]]
                if len(row) < degree or (len(row) == degree and pivot < u):
                    counts[offsets[u] + np.searchsorted(row, pivot)] = counts[slot]
