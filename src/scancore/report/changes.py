"""Two runs of the same cells, before and after a change."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scancore.bench.record import FAILED, KILLED, OUT_OF_MEMORY, TIMED_OUT, WRONG, Record
from scancore.report.machines import host, host_name
from scancore.report.noise import SLOWER, UNDECIDED, speed_up
from scancore.report.study import cell_key, conditions, grouped, setting_name, timing, total
from scancore.report.wording import counted, figure, one_line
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
    resources = conditions([cell]) + f", {cell.balance}" * (cell.balance != "static")
    seconds = [
        figure(total(record).seconds) if record and timing(record) else "-"
        for record in (change.old, change.new)
    ]
    names = cell.dataset, cell.order, cell.variant, setting_name(cell), resources
    return tuple(map(one_line, (*names, *seconds, change.speed_up, change.verdict)))
