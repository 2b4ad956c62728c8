"""A machine as a tree with a core at each leaf. Subtrees of one level need not be of one size.

A `Fabric` adds the links of a fat tree, and says which of them a message takes.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from scancore.support.errors import InputError

MAX_LEAVES = 1 << 20
MAX_LEVELS = 24


@dataclass(frozen=True, eq=False)
class Tree:
    """`subtrees[level, leaf]` numbers, from left to right, the subtree of that level that holds a leaf.

    Level 0 is just above the leaves and the last level is the root. The lowest `node_levels` levels lie
    inside a node (its sockets, then the node itself); the others are switches.
    """

    subtrees: np.ndarray
    node_levels: int = 0

    @classmethod
    def parse(cls, text: str) -> "Tree":
        """The even tree m1xm2x...: m1 leaves under each lowest switch, m2 of those under the next, ..."""
        shape = whole_numbers(text, "x", "a tree is written like 4x2x8")
        if prod(shape) > MAX_LEAVES or len(shape) > MAX_LEVELS:
            raise InputError(
                f"the tree {text} is past the limit of {MAX_LEAVES} leaves or {MAX_LEVELS} levels"
            )
        return cls(np.arange(prod(shape)) // np.cumprod(shape)[:, None])

    @classmethod
    def from_paths(
        cls, paths: Sequence[Sequence[Hashable]], node_levels: int = 0
    ) -> tuple["Tree", np.ndarray]:
        """A tree with a leaf for each path, and the leaf that each path got.

        A path names the subtrees on the way down from the root, without the root and the leaf.
        """
        numbers = np.zeros((len(paths[0]) + 1, len(paths)), np.int64)
        for depth in range(1, len(numbers)):
            seen: dict[tuple[Hashable, ...], int] = {}
            numbers[-1 - depth] = [seen.setdefault(tuple(path[:depth]), len(seen)) for path in paths]
        order = np.lexsort(numbers)
        starts = np.diff(numbers[:, order], prepend=0) != 0
        return cls(np.cumsum(starts, axis=1), node_levels), np.argsort(order)

    @property
    def leaves(self) -> int:
        return int(self.subtrees.shape[1])

    @property
    def levels(self) -> int:
        return len(self.subtrees)

    @property
    def shape(self) -> tuple[int, ...] | None:
        """(m1, m2, ...), or None for an uneven tree."""
        children = [self.children(level) for level in range(self.levels)]
        return None if any(np.ptp(counts) for counts in children) else tuple(int(c[0]) for c in children)

    @property
    def nodes(self) -> np.ndarray:
        """The node of each leaf: what has one link into the network."""
        return self.below(self.node_levels)

    def below(self, level: int) -> np.ndarray:
        """For each leaf, its subtree one level down, which at level 0 is the leaf itself."""
        return self.subtrees[level - 1] if level else np.arange(self.leaves)

    def sizes(self, level: int) -> np.ndarray:
        """Leaves in each subtree of a level."""
        return np.bincount(self.subtrees[level])

    def children(self, level: int) -> np.ndarray:
        """Children of each subtree of a level."""
        return np.bincount(self.subtrees[level][np.diff(self.below(level), prepend=-1) != 0])

    def meeting_level(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The lowest level at which two leaves share a subtree."""
        return (self.subtrees[:, one] != self.subtrees[:, other]).sum(axis=0)

    def interleaving(self) -> np.ndarray:
        """Each leaf's turn when every subtree takes its children in rotation, in proportion to their sizes.

        On an even tree this reverses the digits of a leaf's number.
        """
        turns = np.zeros(self.leaves, np.int64)
        for level, subtree in enumerate(self.subtrees):
            child = self.below(level)
            turns = place_in_group(subtree, (turns + 0.5) / np.bincount(child)[child])
        return turns

    def first(self, leaves: int) -> "Tree":
        """The part of the tree that so many ranks fill from the left."""
        if leaves > self.leaves:
            raise InputError(f"the tree {self} has {self.leaves} leaves, too few for {leaves} ranks")
        return Tree(self.subtrees[:, :leaves], self.node_levels)

    def with_cores(self, text: str) -> "Tree":
        """Make each leaf a node of CORESxSOCKETS, or of so many cores on one socket."""
        advice = "the cores of a node are written like 16, or 8x2 for two sockets of 8"
        cores, sockets, *extra = [*whole_numbers(text, "x", advice), 1]
        if len(extra) > 1:
            raise InputError(f"{advice}, not {text!r}")
        inside = Tree.parse(f"{cores}x{sockets}x{self.leaves}").subtrees[:2]
        return Tree(np.vstack([inside, self.subtrees[:, inside[1]]]), node_levels=2)

    def __str__(self) -> str:
        """Like 4x2x8; a level whose subtrees have 3 to 4 children reads 3-4."""
        spans = [(c.min(), c.max()) for c in map(self.children, range(self.levels))]
        return "x".join(str(low) if low == high else f"{low}-{high}" for low, high in spans)


def whole_numbers(text: str, separator: str, advice: str) -> tuple[int, ...]:
    parts = [part.strip() for part in text.lower().split(separator)]
    if not all(re.fullmatch(r"0*[1-9][0-9]{0,8}", part) for part in parts):
        raise InputError(f"{advice}, with whole numbers from 1 up, not {text!r}")
    return tuple(map(int, parts))


def place_in_group(groups: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """Each item's position within its group, when a group is sorted by `keys` (the first leading)."""
    order = np.lexsort((*keys[::-1], groups))
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places


@dataclass(frozen=True, eq=False)
class Fabric:
    """A tree in which each node has one link up, and each switch below the top has `uplinks[its level]`.

    A subtree of switches thus has uplinks[0] * uplinks[1] * ... links to the rest. A route is a number whose
    digits, in those bases and lowest first, pick the uplink at each switch; the way down mirrors the way up.
    """

    tree: Tree
    uplinks: tuple[int, ...]

    @classmethod
    def parse(cls, tree: Tree, uplinks: str | None) -> "Fabric":
        """`uplinks` reads like 4,2. Without it each switch has as many links up as down."""
        levels = range(tree.node_levels, tree.levels - 1)
        if uplinks is None:
            return cls(tree, tuple(int(tree.children(level).max()) for level in levels))
        counts = whole_numbers(uplinks, ",", "uplinks are written like 4,2")
        if len(counts) != len(levels):
            raise InputError(
                f"uplinks needs a number for each level of switches below the top: the tree {tree} "
                f"has {len(levels)}, and {uplinks} gives {len(counts)}"
            )
        if prod(counts) > MAX_LEAVES:
            raise InputError(f"uplinks {uplinks} would need more than {MAX_LEAVES} top switches")
        return cls(tree, counts)

    def tiers(self) -> Iterator[tuple[np.ndarray, int]]:
        """For nodes and then each level of switches: the subtree of each leaf, and a subtree's links out."""
        for tier in range(len(self.uplinks) + 1):
            yield self.tree.below(self.tree.node_levels + tier), prod(self.uplinks[:tier])

    def d_mod_k(self, destinations: np.ndarray) -> np.ndarray:
        """The usual static routes, which depend on the destination alone."""
        return self.tree.nodes[destinations]

    def links_taken(self, destinations: np.ndarray, routes: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """For each tier of a table destinations[phase, source]: who crosses it, by which link up and down."""
        for subtree, links in self.tiers():
            arrival, link = subtree[destinations], routes % links
            yield arrival != subtree, subtree * links + link, arrival * links + link
