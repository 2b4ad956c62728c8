"""How a variant's time changes with GPUs, threads or ranks, all else being equal."""

import statistics
from dataclasses import dataclass

from scancore.study.bench.record import Record
from scancore.study.report.grouping import (
    NOUNS,
    Dataset,
    exchange,
    grouped,
    timing,
    total,
)
from scancore.study.report.statistics import DIFFERENT_RESOURCES, SpeedUp, speed_up


@dataclass(frozen=True)
class Series:
    """Records that differ only in one count, by ascending count."""

    dimension: str
    records: list[Record]

    @property
    def counts(self) -> list[int]:
        return [getattr(record, self.dimension) for record in self.records]

    @property
    def speed_ups(self) -> list[SpeedUp]:
        return [speed_up(total(own), total(self.records[0]), DIFFERENT_RESOURCES) for own in self.records]


def series(dataset: Dataset, dimension: str) -> list[Series]:
    """The series of one vertex order: rev_deg if it was run, as in the published study of scaling."""
    others = [field for field in ("order", "variant", *NOUNS) if field != dimension]
    found = []
    for records in grouped(dataset.timed, lambda r: tuple(getattr(r, field) for field in others)).values():
        # One GPU has nothing to balance, and one rank nothing to exchange, so it may start several lines.
        single = [r for r in records if dimension != "threads" and getattr(r, dimension) == 1]
        single.sort(key=lambda record: record.balance == "static")
        for line in grouped(records, lambda record: (record.balance, exchange(record))).values():
            points = {getattr(record, dimension): record for record in single + line}
            if len(points) > 1:
                found.append(Series(dimension, [points[count] for count in sorted(points)]))
    by_order = grouped(found, lambda line: line.records[0].order)
    return by_order.get("rev_deg") or next(iter(by_order.values()), [])


def imbalance(record: Record) -> float | None:
    """The busiest GPU's time over the mean; 1 is even."""
    busy = record.details.get("busy_s")
    return max(busy) / statistics.fmean(busy) if busy and any(busy) and timing(record) else None


def communication_share(record: Record) -> float:
    return record.details.get("communication_s", 0.0) / total(record).seconds
