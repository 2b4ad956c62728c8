"""What gpu-check does in each of its modes, and what it prints."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from scancore.bench.gpu_check import graphs
from scancore.bench.gpu_check.graphs import Dataset
from scancore.bench.gpu_check.targets import OURS, PUBLISHED, TARGETS, seconds
from scancore.bench.gpu_check.timing import Timing
from scancore.bench.gpu_check.verification import REFERENCE, Case, verify
from scancore.bench.record import Record
from scancore.cuda.discovery import gpu_names, require_gpus
from scancore.graph.generators import generate
from scancore.kernel.contract import Options
from scancore.support.errors import InputError, ScancoreError

# The last run may start this late, and the whole still end within 8 minutes.
LAST_START_S = 400.0


@dataclass(frozen=True)
class GpuCheck:
    options: Options
    datasets: list[Dataset]  # the user's own, in place of the generated ones
    kernels: list[str]  # none for all
    target: str | None
    quick: bool
    repeats: int
    output: Path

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
        """Raises if a kernel is wrong, or if the one target that was asked for is not met."""
        start = monotonic()
        if not self.options.emulate:
            require_gpus(self.options.gpus)
        _say("Emulated: nothing is timed." if self.options.emulate else f"GPUs: {', '.join(gpu_names())}")
        if not self.quick:
            self.output.mkdir(parents=True, exist_ok=True)
        if self.target is None:
            self._verify()
        if not self.quick:
            self._judge(self._time(start))

    @property
    def _kernels(self) -> list[str]:
        return self.kernels or ([OURS] if self.target in ("order", "billion") else [OURS, *PUBLISHED])

    def _verify(self) -> None:
        threads, small = self.options.threads, self.quick or self.options.emulate
        long_rows = graphs.with_rows_of(graphs.LONG_ROWS[1:2] if small else graphs.LONG_ROWS)
        cases = [
            Case.of("no edges", graphs.without_edges(), threads),
            Case.of("short rows", graphs.with_rows_of(graphs.SHORT_ROWS), threads),
            Case.of("long rows", long_rows, threads, every_way=not small),
        ]
        if not small:
            cases += [
                Case.of(name, generate(spec, threads), threads) for name, spec in graphs.MEDIUM_SPECS.items()
            ]
        wrong = []
        for kernel in self._kernels:
            runs = list(verify(kernel, cases, self.options))
            failed = [run for run, agreed in runs if not agreed]
            _say(f"{kernel:<28} {len(runs) - len(failed)} of {len(runs)} runs agree with the CPU")
            for run in failed:
                _say(f"  WRONG: {run}")
            wrong += [kernel] * bool(failed)
        if wrong:
            raise ScancoreError(f"wrong results from {', '.join(wrong)}")

    def _time(self, start: float) -> list[Record]:
        timing, threads = Timing(self._kernels, self.options, self.repeats), self.options.threads
        if self.datasets or self.options.emulate:
            datasets = self.datasets or [graphs.tiny()]
        elif self.target == "billion":
            datasets = [graphs.billion(threads)]
        else:
            datasets = graphs.large(threads)
            timing = Timing(self._kernels, self.options, self.repeats, start + LAST_START_S)
        records = [record for dataset in datasets for record in self._keep(timing.records(dataset))]
        _say(f"{len(records)} records are in {self.output}")
        return records

    def _keep(self, of_one_dataset: Iterable[Record]) -> list[Record]:
        kept: list[Record] = []
        for record in of_one_dataset:
            kept.append(record)
            if record.digest not in (None, kept[0].digest):
                raise ScancoreError(f"{record.variant} disagrees with {REFERENCE} on {record.dataset}")
            cell = f"{record.dataset}.{record.order}.{record.variant}.{record.gpus}.{record.balance}"
            record.write(self.output / f"{cell}.json")
            taken = seconds(record)
            outcome = f"{record.status} {record.message}".strip() if taken is None else f"{taken:.3f} s"
            _say(f"{record.dataset:<24} {record.order:<9} {record.variant:<28} {outcome}")
        return kept

    def _judge(self, records: list[Record]) -> None:
        verdicts = {name: judge(records) for name, judge in TARGETS.items() if self.target in (None, name)}
        for name, verdict in verdicts.items():
            _say(f"Target {name}: {verdict}")
        if self.target and not self.options.emulate and not (met := verdicts[self.target].met):
            raise ScancoreError(f"the {self.target} target is not {'measured' if met is None else 'met'}")


def _say(line: str) -> None:
    print(line, flush=True)
