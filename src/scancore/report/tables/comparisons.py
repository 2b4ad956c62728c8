"""Each variant's speed-up over the baseline, with its interval and its verdict."""

from scancore.report.baseline import Match, matches
from scancore.report.noise import UNDECIDED
from scancore.report.study import Section, grouped
from scancore.report.tables.markup import ABSENT, Chapter, Document, Table
from scancore.report.wording import times

_HEADINGS = ["Dataset", "Order", "Variant", "Baseline", "Speed-up", "95% interval", "Verdict"]
_PREFACE = [
    "A speed-up is the baseline's time over the variant's, in the same vertex order. "
    "There is a verdict only where the whole interval lies on one side of 1."
]


def document(study: list[Section]) -> Document:
    chapters = [
        Chapter(
            title,
            [Table("Speed-up over the baseline", _HEADINGS, list(map(_row, own)), text_columns=4, unit="")],
        )
        for title, own in grouped(matches(study), lambda match: match.section.title).items()
    ]
    return Document("Speed-ups", _PREFACE, chapters, "Only the baseline has a time, or no variant has.")


def _row(match: Match) -> list[str]:
    label = match.dataset.label
    names = [match.dataset.name, match.record.order, label(match.record)]
    if not (match.against and (gain := match.speed_up)):
        return [*names, match.baseline, ABSENT, "the baseline has no time", UNDECIDED]
    return [*names, label(match.against), times(gain.ratio), gain.interval, gain.verdict]
