"""Move each node to the group with which it has the most weight, less what chance would give.

That raises modularity. Its resolution scales the part of chance, so a higher one gives smaller groups.
The nodes of one turn choose at once, on any number of threads, and then move one by one if they still gain.
So nothing that a node sees depends on the threads. In a small graph, each node has a turn of its own.
"""

from typing import NamedTuple

import numpy as np

from scancore.analysis.communities.labels import renumber
from scancore.analysis.communities.links import Links, Tally, add_row, node_at, tallies
from scancore.support.jit import inline, int64, jit, unchecked
from scancore.support.parallel import run_pieces

_TURNS = 8
_SMALLEST_PIECE = 1 << 15  # entries; fewer are not worth a thread's start
_PIECES_PER_THREAD = 4
_ROUNDING = 1e-6  # of a node's strength
_MOST_ROUNDS = 50


class _State(NamedTuple):
    """The group `nodes + u` is there for u to be alone in."""

    chance: float  # the weight that is expected between two nodes of strength 1
    labels: np.ndarray
    volumes: np.ndarray  # the strength of each group
    is_due: np.ndarray  # whether a neighbour has moved since the node chose
    targets: np.ndarray
    leads: np.ndarray  # a node's weight to its target, less that to its own group


def moved(
    links: Links, labels: np.ndarray, resolution: float, tolerance: float, threads: int, seed: int = 0
) -> tuple[np.ndarray, float]:
    """New labels, and their gain in modularity. Rounds go on until one gains no more than `tolerance`."""
    nodes, entries, total = len(labels), len(links.neighbours), links.strengths.sum()
    volumes, is_due = np.bincount(labels, links.strengths, 2 * nodes), np.ones(nodes + 1, np.uint8)
    state = _State(
        resolution / total, labels.copy(), volumes, is_due, labels.copy(), np.empty(nodes, np.float32)
    )
    scratch, gain = tallies(2 * nodes, threads), 0.0

    def take_turn(turn: int) -> float:
        due = _gather(is_due, turn, seed)
        count = min(len(due) * entries // nodes // _SMALLEST_PIECE + 1, _PIECES_PER_THREAD * threads)
        run_pieces(
            lambda worker, part: _choose(links, state, part, scratch[worker]),
            np.array_split(due, count),
            threads,
        )
        return _apply(links, state, due)

    is_small = entries < _TURNS * _SMALLEST_PIECE
    order = np.random.default_rng(seed).permutation(nodes * is_small)
    for _ in range(_MOST_ROUNDS):
        weight = (
            _move_in_order(links, state, order, scratch[0])
            if is_small
            else sum(map(take_turn, range(_TURNS)))
        )
        gain += 2 * weight / total
        if 2 * weight / total <= tolerance:
            break
    return renumber(state.labels), gain


@jit
def _gather(is_due: np.ndarray, turn: int, seed: int) -> np.ndarray:
    """Irrational steps fall in with no period of the numbering, such as a grid's."""
    due, count = np.empty(len(is_due), np.int32), 0
    for node in range(len(is_due) - 1):
        unchecked(due)[count] = node
        count += unchecked(is_due)[node] & (((node + seed) * 0x9E3779B1 & 0xFFFFFFFF) * _TURNS >> 32 == turn)
    for node in due[:count]:
        unchecked(is_due)[node] = 0
    return due[:count]


@inline
def _choose_for(links: Links, state: _State, u: int, tally: Tally) -> None:
    labels, volumes, sums = unchecked(state.labels), unchecked(state.volumes), unchecked(tally.sums)
    used = add_row(links, u, state.labels, tally, 0)
    own, strength = int64(labels[u]), unchecked(links.strengths)[u]
    cost, inside = state.chance * strength, sums[own]
    target, there, best = own, inside, inside - cost * (volumes[own] - strength) + _ROUNDING * strength
    if best < 0:
        target, there, best = len(state.labels) + u, np.float32(0), 0.0
    for index in range(used):
        group = int64(unchecked(tally.met)[index])
        gain = sums[group] - cost * volumes[group]
        if gain > best:
            target, there, best = group, sums[group], gain
        sums[group] = 0
    unchecked(state.targets)[u], unchecked(state.leads)[u] = target, there - inside
    if target != own:
        for entry in range(links.offsets[u], links.offsets[u + 1]):
            v = int64(unchecked(links.neighbours)[entry])
            # The flag after the last node's takes the others, which saves a branch.
            unchecked(state.is_due)[v if labels[v] != target else len(state.labels)] = 1


@inline
def _move(links: Links, state: _State, u: int) -> float:
    """Return the gain. The target may have filled up, or emptied, since it was chosen."""
    own, target, volumes = unchecked(state.labels)[u], unchecked(state.targets)[u], unchecked(state.volumes)
    if target == own:
        return 0.0
    strength = links.strengths[u]
    gain = state.leads[u] - state.chance * strength * (volumes[target] - volumes[own] + strength)
    if gain <= 0 or (volumes[target] <= _ROUNDING * strength and target != len(state.labels) + u):
        state.is_due[u] = 1
        return 0.0
    state.labels[u] = target
    volumes[own] -= strength
    volumes[target] += strength
    return gain


@jit
def _choose(links: Links, state: _State, nodes: np.ndarray, tally: Tally) -> None:
    for place in range(len(nodes)):
        _choose_for(links, state, node_at(links, nodes, place), tally)


@jit
def _apply(links: Links, state: _State, nodes: np.ndarray) -> float:
    gain = 0.0
    for u in nodes:
        gain += _move(links, state, u)
    return gain


@jit
def _move_in_order(links: Links, state: _State, order: np.ndarray, tally: Tally) -> float:
    gain = 0.0
    for u in order:
        if state.is_due[u]:
            state.is_due[u] = 0
            _choose_for(links, state, u, tally)
            gain += _move(links, state, u)
    return gain
