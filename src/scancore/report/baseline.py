"""Each timed cell against its baseline."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scancore.bench.record import Record
from scancore.report.noise import SpeedUp, speed_up
from scancore.report.study import (
    Dataset,
    Section,
    graph_key,
    grouped,
    kernels_alone,
    resources,
    setting,
    total,
    variants_of,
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
