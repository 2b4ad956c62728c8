"""The load model: a phase lasts as long as its busiest link takes. It also picks the default schedule.

Times are in units of one message crossing one link. There is no latency and there are no queues.
"""

import numpy as np

from scancore.network.patterns import steps
from scancore.network.schedules import Schedule, make_schedule, phase_blocks, schedules_for
from scancore.network.tree import Fabric
from scancore.support.errors import InputError

ROUTINGS = ("d-mod-k", "coloured")
NATIVE = "mpi"

# The model is rough and a library's own collectives are well tuned: a small predicted gain is none.
_WORTHWHILE = 0.9
_SAMPLED_PHASES = 256


def check_routing(routing: str) -> None:
    if routing not in ROUTINGS:
        raise InputError(f"routing must be {' or '.join(ROUTINGS)}, not {routing!r}")


def predicted_gain(cost: float, native_cost: float) -> str | None:
    """In words, or None if it is not worth having."""
    if cost >= _WORTHWHILE * native_cost:
        return None
    return f"the load model predicts {cost / native_cost:.0%} of the time of MPI's own"


def link_load(fabric: Fabric, destinations: np.ndarray, routes: np.ndarray) -> np.ndarray:
    """For each phase, the most messages on one link in one direction."""
    taken = fabric.links_taken(destinations, routes)
    return np.max([_busiest(links, crossing) for crossing, *ways in taken for links in ways], axis=0)


def exchange_time(
    fabric: Fabric, schedule: Schedule, routing: str = "d-mod-k", phases: np.ndarray | None = None
) -> int:
    """Modelled time of an all-to-all, or of some phases. `coloured` assumes evenly loaded uplinks."""
    check_routing(routing)
    total = 0
    for destinations in phase_blocks(fabric.tree, schedule, phases):
        if routing == "d-mod-k":
            total += link_load(fabric, destinations, fabric.d_mod_k(destinations)).sum()
        else:
            loads = [
                -(-_busiest(subtree, subtree[destinations] != subtree) // links)
                for subtree, links in fabric.tiers()
            ]
            total += np.max(loads, axis=0).sum()
    return int(total)


def pattern_time(fabric: Fabric, pattern: str, placement: np.ndarray) -> int:
    """Modelled time of a collective under D-mod-k, in blocks, when rank r runs on the leaf placement[r]."""
    total = 0
    for sources, targets, blocks, repeats in steps(pattern, len(placement)):
        destinations, sizes = np.arange(len(placement)), np.zeros(len(placement))
        destinations[placement[sources]], sizes[placement[sources]] = placement[targets], blocks
        taken = fabric.links_taken(destinations, fabric.d_mod_k(destinations))
        loads = [np.bincount(links, sizes * crossing).max() for crossing, *ways in taken for links in ways]
        total += repeats * int(max(loads))
    return total


def choose_schedule(
    fabric: Fabric, routing: str = "d-mod-k", leaves: np.ndarray | None = None
) -> tuple[str, str]:
    """A schedule's name, or NATIVE, and why. Rank r runs on leaves[r], or by default on leaf r.

    MPI's own all-to-all is taken to be a shift over the ranks, as it is for large messages.
    """
    tree = fabric.tree
    leaf_of = np.arange(tree.leaves) if leaves is None else leaves
    rank_on = np.argsort(leaf_of)
    phases = np.random.default_rng(0).permutation(tree.leaves)[:_SAMPLED_PHASES]

    def time(schedule: Schedule) -> int:
        return exchange_time(fabric, schedule, routing, phases)

    native = time(lambda phase, source: leaf_of[(rank_on[source] + phase) % tree.leaves])
    times = {name: time(make_schedule(name, tree)) for name in schedules_for(tree)}
    best = min(times, key=times.__getitem__)
    if gain := predicted_gain(times[best], native):
        return best, gain
    return NATIVE, f"the load model predicts no gain under {routing} routing"


def _busiest(links: np.ndarray, crossing: np.ndarray) -> np.ndarray:
    """For each phase, how many crossing messages the most used of `links` has."""
    phases, width = len(crossing), int(links.max()) + 1
    keys = (np.arange(phases)[:, None] * width + links)[crossing]
    return np.bincount(keys, minlength=phases * width).reshape(phases, width).max(axis=1)
