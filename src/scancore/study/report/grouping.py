"""Records sorted into what may be compared: a section for each machine and setting, and in it each graph."""

import statistics
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from scancore.kernel.variant import CORE_CHECKING, NOTHING, WITHOUT_RULE
from scancore.study.bench.record import (
    EMULATED,
    OK,
    OWN_CLOCK,
    TIME_COLUMNS,
    UNTIMED,
    WALL_CLOCK,
    Record,
)
from scancore.study.bench.variants import VARIANTS
from scancore.study.report.statistics import APART_MARK, FASTER, SpeedUp, Timing, mean_speed_up, why_apart
from scancore.study.report.wording import counted, figure, listed, one_line
from scancore.support.caching import cached_property

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

TOTAL = "core_checking_s"  # the published name; it holds the whole time of any task
NOUNS = {"gpus": "GPU", "threads": "thread", "ranks": "rank"}  # the counts that a cell may vary
ONLY_CHECKS = (EMULATED, UNTIMED)  # the statuses of runs that were never meant to give a time
_CLOCK_WORDS = {WALL_CLOCK: "wall time", OWN_CLOCK: "self-reported"}


@dataclass
class Labelled(Record):
    """A record as a paper shows it."""

    labels: tuple[str, str] = ("", "")  # of its dataset and its variant
    place: int = 0  # of its variant


def dataset_label(record: Record) -> str:
    return record.labels[0] if isinstance(record, Labelled) else record.dataset


def variant_label(record: Record) -> str:
    return record.labels[1] if isinstance(record, Labelled) else record.variant


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def known(records: Iterable[Record], field: str) -> Any:
    """A part of the answer, from the first record that has it."""
    return next((value for record in records if (value := getattr(record, field)) is not None), None)


def timing(record: Record, column: str = TOTAL) -> Timing | None:
    """None unless the time was really measured. A program's clock may be too coarse for a tiny graph."""
    if record.status == OK and column in record.samples and (time := total(record, column)).low > 0:
        return time
    return None


def total(record: Record, column: str = TOTAL) -> Timing:
    """The time of a record that is known to have one."""
    medians = tuple(statistics.median(record.samples[column][repeats]) for repeats in _rounds(record))
    machines = frozenset((host_name(record), entry["machine"]) for entry in record.rounds) | {host(record)}
    used = *resources(record), _cards(record)
    return Timing(medians, machines, runs_of(record), record.checked != NOTHING, used, is_queued(record))


def seconds(record: Record) -> float:
    return total(record).seconds


def gain(new: Record, old: Record, despite: str = "") -> SpeedUp:
    return mean_gain([(new, old)], despite)


def mean_gain(pairs: Iterable[tuple[Record, Record]], despite: str = "") -> SpeedUp:
    return mean_speed_up(((total(new), total(old)) for new, old in pairs), despite)


def runs_of(record: Record) -> tuple[str, ...]:
    return tuple(entry["run"] for entry in record.rounds)


def is_queued(record: Record) -> bool:
    return any("queue" in entry for entry in record.rounds)


def shares_node(record: Record) -> bool:
    return any(entry.get("node") == "shared" for entry in record.rounds)


def seconds_by_column(record: Record) -> dict[str, float]:
    """The total, shared out as in the rounds' median repeats, so that the phases add up to it."""
    totals, middles = record.samples[TOTAL], []
    for repeats in _rounds(record):
        by_time = sorted(range(len(totals))[repeats], key=totals.__getitem__)
        middles += [by_time[(len(by_time) - 1) // 2], by_time[len(by_time) // 2]]
    columns = [column for column in TIME_COLUMNS if column in record.samples]
    sums = {column: sum(record.samples[column][index] for index in middles) for column in columns}
    return {column: seconds(record) * (part / sums[TOTAL]) for column, part in sums.items()}


def _rounds(record: Record) -> list[slice]:
    """Where each round's samples lie. A record that lists no rounds is one."""
    rounds = max(len(record.rounds), 1)
    repeats = len(record.samples[TOTAL]) // rounds
    return [slice(number * repeats, (number + 1) * repeats) for number in range(rounds)]


def graph_key(record: Record) -> tuple[str, str]:
    """Equal only for the same graph. Without a fingerprint, a name holds on one host alone."""
    return record.dataset, record.graph_notes.get("fingerprint") or host_name(record)


def setting(record: Record) -> tuple[str, Fraction, int]:
    eps, mu = (0, 0) if record.task in WITHOUT_RULE else (record.eps, record.mu)
    return record.task, Fraction(str(eps)), mu


def setting_name(record: Record) -> str:
    prefix = "" if record.task == CORE_CHECKING else f"{record.task}, "
    return record.task if record.task in WITHOUT_RULE else f"{prefix}eps {record.eps}, mu {record.mu}"


def cell_key(record: Record) -> tuple:
    way = resources(record), record.balance, exchange(record)
    return record.dataset, setting(record), record.order, record.variant, *way


def column(record: Record) -> tuple:
    """A variant and the way in which it is run, on any dataset and in any order."""
    threads = 0 if record.gpus else record.threads
    return record.variant, record.gpus, record.ranks, threads, record.balance, exchange(record)


def exchange(record: Record) -> tuple[str, ...]:
    """What several ranks were told of the network and the collectives, such as ("alltoall xor",)."""
    given = ((key, getattr(record, key)) for key in ("tree", "alltoall", "allgather"))
    return tuple(f"{key} {value}" for key, value in given if value not in ("", "auto"))


def exchange_place(record: Record) -> tuple:
    """Sorts first MPI's own collectives, and then the defaults."""
    methods = record.alltoall, record.allgather
    return -methods.count("mpi"), -methods.count("auto"), record.tree, methods


def caveats(record: Record) -> str:
    """What must stand beside a variant's name, such as " (wall time)"."""
    flags = [_CLOCK_WORDS[record.clock]] if record.clock in _CLOCK_WORDS else []
    flags += ["shared node"] if shares_node(record) else []
    flags += ["unchecked"] if record.checked == NOTHING else []
    return f" ({', '.join(flags)})" if flags else ""


def name_of(record: Record) -> str:
    return variant_label(record) + caveats(record)


def ranked(records: Iterable[Record]) -> list[Record]:
    """Those with a time, the quickest first."""
    return sorted(filter(timing, records), key=seconds)


def winners(records: Sequence[Record]) -> list[Record]:
    """The `winner` among the records on each amount of resources."""
    return list(filter(None, map(winner, grouped(records, resources).values())))


def winner(records: Sequence[Record]) -> Record | None:
    """The timed record that beats all others whose answers were checked. A lone one wins nothing."""
    race = ranked(record for record in records if record.checked != NOTHING)
    return race[0] if len(race) > 1 and not ties(race) else None


def ties(race: Sequence[Record]) -> dict[str, list[Record]]:
    """Those that the first record does not beat, by the reason. It is empty where the interval holds 1."""
    unbeaten = (other for other in race[1:] if gain(race[0], other).verdict != FASTER)
    return grouped(unbeaten, lambda other: gain(race[0], other).why_undecided)


def resources(record: Record) -> tuple[int, int, int]:
    """Sorts first the usual way to run a variant: one GPU or rank, and every thread."""
    return record.gpus, record.ranks, -record.threads


def variants_of(records: Iterable[Record]) -> dict[str, str]:
    """Each with its name, in the order of the tables."""
    return {record.variant: name_of(record) for record in sorted(records, key=_variant_place)}


def conditions(records: Sequence[Record]) -> str:
    """What the records ran on, such as "1 GPU or 16 threads"."""
    return listed(
        (
            (f"{record.ranks} ranks of " if record.ranks > 1 else "")
            + (counted(record.gpus, "GPU") if record.gpus else counted(record.threads, "thread"))
            for record in sorted(records, key=place)
        ),
        "or",
    )


@dataclass(frozen=True, eq=False)
class Dataset:
    """One graph's records on one machine at one setting. There is at most one for each cell."""

    name: str
    records: list[Record]

    @cached_property
    def timed(self) -> list[Record]:
        return list(filter(timing, self.records))

    @property
    def edges(self) -> int:
        return known(self.records, "edges") or 0

    def mark(self, record: Record) -> str:
        """For a time that was not taken in the same runs as the baseline's newest."""
        return APART_MARK if why_apart(total(record), self._latest) else ""

    def seconds(self, record: Record) -> str:
        return figure(seconds(record)) + self.mark(record)

    @cached_property
    def _latest(self) -> Timing:
        return total(max(self.timed, key=lambda record: (record.variant == record.baseline, record.created)))

    @cached_property
    def comparable(self) -> list[Record]:
        """A time for each order and variant; all GPU variants on the same resources, and all CPU ones."""
        chosen = []
        for family in grouped(self.timed, lambda record: record.gpus > 0).values():
            by_resources = grouped(sorted(family, key=resources), resources).values()
            widest = max(by_resources, key=lambda records: (records[0].gpus == 1, len(variants_of(records))))
            for cell in grouped(widest, lambda record: (record.order, record.variant)).values():
                chosen.append(min(cell, key=lambda r: (r.balance != "static", exchange_place(r))))
        return chosen

    @property
    def in_better_order(self) -> list[Record]:
        """Of `comparable`, each variant's lower time; the fastest variant first."""
        return [own[0] for own in grouped(ranked(self.comparable), lambda record: record.variant).values()]

    def label(self, record: Record, without: str = "") -> str:
        """The variant, with the counts that set this record apart from the others of its kind."""
        family = [other for other in self.records if (other.gpus > 0) == (record.gpus > 0)]
        parts = [variant_label(record)]
        for field, noun in NOUNS.items():
            count, varies = getattr(record, field), len({getattr(other, field) for other in family}) > 1
            if varies and field != without and (field, count) != ("ranks", 1):
                parts.append(counted(count, noun))
        parts += [record.balance] if record.balance != "static" else []
        return ", ".join([*parts, *exchange(record)]) + caveats(record)


@dataclass(frozen=True, eq=False)
class Section:
    machine: str
    task: str
    eps: Fraction
    mu: int
    datasets: list[Dataset]
    study: list["Section"]  # all of them, since another machine may have the baseline's time

    @cached_property
    def title(self) -> str:
        queued = "; separate jobs of a cluster, not in turns" if any(map(is_queued, self.records)) else ""
        return f"{self.machine}; {setting_name(self.records[0])}{queued}"

    @property
    def timed_datasets(self) -> list[Dataset]:
        return [dataset for dataset in self.datasets if dataset.timed]

    def label(self, record: Record) -> str:
        """As `Dataset.label`, but the same for all datasets."""
        return Dataset("", [own for own in self.records if own.status not in ONLY_CHECKS]).label(record)

    @cached_property
    def records(self) -> list[Record]:
        return [record for dataset in self.datasets for record in dataset.records]


def sections(records: Sequence[Record]) -> list[Section]:
    """In the order of the records, so that a run's own machine comes first."""
    placed = zip(machine_names(records), records, strict=True)
    study: list[Section] = []
    for (machine, key), pairs in grouped(placed, lambda pair: (pair[0], setting(pair[1]))).items():
        study.append(Section(one_line(machine), *key, _datasets([record for _, record in pairs]), study))
    return study


def _datasets(records: list[Record]) -> list[Dataset]:
    # A job that never opened its graph has no fingerprint; it joins the first graph of its name.
    first_key = {record.dataset: graph_key(record) for record in records[::-1] if record.edges is not None}
    graphs = grouped(
        records, lambda r: graph_key(r) if r.edges is not None else first_key.get(r.dataset, (r.dataset, ""))
    )
    namesakes = Counter(name for name, _ in graphs)
    return [
        Dataset(
            one_line(dataset_label(own[0]) + ("" if namesakes[name] == 1 else f" ({content})")),
            sorted(_newest(own), key=place),
        )
        for (name, content), own in graphs.items()
    ]


def _variant_place(record: Record) -> tuple[int, int, str]:
    shipped = list(VARIANTS).index(record.variant) if record.variant in VARIANTS else len(VARIANTS)
    return record.place if isinstance(record, Labelled) else 0, shipped, record.variant


def place(record: Record) -> tuple:
    """As the published tables run, with a block of variants for each way to run them."""
    order = record.order != "original", record.order != "rev_deg", record.order
    way = not record.gpus, resources(record), record.balance != "static", exchange_place(record)
    return order, way, _variant_place(record)


def _newest(records: list[Record]) -> list[Record]:
    cells = grouped(records, cell_key).values()
    return [
        max(cell, key=lambda record: (record.status == OK, record.edges is not None, record.created))
        for cell in cells
    ]


def host_name(record: Record) -> str:
    """The core count is left out: under Slurm or MPI it differs from job to job on one machine."""
    cpu = " ".join(str(record.hardware.get("cpu", "unnamed machine")).split())
    memory = record.hardware.get("memory_bytes")
    return f"{cpu}, {memory / 2**30:.0f} GiB" if memory else cpu


def host(record: Record) -> tuple[str, str]:
    """Equal only on one machine. Version 1 records have no id."""
    return host_name(record), record.hardware.get("id", "")


def machine_names(records: Sequence[Record]) -> list[str]:
    """A name for each record. A host's CPU records join its GPU records, if it has one kind of card."""
    cards: dict[tuple[str, str], set[str]] = {}
    for record in records:
        cards.setdefault(host(record), set()).update(filter(None, [_cards(record)]))
    names = []
    for record in records:
        name, identity = own = host(record)
        card = next(iter(cards[own])) if len(cards[own]) == 1 else _cards(record)
        if sum(other == name for other, _ in cards) > 1:
            name += f" ({identity or 'no id'})"
        names.append(f"{card} with {name}" if card else name)
    return names


def _cards(record: Record) -> str:
    return " and ".join(sorted(set(record.hardware.get("gpus") or [])))
