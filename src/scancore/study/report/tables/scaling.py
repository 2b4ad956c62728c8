"""The figures of the scaling plots. Measurements and projections never share a table."""

from scancore.study.bench.record import Record
from scancore.study.report import scaling
from scancore.study.report.study import NOUNS, Dataset, Section, total
from scancore.study.report.tables.markup import ABSENT, Chapter, Document, Table
from scancore.study.report.wording import counted, figure, size, times

_PREFACE = [
    "Seconds, then the speed-up over the smallest count, with its 95% interval in brackets. "
    "Imbalance (the busiest GPU's time over the mean) and communication (its share of the time, and its "
    "bytes) are those of the largest count."
]
_PROJECTION_NOTE = (
    "Only the first column was measured. The others are a model: tasks were timed one after another on one "
    "card and dealt out to several. The copies that the added cards need all pass through the host, at that "
    "card's rate, so a figure below 1x is a projected slowdown."
)


def _imbalance(record: Record) -> str:
    return f"{ratio:.2f}" if (ratio := scaling.imbalance(record)) else ABSENT


def _communication(record: Record) -> str:
    sent = size(record.details.get("communication_bytes", 0))
    return f"{scaling.communication_share(record):.0%}, {sent}"


_LAST_COLUMNS = {"gpus": ("Imbalance", _imbalance), "ranks": ("Communication", _communication)}


def document(study: list[Section]) -> Document:
    chapters = [
        Chapter(section.title, [table for dataset in section.datasets for table in _tables(dataset)])
        for section in study
    ]
    return Document(
        "Scaling", _PREFACE, chapters, "No variant was timed on several GPU, thread or rank counts."
    )


def _tables(dataset: Dataset) -> list[Table]:
    tables = [_measured(dataset, lines) for noun in NOUNS if (lines := scaling.series(dataset, noun))]
    if records := scaling.projectable(dataset):
        tables.append(_projected(dataset, records))
    return tables


def _measured(dataset: Dataset, lines: list[scaling.Series]) -> Table:
    dimension, order = lines[0].dimension, lines[0].records[0].order
    cells = [
        {
            count: dataset.seconds(record) + (f"; {gain}" if count != line.counts[0] else "")
            for count, record, gain in zip(line.counts, line.records, line.speed_ups, strict=True)
        }
        for line in lines
    ]
    labels = [dataset.label(line.records[-1], dimension) for line in lines]
    headings, rows = _grid(NOUNS[dimension], labels, cells)
    if dimension in _LAST_COLUMNS:
        heading, describe = _LAST_COLUMNS[dimension]
        headings.append(heading)
        rows = [[*row, describe(line.records[-1])] for row, line in zip(rows, lines, strict=True)]
    return Table(f"{dataset.name}, {order}: measured over {NOUNS[dimension]}s", headings, rows)


def _projected(dataset: Dataset, records: list[Record]) -> Table:
    cells = {
        f"{record.variant}, {balance}": {
            gpus: figure(total(record).seconds / gain) + (f"; {times(gain)}" if gpus > 1 else "")
            for gpus, gain in gains.items()
        }
        for record in records
        for balance in scaling.BALANCES
        if (gains := scaling.projected_speed_ups(record, balance))
    }
    headings, rows = _grid("GPU", list(cells), list(cells.values()))
    headings[2:] = [f"{heading}, projected" for heading in headings[2:]]
    title = f"{dataset.name}, {records[0].order}: PROJECTED over GPUs, not measured"
    return Table(title, headings, rows, notes=[_PROJECTION_NOTE])


def _grid(noun: str, labels: list[str], cells: list[dict[int, str]]) -> tuple[list[str], list[list[str]]]:
    counts = sorted({count for by_count in cells for count in by_count})
    rows = [
        [label, *(by_count.get(count, ABSENT) for count in counts)]
        for label, by_count in zip(labels, cells, strict=True)
    ]
    return ["Variant", *(counted(count, noun) for count in counts)], rows
