"""A sweep: SCAN at every point of a grid of (eps, mu), from one set of counts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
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


def parse_grid(eps: Eps | Iterable[Eps], mu: int | Iterable[int]) -> tuple[list[Fraction], list[int]]:
    """The distinct values of each, checked and ascending."""

    def listed(values: Any) -> list:
        return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]

    every_eps = sorted({CoreRule.parse(value, 1).eps for value in listed(eps)})
    every_mu = sorted({CoreRule.parse(1, value).mu for value in listed(mu)})
    if not every_eps or not every_mu:
        raise InputError(f"a sweep needs at least one value of {'mu' if every_eps else 'eps'}")
    if len(every_eps) > MOST_LEVELS:
        raise InputError(f"a sweep takes at most {MOST_LEVELS} values of eps, not {len(every_eps)}")
    return every_eps, every_mu


def sweep_counts(
    graph: Graph,
    counts: np.ndarray,
    every_eps: list[Fraction],
    every_mu: list[int],
    threads: int,
    seconds: dict[str, float],
) -> Sweep:
    points, seconds = [], dict(seconds)
    with timed(seconds, "sweep"), progress("Sweeping", len(every_eps) * len(every_mu)) as advance:
        levels = similarity_levels(graph, counts, [CoreRule.parse(eps, 1) for eps in every_eps], threads)
        for level, eps in enumerate(every_eps, 1):
            for mu in every_mu:
                found = cluster_at_level(graph, levels, level, mu, threads)
                roles = [int(np.count_nonzero(found.roles == role)) for role in range(len(ROLES))]
                quality = quality_of(graph, found.labels, threads)
                points.append(Point._make([float(eps), mu, found.clusters, *roles, *quality]))
                advance(1)
    return Sweep(graph.vertices, graph.edges, points, seconds, graph.inputs)
