"""A sweep: SCAN at every point of a grid of (eps, mu), from one set of counts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scancore.api.result import Batch, Result
from scancore.graph.csr import Graph
from scancore.kernel.assignment import ROLES
from scancore.kernel.contract import timed
from scancore.kernel.rule import CoreRule, Eps
from scancore.scan.from_counts import cluster_at_level
from scancore.scan.measures import quality_of
from scancore.scan.similarity import MOST_LEVELS, similarity_levels
from scancore.support.errors import InputError
from scancore.support.progress import progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_EPS, DEFAULT_MU = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8), (2, 5, 10)


class Grid(NamedTuple):
    rules: list[CoreRule]  # one for each eps, ascending; their own mu is not used
    mus: list[int]


class Point(NamedTuple):
    eps: float
    mu: int
    clusters: int
    cores: int
    borders: int
    hubs: int
    outliers: int
    coverage: float
    edge_coverage: float
    modularity: float


@dataclass(frozen=True)
class Sweep(Result):
    FIGURES = "vertices edges points seconds"

    vertices: int
    edges: int
    points: list[Point]  # by eps and then mu
    seconds: dict[str, float]
    inputs: tuple[Path, ...] = field(default=(), repr=False)

    @property
    def suggested(self) -> Point | None:
        """The first point with the highest modularity, of those that have a cluster."""
        return max((p for p in self.points if p.clusters), key=lambda point: point.modularity, default=None)

    def figures(self) -> dict[str, Any]:
        suggested = self.suggested and self.suggested._asdict()
        return super().figures() | {
            "points": [point._asdict() for point in self.points],
            "suggested": suggested,
        }

    def batches(self) -> list[Batch]:
        columns = map(np.array, zip(*self.points, strict=True))
        return [dict(zip(Point._fields, columns, strict=True))]

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Draw heat maps. `path` is a PNG, PDF or SVG."""
        from scancore.api.plots import draw_sweep, finished

        return finished(lambda: draw_sweep(self.points, self.suggested), self.output(path))


def parse_grid(eps: Eps | Iterable[Eps], mu: int | Iterable[int]) -> Grid:
    def listed(values: Any) -> list:
        return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]

    rules = sorted({CoreRule.parse(value, 1) for value in listed(eps)}, key=lambda rule: rule.eps)
    mus = sorted({CoreRule.parse(1, value).mu for value in listed(mu)})
    if not rules or not mus:
        raise InputError(f"a sweep needs at least one value of {'mu' if rules else 'eps'}")
    if len(rules) > MOST_LEVELS:
        raise InputError(f"a sweep takes at most {MOST_LEVELS} values of eps, not {len(rules)}")
    return Grid(rules, mus)


def sweep_counts(
    graph: Graph, counts: np.ndarray, grid: Grid, threads: int, seconds: dict[str, float]
) -> Sweep:
    points, seconds = [], dict(seconds)
    with timed(seconds, "sweep"), progress("Sweeping", len(grid.rules) * len(grid.mus)) as advance:
        levels = similarity_levels(graph, counts, grid.rules, threads)
        for level, rule in enumerate(grid.rules, 1):
            for mu in grid.mus:
                found = cluster_at_level(graph, levels, level, mu, threads)
                cores, borders, hubs, outliers = (
                    int(np.count_nonzero(found.roles == role)) for role in range(len(ROLES))
                )
                quality = quality_of(graph, found.labels, threads)
                points.append(
                    Point(float(rule.eps), mu, found.clusters, cores, borders, hubs, outliers, *quality)
                )
                advance(1)
    return Sweep(graph.vertices, graph.edges, points, seconds, graph.inputs)
