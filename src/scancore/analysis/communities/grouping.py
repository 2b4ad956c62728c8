"""Merge groups at ever coarser scales, and keep the scale that describes the graph most briefly.

The description is that of a planted partition with given degrees: an edge is likelier inside a group than
between two, by a factor of the group's own, and saying who is in which group has a cost. Modularity fixes one
scale for every graph instead, and so merges the small communities of a large one.

A vertex moves to the group with which it has the most weight, less what chance would give.
"""

from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlogy

from scancore.graph.csr import Graph, read_only
from scancore.support.jit import jit, prefetch, unchecked
from scancore.support.parallel import over_rows

_STEP = 1.4  # between two resolutions
_COARSEST = 0.3
_DENSE = 0.5  # the share of its pairs of vertices that a near clique joins
_PATIENCE = 3  # mergers in a row that lengthen the description
UNWEIGHTED = np.empty(0, np.float32)

_MOST_ROUNDS = 20
_SETTLED = 200  # a round that moves fewer than one vertex in so many is the last


class Groups(NamedTuple):
    sizes: np.ndarray  # vertices that have an edge
    volumes: np.ndarray  # sums of degrees
    inside: np.ndarray  # twice the edges within

    @classmethod
    def of(cls, graph: Graph, labels: np.ndarray, threads: int) -> "Groups":
        inside = np.empty(graph.vertices)
        over_rows(_count_inside, graph.offsets, threads, graph.offsets, graph.neighbours, labels, inside)
        return cls(*(np.bincount(labels, values) for values in (graph.degrees > 0, graph.degrees, inside)))

    @property
    def between(self) -> int:
        """At least twice the edges between groups. Large weights are rounded, hence the margin."""
        return int(self.volumes.sum() - (1 - 1e-4) * self.inside.sum()) + 1

    def description_length(self) -> float:
        sizes, volumes, inside = (values[self.sizes > 0] for values in self)
        expected, between = volumes**2 / volumes.sum(), volumes.sum() - inside.sum()
        fit = xlogy(inside, inside / expected).sum() + xlogy(
            between, between / max(volumes.sum() - expected.sum(), 1e-9)
        )
        return float(
            gammaln(sizes.sum() + 1) - gammaln(sizes + 1).sum() + len(sizes) * log(sizes.sum()) - fit / 2
        )

    def resolution(self) -> float:
        """The one at which modularity agrees with the fitted model (Newman, 2016)."""
        total, inside = self.volumes.sum(), self.inside.sum()
        expected = (self.volumes**2).sum() / total
        within, between = inside / expected, max(total - inside, 1) / max(total - expected, 1)
        return float((within - between) / log(within / between)) if within > between else 1.0


class Links(NamedTuple):
    """The edges between groups, as rows with weights."""

    offsets: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray


def best_merger(graph: Graph, labels: np.ndarray, threads: int) -> tuple[np.ndarray, float]:
    """New labels, and their resolution."""
    whole = Links(graph.offsets, graph.neighbours, np.empty(0, np.float32))
    groups = best = Groups.of(graph, labels, threads)
    links, merged = contract(whole, labels, groups.between)[0], np.arange(len(groups.sizes), dtype=np.int32)
    chosen, shortest, misses, resolution = merged, best.description_length(), 0, 2 * groups.resolution()
    while resolution > _COARSEST and misses < _PATIENCE and len(links.neighbours):
        step = np.arange(len(groups.sizes), dtype=np.int32)
        _weaken_bridges(*links, groups.sizes, groups.inside)
        if move(*links, groups.volumes, step, resolution):
            step = renumber(step)
            merged = step[merged]
            if 2 * len(links.neighbours) > len(graph.neighbours):  # two such tables would not fit the budget
                del links
                links, inside = contract(whole, merged[labels], groups.between)
            else:
                links, inside = contract(links, step, len(links.neighbours))
                inside += np.bincount(step, groups.inside)
            groups = Groups(np.bincount(step, groups.sizes), np.bincount(step, groups.volumes), inside)
            misses += 1
            if (length := groups.description_length()) < shortest:
                best, chosen, shortest, misses = groups, merged, length, 0
        resolution /= _STEP
    return chosen[labels], best.resolution()


def contract(links: Links, labels: np.ndarray, most: int) -> tuple[Links, np.ndarray]:
    """The links between the groups that `labels` makes, at most `most`, and the weight inside each."""
    sizes = np.bincount(labels)
    room = min(most, len(sizes) ** 2) + 1
    offsets, inside = np.zeros(len(sizes) + 1, np.int64), np.empty(len(sizes))
    neighbours, weights = np.empty(room, np.uint32), np.empty(room, np.float32)
    _contract(*links, labels, _by_group(labels, np.cumsum(sizes)), offsets, neighbours, weights, inside)
    neighbours.resize(offsets[-1], refcheck=False)
    weights.resize(offsets[-1], refcheck=False)
    return Links(read_only(offsets, np.int64), read_only(neighbours, np.uint32), weights), inside


@jit
def _count_inside(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, labels: np.ndarray, inside: np.ndarray
) -> None:
    for u in range(first, last):
        same = 0
        for slot in range(offsets[u], offsets[u + 1]):
            same += unchecked(labels)[unchecked(neighbours)[slot]] == labels[u]
        inside[u] = same


@jit
def _by_group(labels: np.ndarray, ends: np.ndarray) -> np.ndarray:
    members = np.empty(len(labels), np.int32)
    for u in range(len(labels) - 1, -1, -1):
        ends[labels[u]] -= 1
        members[ends[labels[u]]] = u
    return members


@jit
def _contract(
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    members: np.ndarray,
    new_offsets: np.ndarray,
    new_neighbours: np.ndarray,
    new_weights: np.ndarray,
    inside: np.ndarray,
) -> None:
    sums, size, last = np.zeros(len(inside)), 0, len(members) - 1
    for index, u in enumerate(members):
        prefetch(offsets, members[min(index + 8, last)])
        prefetch(neighbours, offsets[members[min(index + 4, last)]])
        prefetch(neighbours, offsets[members[min(index + 4, last)]] + 16)
        own = labels[u]
        for slot in range(offsets[u], offsets[u + 1]):
            group = unchecked(new_neighbours)[size] = unchecked(labels)[unchecked(neighbours)[slot]]
            size += (unchecked(sums)[group] == 0) & (group != own)
            unchecked(sums)[group] += abs(unchecked(weights)[slot]) if len(weights) else 1
        if index == last or labels[members[index + 1]] != own:
            for slot in range(new_offsets[own], size):
                group = unchecked(new_neighbours)[slot]
                unchecked(new_weights)[slot], unchecked(sums)[group] = unchecked(sums)[group], 0
            inside[own], sums[own], new_offsets[own + 1] = sums[own], 0, size


@jit
def _weaken_bridges(
    offsets: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, sizes: np.ndarray, inside: np.ndarray
) -> None:
    """Two near cliques stay apart in a graph of any size, unless links are common among their vertices.

    A negative weight speaks against a merger, and `contract` ignores its sign.
    """
    is_dense = inside > _DENSE * sizes * (sizes - 1)
    for u in np.flatnonzero(is_dense):
        for slot in range(offsets[u], offsets[u + 1]):
            v = neighbours[slot]
            if is_dense[v] and 2 * abs(weights[slot]) < min(sizes[u], sizes[v]):
                weights[slot] = -abs(weights[slot])


def move(
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    strengths: np.ndarray,
    labels: np.ndarray,
    resolution: float,
) -> int:
    """Change `labels` in place, and return the number of moves. `resolution` scales the part of chance."""
    volumes, total = np.bincount(labels, strengths, len(labels)), 0
    is_due, chance = np.ones(len(labels), np.uint8), resolution / volumes.sum()
    rows = read_only(offsets, np.int64), read_only(neighbours, np.uint32)
    for _ in range(_MOST_ROUNDS):
        total += (moves := _round(*rows, weights, strengths, labels, volumes, is_due, chance))
        if moves <= len(labels) // _SETTLED:
            break
    return total


def renumber(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 without gaps."""
    is_used = np.zeros(len(labels), bool)
    is_used[labels] = True
    return np.cumsum(is_used, dtype=np.int32)[labels] - 1


@jit
def _round(
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    strengths: np.ndarray,
    labels: np.ndarray,
    volumes: np.ndarray,
    is_due: np.ndarray,
    chance: float,
) -> int:
    votes, voted = np.zeros(len(labels), np.float32), np.empty(len(labels) + 1, np.int32)
    vote, label, volume, neighbour = (
        unchecked(votes),
        unchecked(labels),
        unchecked(volumes),
        unchecked(neighbours),
    )
    moves, last = 0, len(neighbours) - 1
    for u in range(len(labels)):
        if not is_due[u]:
            continue
        is_due[u], own, size, inside = 0, label[u], 0, np.float32(0)
        for slot in range(offsets[u], offsets[u + 1]):
            prefetch(labels, neighbour[min(slot + 32, last)])
            group, weight = (
                label[neighbour[slot]],
                unchecked(weights)[slot] if len(weights) else np.float32(1),
            )
            unchecked(voted)[size] = group
            size += (vote[group] == 0) & (group != own)
            vote[group] += weight
        inside, vote[own] = vote[own], 0
        cost, best = chance * strengths[u], own
        most = inside - cost * (volume[own] - strengths[u])
        for index in range(size):
            group = unchecked(voted)[index]
            if vote[group] > most and vote[group] - cost * volume[group] > most:
                best, most = group, vote[group] - cost * volume[group]
            vote[group] = 0
        if best != own:
            label[u], moves = best, moves + 1
            volume[own] -= strengths[u]
            volume[best] += strengths[u]
            for slot in range(offsets[u], offsets[u + 1]):
                unchecked(is_due)[neighbour[slot]] |= label[neighbour[slot]] != best
    return moves
