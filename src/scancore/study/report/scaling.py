"""How a variant's time changes with GPUs, threads or ranks, all else being equal."""

import statistics

from scancore.study.bench.record import Record
from scancore.study.report.grouping import NOUNS, Dataset, exchange, grouped, seconds, timing

Series = dict[int, Record]  # records that differ only in one count, by ascending count


def series(dataset: Dataset, dimension: str) -> list[Series]:
    """The series of one vertex order: rev_deg if it was run, as in the published study of scaling."""
    others = [field for field in ("order", "variant", *NOUNS) if field != dimension]
    by_order: dict[str, list[Series]] = {}
    for records in grouped(dataset.timed, lambda r: tuple(getattr(r, field) for field in others)).values():
        # One GPU has nothing to balance, and one rank nothing to exchange, so it may start several lines.
        single = [r for r in records if dimension != "threads" and getattr(r, dimension) == 1]
        single.sort(key=lambda record: record.balance == "static")
        for line in grouped(records, lambda record: (record.balance, exchange(record))).values():
            points = {getattr(record, dimension): record for record in single + line}
            if len(points) > 1:
                by_order.setdefault(line[0].order, []).append(dict(sorted(points.items())))
    return by_order.get("rev_deg") or next(iter(by_order.values()), [])


def ends(line: Series) -> tuple[Record, Record]:
    """At the largest count, and at the smallest."""
    return line[max(line)], line[min(line)]


def imbalance(record: Record) -> float | None:
    """The busiest GPU's time over the mean; 1 is even."""
    busy = record.details.get("busy_s")
    return max(busy) / statistics.fmean(busy) if busy and any(busy) and timing(record) else None


def communication_share(record: Record) -> float:
    return record.details.get("communication_s", 0.0) / seconds(record)
