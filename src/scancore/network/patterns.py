"""Who sends how much to whom in each collective algorithm, and what that costs on a tree."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scancore.network.tree import Tree
from scancore.support.errors import InputError


class Step(NamedTuple):
    """Messages that travel at one time, `repeats` times over. Sizes are in blocks: one rank's data."""

    sources: np.ndarray
    targets: np.ndarray
    blocks: np.ndarray | int
    repeats: int = 1


def strides(ranks: int) -> list[int]:
    """The powers of two below `ranks`, ascending."""
    return [1 << bit for bit in range((ranks - 1).bit_length())]


def binomial_children(rank: int, ranks: int) -> list[int]:
    """Children in the binomial tree at rank 0, smallest subtree first. Child r + i heads up to i ranks."""
    return [rank + stride for stride in strides(min(rank & -rank or ranks, ranks - rank))]


def binomial_parent(rank: int) -> int:
    return rank & (rank - 1)


def _recursive_doubling(ranks: int) -> Iterator[Step]:
    if ranks.bit_count() != 1:
        raise InputError(f"recursive-doubling needs a power of two of ranks, not {ranks}; use bruck")
    everyone = np.arange(ranks)
    return (Step(everyone, everyone ^ stride, stride) for stride in strides(ranks))


def _bruck(ranks: int) -> Iterator[Step]:
    everyone = np.arange(ranks)
    for stride in strides(ranks):
        yield Step(everyone, (everyone - stride) % ranks, min(stride, ranks - stride))


def _ring(ranks: int) -> Iterator[Step]:
    everyone = np.arange(ranks)
    yield Step(everyone, (everyone + 1) % ranks, 1, repeats=ranks - 1)


def _binomial_gather(ranks: int) -> Iterator[Step]:
    for stride in strides(ranks):
        children = np.arange(stride, ranks, 2 * stride)
        yield Step(children, children - stride, np.minimum(stride, ranks - children))


def _binomial_broadcast(ranks: int) -> Iterator[Step]:
    for children, parents, *_ in reversed(list(_binomial_gather(ranks))):
        yield Step(parents, children, 1)


PATTERNS: dict[str, Callable[[int], Iterator[Step]]] = {
    "recursive-doubling": _recursive_doubling,
    "ring": _ring,
    "bruck": _bruck,
    "binomial-broadcast": _binomial_broadcast,
    "binomial-gather": _binomial_gather,
}


def steps(pattern: str, ranks: int) -> list[Step]:
    if pattern not in PATTERNS:
        raise InputError(f"unknown pattern {pattern!r}; choose one of {', '.join(PATTERNS)}")
    return list(PATTERNS[pattern](ranks))


def level_distances(tree: Tree, distances: Sequence[float] | None = None) -> np.ndarray:
    """The distance between two cores that first meet at each level; by default 1, 2, 4, 6, 8, ..."""
    if distances is None:
        return np.maximum(2 * np.arange(tree.levels), 1)
    if len(distances) != tree.levels:
        raise InputError(f"distances needs {tree.levels} numbers for the tree {tree}, not {len(distances)}")
    if not all(near <= far for near, far in pairwise([0, *distances, 1_000_000])):
        raise InputError(
            "distances must lie between 0 and 1000000, and must not fall from one level to the next"
        )
    return np.array(distances)


def hop_bytes(
    tree: Tree, pattern: str, placement: np.ndarray, distances: Sequence[float] | None = None
) -> float:
    """Blocks times the distance that they travel, when rank r runs on core placement[r]."""
    distance = level_distances(tree, distances)
    return sum(
        repeats * (blocks * distance[tree.meeting_level(placement[sources], placement[targets])]).sum().item()
        for sources, targets, blocks, repeats in steps(pattern, len(placement))
    )
