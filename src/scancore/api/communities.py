"""The result of `scancore.communities`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scancore.api.grouping import Grouping
from scancore.api.result import Batch, data_frame
from scancore.graph.csr import Graph
from scancore.graph.reorder import by_ids
from scancore.kernel.assignment import NO_CLUSTER
from scancore.scan.measures import quality_of

if TYPE_CHECKING:
    import pandas as pd

MEMBER, HUB, OUTLIER = range(3)


@dataclass(frozen=True, eq=False, repr=False)
class Communities(Grouping):
    """Each vertex's community, which is named after its smallest id. `roles` and `labels` go with `ids`."""

    GROUP = "community"
    ROLES = ("member", "hub", "outlier")

    labels: np.ndarray  # the position in `ids` of the community's id, or -1
    roles: np.ndarray  # an index into ROLES
    modularity: float
    kernel: str
    seconds: dict[str, float]

    @property
    def communities(self) -> int:
        return int(np.count_nonzero(self.labels == np.arange(self.vertices)))

    @property
    def members(self) -> int:
        return int(np.count_nonzero(self.roles == MEMBER))

    @property
    def hubs(self) -> int:
        return int(np.count_nonzero(self.roles == HUB))

    @property
    def outliers(self) -> int:
        return int(np.count_nonzero(self.roles == OUTLIER))

    def figures(self) -> dict[str, Any]:
        names = "vertices edges communities members hubs outliers modularity kernel seconds"
        return {name: getattr(self, name) for name in names.split()}

    def memberships(self) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(self.vertices, dtype=np.int32), self.labels

    def batches(self, roles: bool = False) -> Iterator[Batch]:
        """The columns vertex and community, and if asked for, role."""
        batch = {"vertex": self.ids, "community": self.group_ids(self.labels)}
        yield batch | {"role": np.array(self.ROLES, object)[self.roles]} if roles else batch

    def to_pandas(self, roles: bool = False) -> "pd.DataFrame":
        """The table, with a column of roles if asked for."""
        return data_frame(self.batches(roles))

    def write(self, path: str | Path, roles: bool = False) -> None:
        """Write that table as TSV, CSV or Parquet, or the graph with its communities as GraphML or GML."""
        self.write_rows_or_graph(self.batches(roles), path)

    def __repr__(self) -> str:
        return f"Communities(communities={self.communities}, hubs={self.hubs}, outliers={self.outliers})"


def communities_of(graph: Graph, counts: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The labels, the roles and the modularity."""
    from scancore.analysis.communities import communities  # it loads scipy

    graph, counts = by_ids(graph, counts)
    labels, is_hub = communities(graph, counts, threads)
    roles = np.select([labels != NO_CLUSTER, is_hub], [MEMBER, HUB], OUTLIER).astype(np.uint8)
    return labels, roles, quality_of(graph, labels, threads).modularity
