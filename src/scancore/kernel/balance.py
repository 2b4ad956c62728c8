"""Sharing rows among GPUs or MPI ranks: contiguous ranges of equal cost."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph
from scancore.support.parallel import Rows

# Summing the cost of every entry would take the host longer than GPUs take to count.
_SAMPLE_SIZE = 1 << 15
_SAMPLES_PER_RANGE = 512

LookUp = Callable[[np.ndarray], np.ndarray]  # the neighbours at these entries


class Sample(NamedTuple):
    """Entries (u, v), spread evenly over the rows being shared out. A small graph gives all of them."""

    u: np.ndarray
    v: np.ndarray
    degree_u: np.ndarray
    degree_v: np.ndarray

    def lower_first(self) -> "Sample":
        """The same edges, each with the end of lower degree as u."""
        ends = np.where(self.degree_u > self.degree_v, (self.v, self.u), (self.u, self.v))
        return Sample(*ends, *np.sort((self.degree_u, self.degree_v), axis=0))


def equal_cost_ranges(
    graph: Graph, rows: Rows, parts: int, cost: Callable[[Sample], np.ndarray], look_up: LookUp | None = None
) -> list[Rows]:
    """Exactly `parts` ranges that cover `rows`; beside a costly row, some may be empty."""
    first, last = rows
    if parts == 1 or graph.offsets[first] == graph.offsets[last]:
        return [rows] + [(last, last)] * (parts - 1)
    sample = sample_entries(graph, rows, max(_SAMPLE_SIZE, _SAMPLES_PER_RANGE * parts), look_up)
    spent = np.cumsum(cost(sample), dtype=np.float64)
    cuts = sample.u[np.searchsorted(spent, spent[-1] * np.arange(1, parts) / parts)] + 1
    return list(pairwise([first, *cuts.tolist(), last]))


def sample_entries(graph: Graph, rows: Rows, size: int, look_up: LookUp | None = None) -> Sample:
    offsets = graph.offsets
    start, end = int(offsets[rows[0]]), int(offsets[rows[1]])
    stride = max((end - start) // size, 1)
    slots = np.arange(start, end - stride + 1, stride)
    # Without jitter, a stride that divides a regular graph's degree would see one place in every row.
    slots += np.random.default_rng(0).integers(stride, size=len(slots))
    u, v = (
        np.searchsorted(offsets, slots, side="right") - 1,
        (look_up or graph.glance)(slots).astype(np.int64),
    )
    return Sample(u, v, offsets[u + 1] - offsets[u], offsets[v + 1] - offsets[v])
