"""The one rule for the scale.

Take the resolution whose groups describe a random walk most briefly. But if the groups at the lowest one
leave much less of that cut, the finer ones were mere slices, so take those.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scancore.analysis.communities.contraction import contracted
from scancore.analysis.communities.leiden import is_small, merged, optimised
from scancore.analysis.communities.links import Links
from scancore.scan.forest import singletons
from scancore.support.jit import inline, jit

RESOLUTIONS = (
    *(512 * 4**power for power in range(8, 0, -1)),
    512,
    256,
    128,
    64,
    32,
    16,
    8,
    4,
    2.8,
    2,
    1.4,
    1,
    0.7,
)
_TOP, _FIRST_SIZE = 512, 128
_SLICES = 0.6


class Rung(NamedTuple):
    resolution: float
    labels: np.ndarray  # for each vertex
    length: float  # the map equation (Rosvall and Bergstrom, 2008), less a constant
    cut: float
    modularity: float  # at the resolution 1
    next_merger: float  # the resolution below which two of the groups gain by merging


def chosen_groups(links: Links, threads: int) -> tuple[np.ndarray, float]:
    """Their labels, and their resolution."""
    ladder = rungs(links, threads)
    shortest = above = lowest = next(ladder)
    for rung in ladder:
        # Below the resolution 1, faint groups all merge into one, whose cut of 0 says nothing.
        if rung.resolution >= 1 or 2 * rung.modularity >= above.modularity:
            shortest, lowest = min(shortest, rung, key=lambda one: one.length), rung
        above = rung
    chosen = lowest if lowest.cut < _SLICES * shortest.cut else shortest
    return optimised(links, chosen.labels, chosen.resolution, threads), chosen.resolution


def top_resolution(vertices: int) -> float:
    """Groups merge below a size that grows with the graph, so a large graph needs higher rungs."""
    return max(_TOP, vertices / _FIRST_SIZE)


def rungs(links: Links, threads: int) -> Iterator[Rung]:
    """Each starts from the groups of the one above. In a large graph it only merges them."""
    groups = links
    rung = Rung(np.inf, singletons(len(links.strengths)), 0, 0, 0, np.inf)
    for resolution in (one for one in RESOLUTIONS if one <= top_resolution(len(links.strengths))):
        if is_small(links):
            labels = optimised(links, rung.labels, resolution, threads)
            rung = Rung(resolution, labels, *_figures(contracted(links, labels, threads)))
        elif resolution < rung.next_merger:
            mergers = merged(groups, resolution, threads)
            groups = contracted(groups, mergers, threads)
            rung = Rung(resolution, mergers[rung.labels], *_figures(groups))
        yield rung._replace(resolution=resolution)


@inline
def _x_log_x(x: float) -> float:
    return x * np.log(x) if x else 0.0


@jit
def _figures(groups: Links) -> tuple[float, float, float, float]:
    length = cut = squares = total = closest = 0.0
    for group, strength in enumerate(groups.strengths):
        leaving = 0.0
        for entry in range(groups.offsets[group], groups.offsets[group + 1]):
            leaving += groups.weights[entry]
            closest = max(
                closest, groups.weights[entry] / (strength * groups.strengths[groups.neighbours[entry]])
            )
        length += _x_log_x(leaving + strength) - 2 * _x_log_x(leaving)
        cut += leaving
        squares += strength**2
        total += strength
    return length + _x_log_x(cut), cut, 1 - cut / total - squares / total**2, closest * total
