"""What 2, 4 and 8 GPUs might take, projected from tasks timed one after another on one.

It is a model. Every GPU is charged the set-up that one needed, and none slows another's copies.
"""

import heapq
from dataclasses import replace
from time import perf_counter

from scancore.cuda.discovery import open_devices
from scancore.cuda.launcher import RANGES_PER_GPU, launch
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.kernel.registry import load_kernel
from scancore.kernel.rule import CoreRule

GPU_COUNTS = (2, 4, 8)


def project(
    graph: Graph, kernel: str, options: Options, rule: CoreRule | None
) -> dict[str, dict[str, float]]:
    """Projected compute_s by balance and GPU count. It costs one run for each balance."""
    method, alone = load_kernel(kernel), replace(options, gpus=1)
    projected = {}
    for balance, ranges_per_gpu in RANGES_PER_GPU.items():
        start = perf_counter()
        devices, ranges = open_devices(graph, alone), max(GPU_COUNTS) * ranges_per_gpu
        _, phases = launch(method, graph, alone, rule, devices, projected_ranges=ranges)
        set_up = perf_counter() - start - sum(sum(phase.task_s) for phase in phases)
        projected[balance] = {
            str(gpus): set_up + sum(finishing_time(phase.task_s, gpus, ranges_per_gpu) for phase in phases)
            for gpus in GPU_COUNTS
        }
    return projected


def finishing_time(task_s: list[float], gpus: int, ranges_per_gpu: int) -> float:
    """When the last GPU ends, if each takes the next range as it falls idle.

    Ranges of equal cost nest, so the ranges of fewer GPUs are runs of the tasks that were timed.
    """
    run = len(task_s) // (gpus * ranges_per_gpu)
    idle_at = [0.0] * gpus
    for first in range(0, len(task_s), run):
        heapq.heapreplace(idle_at, idle_at[0] + sum(task_s[first : first + run]))
    return max(idle_at)
