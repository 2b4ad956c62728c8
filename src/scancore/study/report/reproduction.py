"""Our times beside the published ones, and whether the published conclusions held."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from scancore.kernel.variant import CORE_CHECKING
from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import EPS, MU, ORDERS, PUBLISHED, estimate_size, published_timings
from scancore.study.report.grouping import TOTAL, Dataset, Section, total
from scancore.study.report.statistics import direction, published_direction, speed_up
from scancore.study.report.wording import counted, listed, times

HELD, PARTLY, FAILED, OPEN = "held", "held in part", "did not hold", "undecided"

_SIZE_TOLERANCE = 0.1
_EFFECTS = {1: "faster", 0: "no different", -1: "slower"}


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
        found = {(a[1], b[1]): direction(total(self.ours[a]), total(self.ours[b])) for a, b in pairs}
        tally = Counter(found.values())
        reason = f"of {counted(len(pairs), 'pair')} of variants, {tally[1]} kept their order"
        if tally[0]:
            reason += f", {tally[0]} stayed undecided"
        if tally[-1]:
            swaps = listed(f"{b} beat {a}" for (a, b), sign in found.items() if sign < 0)
            reason += f", {tally[-1]} changed places: {swaps}"
        return Verdict(_outcome(tally[1], tally[-1], tally[0]), reason)

    def rev_deg(self) -> Verdict | None:
        """Judged on whether each variant got faster, slower or neither, as it did in the study."""
        same, opposite, unclear = 0, list[str](), list[str]()
        for order, variant in self.shared:
            before, after = ("original", variant), ("rev_deg", variant)
            if order != "rev_deg" or before not in self.ours:
                continue
            old, new = total(self.ours[before]), total(self.ours[after])
            there, here = published_direction(self.theirs[after], self.theirs[before]), direction(new, old)
            if not published_direction(new.seconds, old.seconds) and not there:
                here = 0  # as small a change as the study's, however surely we measured it
            if here == there and speed_up(new, old).low:
                same += 1
                continue
            gains = f"{speed_up(new, old)} against {times(self.theirs[before] / self.theirs[after])}"
            change = f"{variant} is {_EFFECTS[here]} here and was {_EFFECTS[there]} there (gain {gains})"
            (opposite if here else unclear).append(change if here else variant)
        if not (judged := same + len(opposite) + len(unclear)):
            return None
        reasons = [f"{same} of {counted(judged, 'variant')} changed as published", *opposite]
        if unclear:
            reasons.append(f"undecided for {listed(unclear)}")
        return Verdict(_outcome(same, len(opposite), len(unclear)), "; ".join(reasons))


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


def _outcome(confirmed: int, contradicted: int, unclear: int) -> str:
    if contradicted:
        return FAILED
    return OPEN if not confirmed else PARTLY if unclear else HELD
