"""Communities without a parameter, and nested levels around them.

1. Of the edges that take part (`thinning`), each weighs more the more similar its ends are (`links`).
2. Vertices move between groups (`moves`), and groups merge at ever lower resolutions (`ladder`).
3. Each component takes its small or its large groups (`scale`), by what lies between them (`boundaries`).
4. The connected parts of the groups are the communities, and the other vertices hubs or outliers (`roles`).
5. On demand, the communities are merged and split into further levels (`levels`).

Graphs come in the order of their ids, so that the result depends on no other order.
"""

from dataclasses import dataclass

import numpy as np

from scancore.analysis.communities.levels import levels_around, with_count
from scancore.analysis.communities.links import Links
from scancore.analysis.communities.roles import heads, settled
from scancore.analysis.communities.scale import Scale, chosen_scale
from scancore.analysis.communities.thinning import attracting, thinned
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.scan.core_checking import check_cores
from scancore.support.caching import cached_property
from scancore.support.memory import require_memory

_BYTES_PER_EDGE, _BYTES_PER_VERTEX = 28, 80


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Labels give each vertex the smallest vertex of its community, or -1.

    It keeps neither counts nor links, since making them again is quick beside the levels that need them.
    """

    graph: Graph  # with only the edges that draw their ends together
    thin: Graph  # on which the levels are found
    chosen: Scale
    threads: int

    @classmethod
    def of(cls, given: Graph, counts: np.ndarray, threads: int) -> "Hierarchy":
        thin = thinned(graph := attracting(given), threads)
        counts = counts if thin is given else _counts_of(thin, threads)
        links = _links_of(thin, counts, threads)
        labels, resolutions = chosen_scale(links, counts)
        return cls(graph, thin, Scale(settled(thin, labels, links.components, threads), resolutions), threads)

    @cached_property
    def levels(self) -> list[np.ndarray]:
        """Their labels, from the coarsest to the finest. Each has more communities than the one before."""
        return levels_around(self.thin, self._links(self.thin), self.chosen)

    def with_count(self, wanted: int) -> np.ndarray:
        if len(heads(self.chosen.labels)) == wanted:
            return self.chosen.labels
        levels = self.levels  # before the links, so that there are never two sets of them
        return with_count(self.graph, self._links(self.graph), levels, wanted)

    def _links(self, graph: Graph) -> Links:
        return _links_of(graph, _counts_of(graph, self.threads), self.threads)


def _links_of(graph: Graph, counts: np.ndarray, threads: int) -> Links:
    require_memory(_BYTES_PER_EDGE * graph.edges + _BYTES_PER_VERTEX * graph.vertices, "finding communities")
    return Links.of(graph, counts, threads)


def _counts_of(graph: Graph, threads: int) -> np.ndarray:
    return check_cores(graph, "cpu-pivot", Options(threads), None).counts
