"""What every CUDA variant is asked, and how it is started."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from scancore.cuda.device import Device
from scancore.cuda.discovery import open_devices
from scancore.cuda.language import Kernel
from scancore.cuda.plan import Shape, measure
from scancore.graph.csr import Graph, Share
from scancore.kernel.assignment import Assignment
from scancore.kernel.contract import KernelRun, Options, TaskRun
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CLUSTER, COUNT

RANGES_PER_GPU = {"static": 1, "dynamic": 8}


class Request(NamedTuple):
    graph: Graph
    options: Options
    task: str = COUNT
    rule: CoreRule | None = None  # for the other tasks

    @property
    def share(self) -> Share:
        return self.graph.share(self.options.rows)


class Method(ABC):
    """A way to count on GPUs. An instance is a kernel's count function."""

    kernels: tuple[Kernel, ...]
    tasks: tuple[str, ...] = (COUNT,)  # those that it does whole; for the others, the CPU finishes its counts
    mirrors = False

    @abstractmethod
    def smallest_budget(self, shape: Shape, task: str) -> int: ...

    @abstractmethod
    def run(self, request: Request, shape: Shape, devices: list[Device]) -> TaskRun:
        """The request has entries to count."""

    def launch(self, request: Request, devices: list[Device] | None = None) -> TaskRun:
        graph, options = request.graph, request.options
        devices = devices or open_devices(graph, options)
        if not len(request.share.neighbours):
            return TaskRun(_answer_without_edges(request), details={"copied_bytes": 0})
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
