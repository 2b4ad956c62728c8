"""What the six published variants share: each counts the edges (u, v) with u < v and leaves the rest.

A task holds a range of u (the source rows) and meets the ranges of v (the target rows) one pass at a time.
"""

from abc import abstractmethod

import numpy as np

from scancore.cuda.language import device_function
from scancore.cuda.launcher import Method, Phase
from scancore.cuda.plan import RowRange
from scancore.cuda.rows import Row, Rows, lower_bound
from scancore.cuda.worker import Block, Worker
from scancore.kernel.balance import Sample
from scancore.kernel.rank import NOT_OWNED


@device_function
def edges_in_pass(u: int, row: Row, target: Rows) -> tuple[int, int]:
    """The positions [start, end) in u's row of the neighbours v > u that are among the target rows."""
    start = lower_bound(row.ids, 0, row.length, max(u + 1, target.first))
    return start, lower_bound(row.ids, start, row.length, target.last)


def _cost(sample: Sample) -> np.ndarray:
    return (sample.v > sample.u) * (sample.degree_v + 2)


class PublishedVariant(Method):
    @abstractmethod
    def count_pass(self, worker: Worker, source: Block, target: Block) -> None:
        """Queue the kernels that count the edges from source rows to target rows."""

    def phases(self, keeps_counts: bool, whole_graph: bool) -> list[Phase]:
        return [Phase(_cost, self.prepare, self._count_rows)]

    def prepare(self, worker: Worker) -> None:
        worker.load_offsets()
        for _ in worker.load_resident_rows():
            pass

    def _count_rows(self, worker: Worker, rows: RowRange) -> None:
        for source in worker.source_blocks(rows):
            worker.device.fill(source.counts, NOT_OWNED)
            for target in worker.passes(from_vertex=source.rows.first):
                self.count_pass(worker, source, target)
            worker.fault_in_counts(source)
            worker.fetch_counts(source)
