"""Time one cell in a process of its own, hold its answer to the CPU's, and keep its record.

Each record is written at once, and a later run can go on from those that still hold.
"""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from scancore.graph import store
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.variant import Variant
from scancore.scan.core_checking import check_cores_with
from scancore.scan.user_kernels import count_function
from scancore.study.bench import loop
from scancore.study.bench.fingerprints import of_variant
from scancore.study.bench.gpu_check.graphs import Dataset, tiny
from scancore.study.bench.gpu_check.isolation import DeadlineError, FaultError, isolated
from scancore.study.bench.gpu_check.targets import OURS, Cell, is_finished
from scancore.study.bench.gpu_check.verification import REFERENCE
from scancore.study.bench.job import Job
from scancore.study.bench.machine import cards_in_use, commits, stamped
from scancore.study.bench.record import EMULATED, FAILED, OUT_OF_MEMORY, TIMED_OUT, WRONG, Record
from scancore.support.errors import InputError

# Some published variants take minutes over one hub. On a generated graph, each first gets one such run.
TOO_SLOW_S = 8.0
TOO_SLOW_TO_REPEAT_S = 1.5
# The default limits for a run or a cell: on the usual graphs, and on those that may be far larger.
TIMEOUT_S, _LONG_TIMEOUT_S = 120.0, 3600.0
_ANSWER = ("digest", "cores_digest", "clusters_digest")


@dataclass(frozen=True)
class Timing:
    options: Options
    repeats: int
    timeout_s: float | None  # for each cell
    deadline: float  # for all of them, on the monotonic clock
    scratch: Path  # for the graphs
    output: Path  # for the records
    variants: dict[str, Variant]

    def prepare(self, dataset: Dataset) -> Record:
        """Store the graph in each order, and return the CPU's record."""
        folder = self.scratch / dataset.name
        with isolated(_prepare, dataset, self.options, folder, deadline=self.deadline) as next_item:
            return next_item(max(self.timeout_s or 0, _LONG_TIMEOUT_S))

    def discard(self, dataset: Dataset) -> None:
        shutil.rmtree(self.scratch / dataset.name, ignore_errors=True)

    def identity(self, cell: Cell) -> Record:
        """The cell on this machine, with nothing measured yet."""
        dataset, order, name, gpus = cell
        variant, options = self.variants[name], replace(self.options, gpus=gpus)
        record = Record(dataset.name, order, name, gpus, options.threads, options.balance, task=dataset.task)
        record.family, record.params = variant.family, variant.params
        return stamped(record, cards_in_use(variant, options))

    def record(self, cell: Cell, reference: Record) -> Record:
        identity = self.identity(cell)
        try:
            record = self._measured(cell, identity)
        except MemoryError as error:
            return replace(identity, status=OUT_OF_MEMORY, message=str(error))
        except FaultError as error:
            return replace(identity, status=FAILED, message=str(error))
        if any(getattr(record, part) not in (None, getattr(reference, part)) for part in _ANSWER):
            return replace(identity, status=WRONG, message=f"it disagrees with {REFERENCE}")
        return replace(record, versions=record.versions | commits())

    def keep(self, record: Record) -> None:
        if self.options.gpu_memory and record.gpus:
            record.details["gpu_memory"] = self.options.gpu_memory
        replace(record, source=self._code(record)).write(self._file(record))

    def earlier(self, cell: Record) -> Record | None:
        """The cell's record, if it was finished with today's code and settings."""
        file = self._file(cell)
        if not file.exists():
            return None
        record = Record.read(file)
        if _machine(record) != _machine(cell):
            raise InputError(
                f"{file} is from another kind of machine ({_machine(record)}), and its time does "
                "not compare with this one's; choose another folder with -o"
            )
        now = self._code(cell), cell.threads, self.options.gpu_memory
        is_current = (record.source, record.threads, record.details.get("gpu_memory")) == now
        return record if is_current and (is_finished(record) or record.status == EMULATED) else None

    def _code(self, record: Record) -> str:
        return of_variant(self.variants[record.variant], record.task, over_mpi=False)

    def _file(self, cell: Record) -> Path:
        return self.output / f"{cell.dataset}.{cell.order}.{cell.variant}.{cell.gpus}.{cell.balance}.json"

    def _measured(self, cell: Cell, identity: Record) -> Record:
        dataset, order, name, gpus = cell
        job = Job(
            identity, self.variants[name], str(self.scratch / dataset.name / order), repeats=self.repeats
        )
        options = replace(self.options, gpus=gpus, params=job.variant.params)
        is_usual = dataset.is_generated and not (dataset.is_huge or options.emulate)
        timeout_s = self.timeout_s or (TIMEOUT_S if is_usual else _LONG_TIMEOUT_S)
        tries_once = is_usual and name != OURS
        with isolated(_measure, job, options, tries_once, deadline=self.deadline) as next_item:
            if tries_once:
                next_item(timeout_s)
                try:
                    next_item(TOO_SLOW_S)
                except DeadlineError as error:
                    return replace(
                        identity, status=TIMED_OUT, message=str(error), details={"at_least_s": TOO_SLOW_S}
                    )
            return next_item(timeout_s)


def _machine(record: Record) -> str:
    """Not its id: a machine that is rented again is seldom the same one."""
    return " with ".join([*record.hardware.get("gpus", [])[:1], record.hardware.get("cpu", "")])


def _prepare(dataset: Dataset, options: Options, folder: Path) -> Iterator[Record]:
    threads, loaded = options.threads, dataset.load()
    folder.mkdir()
    for order in dataset.orders:
        graph = reorder(loaded, order, threads)
        store.save(graph, folder / order)
    cell = Record(dataset.name, order, REFERENCE, threads=threads, task=dataset.task)
    yield loop.measure(graph, cell, Options(threads), repeats=0 if options.emulate or dataset.is_huge else 1)


def _measure(job: Job, options: Options, tries_once: bool) -> Iterator[Record | str]:
    graph = store.load(job.store, options.threads)
    if tries_once:
        count = count_function(job.variant, options.emulate)
        # So that compiling is not taken for slowness.
        check_cores_with(tiny().load(), count, options, job.rule)
        yield "ready"
        if sum(check_cores_with(graph, count, options, job.rule).seconds.values()) > TOO_SLOW_TO_REPEAT_S:
            job = replace(job, repeats=1)
        yield "quick enough"
    yield loop.measure_kernel(graph, job, options)
