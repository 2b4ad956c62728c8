"""What every result has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scancore.api.tables import Batch
from scancore.graph.csr import Graph

if TYPE_CHECKING:
    import pandas as pd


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
