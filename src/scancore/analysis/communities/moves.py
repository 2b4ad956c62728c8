"""Move each vertex to the group with which it has the most weight, less what chance would give."""

import numpy as np

from scancore.graph.csr import read_only
from scancore.support.intrinsics import prefetch, unchecked
from scancore.support.jit import jit

UNWEIGHTED = np.empty(0, np.float32)

_MOST_ROUNDS = 20
_SETTLED = 200  # a round that moves fewer than one vertex in so many is the last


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
