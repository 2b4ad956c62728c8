"""How to cut a graph so that its device arrays stay within a budget, and the published variants' planner.

It needs only the CSR's offsets. Ranges of rows are measured by *weight*, their entries plus their rows, so
that one figure bounds both. The prediction and the allocation come from the same list of buffers.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from scancore.support.parallel import Rows, run_pieces

_ROWS_AT_A_TIME = 1 << 18
_SOURCE_TO_TARGET = 2  # how much larger the source rows are than a pass


class Shape(NamedTuple):
    """What buffer sizes depend on, of the graph, the GPU and the kernels."""

    vertices: int
    entries: int
    longest_row: int
    resident_blocks: int  # thread blocks that the GPU runs at once
    params: Mapping[str, Any]


class Layout(NamedTuple):
    resident: bool  # the whole graph stays on the device
    source: int  # the greatest weight of the rows being counted
    target: int  # and of the rows that stream past them
    scratch: int  # in the method's own unit


class Buffer(NamedTuple):
    length: int
    dtype: type = np.int32

    @property
    def nbytes(self) -> int:
        return self.length * np.dtype(self.dtype).itemsize


class Needs(Protocol):
    def scratch_range(self, shape: Shape) -> tuple[int, int]: ...
    def buffers(self, shape: Shape, layout: Layout) -> dict[str, Buffer]: ...


@dataclass(frozen=True)
class Plan:
    shape: Shape
    layout: Layout
    buffers: dict[str, Buffer]
    passes: list[Rows]


def bytes_of(buffers: dict[str, Buffer]) -> int:
    return sum(buffer.nbytes for buffer in buffers.values())


def measure(
    offsets: np.ndarray, resident_blocks: int, threads: int = 1, params: Mapping[str, Any] | None = None
) -> Shape:
    def longest(_: int, first: int) -> int:
        return int(np.diff(offsets[first : first + _ROWS_AT_A_TIME + 1]).max())

    vertices = len(offsets) - 1
    longest_row = max(run_pieces(longest, range(0, vertices, _ROWS_AT_A_TIME), threads), default=0)
    return Shape(vertices, int(offsets[-1]), longest_row, resident_blocks, params or {})


def smallest_budget(needs: Needs, shape: Shape) -> int:
    return min(_size(needs, shape, layout) for layout in _leanest_layouts(needs, shape))


def make_plan(needs: Needs, offsets: np.ndarray, shape: Shape, budget: int) -> Plan:
    """The plan with the fewest passes that takes at most `budget` bytes, which is at least the smallest."""
    layout = _choose_layout(needs, shape, budget)
    passes = split_rows(offsets, (0, shape.vertices), layout.target)
    return Plan(shape, layout, needs.buffers(shape, layout), passes)


def split_rows(offsets: np.ndarray, rows: Rows, capacity: int) -> list[Rows]:
    """Cut rows into ranges of about equal weight, none above `capacity` unless it is a single row."""

    def weight_before(row: int) -> int:
        return int(offsets[row]) + row

    def end_at(weight: int) -> int:
        return bisect_right(range(last + 1), weight_before(first) + weight, lo=first, key=weight_before) - 1

    ranges = []
    first, last = rows
    while first < last:
        left = weight_before(last) - weight_before(first)
        even_share = left // -(-left // capacity)
        end = max(min(end_at(even_share - 1) + 1, end_at(capacity)), first + 1)
        ranges.append((first, end))
        first = end
    return ranges


def _choose_layout(needs: Needs, shape: Shape, budget: int) -> Layout:
    def widest(grow: Callable[[int], Layout], least: int, most: int, limit: int) -> Layout:
        sizes = range(least, most + 1)
        return grow(sizes[bisect_right(sizes, limit, key=lambda size: _size(needs, shape, grow(size))) - 1])

    resident, lean = _leanest_layouts(needs, shape)
    scratch_range = needs.scratch_range(shape)
    if _size(needs, shape, resident) <= budget:
        return widest(lambda scratch: resident._replace(scratch=scratch), *scratch_range, budget)
    spare = budget - _size(needs, shape, lean)
    # A quarter of what is spare goes to scratch. The rest favours the source rows, since the whole graph
    # is copied once for each range of them.
    lean = widest(lambda scratch: lean._replace(scratch=scratch), *scratch_range, budget - spare * 3 // 4)

    def with_source(source: int) -> Layout:
        return lean._replace(source=source, target=max(lean.target, source // _SOURCE_TO_TARGET))

    return widest(with_source, lean.source, resident.source, budget)


def _leanest_layouts(needs: Needs, shape: Shape) -> tuple[Layout, Layout]:
    """With the whole graph resident, and with room for just the longest row in each buffer."""
    whole, row, scratch = shape.entries + shape.vertices, shape.longest_row + 1, needs.scratch_range(shape)[0]
    return Layout(True, whole, whole, scratch), Layout(False, row, row, scratch)


def _size(needs: Needs, shape: Shape, layout: Layout) -> int:
    return bytes_of(needs.buffers(shape, layout))
