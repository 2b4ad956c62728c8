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
from scancore.study.report.statistics import UNDECIDED, SpeedUp
from scancore.study.report.study import Dataset, Section, conditions, grouped, place, timing, total, winner
from scancore.study.report.tables.markup import ABSENT, Chapter, Document, Table
from scancore.study.report.wording import counted, figure, listed, times

_SUMMARY_PREFACE = [
    "Seconds, with the standard deviation of the rounds. A bold time beats every other checked time in its "
    f"row. {statistics.RULE}"
]
_CANNOT_RUN = (TOO_FEW_GPUS, TOO_FEW_CORES, UNAVAILABLE)
_HEADINGS = ["Dataset", "Order", "Variant", "Baseline", "Speed-up", "95% interval", "Verdict"]
_PREFACE = [
    "A speed-up is the baseline's time over the variant's, in the same vertex order. "
    "There is a verdict only where the whole interval lies on one side of 1."
]


def summary(study: list[Section]) -> Document:
    chapters = [
        Chapter(section.title, [_table(section)]) for section in study if any(map(timing, section.records))
    ]
    return Document("Summary", _SUMMARY_PREFACE, chapters, "No cell has a measured time.")


def _table(section: Section) -> Table:
    # One labelling for the whole table, so that a column means the same in every row.
    whole = Dataset("", [record for record in section.records if record.status not in (EMULATED, UNTIMED)])
    by_column = grouped(sorted(whole.records, key=lambda record: place(record)[1:]), _column)
    columns = {key: own for key, own in by_column.items() if any(r.status not in _CANNOT_RUN for r in own)}
    rows, bold = list[list[str]](), set()
    for dataset in section.datasets:
        shown = [record for record in dataset.records if record.status not in (EMULATED, UNTIMED)]
        for order, records in grouped(shown, lambda record: record.order).items():
            cells = {_column(record): record for record in records}
            if best := winner([record for record in records if timing(record)]):
                bold.add((len(rows), 2 + list(columns).index(_column(best))))
            rows.append([dataset.name, order, *(_cell(cells.get(key)) for key in columns)])
    labels = [whole.label(max(own, key=lambda record: record.status == OK)) for own in columns.values()]
    timed = whole.timed
    rounds = sorted({len(total(record).rounds) for record in timed})
    notes = [
        f"On {conditions(timed)}, in {listed([*map(str, rounds[:-1]), counted(rounds[-1], 'round')], 'or')}; "
        "\N{PLUS-MINUS SIGN} is their standard deviation. "
        "Bold is the fastest of its row, with 95% confidence."
    ]
    left_out = [own[0] for key, own in by_column.items() if key not in columns]
    for status, own in grouped(left_out, lambda record: record.status).items():
        notes.append(f"Not timed ({status}): {'; '.join(map(whole.label, own))}.")
    return Table("Time of each variant", ["Dataset", "Order", *labels], rows, None, notes, 2, frozenset(bold))


def _column(record: Record) -> tuple:
    return record.variant, record.gpus, record.ranks, 0 if record.gpus else record.threads, record.balance


def _cell(record: Record | None) -> str:
    if not record:
        return ABSENT
    if not (time := timing(record)):
        return "too short" if record.status == OK else record.status
    return figure(time.seconds) + ("" if time.spread is None else f" \N{PLUS-MINUS SIGN}{time.spread:.0%}")


def comparisons(study: list[Section]) -> Document:
    by_title = grouped(matches(study), lambda match: match.section.title)
    chapters = [Chapter(title, _tables(own)) for title, own in by_title.items()]
    return Document("Speed-ups", _PREFACE, chapters, "Only the baseline has a time, or no variant has.")


def _tables(own: list[Match]) -> list[Table]:
    rows = {
        "Speed-up over the baseline": [_row(match, match.speed_up) for match in own],
        "Speed-up of the device's kernels alone": [
            _row(match, gain) for match in own if (gain := match.kernels_speed_up)
        ],
    }
    return [Table(title, _HEADINGS, body, text_columns=4, unit="") for title, body in rows.items() if body]


def _row(match: Match, gain: SpeedUp | None) -> list[str]:
    label = match.dataset.label
    names = [match.dataset.name, match.record.order, label(match.record)]
    if not (match.against and gain):
        return [*names, match.baseline, ABSENT, "the baseline has no time", UNDECIDED]
    return [*names, label(match.against), times(gain.ratio), gain.interval, gain.verdict]
