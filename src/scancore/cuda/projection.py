"""What 2, 4 and 8 GPUs might take, projected from tasks timed one after another on one.

It is a model. The tasks are shared out, and every GPU is charged the set-up that one needed. The copies that
the added GPUs need all pass through the host, at the rate that this GPU reached.
"""

import heapq
from dataclasses import replace
from time import perf_counter

import numpy as np

from scancore.cuda.discovery import open_devices
from scancore.cuda.launcher import RANGES_PER_GPU, Launch, Method, Request
from scancore.cuda.pool import Card, Pool
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.kernel.rule import CoreRule

GPU_COUNTS = (2, 4, 8)

_MOST_PROBED_BYTES = 256 << 20


def project(
    method: Method, graph: Graph, options: Options, task: str, rule: CoreRule
) -> dict[str, dict[str, float]]:
    """Projected compute_s by balance and GPU count. It costs one run for each balance."""
    request = Request(graph, options, task, rule)
    projected, bytes_per_s = {}, _copy_rate(request)
    for balance, ranges_per_gpu in RANGES_PER_GPU.items():
        alone = replace(request.options, gpus=1, balance=balance)
        start = perf_counter()
        rehearsal = method.launch(replace(request, options=alone, rehearsed_gpus=max(GPU_COUNTS)))
        seconds = perf_counter() - start
        projected[balance] = {
            str(gpus): projected_seconds(rehearsal, seconds, bytes_per_s, gpus, ranges_per_gpu)
            for gpus in GPU_COUNTS
        }
    return projected


def projected_seconds(
    rehearsal: Launch, seconds: float, bytes_per_s: float, gpus: int, ranges_per_gpu: int
) -> float:
    tasks = [phase.task_s for phase in rehearsal.phases]
    set_up, added = seconds - sum(map(sum, tasks)), rehearsal.added_bytes(gpus)
    working = set_up + sum(finishing_time(task_s, gpus, ranges_per_gpu) for task_s in tasks)
    # The tasks' own copies were shared out with them, but they too must all cross the host.
    return max(
        working + max(added, 0) / bytes_per_s, (rehearsal.details["copied_bytes"] + added) / bytes_per_s
    )


def finishing_time(task_s: list[float], gpus: int, ranges_per_gpu: int) -> float:
    """When the last GPU ends, if each takes the next range as it falls idle.

    Ranges of equal cost nest, so the ranges of fewer GPUs are runs of the tasks that were timed.
    """
    run = max(len(task_s) // (gpus * ranges_per_gpu), 1)
    idle_at = [0.0] * gpus
    for first in range(0, len(task_s), run):
        heapq.heapreplace(idle_at, idle_at[0] + sum(task_s[first : first + run]))
    return max(idle_at)


def _copy_rate(request: Request) -> float:
    """Bytes a second from the host to one GPU, with all the copy threads."""
    graph, options = request.graph, replace(request.options, gpus=1)

    def upload(card: Card) -> float:
        array = card.device.allocate(len(probe), np.uint8)
        start = perf_counter()
        card.transfers.wait_for(card.transfers.upload(array, probe))
        return len(probe) / (perf_counter() - start)

    with Pool(Card, open_devices(graph, options), options.threads) as pool:
        most = min(pool.load((), options.gpu_memory), _MOST_PROBED_BYTES)
        probe = (graph.neighbours if graph.edges else graph.offsets).view(np.uint8)[:most]
        return pool.each(upload)[0]
