"""The weighted graph on which groups are found, whose nodes are vertices or groups of them."""

from typing import NamedTuple

import numpy as np

from scancore.graph.csr import Graph, read_only
from scancore.graph.weights import own_weights
from scancore.support.jit import inline, jit, prefetch, unchecked
from scancore.support.parallel import over_rows

_AHEAD = 8  # rows that are fetched before they are needed
_LIGHTEST = 1e-60  # relative to the heaviest; its square root is still a 32-bit float


class Links(NamedTuple):
    offsets: np.ndarray
    neighbours: np.ndarray  # without loops
    weights: np.ndarray  # float32, and positive
    strengths: np.ndarray  # the weights at a node's vertices, those inside it included


class Tally(NamedTuple):
    """One thread's sums of weights for each group. Whoever has added to them sets them back to 0."""

    sums: np.ndarray
    met: np.ndarray  # the groups that have a sum, in the order in which they were met


def tallies(groups: int, threads: int) -> list[Tally]:
    return [Tally(np.zeros(groups, np.float32), np.empty(groups + 1, np.int32)) for _ in range(threads)]


@inline
def add_row(links: Links, u: int, labels: np.ndarray, tally: Tally, used: int) -> int:
    """Add up the links of u by their other ends' labels. Return the new number of groups that were met."""
    sums, met = unchecked(tally.sums), unchecked(tally.met)
    for entry in range(unchecked(links.offsets)[u], unchecked(links.offsets)[u + 1]):
        group = unchecked(labels)[unchecked(links.neighbours)[entry]]
        met[used] = group
        used += sums[group] == 0
        sums[group] += unchecked(links.weights)[entry]
    return used


@inline
def node_at(links: Links, nodes: np.ndarray, place: int) -> int:
    """It also starts to load the rows of the nodes that follow."""
    last = len(nodes) - 1
    prefetch(links.offsets, unchecked(nodes)[min(place + 2 * _AHEAD, last)])
    ahead = unchecked(links.offsets)[unchecked(nodes)[min(place + _AHEAD, last)]]
    for entry in (ahead, ahead + 16):
        prefetch(links.neighbours, entry)
        prefetch(links.weights, entry)
    return unchecked(nodes)[place]


def links_of(graph: Graph, counts: np.ndarray, threads: int) -> Links:
    """An edge counts as the root of its similarity times its own weight, which must be positive."""
    links = Links(
        graph.offsets, graph.neighbours, np.empty(len(counts), np.float32), np.empty(graph.vertices)
    )
    given, scales = own_weights(graph), ((graph.degrees + 1) ** -0.25).astype(np.float32)
    heaviest = float(given.max(where=np.isfinite(given), initial=np.isnan(given).any())) or 1.0
    over_rows(_weigh, graph.offsets, threads, links, counts, given, heaviest, scales)
    return links


def within(links: Links, labels: np.ndarray) -> Links:
    """Without the links between groups. The strengths stay, and so does the meaning of a resolution."""
    is_inner = np.repeat(labels, np.diff(links.offsets)) == labels[links.neighbours]
    inner = np.flatnonzero(is_inner)
    offsets = read_only(np.searchsorted(inner, links.offsets), np.int64)
    return Links(
        offsets, read_only(links.neighbours[inner], np.uint32), links.weights[inner], links.strengths
    )


@jit
def _weigh(
    first: int,
    last: int,
    links: Links,
    counts: np.ndarray,
    given: np.ndarray,
    heaviest: float,
    scales: np.ndarray,
) -> None:
    """A missing weight is 1, and an infinite one is the greatest of the others."""
    for u in range(first, last):
        strength = 0.0
        for entry in range(links.offsets[u], links.offsets[u + 1]):
            weight = np.sqrt(np.float32(unchecked(counts)[entry] + 2))
            weight *= scales[u] * unchecked(scales)[unchecked(links.neighbours)[entry]]
            if len(given):
                own = 1.0 if np.isnan(given[entry]) else given[entry]
                weight *= np.float32(np.sqrt(min(max(own / heaviest, _LIGHTEST), 1)))
            unchecked(links.weights)[entry] = weight
            strength += weight
        links.strengths[u] = strength
