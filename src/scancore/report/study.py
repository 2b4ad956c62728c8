"""Records sorted into what may be compared: a section for each machine and setting, and in it each graph."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from scancore.bench.peers import PEERS
from scancore.bench.record import OK, Record
from scancore.kernel.registry import KERNELS
from scancore.report.machines import host_name, machine_names
from scancore.report.noise import Timing
from scancore.report.wording import counted, listed, one_line

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

TOTAL = "core_checking_s"
VARIANTS = (*KERNELS, *PEERS)
NOUNS = {"gpus": "GPU", "threads": "thread", "ranks": "rank"}  # the counts that a cell may vary


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def timing(record: Record) -> Timing | None:
    """None unless the time was really measured. A peer's clock may be too coarse for a tiny graph."""
    return total(record) if record.status == OK and record.samples and total(record).median > 0 else None


def seconds_by_column(record: Record) -> dict[str, float]:
    """Those of the median repeat, or the mean of the middle two, so that the phases add up to the total."""
    if not timing(record):
        return {}
    totals = record.samples[TOTAL]
    ranked = sorted(range(len(totals)), key=totals.__getitem__)
    low, high = ranked[(len(totals) - 1) // 2], ranked[len(totals) // 2]
    return {column: (times[low] + times[high]) / 2 for column, times in record.samples.items()}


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


def variants_of(records: Iterable[Record]) -> list[str]:
    return sorted({record.variant for record in records}, key=_variant_place)


def conditions(records: Sequence[Record]) -> str:
    """What the records ran on, such as "1 GPU or 16 threads"."""
    return listed(
        (
            f"{record.ranks} ranks of " * (record.ranks > 1)
            + (counted(record.gpus, "GPU") if record.gpus else counted(record.threads, "thread"))
            for record in sorted(records, key=_place)
        ),
        "or",
    )


@dataclass(frozen=True)
class Dataset:
    """One graph's records on one machine at one setting. There is at most one for each cell."""

    name: str
    records: list[Record]

    @cached_property
    def timed(self) -> list[Record]:
        return [record for record in self.records if timing(record)]

    @property
    def edges(self) -> int | None:
        return next((record.edges for record in self.records if record.edges is not None), None)

    @cached_property
    def comparable(self) -> list[Record]:
        """A time for each order and variant; all GPU variants on the same resources, and all CPU ones."""
        chosen = []
        for family in grouped(self.timed, lambda record: record.gpus > 0).values():
            by_resources = grouped(sorted(family, key=resources), resources).values()
            widest = max(by_resources, key=lambda records: (records[0].gpus == 1, len(variants_of(records))))
            for cell in grouped(widest, lambda record: (record.order, record.variant)).values():
                chosen.append(min(cell, key=lambda record: record.balance != "static"))
        return chosen

    @property
    def in_better_order(self) -> list[Record]:
        """Of `comparable`, each variant's lower time; the fastest variant first."""
        ranked = sorted(self.comparable, key=lambda record: total(record).median)
        return [own[0] for own in grouped(ranked, lambda record: record.variant).values()]

    def label(self, record: Record, without: str = "") -> str:
        """The variant, with the counts that set this record apart from the others of its kind."""
        family = [other for other in self.records if (other.gpus > 0) == (record.gpus > 0)]
        parts = [record.variant]
        for field, noun in NOUNS.items():
            count, varies = getattr(record, field), len({getattr(other, field) for other in family}) > 1
            if varies and field != without and (field, count) != ("ranks", 1):
                parts.append(counted(count, noun))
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
        Dataset(
            one_line(name if namesakes[name] == 1 else f"{name} ({content})"),
            sorted(_newest(own), key=_place),
        )
        for (name, content), own in graphs.items()
    ]


def _variant_place(variant: str) -> tuple[int, str]:
    return VARIANTS.index(variant) if variant in VARIANTS else len(VARIANTS), variant


def _place(record: Record) -> tuple:
    """As the published tables run, with a block of variants for each way to run them."""
    order = record.order != "original", record.order != "rev_deg", record.order
    way = not record.gpus, resources(record), record.balance != "static"
    return order, way, _variant_place(record.variant)


def _newest(records: list[Record]) -> list[Record]:
    cells = grouped(records, lambda r: (r.order, r.variant, resources(r), r.balance)).values()
    return [
        max(cell, key=lambda record: (record.status == OK, record.edges is not None, record.created))
        for cell in cells
    ]
