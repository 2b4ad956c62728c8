"""What every CUDA variant is asked, and how its run is accounted for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from scancore.cuda.device import Device
from scancore.cuda.discovery import open_devices
from scancore.cuda.language import Kernel
from scancore.cuda.plan import Buffer, Shape, bytes_of, measure
from scancore.cuda.pool import Pool
from scancore.graph.csr import Graph, Share
from scancore.kernel.assignment import Assignment
from scancore.kernel.contract import KernelRun, Options, TaskRun
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER, COUNT

RANGES_PER_GPU = {"static": 1, "dynamic": 8}


@dataclass(frozen=True)
class Request:
    graph: Graph
    options: Options
    task: str = COUNT
    rule: CoreRule | None = None  # for the other tasks

    @property
    def share(self) -> Share:
        return self.graph.share(self.options.rows)


class Launch(TaskRun):
    def account_for(self, pool: Pool[Any], buffers: dict[str, Buffer]) -> None:
        self.details = {
            "copied_bytes": sum(card.transfers.copied_bytes for card in pool.cards),
            "peer_bytes": sum(card.transfers.peer_bytes for card in pool.cards),
            "peak_device_bytes": bytes_of(buffers),
        }
        if not any(card.device.emulated for card in pool.cards):
            self.transfer_wait_s = sum(phase.waited_s for phase in pool.phases)
            self.details["busy_s"] = np.sum([phase.busy_s for phase in pool.phases], axis=0).tolist()
            self.details["task_s"] = [seconds for phase in pool.phases for seconds in phase.task_s]
            self.details["by_kernel_s"] = dict(max((card.kernel_s for card in pool.cards), key=_total))
            if pool.counting:
                self.details["counting_s"] = max(pool.counting.busy_s)


def _total(seconds: dict[str, float]) -> float:
    return sum(seconds.values())


class Method(ABC):
    """A way to count on GPUs. An instance is a kernel's count function."""

    kernels: tuple[Kernel, ...]
    tasks: tuple[str, ...] = (COUNT,)  # those that it does whole; for the others, the CPU finishes its counts
    mirrors = False

    @abstractmethod
    def smallest_budget(self, shape: Shape, task: str = COUNT) -> int: ...

    @abstractmethod
    def run(self, request: Request, shape: Shape, devices: list[Device]) -> Launch:
        """The request has entries to count."""

    def launch(self, request: Request, devices: list[Device] | None = None) -> Launch:
        graph, options = request.graph, request.options
        devices = devices or open_devices(graph, options)
        if not len(request.share.neighbours):
            return Launch(_answer_without_edges(request), details={"copied_bytes": 0})
        blocks = min(device.resident_blocks for device in devices)
        for device in devices:
            device.params = options.params
        return self.run(request, measure(graph.offsets, blocks, options.threads, options.params), devices)

    def __call__(
        self, graph: Graph, options: Options, rule: CoreRule | None, devices: list[Device] | None = None
    ) -> KernelRun:
        done = self.launch(Request(graph, options), devices)
        assert isinstance(done.answer, np.ndarray)
        mirrored = self.mirrors and not options.mpi
        return KernelRun(done.answer, mirrored, None, done.passes, done.transfer_wait_s, done.details)


def _answer_without_edges(request: Request) -> np.ndarray | Assignment:
    if request.task == CLUSTER:
        return Assignment.of_outliers(request.graph.vertices)
    return np.empty(0, np.int32) if request.task == COUNT else np.zeros(request.graph.vertices, np.bool_)
