"""The table for a paper, of datasets by variants, and each variant's speed-up over the baseline."""

from scancore.study.bench.record import (
    EMULATED,
    OK,
    TOO_FEW_CORES,
    TOO_FEW_GPUS,
    UNAVAILABLE,
    UNTIMED,
    Record,
)
from scancore.study.report import statistics
from scancore.study.report.comparisons import Match, matches
from scancore.study.report.grouping import (
    Dataset,
    Section,
    column,
    conditions,
    grouped,
    place,
    timing,
    total,
    winners,
)
from scancore.study.report.means import Mean, in_words, means
from scancore.study.report.statistics import UNDECIDED, SpeedUp
from scancore.study.report.tables.markup import ABSENT, Chapter, Document, Table
from scancore.study.report.wording import counted, listed, times

_SUMMARY_PREFACE = [
    "Seconds, with the standard deviation of the rounds. A bold time beats every other checked time in its "
    f"row that had the same resources. {statistics.RULE}"
]
_MOST_COLUMNS = 10
_CANNOT_RUN = (TOO_FEW_GPUS, TOO_FEW_CORES, UNAVAILABLE)
_HEADINGS = ["Dataset", "Order", "Variant", "Baseline", "Speed-up", "95% interval", "Verdict"]
_PREFACE = [
    "A speed-up is the baseline's time over the variant's, in the same vertex order. "
    "There is a verdict only where the two took turns in one run, with equal resources, and the whole "
    "interval lies on one side of 1. A mean is geometric, and takes every dataset on which both have a time."
]


def summary(study: list[Section]) -> Document:
    by_title = grouped(means(study), lambda mean: mean.section.title)
    chapters = [
        Chapter(section.title, _summaries(section, by_title.get(section.title, [])))
        for section in study
        if section.timed_datasets
    ]
    return Document("Summary", _SUMMARY_PREFACE, chapters, "No cell has a measured time.")


def _summaries(section: Section, own_means: list[Mean]) -> list[Table]:
    """One table, or where that would be too wide, one for each amount of resources."""
    listed_records = [record for record in section.records if record.status not in (EMULATED, UNTIMED)]
    by_column = grouped(sorted(listed_records, key=lambda record: place(record)[1:]), column)
    runnable = [own for own in by_column.values() if any(r.status not in _CANNOT_RUN for r in own)]
    columns = [max(own, key=lambda record: record.status == OK) for own in runnable]
    parts = grouped(columns, lambda record: column(record)[1:4] if len(columns) > _MOST_COLUMNS else ())
    tables = [_table(section, own, own_means) for own in parts.values()]
    left_out = [own[0] for own in by_column.values() if all(r.status in _CANNOT_RUN for r in own)]
    for status, own in grouped(left_out, lambda record: record.status).items():
        tables[-1].notes.append(f"Not timed ({status}): {'; '.join(map(section.label, own))}.")
    return tables


def _table(section: Section, examples: list[Record], own_means: list[Mean]) -> Table:
    """`examples` has a record for each column."""
    columns, rows, bold, timed = list(map(column, examples)), list[list[str]](), set(), list[Record]()
    for dataset in section.datasets:
        shown = [r for r in dataset.records if r.status not in (EMULATED, UNTIMED) and column(r) in columns]
        timed += filter(timing, shown)
        for order, records in grouped(shown, lambda record: record.order).items():
            cells = {column(record): record for record in records}
            for best in winners([record for record in records if timing(record)]):
                bold.add((len(rows), 2 + columns.index(column(best))))
            rows.append([dataset.name, order, *(_cell(dataset, cells.get(key)) for key in columns)])
    rounds = sorted({len(total(record).rounds) for record in timed}) or [0]
    in_rounds = listed([*map(str, rounds[:-1]), counted(rounds[-1], "round")], "or")
    notes = [
        f"On {conditions(timed or examples)}, in {in_rounds}; "
        "\N{PLUS-MINUS SIGN} is their standard deviation. "
        "Bold is the fastest of its row on equal resources, with 95% confidence.",
        *(
            f"Mean speed-up {text}"
            for text in in_words([one for one in own_means if column(one.record) in columns])
        ),
    ]
    headings = ["Dataset", "Order", *map(section.label, examples)]
    return Table("Time of each variant", headings, rows, None, notes, 2, frozenset(bold))


def _cell(dataset: Dataset, record: Record | None) -> str:
    if not record:
        return ABSENT
    if not (time := timing(record)):
        return "too short" if record.status == OK else record.status
    return dataset.seconds(record) + ("" if time.spread is None else f" \N{PLUS-MINUS SIGN}{time.spread:.0%}")


def comparisons(study: list[Section]) -> Document:
    own_means = grouped(means(study), lambda mean: mean.section.title)
    by_title = grouped(matches(study), lambda match: match.section.title)
    chapters = [Chapter(title, _tables(own, own_means[title])) for title, own in by_title.items()]
    return Document("Speed-ups", _PREFACE, chapters, "Only the baseline has a time, or no variant has.")


def _tables(own: list[Match], own_means: list[Mean]) -> list[Table]:
    named: list[tuple[list[str], Match | Mean]] = [(_names(match), match) for match in own]
    for mean in own_means:
        orders = listed(record.order for record, _ in mean.pairs)
        named += [([f"Mean of {mean.extent}", orders, *mean.names], mean)] if mean.pairs else []
        if kept := mean.with_cores:
            named.append(([f"Mean of the {kept.datasets} with cores", orders, *kept.names], kept))
    rows = {
        "Speed-up over the baseline": [_row(names, one.speed_up, one.mark) for names, one in named],
        "Speed-up of the device's kernels alone": [
            _row(names, gain, one.mark) for names, one in named if (gain := one.kernels_speed_up)
        ],
    }
    return [Table(title, _HEADINGS, body, text_columns=4, unit="") for title, body in rows.items() if body]


def _names(match: Match) -> list[str]:
    label = match.dataset.label
    baseline = label(match.against) if match.against else match.baseline
    return [match.dataset.name, match.record.order, label(match.record), baseline]


def _row(names: list[str], gain: SpeedUp | None, mark: str) -> list[str]:
    if not gain:
        return [*names, ABSENT, "the baseline has no time", UNDECIDED]
    return [*names, times(gain.ratio) + mark, gain.interval, gain.judgement]
