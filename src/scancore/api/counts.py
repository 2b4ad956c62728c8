"""The result of `scancore.count`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scancore.analysis.strengths import refuse_full_matrix, require_strengths
from scancore.api.clustering import Clustering
from scancore.api.communities import Communities, check_scale
from scancore.api.reading import in_pythons_terms
from scancore.api.result import Batch, EdgeResult, data_frame, edge_slots, result_class
from scancore.api.sweep import DEFAULT_EPS, DEFAULT_MU, Sweep, parse_grid, sweep_counts
from scancore.api.truss import Truss
from scancore.graph import store
from scancore.graph.reorder import by_ids
from scancore.kernel.contract import timed
from scancore.kernel.details import Details
from scancore.kernel.rank import Rank, rows_of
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


@result_class
class Counts(EdgeResult):
    """Common neighbours of every edge. `u`, `v`, `common` and the scores have an element for each edge."""

    FIGURES = "vertices edges triangles kernel passes seconds"

    entry_counts: np.ndarray  # int32, aligned with graph.neighbours
    kernel: str
    passes: int
    threads: int
    details: Details = field(default_factory=Details)
    rank: Rank | None = field(default=None, kw_only=True)  # under MPI, whose rows `entry_counts` covers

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
        own = vertex_triangles(self.graph, self.entry_counts, self.threads, rows_of(self.rank))
        return self.graph.in_id_order(self.rank.allgather(own) if self.rank else own)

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

    @in_pythons_terms()
    def cluster_by(self, rule: CoreRule, seconds: dict[str, float]) -> Clustering:
        refuse_full_matrix(self.graph)
        with timed(seconds, "cluster"):
            assignment = cluster_from_counts(self.graph, self.entry_counts, rule, self.threads, self.rank)
        return Clustering(self.graph, seconds, rule, assignment, self.kernel, self.details)

    @in_pythons_terms()
    def communities(self, groups: int | None = None, level: int | None = None) -> Communities:
        """As `scancore.communities`, without counting again."""
        from scancore.analysis.communities import Hierarchy

        check_scale(groups, level)
        with timed(seconds := dict(self.seconds), "communities"):
            require_strengths(self.graph, self.entry_counts)
            graph, counts = by_ids(self.graph, self.threads, self.entry_counts)
            hierarchy = Hierarchy.of(graph, counts, self.threads)
            labels = hierarchy.labels if groups is None else hierarchy.with_count(int(groups))
            found = Communities(graph, seconds, labels, hierarchy, self.kernel)
            return found if level is None else found.at_level(level)

    def truss(self) -> Truss:
        """As `scancore.truss`, without counting again."""
        from scancore.analysis.truss import trussness

        with timed(seconds := dict(self.seconds), "truss"):
            found = trussness(self.graph, self.entry_counts, self.threads)
        return Truss(self.graph, seconds, found, self.kernel)

    def to_pandas(self, scores: Sequence[str] = ()) -> "pd.DataFrame":
        """The table, with a further column for each of `scores`: "similarity" and "jaccard"."""
        return data_frame(self.batches(scores))

    def write(self, path: str | Path, scores: Sequence[str] = ()) -> None:
        """Write that table as TSV, CSV or Parquet, or to NAME.counts the graph with its counts."""
        if is_counts_file(path):
            store.save(self.graph, self.output(path), self.entry_counts)
        else:
            self.write_rows(self.batches(scores), path)

    @in_pythons_terms()
    def sweep(self, eps: Eps | Iterable[Eps] = DEFAULT_EPS, mu: int | Iterable[int] = DEFAULT_MU) -> Sweep:
        """SCAN at every pair of these values, without counting again."""
        refuse_full_matrix(self.graph)
        return sweep_counts(self.graph, self.entry_counts, *parse_grid(eps, mu), self.threads, self.seconds)

    def batches(self, scores: Sequence[str] = ()) -> Iterator[Batch]:
        """The columns u, v, common and any of SCORES, by u and then v, with u < v."""
        scores, degrees = check_scores(scores), self._degrees
        for smaller, larger, common in self.counted_edges():
            batch = {"u": self.ids[smaller], "v": self.ids[larger], "common": common}
            yield batch | {name: SCORES[name](common, degrees[smaller], degrees[larger]) for name in scores}

    def counted_edges(self) -> Iterator[Edges]:
        return (
            (smaller, larger, self.entry_counts[slots]) for smaller, larger, slots in edge_slots(self.graph)
        )

    @property
    def _neighbour_pairs(self) -> np.ndarray:
        degrees = self._degrees
        return degrees * (degrees - 1) // 2


def is_counts_file(path: str | Path | None) -> bool:
    return str(path).lower().endswith(store.COUNTS_SUFFIX)


def check_scores(scores: Sequence[str]) -> list[str]:
    """The names in a list, or in a text with commas."""
    given = scores.split(",") if isinstance(scores, str) else scores
    names = [name.strip().lower() for name in given if name.strip()]
    for name in names:
        if name not in SCORES:
            raise InputError(f"unknown score {name!r}; choose from {', '.join(SCORES)}")
    return names
