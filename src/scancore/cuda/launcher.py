"""Runs a method on one or more GPUs: plan, allocate, share out the rows, and account for the time."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple

import numpy as np

from scancore.cuda.device import Device, DeviceFullError
from scancore.cuda.discovery import open_devices
from scancore.cuda.language import Kernel
from scancore.cuda.plan import Buffer, Layout, RowRange, Shape, make_plan, measure, smallest_budget
from scancore.cuda.pool import WorkerPool
from scancore.cuda.worker import Job, Worker, row_buffers
from scancore.graph.csr import Graph
from scancore.kernel.balance import Sample, equal_cost_ranges
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rank import rows_of
from scancore.kernel.rule import CoreRule
from scancore.support.errors import OutOfMemoryError
from scancore.support.memory import format_size

RANGES_PER_GPU = {"static": 1, "dynamic": 8}


class Phase(NamedTuple):
    """Every GPU prepares and then does its tasks. A phase ends on all of them before the next begins."""

    cost: Callable[[Sample], np.ndarray]  # the relative work that each entry causes, for balancing
    prepare: Callable[[Worker], None]
    task: Callable[[Worker, RowRange], None]


class Method(ABC):
    """A way to count on GPUs. An instance is a kernel's count function."""

    kernels: tuple[Kernel, ...]
    source_to_target = 2  # how much larger the planner makes the source rows than a pass
    finishes = False  # whether it mirrors the counts and checks cores itself

    @abstractmethod
    def phases(self, keeps_counts: bool, whole_graph: bool) -> list[Phase]:
        """`keeps_counts`: one GPU holds every count, so they need not pass through the host."""

    def scratch_range(self, shape: Shape) -> tuple[int, int]:
        """The least scratch that will do, and the most that is of use."""
        return 0, 0

    def buffers(self, shape: Shape, layout: Layout) -> dict[str, Buffer]:
        return row_buffers(shape, layout, target_counts=self.finishes)

    def __call__(self, graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
        return launch(self, graph, options, rule, open_devices(graph, options))[0]


@dataclass
class PhaseTimes:
    task_s: list[float]  # for each range
    busy_s: list[float]  # for each GPU
    waited_s: float = 0.0  # on copies, by the GPU that finished last


def launch(
    method: Method,
    graph: Graph,
    options: Options,
    rule: CoreRule | None,
    devices: list[Device],
    projected_ranges: int | None = None,
) -> tuple[KernelRun, list[PhaseTimes]]:
    """Count on `devices`. With `projected_ranges`, one GPU does all that several would, task by task."""
    share, whole_graph = graph.share(rows_of(options.mpi)), not options.mpi
    finishes = method.finishes and whole_graph
    counts, cores = (
        np.empty(len(share.neighbours), np.int32),
        np.zeros(graph.vertices if finishes else 0, np.bool_),
    )
    run = KernelRun(counts, mirrored=finishes, cores=cores if finishes and rule else None)
    if not len(counts):
        return run, []
    shape = measure(graph.offsets, min(device.resident_blocks for device in devices), options.threads)
    parts = projected_ranges or len(devices) * RANGES_PER_GPU[options.balance]
    with WorkerPool(devices, options.threads) as pool:
        pool.each(lambda worker: worker.device.load(method.kernels, pool.copy_threads))
        budget = min(pool.each(lambda worker: worker.device.free_memory()))
        budget = budget if options.gpu_memory is None else min(budget, options.gpu_memory)
        plan = make_plan(method, graph.offsets, shape, budget)
        job = _allocate(pool, method, Job(graph, rule, plan, counts, share.base, cores))
        keeps_counts = job.plan.layout.resident and len(devices) == 1 and not projected_ranges
        times = [
            _run_phase(pool, phase, equal_cost_ranges(graph, share.rows, parts, phase.cost), options.balance)
            for phase in method.phases(keeps_counts, whole_graph)
        ]
    run.passes = len(job.plan.passes)
    run.details = {
        "copied_bytes": sum(worker.transfers.copied_bytes for worker in pool.workers),
        "peak_device_bytes": job.plan.nbytes,
    }
    if not any(device.emulated for device in devices):
        run.transfer_wait_s = sum(phase.waited_s for phase in times)
        run.details["busy_s"] = np.sum([phase.busy_s for phase in times], axis=0).tolist()
        run.details["task_s"] = [seconds for phase in times for seconds in phase.task_s]
    return run, times


def _allocate(pool: WorkerPool, method: Method, job: Job) -> Job:
    """Allocate on every GPU. If one refuses, as when another program took memory, plan again for less."""

    def allocate(worker: Worker) -> bool:
        with suppress(DeviceFullError):
            worker.allocate(job)
            return True
        return False

    least = smallest_budget(method, job.plan.shape)
    while not all(pool.each(allocate)):
        pool.each(lambda worker: worker.device.release())
        if job.plan.nbytes <= least:
            raise OutOfMemoryError(f"the GPU cannot spare the {format_size(least)} that this graph needs")
        budget = max(job.plan.nbytes * 3 // 4, least)
        job = replace(job, plan=make_plan(method, job.graph.offsets, job.plan.shape, budget))
    return job


def _run_phase(pool: WorkerPool, phase: Phase, ranges: list[RowRange], balance: str) -> PhaseTimes:
    queue, task_s = deque(range(len(ranges))), [0.0] * len(ranges)

    def tasks_of(worker: Worker) -> Iterator[int]:
        if balance == "static":
            yield from range(pool.workers.index(worker), len(ranges), len(pool.workers))
            return
        with suppress(IndexError):
            while True:
                yield queue.popleft()

    def work(worker: Worker) -> tuple[float, float]:
        start, waited_before = perf_counter(), worker.transfers.waited_s
        phase.prepare(worker)
        worker.finish_kernels()
        for task in tasks_of(worker):
            task_start = perf_counter()
            phase.task(worker, ranges[task])
            worker.finish_kernels()
            task_s[task] = perf_counter() - task_start
        worker.finish_downloads()
        return perf_counter() - start, worker.transfers.waited_s - waited_before

    spent = pool.each(work)
    return PhaseTimes(task_s, [busy for busy, _ in spent], waited_s=max(spent)[1])
