"""Hold a CUDA kernel to the CPU's counts and cores, in every way that it can be run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scancore.cuda.discovery import gpu_names, open_devices
from scancore.cuda.launcher import Method, launch
from scancore.cuda.plan import measure, smallest_budget
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rank import NOT_OWNED
from scancore.kernel.registry import load_kernel
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores, check_cores_with

REFERENCE = "cpu-pivot"

_RULE = CoreRule.parse("0.2", 3)
_WORKERS = 3


@dataclass(frozen=True)
class Case:
    name: str
    graph: Graph
    expected: KernelRun
    every_way: bool

    @classmethod
    def of(cls, name: str, graph: Graph, threads: int, every_way: bool = True) -> "Case":
        return cls(name, graph, check_cores(graph, REFERENCE, Options(threads), _RULE), every_way)


def verify(kernel: str, cases: list[Case], options: Options) -> Iterator[tuple[str, bool]]:
    """Yield what was run, and whether it agreed with the CPU."""
    method = load_kernel(kernel)
    for case in cases:
        ways = list(_ways(method, case.graph, replace(options, gpus=1, balance="static")))
        for way, agrees in ways if case.every_way else ways[:1]:
            yield f"{case.name}, {way}", agrees(case)


def _ways(method: Method, graph: Graph, plain: Options) -> Iterator[tuple[str, Callable[[Case], bool]]]:
    least = smallest_budget(method, measure(graph.offsets, resident_blocks=1))
    cramped = replace(plain, gpu_memory=least + graph.neighbours.nbytes * 3 // 4)
    yield "one pass", partial(_agrees, method, plain, 1)
    yield "forced passes", partial(_agrees, method, cramped, 1)
    yield "workers on one card", partial(_agrees, method, plain, _WORKERS)
    yield "dynamic workers in passes", partial(_agrees, method, replace(cramped, balance="dynamic"), 2)
    yield "shares of the rows", partial(_shares_agree, method, plain)
    if not plain.emulate and (cards := len(gpu_names())) > 1:
        yield "every GPU", partial(_agrees, method, replace(plain, gpus=cards, balance="dynamic"), 1)


def _agrees(method: Method, options: Options, workers_on_each: int, case: Case) -> bool:
    def count(graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
        devices = [device for _ in range(workers_on_each) for device in open_devices(graph, options)]
        return launch(method, graph, options, rule, devices)[0]

    run, expected = check_cores_with(case.graph, count, options, _RULE), case.expected
    assert run.cores is not None and expected.cores is not None
    return np.array_equal(run.counts, expected.counts) and np.array_equal(run.cores, expected.cores)


def _shares_agree(method: Method, options: Options, case: Case) -> bool:
    graph, cut = case.graph, case.graph.vertices // 3
    shares = [method(graph, replace(options, rows=rows), None) for rows in ((0, cut), (cut, graph.vertices))]
    counts = np.concatenate([share.counts for share in shares])
    owned = counts != NOT_OWNED
    return owned.sum() == graph.edges and np.array_equal(counts[owned], case.expected.counts[owned])
