"""The result of `scancore.cluster`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from scancore.api.membership import membership
from scancore.api.result import GraphResult
from scancore.api.tables import Batch, in_id_order
from scancore.kernel.assignment import BORDER, CORE, HUB, NO_CLUSTER, OUTLIER, ROLES, Assignment
from scancore.kernel.details import Details
from scancore.kernel.rule import CoreRule
from scancore.support.errors import InputError

_BATCH_ROWS = 1 << 20


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(GraphResult):
    """Each vertex's role and clusters. `roles` and `labels` go with `ids`."""

    rule: CoreRule
    assignment: Assignment
    kernel: str
    seconds: dict[str, float]
    details: Details = field(default_factory=Details)

    @property
    def clusters(self) -> int:
        return self.assignment.clusters

    @property
    def cores(self) -> int:
        return self._with_role(CORE)

    @property
    def borders(self) -> int:
        return self._with_role(BORDER)

    @property
    def hubs(self) -> int:
        return self._with_role(HUB)

    @property
    def outliers(self) -> int:
        return self._with_role(OUTLIER)

    @cached_property
    def roles(self) -> np.ndarray:
        """0 for a core, 1 for a border, 2 for a hub and 3 for an outlier."""
        return in_id_order(self.graph, self.assignment.roles)

    @cached_property
    def labels(self) -> np.ndarray:
        """The position in `ids` of the vertex's smallest cluster, or -1 where it is in none."""
        return in_id_order(self.graph, self.assignment.labels)

    def membership(self, graph: Any) -> list[int]:
        """A label from 0 up for each vertex, in the order of your own NetworkX, igraph or NetworKit graph.

        A border has that of its smallest cluster, and a vertex in no cluster has one of its own.
        """
        return membership(self.ids, self.labels, graph)

    def figures(self) -> dict[str, Any]:
        names = ("vertices", "edges", "cores", "clusters", "borders", "hubs", "outliers", "kernel")
        setting = {"eps": float(self.rule.eps), "mu": self.rule.mu}
        return {name: getattr(self, name) for name in names} | setting | {"seconds": self.seconds}

    def batches(self) -> Iterator[Batch]:
        """The columns vertex, role and cluster, by vertex and then cluster."""
        positions, labels = self._memberships()
        role_names = np.array(ROLES, object)
        for start in range(0, max(len(positions), 1), _BATCH_ROWS):
            vertices, clusters = positions[start : start + _BATCH_ROWS], labels[start : start + _BATCH_ROWS]
            yield {
                "vertex": self.ids[vertices],
                "role": role_names[self.roles[vertices]],
                "cluster": self._cluster_ids(clusters),
            }

    def write(self, path: str | Path, to: str = "table") -> None:
        """Write a table, as TSV, CSV or Parquet by the suffix, or with to="ppscan" that program's result."""
        from scancore.formats.table import write_rows

        if check_layout(to) == "table":
            super().write(path)
        else:
            write_rows("c/n vertex_id cluster_id\n", self._ppscan_batches(), path, " ")

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self.figures().items() if name != "seconds")
        return f"Clustering({', '.join(shown)})"

    def _with_role(self, role: int) -> int:
        return int(np.count_nonzero(self.assignment.roles == role))

    def _memberships(self) -> tuple[np.ndarray, np.ndarray]:
        """A position in `ids` and a label for each row of the table."""
        shared = self.graph.id_positions()[self.assignment.shared_borders].astype(np.int64)
        order = np.argsort(shared, kind="stable")
        shared, further = shared[order], self.assignment.further_labels[order]
        every_vertex = np.arange(self.vertices, dtype=np.int32)
        return np.insert(every_vertex, shared + 1, shared), np.insert(self.labels, shared + 1, further)

    def _cluster_ids(self, labels: np.ndarray) -> np.ndarray:
        if self.ids.dtype == object:
            return np.where(labels == NO_CLUSTER, np.array(None), self.ids[labels])
        return np.ma.MaskedArray(self.ids[labels], labels == NO_CLUSTER)

    def _ppscan_batches(self) -> Iterator[Batch]:
        """Cores by vertex, then borders by cluster and vertex."""
        positions, labels = self._memberships()
        cores, borders = (np.flatnonzero(self.roles[positions] == role) for role in (CORE, BORDER))
        for kind, rows in (("c", cores), ("n", borders[np.argsort(labels[borders], kind="stable")])):
            kinds = np.full(len(rows), kind, object)
            yield {"kind": kinds, "vertex": self.ids[positions[rows]], "cluster": self.ids[labels[rows]]}


def check_layout(to: str) -> str:
    if to not in ("table", "ppscan"):
        raise InputError(f"a clustering is written as table or ppscan, not as {to!r}")
    return to
