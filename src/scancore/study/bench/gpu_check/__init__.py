"""`scancore gpu-check`: verify every CUDA kernel, time them, and judge cuda-pivot's targets.

It needs only numpy, numba and numba-cuda, as a GPU host may have little else.
"""

from dataclasses import dataclass, field
from functools import cache, partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from time import monotonic

from scancore.cuda.discovery import gpu_names, require_gpus
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.kernel.params import Grid, combinations
from scancore.kernel.variant import Variant
from scancore.scan.registry import KERNELS, kernel_named
from scancore.study.bench.gpu_check import graphs
from scancore.study.bench.gpu_check.isolation import TimeIsUpError, isolated
from scancore.study.bench.gpu_check.targets import (
    BILLION,
    CLUSTERING,
    OURS,
    PUBLISHED,
    SCALING,
    TARGETS,
    Cell,
    Matrix,
    Verdict,
    seconds,
    verdicts,
)
from scancore.study.bench.gpu_check.timing import TIMEOUT_S, Timing
from scancore.study.bench.gpu_check.verification import PRETEND_CARDS, Case, open_every_card, verify
from scancore.study.bench.machine import cuda_versions, versions
from scancore.study.bench.record import FAILED, KERNELS_ALONE, OK, WRONG, Record
from scancore.support.errors import InputError, ScancoreError, UnavailableError

# What a run on the generated graphs may take. A machine that is lent for ten needs the rest for its files.
USUAL_MINUTES = 9.0


def chosen_variants(kernels: list[str], grid: Grid) -> dict[str, Variant]:
    """By name. Parameters without a kernel are those of cuda-pivot."""
    named = [kernel_named(kernel) for kernel in dict.fromkeys(kernels or [OURS] * bool(grid))]
    for variant in named:
        if not variant.gpu:
            raise InputError(
                f"{variant.name!r} is not a CUDA kernel; choose from {', '.join([OURS, *PUBLISHED])}"
            )
    if len({variant.name for variant in named}) < len(named):
        raise InputError("two kernels have the same file name, and so would their records")
    return {one.name: one for variant in named for one in combinations(variant, grid)}


@dataclass(frozen=True)
class GpuCheck:
    options: Options
    datasets: list[graphs.Dataset]  # the user's own, in place of the generated ones
    kernels: dict[str, Variant]  # none for all of ours
    target: str | None
    quick: bool
    repeats: int
    output: Path
    timeout_s: float | None = None
    resume: bool = False
    minutes: float | None = None
    _failed: list[str] = field(default_factory=list)  # the kernels that were wrong, faulted or hung
    _records: dict[Cell, Record] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.target not in (None, *TARGETS):
            raise InputError(f"unknown target {self.target!r}; choose one of {', '.join(TARGETS)}")
        if self.quick and (self.target or self.datasets):
            raise InputError("--quick times nothing, so it takes no graph and no --target")
        if self.target == BILLION and self.datasets:
            raise InputError("--target billion generates its own graph")
        if len({dataset.name for dataset in self.datasets}) < len(self.datasets):
            raise InputError("two graphs have the same file name, and so would their records")

    def run(self) -> None:
        """Raises at the end if a kernel failed, or if the one target that was asked for is not met."""
        takes_its_time = (
            self.quick or self.datasets or self.options.emulate or self.target in (BILLION, SCALING)
        )
        minutes = self.minutes or (inf if takes_its_time else USUAL_MINUTES)
        deadline = monotonic() + 60 * minutes
        self._check_the_host()
        matrix = self._matrix()
        is_verified = self.target is not None
        try:
            if not is_verified:
                self._verify(deadline)
                is_verified = True
            if not self.quick:
                self._time(matrix.most_telling_first(self.target, list(self.kernels)), deadline)
        except TimeIsUpError:
            _say(f"The {minutes:g} minutes are up. --resume goes on from here.")
        finally:  # Ctrl-C too leaves a verdict
            judged = [] if self.quick else self._judge(matrix)
        if self._failed:
            raise ScancoreError(f"wrong results or faults from {', '.join(self._failed)}")
        if not is_verified:
            raise ScancoreError("the time was up before every kernel was verified")
        for verdict in judged if self.target and not self.options.emulate else ():
            if verdict.state != "MET":
                raise ScancoreError(f"the {self.target} target is {verdict.state.lower()}")

    def _check_the_host(self) -> None:
        """A fault of the set-up is named once, and no kernel is blamed for it."""
        found = versions() | cuda_versions()
        _say("Versions: " + ", ".join(f"{name} {version}" for name, version in found.items()))
        if self.options.emulate:
            return _say("Emulated: nothing is timed.")
        require_gpus(max(self.options.gpus, 2 if self.target == SCALING else 1))
        _say(f"GPUs: {', '.join(gpu_names())}")
        try:
            with isolated(open_every_card, self.options.gpus) as next_item:
                next_item(self.timeout_s or TIMEOUT_S)
        except ScancoreError as error:
            raise UnavailableError(f"no kernel was tried, since CUDA does not work here: {error}") from None

    def _matrix(self) -> Matrix:
        options = self.options
        generated = graphs.tiny_suite() if options.emulate else graphs.suite(options.threads)
        pretended = PRETEND_CARDS if self.target == SCALING else 1
        cards = pretended if options.emulate else len(gpu_names())
        return Matrix(
            graphs.Suite(self.datasets, [], []) if self.datasets else generated, options.gpus, cards
        )

    def _verify(self, deadline: float) -> None:
        threads, small = self.options.threads, self.quick or self.options.emulate
        variants = self.kernels.values() or [KERNELS[name] for name in (OURS, *PUBLISHED)]
        long_rows = graphs.with_rows_of(graphs.LONG_ROWS[1:2] if small else graphs.LONG_ROWS)
        cases = [
            Case("no edges", graphs.without_edges(), threads),
            Case("short rows", reorder(graphs.with_rows_of(graphs.SHORT_ROWS), "random"), threads),
            Case("long rows", long_rows, threads, "0.02", every_way=not small),
        ]
        if not small:
            cases += [
                Case(name, generate(spec, threads), threads, "0.15")
                for name, spec in graphs.MEDIUM_SPECS.items()
            ]
        pivots = [variant for variant in variants if OURS in (variant.name, variant.family)]
        ours = []  # a published variant may take minutes over such hubs
        if pivots and not self.options.emulate:
            hubs = graphs.with_rows_of(graphs.HUB_ROWS)
            ours.append(Case("hubs", hubs, threads, "0.004", every_way=False))
        for variant in variants:
            kernel, own_cases = variant.name, cases + ours if variant in pivots else cases
            agreed, failures = verify(variant, own_cases, self.options, self.timeout_s or TIMEOUT_S, deadline)
            _say(f"{kernel:<28} {agreed} of {agreed + len(failures)} runs agree with the CPU")
            for failure in failures:
                _say(indent(failure, "  "))
            if failures:
                self._failed.append(kernel)

    def _time(self, cells: list[Cell], deadline: float) -> None:
        self.output.mkdir(parents=True, exist_ok=True)
        variants, last = KERNELS | self.kernels, {cell.dataset: cell for cell in cells}
        with TemporaryDirectory(prefix="scancore-") as scratch:
            timing = Timing(
                self.options, self.repeats, self.timeout_s, deadline, Path(scratch), self.output, variants
            )
            reference_for = cache(partial(_prepare, timing))
            due = filter(self._is_due, cells if self.resume else [])
            earlier = {cell: record for cell in due if (record := timing.earlier(timing.identity(cell)))}
            # First of all, so that they count however soon the time is up.
            for cell, record in earlier.items():
                if cell.dataset.is_generated:
                    self._note(cell, record, " (from before)")
            for cell in cells:
                if self._is_due(cell) and (reference := reference_for(cell.dataset)):
                    # A user's file may have changed under its name, so the answer is compared too.
                    if cell in earlier and earlier[cell].digest == reference.digest:
                        self._note(cell, earlier[cell], " (from before)")
                    else:
                        record = timing.record(cell, reference)
                        timing.keep(record)
                        self._note(cell, record)
                if cell == last[cell.dataset]:
                    timing.discard(cell.dataset)

    def _is_due(self, cell: Cell) -> bool:
        return cell.variant not in self._failed and cell not in self._records

    def _note(self, cell: Cell, record: Record, remark: str = "") -> None:
        self._records[cell] = record
        _show(record, remark)
        if record.status in (FAILED, WRONG):
            self._failed.append(cell.variant)

    def _judge(self, matrix: Matrix) -> list[Verdict]:
        """The times of a kernel that failed anywhere count nowhere."""
        records = {cell: record for cell, record in self._records.items() if cell.variant not in self._failed}
        purposes = [self.target] if self.target else [*TARGETS, CLUSTERING]
        judged = [one for purpose in purposes for one in verdicts(purpose, matrix.cells(purpose), records)]
        _say(f"The records of {len(self._records)} cells are in {self.output}")
        if any(variant.params for variant in self.kernels.values()):
            _say(f"`scancore report {self.output} -o FOLDER` sets time against each parameter")
        for verdict in judged if not self.kernels or self.kernels.keys() & KERNELS.keys() else ():
            _say(verdict.line)
        return judged


def _prepare(timing: Timing, dataset: graphs.Dataset) -> Record | None:
    """The CPU's record. A generated graph for which the host has no room costs only its own cells."""
    try:
        reference = timing.prepare(dataset)
    except ScancoreError as error:
        if not dataset.is_generated:
            raise
        timing.discard(dataset)  # a full disk may be why
        _say(f"{dataset.name:<24} cannot be made here: {error}")
        return None
    timing.keep(reference)
    _show(reference)
    return reference


def _show(record: Record, remark: str = "") -> None:
    outcome = ": ".join(filter(None, [record.status, record.message]))
    if record.status == OK:
        outcome = f"{seconds(record):.3f} s"
        if alone := seconds(record, KERNELS_ALONE):
            outcome += f", kernels {alone:.3f} s"
    if record.clusters is not None:
        outcome += f", {record.clusters:,} clusters"
    variant = f"{record.variant} on {record.gpus} GPUs" if record.gpus > 1 else record.variant
    _say(f"{record.dataset:<24} {record.order:<9} {variant:<28} {outcome}{remark}")


def _say(line: str) -> None:
    print(line, flush=True)
