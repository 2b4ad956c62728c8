"""The figures of the scaling plots."""

from scancore.study.bench.record import Record
from scancore.study.report import scaling
from scancore.study.report.grouping import NOUNS, Dataset, Section
from scancore.study.report.tables.markup import ABSENT, Chapter, Document, Table
from scancore.study.report.wording import counted, size

_PREFACE = [
    "Seconds, then the speed-up over the smallest count, with its 95% interval in brackets. "
    "Imbalance (the busiest GPU's time over the mean) and communication (its share of the time, and its "
    "bytes) are those of the largest count."
]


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
    return [_table(dataset, lines) for noun in NOUNS if (lines := scaling.series(dataset, noun))]


def _table(dataset: Dataset, lines: list[scaling.Series]) -> Table:
    dimension, order = lines[0].dimension, lines[0].records[0].order
    cells = [
        {
            count: dataset.seconds(record) + (f"; {gain}" if count != line.counts[0] else "")
            for count, record, gain in zip(line.counts, line.records, line.speed_ups, strict=True)
        }
        for line in lines
    ]
    counts = sorted({count for line in lines for count in line.counts})
    headings = ["Variant", *(counted(count, NOUNS[dimension]) for count in counts)]
    rows = [
        [dataset.label(line.records[-1], dimension), *(by_count.get(count, ABSENT) for count in counts)]
        for line, by_count in zip(lines, cells, strict=True)
    ]
    if dimension in _LAST_COLUMNS:
        heading, describe = _LAST_COLUMNS[dimension]
        headings.append(heading)
        rows = [[*row, describe(line.records[-1])] for row, line in zip(rows, lines, strict=True)]
    return Table(f"{dataset.name}, {order}: measured over {NOUNS[dimension]}s", headings, rows)
