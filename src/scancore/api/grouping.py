"""What SCAN's clusters and the communities have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from scancore.api.interop import is_matrix, row_labels, vertex_labels
from scancore.api.result import Batch, GraphResult, result_class, spans
from scancore.api.vertex_lookup import VertexLookup
from scancore.formats.registry import MARKUP, check_table_name, format_promised_by
from scancore.kernel.assignment import NO_CLUSTER
from scancore.support.caching import cached_property
from scancore.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HUBS_AT_ONCE = 1 << 14


@result_class
class Grouping(GraphResult):
    GROUP: ClassVar[str]  # what a group is called
    ROLES: ClassVar[tuple[str, ...]]

    if TYPE_CHECKING:

        @property
        def roles(self) -> np.ndarray: ...

        @property
        def labels(self) -> np.ndarray: ...

    @abstractmethod
    def memberships(self) -> tuple[np.ndarray, np.ndarray]:
        """A position in `ids` and a label for each row of the table, by position."""

    def with_role(self, role: str) -> int:
        return int(np.count_nonzero(self.roles == self.ROLES.index(role)))

    @property
    def hubs(self) -> int:
        return self.with_role("hub")

    @property
    def outliers(self) -> int:
        return self.with_role("outlier")

    @cached_property
    def sizes(self) -> dict[Any, int]:
        """The vertices in each group, by its id, the largest first."""
        labels = self.memberships()[1]
        sizes = np.bincount(labels[labels != NO_CLUSTER])
        groups = np.flatnonzero(sizes)
        groups = groups[np.argsort(-sizes[groups], kind="stable")]
        return dict(zip(self.ids[groups].tolist(), sizes[groups].tolist(), strict=True))

    @cached_property
    def hub_links(self) -> dict[Any, list]:
        """For each hub, the groups that it joins."""
        return self.first_hub_links(None)

    def first_hub_links(self, most: int | None) -> dict[Any, list]:
        links: dict[Any, list] = {}
        for batch in self.hub_batches(most):
            for hub, group in zip(batch["hub"].tolist(), batch[self.GROUP].tolist(), strict=True):
                links.setdefault(hub, []).append(group)
        return links

    def hub_batches(self, most: int | None = None) -> Iterator[Batch]:
        """A row for each hub, or for the first `most`, and each group among its neighbours."""
        hubs, graph = self._hubs_in_order()[:most], self.graph
        positions, labels = self.memberships()
        starts, degrees = graph.in_id_order(graph.offsets[:-1]), self._degrees
        for part in np.split(hubs, range(_HUBS_AT_ONCE, len(hubs), _HUBS_AT_ONCE)):
            around = graph.id_positions()[graph.neighbours[spans(starts[part], degrees[part])]].astype(
                np.int32
            )
            first = np.searchsorted(positions, around)
            counts = np.searchsorted(positions, around, "right") - first
            owners, groups = (
                np.repeat(np.repeat(np.arange(len(part)), degrees[part]), counts),
                labels[spans(first, counts)],
            )
            keys = np.unique((owners << 32 | groups)[groups != NO_CLUSTER])
            rows = part[keys >> 32]
            batch = {"hub": self.ids[rows], self.GROUP: self.ids[keys & 0xFFFFFFFF]}
            yield batch | {name: column[rows] for name, column in self._vertex_figures().items()}

    def write_hubs(self, path: str | Path) -> None:
        self.write_rows(self.hub_batches(), path)

    def _hubs_in_order(self) -> np.ndarray:
        return np.flatnonzero(self.roles == self.ROLES.index("hub"))

    def _vertex_figures(self) -> Batch:
        """Further columns, which go with `ids`, for the table of hubs and for a graph."""
        return {}

    def to_sets(self) -> list[set]:
        """The ids of each group's vertices, in the order of `sizes`."""
        positions, labels = self.memberships()
        sets: dict[Any, set] = {group: set() for group in self.sizes}
        positions, labels = positions[labels != NO_CLUSTER], labels[labels != NO_CLUSTER]
        for vertex, group in zip(self.ids[positions].tolist(), self.ids[labels].tolist(), strict=True):
            sets[group].add(vertex)
        return list(sets.values())

    def membership(self, graph: Any) -> list[int]:
        """A label from 0 up for each vertex of your own matrix, or NetworkX, igraph or NetworKit graph.

        A vertex in several groups has the label of the smallest id, and one in none has a label of its own.
        """
        vertices = row_labels(graph, self.ids) if is_matrix(graph) else vertex_labels(graph)
        positions = VertexLookup(self.ids)(vertices)
        if -1 in positions:
            raise InputError(
                f"the vertex {vertices[positions.argmin()]!r} is not in the graph that was clustered"
            )
        own = self.labels[positions].astype(np.int64)
        own[own < 0] = self.vertices + np.arange(np.count_nonzero(own < 0))
        return np.unique(own, return_inverse=True)[1].tolist()

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Draw a small graph, or else its largest groups and their links. `path` is a PNG, PDF or SVG."""
        from scancore.api.group_drawing import draw_groups
        from scancore.api.plots import finished

        return finished(lambda: draw_groups(self), self.output(path))

    def write_rows_or_graph(
        self, batches: Iterable[Batch], path: str | Path, further: Batch | None = None
    ) -> None:
        """The rows as a table, or the graph with its groups and `further` columns as GraphML or GML."""
        if (to := format_promised_by(self.output(path))) not in MARKUP:
            check_table_name(path, MARKUP)
            return self.write_rows(batches, path)
        from scancore.formats.write.markup import write_markup

        positions, labels = self.memberships()
        attributes: list[dict[str, Any]] = [{"role": self.ROLES[role]} for role in self.roles.tolist()]
        is_member = labels != NO_CLUSTER
        for position, group in zip(
            positions[is_member].tolist(), self.ids[labels[is_member]].tolist(), strict=True
        ):
            own = attributes[position]
            if self.GROUP in own:
                own["also_in"] = f"{own['also_in']}; {group}" if "also_in" in own else str(group)
            own.setdefault(self.GROUP, str(group))
        for name, column in ((further or {}) | self._vertex_figures()).items():
            for own, value in zip(attributes, column.tolist(), strict=True):
                if value is not None:
                    own[name] = value if column.dtype == float else str(value)  # a group's id is text
        return write_markup(self.graph, path, str(to), attributes)

    def group_ids(self, labels: np.ndarray) -> np.ndarray:
        """A table's column, which is empty for NO_CLUSTER."""
        if self.ids.dtype == object:
            return np.where(labels == NO_CLUSTER, np.array(None), self.ids[labels])
        return np.ma.MaskedArray(self.ids[labels], labels == NO_CLUSTER)
