"""What the six published variants share: each counts the edges (u, v) with u < v and leaves the rest.

A task holds a range of u (the source rows) and meets the ranges of v (the target rows) one pass at a time.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from time import perf_counter

import numpy as np

from scancore.cuda.device import Device
from scancore.cuda.language import device_function
from scancore.cuda.launcher import RANGES_PER_GPU, Launch, Method, Request
from scancore.cuda.plan import Buffer, Layout, Shape, make_plan, smallest_budget
from scancore.cuda.pool import Pool
from scancore.cuda.primitives import Row, Rows, lower_bound
from scancore.cuda.published.worker import Block, Job, Worker, row_buffers
from scancore.kernel.balance import Sample, equal_cost_ranges
from scancore.kernel.rank import NOT_OWNED
from scancore.kernel.variant import COUNT
from scancore.support import parallel


@device_function
def edges_in_pass(u: int, row: Row, target: Rows) -> tuple[int, int]:
    """The positions [start, end) in u's row of the neighbours v > u that are among the target rows."""
    start = lower_bound(row.ids, 0, row.length, max(u + 1, target.first))
    return start, lower_bound(row.ids, start, row.length, target.last)


def published_cost(sample: Sample) -> np.ndarray:
    return (sample.v > sample.u) * (sample.degree_v + 2)


class PublishedVariant(Method):
    @abstractmethod
    def count_pass(self, worker: Worker, source: Block, target: Block) -> None:
        """Queue the kernels that count the edges from source rows to target rows."""

    def scratch_range(self, shape: Shape) -> tuple[int, int]:
        """The least scratch that will do, and the most that is of use."""
        return 0, 0

    def buffers(self, shape: Shape, layout: Layout) -> dict[str, Buffer]:
        return row_buffers(shape, layout)

    def prepare(self, worker: Worker) -> None:
        worker.load_graph()

    def smallest_budget(self, shape: Shape, task: str = COUNT) -> int:
        return smallest_budget(self, shape)

    def run(self, request: Request, shape: Shape, devices: list[Device]) -> Launch:
        graph, options, share = request.graph, request.options, request.share
        parts = len(devices) * RANGES_PER_GPU[options.balance]
        ranges, task_s = equal_cost_ranges(graph, share.rows, parts, published_cost), [0.0] * parts
        queue, counts = deque(range(parts)), np.empty(len(share.neighbours), np.int32)

        def tasks_of(worker: Worker) -> Iterator[int]:
            if options.balance == "static":
                yield from range(worker.number, parts, len(devices))
                return
            with suppress(IndexError):
                while True:
                    yield queue.popleft()

        def work(worker: Worker) -> None:
            worker.job = Job(graph, plan, counts, share.base)
            self.prepare(worker)
            worker.finish_kernels()
            for task in tasks_of(worker):
                start = perf_counter()
                self._count_rows(worker, ranges[task])
                task_s[task] = perf_counter() - start
            worker.finish_downloads()

        with Pool(Worker, devices, options.threads) as pool:
            budget = pool.load(self.kernels, options.gpu_memory)
            plan = pool.allocate(
                partial(make_plan, self, graph.offsets, shape), budget, self.smallest_budget(shape)
            )
            pool.phase(work, task_s)
        done = Launch(counts, len(plan.passes))
        done.account_for(pool, plan.buffers)
        return done

    def _count_rows(self, worker: Worker, rows: parallel.Rows) -> None:
        for source in worker.source_blocks(rows):
            worker.device.fill(source.counts, NOT_OWNED)
            for target in worker.passes(from_vertex=source.rows.first):
                self.count_pass(worker, source, target)
            worker.fetch_counts(source)
        worker.finish_kernels()
