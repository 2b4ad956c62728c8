"""The result of `scancore.cluster`."""

from collections.abc import Iterator
from dataclasses import field
from html import escape
from pathlib import Path

import numpy as np

from scancore.api.grouping import Grouping
from scancore.api.result import Batch, result_class
from scancore.formats.write.table import write_rows
from scancore.kernel.assignment import BORDER, CORE, ROLES, Assignment
from scancore.kernel.details import Details
from scancore.kernel.rule import CoreRule
from scancore.support.caching import cached_property
from scancore.support.errors import InputError

_BATCH_ROWS = 1 << 20


@result_class
class Clustering(Grouping):
    """Each vertex's role and clusters. `roles` and `labels` go with `ids`."""

    GROUP = "cluster"
    ROLES = ROLES
    FIGURES = "vertices edges cores clusters borders hubs outliers kernel eps mu seconds"

    rule: CoreRule
    assignment: Assignment
    kernel: str
    details: Details = field(default_factory=Details)

    @property
    def eps(self) -> float:
        return float(self.rule.eps)

    @property
    def mu(self) -> int:
        return self.rule.mu

    @property
    def clusters(self) -> int:
        return self.assignment.clusters

    @property
    def cores(self) -> int:
        return self.with_role("core")

    @property
    def borders(self) -> int:
        return self.with_role("border")

    @cached_property
    def roles(self) -> np.ndarray:
        """0 for a core, 1 for a border, 2 for a hub and 3 for an outlier."""
        return self.graph.in_id_order(self.assignment.roles)

    @cached_property
    def labels(self) -> np.ndarray:
        """The position in `ids` of the vertex's smallest cluster, or -1 where it is in none."""
        return self.graph.in_id_order(self.assignment.labels)

    @property
    def advice(self) -> str | None:
        """A remark if the result says little."""
        largest = next(iter(self.sizes.values()), 0)
        if not self.edges or (
            largest and (2 * largest <= self.vertices or 5 * largest < 4 * (self.cores + self.borders))
        ):
            return None
        what = (
            f"one giant cluster, with {largest:,} of the {self.vertices:,} vertices"
            if largest
            else "no cluster"
        )
        return f"eps {self.eps:g} and mu {self.mu} give {what}; try `communities`, which needs no parameter"

    def batches(self) -> Iterator[Batch]:
        """The columns vertex, role and cluster, by vertex and then cluster."""
        positions, labels = self.memberships()
        role_names = np.array(ROLES, object)
        for start in range(0, max(len(positions), 1), _BATCH_ROWS):
            vertices, clusters = positions[start : start + _BATCH_ROWS], labels[start : start + _BATCH_ROWS]
            yield {
                "vertex": self.ids[vertices],
                "role": role_names[self.roles[vertices]],
                "cluster": self.group_ids(clusters),
            }

    def write(self, path: str | Path, to: str = "table") -> None:
        """Write a table or an attributed graph, by the suffix, or with to="ppscan" that program's result."""
        check_layout(to)
        if to == "table":
            self.write_rows_or_graph(self.batches(), path)
        else:
            write_rows("c/n vertex_id cluster_id\n", self._ppscan_batches(), self.output(path), " ")

    def _repr_html_(self) -> str:
        return super()._repr_html_() + (f"<p>{escape(self.advice)}.</p>" if self.advice else "")

    def memberships(self) -> tuple[np.ndarray, np.ndarray]:
        shared = self.graph.id_positions()[self.assignment.shared_borders].astype(np.int64)
        order = np.argsort(shared, kind="stable")
        shared, further = shared[order], self.assignment.further_labels[order]
        every_vertex = np.arange(self.vertices, dtype=np.int32)
        return np.insert(every_vertex, shared + 1, shared), np.insert(self.labels, shared + 1, further)

    def _ppscan_batches(self) -> Iterator[Batch]:
        """Cores by vertex, then borders by cluster and vertex."""
        positions, labels = self.memberships()
        cores, borders = (np.flatnonzero(self.roles[positions] == role) for role in (CORE, BORDER))
        for kind, rows in (("c", cores), ("n", borders[np.argsort(labels[borders], kind="stable")])):
            kinds = np.full(len(rows), kind, object)
            yield {"kind": kinds, "vertex": self.ids[positions[rows]], "cluster": self.ids[labels[rows]]}


def check_layout(to: str) -> None:
    if to not in ("table", "ppscan"):
        raise InputError(f"a clustering is written as table or ppscan, not as {to!r}")
