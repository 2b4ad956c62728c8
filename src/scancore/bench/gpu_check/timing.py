"""Time kernels on datasets, each cell in a process of its own and within a deadline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from scancore.bench import loop
from scancore.bench.gpu_check.graphs import Dataset, tiny
from scancore.bench.gpu_check.isolation import DeadlineError, FaultError, isolated
from scancore.bench.gpu_check.targets import OURS
from scancore.bench.gpu_check.verification import REFERENCE
from scancore.bench.machine import cards_in_use, stamped
from scancore.bench.record import FAILED, OUT_OF_MEMORY, TIMED_OUT, Record
from scancore.graph import store
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.registry import variant_named
from scancore.kernel.rule import CoreRule
from scancore.scan.core_checking import check_cores

# Some published variants take minutes over one hub. Under a deadline, each first gets one run of this length.
TOO_SLOW_S = 8.0
TOO_SLOW_TO_REPEAT_S = 1.5


@dataclass(frozen=True)
class Timing:
    kernels: list[str]
    options: Options
    repeats: int
    timeout_s: float  # for each cell
    deadline: float = inf  # on the monotonic clock; no cell starts after it

    def records(self, dataset: Dataset) -> Iterator[Record]:
        """First the CPU's record, and then one for each order and kernel."""
        threads, loaded = self.options.threads, dataset.load()
        with TemporaryDirectory(prefix="scancore-") as folder:
            for order in dataset.orders:
                graph, path = reorder(loaded, order, threads), Path(folder, "graph.csr")
                cell = Record(dataset.name, order, REFERENCE, threads=threads)
                if order == dataset.orders[0]:
                    yield loop.measure(
                        graph, cell, Options(threads), repeats=0 if self.options.emulate else 1
                    )
                store.save(graph, path)
                cell = replace(cell, gpus=self.options.gpus, balance=self.options.balance)
                for kernel in self.kernels:
                    yield self._record(path, replace(cell, variant=kernel))

    def _record(self, path: Path, cell: Record) -> Record:
        if monotonic() > self.deadline:
            return self._untimed(cell, TIMED_OUT, "gpu-check's time was up")
        tries_once = self.deadline < inf and cell.variant != OURS
        try:
            with isolated(_measure, path, cell, self.options, self.repeats, tries_once) as next_item:
                if tries_once:
                    next_item(self.timeout_s)
                    try:
                        next_item(TOO_SLOW_S)
                    except DeadlineError as error:
                        return replace(
                            self._untimed(cell, TIMED_OUT, str(error)), details={"at_least_s": TOO_SLOW_S}
                        )
                record: Record = next_item(self.timeout_s)
                return record
        except MemoryError as error:
            return self._untimed(cell, OUT_OF_MEMORY, str(error))
        except FaultError as error:
            return self._untimed(cell, FAILED, str(error))

    def _untimed(self, cell: Record, status: str, message: str) -> Record:
        cards = cards_in_use(variant_named(cell.variant), self.options)
        return replace(stamped(cell, cards), status=status, message=message)


def _measure(
    path: Path, cell: Record, options: Options, repeats: int, tries_once: bool
) -> Iterator[Record | str]:
    graph, rule = store.load(path, options.threads), CoreRule.parse(cell.eps, cell.mu)
    if tries_once:
        check_cores(tiny().load(), cell.variant, options, rule)  # so that compiling is not taken for slowness
        yield "ready"
        if sum(check_cores(graph, cell.variant, options, rule).seconds.values()) > TOO_SLOW_TO_REPEAT_S:
            repeats = 1
        yield "quick enough"
    yield loop.measure(graph, cell, options, repeats, projection=cell.variant == OURS)
