"""The links of a fat tree, and which of them a message takes."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import numpy as np

from scancore.network.tree import MAX_LEAVES, Tree, whole_numbers
from scancore.support.errors import InputError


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
