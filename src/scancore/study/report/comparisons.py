"""Each timed cell against its baseline, and against the same cell of an earlier run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scancore.study.bench.record import BROKEN, Record
from scancore.study.report.baselines import as_measured_beside, baseline_cell
from scancore.study.report.grouping import (
    Dataset,
    Section,
    cell_key,
    conditions,
    exchange,
    gain,
    graph_key,
    grouped,
    host,
    host_name,
    name_of,
    seconds,
    setting,
    setting_name,
    timing,
    variants_of,
)
from scancore.study.report.statistics import DIFFERENT_RUNS, SLOWER, UNDECIDED
from scancore.study.report.wording import counted, figure, one_line
from scancore.support.errors import InputError

_OF_TWO_RUNS = (
    "This compares two runs, whose cells did not take turns. If the machine's speed drifted between them,\n"
    "that shows as a gain or a loss. For a verdict without drift, enter both as variants of one run."
)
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


def matches(sections: Sequence[Section]) -> Iterator[Match]:
    """The first machine that timed a graph names its baseline. One that lacks its time takes another's."""
    for section in sections:
        alike = grouped((dataset for one in section.study for dataset in one.timed_datasets), _identity)
        for dataset in section.timed_datasets:
            everywhere = alike[_identity(dataset)]
            name = everywhere[0].timed[0].baseline or next(iter(variants_of(everywhere[0].timed)))
            for record in dataset.timed:
                places = everywhere if record.variant != name else []
                cells = (baseline_cell(record, name, place.timed) for place in (dataset, *places))
                if found := next(filter(None, cells), None):
                    against = as_measured_beside(record, found)
                    yield Match(
                        section, dataset, record, ", ".join([found.variant, *exchange(found)]), against
                    )
                elif places:
                    yield Match(section, dataset, record, name, None)


def _identity(dataset: Dataset) -> tuple:
    return graph_key(dataset.timed[0]), setting(dataset.timed[0])


class Change(NamedTuple):
    old: Record | None
    new: Record | None
    speed_up: str
    verdict: str

    @property
    def is_worse(self) -> bool:
        return self.verdict == SLOWER or self.verdict in BROKEN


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
    return "\n".join([_OF_TWO_RUNS, "", *lines, f"{counted(len(found), 'cell')}: {tally}."])


def _current(records: list[Record]) -> list[Record]:
    """An upgraded folder keeps its version 1 records, which have no rounds, beside the new ones."""
    renewed = {host_name(record) for record in records if record.rounds}
    return [record for record in records if record.rounds or host_name(record) not in renewed]


def _partner(record: Record, earlier: list[Record]) -> Record | None:
    """The latest from the same machine. Where one folder has several, all but the first have a longer id."""
    machine = host(record)[1]
    return max(earlier, key=lambda other: (host(other)[1].startswith(machine), other.created), default=None)


def _change(old: Record | None, new: Record | None) -> Change:
    if not (old and new):
        return Change(old, new, "", f"only in {'OLD' if old else 'NEW'}")
    if not (timing(old) and timing(new)):
        return Change(old, new, "", new.status if new.status in BROKEN else UNDECIDED)
    if old.graph_notes.get("fingerprint") != new.graph_notes.get("fingerprint"):
        return Change(old, new, "different graphs", UNDECIDED)
    if old.clock != new.clock and old.rounds:
        return Change(old, new, "different clocks", UNDECIDED)
    found = gain(new, old, despite=DIFFERENT_RUNS)
    return Change(old, new, str(found), found.verdict)


def _row(change: Change) -> tuple[str, ...]:
    cell = change.new or change.old
    assert cell
    balance = [cell.balance] if cell.balance != "static" else []
    resources = ", ".join([conditions([cell]), *balance, *exchange(cell)])
    times = [
        figure(seconds(record)) if record and timing(record) else "-" for record in (change.old, change.new)
    ]
    names = cell.dataset, cell.order, name_of(cell), setting_name(cell), resources
    return tuple(map(one_line, (*names, *times, change.speed_up, change.verdict)))
