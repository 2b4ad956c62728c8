"""A time with its spread, and the one rule for when a difference counts."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

MARGIN = 1.05
RULE = (
    "Times are medians. One time beats another only if its slowest repeat is 5% ahead of the other's "
    "fastest; a time without repeats beats nothing."
)


@dataclass(frozen=True)
class Timing:
    median: float
    low: float
    high: float
    repeats: int

    @classmethod
    def of(cls, samples: Sequence[float]) -> "Timing":
        return cls(statistics.median(samples), min(samples), max(samples), len(samples))

    def beats(self, other: "Timing") -> bool:
        return min(self.repeats, other.repeats) > 1 and self.high * MARGIN < other.low


def direction(first: Timing, second: Timing) -> int:
    """1 if the first is faster, -1 if the second is, 0 within the noise."""
    return first.beats(second) - second.beats(first)


def published_direction(first: float, second: float) -> int:
    """`direction` for published times, which come without a spread."""
    return (first * MARGIN < second) - (second * MARGIN < first)
