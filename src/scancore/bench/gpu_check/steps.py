"""What gpu-check does in each of its modes, and what it prints."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from time import monotonic

from scancore.bench.gpu_check import graphs
from scancore.bench.gpu_check.graphs import Dataset
from scancore.bench.gpu_check.targets import OURS, PUBLISHED, TARGETS, seconds
from scancore.bench.gpu_check.timing import Timing
from scancore.bench.gpu_check.verification import REFERENCE, Case, verify
from scancore.bench.record import FAILED, Record
from scancore.cuda.discovery import gpu_names, require_gpus
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.support.errors import InputError, ScancoreError

# The last run may start this late, and the whole still end within 8 minutes.
LAST_START_S = 400.0
# The default limits for a run or a cell: on the usual graphs, and on those that may be far larger.
_TIMEOUT_S, _LONG_TIMEOUT_S = 120.0, 3600.0


@dataclass(frozen=True)
class GpuCheck:
    options: Options
    datasets: list[Dataset]  # the user's own, in place of the generated ones
    kernels: list[str]  # none for all
    target: str | None
    quick: bool
    repeats: int
    output: Path
    timeout_s: float | None = None
    _failed: list[str] = field(default_factory=list)  # the kernels that were wrong, faulted or hung

    def __post_init__(self) -> None:
        for kernel in set(self.kernels) - {OURS, *PUBLISHED}:
            raise InputError(f"{kernel!r} is not a CUDA kernel; choose from {', '.join([OURS, *PUBLISHED])}")
        if self.target not in (None, *TARGETS):
            raise InputError(f"unknown target {self.target!r}; choose one of {', '.join(TARGETS)}")
        if self.quick and (self.target or self.datasets):
            raise InputError("--quick times nothing, so it takes no graph and no --target")
        if self.target == "billion" and self.datasets:
            raise InputError("--target billion generates its own graph")
        if len({dataset.name for dataset in self.datasets}) < len(self.datasets):
            raise InputError("two graphs have the same file name, and so would their records")

    def run(self) -> None:
        """Raises at the end if a kernel failed, or if the one target that was asked for is not met."""
        start = monotonic()
        if not self.options.emulate:
            require_gpus(self.options.gpus)
        _say("Emulated: nothing is timed." if self.options.emulate else f"GPUs: {', '.join(gpu_names())}")
        if not self.quick:
            self.output.mkdir(parents=True, exist_ok=True)
        if self.target is None:
            self._verify()
        records = self._time(start) if self._kernels and not self.quick else []
        verdicts = {name: judge(records) for name, judge in TARGETS.items() if self.target in (None, name)}
        for name, verdict in verdicts.items() if records else ():
            _say(f"Target {name}: {verdict}")
        if self._failed:
            raise ScancoreError(f"wrong results or faults from {', '.join(self._failed)}")
        if self.target and not self.options.emulate and not (met := verdicts[self.target].met):
            raise ScancoreError(f"the {self.target} target is not {'measured' if met is None else 'met'}")

    @property
    def _kernels(self) -> list[str]:
        """Those that have not failed so far."""
        asked = self.kernels or ([OURS] if self.target in ("order", "billion") else [OURS, *PUBLISHED])
        return [kernel for kernel in asked if kernel not in self._failed]

    def _verify(self) -> None:
        threads, small = self.options.threads, self.quick or self.options.emulate
        long_rows = graphs.with_rows_of(graphs.LONG_ROWS[1:2] if small else graphs.LONG_ROWS)
        cases = [
            Case.of("no edges", graphs.without_edges(), threads),
            Case.of("short rows", reorder(graphs.with_rows_of(graphs.SHORT_ROWS), "random"), threads),
            Case.of("long rows", long_rows, threads, "0.02", every_way=not small),
        ]
        if not small:
            cases += [
                Case.of(name, generate(spec, threads), threads, "0.15")
                for name, spec in graphs.MEDIUM_SPECS.items()
            ]
        ours = []  # a published variant may take minutes over such hubs
        if not self.options.emulate and OURS in self._kernels:
            ours.append(
                Case.of("hubs", graphs.with_rows_of(graphs.HUB_ROWS), threads, "0.004", every_way=False)
            )
        for kernel in self._kernels:
            own_cases = cases + ours * (kernel == OURS)
            agreed, failures = verify(kernel, own_cases, self.options, self.timeout_s or _TIMEOUT_S)
            _say(f"{kernel:<28} {agreed} of {agreed + len(failures)} runs agree with the CPU")
            for failure in failures:
                _say(f"  {failure}")
            if failures:
                self._failed.append(kernel)

    def _time(self, start: float) -> list[Record]:
        threads, timeout_s, deadline = self.options.threads, _LONG_TIMEOUT_S, inf
        if self.datasets or self.options.emulate:
            datasets = self.datasets or [graphs.tiny()]
        elif self.target == "billion":
            datasets = [graphs.billion(threads)]
        else:
            datasets, timeout_s, deadline = graphs.large(threads), _TIMEOUT_S, start + LAST_START_S
        records: list[Record] = []
        for dataset in datasets:
            timing = Timing(self._kernels, self.options, self.repeats, self.timeout_s or timeout_s, deadline)
            records += self._keep(timing.records(dataset))
        _say(f"{len(records)} records are in {self.output}")
        return records

    def _keep(self, of_one_dataset: Iterable[Record]) -> list[Record]:
        """The first record is the CPU's. One that disagrees with it is not kept."""
        kept: list[Record] = []
        for record in of_one_dataset:
            is_wrong = bool(kept) and record.digest not in (None, kept[0].digest)
            if (is_wrong or record.status == FAILED) and record.variant not in self._failed:
                self._failed.append(record.variant)
            if is_wrong:
                outcome = f"WRONG: it disagrees with {REFERENCE}"
            else:
                kept.append(record)
                cell = f"{record.dataset}.{record.order}.{record.variant}.{record.gpus}.{record.balance}"
                record.write(self.output / f"{cell}.json")
                taken = seconds(record)
                outcome = f"{record.status} {record.message}".strip() if taken is None else f"{taken:.3f} s"
            _say(f"{record.dataset:<24} {record.order:<9} {record.variant:<28} {outcome}")
        return kept


def _say(line: str) -> None:
    print(line, flush=True)
