"""How a variant's time changes with GPUs, threads or ranks, all else being equal."""

import statistics
from dataclasses import dataclass

from scancore.bench.record import Record
from scancore.report.study import Dataset, grouped, timing, total

NOUNS = {"gpus": "GPU", "threads": "thread", "ranks": "rank"}


@dataclass(frozen=True)
class Series:
    """Records that differ only in one count, by ascending count."""

    dimension: str
    records: list[Record]

    @property
    def counts(self) -> list[int]:
        return [getattr(record, self.dimension) for record in self.records]

    @property
    def speed_ups(self) -> list[float]:
        return [total(self.records[0]).median / total(record).median for record in self.records]


def series(dataset: Dataset, dimension: str) -> list[Series]:
    """The series of one vertex order: rev_deg if it has any, as in the published study."""
    others = [field for field in ("order", "variant", *NOUNS) if field != dimension]
    found = []
    for records in grouped(dataset.timed, lambda r: tuple(getattr(r, field) for field in others)).values():
        # On one GPU there is nothing to balance, so one record may start both lines.
        single = [record for record in records if record.gpus == 1 and dimension == "gpus"]
        for line in grouped(records, lambda record: record.balance).values():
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
    return record.details.get("communication_s", 0.0) / total(record).median


def projected_speed_ups(record: Record, balance: str) -> dict[int, float]:
    """Of the whole step, by GPU count, if only its compute phase shrank as one card's task times suggest."""
    projected, compute = (
        record.details.get("projected_compute_s", {}).get(balance),
        timing(record, "compute_s"),
    )
    if not projected or compute is None or record.gpus != 1:
        return {}
    whole = total(record).median
    host = max(whole - compute.median, 0.0)
    return {1: 1.0} | {int(gpus): whole / (host + seconds) for gpus, seconds in projected.items()}
