"""cpu-merge, as published: merge the two sorted rows, or gallop when one is far longer than the other."""

import numpy as np

from scancore.cpu.forward import count_forward, lower_bound
from scancore.cpu.vectors import LANES, equal_pairs
from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun, Options
from scancore.kernel.rule import CoreRule
from scancore.support.jit import inline, jit, unchecked

_SKEW = 50


def count(graph: Graph, options: Options, rule: CoreRule | None) -> KernelRun:
    return count_forward(graph, options, _count_rows)


@inline
def _merge(neighbours: np.ndarray, left: int, left_end: int, right: int, right_end: int) -> int:
    """Compare a vector of each row at a time, and advance the one that ends lower."""
    common, step = 0, LANES
    while left + step <= left_end and right + step <= right_end:
        common += equal_pairs(neighbours, left, right)
        left_last, right_last = neighbours[left + step - 1], neighbours[right + step - 1]
        left, right = left + step * (left_last <= right_last), right + step * (right_last <= left_last)
    while left < left_end and right < right_end:
        left_value, right_value = neighbours[left], neighbours[right]
        common += left_value == right_value
        left, right = left + (left_value <= right_value), right + (right_value <= left_value)
    return common


@inline
def _gallop(neighbours: np.ndarray, short: int, short_end: int, long: int, long_end: int) -> int:
    common = 0
    for slot in range(short, short_end):
        target, stride = neighbours[slot], 1
        while long + stride < long_end and neighbours[long + stride] < target:
            long, stride = long + stride, 2 * stride
        long = lower_bound(neighbours, long, min(long + stride, long_end), target)
        if long == long_end:
            break
        common += neighbours[long] == target
    return common


@inline
def common_neighbours(offsets: np.ndarray, neighbours: np.ndarray, u: int, v: int) -> int:
    short, long = (offsets[u], offsets[u + 1]), (offsets[v], offsets[v + 1])
    if short[1] - short[0] > long[1] - long[0]:
        short, long = long, short
    if long[1] - long[0] > _SKEW * (short[1] - short[0]):
        return _gallop(neighbours, short[0], short[1], long[0], long[1])
    return _merge(neighbours, short[0], short[1], long[0], long[1])


@jit
def _count_rows(
    first: int, last: int, offsets: np.ndarray, neighbours: np.ndarray, counts: np.ndarray, _: np.ndarray
) -> None:
    neighbour = unchecked(neighbours)
    for u in range(first, last):
        for slot in range(offsets[u], offsets[u + 1]):
            v = neighbour[slot]
            if v > u:
                counts[slot - offsets[first]] = common_neighbours(offsets, neighbour, u, v)
