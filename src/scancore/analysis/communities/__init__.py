"""Communities without a parameter, and nested levels around them.

1. Of the edges that take part (`thinning`), each weighs more the more similar its ends are (`links`).
2. Leiden's method (`leiden`) finds groups at falling resolutions, and one rule picks among them (`ladder`).
3. The connected parts of the groups are the communities (`connected`).
4. On demand, the communities are merged and split into further levels (`levels`).

Graphs come in the order of their ids, so that the result depends on no other order.
"""

from dataclasses import dataclass

import numpy as np

from scancore.analysis.communities.connected import communities_among, components_of, heads
from scancore.analysis.communities.ladder import chosen_groups
from scancore.analysis.communities.levels import Levels
from scancore.analysis.communities.links import Links, links_of
from scancore.analysis.communities.thinning import attracting, thinned
from scancore.graph.csr import Graph
from scancore.kernel.assignment import NO_CLUSTER
from scancore.kernel.contract import Options
from scancore.scan.core_checking import check_cores
from scancore.support.caching import cached_property
from scancore.support.memory import require_memory

_BYTES_PER_EDGE, _BYTES_PER_VERTEX, _BYTES_PER_THREAD_AND_VERTEX = 40, 80, 4


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Labels give each vertex the smallest vertex of its community, or -1.

    It keeps neither counts nor links, since making them again is quick beside the levels that need them.
    """

    graph: Graph  # with only the edges that draw their ends together
    thin: Graph  # on which the levels are found
    labels: np.ndarray
    resolution: float
    threads: int

    @classmethod
    def of(cls, given: Graph, counts: np.ndarray, threads: int) -> "Hierarchy":
        components = components_of(graph := attracting(given), threads)
        if not graph.edges:
            return cls(graph, graph, components, 1, threads)
        thin = thinned(graph, components)
        groups, resolution = chosen_groups(_links(thin, threads, counts if thin is given else None), threads)
        labels = communities_among(thin, groups, threads)
        # A component whose groups are all too small is a community itself.
        has_one = np.isin(components, components[labels != NO_CLUSTER], kind="table")
        return cls(graph, thin, np.where(has_one, labels, components), resolution, threads)

    @cached_property
    def levels(self) -> list[np.ndarray]:
        """Their labels, from the coarsest to the finest. Each has more communities than the one before."""
        return (
            self._levels(self.thin).around(self.labels, self.resolution) if self.thin.edges else [self.labels]
        )

    def with_count(self, wanted: int) -> np.ndarray:
        if len(heads(self.labels)) == wanted:
            return self.labels
        levels = self.levels  # first, so that there are never two sets of links
        return self._levels(self.graph).with_count(levels, wanted)

    def _levels(self, graph: Graph) -> Levels:
        return Levels(graph, _links(graph, self.threads), self.threads)


def _links(graph: Graph, threads: int, counts: np.ndarray | None = None) -> Links:
    per_vertex = _BYTES_PER_VERTEX + _BYTES_PER_THREAD_AND_VERTEX * threads
    require_memory(_BYTES_PER_EDGE * graph.edges + per_vertex * graph.vertices, "finding communities")
    if counts is None:
        counts = check_cores(graph, "cpu-pivot", Options(threads), None).counts
    return links_of(graph, counts, threads)
