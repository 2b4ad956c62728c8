"""The values on the arcs of one input: what was asked of them, and what the reader met."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from scancore.formats.kinds import excerpt, weight_of
from scancore.support.errors import InputError

REPEATS = {"sum": np.add, "max": np.maximum, "count": np.add}


class ValuesNeededError(Exception):
    """A table whose values were skipped has turned out to be a matrix."""


@dataclass
class Values:
    least: float | None = None  # --min-weight
    column: str | None = None  # --weight: a column, or the attribute of an edge
    ignored: bool = False  # --no-weights, or --repeated count, which makes its own
    wanted: bool = False  # whether the graph is to keep its weights
    repeated: str = "sum"

    can_wait: bool = False  # whether the input can be read again, should its values turn out to matter
    are_skipped: bool = False
    place: str = ""  # where the reader found values
    are_weights: bool = True  # distances and flags are not, though they make a matrix
    question: str = ""  # asked if the values matter, where several columns may hold them
    unreadable: str = ""  # the first value that is no number
    lacking: str = ""  # the first arc without a value
    voids: int = 0  # zeros, and values that are missing or infinite
    low: float = math.inf  # of the others
    high: float = -math.inf
    seen: int = 0

    @property
    def filters(self) -> bool:
        return self.least is not None

    @property
    def are_loaded(self) -> bool:
        """Whether they are needed exactly. If not, it only matters which are void."""
        return not self.ignored and (self.filters or (self.wanted and self.are_weights))

    def take(self, cells: Any, place: str = "", lines: np.ndarray | None = None) -> np.ndarray | None:
        """What must be held of the next arcs' values, which are numbers, their text or None."""
        if self.ignored or cells is None:
            return None
        self.place = self.place or place
        numbers = self._numbers(cells, lines)
        if not self.lacking and (missing := np.flatnonzero(np.isnan(numbers))).size:
            self.lacking = f"{self._where(missing[0], lines)} has no weight in {self.place}"
        self.seen += len(numbers)
        counts = is_entry(numbers)
        self.voids += len(counts) - int(np.count_nonzero(counts))
        self.low = float(numbers.min(where=counts, initial=np.inf).clip(max=self.low))
        self.high = float(numbers.max(where=counts, initial=-np.inf).clip(min=self.high))
        if self.are_loaded:
            return numbers
        return None if counts.all() else counts

    def require_numbers(self) -> None:
        if self.question or self.unreadable:
            raise InputError(self.question or f"{self.unreadable}; --weight picks another")

    def weights_of(self, cells: Any, lines: np.ndarray | None) -> np.ndarray:
        """A cell that is no number becomes NaN, and the first of those is noted."""
        numbers = list(map(weight_of, cells))
        if None in numbers and not self.unreadable:
            index = numbers.index(None)
            cause = f"{excerpt(str(cells[index]))} in {self.place} is no number"
            self.unreadable = f"{self._where(index, lines)}: {cause}"
        return np.array(numbers, float)

    def _numbers(self, cells: Any, lines: np.ndarray | None) -> np.ndarray:
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biufc":
            cells = np.abs(cells) if cells.dtype.kind == "c" else cells
            return cells.astype(np.float32 if cells.dtype.char in "ef" else np.float64, copy=False)
        with suppress(TypeError, ValueError, OverflowError):
            if (array := np.array(cells, float)).ndim == 1:
                return array
        return self.weights_of(cells, lines)

    def _where(self, index: int, lines: np.ndarray | None) -> str:
        return f"edge {self.seen + index + 1}" if lines is None else f"line {lines[index]}"


def is_entry(values: np.ndarray) -> np.ndarray:
    """Which values of a matrix are edges."""
    return np.isfinite(values) & (values != 0)
