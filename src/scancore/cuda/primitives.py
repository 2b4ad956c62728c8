"""What kernels are built from: CSR rows on the device, searches in them, and cooperation within a warp."""

from typing import NamedTuple

from scancore.cuda.language import (
    ALL_LANES,
    WARP,
    Int32s,
    Int64s,
    as_array,
    cuda,
    device_function,
    int32,
    pointer_to,
)


class Rows(NamedTuple):
    """The rows of vertices [first, last). Entry `slot` of the graph is neighbours[slot - base]."""

    offsets: Int64s  # of the whole graph
    neighbours: Int32s
    first: int
    last: int
    base: int


class Row(NamedTuple):
    ids: Int32s
    length: int


@device_function
def degree_of(rows: Rows, vertex: int) -> int:
    """The degree of any vertex of the graph."""
    return int32(rows.offsets[vertex + 1] - rows.offsets[vertex])


@device_function
def row_start(rows: Rows, vertex: int) -> int:
    return rows.offsets[vertex] - rows.base


@device_function
def row_of(rows: Rows, vertex: int) -> Row:
    return Row(pointer_to(rows.neighbours, row_start(rows, vertex)), degree_of(rows, vertex))


@device_function
def lower_bound(values: Int32s, start: int, end: int, target: int) -> int:
    """The first index in [start, end) whose value is not below `target`, or `end`."""
    while start < end:
        middle = (start + end) >> 1
        if values[middle] < target:
            start = middle + 1
        else:
            end = middle
    return start


@device_function
def gallop(values: Int32s, start: int, end: int, target: int) -> int:
    """`lower_bound` by exponential search, which is quicker when the answer is near `start`."""
    step = 1
    while start + step <= end and values[start + step - 1] < target:
        start += step
        step *= 2
    return lower_bound(values, start, min(start + step - 1, end), target)


@device_function
def grid_thread() -> int:
    return cuda.grid(1)


@device_function
def warp_in_block() -> int:
    return int32(cuda.threadIdx.x >> 5)


@device_function
def warp_sum(value: int) -> int:
    """The sum over all lanes, in every lane."""
    total = int32(value)
    for distance in (16, 8, 4, 2, 1):
        total = int32(total + cuda.shfl_xor_sync(ALL_LANES, total, distance))
    return total


@device_function
def warp_running_sum(value: int, lane: int) -> int:
    """The sum over this lane and those below it."""
    total = int32(value)
    for distance in (1, 2, 4, 8, 16):
        below = cuda.shfl_up_sync(ALL_LANES, total, distance)
        if lane >= distance:
            total = int32(total + below)
    return total


@device_function
def votes_between(votes: int, first_lane: int, last_lane: int) -> int:
    """How many of the lanes in [first_lane, last_lane) voted yes in a ballot."""
    return cuda.popc(int32((votes & ((1 << min(last_lane, WARP)) - 1)) >> first_lane))


@device_function
def atomic_add(values: Int32s, index: int, amount: int) -> int:
    return cuda.atomic.add(as_array(values), index, int32(amount))


@device_function
def atomic_max(values: Int32s, index: int, value: int) -> int:
    return cuda.atomic.max(as_array(values), index, int32(value))


@device_function
def compare_and_swap(values: Int32s, index: int, expected: int, value: int) -> int:
    """Store `value` if `expected` is there, and return what was there."""
    return cuda.atomic.cas(as_array(values), index, int32(expected), int32(value))


@device_function
def set_bit(words: Int32s, bit: int) -> None:
    cuda.atomic.or_(as_array(words), bit >> 5, int32(1 << (bit & 31)))


@device_function
def has_bit(words: Int32s, bit: int) -> bool:
    return (words[bit >> 5] >> (bit & 31)) & 1 != 0
