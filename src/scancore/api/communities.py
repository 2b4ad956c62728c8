"""The result of `scancore.communities`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scancore.analysis.group_figures import figures_of, participation, weighted_modularity
from scancore.api.checks import require_whole
from scancore.api.grouping import Grouping
from scancore.api.result import Batch, data_frame, result_class
from scancore.scan.measures import quality_of
from scancore.support.caching import cached_property
from scancore.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from scancore.analysis.communities import Hierarchy

MEMBER, HUB, OUTLIER = range(3)

_NAMED = 5  # members of each community, in the summary


@result_class
class Communities(Grouping):
    """Each vertex's community, which is named after its smallest id. `roles` and `labels` go with `ids`."""

    GROUP = "community"
    ROLES = ("member", "hub", "outlier")

    labels: np.ndarray  # the position in `ids` of the community's id, or -1
    hierarchy: "Hierarchy"
    kernel: str

    @cached_property
    def roles(self) -> np.ndarray:
        """An index into ROLES."""
        return np.select([self.labels >= 0, self.participation > 0], [MEMBER, HUB], OUTLIER).astype(np.uint8)

    @cached_property
    def participation(self) -> np.ndarray:
        """For each of `ids`: 0 if all its edges go to one community, and near 1 if they spread over many."""
        return participation(self.graph, self.labels, self.hierarchy.threads)

    @cached_property
    def modularity(self) -> float:
        """Of the graph without its weights."""
        return quality_of(self.graph, self.labels, self.hierarchy.threads).modularity

    @cached_property
    def weighted_modularity(self) -> float:
        return weighted_modularity(self.graph, self.labels)

    @cached_property
    def levels(self) -> list["Communities"]:
        """From the coarsest to the finest, each nested in the one before. They are found on first use."""
        found = [replace(self, labels=labels) for labels in self.hierarchy.levels]
        by_count = {level.communities: level for level in [*found, self]}
        return [by_count[count] for count in sorted(by_count)]

    @property
    def level(self) -> int:
        """The place of this result in `levels`."""
        return self.levels.index(self)

    @property
    def communities(self) -> int:
        return int(np.count_nonzero(self.labels == np.arange(self.vertices)))

    @property
    def members(self) -> int:
        return self.with_role("member")

    def figures(self) -> dict[str, Any]:
        weighted = "" if self.graph.weights is None else "weighted_modularity"
        names = f"vertices edges communities members hubs outliers modularity {weighted} kernel seconds"
        return {name: getattr(self, name) for name in names.split()}

    def memberships(self) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(self.vertices, dtype=np.int32), self.labels

    def batches(self, roles: bool = False, levels: bool = False) -> Iterator[Batch]:
        """The columns vertex and community, and if asked for, role, and level_0 and so on."""
        batch = {"vertex": self.ids, "community": self.group_ids(self.labels)}
        if roles:
            batch["role"] = np.array(self.ROLES, object)[self.roles]
        yield batch | self._level_columns(levels)

    def to_pandas(self, roles: bool = False, levels: bool = False) -> "pd.DataFrame":
        """The table, with a column of roles and one for each level if asked for."""
        return data_frame(self.batches(roles, levels))

    def write(self, path: str | Path, roles: bool = False, levels: bool = False) -> None:
        """Write that table as TSV, CSV or Parquet, or the graph with its communities as GraphML or GML."""
        self.write_rows_or_graph(self.batches(roles, levels), path, self._level_columns(levels))

    def summary(self) -> "pd.DataFrame":
        """A row for each community, the largest first. Its `name` is its best-connected member."""
        return data_frame([self.summary_batch()])

    def summary_batch(self) -> Batch:
        figures = figures_of(self.graph, self.labels, _NAMED)
        names = ["; ".join(map(str, self.ids[best[best >= 0]].tolist())) for best in figures.best_connected]
        weighted = (
            {} if self.graph.weights is None else {"weighted_conductance": figures.weighted_conductances}
        )
        return {
            "name": self.ids[figures.best_connected[:, 0]],
            "community": self.ids[figures.groups],
            "size": figures.sizes,
            "edges_inside": figures.edges_inside,
            "conductance": figures.conductances,
            **weighted,
            "best_connected": np.array(names, object),
        }

    def names(self, most: int) -> list:
        """The best-connected member of each of the largest, by which summaries and pictures call it."""
        sizes = np.bincount(self.labels[self.labels >= 0])
        is_wanted = np.isin(self.labels, np.argsort(-sizes, kind="stable")[:most])
        figures = figures_of(self.graph, np.where(is_wanted, self.labels, -1), 1)
        return self.ids[figures.best_connected[:, 0]].tolist()

    def at_level(self, level: int) -> "Communities":
        """As `levels[level]`, with a message that lists them if there is no such level."""
        if level >= len(self.levels):
            counts = ", ".join(f"{one.communities:,}" for one in self.levels)
            raise InputError(
                f"there is no level {level}: levels 0 to {len(self.levels) - 1} have {counts} communities"
            )
        return self.levels[level]

    def _hubs_in_order(self) -> np.ndarray:
        """All that bridge communities, be they members or not. Among equals, more edges come first."""
        hubs = np.flatnonzero(self.participation)
        return hubs[np.lexsort((-self.graph.degrees[hubs], -self.participation[hubs]))]

    def _vertex_figures(self) -> Batch:
        return {"participation": self.participation}

    def _level_columns(self, are_wanted: bool) -> Batch:
        levels = self.levels if are_wanted else []
        return {f"level_{place}": self.group_ids(level.labels) for place, level in enumerate(levels)}


def check_scale(groups: Any, level: Any) -> None:
    require_whole("the number of groups", groups, 1)
    require_whole("the level", level, 0)
    if None not in (groups, level):
        raise InputError("give a number of groups or a level, but not both")
