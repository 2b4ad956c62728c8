"""The figures of the scaling plots."""

from scancore.study.bench.record import Record
from scancore.study.report.grouping import NOUNS, Dataset, Section, gain
from scancore.study.report.scaling import Series, communication_share, ends, imbalance, series
from scancore.study.report.statistics import DIFFERENT_RESOURCES
from scancore.study.report.tables.markup import ABSENT, Table
from scancore.study.report.wording import counted, size


def tables(section: Section) -> list[Table]:
    return [
        _table(dataset, dimension, lines)
        for dataset in section.datasets
        for dimension in NOUNS
        if (lines := series(dataset, dimension))
    ]


def _table(dataset: Dataset, dimension: str, lines: list[Series]) -> Table:
    counts, rows = sorted({count for line in lines for count in line}), []
    for line in lines:
        last, first = ends(line)
        cells = {
            count: dataset.seconds(record)
            + ("" if record is first else f"; {gain(record, first, DIFFERENT_RESOURCES)}")
            for count, record in line.items()
        }
        overhead = _overhead(last, dimension)
        rows.append(
            [
                dataset.label(last, dimension),
                *(cells.get(count, ABSENT) for count in counts),
                *overhead.values(),
            ]
        )
    headings = ["Variant", *(counted(count, NOUNS[dimension]) for count in counts), *overhead]
    return Table(f"{dataset.name}, {last.order}: measured over {NOUNS[dimension]}s", headings, rows)


def _overhead(record: Record, dimension: str) -> dict[str, str]:
    """The last column's cell, under its heading."""
    if dimension == "gpus":
        return {"Imbalance": f"{ratio:.2f}" if (ratio := imbalance(record)) else ABSENT}
    sent = size(record.details.get("communication_bytes", 0))
    return {"Communication": f"{communication_share(record):.0%}, {sent}"} if dimension == "ranks" else {}
