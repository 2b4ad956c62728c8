"""Time kernels on datasets, within a deadline.

A running kernel cannot be stopped, and some published variants take minutes over one hub. So each first
runs on smaller graphs of the same kind, and goes no further once it is slow on one of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from time import monotonic

from scancore.bench import loop
from scancore.bench.gpu_check.graphs import Dataset
from scancore.bench.gpu_check.targets import OURS
from scancore.bench.gpu_check.verification import REFERENCE
from scancore.bench.machine import cards_in_use, stamped
from scancore.bench.record import OUT_OF_MEMORY, TIMED_OUT, Record
from scancore.graph.csr import Graph
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.registry import variant_named
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores

# Seconds on a smaller graph, which has a quarter of the edges at most.
TOO_SLOW_S = 2.0
TOO_SLOW_TO_REPEAT_S = 0.4


@dataclass(frozen=True)
class Timing:
    kernels: list[str]
    options: Options
    repeats: int
    deadline: float = inf  # on the monotonic clock; no run starts after it

    def records(self, dataset: Dataset) -> Iterator[Record]:
        """First the CPU's record, and then one for each order and kernel."""
        threads = self.options.threads
        loaded, scaled_down = dataset.load(), [load() for load in dataset.smaller_graphs]
        for order in dataset.orders:
            graph, *smaller = (reorder(each, order, threads) for each in (loaded, *scaled_down))
            cell = Record(dataset.name, order, REFERENCE, threads=threads)
            if order == dataset.orders[0]:
                yield loop.measure(graph, cell, Options(threads), repeats=0 if self.options.emulate else 1)
            cell = replace(cell, gpus=self.options.gpus, balance=self.options.balance)
            for kernel in self.kernels:
                yield self._record(graph, smaller, replace(cell, variant=kernel))

    def _record(self, graph: Graph, smaller: list[Graph], cell: Record) -> Record:
        if monotonic() > self.deadline:
            return self._untimed(cell, TIMED_OUT, "gpu-check's time was up")
        try:
            seconds = 0.0
            for small in smaller if cell.variant != OURS else []:
                if (seconds := self._busy_seconds(small, cell)) > TOO_SLOW_S:
                    message = f"not run: it took {seconds:.1f} s on {small.edges:,} edges of this kind"
                    return replace(self._untimed(cell, TIMED_OUT, message), details={"at_least_s": seconds})
            repeats = 1 if seconds > TOO_SLOW_TO_REPEAT_S else self.repeats
            return loop.measure(graph, cell, self.options, repeats, projection=cell.variant == OURS)
        except MemoryError as error:
            return self._untimed(cell, OUT_OF_MEMORY, str(error))

    def _busy_seconds(self, graph: Graph, cell: Record) -> float:
        """The GPUs' own time, so that compiling is not taken for slowness."""
        run = check_cores(graph, cell.variant, self.options, CoreRule.parse(cell.eps, cell.mu))
        return float(max(run.details["busy_s"]))

    def _untimed(self, cell: Record, status: str, message: str) -> Record:
        cards = cards_in_use(variant_named(cell.variant), self.options)
        return replace(stamped(cell, cards), status=status, message=message)
