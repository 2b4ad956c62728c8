"""A range of CSR rows on the device, and searches in sorted lists."""

from typing import NamedTuple

from scancore.cuda.language import Int32s, Int64s, device_function, int32, pointer_to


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
    start = rows.offsets[vertex]
    return Row(pointer_to(rows.neighbours, start - rows.base), int32(rows.offsets[vertex + 1] - start))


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
