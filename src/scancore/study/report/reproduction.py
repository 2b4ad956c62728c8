"""Our times beside the published ones, and whether the published conclusions held."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from scancore.kernel.variant import CORE_CHECKING
from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import EPS, MU, ORDERS, PUBLISHED, estimate_size, published_timings
from scancore.study.report.grouping import TOTAL, Dataset, Section, gain
from scancore.study.report.statistics import FASTER, SLOWER, SpeedUp
from scancore.study.report.wording import counted, times
from scancore.support.caching import cached_property

HELD, PARTLY, FAILED, OPEN = "held", "held in part", "did not hold", "undecided"

Cell = tuple[str, str]  # an order and a variant

_SIZE_TOLERANCE = 0.1
_MARGIN = 1.05  # published times come without a spread, so those within this factor count as equal
_MATTERS = 1.1  # a published speed-up must lie this far outside our interval to be refuted
_TELLING_WIDTH = 1.5  # an interval that is wider than this confirms nothing by holding it


@dataclass(frozen=True)
class Verdict:
    outcome: str
    reason: str


@dataclass(frozen=True)
class Comparison:
    """One published dataset on one of our machines."""

    dataset: Dataset
    theirs: dict[Cell, float]
    ours: dict[Cell, Record]
    caveat: str  # why the two graphs do not compare, if so

    @cached_property
    def rivals(self) -> dict[Cell, float]:
        """For each of our cells the published time: its own, or else the fastest in the same order."""
        fastest = {o: min(time for (order, _), time in self.theirs.items() if order == o) for o in ORDERS}
        return {
            cell: self.theirs.get(cell, fastest[cell[0]])
            for cell in self.ours
            if cell[0] in ORDERS and not self.caveat
        }

    @property
    def shared(self) -> list[Cell]:
        return [cell for cell in self.rivals if cell in self.theirs]

    @property
    def why_untested(self) -> str:
        amount = "too few" if self.shared else "none"
        return self.caveat or f"{amount} of the published variants were timed on one GPU here"

    def ranking(self, order: str) -> Verdict | None:
        """Judged on each pair of variants whose published times differ."""
        cells = sorted((cell for cell in self.shared if cell[0] == order), key=self.theirs.__getitem__)
        pairs = [(a, b) for a, b in combinations(cells, 2) if _direction(self.theirs[b] / self.theirs[a])]
        return self._verdict({f"{a[1]} over {b[1]}": (a, b) for a, b in pairs}, "pair")

    def rev_deg(self) -> Verdict | None:
        """Judged on whether each variant got faster, slower or neither, as it did in the study."""
        names = [
            name for order, name in self.shared if order == "rev_deg" and ("original", name) in self.ours
        ]
        return self._verdict({name: (("rev_deg", name), ("original", name)) for name in names}, "variant")

    def _verdict(self, cases: dict[str, tuple[Cell, Cell]], noun: str) -> Verdict | None:
        """Each case is the speed-up of one cell over another."""
        if not cases:
            return None
        tally, refutations = Counter[str](), []
        for name, (new, old) in cases.items():
            here, there = gain(self.ours[new], self.ours[old]), self.theirs[old] / self.theirs[new]
            tally[outcome := _outcome(here, there)] += 1
            if outcome == FAILED:
                refutations.append(f"{name} gains {here} here and {times(there)} there")
        reasons = [f"{tally[HELD]} of {counted(len(cases), noun)} as published"]
        reasons += [f"{tally[OPEN]} undecided"] if tally[OPEN] else []
        outcome = FAILED if refutations else OPEN if not tally[HELD] else PARTLY if tally[OPEN] else HELD
        return Verdict(outcome, "; ".join(reasons + refutations))


def _direction(speed_up: float) -> int:
    return (speed_up > _MARGIN) - (speed_up < 1 / _MARGIN)


def _outcome(here: SpeedUp, there: float) -> str:
    """Of one speed-up, here and in the study."""
    low, high, kind = here.low, here.high, _direction(there)
    if not (low and high) or here.why_undecided:
        return OPEN
    if kind and here.verdict == (FASTER if kind > 0 else SLOWER):
        return HELD
    if low / _MATTERS <= there <= high * _MATTERS:
        return HELD if high / low <= _TELLING_WIDTH else OPEN
    may_be_of_its_kind = _direction(low) <= kind <= _direction(high)
    return OPEN if may_be_of_its_kind else FAILED


def comparisons(section: Section) -> list[Comparison]:
    if (section.task, section.eps, section.mu) != (CORE_CHECKING, Fraction(EPS), MU):
        return []
    found = []
    for dataset in section.datasets:
        name = dataset.records[0].dataset
        ours = {(record.order, record.variant): record for record in dataset.comparable if record.gpus <= 1}
        if ours and name in PUBLISHED:
            theirs = {cell[1:]: row[TOTAL] for cell, row in published_timings().items() if cell[0] == name}
            edges = estimate_size(PUBLISHED[name])[1]
            caveat = f"this graph has {dataset.edges:,} edges and the published one {edges:,}"
            is_alike = abs(dataset.edges / edges - 1) <= _SIZE_TOLERANCE
            found.append(Comparison(dataset, theirs, ours, "" if is_alike else caveat))
    return found
