"""Hold a CUDA kernel to the CPU's answers, in every way that it can be run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import inf

import numpy as np

from scancore.cuda.discovery import gpu_names, open_devices
from scancore.cuda.launcher import Method, Request
from scancore.cuda.plan import measure
from scancore.graph.csr import Graph
from scancore.kernel.assignment import CORE, Assignment
from scancore.kernel.contract import Options
from scancore.kernel.rank import NOT_OWNED
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CORE_CHECKING, COUNT
from scancore.scan.core_checking import check_cores, check_cores_with
from scancore.scan.from_counts import cluster_from_counts
from scancore.scan.registry import load_kernel
from scancore.study.bench.gpu_check.isolation import isolated
from scancore.support.errors import ScancoreError

REFERENCE = "cpu-pivot"

_WORKERS = 3


@dataclass(frozen=True)
class Case:
    name: str
    graph: Graph
    rule: CoreRule
    counts: np.ndarray
    clusters: Assignment
    every_way: bool

    @classmethod
    def of(cls, name: str, graph: Graph, threads: int, eps: str = "0.4", every_way: bool = True) -> "Case":
        counts, rule = check_cores(graph, REFERENCE, Options(threads), None).counts, CoreRule.parse(eps, 3)
        return cls(name, graph, rule, counts, cluster_from_counts(graph, counts, rule, threads), every_way)


def verify(
    kernel: str, cases: list[Case], options: Options, timeout_s: float, deadline: float = inf
) -> tuple[int, list[str]]:
    """How many runs agreed with the CPU, and a line for each of the others. A fault ends the runs."""
    agreed, failures, run = 0, [], "starting"
    try:
        with isolated(announced_runs, kernel, cases, options, deadline=deadline) as next_item:
            while run := next_item(timeout_s):
                if next_item(timeout_s):
                    agreed += 1
                else:
                    failures.append(f"WRONG: {run}")
    except ScancoreError as error:
        failures.append(f"FAULT: {run}: {error}")
    return agreed, failures


def announced_runs(kernel: str, cases: list[Case], options: Options) -> Iterator[str | bool]:
    """What is about to be run, and then whether it agreed with the CPU."""
    method, plain = load_kernel(kernel), replace(options, gpus=1, balance="static")
    for case in cases:
        for task in method.tasks:
            ways = list(_ways(method, task, case, plain))
            for way, agrees in ways if case.every_way else ways[:1]:
                yield f"{case.name}, {task}, {way}"
                yield agrees()


def _ways(method: Method, task: str, case: Case, plain: Options) -> Iterator[tuple[str, Callable[[], bool]]]:
    least = method.smallest_budget(measure(case.graph.offsets, resident_blocks=1), task)
    cramped = replace(plain, gpu_memory=least + case.graph.neighbours.nbytes * 3 // 4)
    agrees = partial(_agrees, method, task, case)
    yield "one pass", partial(agrees, plain, 1)
    yield (
        "forced passes",
        partial(agrees, replace(plain, gpu_memory=least + case.graph.neighbours.nbytes // 3), 1),
    )
    yield "workers on one card", partial(agrees, plain, _WORKERS)
    yield "dynamic workers in passes", partial(agrees, replace(cramped, balance="dynamic"), 2)
    if task == COUNT:
        yield "shares of the rows", partial(_shares_agree, method, plain, case)
    if not plain.emulate and (cards := len(gpu_names())) > 1:
        yield "every GPU", partial(agrees, replace(plain, gpus=cards, balance="dynamic"), 1)


def _agrees(method: Method, task: str, case: Case, options: Options, workers_on_each: int) -> bool:
    devices = [device for _ in range(workers_on_each) for device in open_devices(case.graph, options)]
    if task == COUNT:
        run = check_cores_with(case.graph, partial(method, devices=devices), options, None)
        return np.array_equal(run.counts, case.counts)
    answer = method.launch(Request(case.graph, options, task, case.rule), devices).answer
    if task == CORE_CHECKING:
        return np.array_equal(np.asarray(answer), case.clusters.roles == CORE)
    return all(
        np.array_equal(np.asarray(given), np.asarray(right))
        for given, right in zip(answer, case.clusters, strict=True)
    )


def _shares_agree(method: Method, options: Options, case: Case) -> bool:
    graph, cut = case.graph, case.graph.vertices // 3
    shares = [method(graph, replace(options, rows=rows), None) for rows in ((0, cut), (cut, graph.vertices))]
    counts = np.concatenate([share.counts for share in shares])
    owned = counts != NOT_OWNED
    return bool(owned.sum() == graph.edges) and np.array_equal(counts[owned], case.counts[owned])
