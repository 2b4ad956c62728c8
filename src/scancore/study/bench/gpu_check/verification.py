"""Hold a CUDA kernel to the CPU's answers, in every way that it can be run."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import starmap
from math import inf
from pkgutil import resolve_name
from typing import Any

import numpy as np

from scancore.cuda.card import Card
from scancore.cuda.discovery import gpu_names, open_devices
from scancore.cuda.language import WARP, Int32s, kernel
from scancore.cuda.launcher import Method, Request
from scancore.cuda.plan import measure
from scancore.cuda.pool import Pool
from scancore.graph.csr import Graph
from scancore.kernel.assignment import CORE
from scancore.kernel.contract import CountFunction, Options
from scancore.kernel.rank import NOT_OWNED
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import CORE_CHECKING, COUNT, Variant
from scancore.scan.core_checking import check_cores, check_cores_with
from scancore.scan.from_counts import cluster_from_counts
from scancore.scan.user_kernels import count_function, load
from scancore.study.bench.gpu_check.graphs import without_edges
from scancore.study.bench.gpu_check.isolation import isolated
from scancore.support.errors import ScancoreError, naming_the_users_line

REFERENCE = "cpu-pivot"

PRETEND_CARDS = 2
_WORKERS = 3


class Case:
    """A graph, with the CPU's answers."""

    def __init__(
        self, name: str, graph: Graph, threads: int, eps: str = "0.4", every_way: bool = True
    ) -> None:
        self.name, self.graph, self.every_way = name, graph, every_way
        self.rule = CoreRule.parse(eps, 3)
        self.counts = check_cores(graph, REFERENCE, Options(threads), None).counts
        self.clusters = cluster_from_counts(graph, self.counts, self.rule, threads)


def verify(
    variant: Variant, cases: list[Case], options: Options, timeout_s: float, deadline: float = inf
) -> tuple[int, list[str]]:
    """How many runs agreed with the CPU, and a line for each of the others. A fault ends the runs."""
    agreed, failures, run = 0, [], "starting"
    try:
        with isolated(announced_runs, variant, cases, options, deadline=deadline) as next_item:
            while run := next_item(timeout_s):
                if next_item(timeout_s):
                    agreed += 1
                else:
                    failures.append(f"WRONG: {run}")
    except ScancoreError as error:
        failures.append(f"FAULT: {run}: {error}")
    return agreed, failures


def open_every_card(gpus: int) -> Iterator[bool]:
    """Compile and launch a kernel that cannot be at fault."""

    def launch(card: Card) -> None:
        card.device.load([_store_one], copies_at_once=1)
        card.device.launch(_store_one, 1, card.device.allocate(1, np.int32))

    with Pool(Card, open_devices(without_edges(), Options(gpus=gpus)), threads=1) as pool:
        pool.phase(launch)
    yield True


@kernel(threads=WARP)
def _store_one(word: Int32s) -> None:
    word[0] = 1


def announced_runs(variant: Variant, cases: list[Case], options: Options) -> Iterator[str | bool]:
    """What is about to be run, and then whether it agreed with the CPU."""
    plain = replace(options, gpus=1, balance="static", params=variant.params)
    if not variant.ours:
        yield from _runs_as_a_function(count_function(variant, options.emulate), cases, plain)
    with naming_the_users_line():
        method = _loaded(variant, options.emulate)
        for case in cases if isinstance(method, Method) else ():
            for task in method.tasks:
                for way, (setting, workers) in _ways(method, task, case, plain).items():
                    yield f"{case.name}, {task}, {way}"
                    yield _agrees(method, task, case, setting, workers)
                if case.every_way and task == COUNT:
                    yield f"{case.name}, {task}, shares of the rows"
                    yield _shares_agree(method, plain, case)


def _loaded(variant: Variant, emulate: bool) -> Any:
    if variant.ours:
        return resolve_name(variant.source)
    if not emulate:
        return load(variant.source)
    from scancore.cuda.emulator.on_the_host import HostCuda

    with HostCuda(gpus=1).standing_in():
        return load(variant.source)


def _runs_as_a_function(count: CountFunction, cases: list[Case], plain: Options) -> Iterator[str | bool]:
    """A graph without edges is left out: no study has one, and CUDA refuses a launch of no blocks."""
    cards = PRETEND_CARDS if plain.emulate else len(gpu_names())
    for case in (case for case in cases if case.graph.edges):
        for gpus in sorted({1, cards}) if case.every_way else [1]:
            yield f"{case.name}, on {gpus} of {cards} GPUs"
            yield _counts_agree(count, case, replace(plain, gpus=gpus))


def _ways(method: Method, task: str, case: Case, plain: Options) -> dict[str, tuple[Options, int]]:
    """The options of each, and its workers on each card."""
    ways = {"one pass": (plain, 1)}
    if case.every_way:
        least = method.smallest_budget(
            measure(case.graph.offsets, resident_blocks=1, params=plain.params), task
        )
        rows, dynamic = case.graph.neighbours.nbytes, replace(plain, balance="dynamic")
        ways["forced passes"] = replace(plain, gpu_memory=least + rows // 3), 1
        ways["workers on one card"] = plain, _WORKERS
        ways["dynamic workers in passes"] = replace(dynamic, gpu_memory=least + rows * 3 // 4), 2
        if not plain.emulate and (cards := len(gpu_names())) > 1:
            ways["every GPU"] = replace(dynamic, gpus=cards), 1
    return ways


def _agrees(method: Method, task: str, case: Case, options: Options, workers_on_each: int) -> bool:
    devices = [device for _ in range(workers_on_each) for device in open_devices(case.graph, options)]
    if task == COUNT:
        return _counts_agree(partial(method, devices=devices), case, options)
    answer: Any = method.launch(Request(case.graph, options, task, case.rule), devices).answer
    if task == CORE_CHECKING:
        return np.array_equal(answer, case.clusters.roles == CORE)
    return all(starmap(np.array_equal, zip(answer, case.clusters, strict=True)))


def _counts_agree(count: CountFunction, case: Case, options: Options) -> bool:
    return np.array_equal(check_cores_with(case.graph, count, options, None).counts, case.counts)


def _shares_agree(method: Method, options: Options, case: Case) -> bool:
    graph, cut = case.graph, case.graph.vertices // 3
    shares = [method(graph, replace(options, rows=rows), None) for rows in ((0, cut), (cut, graph.vertices))]
    counts = np.concatenate([share.counts for share in shares])
    owned = counts != NOT_OWNED
    return bool(owned.sum() == graph.edges) and np.array_equal(counts[owned], case.counts[owned])
