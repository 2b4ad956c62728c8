"""A NetworkX graph as a Graph whose vertices are numbered in its order, and what the kernels find in it."""

from collections.abc import Iterator
from itertools import chain, compress, islice
from typing import Any

import networkx as nx
import numpy as np
import scipy.sparse

from scancore.analysis.coreness import core_numbers
from scancore.analysis.pairs.scores import JACCARD, score_pairs, shares_of
from scancore.api.counts import Counts
from scancore.api.functions import count, triangles
from scancore.graph.csr import Graph
from scancore.support.caching import cached_property
from scancore.support.parallel import thread_count

_MOST_TERMS = 2  # the rounding of a longer sum depends on the order of NetworkX's sets


class Converted:
    """Lists go with `nodes`. The graph is undirected, and has no loops."""

    def __init__(self, source: nx.Graph) -> None:
        self.nodes, adjacency = list(source), dict(source.adjacency())
        self.rows = [adjacency[node] for node in self.nodes]
        offsets = np.append(0, np.cumsum(np.fromiter(map(len, self.rows), np.int64, len(self.rows))))
        self._entries = list(chain.from_iterable(self.rows))
        self.listed = self._numbers(iter(self._entries), offsets[-1])  # in the rows' own order
        entries = np.arange(offsets[-1]), self.listed.copy(), offsets
        matrix = scipy.sparse.csr_array(entries, (len(self.nodes),) * 2)
        matrix.sort_indices()
        self.graph, self.origins = Graph(offsets, matrix.indices, trusted=True), matrix.data

    def is_like(self, source: nx.Graph) -> bool:
        """Whether the graph still has the same nodes and neighbours, in the same order."""
        rows = [row for _, row in source.adjacency()]
        is_alike = list(source) == self.nodes and rows == self.rows
        is_alike = is_alike and list(map(len, rows)) == self.graph.degrees.tolist()
        return is_alike and list(chain.from_iterable(rows)) == self._entries

    @cached_property
    def places(self) -> dict[Any, int]:
        return dict(zip(self.nodes, range(len(self.nodes)), strict=True))

    @cached_property
    def triangles(self) -> list[int]:
        return self._counts.vertex_triangles.tolist()

    @cached_property
    def clustering(self) -> list[float]:
        return [value or 0 for value in self._counts.local_clustering.tolist()]

    @cached_property
    def transitivity(self) -> float:
        total, degrees = triangles(self.graph, "cpu-pivot"), self.graph.degrees
        return total and 6 * total / int(degrees @ (degrees - 1))

    @cached_property
    def core_numbers(self) -> list[int]:
        return core_numbers(self.graph).tolist()

    def common_at(self, node: Any) -> dict[Any, int]:
        """The common neighbours with each of its neighbours."""
        place, offsets = self.places[node], self.graph.offsets
        return dict(
            zip(self.rows[place], self._common[offsets[place] : offsets[place + 1]].tolist(), strict=True)
        )

    def truss(self, k: int) -> Iterator[tuple[Any, Iterator[tuple]]]:
        """Its nodes, each with its neighbours and copies of the edges' data, as a copied graph has them.

        A copy adds each edge at its earlier end. So a row has the earlier nodes first, in their order.
        """
        owners, stays = np.repeat(np.arange(len(self.nodes)), self.graph.degrees), self._trussness >= k
        is_first = stays & (owners < self.listed)
        data = compress(chain.from_iterable(row.values() for row in self.rows), is_first.tolist())
        copies = np.fromiter(map(dict, data), object, np.count_nonzero(is_first))
        earlier, later = owners[is_first], self.listed[is_first]
        ends, others, places = np.append(later, earlier), np.append(earlier, later), np.arange(2 * len(later))
        by_row = scipy.sparse.csr_array((others, (ends, places)), (len(self.nodes), len(places) + 1))
        nodes = np.fromiter(self.nodes, object, len(self.nodes))
        entries = zip(nodes[by_row.data].tolist(), np.tile(copies, 2)[by_row.indices].tolist(), strict=True)
        degrees = zip(self.nodes, np.diff(by_row.indptr).tolist(), strict=True)
        return ((node, islice(entries, degree)) for node, degree in degrees if degree)

    def scores(self, pairs: list, score: str) -> list[float | None]:
        """None where only NetworkX's own way gives its result."""
        u, v = ends = self._numbers(chain.from_iterable(pairs), 2 * len(pairs)).reshape(-1, 2).T
        common, _, values = score_pairs(self.graph, ends, shares_of(self.graph, score), thread_count())
        if score == JACCARD:
            unions = self.graph.degrees[u] + self.graph.degrees[v] - common
            values, is_whole_zero, is_open = common / np.maximum(unions, 1), unions == 0, u == v
        else:
            is_whole_zero, is_open = common == 0, (u == v) | (common > _MOST_TERMS)
        objects = values.astype(object)
        objects[is_whole_zero], objects[is_open] = 0, None
        return objects.tolist()

    @cached_property
    def _counts(self) -> Counts:
        return count(self.graph, "cpu-pivot")

    @cached_property
    def _common(self) -> np.ndarray:
        return self._as_listed(self._counts.entry_counts)

    @cached_property
    def _trussness(self) -> np.ndarray:
        return self._as_listed(self._counts.truss().entry_trussness)

    def _as_listed(self, values: np.ndarray) -> np.ndarray:
        listed = np.empty_like(values)
        listed[self.origins] = values
        return listed

    def _numbers(self, nodes: Iterator, length: int) -> np.ndarray:
        if self._table is None:
            return np.fromiter(map(self.places.__getitem__, nodes), np.int32, length)
        return self._table[np.fromiter(nodes, np.int32, length)]

    @cached_property
    def _table(self) -> np.ndarray | None:
        """Small integers need no dictionary, whose lookups are most of the conversion."""
        nodes = self.nodes
        if set(map(type, nodes)) != {int} or min(nodes) < 0 or max(nodes) > min(16 * len(nodes), 2**31 - 1):
            return None
        table = np.empty(max(nodes) + 1, np.int32)
        table[nodes] = np.arange(len(nodes))
        return table
