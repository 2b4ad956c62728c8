"""Groups of high modularity at one resolution, by the method of Traag, Waltman and van Eck (2019).

Nodes move between groups. Each group is then refined into well-connected parts, and the parts become the
nodes of a smaller graph, on which they can move as wholes.
"""

import numpy as np

from scancore.analysis.communities.contraction import contracted
from scancore.analysis.communities.groups import Groups, groups_of, over_groups
from scancore.analysis.communities.labels import of_groups, renumber
from scancore.analysis.communities.links import Links, Tally, add_row, node_at
from scancore.analysis.communities.moves import moved
from scancore.scan.forest import singletons
from scancore.support.jit import jit, unchecked

_MOST_ITERATIONS = 8
_THOROUGH_EDGES = 1 << 18  # up to here, every resolution can afford the whole method
_FINE, _COARSE = 1e-4, 1e-2  # gains in modularity that are not worth another round


def is_small(links: Links) -> bool:
    return len(links.neighbours) <= 2 * _THOROUGH_EDGES


def optimised(links: Links, labels: np.ndarray, resolution: float, threads: int) -> np.ndarray:
    """Iterate, from these labels, for as long as that pays."""
    for seed in range(_MOST_ITERATIONS):
        labels, gain = _iteration(links, labels, resolution, threads, seed)
        if gain <= _tolerance(links):
            break
    return labels


def merged(links: Links, resolution: float, threads: int) -> np.ndarray:
    """Only the first moves, from each node alone."""
    return moved(links, singletons(len(links.strengths)), resolution, _tolerance(links), threads)[0]


def _tolerance(links: Links) -> float:
    return _FINE if is_small(links) else _COARSE


def _iteration(
    links: Links, labels: np.ndarray, resolution: float, threads: int, seed: int
) -> tuple[np.ndarray, float]:
    chance, nodes, gain = resolution / links.strengths.sum(), singletons(len(labels)), 0.0
    while True:
        labels, gained = moved(links, labels, resolution, _FINE, threads, seed)
        gain += gained
        parts = singletons(len(labels))
        groups = groups_of(links.offsets, labels, labels.max() + 1)
        over_groups(_refine, links, groups, threads, chance, parts, links.strengths.copy())
        parts = renumber(parts)
        if parts.max() + 1 == len(parts):
            return labels[nodes], gain
        links, labels, nodes = contracted(links, parts, threads), of_groups(parts, labels), parts[nodes]


@jit
def _refine(
    first: int,
    last: int,
    links: Links,
    groups: Groups,
    tally: Tally,
    chance: float,
    parts: np.ndarray,
    volumes: np.ndarray,
) -> None:
    """Each node that is still alone joins the best part of its group. A part has the label of a node.

    Other threads change the parts of other groups meanwhile, but those are passed over.
    """
    for place in range(groups.starts[first], groups.starts[last]):
        u = node_at(links, groups.members, place)
        own, strength, best = groups.labels[u], links.strengths[u], 0.0
        if volumes[u] != strength:
            continue
        for index in range(add_row(links, u, parts, tally, 0)):
            part = unchecked(tally.met)[index]
            gain = unchecked(tally.sums)[part] - chance * strength * unchecked(volumes)[part]
            if (gain > best) & (unchecked(groups.labels)[part] == own):
                parts[u], best = part, gain
            unchecked(tally.sums)[part] = 0
        if parts[u] != u:
            volumes[parts[u]] += strength
