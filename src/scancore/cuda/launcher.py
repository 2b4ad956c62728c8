"""Runs a method on one or more GPUs: plan, allocate, share out the rows, and account for the time."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from scancore.cuda.balance import RANGES_PER_GPU, Sample, equal_cost_ranges
from scancore.cuda.device import Device, DeviceFullError, open_devices
from scancore.cuda.language import Kernel
from scancore.cuda.plan import Buffer, Layout, RowRange, Shape, make_plan, measure, smallest_budget
from scancore.cuda.team import Team
from scancore.cuda.worker import Job, Worker, row_buffers
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rule import CoreRule
from scancore.support.errors import OutOfMemoryError
from scancore.support.memory import format_size


class Sweep(NamedTuple):
    """Every GPU prepares and then does its tasks. A sweep ends on all of them before the next begins."""

    cost: Callable[[Sample], np.ndarray]  # the relative work that each entry causes, for balancing
    prepare: Callable[[Worker], None]
    task: Callable[[Worker, RowRange], None]


class Method(ABC):
    """A way to count on GPUs. An instance is a kernel's count function."""

    kernels: tuple[Kernel, ...]
    home_to_away = 2  # how much larger the planner makes the home rows than a pass
    finishes = False  # whether it mirrors the counts and checks cores itself

    @abstractmethod
    def sweeps(self, keeps_counts: bool, whole_graph: bool) -> list[Sweep]:
        """`keeps_counts`: one GPU holds every count, so they need not pass through the host."""

    def scratch_range(self, shape: Shape) -> tuple[int, int]:
        """The least scratch that will do, and the most that is of use."""
        return 0, 0

    def buffers(self, shape: Shape, layout: Layout) -> dict[str, Buffer]:
        return row_buffers(shape, layout, away_counts=self.finishes)

    def __call__(self, graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
        return launch(self, graph, options, rule, open_devices(graph, options))[0]


@dataclass
class SweepTimes:
    task_s: list[float]  # for each range
    busy_s: list[float]  # for each GPU
    waited_s: float = 0.0  # on copies, by the GPU that finished last


def launch(
    method: Method,
    graph: Graph,
    options: Options,
    rule: CoreRule | None,
    devices: list[Device],
    rehearsed_ranges: int | None = None,
) -> tuple[KernelRun, list[SweepTimes]]:
    """Count on `devices`. With `rehearsed_ranges`, one GPU does all that several would, task by task."""
    rows, whole_graph = options.rows or (0, graph.vertices), options.rows is None
    base, end = (int(graph.offsets[row]) for row in rows)
    finishes = method.finishes and whole_graph
    counts, cores = np.empty(end - base, np.int32), np.zeros(graph.vertices if finishes else 0, np.bool_)
    run = KernelRun(counts, mirrored=finishes, cores=cores if finishes and rule else None)
    if base == end:
        return run, []
    shape = measure(graph.offsets, min(device.resident_blocks for device in devices), options.threads)
    parts = rehearsed_ranges or len(devices) * RANGES_PER_GPU[options.balance]
    with Team(devices, options.threads) as team:
        team.each(lambda worker: worker.device.load(method.kernels, team.copy_threads))
        budget = min(team.each(lambda worker: worker.device.free_memory()))
        budget = budget if options.gpu_memory is None else min(budget, options.gpu_memory)
        plan = make_plan(method, graph.offsets, shape, budget)
        job = _allocate(team, method, Job(graph, rule, plan, counts, base, cores))
        keeps_counts = job.plan.layout.resident and len(devices) == 1 and not rehearsed_ranges
        times = [
            _run_sweep(team, sweep, equal_cost_ranges(graph, rows, parts, sweep.cost), options.balance)
            for sweep in method.sweeps(keeps_counts, whole_graph)
        ]
    run.passes = len(job.plan.passes)
    run.details = {
        "copied_bytes": sum(worker.transfers.copied_bytes for worker in team.workers),
        "peak_device_bytes": job.plan.nbytes,
    }
    if not any(device.emulated for device in devices):
        run.transfer_wait_s = sum(sweep.waited_s for sweep in times)
        run.details |= _timing_details(times)
    return run, times


def _allocate(team: Team, method: Method, job: Job) -> Job:
    """Allocate on every GPU. If one refuses, as when another program took memory, plan again for less."""

    def allocate(worker: Worker) -> bool:
        with suppress(DeviceFullError):
            worker.allocate(job)
            return True
        return False

    least = smallest_budget(method, job.plan.shape)
    while not all(team.each(allocate)):
        team.each(lambda worker: worker.device.release())
        if job.plan.nbytes <= least:
            raise OutOfMemoryError(f"the GPU cannot spare the {format_size(least)} that this graph needs")
        budget = max(job.plan.nbytes * 3 // 4, least)
        job = replace(job, plan=make_plan(method, job.graph.offsets, job.plan.shape, budget))
    return job


def _run_sweep(team: Team, sweep: Sweep, ranges: list[RowRange], balance: str) -> SweepTimes:
    queue, task_s = deque(range(len(ranges))), [0.0] * len(ranges)

    def tasks_of(worker: Worker) -> Iterator[int]:
        if balance == "static":
            yield from range(team.workers.index(worker), len(ranges), len(team.workers))
            return
        with suppress(IndexError):
            while True:
                yield queue.popleft()

    def work(worker: Worker) -> tuple[float, float]:
        start, waited_before = perf_counter(), worker.transfers.waited_s
        sweep.prepare(worker)
        worker.finish_kernels()
        for task in tasks_of(worker):
            task_start = perf_counter()
            sweep.task(worker, ranges[task])
            worker.finish_kernels()
            task_s[task] = perf_counter() - task_start
        worker.finish_downloads()
        return perf_counter() - start, worker.transfers.waited_s - waited_before

    spent = team.each(work)
    return SweepTimes(task_s, [busy for busy, _ in spent], waited_s=max(spent)[1])


def _timing_details(times: list[SweepTimes]) -> dict[str, Any]:
    return {
        "busy_s": np.sum([sweep.busy_s for sweep in times], axis=0).tolist(),
        "task_s": [seconds for sweep in times for seconds in sweep.task_s],
    }
