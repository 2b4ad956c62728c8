"""The result of `scancore.count`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scancore.api.clustering import Clustering
from scancore.api.grid import Sweep, parse_grid, sweep_counts
from scancore.api.tables import Batch, as_frame, edge_slots, in_id_order
from scancore.graph.csr import Graph
from scancore.kernel.contract import timed
from scancore.kernel.rule import CoreRule, Eps
from scancore.scan.from_counts import cluster_from_counts
from scancore.scan.triangles import vertex_triangles
from scancore.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

SCORES = {
    "similarity": lambda common, degree_u, degree_v: (common + 2) / np.sqrt((degree_u + 1) * (degree_v + 1)),
    "jaccard": lambda common, degree_u, degree_v: common / (degree_u + degree_v - common),
}


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Common neighbours of every edge. `u`, `v`, `common` and the scores have an element for each edge."""

    graph: Graph
    entry_counts: np.ndarray  # int32, aligned with graph.neighbours
    kernel: str
    passes: int
    threads: int
    seconds: dict[str, float]
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def vertices(self) -> int:
        return self.graph.vertices

    @property
    def edges(self) -> int:
        return self.graph.edges

    @cached_property
    def triangles(self) -> int:
        return int(self.entry_counts.sum(dtype=np.int64)) // 6

    @cached_property
    def u(self) -> np.ndarray:
        return self._column("u")

    @cached_property
    def v(self) -> np.ndarray:
        return self._column("v")

    @cached_property
    def common(self) -> np.ndarray:
        return self._column("common")

    @cached_property
    def similarity(self) -> np.ndarray:
        return self._column("similarity")

    @cached_property
    def jaccard(self) -> np.ndarray:
        return self._column("jaccard")

    @property
    def ids(self) -> np.ndarray:
        return self.graph.ids

    @cached_property
    def vertex_triangles(self) -> np.ndarray:
        """The triangles at each of `ids`."""
        return in_id_order(self.graph, vertex_triangles(self.graph, self.entry_counts, self.threads))

    def figures(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = ("vertices", "edges", "triangles", "kernel", "passes", "seconds")
        return {name: getattr(self, name) for name in names}

    def cluster(self, eps: Eps = 0.2, mu: int = 5) -> Clustering:
        """SCAN from these counts, without counting again."""
        return self.cluster_by(CoreRule.parse(eps, mu), {})

    def cluster_by(self, rule: CoreRule, seconds: dict[str, float]) -> Clustering:
        with timed(seconds, "cluster"):
            assignment = cluster_from_counts(self.graph, self.entry_counts, rule, self.threads)
        return Clustering(self.graph, rule, assignment, self.kernel, seconds, self.details)

    def sweep(self, eps: Eps | Iterable[Eps], mu: int | Iterable[int]) -> Sweep:
        """SCAN at every pair of these values, without counting again."""
        return sweep_counts(self.graph, self.entry_counts, parse_grid(eps, mu), self.threads, self.seconds)

    def batches(self, scores: Sequence[str] = ()) -> Iterator[Batch]:
        """The columns u, v, common and any of SCORES, by u and then v, with u < v."""
        scores, degrees = check_scores(scores), in_id_order(self.graph, self.graph.degrees)
        for smaller, larger, slots in edge_slots(self.graph):
            common = self.counts_at(slots)
            batch = {"u": self.ids[smaller], "v": self.ids[larger], "common": common}
            yield batch | {name: SCORES[name](common, degrees[smaller], degrees[larger]) for name in scores}

    def counts_at(self, slots: np.ndarray) -> np.ndarray:
        return self.entry_counts[slots]

    def to_pandas(self, scores: Sequence[str] = ()) -> "pd.DataFrame":
        return as_frame(self.batches(scores))

    def write(self, path: str | Path, scores: Sequence[str] = ()) -> None:
        """Write TSV, CSV or Parquet, by the suffix."""
        from scancore.formats.table import write_table

        write_table(self.batches(scores), path)

    def __repr__(self) -> str:
        return f"Counts(vertices={self.vertices}, edges={self.edges}, triangles={self.triangles})"

    def _column(self, name: str) -> np.ndarray:
        return np.concatenate([batch[name] for batch in self.batches([name] if name in SCORES else [])])


def check_scores(scores: Sequence[str]) -> list[str]:
    """The names in a list, or in a text with commas."""
    names = [name.strip().lower() for name in (scores.split(",") if isinstance(scores, str) else scores)]
    for name in names:
        if name and name not in SCORES:
            raise InputError(f"unknown score {name!r}; choose from {', '.join(SCORES)}")
    return [name for name in names if name]
