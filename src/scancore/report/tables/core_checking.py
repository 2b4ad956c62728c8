"""The core-checking tables in the published shape: one for each dataset and order, with five times."""

from scancore.bench.record import EMULATED, OK, TIME_COLUMNS, TOO_FEW_CORES, TOO_FEW_GPUS, UNTIMED, Record
from scancore.report import noise
from scancore.report.study import Dataset, Section, conditions, grouped, seconds_by_column, timing, total
from scancore.report.tables.markup import Chapter, Document, Table
from scancore.report.wording import counted, decimals, figure, size

_HEADINGS = [
    "Variant",
    "Core-Checking Time (Both)",
    "bin-search cost (CPU)",
    "sim-cal-cost (CPU)",
    "Real Comp & Data Transfer Time (GPU)",
    "Remove Data-Transfer Time (Both)",
]
_PREFACE = [
    f"Seconds, under the published headings. The lowest time is bold. {noise.RULE}",
    "Core checking is the sum of the next three columns: mirroring the counts, similarities with core flags, "
    "and the counting itself, which a CPU variant does on the CPU. The last column leaves out the waits for "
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
                _table(dataset, records)
                for dataset in section.datasets
                for records in grouped(dataset.records, lambda record: record.order).values()
            ],
        )
        for section in study
    ]
    return Document("Core checking", _PREFACE, chapters, "There are no records.")


def _table(dataset: Dataset, records: list[Record]) -> Table:
    title = f"{dataset.name}, {records[0].order}"
    if not (timed := [record for record in records if timing(record)]):
        return Table(title, _HEADINGS, [_status_row(dataset, record) for record in records])
    best = min(timed, key=lambda record: total(record).median)
    places = decimals(total(best).median)
    # What this machine cannot run at all would crowd out the times, so it goes into a note.
    unfit = [record for record in records if record.status in (TOO_FEW_GPUS, TOO_FEW_CORES)]
    rows = [_time_row(dataset, record, places) for record in timed]
    rows += [_status_row(dataset, record) for record in records if not timing(record) and record not in unfit]
    notes = [f"{_cost(best)} {_noise(dataset, timed, best)}".strip(), *_unfit_notes(unfit)]
    return Table(title, _HEADINGS, rows, timed.index(best), notes)


def _status_row(dataset: Dataset, record: Record) -> list[str]:
    return [dataset.label(record), _STATUS_WORDS.get(record.status, record.status)]


def _time_row(dataset: Dataset, record: Record, places: int) -> list[str]:
    seconds = seconds_by_column(record)
    return [dataset.label(record), *(f"{seconds[column]:,.{places}f}" for column in TIME_COLUMNS)]


def _cost(best: Record) -> str:
    time = total(best)
    span = f"{figure(time.low)} to {figure(time.high)} s in {time.repeats} repeats"
    facts = [span if time.repeats > 1 else f"{figure(time.median)} s", f"on {conditions([best])}"]
    if best.passes and best.passes > 1:
        facts.append(f"in {best.passes} passes")
    if best.peak_memory_bytes:
        facts.append(f"with a peak of {size(best.peak_memory_bytes)} of host memory")
    return f"{counted(best.edges or 0, 'edge')}. The bold row took {', '.join(facts)}."


def _noise(dataset: Dataset, timed: list[Record], best: Record) -> str:
    if total(best).repeats == 1:
        return "It was timed once, so the noise is unknown and it is not called a win."
    close = [other for other in timed if other is not best and not total(best).beats(total(other))]
    return f"Within its noise: {'; '.join(map(dataset.label, close))}." if close else ""


def _unfit_notes(unfit: list[Record]) -> list[str]:
    return [
        f"Not timed on {conditions(records)} ({status}): "
        f"{', '.join(dict.fromkeys(record.variant for record in records))}."
        for status, records in grouped(unfit, lambda record: record.status).items()
    ]
