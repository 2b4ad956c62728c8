"""Coarser and finer communities than the chosen ones, each level nested in the one before."""

import numpy as np

from scancore.analysis.communities.contraction import contracted
from scancore.analysis.communities.labels import of_groups, renumber
from scancore.analysis.communities.ladder import groups_at, merged
from scancore.analysis.communities.links import Links, unpacked
from scancore.analysis.communities.roles import communities_among, heads
from scancore.analysis.communities.scale import Scale
from scancore.graph.csr import Graph
from scancore.kernel.assignment import NO_CLUSTER
from scancore.scan.forest import find_root, join, singletons
from scancore.support.errors import InputError
from scancore.support.jit import jit

_COARSER, _FINER = 5, 6  # levels, at most
_LOWEST = 1 / 8  # the resolution of the coarsest
_FINEST_SIZE = 16  # about the most vertices that a group of the finest can have
_CROWDING = 1.7  # the finer levels lie closer together near the chosen one
_ROUNDS_OF_MERGERS = 8  # a round makes one in so many of the mergers that are still needed


def levels_around(graph: Graph, links: Links, chosen: Scale) -> list[np.ndarray]:
    """The levels that differ, from the coarsest to the finest."""
    levels, above = [chosen.labels], chosen.resolutions
    for step in range(1, _COARSER + 1):
        resolutions = chosen.resolutions * (_LOWEST / chosen.resolutions) ** (step / _COARSER)
        coarser = _coarser(graph, links, levels[0], above, resolutions)
        if len(heads(coarser)) < len(heads(levels[0])):
            levels.insert(0, coarser)
        above = resolutions
    span = np.maximum(links.sizes / _FINEST_SIZE / chosen.resolutions, 4)
    for step in range(1, _FINER + 1):
        finer = _finer(graph, links, levels[-1], chosen.resolutions * span ** (step / _FINER) ** _CROWDING)
        if len(heads(finer)) > len(heads(levels[-1])):
            levels.append(finer)
    return levels


def with_count(graph: Graph, links: Links, levels: list[np.ndarray], wanted: int) -> np.ndarray:
    """So many communities, nested between two of the levels, or beyond their ends."""
    levels, resolutions = [communities_among(graph, links.components, links.threads), *levels], 1.0
    if wanted < (fewest := len(heads(levels[0]))):
        raise InputError(
            f"cannot make {wanted:,} communities: the graph has {fewest:,} separate parts of three vertices "
            "or more, and a community is connected"
        )
    while len(heads(levels[-1])) < wanted and (resolutions := 2 * resolutions) < 2 * links.nodes:
        finer = _finer(graph, links, levels[-1], np.full(len(links.totals), resolutions))
        levels += [finer] if len(heads(finer)) > len(heads(levels[-1])) else []
    counts = [len(heads(level)) for level in levels]
    if wanted > counts[-1]:
        raise InputError(
            f"cannot make {wanted:,} communities: the graph splits into {counts[-1]:,} at most, "
            "as each has three vertices or more"
        )
    place = int(np.searchsorted(counts, wanted, "right")) - 1
    if counts[place] == wanted:
        return levels[place]
    return _merged_down(graph, links.within(levels[place]), levels[place + 1], wanted)


def _as_groups(communities: np.ndarray) -> np.ndarray:
    """A vertex in no community is a group of its own."""
    return renumber(np.where(communities == NO_CLUSTER, singletons(len(communities)), communities))


def _coarser(
    graph: Graph, links: Links, communities: np.ndarray, above: np.ndarray, resolutions: np.ndarray
) -> np.ndarray:
    groups = _as_groups(communities)
    mergers = merged(contracted(links, groups), above, resolutions)
    coarser = communities_among(graph, mergers[groups], links.threads)
    return _where_fewer(links, coarser, communities)


def _where_fewer(links: Links, coarser: np.ndarray, communities: np.ndarray) -> np.ndarray:
    """A component without a merger stays as it was, so that its levels do not depend on the others'."""
    new, old = (
        np.bincount(links.components[heads(labels)], minlength=len(links.totals))
        for labels in (coarser, communities)
    )
    return np.where((new < old)[links.components], coarser, communities)


def _finer(graph: Graph, links: Links, communities: np.ndarray, resolutions: np.ndarray) -> np.ndarray:
    """A community that would only shed vertices stays whole."""
    is_out, groups = communities == NO_CLUSTER, _as_groups(communities)
    labels = groups_at(links.within(groups), resolutions)
    parts = communities_among(graph, np.where(is_out, NO_CLUSTER, labels), links.threads)
    is_split = np.bincount(groups[heads(parts)], minlength=links.nodes) > 1
    return np.where(is_split[groups], parts, communities)


def _merged_down(graph: Graph, links: Links, communities: np.ndarray, wanted: int) -> np.ndarray:
    """Merge first where modularity loses least, at a resolution at which no merger gains."""
    labels, surplus = _as_groups(communities), len(heads(communities)) - wanted
    groups, is_community = contracted(links, labels), of_groups(labels, communities != NO_CLUSTER)
    while surplus:
        roots, mergers = singletons(groups.nodes), -(-surplus // _ROUNDS_OF_MERGERS)
        _merge_closest(*groups.rows, groups.strengths, groups.strengths.sum(), mergers, is_community, roots)
        step, surplus = renumber(roots), surplus - mergers
        labels, groups, is_community = (
            step[labels],
            contracted(groups, step),
            of_groups(step, is_community[roots]),
        )
    return communities_among(graph, np.where(is_community[labels], labels, NO_CLUSTER), links.threads)


@jit
def _merge_closest(
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    strengths: np.ndarray,
    total: float,
    mergers: int,
    is_community: np.ndarray,
    roots: np.ndarray,
) -> None:
    """A lone vertex may join a group on the way, which counts as no merger."""
    owners, chances = np.empty(len(neighbours), np.int32), np.empty(len(neighbours))
    gains, resolution = np.empty(len(neighbours)), 1.0
    for u in range(len(roots)):
        for entry in range(offsets[u], offsets[u + 1]):
            owners[entry], gains[entry] = u, unpacked(weights[entry])
            chances[entry] = strengths[u] * strengths[neighbours[entry]] / total
            if is_community[u] & is_community[neighbours[entry]]:
                resolution = max(resolution, gains[entry] / chances[entry])
    for entry in np.argsort(resolution * chances - gains, kind="mergesort"):
        one, other = find_root(roots, owners[entry]), find_root(roots, neighbours[entry])
        if one != other and mergers:
            mergers -= is_community[one] & is_community[other]
            is_community[join(roots, one, other)] = is_community[one] | is_community[other]
    for u in range(len(roots)):
        roots[u] = find_root(roots, u)
