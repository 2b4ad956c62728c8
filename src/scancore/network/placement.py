"""Rank reordering, after Mirsadeghi and Afsahi, "Topology-aware rank reordering for MPI collectives" (2016).

Rank 0 stays where it is. A heuristic lists pairs (reference, rank), and each rank in turn takes the free core
closest to its reference.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from scancore.network.patterns import binomial_parent, hop_bytes, strides
from scancore.network.tree import Tree, place_in_group
from scancore.support.errors import InputError

LAYOUTS = ("block-bunch", "block-scatter", "cyclic-bunch", "cyclic-scatter")

Pairs = Iterable[tuple[int, int]]


class Reordering(NamedTuple):
    placement: np.ndarray  # the core of each rank
    before: float  # hop-bytes
    after: float


def initial_layout(tree: Tree, layout: str) -> np.ndarray:
    """Deal the ranks to the cores as a launcher does.

    Parameters
    ----------
    tree
        The machine, with level 0 for sockets and level 1 for nodes.
    layout
        Such as "block-bunch". Consecutive ranks fill a node (block) or go round the nodes (cyclic). Those of
        a node fill a socket (bunch) or go round its sockets (scatter).

    Returns
    -------
    numpy.ndarray
        The core of each rank.

    Examples
    --------
    >>> from scancore.network.placement import initial_layout
    >>> from scancore.network.tree import Tree
    >>> initial_layout(Tree.parse("2x2x2"), "cyclic-bunch").tolist()
    [0, 4, 1, 5, 2, 6, 3, 7]
    """
    if layout not in LAYOUTS:
        raise InputError(f"unknown layout {layout!r}; choose one of {', '.join(LAYOUTS)}")
    sockets, nodes = tree.subtrees[0], tree.subtrees[min(1, tree.levels - 1)]
    slots = place_in_group(nodes, place_in_group(sockets) if layout.endswith("scatter") else sockets)
    return np.lexsort((slots, nodes) if layout.startswith("block") else (nodes, slots))


def reorder(
    tree: Tree, pattern: str, given: np.ndarray, distances: Sequence[float] | None = None
) -> Reordering:
    """Place the ranks for a pattern of messages, so that hop-bytes fall.

    Parameters
    ----------
    tree
        The machine.
    pattern
        The collective's algorithm, such as "recursive-doubling".
    given
        The core that each rank has now. It is kept unless another placement is better.
    distances
        What a message costs at each level of the tree, in place of its hops.

    Returns
    -------
    Reordering
        The core of each rank, and the hop-bytes `before` and `after`.

    Examples
    --------
    >>> from scancore.network.placement import initial_layout, reorder
    >>> from scancore.network.tree import Tree
    >>> tree = Tree.parse("4x2x8x4")
    >>> found = reorder(tree, "recursive-doubling", initial_layout(tree, "block-bunch"))
    >>> found.after < found.before / 3
    True
    """
    if not np.array_equal(np.sort(given), np.arange(tree.leaves)):
        raise InputError(f"a layout must put one rank on each of the tree's {tree.leaves} cores")
    before = hop_bytes(tree, pattern, given, distances)
    best = Reordering(given, before, before)
    # Of equally close cores, the leftmost packs ranks tightly; subtrees in turn leave room beside each.
    for heuristic, preference in product(_HEURISTICS[pattern], (np.arange(tree.leaves), tree.interleaving())):
        placement = _place(tree, int(given[0]), heuristic(tree.leaves), preference)
        if (after := hop_bytes(tree, pattern, placement, distances)) < best.after:
            best = Reordering(placement, before, after)
    return best


def _place(tree: Tree, first_core: int, pairs: Pairs, preference: np.ndarray) -> np.ndarray:
    # Each subtree keeps a stack of its cores, the preferred on top, and drops taken ones as they surface.
    levels = []
    for level, subtrees in enumerate(tree.subtrees):
        stacks = np.split(np.lexsort((-preference, subtrees)), np.cumsum(tree.sizes(level))[:-1])
        levels.append((subtrees.tolist(), [stack.tolist() for stack in stacks]))
    placement, taken = [first_core] * tree.leaves, {first_core}
    for reference, rank in pairs:
        for subtree_of, cores_in in levels:
            cores = cores_in[subtree_of[placement[reference]]]
            while cores and cores[-1] in taken:
                cores.pop()
            if cores:
                break
        placement[rank] = cores[-1]
        taken.add(cores[-1])
    return np.array(placement)


def _heaviest_partners(ranks: int, partner: Callable[[int, int], int]) -> Iterator[tuple[int, int]]:
    """The reference takes its unplaced partner of largest stride; after two, the newest takes over."""
    descending, placed, history = strides(ranks)[::-1], {0}, [0]
    reference = 0
    while len(placed) < ranks:
        partners = (partner(reference, stride) for stride in descending)
        rank = next((other for other in partners if other < ranks and other not in placed), None)
        if rank is None:
            reference = history.pop()
            continue
        yield reference, rank
        placed.add(rank)
        history += (reference, rank)
        if len(placed) % 2:
            reference = rank


def _doubling(ranks: int) -> Pairs:
    return _heaviest_partners(ranks, lambda rank, stride: rank ^ stride)


def _bruck(ranks: int) -> Pairs:
    return _heaviest_partners(ranks, lambda rank, stride: (rank + stride) % ranks)


def _by_residue(ranks: int) -> Pairs:
    """Ranks that agree in their low bits side by side. It suits Bruck's pattern on 3 * 2^k ranks and such."""
    return pairwise(_by_low_bits(ranks))


def _by_low_bits(ranks: int) -> list[int]:
    return sorted(range(ranks), key=lambda rank: f"{rank:032b}"[::-1])


def _ring(ranks: int) -> Pairs:
    return pairwise(range(ranks))


def _broadcast(ranks: int) -> Pairs:
    """Depth first with the smallest subtree first, which in a binomial tree is rank order."""
    return ((binomial_parent(rank), rank) for rank in range(1, ranks))


def _gather(ranks: int) -> Pairs:
    """Heaviest edges first."""
    return ((binomial_parent(rank), rank) for rank in _by_low_bits(ranks)[1:])


_HEURISTICS: dict[str, tuple[Callable[[int], Pairs], ...]] = {
    "recursive-doubling": (_doubling,),
    "ring": (_ring,),
    "bruck": (_doubling, _bruck, _by_residue),
    "binomial-broadcast": (_broadcast,),
    "binomial-gather": (_gather,),
}
