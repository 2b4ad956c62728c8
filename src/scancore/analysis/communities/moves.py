"""Move each node to the group with which it has the most weight, less what chance would give.

That raises modularity. Its resolution scales the part of chance, so a higher one gives smaller groups.
The nodes of one turn choose at once, on any number of threads, and then move one by one if they still gain.
Nothing that a node sees depends on the threads, or on another component.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from scancore.analysis.communities.labels import renumber, sums_by
from scancore.analysis.communities.links import BLOCK, Links, fetch_labels, inside_and_leaving, unpacked
from scancore.analysis.communities.tally import EMPTY, add, slot_of, table_size, take
from scancore.scan.forest import singletons
from scancore.support.jit import int64, jit, prefetch, unchecked
from scancore.support.parallel import over_rows, run_pieces

_ROUNDS = 5
_SMALLEST_PIECE = 1 << 15  # entries; fewer are not worth a thread's start
_PIECES_PER_THREAD = 4
_LEAST_GAIN = 1e-9  # of a node's strength; less is rounding


def moved(
    links: Links, labels: np.ndarray | None, resolutions: np.ndarray, rounds: int = _ROUNDS
) -> np.ndarray:
    """New labels, from these or from each node alone. A component whose resolution is 0 is left as it is."""
    are_alone, chances = labels is None, links.chances(resolutions)
    labels = singletons(links.nodes) if labels is None else labels.copy()
    volumes, is_due = sums_by(labels, links.strengths), np.zeros(links.nodes + 1, np.uint8)
    due, targets = (np.empty(max(map(len, links.turns)) + 1, np.int32) for _ in range(2))
    leads, mean_degree = np.empty(len(due)), len(links.neighbours) / max(links.nodes, 1)
    state = links.strengths, links.components, chances, labels, volumes, is_due
    choices = due, targets, leads
    for number in range(rounds):
        # Nearly every lone node moves, so looking at all again is quicker than waking their neighbours.
        if number <= are_alone:
            over_rows(_wake_the_unsure, links.offsets, links.threads, *links.rows, *state)
        if not is_due[:-1].any():
            break
        wakes = are_alone <= number < rounds - 1
        for turn in links.turns:
            count = _gather(turn, is_due, due)
            pieces = min(int(count * mean_degree) // _SMALLEST_PIECE, _PIECES_PER_THREAD * links.threads)
            choose = partial(_choose, *links.rows, *state, *choices, wakes)
            if pieces > 1:
                cuts = pairwise(count * piece // pieces for piece in range(pieces + 1))
                run_pieces(lambda _, cut, choose=choose: choose(*cut), cuts, links.threads)  # type: ignore[misc]
            elif count:
                choose(0, count)
            _apply(count, *state, *choices)
    return renumber(labels)


@jit
def _wake_the_unsure(
    first: int,
    last: int,
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    strengths: np.ndarray,
    components: np.ndarray,
    chances: np.ndarray,
    labels: np.ndarray,
    volumes: np.ndarray,
    is_due: np.ndarray,
) -> None:
    """A node is sure to stay if all its other links together could not outweigh its own group."""
    for u in range(first, last):
        chance, others = chances[components[u]], volumes[labels[u]] - strengths[u]
        is_due[u] = chance > 0
        if chance > 0 and others > 0:
            inside, leaving = inside_and_leaving(offsets, neighbours, weights, labels, u)
            is_due[u] = leaving > inside - chance * strengths[u] * others


@jit
def _gather(turn: np.ndarray, is_due: np.ndarray, due: np.ndarray) -> int:
    count = 0
    for node in turn:
        unchecked(due)[count] = node
        count += unchecked(is_due)[node]
        unchecked(is_due)[node] = 0
    return count


@jit
def _choose(
    offsets: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    strengths: np.ndarray,
    components: np.ndarray,
    chances: np.ndarray,
    labels: np.ndarray,
    volumes: np.ndarray,
    is_due: np.ndarray,
    due: np.ndarray,
    targets: np.ndarray,
    leads: np.ndarray,
    wakes: bool,
    first: int,
    last: int,
) -> None:
    """A lead is the weight to the target, less that to the node's own group."""
    label, neighbour, volume, most = unchecked(labels), unchecked(neighbours), unchecked(volumes), 0
    for place in range(first, last):
        most = max(most, unchecked(offsets)[due[place] + 1] - unchecked(offsets)[due[place]])
    groups, sums = np.full(table_size(most), EMPTY, np.int32), np.zeros(table_size(most))
    slots, met = np.empty(most + 1, np.int64), np.empty(most + BLOCK, np.int32)
    fetched, next_met = first, 0
    for place in range(first, last):
        if place == fetched:
            fetched, entries = fetch_labels(offsets, neighbours, weights, labels, due, place, last, met)
            next_met = 0
            for index in range(entries):
                prefetch(volumes, unchecked(met)[index])
        u = unchecked(due)[place]
        start, end = unchecked(offsets)[u], unchecked(offsets)[u + 1]
        size, used, own, strength = table_size(end - start), 0, label[u], unchecked(strengths)[u]
        shift, next_met = next_met - start, next_met + end - start
        for entry in range(start, end):
            weight = unpacked(unchecked(weights)[entry])
            used = add(groups, sums, slots, size, used, unchecked(met)[entry + shift], weight)
        inside = unchecked(sums)[slot_of(groups, size, own)]
        cost = unchecked(chances)[unchecked(components)[u]] * strength
        target, there, best = own, inside, inside - cost * (volume[own] - strength) + _LEAST_GAIN * strength
        for index in range(used):
            group, total = take(groups, sums, unchecked(slots)[index])
            gain = total - cost * volume[group]
            if (gain > best) & (total > 0):
                target, there, best = group, total, gain
        unchecked(targets)[place], unchecked(leads)[place] = (
            EMPTY if target == own else target,
            there - inside,
        )
        if wakes and target != own:
            for entry in range(start, end):
                # The flag after the last node's takes the others, which saves a branch.
                is_left = unchecked(met)[entry + shift] != target
                unchecked(is_due)[int64(neighbour[entry]) if is_left else len(labels)] = 1


@jit
def _apply(
    count: int,
    strengths: np.ndarray,
    components: np.ndarray,
    chances: np.ndarray,
    labels: np.ndarray,
    volumes: np.ndarray,
    is_due: np.ndarray,
    due: np.ndarray,
    targets: np.ndarray,
    leads: np.ndarray,
) -> None:
    for place in range(count):
        prefetch(volumes, targets[min(place + 16, count - 1)])
        target = targets[place]
        if target != EMPTY:
            u = due[place]
            own, strength = labels[u], strengths[u]
            loss = chances[components[u]] * strength * (volumes[target] - volumes[own] + strength)
            # The target may have filled up, or emptied, since it was chosen.
            if leads[place] > loss and volumes[target] > _LEAST_GAIN * strength:
                labels[u] = target
                volumes[own] -= strength
                volumes[target] += strength
            else:
                is_due[u] = 1
