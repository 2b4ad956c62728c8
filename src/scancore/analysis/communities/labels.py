"""Arrays that give each node the number of its group."""

import numpy as np

from scancore.scan.forest import find_root, join, singletons
from scancore.support.jit import jit, unchecked
from scancore.support.parallel import over_rows


def of_groups(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each group, the value that its nodes share."""
    shared = np.empty(labels.max(initial=-1) + 1, values.dtype)
    shared[labels] = values
    return shared


def common_parts(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Two nodes share a group if they do in both."""
    return np.unique(one.astype(np.int64) << 32 | other, return_inverse=True)[1].astype(np.int32)


def either(takes_first: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The first groups for the nodes that are flagged, and the second for the others."""
    return renumber(np.where(takes_first, first + (second.max(initial=-1) + 1), second))


def connected_parts(
    offsets: np.ndarray, neighbours: np.ndarray, labels: np.ndarray, threads: int
) -> np.ndarray:
    """For each node, the smallest that it reaches within its group. A negative label is in no group."""
    roots = singletons(len(labels))
    over_rows(_join_members, offsets, threads, offsets, neighbours, labels, roots)
    _flatten(roots)
    return roots


def sums_by(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    return _sums_by(labels, np.asarray(values, np.float64), labels.max(initial=-1) + 1)


@jit
def _sums_by(labels: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """np.bincount would first copy the labels."""
    sums = np.zeros(count)
    for node in range(len(labels)):
        unchecked(sums)[labels[node]] += values[node]
    return sums


def renumber(labels: np.ndarray) -> np.ndarray:
    """The same groups in the same order, numbered from 0 without gaps."""
    return _renumber(labels, labels.max(initial=-1) + 1)


@jit
def _renumber(labels: np.ndarray, count: int) -> np.ndarray:
    numbers, new, used = np.zeros(count, np.int32), np.empty(len(labels), np.int32), 0
    for label in labels:
        unchecked(numbers)[label] = 1
    for label in range(count):
        numbers[label], used = used, used + numbers[label]
    for node in range(len(labels)):
        new[node] = unchecked(numbers)[labels[node]]
    return new


@jit
def _join_members(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, labels: np.ndarray, roots: np.ndarray
) -> None:
    for u in range(first, last):
        own, root = labels[u], roots[u]
        for entry in range(offsets[u], offsets[u + 1] if own >= 0 else 0):
            v = unchecked(neighbours)[entry]
            if (v < u) & (unchecked(labels)[v] == own) & (unchecked(roots)[v] != root):
                root = join(roots, u, v)


@jit
def _flatten(roots: np.ndarray) -> None:
    for u in range(len(roots)):
        roots[u] = find_root(roots, u)
