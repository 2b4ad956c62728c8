"""Our times beside the published ones, and whether the published conclusions held."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from scancore.kernel.variant import CORE_CHECKING
from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import EPS, MU, ORDERS, PUBLISHED, estimate_size, published_timings
from scancore.study.report.grouping import TOTAL, Dataset, Section, total
from scancore.study.report.statistics import FASTER, SLOWER, SpeedUp, published_direction, speed_up
from scancore.study.report.wording import counted, times

HELD, PARTLY, FAILED, OPEN = "held", "held in part", "did not hold", "undecided"

_SIZE_TOLERANCE = 0.1
_MATTERS = 1.1  # a published speed-up must lie this far outside our interval to be refuted
_TELLING_WIDTH = 1.5  # an interval that is wider than this confirms nothing by holding it


@dataclass(frozen=True)
class Verdict:
    outcome: str
    reason: str


@dataclass(frozen=True)
class Comparison:
    """One published dataset on one of our machines. Both mappings are by (order, variant)."""

    dataset: Dataset
    theirs: dict[tuple[str, str], float]
    ours: dict[tuple[str, str], Record]
    caveat: str  # why the two graphs do not compare, if so

    @property
    def rivals(self) -> dict[tuple[str, str], float]:
        """For each of our cells the published time: its own, or else the fastest in the same order."""
        fastest = {o: min(time for (order, _), time in self.theirs.items() if order == o) for o in ORDERS}
        return {
            cell: self.theirs.get(cell, fastest[cell[0]])
            for cell in self.ours
            if cell[0] in ORDERS and not self.caveat
        }

    @property
    def shared(self) -> list[tuple[str, str]]:
        return [cell for cell in self.rivals if cell in self.theirs]

    @property
    def why_untested(self) -> str:
        amount = "too few" if self.shared else "none"
        return self.caveat or f"{amount} of the published variants were timed on one GPU here"

    def ranking(self, order: str) -> Verdict | None:
        """Judged on each pair of variants whose published times differ."""
        cells = sorted((cell for cell in self.shared if cell[0] == order), key=self.theirs.__getitem__)
        pairs = [
            (a, b) for a, b in combinations(cells, 2) if published_direction(self.theirs[a], self.theirs[b])
        ]
        if not pairs:
            return None
        return _verdict({f"{a[1]} over {b[1]}": self._case(a, b) for a, b in pairs}, "pair")

    def rev_deg(self) -> Verdict | None:
        """Judged on whether each variant got faster, slower or neither, as it did in the study."""
        variants = [
            name for order, name in self.shared if order == "rev_deg" and ("original", name) in self.ours
        ]
        cases = {name: self._case(("rev_deg", name), ("original", name)) for name in variants}
        return _verdict(cases, "variant") if cases else None

    def _case(self, new: tuple[str, str], old: tuple[str, str]) -> "Case":
        return Case(
            speed_up(total(self.ours[new]), total(self.ours[old])), self.theirs[old] / self.theirs[new]
        )


class Case(NamedTuple):
    """One speed-up, here and in the study."""

    here: SpeedUp
    there: float

    @property
    def outcome(self) -> str:
        low, high, kind = self.here.low, self.here.high, published_direction(1, self.there)
        if not (low and high) or self.here.why_undecided:
            return OPEN
        if kind and self.here.verdict == (FASTER if kind > 0 else SLOWER):
            return HELD
        if low / _MATTERS <= self.there <= high * _MATTERS:
            return HELD if high / low <= _TELLING_WIDTH else OPEN
        may_be_of_its_kind = published_direction(1, low) <= kind <= published_direction(1, high)
        return OPEN if may_be_of_its_kind else FAILED


def _verdict(cases: dict[str, Case], noun: str) -> Verdict:
    tally = Counter(case.outcome for case in cases.values())
    reasons = [f"{tally[HELD]} of {counted(len(cases), noun)} as published"]
    reasons += [f"{tally[OPEN]} undecided"] if tally[OPEN] else []
    reasons += [
        f"{name} gains {case.here} here and {times(case.there)} there"
        for name, case in cases.items()
        if case.outcome == FAILED
    ]
    outcome = FAILED if tally[FAILED] else OPEN if not tally[HELD] else PARTLY if tally[OPEN] else HELD
    return Verdict(outcome, "; ".join(reasons))


def comparisons(section: Section) -> list[Comparison]:
    if (section.task, Fraction(section.eps), section.mu) != (CORE_CHECKING, Fraction(EPS), MU):
        return []
    found = (_compare(dataset) for dataset in section.datasets if dataset.records[0].dataset in PUBLISHED)
    return [comparison for comparison in found if comparison.ours]


def _compare(dataset: Dataset) -> Comparison:
    name = dataset.records[0].dataset
    theirs = {cell[1:]: row[TOTAL] for cell, row in published_timings().items() if cell[0] == name}
    ours = {(record.order, record.variant): record for record in dataset.comparable if record.gpus <= 1}
    edges = estimate_size(PUBLISHED[name])[1]
    caveat = ""
    if dataset.edges is not None and abs(dataset.edges / edges - 1) > _SIZE_TOLERANCE:
        caveat = f"this graph has {dataset.edges:,} edges and the published one {edges:,}"
    return Comparison(dataset, theirs, ours, caveat)
