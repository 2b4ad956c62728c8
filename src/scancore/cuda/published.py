"""What the six published variants share: each counts the edges (u, v) with u < v and leaves the rest.

A task holds a range of u (the home rows) and meets the ranges of v (the away rows) one pass at a time.
"""

from abc import abstractmethod

import numpy as np

from scancore.cuda.balance import Sample
from scancore.cuda.language import device_function
from scancore.cuda.launcher import Method, Sweep
from scancore.cuda.plan import RowRange
from scancore.cuda.rows import Row, Rows, lower_bound
from scancore.cuda.worker import Block, Worker
from scancore.kernel.contract import NOT_OWNED


@device_function
def edges_in_pass(u: int, row: Row, away: Rows) -> tuple[int, int]:
    """The positions [start, end) in u's row of the neighbours v > u that are among the away rows."""
    start = lower_bound(row.ids, 0, row.length, max(u + 1, away.first))
    return start, lower_bound(row.ids, start, row.length, away.last)


def _cost(sample: Sample) -> np.ndarray:
    return (sample.v > sample.u) * (sample.degree_v + 2)


class PublishedVariant(Method):
    @abstractmethod
    def count_pass(self, worker: Worker, home: Block, away: Block) -> None:
        """Queue the kernels that count the edges from home rows to away rows."""

    def sweeps(self, keeps_counts: bool, whole_graph: bool) -> list[Sweep]:
        return [Sweep(_cost, self.prepare, self._count_rows)]

    def prepare(self, worker: Worker) -> None:
        worker.load_offsets()
        for _ in worker.load_resident_rows():
            pass

    def _count_rows(self, worker: Worker, rows: RowRange) -> None:
        for home in worker.homes(rows):
            worker.device.fill(home.counts, NOT_OWNED)
            for away in worker.passes(from_vertex=home.rows.first):
                self.count_pass(worker, home, away)
            worker.fault_in_counts(home)
            worker.fetch_counts(home)
