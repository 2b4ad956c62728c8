"""How to cut a graph so that its device arrays stay within a budget: what the planners share.

Ranges of rows are measured by *weight*, their entries plus their rows, so that one figure bounds both. The
prediction and the allocation come from the same list of buffers.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from scancore.support.parallel import Rows, run_pieces

_ROWS_AT_A_TIME = 1 << 18


class Shape(NamedTuple):
    """What buffer sizes depend on, of the graph, the GPU and the kernels."""

    vertices: int
    entries: int
    longest_row: int
    resident_blocks: int  # thread blocks that the GPU runs at once
    params: Mapping[str, Any]


class Buffer(NamedTuple):
    length: int
    dtype: type = np.int32


def bytes_of(buffers: dict[str, Buffer]) -> int:
    return sum(length * np.dtype(dtype).itemsize for length, dtype in buffers.values())


def measure(
    offsets: np.ndarray, resident_blocks: int, threads: int = 1, params: Mapping[str, Any] | None = None
) -> Shape:
    def longest(_: int, first: int) -> int:
        return int(np.diff(offsets[first : first + _ROWS_AT_A_TIME + 1]).max())

    vertices = len(offsets) - 1
    longest_row = max(run_pieces(longest, range(0, vertices, _ROWS_AT_A_TIME), threads), default=0)
    return Shape(vertices, int(offsets[-1]), longest_row, resident_blocks, params or {})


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


def widen(
    buffers_for: Callable[[Any], dict[str, Buffer]], layout: Any, field: str, most: int, budget: int
) -> Any:
    """Raise one field of a layout that is within the budget, as far as it stays so, and up to `most`."""

    def widened(value: int) -> Any:
        return layout._replace(**{field: value})

    least = getattr(layout, field)
    steps = bisect_right(
        range(least + 1, most + 1), budget, key=lambda value: bytes_of(buffers_for(widened(value)))
    )
    return widened(least + steps)
