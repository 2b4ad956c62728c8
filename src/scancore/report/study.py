"""Records sorted into what may be compared: a section for each machine and setting, and in it each graph."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from scancore.bench.record import OK, Record
from scancore.report.machines import host_name, machine_names
from scancore.report.noise import Timing
from scancore.report.wording import counted, one_line

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

TOTAL = "core_checking_s"


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def timing(record: Record, column: str = TOTAL) -> Timing | None:
    """None unless the time was really measured."""
    samples = record.samples.get(column)
    return Timing.of(samples) if samples and record.status == OK else None


def total(record: Record) -> Timing:
    """The core-checking time of a record that is known to have one."""
    return Timing.of(record.samples[TOTAL])


def graph_key(record: Record) -> tuple[str, str]:
    """Equal only for the same graph. Without a fingerprint, a name holds on one host alone."""
    return record.dataset, record.graph_notes.get("fingerprint") or host_name(record)


def setting(record: Record) -> tuple[Fraction, int]:
    return Fraction(str(record.eps)), record.mu


def resources(record: Record) -> tuple[int, int, int]:
    """Sorts first the usual way to run a variant: one GPU or rank, and every thread."""
    return record.gpus, record.ranks, -record.threads


@dataclass(frozen=True)
class Dataset:
    """One graph's records on one machine at one setting. There is at most one for each cell."""

    name: str
    records: list[Record]

    @property
    def timed(self) -> list[Record]:
        return [record for record in self.records if timing(record)]

    @property
    def edges(self) -> int | None:
        return next((record.edges for record in self.records if record.edges is not None), None)

    @property
    def comparable(self) -> list[Record]:
        """A time for each order and variant; all GPU variants on the same resources, and all CPU ones."""
        chosen = []
        for family in grouped(self.timed, lambda record: record.gpus > 0).values():
            by_resources = grouped(sorted(family, key=resources), resources).values()
            widest = max(by_resources, key=lambda records: len({record.variant for record in records}))
            for cell in grouped(widest, lambda record: (record.order, record.variant)).values():
                chosen.append(min(cell, key=lambda record: record.balance != "static"))
        return chosen

    def label(self, record: Record) -> str:
        """The variant, with whatever sets this record apart from the others of its kind."""
        family = [other for other in self.records if (other.gpus > 0) == (record.gpus > 0)]
        parts = [record.variant]
        for noun, field in (("GPU", "gpus"), ("rank", "ranks"), ("thread", "threads")):
            if len({getattr(other, field) for other in family}) > 1 and (
                field != "ranks" or record.ranks > 1
            ):
                parts.append(counted(getattr(record, field), noun))
        return ", ".join(parts + [record.balance] * (record.balance != "static"))


@dataclass(frozen=True)
class Section:
    machine: str
    eps: str
    mu: int
    datasets: list[Dataset]

    @property
    def title(self) -> str:
        return f"{self.machine}; eps {self.eps}, mu {self.mu}"

    @property
    def records(self) -> list[Record]:
        return [record for dataset in self.datasets for record in dataset.records]


def sections(records: Sequence[Record]) -> list[Section]:
    """In the order of the records, so that a run's own machine comes first."""
    placed = zip(machine_names(records), records, strict=True)
    found = []
    for (machine, _), pairs in grouped(placed, lambda pair: (pair[0], setting(pair[1]))).items():
        own = [record for _, record in pairs]
        found.append(Section(one_line(machine), str(own[0].eps), own[0].mu, _datasets(own)))
    return found


def _datasets(records: list[Record]) -> list[Dataset]:
    # A job that never opened its graph has no fingerprint; it joins the first graph of its name.
    first_key = {record.dataset: graph_key(record) for record in records[::-1] if record.edges is not None}
    graphs = grouped(
        records, lambda r: graph_key(r) if r.edges is not None else first_key.get(r.dataset, (r.dataset, ""))
    )
    namesakes = Counter(name for name, _ in graphs)
    return [
        Dataset(one_line(name if namesakes[name] == 1 else f"{name} ({content})"), _newest(own))
        for (name, content), own in graphs.items()
    ]


def _newest(records: list[Record]) -> list[Record]:
    cells = grouped(records, lambda r: (r.order, r.variant, resources(r), r.balance)).values()
    return [
        max(cell, key=lambda record: (record.status == OK, record.edges is not None, record.created))
        for cell in cells
    ]
