"""What every result has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scancore.api.tables import Batch
from scancore.graph.csr import Graph

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 25


class Result(ABC):
    """A table, and the figures that sum it up."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def batches(self) -> Iterable[Batch]:
        """The table, some rows at a time."""

    def to_pandas(self, *columns: Any, **options: Any) -> "pd.DataFrame":
        """Any arguments are those of `batches`."""
        import pandas as pd

        def as_column(values: np.ndarray) -> object:
            if isinstance(values, np.ma.MaskedArray):
                return pd.arrays.IntegerArray(values.data, np.ma.getmaskarray(values))
            return values

        batches = self.batches(*columns, **options)
        frames = [pd.DataFrame({name: as_column(batch[name]) for name in batch}) for batch in batches]
        return pd.concat(frames, ignore_index=True)

    def write(self, path: str | Path, *columns: Any, **options: Any) -> None:
        """Write TSV, CSV or Parquet, by the suffix. Further arguments are those of `batches`."""
        from scancore.formats.table import write_table

        write_table(self.batches(*columns, **options), path)

    def _repr_html_(self) -> str:
        """For a notebook: the figures, and the first rows."""
        figures = [
            f"{name} {value}"
            for name, value in self.figures().items()
            if isinstance(value, int | float | str)
        ]
        first = next(iter(self.batches()))
        cells = zip(*(column[:_SHOWN_ROWS].tolist() for column in first.values()), strict=True)
        rows = [_row("th", first), *(_row("td", row) for row in cells)]
        caption = escape(f"{type(self).__name__}: {', '.join(figures)}. to_pandas() has all the rows.")
        return f"<table><caption>{caption}</caption>{''.join(rows)}</table>"


def _row(tag: str, cells: Iterable[Any]) -> str:
    shown = (
        "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in shown)}</tr>"


@dataclass(frozen=True, eq=False, repr=False)
class GraphResult(Result):
    """A result that keeps its graph."""

    graph: Graph

    @property
    def vertices(self) -> int:
        return self.graph.vertices

    @property
    def edges(self) -> int:
        return self.graph.edges

    @property
    def ids(self) -> np.ndarray:
        return self.graph.ids


@dataclass(frozen=True, eq=False, repr=False)
class EdgeResult(GraphResult):
    """A result with a row for each edge."""

    @property
    def u(self) -> np.ndarray:
        return self._columns["u"]

    @property
    def v(self) -> np.ndarray:
        return self._columns["v"]

    @cached_property
    def _columns(self) -> Batch:
        parts = list(self.batches())
        return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
