"""The combinations of one entry's parameters, set against each other on one dataset."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from scancore.kernel.params import as_text
from scancore.study.bench.record import BROKEN, UNAVAILABLE, Record
from scancore.study.report.grouping import Dataset, column, graph_key, grouped, ranked, setting, timing

_MOST_SHOWN = 8


class Sweep(NamedTuple):
    """They share a vertex order and resources. The timed ones have the lowest time first."""

    timed: list[Record]
    failed: list[Record]

    def best_for_each(self, name: str) -> dict[Any, Record]:
        """For each value of one parameter, the lowest time over the values of the others."""
        by_value = grouped(self.timed, lambda record: record.params.get(name))
        return {value: by_value[value][0] for value in in_order(by_value)}


def sweeps(dataset: Dataset) -> list[Sweep]:
    swept = (record for record in dataset.records if record.family)
    groups = grouped(swept, lambda record: (record.family, record.order, column(record)[1:])).values()
    return [
        Sweep(ranked(own), [record for record in own if record.status in (*BROKEN, UNAVAILABLE)])
        for own in groups
        if any(map(timing, own))
    ]


def in_order(values: Iterable[Any]) -> list[Any]:
    """Numbers, and then words."""
    return sorted(set(values) - {None}, key=lambda value: (isinstance(value, str), value))


def values_of(record: Record) -> str:
    return ", ".join(f"{name} {as_text(value)}" for name, value in record.params.items())


def without_the_slowest(records: Sequence[Record]) -> list[Record]:
    """A plot or a sentence has room for only the quickest few combinations of an entry on each graph."""
    swept = grouped((r for r in records if r.family), lambda r: (r.family, graph_key(r), setting(r))).values()
    quickest = (list(dict.fromkeys(record.variant for record in ranked(own))) for own in swept)
    kept = {name for names in quickest for name in names[:_MOST_SHOWN]}
    return [record for record in records if not record.family or record.variant in kept]
