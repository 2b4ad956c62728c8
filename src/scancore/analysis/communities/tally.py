"""The sum of a row's weights for each group that it touches, in a hash table that stays in the cache."""

import numpy as np

from scancore.support.jit import inline, int64, leading_zeros, unchecked

EMPTY = -1
_FEWEST_SLOTS = 1024
_SLOTS_PER_GROUP = 8  # so that collisions are rare enough to be predicted


@inline
def table_size(most_groups: int) -> int:
    return 1 << 64 - leading_zeros(np.uint64(max(_SLOTS_PER_GROUP * most_groups, _FEWEST_SLOTS) - 1))


@inline
def slot_of(groups: np.ndarray, size: int, group: int) -> int:
    """Where the group stands, or else the empty slot that it would take."""
    slot = (int64(group) * 0x9E3779B1 & 0xFFFFFFFF) * size >> 32
    # The product is 0 for a match and for an empty slot, which leaves one branch in place of two.
    while (int64(unchecked(groups)[slot]) - group) * (int64(unchecked(groups)[slot]) - EMPTY):
        slot = slot + 1 & size - 1
    return slot


@inline
def add(
    groups: np.ndarray, sums: np.ndarray, slots: np.ndarray, size: int, used: int, group: int, weight: float
) -> int:
    """`slots[:used]` are the taken slots, in the order in which they were met. Return their new number."""
    slot = unchecked(slots)[used] = slot_of(groups, size, group)
    used += unchecked(groups)[slot] == EMPTY
    unchecked(groups)[slot] = group
    unchecked(sums)[slot] += weight
    return used


@inline
def take(groups: np.ndarray, sums: np.ndarray, slot: int) -> tuple[int, float]:
    """Empty a slot, and return its group and its sum."""
    group, total = unchecked(groups)[slot], unchecked(sums)[slot]
    unchecked(groups)[slot], unchecked(sums)[slot] = EMPTY, 0
    return group, total
