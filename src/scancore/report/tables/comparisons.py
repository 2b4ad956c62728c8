"""Each variant's speed-up over the baseline, with its interval and its verdict."""

from scancore.report.baseline import Match, matches
from scancore.report.noise import UNDECIDED, SpeedUp
from scancore.report.study import Section, grouped
from scancore.report.tables.markup import ABSENT, Chapter, Document, Table
from scancore.report.wording import times

_HEADINGS = ["Dataset", "Order", "Variant", "Baseline", "Speed-up", "95% interval", "Verdict"]
_PREFACE = [
    "A speed-up is the baseline's time over the variant's, in the same vertex order. "
    "There is a verdict only where the whole interval lies on one side of 1."
]


def document(study: list[Section]) -> Document:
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
