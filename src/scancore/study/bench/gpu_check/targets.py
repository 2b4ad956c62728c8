"""cuda-pivot's targets on H100s: the cells that each needs, and its verdict from those measured so far."""

from collections.abc import Mapping
from itertools import product
from statistics import geometric_mean, median
from typing import NamedTuple

from scancore.scan.registry import KERNELS, is_cuda
from scancore.study.bench.gpu_check.graphs import Dataset, Suite
from scancore.study.bench.record import COUNTING_PHASE, KERNELS_ALONE, OK, Record

OURS = "cuda-pivot"
PUBLISHED = [kernel for kernel in KERNELS if is_cuda(kernel) and kernel != OURS]
# The published study's two quickest. A contest without them would flatter ours.
BITMAP = "cuda-bitmap-warp-per-vertex"
LEADING = (BITMAP, "cuda-hybrid-kernels")

SPEED, ORDER, BILLION, SCALING = TARGETS = ("speed", "order", "billion", "scaling")
CLUSTERING = "clustering"  # timed and compared, but without a target


class Cell(NamedTuple):
    dataset: Dataset
    order: str
    variant: str
    gpus: int


class Matrix(NamedTuple):
    suite: Suite
    gpus: int  # as asked for
    cards: int  # that there are

    def cells(self, purpose: str, kernels: list[str] | None = None) -> list[Cell]:
        """Those that a target needs, or their like for other kernels."""
        suite, several = self.suite, self.gpus if self.gpus > 1 else self.cards
        datasets, usual_kernels, gpu_counts = {
            SPEED: (suite.contests, [OURS, *PUBLISHED], [self.gpus]),
            ORDER: (suite.contests, [OURS], [self.gpus]),
            BILLION: (suite.billion, [OURS], sorted({1, self.gpus})),
            SCALING: (suite.billion or suite.contests, [OURS], [1, several] if several > 1 else []),
            CLUSTERING: (suite.with_cores, [OURS, *LEADING], [self.gpus]),
        }[purpose]
        return [
            Cell(dataset, order, kernel, gpus)
            for dataset in datasets
            for order, kernel, gpus in product(dataset.orders, kernels or usual_kernels, gpu_counts)
        ]

    def most_telling_first(self, target: str | None, kernels: list[str]) -> list[Cell]:
        if target:
            wanted = self.cells(target, kernels)
        else:
            every = (cell for purpose in (*TARGETS, CLUSTERING) for cell in self.cells(purpose))
            wanted = [cell for cell in dict.fromkeys(every) if not kernels or cell.variant in kernels]
            if others := [kernel for kernel in kernels if kernel not in KERNELS]:
                wanted += self.cells(SPEED, others)
        return sorted(wanted, key=self._turn)

    def _turn(self, cell: Cell) -> tuple[int, int]:
        """A user's graphs go one by one, so that only one of them lies on the disk at a time."""
        dataset, is_ranked = cell.dataset, cell.order == "rev_deg"
        graph = 0 if dataset.is_generated else self.suite.contests.index(dataset)
        if dataset in self.suite.billion:
            return graph, 1
        if dataset in self.suite.with_cores:
            return graph, 3
        if is_ranked and cell.variant in (OURS, BITMAP):  # the best port, in the order that it needs
            return graph, 0
        if cell.variant in (OURS, *LEADING):
            return graph, 2
        return graph, 4 if is_ranked else 5


Records = Mapping[Cell, Record]

WHOLE_TASK = "core_checking_s"
CLOCKS = {"whole task": WHOLE_TASK, "kernels alone": KERNELS_ALONE}
_SPEED_UP, _ORDER_RATIO, _BILLION_S, _EFFICIENCY = 3.0, 1.3, 1.0, 0.8
_GOALS = {
    SPEED: f"at least {_SPEED_UP:g}x the best published variant, and never slower",
    ORDER: f"random order within {_ORDER_RATIO:g}x of rev_deg",
    BILLION: f"a billion edges in at most {_BILLION_S:g} s on one GPU",
    SCALING: f"a counting phase at {_EFFICIENCY:.0%} efficiency on several GPUs",
}

Finding = tuple[bool, str] | None  # whether a target is met, and the figures; None if nothing can be judged


class Verdict(NamedTuple):
    state: str
    line: str


def seconds(record: Record, column: str = WHOLE_TASK) -> float | None:
    return median(record.samples[column]) if column in record.samples else None


def is_finished(record: Record) -> bool:
    """A variant that was stopped as too slow has shown all that a verdict needs of it."""
    return bool(record.samples) or "at_least_s" in record.details


def verdicts(purpose: str, cells: list[Cell], measured: Records) -> list[Verdict]:
    """`cells` are all that the target needs. One that is missing may still change the outcome."""
    records = {cell: measured[cell] for cell in cells if cell in measured and is_finished(measured[cell])}
    goal, missing = _GOALS.get(purpose), len(cells) - len(records)

    def verdict(title: str, finding: Finding) -> Verdict:
        state, remarks = "NOT MEASURED", []
        if finding:
            is_met, figures = finding
            if any(record.samples and record.status != OK for record in records.values()):
                figures = f"on a mock driver, {figures}"
            else:
                state = "MEASURED" if not goal else "MET" if is_met else "MISSED"
                state += " SO FAR" if missing else ""
            remarks.append(figures)
        if missing:
            remarks.append(f"missing {missing} of {len(cells)} cells")
        if goal:
            remarks.append(f"the target is {goal}")
        return Verdict(state, f"{title}: {state}: {'; '.join(remarks)}")

    title = f"Target {purpose}" if goal else "Clustering"
    if judge := {ORDER: _order, BILLION: _billion, SCALING: _scaling}.get(purpose):
        return [verdict(title, judge(records))]
    return [verdict(f"{title}, {name}", _lead(records, clock)) for name, clock in CLOCKS.items() if cells]


def _lead(records: Records, clock: str) -> Finding:
    """Over the best published variant on each graph and order where both sides have a time."""
    ours, best = _times(records, clock), dict[Cell, float]()
    for cell, record in records.items():
        taken = seconds(record, clock) or (record.details.get("at_least_s") if clock == WHOLE_TASK else None)
        if cell.variant != OURS and taken and (contest := cell._replace(variant=OURS)) in ours:
            best[contest] = min(taken, best.get(contest, taken))
    if not best:
        return None
    ratios = [theirs / ours[contest] for contest, theirs in best.items()]
    mean, least = geometric_mean(ratios), min(ratios)
    by_graph = [[cell for cell in best if cell.dataset == graph] for graph in {cell.dataset for cell in best}]
    at_best = geometric_mean(min(best[c] for c in own) / min(ours[c] for c in own) for own in by_graph)
    figures = f"geometric mean {mean:.2f}x, least {least:.2f}x, {at_best:.2f}x with each in its better order"
    return (mean >= _SPEED_UP and least >= 1, figures)


def _order(records: Records) -> Finding:
    times = _times(records, WHOLE_TASK)
    ratios = [
        taken / ranked
        for cell, taken in times.items()
        if cell.order == "random" and (ranked := times.get(cell._replace(order="rev_deg")))
    ]
    return (max(ratios) <= _ORDER_RATIO, f"{max(ratios):.2f}x at worst") if ratios else None


def _billion(records: Records) -> Finding:
    times = [taken for cell, taken in _times(records, WHOLE_TASK).items() if cell.gpus == 1]
    return (times[0] <= _BILLION_S, f"{times[0]:.3f} s") if times else None


def _scaling(records: Records) -> Finding:
    times = _times(records, COUNTING_PHASE)
    efficiencies = [
        (alone / (cell.gpus * taken), cell.gpus)
        for cell, taken in times.items()
        if cell.gpus > 1 and (alone := times.get(cell._replace(gpus=1)))
    ]
    if not efficiencies:
        return None
    least, gpus = min(efficiencies)
    return (least >= _EFFICIENCY, f"{least:.0%} on {gpus} GPUs")


def _times(records: Records, clock: str) -> dict[Cell, float]:
    """cuda-pivot's."""
    return {
        cell: taken
        for cell, record in records.items()
        if cell.variant == OURS and (taken := seconds(record, clock))
    }
