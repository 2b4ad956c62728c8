"""The links between groups, each of which becomes one node."""

import numpy as np

from scancore.analysis.communities.groups import Groups, groups_of, over_groups
from scancore.analysis.communities.links import Links, Tally, add_row, node_at
from scancore.graph.csr import read_only
from scancore.support.jit import jit, unchecked


def contracted(links: Links, labels: np.ndarray, threads: int) -> Links:
    strengths = np.bincount(labels, links.strengths)
    groups = groups_of(links.offsets, labels, len(strengths))
    degrees = np.zeros(len(strengths) + 1, np.int64)
    pieces = over_groups(_contract, links, groups, threads, degrees)
    neighbours, weights = map(
        np.concatenate, zip((links.neighbours[:0], links.weights[:0]), *pieces, strict=True)
    )
    return Links(read_only(degrees.cumsum(), np.int64), read_only(neighbours, np.uint32), weights, strengths)


@jit
def _contract(
    first: int, last: int, links: Links, groups: Groups, tally: Tally, degrees: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    room, end = groups.work[last] - groups.work[first] + 1, 0
    neighbours, weights = np.empty(room, np.uint32), np.empty(room, np.float32)
    for own in range(first, last):
        used, start = 0, end
        for place in range(groups.starts[own], groups.starts[own + 1]):
            used = add_row(links, node_at(links, groups.members, place), groups.labels, tally, used)
        for index in range(used):
            group = unchecked(tally.met)[index]
            unchecked(neighbours)[end] = group
            unchecked(weights)[end] = unchecked(tally.sums)[group]
            unchecked(tally.sums)[group] = 0
            end += group != own
        degrees[own + 1] = end - start
    return neighbours[:end], weights[:end]
