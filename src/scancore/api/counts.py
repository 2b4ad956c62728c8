"""The result of `scancore.count`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scancore.analysis.strengths import refuse_full_matrix, require_strengths
from scancore.api.clustering import Clustering
from scancore.api.communities import Communities, check_scale
from scancore.api.reading import in_pythons_terms
from scancore.api.result import Batch, EdgeResult, data_frame, edge_slots, write_batches
from scancore.api.sweep import DEFAULT_EPS, DEFAULT_MU, Grid, Sweep, parse_grid, sweep_counts
from scancore.api.truss import Truss
from scancore.graph import store
from scancore.graph.reorder import by_ids
from scancore.kernel.contract import timed
from scancore.kernel.details import Details
from scancore.kernel.rule import CoreRule, Eps
from scancore.scan.from_counts import cluster_from_counts
from scancore.scan.measures import vertex_triangles
from scancore.support.caching import cached_property
from scancore.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Edges = tuple[np.ndarray, np.ndarray, np.ndarray]  # both ends' positions in `ids`, and the counts
SCORES = {
    "similarity": lambda common, degree_u, degree_v: (common + 2) / np.sqrt((degree_u + 1) * (degree_v + 1)),
    "jaccard": lambda common, degree_u, degree_v: common / (degree_u + degree_v - common),
}


@dataclass(frozen=True, eq=False, repr=False)
class Counts(EdgeResult):
    """Common neighbours of every edge. `u`, `v`, `common` and the scores have an element for each edge."""

    FIGURES = "vertices edges triangles kernel passes seconds"

    entry_counts: np.ndarray  # int32, aligned with graph.neighbours
    kernel: str
    passes: int
    threads: int
    seconds: dict[str, float]
    details: Details = field(default_factory=Details)

    def __getattribute__(self, name: str) -> Any:
        if name == "entry_counts":
            _ = self.graph.offsets  # they may lie in its file, and this fails if that has been overwritten
        return super().__getattribute__(name)

    @cached_property
    def triangles(self) -> int:
        return int(self.entry_counts.sum(dtype=np.int64)) // 6

    @property
    def common(self) -> np.ndarray:
        return self._columns["common"]

    @cached_property
    def similarity(self) -> np.ndarray:
        return self._column("similarity", ["similarity"])

    @cached_property
    def jaccard(self) -> np.ndarray:
        return self._column("jaccard", ["jaccard"])

    @cached_property
    def vertex_triangles(self) -> np.ndarray:
        """The triangles at each of `ids`."""
        return self.graph.in_id_order(vertex_triangles(self.graph, self.entry_counts, self.threads))

    @cached_property
    def local_clustering(self) -> np.ndarray:
        """For each of `ids`, the share of its pairs of neighbours that are edges, or 0."""
        return self.vertex_triangles / np.maximum(self._neighbour_pairs, 1)

    @property
    def average_clustering(self) -> float:
        return float(self.local_clustering.sum() / max(self.vertices, 1))

    @property
    def global_clustering(self) -> float:
        """Transitivity: the share of all pairs of neighbours that are edges."""
        return 3 * self.triangles / max(float(self._neighbour_pairs.sum(dtype=float)), 1)

    def cluster(self, eps: Eps = 0.2, mu: int = 5) -> Clustering:
        """SCAN from these counts, without counting again."""
        return self.cluster_by(CoreRule.parse(eps, mu), {})

    def cluster_by(self, rule: CoreRule, seconds: dict[str, float]) -> Clustering:
        self._refuse_full_matrix()
        with timed(seconds, "cluster"):
            assignment = cluster_from_counts(self.graph, self.entry_counts, rule, self.threads)
        return Clustering(self.graph, rule, assignment, self.kernel, seconds, self.details)

    def communities(self, groups: int | None = None, level: int | None = None) -> Communities:
        """As `scancore.communities`, without counting again."""
        from scancore.analysis.communities import Hierarchy

        check_scale(groups, level)
        with timed(seconds := dict(self.seconds), "communities"):
            with in_pythons_terms():
                require_strengths(self.graph, self.entry_counts)
            graph, counts = by_ids(self.graph, self.threads, self.entry_counts)
            hierarchy = Hierarchy.of(graph, counts, self.threads)
            labels = hierarchy.labels if groups is None else hierarchy.with_count(int(groups))
            found = Communities(graph, labels, hierarchy, self.kernel, seconds)
            return found if level is None else found.at_level(level)

    def truss(self) -> Truss:
        """As `scancore.truss`, without counting again."""
        from scancore.analysis.truss import trussness

        with timed(seconds := dict(self.seconds), "truss"):
            found = trussness(self.graph, self.entry_counts, self.threads)
        return Truss(self.graph, found, self.kernel, seconds)

    def to_pandas(self, scores: Sequence[str] = ()) -> "pd.DataFrame":
        """The table, with a further column for each of `scores`: "similarity" and "jaccard"."""
        return data_frame(self.batches(scores))

    def write(self, path: str | Path, scores: Sequence[str] = ()) -> None:
        """Write that table as TSV, CSV or Parquet, or to NAME.counts the graph with its counts."""
        if not is_counts_file(self.output(path)):
            return write_batches(self.batches(scores), path)
        return store.save(self.graph, path, self.entry_counts)

    def sweep(self, eps: Eps | Iterable[Eps] = DEFAULT_EPS, mu: int | Iterable[int] = DEFAULT_MU) -> Sweep:
        """SCAN at every pair of these values, without counting again."""
        return self.sweep_over(parse_grid(eps, mu))

    def sweep_over(self, grid: Grid) -> Sweep:
        self._refuse_full_matrix()
        return sweep_counts(self.graph, self.entry_counts, grid, self.threads, self.seconds)

    def batches(self, scores: Sequence[str] = ()) -> Iterator[Batch]:
        """The columns u, v, common and any of SCORES, by u and then v, with u < v."""
        scores, degrees = check_scores(scores), self.graph.in_id_order(self.graph.degrees)
        for smaller, larger, common in self.counted_edges():
            batch = {"u": self.ids[smaller], "v": self.ids[larger], "common": common}
            yield batch | {name: SCORES[name](common, degrees[smaller], degrees[larger]) for name in scores}

    def counted_edges(self) -> Iterator[Edges]:
        return (
            (smaller, larger, self.entry_counts[slots]) for smaller, larger, slots in edge_slots(self.graph)
        )

    @property
    def _neighbour_pairs(self) -> np.ndarray:
        degrees = self.graph.in_id_order(self.graph.degrees)
        return degrees * (degrees - 1) // 2

    def _refuse_full_matrix(self) -> None:
        with in_pythons_terms():
            refuse_full_matrix(self.graph)


def is_counts_file(path: str | Path | None) -> bool:
    return str(path).lower().endswith(store.COUNTS_SUFFIX)


def check_scores(scores: Sequence[str]) -> list[str]:
    """The names in a list, or in a text with commas."""
    names = [name.strip().lower() for name in (scores.split(",") if isinstance(scores, str) else scores)]
    for name in names:
        if name and name not in SCORES:
            raise InputError(f"unknown score {name!r}; choose from {', '.join(SCORES)}")
    return [name for name in names if name]
