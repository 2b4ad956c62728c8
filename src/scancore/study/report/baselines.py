"""What each cell is compared with. The plan asks this too, in order to measure the two side by side."""

from collections.abc import Sequence

from scancore.study.bench.record import Record
from scancore.study.report.grouping import exchange, exchange_place, grouped, resources, setting, timing


def choose_baselines(records: Sequence[Record], candidates: Sequence[str]) -> None:
    """Give the records of each dataset and setting the first candidate that has a time there."""
    for own in grouped(records, lambda record: (record.dataset, setting(record))).values():
        timed = {record.variant for record in own if timing(record)}
        for record in own:
            record.baseline = next((name for name in candidates if name in timed), candidates[0])


def baseline_cell(record: Record, baseline: str, records: Sequence[Record]) -> Record | None:
    """Among one dataset's records. A method of exchange is set against MPI's own, under the same variant."""
    if record.ranks > 1:
        alike = [other for other in records if _apart_from_exchange(other) == _apart_from_exchange(record)]
        if exchange(usual := min([record, *alike], key=exchange_place)) != exchange(record):
            return usual

    def distance(other: Record) -> tuple:
        fields = ("ranks", "gpus", "threads", "balance")
        differs = (getattr(other, field) != getattr(record, field) for field in fields)
        return *differs, resources(other), exchange_place(other)

    candidates = [other for other in records if (other.variant, other.order) == (baseline, record.order)]
    return min(candidates, key=distance, default=None) if record.variant != baseline else None


def as_measured_beside(record: Record, baseline: Record) -> Record:
    """A baseline that is measured again beside another cell leaves its earlier times with this one."""
    earlier = Record(**record.beside) if record.beside else baseline
    is_same = all(getattr(earlier, field) == getattr(baseline, field) for field in ("variant", "source"))
    return earlier if is_same and exchange(earlier) == exchange(baseline) else baseline


def _apart_from_exchange(record: Record) -> tuple:
    return record.variant, record.order, resources(record), record.balance
