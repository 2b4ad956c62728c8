"""Libraries give one count for each edge. This takes theirs to ours, and on through the task."""

import numpy as np

from scancore.bench.job import Job
from scancore.bench.trial import Trial
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun


class LowerTriangle:
    """The edges (row, column) with row > column, in CSR order."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        rows = np.repeat(np.arange(graph.vertices, dtype=np.uint32), graph.degrees)
        self._is_lower = rows > graph.neighbours
        self.rows, self.columns = rows[self._is_lower], graph.neighbours[self._is_lower]
        self._transposed = np.argsort(self.columns, kind="stable")

    def trial(self, edge_counts: np.ndarray, compute_s: float, job: Job) -> Trial:
        """Finish a peer's run. Moving its counts into the CSR is not charged to it."""
        counts = np.empty(len(self._is_lower), np.int32)
        counts[self._is_lower], counts[~self._is_lower] = edge_counts, edge_counts[self._transposed]
        return Trial.from_counts(self._graph, KernelRun(counts, seconds={"compute": compute_s}), job)
