"""Routes under which no two messages of a phase share a link. The optimal schedule is slow without them.

Uplinks are chosen from the lowest switches up. Messages that leave one subtree, or enter one, by the same
switch must take different uplinks of it: an edge colouring of a bipartite multigraph. Where some climb
further, the colours must also leave room higher up, and an integer program picks them.
"""

from contextlib import suppress
from math import prod
from typing import NamedTuple

import numpy as np

from scancore.network.schedules import load_bound
from scancore.network.tree import Fabric, Tree
from scancore.support.errors import InputError

_ATTEMPTS = 100


class _DeadEndError(Exception):
    """The uplinks chosen so far leave some message without a free one."""


class _Rivals(NamedTuple):
    """Of the messages `who` that share a subtree `where`, at most `room` may have any one colour."""

    who: np.ndarray
    where: np.ndarray
    room: int


def fewest_uplinks(tree: Tree, loads: list[int] | None = None) -> tuple[int, ...]:
    """Uplinks per switch that just carry so many messages out of each level; by default, the bound."""
    uplinks: list[int] = []
    for load in (load_bound(tree) if loads is None else loads)[tree.node_levels :]:
        uplinks.append(max(-(-load // prod(uplinks)), 1))
    return tuple(uplinks)


def contention_free_routes(fabric: Fabric, phases: np.ndarray) -> np.ndarray:
    """routes[phase, source] for a table of destinations[phase, source]."""
    random = np.random.default_rng(0)
    routes = np.zeros_like(phases)
    for phase, destinations in enumerate(phases):
        ends = _ends(fabric, destinations)
        # A choice at one tier can leave none at a later one. Another order of the messages chooses otherwise.
        for _ in range(_ATTEMPTS):
            with suppress(_DeadEndError):
                routes[phase] = _route_phase(ends, fabric.uplinks, random.permutation(len(destinations)))
                break
        else:
            raise InputError("found no contention-free routes with so few uplinks; allow one more per switch")
    return routes


def _ends(fabric: Fabric, destinations: np.ndarray) -> np.ndarray:
    """ends[tier of switches, source or destination, message] is a subtree."""
    ends = []
    for subtree, links in fabric.tiers():
        ends.append((subtree, subtree[destinations]))
        if (load := np.bincount(subtree, subtree != subtree[destinations]).max()) > links:
            raise InputError(
                f"no contention-free routes: {load:.0f} messages leave a subtree by {links} link(s)"
            )
    return np.array(ends)[1:]


def _route_phase(ends: np.ndarray, uplinks: tuple[int, ...], order: np.ndarray) -> np.ndarray:
    routes = np.zeros(len(order), np.int64)
    for tier in range(len(uplinks)):
        leaving = order[ends[tier, 0, order] != ends[tier, 1, order]]
        switch = routes[leaving]
        for number in np.unique(switch):
            messages = leaving[switch == number]
            routes[messages] += _choose_uplinks(ends[tier:, :, messages], uplinks[tier:]) * prod(
                uplinks[:tier]
            )
    return routes


def _choose_uplinks(ends: np.ndarray, uplinks: tuple[int, ...]) -> np.ndarray:
    """Colours for the messages at switches of one number; `ends` and `uplinks` start at their tier."""
    colours = np.array(_colour_edges(ends[0, 0].tolist(), ends[0, 1].tolist(), uplinks[0]))
    rivals = [
        _Rivals(np.flatnonzero(crossing), subtrees[crossing], prod(uplinks[1 : tier + 1]))
        for tier, crossing in enumerate(ends[:, 0] != ends[:, 1])
        for subtrees in ends[tier]
        if crossing.any()
    ]
    if all(np.bincount(where * uplinks[0] + colours[who]).max() <= room for who, where, room in rivals):
        return colours
    return _solve_for_colours(rivals, len(colours), uplinks[0])


def _colour_edges(sources: list[int], targets: list[int], colours: int) -> list[int]:
    """Koenig's colouring: where an edge's ends have no free colour in common, swap two along a path."""
    ends = [(2 * source, 2 * target + 1) for source, target in zip(sources, targets, strict=True)]
    edge_at: dict[int, list[int | None]] = {vertex: [None] * colours for pair in ends for vertex in pair}
    colour_of = [0] * len(ends)
    for edge, (source, target) in enumerate(ends):
        wanted, spare = edge_at[source].index(None), edge_at[target].index(None)
        vertex, colour = target, wanted
        while True:
            at = edge_at[vertex]
            following = at[colour]
            at[wanted], at[spare] = at[spare], at[wanted]
            if following is None:
                break
            colour = colour_of[following] = wanted + spare - colour
            vertex = sum(ends[following]) - vertex
        colour_of[edge] = wanted
        edge_at[source][wanted] = edge_at[target][wanted] = edge
    return colour_of


def _solve_for_colours(rivals: list[_Rivals], count: int, colours: int) -> np.ndarray:
    """Peel off one colour at a time. One program for all colours is exact, but its symmetry makes it slow."""
    from scipy import optimize

    sets = [
        (np.bincount(who[where == subtree], minlength=count), room)
        for who, where, room in rivals
        for subtree in np.unique(where)
    ]
    members, room = map(np.array, zip(*sets, strict=True))
    colour_of, left = np.zeros(count, np.int64), np.arange(count)
    for colour in range(colours - 1, 0, -1):
        # Take no more than there is room for, and leave no more than the other colours have room for.
        fits = optimize.LinearConstraint(members[:, left], members[:, left].sum(axis=1) - colour * room, room)
        taken = optimize.milp(np.zeros(len(left)), integrality=1, bounds=(0, 1), constraints=fits).x
        if taken is None:
            raise _DeadEndError
        colour_of[left[taken > 0.5]], left = colour, left[taken <= 0.5]
        if not len(left):
            break
    return colour_of
