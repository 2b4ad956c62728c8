"""What the six published variants share: each counts the edges (u, v) with u < v and leaves the rest.

A task holds a range of u (the source rows) and meets the ranges of v (the target rows) one pass at a time.
"""

from functools import partial
from time import perf_counter

import numpy as np

from scancore.cuda.device import Device
from scancore.cuda.language import device_function
from scancore.cuda.launcher import RANGES_PER_GPU, Method, Request
from scancore.cuda.plan import Shape
from scancore.cuda.pool import Pool
from scancore.cuda.primitives import Row, Rows, lower_bound
from scancore.cuda.published.plan import Planner
from scancore.cuda.published.worker import Block, Worker
from scancore.kernel.balance import Sample, equal_cost_ranges
from scancore.kernel.contract import TaskRun
from scancore.kernel.rank import NOT_OWNED


@device_function
def edges_in_pass(u: int, row: Row, target: Rows) -> tuple[int, int]:
    """The positions [start, end) in u's row of the neighbours v > u that are among the target rows."""
    start = lower_bound(row.ids, 0, row.length, max(u + 1, target.first))
    return start, lower_bound(row.ids, start, row.length, target.last)


def published_cost(sample: Sample) -> np.ndarray:
    return (sample.v > sample.u) * (sample.degree_v + 2)


class PublishedVariant(Planner, Method):
    arguments: tuple[int, ...] = ()  # for the kernels, after the rows and the counts

    def count_pass(self, worker: Worker, source: Block, target: Block) -> None:
        """Queue the kernels that count the edges from source rows to target rows.

        Unless a variant says otherwise, each runs once, with a block for each source vertex.
        """
        for kernel in self.kernels:
            worker.device.launch(
                kernel, source.vertices, source.rows, target.rows, source.counts, *self.arguments
            )

    def prepare(self, worker: Worker) -> None:
        """Queue what must come before the first pass."""

    def run(self, request: Request, shape: Shape, devices: list[Device]) -> TaskRun:
        graph, options, share = request.graph, request.options, request.share
        parts = len(devices) * RANGES_PER_GPU[options.balance]
        ranges, task_s = equal_cost_ranges(graph, share.rows, parts, published_cost), [0.0] * parts
        queue, counts = iter(range(parts)), np.empty(len(share.neighbours), np.int32)

        def work(worker: Worker) -> None:
            self.prepare(worker)
            worker.begin(graph, plan)
            worker.finish_kernels()
            for task in [worker.number] if options.balance == "static" else queue:
                start = perf_counter()
                for source in worker.source_blocks(ranges[task]):
                    worker.device.fill(source.counts, NOT_OWNED)
                    for target in worker.passes(from_vertex=source.rows.first):
                        self.count_pass(worker, source, target)
                    host = counts[source.rows.base - share.base :][: len(source.counts)]
                    worker.fetch_counts(source.counts, host)
                worker.finish_kernels()
                task_s[task] = perf_counter() - start
            worker.finish_downloads()

        with Pool(Worker, devices, options.threads) as pool:
            plan_for = partial(self.plan, graph.offsets, shape)
            least = self.smallest_budget(shape, request.task)
            plan = pool.allocate(self.kernels, plan_for, least, options.gpu_memory)
            pool.phase(work)
        pool.times["task_s"] = task_s
        return pool.account(counts, len(plan.passes))
