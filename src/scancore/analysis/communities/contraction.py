"""The links between groups, each of which becomes one node."""

from dataclasses import replace

import numpy as np

from scancore.analysis.communities.labels import of_groups, sums_by
from scancore.analysis.communities.links import BLOCK, Links, fetch_labels, packed, unpacked
from scancore.analysis.communities.tally import EMPTY, add, table_size, take
from scancore.graph.csr import read_only
from scancore.support.jit import jit, unchecked
from scancore.support.parallel import over_rows


def contracted(links: Links, labels: np.ndarray) -> Links:
    count = int(labels.max(initial=-1)) + 1
    members, starts, work, room = _by_group(links.offsets, labels, count)
    neighbours, weights = np.empty(room[-1], np.uint32), np.empty(room[-1], np.uint16)
    offsets = np.zeros(count + 1, np.int64)
    arguments = labels, members, starts, room, offsets, neighbours, weights
    over_rows(_contract, work, links.threads, *links.rows, *arguments)
    _close_up(room, offsets, neighbours, weights)
    neighbours.resize(offsets[-1], refcheck=False)
    weights.resize(offsets[-1], refcheck=False)
    return replace(
        links,
        offsets=read_only(offsets, np.int64),
        neighbours=read_only(neighbours, np.uint32),
        weights=weights,
        strengths=sums_by(labels, links.strengths),
        components=of_groups(labels, links.components),
    )


@jit
def _by_group(offsets: np.ndarray, labels: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """The nodes, group by group. For each group, where its members, its entries and its new row start."""
    starts, work = np.zeros(count + 2, np.int64), np.zeros(count + 1, np.int64)
    room, members = np.zeros(count + 1, np.int64), np.empty(len(labels), np.int32)
    for node in range(len(labels)):
        starts[labels[node] + 2] += 1
        work[labels[node] + 1] += offsets[node + 1] - offsets[node]
    for group in range(count):
        room[group + 1] = room[group] + min(work[group + 1], count)
        starts[group + 2] += starts[group + 1]
        work[group + 1] += work[group]
    for node in range(len(labels)):
        members[starts[labels[node] + 1]] = node
        starts[labels[node] + 1] += 1
    return members, starts, work, room


@jit
def _contract(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    room: np.ndarray,
    new_degrees: np.ndarray,
    new_neighbours: np.ndarray,
    new_weights: np.ndarray,
) -> None:
    most, longest = 0, 0
    for own in range(first, last):
        most = max(most, room[own + 1] - room[own])
    for u in members[starts[first] : starts[last]]:
        longest = max(longest, offsets[u + 1] - offsets[u])
    groups, sums = np.full(table_size(most), EMPTY, np.int32), np.zeros(table_size(most))
    slots, met = np.empty(most + 1, np.int64), np.empty(longest + BLOCK, np.int32)
    fetched, next_met = starts[first], 0
    for own in range(first, last):
        size, used, end = table_size(room[own + 1] - room[own]), 0, room[own]
        for place in range(starts[own], starts[own + 1]):
            if place == fetched:
                fetched = fetch_labels(
                    offsets, neighbours, weights, labels, members, place, starts[last], met
                )[0]
                next_met = 0
            for entry in range(offsets[members[place]], offsets[members[place] + 1]):
                weight = unpacked(unchecked(weights)[entry])
                used = add(groups, sums, slots, size, used, unchecked(met)[next_met], weight)
                next_met += 1
        for index in range(used):
            group, total = take(groups, sums, slots[index])
            if group != own and total > 0:
                unchecked(new_neighbours)[end], unchecked(new_weights)[end] = group, packed(total)
                end += 1
        new_degrees[own + 1] = end - room[own]


@jit
def _close_up(room: np.ndarray, offsets: np.ndarray, neighbours: np.ndarray, weights: np.ndarray) -> None:
    """`offsets` holds the degrees at first."""
    for node in range(len(room) - 1):
        source, target = room[node], offsets[node]
        for index in range(offsets[node + 1]):
            unchecked(neighbours)[target + index] = unchecked(neighbours)[source + index]
            unchecked(weights)[target + index] = unchecked(weights)[source + index]
        offsets[node + 1] += target
