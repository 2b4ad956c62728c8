"""What the boundaries between groups look like, for each region of the graph.

Any cloud of points can be cut into groups of high modularity. But the edges across such a cut are nearly
like those inside, and the vertices along it lean to their own side by every amount down to none.
"""

from typing import NamedTuple

import numpy as np

from scancore.analysis.communities.labels import renumber, sums_by
from scancore.analysis.communities.links import Links, unpacked
from scancore.analysis.communities.tally import EMPTY, add, slot_of, table_size, take
from scancore.scan.forest import find_root, join, singletons
from scancore.support.jit import jit, unchecked
from scancore.support.parallel import over_rows

_CLEAR_CUT = 3.5  # the mean leaning, in deviations; about 2 along a mere cut, and over 4 for planted groups
_BLURRED = 2.5
_FEWEST_FOR_HUBS = 100
_CLOSE = 0.15  # the resolution at which two groups of one region would merge, at least


class Leaning(NamedTuple):
    """At each end of an edge between groups: (own - other) / (own + other), of its weights to the two."""

    mean: np.ndarray
    deviation: np.ndarray


def are_clear_cut(links: Links, labels: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """For each region: whether the vertices along its boundaries all lean well to their own side."""
    mean, deviation = _leaning(links, labels, regions)
    return np.isnan(mean) | (mean > _CLEAR_CUT * deviation)


def are_seamless(
    links: Links, counts: np.ndarray, labels: np.ndarray, regions: np.ndarray, lenience: float = 1
) -> np.ndarray:
    """For each region: whether nothing marks its boundaries, so that its groups are mere slices of one."""
    mean, deviation = _leaning(links, labels, regions)
    inside, between = _edges(links, counts, labels, regions)
    with np.errstate(invalid="ignore", divide="ignore"):
        similarity, triangles = (between[1:] / between[0]) / (inside[1:] / inside[0])
        vertices = sums_by(regions, np.bincount(labels))
        degree = (inside[0] + between[0]) / vertices
        # A cut seeks out the weak edges, and finds the fewer of them the higher the degrees are.
        are_alike = similarity > lenience * np.clip(1 - 0.84 / np.cbrt(degree), 2 / 3, 0.73)
    are_alike &= triangles > lenience / 2
    # Edges of many triangles but low similarity join hubs, each with its own following.
    are_alike &= (lenience * triangles < 1.25 * similarity) | (vertices < _FEWEST_FOR_HUBS)
    return are_alike & (lenience * mean < np.minimum(0.6, _BLURRED * deviation))


def regions_of(groups: Links) -> np.ndarray:
    """Join the groups that touch broadly. A narrow neck between two clouds parts two regions."""
    roots, chances = singletons(groups.nodes), groups.chances(np.full(len(groups.totals), _CLOSE))
    _join_close(*groups.rows, groups.strengths, chances[groups.components], roots)
    return renumber(roots)


def _leaning(links: Links, labels: np.ndarray, regions: np.ndarray) -> Leaning:
    """`regions` has a number for each group. A region without a boundary has NaN."""
    sums = np.empty((3, links.nodes), np.float32)
    over_rows(_sum_leanings, links.offsets, links.threads, *links.rows, labels, regions, sums)
    weight, first, second = (sums_by(regions, sums_by(labels, row)) for row in sums)
    with np.errstate(invalid="ignore"):
        return Leaning(first / weight, np.sqrt(np.maximum(second / weight - (first / weight) ** 2, 0)))


def _edges(links: Links, counts: np.ndarray, labels: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """Inside groups and between them, for each region: the edges, their similarities and their triangles."""
    scales = (1 / np.sqrt(np.diff(links.offsets) + 1.0)).astype(np.float32)
    sums = np.empty((6, links.nodes), np.float32)
    arguments = links.offsets, links.neighbours, counts, scales, labels, regions, sums
    over_rows(_sum_edges, links.offsets, links.threads, *arguments)
    return np.reshape([sums_by(regions, sums_by(labels, row)) for row in sums], (2, 3, -1))


@jit
def _join_close(
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    strengths: np.ndarray,
    chances: np.ndarray,
    roots: np.ndarray,
) -> None:
    for u in range(len(roots)):
        for entry in range(offsets[u], offsets[u + 1]):
            if unpacked(weights[entry]) >= chances[u] * strengths[u] * strengths[neighbours[entry]]:
                join(roots, u, neighbours[entry])
    for u in range(len(roots)):
        roots[u] = find_root(roots, u)


@jit
def _sum_leanings(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    regions: np.ndarray,
    moments: np.ndarray,
) -> None:
    most = 0
    for u in range(first, last):
        most = max(most, offsets[u + 1] - offsets[u])
    groups, sums = np.full(table_size(most), EMPTY, np.int32), np.zeros(table_size(most))
    slots = np.empty(most + 1, np.int64)
    for u in range(first, last):
        size, used, own = table_size(offsets[u + 1] - offsets[u]), 0, labels[u]
        for entry in range(offsets[u], offsets[u + 1]):
            group = unchecked(labels)[unchecked(neighbours)[entry]]
            used = add(groups, sums, slots, size, used, group, unpacked(unchecked(weights)[entry]))
        inside, region, weight, plain, squared = sums[slot_of(groups, size, own)], regions[own], 0.0, 0.0, 0.0
        for index in range(used):
            group, total = take(groups, sums, unchecked(slots)[index])
            lean = (inside - total) / (inside + total)
            total *= (group != own) & (unchecked(regions)[group] == region)
            weight, plain, squared = weight + total, plain + total * lean, squared + total * lean * lean
        moments[0, u], moments[1, u], moments[2, u] = weight, plain, squared


@jit
def _sum_edges(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    counts: np.ndarray,
    scales: np.ndarray,
    labels: np.ndarray,
    regions: np.ndarray,
    sums: np.ndarray,
) -> None:
    own_sums = np.empty(len(sums))
    for u in range(first, last):
        own_sums[:], own = 0, labels[u]
        region = regions[own]
        for entry in range(offsets[u], offsets[u + 1]):
            v, common = unchecked(neighbours)[entry], unchecked(counts)[entry]
            if unchecked(regions)[unchecked(labels)[v]] == region:
                side = 3 * (unchecked(labels)[v] != own)
                unchecked(own_sums)[side] += 1
                unchecked(own_sums)[side + 1] += (common + 2) * scales[u] * unchecked(scales)[v]
                unchecked(own_sums)[side + 2] += common
        for row in range(len(sums)):
            sums[row, u] = own_sums[row]
