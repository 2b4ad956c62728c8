"""What every result has in common: a table whose rows follow the input's ids, and a few figures."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

import numpy as np

from scancore.formats.folders import refuse_as_output
from scancore.formats.write.table import write_table
from scancore.graph.csr import Graph
from scancore.support.caching import cached_property
from scancore.support.parallel import Rows, row_ranges

if TYPE_CHECKING:
    import pandas as pd

Batch = dict[str, np.ndarray]
Class = TypeVar("Class")
_SHOWN_ROWS = 25


@dataclass_transform(frozen_default=True, eq_default=False)
def result_class(cls: type[Class]) -> type[Class]:
    """A frozen dataclass that neither compares nor prints its fields, which are large arrays."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges of these starts and lengths, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)


def edge_slots(graph: Graph, rows: Rows | None = None) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each edge once, by its smaller and then its larger id: batches of both ends' positions in `ids`,
    and of the entries of `neighbours` that they come from.

    With `rows`, the batches are cut alike, but keep only the edges whose smaller end is among them.
    """
    share, degrees = graph.share(rows), graph.degrees
    offsets = np.concatenate([[0], np.cumsum(graph.in_id_order(degrees))])
    degrees[: share.first] = degrees[share.last :] = 0
    starts, degrees = graph.in_id_order(graph.offsets[:-1]), graph.in_id_order(degrees)
    for first, last in row_ranges(offsets, 1) or [(0, 0)]:
        lengths = degrees[first:last]
        smaller = np.repeat(np.arange(first, last, dtype=np.uint32), lengths)
        if graph.id_index is None:
            start = max(offsets[first], share.base)
            larger = graph.entries(start, start + len(smaller))
            kept = np.flatnonzero(smaller < larger)
            yield smaller[kept], larger[kept], kept + start
            continue
        slots = spans(starts[first:last], lengths)
        larger = graph.id_index[share.neighbours[slots - share.base]]
        kept = np.flatnonzero(smaller < larger)
        kept = kept[np.argsort(smaller[kept].astype(np.int64) << 32 | larger[kept])]
        yield smaller[kept], larger[kept], slots[kept]


class Result(ABC):
    """A table, and the figures that sum it up."""

    FIGURES: ClassVar[str]  # the names of its attributes that sum it up

    @property
    @abstractmethod
    def inputs(self) -> tuple[Path, ...]:
        """The files that it comes from."""

    def figures(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {name: getattr(self, name) for name in self.FIGURES.split()}

    @abstractmethod
    def batches(self) -> Iterable[Batch]:
        """The table, some rows at a time."""

    def _column(self, name: str, *options: Any) -> np.ndarray:
        return np.concatenate([batch[name] for batch in self.batches(*options)])

    def to_pandas(self) -> "pd.DataFrame":
        """The table."""
        return data_frame(self.batches())

    def write(self, path: str | Path) -> None:
        """Write the table as TSV, CSV or Parquet, by the suffix."""
        self.write_rows(self.batches(), path)

    def write_rows(self, batches: Iterable[Batch], path: str | Path) -> None:
        """Write any table that comes from this result."""
        write_table(batches, self.output(path))

    def output(self, path: Any) -> Any:
        """The path, unless writing it would replace an input."""
        if path is not None:
            refuse_as_output(path, self.inputs)
        return path

    def __repr__(self) -> str:
        shown = (
            f"{name}={value!r}"
            for name, value in self.figures().items()
            if isinstance(value, int | float | str)
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    def _repr_html_(self) -> str:
        """For a notebook: the figures, and the first rows."""
        first = next(iter(self.batches()))
        shown = data_frame([{name: column[:_SHOWN_ROWS] for name, column in first.items()}])
        return f"<p>{escape(repr(self))}. to_pandas() has all the rows.</p>{shown.to_html(index=False)}"


def data_frame(batches: Iterable[Batch]) -> "pd.DataFrame":
    import pandas as pd

    def as_column(values: np.ndarray) -> object:
        if isinstance(values, np.ma.MaskedArray):
            return pd.arrays.IntegerArray(values.data, np.ma.getmaskarray(values))
        return values

    frames = [pd.DataFrame({name: as_column(batch[name]) for name in batch}) for batch in batches]
    return pd.concat(frames, ignore_index=True)


@result_class
class GraphResult(Result):
    """A result that keeps its graph."""

    graph: Graph
    seconds: dict[str, float]  # by phase

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.graph.inputs

    @property
    def vertices(self) -> int:
        return self.graph.vertices

    @property
    def edges(self) -> int:
        return self.graph.edges

    @property
    def ids(self) -> np.ndarray:
        return self.graph.ids

    @property
    def _degrees(self) -> np.ndarray:
        """For each of `ids`."""
        return self.graph.in_id_order(self.graph.degrees)


@result_class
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
