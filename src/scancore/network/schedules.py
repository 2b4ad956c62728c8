"""All-to-all schedules: N phases, each a permutation, in which every ordered pair of leaves occurs once.

`optimal` follows Prisacari, Rodriguez, Minkenberg and Hoefler, "Bandwidth-optimal all-to-all exchanges in fat
tree networks" (ICS 2013).
"""

from collections.abc import Callable, Iterator
from math import gcd

import numpy as np

from scancore.network.tree import Tree
from scancore.support.errors import InputError

# destination = schedule(phase, source), for arrays that broadcast together
Schedule = Callable[[np.ndarray, np.ndarray], np.ndarray]

_MESSAGES_AT_ONCE = 1 << 18


def optimal(tree: Tree) -> Schedule:
    """Spread every subtree's destinations evenly round the ring, so that its fair share stays inside.

    On an even tree this meets `load_bound` at every level.
    """
    spread = tree.interleaving()
    return lambda phase, source: (spread[source] + phase) % tree.leaves


def skew(tree: Tree) -> Schedule:
    """Shift within the top subtrees, and fan each out over all of them. It needs no special routes."""
    branching = [count for count in tree.subtrees[:-1, -1] + 1 if count > 1]
    parts = gcd(tree.leaves, branching[-1] if branching else 1)
    size = tree.leaves // parts

    def destination(phase: np.ndarray, source: np.ndarray) -> np.ndarray:
        top = source // size + phase // size + source % size * parts // size
        return top % parts * size + (source + phase) % size

    return destination


def shift(tree: Tree) -> Schedule:
    return lambda phase, source: (source + phase) % tree.leaves


def xor(tree: Tree) -> Schedule:
    if tree.leaves.bit_count() != 1:
        raise InputError(f"the xor schedule needs a power of two of ranks, not {tree.leaves}")
    return np.bitwise_xor


SCHEDULES = {"optimal": optimal, "skew": skew, "shift": shift, "xor": xor}


def make_schedule(name: str, tree: Tree) -> Schedule:
    if name not in SCHEDULES:
        raise InputError(f"unknown schedule {name!r}; choose one of {', '.join(SCHEDULES)}")
    return SCHEDULES[name](tree)


def schedules_for(tree: Tree) -> list[str]:
    return [name for name in SCHEDULES if name != "xor" or tree.leaves.bit_count() == 1]


def phase_blocks(tree: Tree, schedule: Schedule, phases: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """The table destination[phase, source], or the rows `phases` of it, some rows at a time."""
    leaves = np.arange(tree.leaves)
    phases = leaves if phases is None else phases
    step = max(_MESSAGES_AT_ONCE // tree.leaves, 1)
    for first in range(0, len(phases), step):
        yield schedule(phases[first : first + step, None], leaves)


def phase_table(tree: Tree, schedule: Schedule) -> np.ndarray:
    return np.vstack(list(phase_blocks(tree, schedule)))


def load_bound(tree: Tree) -> list[int]:
    """For each level below the root, what some subtree must send out in some phase of any schedule."""
    sizes = map(tree.sizes, range(tree.levels - 1))
    return [int((size - size * size // tree.leaves).max()) for size in sizes]


def worst_load(tree: Tree, schedule: Schedule) -> list[int]:
    """For each level below the root, the most messages that leave one subtree in one phase."""
    worst = [0] * (tree.levels - 1)
    for destinations in phase_blocks(tree, schedule):
        for level, subtree in enumerate(tree.subtrees[:-1]):
            starts = np.flatnonzero(np.diff(subtree, prepend=-1))
            leaving = np.add.reduceat(subtree[destinations] != subtree, starts, axis=1)
            worst[level] = max(worst[level], int(leaving.max()))
    return worst
