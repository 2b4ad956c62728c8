"""cuda-pivot's three targets, judged from run records. They were set for one H100."""

from statistics import geometric_mean, median
from typing import NamedTuple

from scancore.bench.gpu_check.graphs import BILLION
from scancore.bench.record import OK, Record
from scancore.kernel.registry import KERNELS, is_cuda

OURS = "cuda-pivot"
PUBLISHED = [kernel for kernel in KERNELS if is_cuda(kernel) and kernel != OURS]

_SPEED_UP, _ORDER_RATIO, _BILLION_S = 3.0, 1.3, 1.0


class Verdict(NamedTuple):
    met: bool | None  # None when a time is missing
    evidence: str

    def __str__(self) -> str:
        return f"{'NOT MEASURED' if self.met is None else 'MET' if self.met else 'MISSED'}: {self.evidence}"


def seconds(record: Record) -> float | None:
    return median(record.samples["core_checking_s"]) if record.status == OK else None


def speed(records: list[Record]) -> Verdict:
    """For a variant that was stopped as too slow, the time that it had is a lower bound."""
    goal, ratios = f"at least {_SPEED_UP:g}x the best published variant, and never slower", []
    for cell, ours in _our_times(records).items():
        theirs = {
            record.variant: taken
            for record in records
            if (record.dataset, record.order) == cell
            and record.variant in PUBLISHED
            and (taken := seconds(record) or record.details.get("at_least_s"))
        }
        if ours is None or len(theirs) < len(PUBLISHED):
            return Verdict(None, goal)
        ratios.append(min(theirs.values()) / ours)
    if not ratios:
        return Verdict(None, goal)
    mean, least = geometric_mean(ratios), min(ratios)
    evidence = f"geometric mean {mean:.2f}x, least {least:.2f}x; the target is {goal}"
    return Verdict(mean >= _SPEED_UP and least >= 1, evidence)


def order(records: list[Record]) -> Verdict:
    goal, times = f"random order within {_ORDER_RATIO:g}x of rev_deg", _our_times(records)
    pairs = [(times.get((dataset, "random")), times.get((dataset, "rev_deg"))) for dataset, _ in times]
    ratios = [shuffled / ranked for shuffled, ranked in pairs if shuffled and ranked]
    if not pairs or len(ratios) < len(pairs):
        return Verdict(None, goal)
    return Verdict(max(ratios) <= _ORDER_RATIO, f"{max(ratios):.2f}x at worst; the target is {goal}")


def billion(records: list[Record]) -> Verdict:
    goal, taken = f"{BILLION} in at most {_BILLION_S:g} s", _our_times(records).get((BILLION, "original"))
    if taken is None:
        return Verdict(None, goal)
    return Verdict(taken <= _BILLION_S, f"{taken:.3f} s; the target is {goal}")


def _our_times(records: list[Record]) -> dict[tuple[str, str], float | None]:
    return {(record.dataset, record.order): seconds(record) for record in records if record.variant == OURS}


TARGETS = {"speed": speed, "order": order, "billion": billion}
