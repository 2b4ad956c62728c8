"""Coarser and finer communities than the chosen ones, each level nested in the one before."""

from typing import NamedTuple

import numpy as np

from scancore.analysis.communities.connected import communities_among, components_of, flatten, heads
from scancore.analysis.communities.contraction import contracted
from scancore.analysis.communities.labels import of_groups, renumber
from scancore.analysis.communities.ladder import RESOLUTIONS, top_resolution
from scancore.analysis.communities.leiden import optimised
from scancore.analysis.communities.links import Links, within
from scancore.graph.csr import Graph
from scancore.kernel.assignment import NO_CLUSTER
from scancore.scan.forest import find_root, join, singletons
from scancore.support.errors import InputError
from scancore.support.jit import jit

_RESOLUTIONS = (*RESOLUTIONS, 0.5, 0.35, 0.25, 0.125)
_ROUNDS_OF_MERGERS = 8  # a round makes one in so many of the mergers that are still needed


class Levels(NamedTuple):
    graph: Graph
    links: Links
    threads: int

    @property
    def _finest(self) -> float:
        return 4 * top_resolution(self.graph.vertices)

    def around(self, chosen: np.ndarray, resolution: float) -> list[np.ndarray]:
        """The levels that differ, from the coarsest to the finest."""
        levels = [chosen]
        for lower in (other for other in _RESOLUTIONS if other < resolution):
            groups = _as_groups(levels[0])
            mergers = self._optimised(contracted(self.links, groups, self.threads), lower)
            coarser = communities_among(self.graph, mergers[groups], self.threads)
            if len(heads(coarser)) < len(heads(levels[0])):
                levels.insert(0, coarser)
        for higher in (other for other in reversed(_RESOLUTIONS) if resolution < other <= self._finest):
            self._split_last(levels, higher)
        return levels

    def with_count(self, levels: list[np.ndarray], wanted: int) -> np.ndarray:
        """So many communities, nested between two of the levels, or beyond their ends."""
        levels, resolution = [components_of(self.graph, self.threads), *levels], self._finest
        if wanted < (fewest := len(heads(levels[0]))):
            raise InputError(
                f"cannot make {wanted:,} communities: the graph has {fewest:,} separate parts of three "
                "vertices or more, and a community is connected"
            )
        while len(heads(levels[-1])) < wanted and (resolution := 2 * resolution) < 2 * self.graph.vertices:
            self._split_last(levels, resolution)
        counts = [len(heads(level)) for level in levels]
        if wanted > counts[-1]:
            raise InputError(
                f"cannot make {wanted:,} communities: the graph splits into {counts[-1]:,} at most, "
                "as each has three vertices or more"
            )
        place = int(np.searchsorted(counts, wanted, "right")) - 1
        if counts[place] == wanted:
            return levels[place]
        return self._merged_down(within(self.links, levels[place]), levels[place + 1], wanted)

    def _optimised(self, links: Links, resolution: float) -> np.ndarray:
        return optimised(links, singletons(len(links.strengths)), resolution, self.threads)

    def _split_last(self, levels: list[np.ndarray], resolution: float) -> None:
        """Add a level if any community splits. One that would only shed vertices stays whole."""
        groups = _as_groups(levels[-1])
        labels = self._optimised(within(self.links, groups), resolution)
        parts = communities_among(self.graph, labels, self.threads)
        is_split = np.bincount(groups[heads(parts)], minlength=len(groups)) > 1
        if is_split.any():
            levels.append(np.where(is_split[groups], parts, levels[-1]))

    def _merged_down(self, links: Links, communities: np.ndarray, wanted: int) -> np.ndarray:
        """Merge first where modularity loses least, at a resolution at which no merger gains."""
        labels = step = _as_groups(communities)
        surplus, is_community = len(heads(communities)) - wanted, of_groups(labels, communities != NO_CLUSTER)
        while surplus:
            links = contracted(links, step, self.threads)
            roots, mergers = singletons(len(is_community)), -(-surplus // _ROUNDS_OF_MERGERS)
            pairs = np.column_stack([np.repeat(roots, np.diff(links.offsets)), links.neighbours])
            chances = links.strengths[pairs].prod(axis=1)
            resolution = (links.weights / chances)[is_community[pairs].all(axis=1)].max(initial=0)
            _merge(
                pairs[np.argsort(resolution * chances - links.weights, kind="stable")],
                mergers,
                is_community,
                roots,
            )
            flatten(roots)
            step, surplus = renumber(roots), surplus - mergers
            labels, is_community = step[labels], of_groups(step, is_community[roots])
        return communities_among(self.graph, np.where(is_community[labels], labels, NO_CLUSTER), self.threads)


def _as_groups(communities: np.ndarray) -> np.ndarray:
    """A vertex in no community is a group of its own."""
    return renumber(np.where(communities == NO_CLUSTER, singletons(len(communities)), communities))


@jit
def _merge(pairs: np.ndarray, mergers: int, is_community: np.ndarray, roots: np.ndarray) -> None:
    """A lone vertex may join a group on the way, which counts as no merger."""
    for u, v in pairs:
        one, other = find_root(roots, u), find_root(roots, v)
        if one != other and mergers:
            mergers -= is_community[one] & is_community[other]
            is_community[join(roots, one, other)] = is_community[one] | is_community[other]
