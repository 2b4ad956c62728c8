"""The core-checking tables in the published shape: for each dataset and order, a GPU and a CPU table."""

from itertools import product

from scancore.kernel.variant import CORE_CHECKING
from scancore.study.bench.record import (
    EMULATED,
    OK,
    TIME_COLUMNS,
    TOO_FEW_CORES,
    TOO_FEW_GPUS,
    UNTIMED,
    Record,
)
from scancore.study.report.grouping import (
    Dataset,
    Section,
    conditions,
    grouped,
    ranked,
    resources,
    seconds,
    seconds_by_column,
    ties,
    timing,
    total,
    winner,
    winners,
)
from scancore.study.report.tables.markup import ABSENT, Table
from scancore.study.report.wording import counted, decimals, figure, size

_GPU_HEADINGS = [
    "Variant",
    "Core-Checking Time (Both)",
    "bin-search cost (CPU)",
    "sim-cal-cost (CPU)",
    "Real Comp & Data Transfer Time (GPU)",
    "Remove Data-Transfer Time (Both)",
    "Million edges per second",
    "Peak GPU memory",
]
_CPU_HEADINGS = [
    "Variant",
    "Core-Checking Time (CPU)",
    *_GPU_HEADINGS[2:4],
    "Counting Time (CPU)",
    _GPU_HEADINGS[6],
]
_STATUS_WORDS = {
    EMULATED: "emulated, not timed",
    UNTIMED: "reference answer, not timed",
    OK: "too short for its clock",
}


def tables(section: Section) -> list[Table]:
    return [
        table
        for dataset in section.datasets
        if section.task == CORE_CHECKING
        for records in grouped(dataset.records, lambda record: record.order).values()
        for table in _tables(dataset, records)
    ]


def _tables(dataset: Dataset, records: list[Record]) -> list[Table]:
    """What this machine cannot run at all would crowd out the times, so it goes into a note."""
    title = f"{dataset.name}, {records[0].order}"
    if not any(map(timing, records)):
        return [_table(title, dataset, records)]
    unfit = [record for record in records if record.status in (TOO_FEW_GPUS, TOO_FEW_CORES)]
    kinds = grouped((record for record in records if record not in unfit), lambda record: record.gpus > 0)
    made = [
        _table(f"{title}, on the {'GPU' if on_gpu else 'CPU'}" if len(kinds) > 1 else title, dataset, own)
        for on_gpu, own in kinds.items()
    ]
    for status, own in grouped(unfit, lambda record: record.status).items():
        variants = ", ".join(dict.fromkeys(record.variant for record in own))
        made[-1].notes.append(f"Not timed on {conditions(own)} ({status}): {variants}.")
    return made


def _table(title: str, dataset: Dataset, records: list[Record]) -> Table:
    statuses = [[dataset.label(r), _STATUS_WORDS.get(r.status, r.status)] for r in records if not timing(r)]
    if not (timed := list(filter(timing, records))):
        return Table(title, ["Variant", "Status"], statuses, text_columns=2)
    headings, lowest = _GPU_HEADINGS if timed[0].gpus else _CPU_HEADINGS, min(timed, key=seconds)
    rows = [_time_row(dataset, record, decimals(seconds(lowest))) for record in timed]
    race = ranked(record for record in timed if resources(record) == resources(lowest))
    fastest = winner(race)
    note = _cost(dataset, fastest) if fastest else _cost(dataset, lowest) + _why_no_winner(dataset, race)
    bold = frozenset(product(map(timed.index, winners(timed)), range(len(headings))))
    gist = (
        f"fastest: {dataset.label(fastest)}, {dataset.seconds(fastest)} s"
        if fastest and len(race) == len(timed)
        else ""
    )
    return Table(title, headings, rows + statuses, [note], bold_cells=bold, gist=gist)


def _time_row(dataset: Dataset, record: Record, places: int) -> list[str]:
    times = seconds_by_column(record)
    whole, *phases = (f"{times[column]:,.{places}f}" for column in TIME_COLUMNS)
    speed = figure((record.edges or 0) / 1e6 / seconds(record))
    peak = size(record.details["peak_device_bytes"]) if "peak_device_bytes" in record.details else ABSENT
    rest = [*phases, speed, peak] if record.gpus else [*phases[:-1], speed]
    return [dataset.label(record), whole + dataset.mark(record), *rest]


def _cost(dataset: Dataset, record: Record) -> str:
    time = total(record)
    span = f"{figure(time.low)} to {figure(time.high)} s in {len(time.rounds)} rounds"
    facts = [span if len(time.rounds) > 1 else f"{figure(time.seconds)} s", f"on {conditions([record])}"]
    if record.passes and record.passes > 1:
        facts.append(f"in {record.passes} passes")
    if record.peak_memory_bytes:
        facts.append(f"with a peak of {size(record.peak_memory_bytes)} of host memory")
    return f"{counted(record.edges or 0, 'edge')}. {dataset.label(record)} took {', '.join(facts)}."


def _why_no_winner(dataset: Dataset, race: list[Record]) -> str:
    return "".join(
        f" Undecided against {'; '.join(map(dataset.label, own))}" + (f" ({reason})." if reason else ".")
        for reason, own in ties(race).items()
    )
