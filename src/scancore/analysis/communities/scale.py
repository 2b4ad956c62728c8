"""Choose between two scales for each component: its small groups, and those of plain modularity."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from scancore.analysis.communities.boundaries import are_clear_cut, are_seamless, regions_of
from scancore.analysis.communities.contraction import contracted
from scancore.analysis.communities.labels import either, of_groups, renumber, sums_by
from scancore.analysis.communities.ladder import ROUNDS_ON_A_RUNG, groups_at, merged, next_rung, top_rung
from scancore.analysis.communities.links import Links, unpacked
from scancore.analysis.communities.moves import moved
from scancore.scan.forest import singletons
from scancore.support.jit import jit

_DESCENTS = 3
_LARGE = 0.7  # the resolution of the large groups
_SWALLOWED = 0.5  # small groups are pieces if the large ones leave less than this share of their cut
_LOOSELY_TIED = 1 / 20  # of the weight inside; a group whose strongest link is weaker is no piece
_COARSER = 0.35  # the resolution at which a region must be seamless too
_LENIENCE = 0.9  # of that second test

_VOTERS = 15
_MOST_VOTING_EDGES = 1 << 16  # a larger component is run once, for speed
_ALWAYS_KEPT = 0.05  # of the weight of an edge that no voter has inside a group


class Scale(NamedTuple):
    labels: np.ndarray  # for each vertex
    resolutions: np.ndarray  # for each component


def chosen_scale(links: Links, counts: np.ndarray) -> Scale:
    scale, large = _one_run(links)
    scale = _after_voting(links, scale)
    if large is None:
        return scale
    return _without_seams(links, counts, scale, large)


def _one_run(links: Links) -> tuple[Scale, Scale | None]:
    """The chosen groups, and the large ones. Those have the resolution 0 where the small are clear-cut."""
    small = _small_groups(links)
    is_open = ~are_clear_cut(links, small.labels, of_groups(small.labels, links.components))
    if not is_open.any():
        return small, None
    groups, resolutions = (
        contracted(links, small.labels),
        is_open * np.where(small.resolutions > 1.01, _LARGE, 1),
    )
    mergers = merged(groups, small.resolutions * is_open, resolutions)
    small_length, cut = _description(groups, singletons(groups.nodes))
    strongest = sums_by(groups.components, _strongest(groups.offsets, groups.weights))
    del groups
    large = Scale(moved(links, mergers[small.labels], resolutions), resolutions)
    large_length, large_cut = _description(links, large.labels)
    are_pieces = (large_cut < _SWALLOWED * cut) & (strongest > _LOOSELY_TIED * (links.totals - cut))
    are_pieces &= (large_cut > 0) & (large_length < xlogy(links.totals, links.totals))  # that of one group
    takes_large = is_open & (are_pieces | (large_length < small_length))
    chosen = _either(links, takes_large, large, small)
    # One large group has no boundaries to judge, so the search for seams takes the rung above.
    if (is_single := is_open & ~takes_large & (large_cut == 0)).any():
        ones = is_single * 1.0
        mergers = merged(contracted(links, small.labels), small.resolutions * is_single, ones)
        large = _either(links, is_single, Scale(moved(links, mergers[small.labels], ones), ones), large)
    return chosen, large


def _small_groups(links: Links) -> Scale:
    """Merge groups and move vertices by turns, since each may make the other worth while."""
    resolutions = top_rung(links)
    labels, is_active = moved(links, None, resolutions, ROUNDS_ON_A_RUNG), resolutions > 0
    for descent in range(_DESCENTS):
        mergers, lower = _descend(contracted(links, labels), resolutions * is_active)
        is_active &= (lower < resolutions) | (descent == 0)
        if not is_active.any():
            break
        resolutions = np.where(is_active, lower, resolutions)
        labels = moved(links, mergers[labels], resolutions * is_active)
    return Scale(labels, resolutions)


def _descend(groups: Links, resolutions: np.ndarray) -> Scale:
    """Merge, rung by rung, for as long as that shortens the description."""
    labels = singletons(groups.nodes)
    best, shortest = Scale(labels, resolutions), _description(groups, labels)[0]
    while (resolutions := next_rung(resolutions, 1)).any():
        step = moved(groups, None, resolutions, ROUNDS_ON_A_RUNG)
        length = _description(groups, step)[0]
        is_shorter = length < shortest
        is_shorter &= resolutions > 0
        if not is_shorter.any():
            break
        step = either(is_shorter[groups.components], step, singletons(groups.nodes))
        best = Scale(step[best.labels], np.where(is_shorter, resolutions, best.resolutions))
        groups, shortest, resolutions = contracted(groups, step), length, resolutions * is_shorter
    return best


def _description(links: Links, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each component, the map equation (Rosvall and Bergstrom, 2008) less a constant, and the cut."""
    cuts, components = links.cuts(labels), of_groups(labels, links.components)
    visits, cut = cuts + sums_by(labels, links.strengths), sums_by(components, cuts)
    return xlogy(cut, cut) + sums_by(components, xlogy(visits, visits) - 2 * xlogy(cuts, cuts)), cut


def _after_voting(links: Links, first: Scale) -> Scale:
    """Several runs vote on each edge and on the resolution, so that the luck of one decides little."""
    votes = sums_by(links.components, np.diff(links.offsets)) <= 2 * _MOST_VOTING_EDGES
    votes &= np.bincount(of_groups(first.labels, links.components)) > 1
    if not votes.any():
        return first
    part, nodes = links.of_components(votes), votes[links.components]
    runs = [Scale(first.labels[nodes], first.resolutions[votes])]
    runs += [_one_run(replace(part, seed=seed))[0] for seed in range(1, _VOTERS)]
    together, degrees = np.zeros(len(part.neighbours), np.uint8), np.diff(part.offsets)
    for run in runs:
        together += np.repeat(run.labels, degrees) == run.labels[part.neighbours]
    labels, resolutions = first.labels.copy(), first.resolutions.copy()
    resolutions[votes] = np.median([run.resolutions for run in runs], axis=0)
    part = part.scaled(together / np.float32(_VOTERS) + np.float32(_ALWAYS_KEPT))
    labels[nodes] = groups_at(part, resolutions[votes]) + (first.labels.max() + 1)
    return Scale(renumber(labels), resolutions)


def _without_seams(links: Links, counts: np.ndarray, scale: Scale, large: Scale) -> Scale:
    """A region whose large groups are mere slices becomes one group, and so takes the large scale."""
    is_large = scale.resolutions == large.resolutions
    large = _either(links, is_large, scale, large)
    regions, is_whole = _seamless(links, counts, large)
    is_large |= 2 * sums_by(links.components, is_whole) > links.sizes
    return _either(links, is_large, Scale(either(is_whole, regions, large.labels), large.resolutions), scale)


def _seamless(links: Links, counts: np.ndarray, large: Scale) -> tuple[np.ndarray, np.ndarray]:
    """For each vertex, its region, and whether that has no real boundary at this scale or a coarser one."""
    groups = contracted(links, large.labels)
    of_group = regions_of(groups)
    regions, components = of_group[large.labels], of_groups(of_group, groups.components)
    is_whole = are_seamless(links, counts, large.labels, of_group) & (large.resolutions > 0)[components]
    if is_whole.any():
        resolutions = (sums_by(components, is_whole) > 0) * _COARSER
        mergers = moved(groups.within(of_group), None, resolutions)
        coarse = moved(links.within(regions), mergers[large.labels], resolutions)
        of_group = of_groups(coarse, regions)
        is_whole &= are_seamless(links, counts, coarse, of_group, _LENIENCE) | (np.bincount(of_group) == 1)
    return regions, is_whole[regions]


def _either(links: Links, takes_first: np.ndarray, first: Scale, second: Scale) -> Scale:
    if takes_first.all() or not takes_first.any():
        return first if takes_first.all() else second
    labels = either(takes_first[links.components], first.labels, second.labels)
    return Scale(labels, np.where(takes_first, first.resolutions, second.resolutions))


@jit
def _strongest(offsets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    strongest = np.zeros(len(offsets) - 1)
    for u in range(len(strongest)):
        for entry in range(offsets[u], offsets[u + 1]):
            strongest[u] = max(strongest[u], unpacked(weights[entry]))
    return strongest
