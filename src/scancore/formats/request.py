"""What the caller of a reader asked for, and the weights that the reader met, for --min-weight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from scancore.formats.compression import Allowance
from scancore.graph.csr import Graph
from scancore.support.errors import InputError


@dataclass
class Weights:
    """One for each reading."""

    least: float | None = None
    column: str | None = None  # or the attribute of an edge
    place: str = ""  # where the reader found weights
    seen: int = 0
    kept: int = 0

    @classmethod
    def asked(cls, least: Any, column: str | int | None) -> "Weights":
        if least is None and column is not None:
            raise InputError("--weight only says where --min-weight looks, so it needs that too")
        if least is not None and not (isinstance(least, Real) and not math.isnan(least)):
            raise InputError(f"--min-weight must be a number, not {least!r}")
        return cls(None if least is None else float(least), None if column is None else str(column))

    @property
    def filters(self) -> bool:
        return self.least is not None

    def keep(self, values: Any, place: str) -> np.ndarray | slice:
        """An index of the edges that stay. `values` are numbers, their text, or None."""
        if self.least is None:
            is_weighted = (
                (values != 1).any() if isinstance(values, np.ndarray) else any(v is not None for v in values)
            )
            self.place = self.place or place * bool(is_weighted)
            return slice(None)
        try:
            numbers = np.asarray(values, getattr(values, "dtype", None) if _is_float_array(values) else float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{place} must hold numbers for --min-weight: {error}") from None
        if (lacking := np.flatnonzero(np.isnan(numbers))).size:
            raise InputError(
                f"edge {self.seen + lacking[0] + 1} has no weight in {place}, which --min-weight needs"
            )
        stays = numbers >= self.least  # in the array's own precision, so that a 32-bit 0.7 is at least 0.7
        self.place, self.seen, self.kept = place, self.seen + len(stays), self.kept + int(stays.sum())
        return stays

    def report(self, graph: Graph) -> Graph:
        if self.filters and not self.place and graph.edges:
            raise InputError("there are no weights for --min-weight")
        if self.filters:
            remark = f"kept the {self.kept:,} of {self.seen:,} edges whose weight in {self.place}"
            remark += f" is at least {self.least:g}"
        else:
            remark = f"the weights in {self.place} are ignored, as every edge counts alike"
        if self.place:
            graph.notes["remarks"] = [*graph.notes.get("remarks", []), remark]
        return graph


def _is_float_array(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind == "f"


@dataclass(frozen=True)
class Request:
    """None means: judge from the file."""

    threads: int
    forward_arcs_only: bool = False
    format: str | None = None
    columns: tuple[str, str] | None = None
    header: bool | None = None
    member: str | None = None  # a file of an archive, a sheet, or an array
    separator: str | None = None
    names: bool = False  # every end is a name, even 7
    partition_keys: tuple[str, ...] = ()  # columns that a folder of parts keeps in its subfolders' names
    allowance: Allowance = field(default_factory=Allowance)
    weights: Weights = field(default_factory=Weights)


def column_pair(columns: str | Sequence | None) -> tuple[str, str] | None:
    if columns is None:
        return None
    names = [str(name).strip() for name in (columns.split(",") if isinstance(columns, str) else columns)]
    if len(names) != 2 or not all(names):
        raise InputError(f"--columns takes two names or numbers, such as from,to or 2,3, not {columns!r}")
    return names[0], names[1]
