"""Each timed cell against its baseline, and against the same cell of an earlier run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scancore.study.bench.record import FAILED, KILLED, OUT_OF_MEMORY, TIMED_OUT, WRONG, Record
from scancore.study.report.statistics import SLOWER, UNDECIDED, SpeedUp, speed_up
from scancore.study.report.study import (
    Dataset,
    Section,
    cell_key,
    conditions,
    graph_key,
    grouped,
    host,
    host_name,
    kernels_alone,
    resources,
    setting,
    setting_name,
    timing,
    total,
    variants_of,
)
from scancore.study.report.wording import counted, figure, one_line
from scancore.support.errors import InputError

_BROKEN = (FAILED, KILLED, OUT_OF_MEMORY, TIMED_OUT, WRONG)
_HEADINGS = (
    "Dataset",
    "Order",
    "Variant",
    "Setting",
    "On",
    "Old (s)",
    "New (s)",
    "Speed-up (95% interval)",
    "Verdict",
)


class Match(NamedTuple):
    section: Section
    dataset: Dataset
    record: Record
    baseline: str
    against: Record | None  # None if the baseline has no time

    @property
    def speed_up(self) -> SpeedUp | None:
        return speed_up(total(self.record), total(self.against)) if self.against else None

    @property
    def kernels_speed_up(self) -> SpeedUp | None:
        own, other = kernels_alone(self.record), self.against and kernels_alone(self.against)
        return speed_up(own, other) if own and other else None


def matches(study: Sequence[Section]) -> Iterator[Match]:
    """The first machine that timed a graph names its baseline. One that lacks its time takes another's."""
    datasets = [(section, dataset) for section in study for dataset in section.datasets if dataset.timed]
    alike = grouped((dataset for _, dataset in datasets), _identity)
    for section, dataset in datasets:
        everywhere = alike[_identity(dataset)]
        name = everywhere[0].timed[0].baseline or variants_of(everywhere[0].timed)[0]
        for record in dataset.timed:
            if record.variant != name:
                found = (_nearest(record, name, place) for place in (dataset, *everywhere))
                yield Match(section, dataset, record, name, next(filter(None, found), None))


def _identity(dataset: Dataset) -> tuple:
    return graph_key(dataset.timed[0]), setting(dataset.timed[0])


def _nearest(record: Record, baseline: str, dataset: Dataset) -> Record | None:
    """The baseline's cell in the same order, on the same resources as far as it has them."""

    def distance(other: Record) -> tuple:
        differs = (
            getattr(other, key) != getattr(record, key) for key in ("ranks", "gpus", "threads", "balance")
        )
        return *differs, resources(other)

    candidates = [
        other for other in dataset.timed if (other.variant, other.order) == (baseline, record.order)
    ]
    return min(candidates, key=distance, default=None)


class Change(NamedTuple):
    old: Record | None
    new: Record | None
    speed_up: str
    verdict: str

    @property
    def is_worse(self) -> bool:
        return self.verdict == SLOWER or self.verdict in _BROKEN


def changes(old: Sequence[Record], new: Sequence[Record]) -> list[Change]:
    """One for each cell that has a time on either side."""
    before, after = (grouped(records, cell_key) for records in (old, new))
    found = []
    for cell in after | before:
        earlier, later = _current(before.get(cell, [])), _current(after.get(cell, []))
        found += [_change(_partner(record, earlier), record) for record in later]
        found += [_change(record, None) for record in earlier if not later]
    found = [change for change in found if any(record and timing(record) for record in change[:2])]
    if not any(change.old and change.new for change in found):
        raise InputError("the two results have no timed cell in common")
    return found


def describe(found: Sequence[Change]) -> str:
    rows = [_HEADINGS, *map(_row, found)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    tally = ", ".join(f"{count} {verdict}" for verdict, count in Counter(c.verdict for c in found).items())
    return "\n".join([*lines, f"{counted(len(found), 'cell')}: {tally}."])


def _current(records: list[Record]) -> list[Record]:
    """An upgraded folder keeps its version 1 records, which have no rounds, beside the new ones."""
    renewed = {host_name(record) for record in records if record.rounds}
    return [record for record in records if record.rounds or host_name(record) not in renewed]


def _partner(record: Record, earlier: list[Record]) -> Record | None:
    return max(earlier, key=lambda other: host(other) == host(record), default=None)


def _change(old: Record | None, new: Record | None) -> Change:
    if not (old and new):
        return Change(old, new, "", f"only in {'OLD' if old else 'NEW'}")
    if not (timing(old) and timing(new)):
        return Change(old, new, "", new.status if new.status in _BROKEN else UNDECIDED)
    if old.graph_notes.get("fingerprint") != new.graph_notes.get("fingerprint"):
        return Change(old, new, "different graphs", UNDECIDED)
    if old.clock != new.clock and old.rounds:
        return Change(old, new, "different clocks", UNDECIDED)
    gain = speed_up(total(new), total(old))
    return Change(old, new, str(gain), gain.verdict)


def _row(change: Change) -> tuple[str, ...]:
    cell = change.new or change.old
    assert cell
    resources = conditions([cell]) + (f", {cell.balance}" if cell.balance != "static" else "")
    seconds = [
        figure(total(record).seconds) if record and timing(record) else "-"
        for record in (change.old, change.new)
    ]
    names = cell.dataset, cell.order, cell.variant, setting_name(cell), resources
    return tuple(map(one_line, (*names, *seconds, change.speed_up, change.verdict)))
