"""A time from its rounds, and the one rule for when a difference counts.

Repeats inside a process share its luck: its memory layout, and the machine's load at that moment. So a round
counts as one observation, the median of its repeats. Times vary by factors, so the statistics use logarithms.
"""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from scipy.special import stdtrit

from scancore.study.report.wording import times

FASTER, SLOWER, UNDECIDED = "faster", "slower", "undecided"
FEWEST_ROUNDS = 3
# Rounds cannot show a bias that they all share, so every interval is widened by a factor: a wider one for a
# cluster's jobs, and for `scancore compare`, where nothing took turns. benchmarks/verdicts.py tests both.
IN_TURNS, APART = 1.02, 1.05
DIFFERENT_MACHINES, DIFFERENT_RUNS = "different machines", "different runs"
DIFFERENT_RESOURCES, TOO_FEW_ROUNDS = "different resources", "too few rounds"
APART_MARK = "\N{DAGGER}"
APART_NOTE = (
    f"{APART_MARK} Not measured side by side with the unmarked times, so there is no verdict between them."
)
RULE = (
    "A time is the geometric mean of its rounds, each a fresh process. One time beats another only if the "
    f"95% interval of the speed-up lies above 1. That takes {FEWEST_ROUNDS} rounds, taken in turns in one "
    "run with equal resources, and a checked answer."
)


@dataclass(frozen=True)
class Timing:
    rounds: tuple[float, ...]  # the median of each
    machines: frozenset[tuple[str, str]] = frozenset()
    runs: tuple[str, ...] = ()  # of the workflow, for each round
    is_checked: bool = True
    resources: tuple = ()
    is_queued: bool = False  # as jobs of a cluster, in the order that its queue chose

    @property
    def seconds(self) -> float:
        return statistics.geometric_mean(self.rounds)

    @property
    def low(self) -> float:
        return min(self.rounds)

    @property
    def high(self) -> float:
        return max(self.rounds)

    @property
    def spread(self) -> float | None:
        """The rounds' standard deviation, as a share of the time."""
        return statistics.stdev(self.rounds) / self.seconds if len(self.rounds) > 1 else None


class SpeedUp(NamedTuple):
    ratio: float
    mark: str  # APART_MARK, unless the two sides were measured side by side
    why_undecided: str  # empty if the interval decides
    low: float | None = None  # a 95% interval, if the rounds allow one
    high: float | None = None

    @property
    def verdict(self) -> str:
        if self.why_undecided or not (self.low and self.high) or self.low <= 1 <= self.high:
            return UNDECIDED
        return FASTER if self.ratio > 1 else SLOWER

    @property
    def interval(self) -> str:
        return (
            f"{times(self.low)[:-1]} to {times(self.high)[:-1]}"
            if self.low and self.high
            else self.why_undecided
        )

    @property
    def judgement(self) -> str:
        """The verdict, and the reason for none unless `interval` gives it."""
        return f"{self.verdict}: {self.why_undecided}" if self.low and self.why_undecided else self.verdict

    def __str__(self) -> str:
        return f"{times(self.ratio)} ({self.interval})"


def speed_up(new: Timing, old: Timing, despite: str = "") -> SpeedUp:
    return mean_speed_up([(new, old)], despite)


def why_apart(first: Timing, second: Timing) -> str:
    """Empty if each round of one was measured in the same run as that round of the other."""
    if len(first.machines | second.machines) > 1:
        return DIFFERENT_MACHINES
    return DIFFERENT_RUNS if first.runs != second.runs else ""


def mean_speed_up(pairs: Iterable[tuple[Timing, Timing]], despite: str = "") -> SpeedUp:
    """The geometric mean over (new, old). Its interval is for these very cases, not for other graphs.

    `despite` is a difference that is the very thing to be judged: DIFFERENT_RUNS or DIFFERENT_RESOURCES.
    """
    pairs = list(pairs)
    ratio = statistics.geometric_mean(old.seconds / new.seconds for new, old in pairs)
    apart = {why_apart(*pair) for pair in pairs} - {""}
    mark = APART_MARK if apart else ""
    if any(len(side.rounds) < FEWEST_ROUNDS for pair in pairs for side in pair):
        return SpeedUp(ratio, mark, TOO_FEW_ROUNDS)
    # The rounds do not show how far a machine drifts between runs, so there is no interval either.
    if reasons := apart - {despite}:
        return SpeedUp(ratio, mark, min(reasons))
    took_turns = not (apart or any(new.is_queued for new, _ in pairs))
    error = math.hypot(*(_half_width(*pair) for pair in pairs)) / len(pairs)
    factor = math.exp(error) * (IN_TURNS if took_turns else APART)
    found = SpeedUp(ratio, mark, "", ratio / factor, ratio * factor)
    if despite != DIFFERENT_RESOURCES and any(new.resources != old.resources for new, old in pairs):
        return found._replace(why_undecided=DIFFERENT_RESOURCES)
    if found.verdict != UNDECIDED and not all((new if ratio > 1 else old).is_checked for new, old in pairs):
        return found._replace(why_undecided="unchecked answer")
    return found


def against_published(pairs: Iterable[tuple[Timing, float]]) -> SpeedUp:
    """The interval shows our own noise alone. The machines differ, so there is no verdict."""
    steady = [(ours, replace(ours, rounds=(seconds,) * FEWEST_ROUNDS)) for ours, seconds in pairs]
    found = mean_speed_up(steady)
    return found._replace(why_undecided=found.why_undecided or DIFFERENT_MACHINES)


def _half_width(first: Timing, second: Timing) -> float:
    """Of Welch's 95% interval for the difference of the mean logarithms."""
    sides = [[math.log(seconds) for seconds in side.rounds] for side in (first, second)]
    variances = [statistics.variance(logs) / len(logs) for logs in sides]
    if not (variance := sum(variances)):
        return 0.0
    freedom = 1 / sum(
        (own / variance) ** 2 / (len(logs) - 1) for own, logs in zip(variances, sides, strict=True)
    )
    return float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
