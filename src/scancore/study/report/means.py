"""Each variant's mean speed-up over its baseline. A mean takes every dataset, losses included."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scancore.study.bench.record import BROKEN, Record
from scancore.study.report.comparisons import Match, matches
from scancore.study.report.grouping import TOTAL, Section, column, grouped, known, timing
from scancore.study.report.statistics import FASTER, SLOWER, SpeedUp, mean_speed_up
from scancore.study.report.wording import counted

_MOST_IN_WORDS = 3


class Mean(NamedTuple):
    """Over the datasets and vertex orders of one section."""

    section: Section
    matches: list[Match]  # of one variant on the same resources, against one baseline
    minds_failures: bool = True  # not where it stands for a single cell

    @property
    def record(self) -> Record:
        return self.matches[0].record

    @property
    def pairs(self) -> list[tuple[Record, Record]]:
        return [(match.record, match.against) for match in self.matches if match.against]

    @property
    def datasets(self) -> int:
        return len({match.dataset.name for match in self.matches if match.against})

    @property
    def extent(self) -> str:
        """Such as "11 datasets", or "9 of 11 datasets"."""
        timed = len(self.section.timed_datasets)
        return ("" if self.datasets == timed else f"{self.datasets} of ") + counted(timed, "dataset")

    @property
    def names(self) -> list[str]:
        """Of the variant and the baseline, which must have a time."""
        return list(map(self.section.label, self.pairs[0]))

    @property
    def speed_up(self) -> SpeedUp | None:
        return self.speed_up_in(TOTAL)

    def speed_up_in(self, time_column: str) -> SpeedUp | None:
        """A side that timed out or crashed on a dataset has lost there, by a factor that is unknown."""
        timings = [(timing(own, time_column), timing(other, time_column)) for own, other in self.pairs]
        whole = [(own, other) for own, other in timings if own and other]
        if not whole or whole != timings:
            return None
        gain = mean_speed_up(whole)
        quicker = {FASTER: self.pairs[0][0], SLOWER: self.pairs[0][1]}.get(gain.verdict)
        failed = (column(record) for record in self.section.records if record.status in BROKEN)
        if self.minds_failures and quicker and column(quicker) in failed:
            return gain._replace(why_undecided="the quicker failed on a dataset")
        return gain

    @property
    def with_cores(self) -> "Mean | None":
        """Without the datasets that have no cores at this setting, if there are both kinds."""
        kept = [
            match for match in self.matches if known(match.dataset.records, "cores") != 0 and match.against
        ]
        return Mean(self.section, kept) if 0 < len(kept) < len(self.pairs) else None


def alone(match: Match) -> Mean:
    return Mean(match.section, [match], minds_failures=False)


def means(sections: Sequence[Section]) -> Iterator[Mean]:
    by_row = grouped(matches(sections), lambda match: (match.section, column(match.record), match.baseline))
    return (Mean(own[0].section, own) for own in by_row.values())


def in_words(found: Sequence[Mean]) -> Iterator[str]:
    """A line for each baseline, which starts with "against"."""
    every = [mean for mean in found if mean.pairs]
    with_cores = list(filter(None, (mean.with_cores for mean in every)))
    for which, chosen in (("", every), (", those with cores", with_cores)):
        for (baseline, extent), alike in grouped(chosen, lambda mean: (mean.names[1], mean.extent)).items():
            gains = [(mean.names[0], gain) for mean in alike if (gain := mean.speed_up)]
            rest = ""
            if len(gains) > _MOST_IN_WORDS:
                rest = f" That is the highest of {len(gains)}; the table of speed-ups has them all."
                gains = [max(gains, key=lambda pair: pair[1].ratio)]
            said = "; ".join(f"{name} {gain}, {gain.judgement}" for name, gain in gains)
            yield f"against {baseline}, over {extent}{which}: {said}.{rest}"
