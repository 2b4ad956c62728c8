"""The weighted graph on which groups are found, whose nodes are vertices or groups of them.

A weight is the upper half of a 32-bit float. That keeps every magnitude, at half the memory.
"""

from dataclasses import dataclass, replace

import numpy as np

from scancore.analysis.communities.labels import connected_parts, renumber, sums_by
from scancore.graph.csr import Graph, read_only
from scancore.graph.weights import own_weights
from scancore.support.caching import cached_property
from scancore.support.jit import bits_of_float, float_of_bits, inline, jit, prefetch, unchecked
from scancore.support.parallel import over_rows

BLOCK = 512  # entries whose labels are fetched together

_TURNS = 8
_AHEAD = 8  # rows that are fetched before they are needed

_LIGHTEST = 1e-60  # relative to the heaviest; its square root is still a 32-bit float
_TINY = float(np.finfo(float).smallest_subnormal)


@inline
def packed(weight: float) -> int:
    return np.uint16(bits_of_float(np.float32(weight)) + 0x8000 >> 16)  # type: ignore[return-value]


@inline
def unpacked(bits: int) -> float:
    return float_of_bits(np.uint32(np.uint32(bits) << 16))


@inline
def fetch_labels(
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    nodes: np.ndarray,
    first: int,
    last: int,
    met: np.ndarray,
) -> tuple[int, int]:
    """Put the labels of the next few nodes' neighbours into `met`, all at once, so that the misses overlap.

    Return the place of the node after them, and the number of labels.
    """
    place, count, final = first, 0, len(nodes) - 1
    while place < last and count < BLOCK:
        prefetch(offsets, unchecked(nodes)[min(place + 2 * _AHEAD, final)])
        ahead, u = (
            unchecked(offsets)[unchecked(nodes)[min(place + _AHEAD, last - 1)]],
            unchecked(nodes)[place],
        )
        prefetch(neighbours, ahead)
        prefetch(neighbours, ahead + 16)
        start, end = unchecked(offsets)[u], unchecked(offsets)[u + 1]
        prefetch(weights, start)
        prefetch(weights, end - 1)
        for entry in range(start, end):
            unchecked(met)[count + entry - start] = unchecked(labels)[unchecked(neighbours)[entry]]
        place, count = place + 1, count + end - start
    return place, count


@inline
def inside_and_leaving(
    offsets: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, labels: np.ndarray, u: int
) -> tuple[float, float]:
    """The weight of a node's links within its group, and that of the others."""
    own, total, leaving = unchecked(labels)[u], 0.0, 0.0
    for entry in range(unchecked(offsets)[u], unchecked(offsets)[u + 1]):
        weight = unpacked(unchecked(weights)[entry])
        total += weight
        leaving += weight * np.float32(unchecked(labels)[unchecked(neighbours)[entry]] != own)
    return total - leaving, leaving


@dataclass(frozen=True, eq=False)
class Links:
    offsets: np.ndarray
    neighbours: np.ndarray  # without loops
    weights: np.ndarray
    strengths: np.ndarray  # the weights at a node's vertices, those inside it included
    components: np.ndarray  # for each node
    totals: np.ndarray  # the strength of each component
    threads: int
    seed: int = 0  # of the turns

    @classmethod
    def of(cls, graph: Graph, counts: np.ndarray, threads: int) -> "Links":
        """An edge counts as the root of its similarity times its own weight, which must be positive."""
        rows = graph.offsets, graph.neighbours
        components = renumber(connected_parts(*rows, np.zeros(graph.vertices, np.int32), threads))
        own, heaviest = own_weights(graph), np.ones(components.max(initial=-1) + 1)
        if len(own):
            heaviest = _heaviest(graph.offsets, own, components, len(heaviest))
        scales = (1 / np.sqrt(np.sqrt(graph.degrees + 1.0))).astype(np.float32)
        weights, strengths = np.empty(len(counts), np.uint16), np.empty(graph.vertices)
        arguments = counts, own, components, heaviest, scales, weights, strengths
        over_rows(_weigh, graph.offsets, threads, *rows, *arguments)
        return cls(*rows, weights, strengths, components, sums_by(components, strengths), threads)

    @property
    def nodes(self) -> int:
        return len(self.strengths)

    @property
    def rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.offsets, self.neighbours, self.weights

    @cached_property
    def sizes(self) -> np.ndarray:
        """The nodes of each component."""
        return np.bincount(self.components)

    @cached_property
    def turns(self) -> list[np.ndarray]:
        """The nodes of each turn. A node's turn follows from its place within its own component."""
        order, ends = _deal(self.components, len(self.totals), self.seed)
        return np.split(order, ends[:-1])

    def chances(self, resolutions: np.ndarray) -> np.ndarray:
        """For each component, the weight that is expected between two nodes of strength 1."""
        return resolutions / np.where(self.totals > 0, self.totals, 1)

    def cuts(self, labels: np.ndarray) -> np.ndarray:
        """The weight that leaves each group."""
        leaving = np.empty(self.nodes)
        over_rows(_sum_leaving, self.offsets, self.threads, *self.rows, labels, leaving)
        return sums_by(labels, leaving)

    def of_components(self, stays: np.ndarray) -> "Links":
        """The nodes of the components that are flagged, in their order."""
        nodes, degrees = stays[self.components], np.diff(self.offsets)
        entries, numbers = np.repeat(nodes, degrees), np.cumsum(nodes, dtype=np.uint32) - np.uint32(1)
        return Links(
            read_only(np.append(0, np.cumsum(degrees[nodes])), np.int64),
            read_only(numbers[self.neighbours[entries]], np.uint32),
            self.weights[entries],
            self.strengths[nodes],
            renumber(self.components[nodes]),
            self.totals[stays],
            self.threads,
        )

    def scaled(self, factors: np.ndarray) -> "Links":
        """Each entry's weight, times its factor."""
        weights, strengths = np.empty_like(self.weights), np.empty(self.nodes)
        _scale(self.offsets, self.weights, factors, weights, strengths)
        return replace(self, weights=weights, strengths=strengths, totals=sums_by(self.components, strengths))

    def within(self, labels: np.ndarray) -> "Links":
        """The links between groups weigh nothing, so that no move crosses them."""
        weights = np.empty_like(self.weights)
        over_rows(_keep_inner, self.offsets, self.threads, *self.rows, labels, weights)
        return replace(self, weights=weights)


@jit
def _heaviest(offsets: np.ndarray, weights: np.ndarray, components: np.ndarray, count: int) -> np.ndarray:
    heaviest = np.full(count, _TINY)
    for u in range(len(components)):
        for entry in range(offsets[u], offsets[u + 1]):
            if weights[entry] != np.inf:
                weight = 1.0 if np.isnan(weights[entry]) else weights[entry]
                heaviest[components[u]] = max(heaviest[components[u]], weight)
    return heaviest


@jit
def _weigh(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    counts: np.ndarray,
    given: np.ndarray,
    components: np.ndarray,
    heaviest: np.ndarray,
    scales: np.ndarray,
    weights: np.ndarray,
    strengths: np.ndarray,
) -> None:
    """A missing weight is 1, and an infinite one is the component's greatest."""
    for u in range(first, last):
        strength = 0.0
        for entry in range(offsets[u], offsets[u + 1]):
            weight = np.sqrt(np.float32(unchecked(counts)[entry] + 2))
            weight *= scales[u] * unchecked(scales)[unchecked(neighbours)[entry]]
            if len(given):
                own = 1.0 if np.isnan(given[entry]) else given[entry]
                weight *= np.float32(np.sqrt(min(max(own / heaviest[components[u]], _LIGHTEST), 1)))
            unchecked(weights)[entry] = packed(weight)
            strength += unpacked(packed(weight))
        strengths[u] = strength


@jit
def _scale(
    offsets: np.ndarray, old: np.ndarray, factors: np.ndarray, new: np.ndarray, strengths: np.ndarray
) -> None:
    for u in range(len(strengths)):
        strengths[u] = 0
        for entry in range(offsets[u], offsets[u + 1]):
            new[entry] = packed(unpacked(old[entry]) * factors[entry])
            strengths[u] += unpacked(new[entry])


@jit
def _deal(components: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    met, turns, ends = (
        np.zeros(count, np.int64),
        np.empty(len(components), np.uint8),
        np.zeros(_TURNS, np.int64),
    )
    # Irrational steps fall in with no period of the numbering, such as a grid's.
    step = 0x9E3779B1 + seed * 0x6A09E668 & 0xFFFFFFFF
    for node in range(len(components)):
        turns[node] = ((met[components[node]] + seed) * step & 0xFFFFFFFF) * _TURNS >> 32
        met[components[node]] += 1
        ends[turns[node]] += 1
    order, start = np.empty(len(components), np.int32), 0
    for turn in range(_TURNS):
        ends[turn], start = start, start + ends[turn]
    for node in range(len(components)):
        order[ends[turns[node]]] = node
        ends[turns[node]] += 1
    return order, ends


@jit
def _sum_leaving(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    leaving: np.ndarray,
) -> None:
    for u in range(first, last):
        leaving[u] = inside_and_leaving(offsets, neighbours, weights, labels, u)[1]


@jit
def _keep_inner(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    inner: np.ndarray,
) -> None:
    for u in range(first, last):
        for entry in range(offsets[u], offsets[u + 1]):
            inner[entry] = weights[entry] * (labels[neighbours[entry]] == labels[u])
