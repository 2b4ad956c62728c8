"""The table for a paper, of datasets by variants, and each variant's speed-up over the baseline."""

from scancore.study.bench.record import KERNELS_ALONE, OK, TOO_FEW_CORES, TOO_FEW_GPUS, UNAVAILABLE, Record
from scancore.study.report.comparisons import matches
from scancore.study.report.grouping import (
    ONLY_CHECKS,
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
from scancore.study.report.means import Mean, alone, in_words, means
from scancore.study.report.statistics import UNDECIDED, SpeedUp
from scancore.study.report.tables.markup import ABSENT, Table
from scancore.study.report.wording import counted, listed, times

_MOST_COLUMNS = 10
_CANNOT_RUN = (TOO_FEW_GPUS, TOO_FEW_CORES, UNAVAILABLE)
_HEADINGS = ["Dataset", "Order", "Variant", "Baseline", "Speed-up", "95% interval", "Verdict"]


def summaries(section: Section) -> list[Table]:
    """One table, or where that would be too wide, one for each amount of resources."""
    if not section.timed_datasets:
        return []
    listed_records = [record for record in section.records if record.status not in ONLY_CHECKS]
    by_column = grouped(sorted(listed_records, key=lambda record: place(record)[1:]), column).values()
    examples = [max(own, key=lambda r: (r.status == OK, r.status not in _CANNOT_RUN)) for own in by_column]
    columns = [record for record in examples if record.status not in _CANNOT_RUN]
    parts = grouped(columns, lambda record: column(record)[1:4] if len(columns) > _MOST_COLUMNS else ())
    own_means = list(means([section]))
    tables = [_table(section, own, own_means) for own in parts.values()]
    for status, own in grouped(examples, lambda record: record.status).items():
        if status in _CANNOT_RUN:
            tables[-1].notes.append(f"Not timed ({status}): {'; '.join(map(section.label, own))}.")
    return tables


def _table(section: Section, examples: list[Record], own_means: list[Mean]) -> Table:
    """`examples` has a record for each column."""
    columns, rows, bold, timed = list(map(column, examples)), list[list[str]](), set(), list[Record]()
    for dataset in section.datasets:
        shown = [r for r in dataset.records if r.status not in ONLY_CHECKS and column(r) in columns]
        timed += filter(timing, shown)
        for order, records in grouped(shown, lambda record: record.order).items():
            cells = {column(record): record for record in records}
            for best in winners(records):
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
    return Table("Time of each variant", headings, rows, notes, 2, frozenset(bold))


def _cell(dataset: Dataset, record: Record | None) -> str:
    if not record:
        return ABSENT
    if not (time := timing(record)):
        return "too short" if record.status == OK else record.status
    return dataset.seconds(record) + ("" if time.spread is None else f" \N{PLUS-MINUS SIGN}{time.spread:.0%}")


def comparisons(section: Section) -> list[Table]:
    named = []
    for match in matches([section]):
        label = match.dataset.label
        baseline = label(match.against) if match.against else match.baseline
        named.append(([match.dataset.name, match.record.order, label(match.record), baseline], alone(match)))
    for mean in means([section]):
        orders = listed(record.order for record, _ in mean.pairs)
        named += [([f"Mean of {mean.extent}", orders, *mean.names], mean)] if mean.pairs else []
        if kept := mean.with_cores:
            named.append(([f"Mean of the {kept.datasets} with cores", orders, *kept.names], kept))
    rows = {
        "Speed-up over the baseline": [names + _cells(mean.speed_up) for names, mean in named],
        "Speed-up of the device's kernels alone": [
            names + _cells(gain) for names, mean in named if (gain := mean.speed_up_in(KERNELS_ALONE))
        ],
    }
    return [Table(title, _HEADINGS, body, text_columns=4, unit="") for title, body in rows.items() if body]


def _cells(gain: SpeedUp | None) -> list[str]:
    if not gain:
        return [ABSENT, "the baseline has no time", UNDECIDED]
    return [times(gain.ratio) + gain.mark, gain.interval, gain.judgement]
