"""The core-checking tables in the published shape: for each dataset and order, a GPU and a CPU table."""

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
from scancore.study.report import statistics
from scancore.study.report.grouping import (
    Dataset,
    Section,
    conditions,
    grouped,
    resources,
    seconds_by_column,
    timing,
    total,
    winner,
    winners,
)
from scancore.study.report.tables.markup import ABSENT, Chapter, Document, Table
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
    *_GPU_HEADINGS[:1],
    "Core-Checking Time (CPU)",
    *_GPU_HEADINGS[2:4],
    "Counting Time (CPU)",
    _GPU_HEADINGS[6],
]
_PREFACE = [
    "Seconds, under the published headings. A bold row beats every other checked row of its table "
    f"that had the same resources. {statistics.RULE}",
    "Core checking is the sum of the next three columns: mirroring the counts, similarities with core flags, "
    "and the counting itself. For GPU variants, the fifth time leaves out the waits for "
    "copies. The published last column left out mostly host set-up, so the two do not compare.",
]
_STATUS_WORDS = {
    EMULATED: "emulated, not timed",
    UNTIMED: "reference answer, not timed",
    OK: "too short for its clock",
}


def document(study: list[Section]) -> Document:
    chapters = [
        Chapter(
            section.title,
            [
                table
                for dataset in section.datasets
                for records in grouped(dataset.records, lambda record: record.order).values()
                for table in _tables(dataset, records)
            ],
        )
        for section in study
        if section.task == CORE_CHECKING
    ]
    return Document("Core checking", _PREFACE, chapters, "There are no records of core checking.")


def _tables(dataset: Dataset, records: list[Record]) -> list[Table]:
    """What this machine cannot run at all would crowd out the times, so it goes into a note."""
    title = f"{dataset.name}, {records[0].order}"
    if not any(map(timing, records)):
        return [
            Table(
                title,
                ["Variant", "Status"],
                [_status_row(dataset, record) for record in records],
                text_columns=2,
            )
        ]
    unfit = [record for record in records if record.status in (TOO_FEW_GPUS, TOO_FEW_CORES)]
    kinds = grouped((record for record in records if record not in unfit), lambda record: record.gpus > 0)
    tables = [
        _table(f"{title}, on the {'GPU' if on_gpu else 'CPU'}" if len(kinds) > 1 else title, dataset, own)
        for on_gpu, own in kinds.items()
    ]
    tables[-1].notes.extend(_unfit_notes(unfit))
    return tables


def _table(title: str, dataset: Dataset, records: list[Record]) -> Table:
    headings = _GPU_HEADINGS if records[0].gpus else _CPU_HEADINGS
    statuses = [_status_row(dataset, record) for record in records if not timing(record)]
    if not (timed := [record for record in records if timing(record)]):
        return Table(title, headings, statuses)
    lowest, best = min(timed, key=lambda record: total(record).seconds), winners(timed)
    rows = [_time_row(dataset, record, decimals(total(lowest).seconds)) for record in timed]
    rivals = [record for record in timed if resources(record) == resources(lowest)]
    fastest = winner(rivals)
    note = f"{_cost(dataset, fastest or lowest)} {'' if fastest else _why_no_winner(dataset, rivals, lowest)}"
    bold = frozenset((timed.index(record), column) for record in best for column in range(len(headings)))
    place = timed.index(fastest) if fastest and rivals == timed else None
    return Table(title, headings, rows + statuses, place, [note.strip()], bold_cells=bold)


def _status_row(dataset: Dataset, record: Record) -> list[str]:
    return [dataset.label(record), _STATUS_WORDS.get(record.status, record.status)]


def _time_row(dataset: Dataset, record: Record, places: int) -> list[str]:
    seconds = seconds_by_column(record)
    whole, *phases = (f"{seconds[column]:,.{places}f}" for column in TIME_COLUMNS)
    speed = figure((record.edges or 0) / 1e6 / total(record).seconds)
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


def _why_no_winner(dataset: Dataset, timed: list[Record], lowest: Record) -> str:
    leads = [
        (other, statistics.speed_up(total(lowest), total(other))) for other in timed if other is not lowest
    ]
    undecided = grouped(
        (pair for pair in leads if pair[1].verdict != statistics.FASTER), lambda p: p[1].why_undecided
    )
    return " ".join(
        f"Undecided against {'; '.join(dataset.label(other) for other, _ in own)}"
        + (f" ({reason})." if reason else ".")
        for reason, own in undecided.items()
    )


def _unfit_notes(unfit: list[Record]) -> list[str]:
    return [
        f"Not timed on {conditions(records)} ({status}): "
        f"{', '.join(dict.fromkeys(record.variant for record in records))}."
        for status, records in grouped(unfit, lambda record: record.status).items()
    ]
