"""The published variants' planner. It needs only the CSR's offsets, and its sizes are weights."""

from functools import partial
from typing import NamedTuple

import numpy as np

from scancore.cuda.plan import Buffer, Shape, bytes_of, split_rows, widen
from scancore.support.parallel import Rows

_SOURCE_TO_TARGET = 2  # how much larger the source rows are than a pass


class Layout(NamedTuple):
    resident: bool  # the whole graph stays on the device
    source: int  # the greatest weight of the rows being counted
    least_target: int
    scratch: int = 1  # in the method's own unit

    @property
    def target(self) -> int:
        """The greatest weight of the rows that stream past the source rows."""
        return max(self.least_target, self.source // _SOURCE_TO_TARGET)


class Plan(NamedTuple):
    layout: Layout
    buffers: dict[str, Buffer]
    passes: list[Rows]


class Planner:
    """A variant with scratch space of its own overrides the first two methods."""

    def most_scratch(self, shape: Shape) -> int:
        """The most that is of use."""
        return 1

    def buffers(self, shape: Shape, layout: Layout) -> dict[str, Buffer]:
        """Target rows have two places, one filling while the other is read."""
        buffers = {"offsets": Buffer(shape.vertices + 1, np.int64)}
        buffers |= dict.fromkeys(("rows", "counts"), Buffer(min(layout.source, shape.entries)))
        if not layout.resident:
            buffers["target rows"] = Buffer(2 * layout.target)
        return buffers

    def smallest_budget(self, shape: Shape, task: str) -> int:
        """They only count, whatever the task."""
        return min(bytes_of(self.buffers(shape, layout)) for layout in self._leanest_layouts(shape))

    def plan(self, offsets: np.ndarray, shape: Shape, budget: int) -> Plan:
        """The plan with the fewest passes within `budget` bytes, which is at least the smallest budget."""
        buffers_for, most_scratch = partial(self.buffers, shape), self.most_scratch(shape)
        resident, lean = self._leanest_layouts(shape)
        if bytes_of(buffers_for(resident)) <= budget:
            layout = widen(buffers_for, resident, "scratch", most_scratch, budget)
        else:
            # A quarter of what is spare goes to scratch. The rest favours the source rows, since the whole
            # graph is copied once for each range of them.
            spare = budget - bytes_of(buffers_for(lean))
            lean = widen(buffers_for, lean, "scratch", most_scratch, budget - spare * 3 // 4)
            layout = widen(buffers_for, lean, "source", resident.source, budget)
        passes = split_rows(offsets, (0, shape.vertices), layout.target)
        return Plan(layout, buffers_for(layout), passes)

    def _leanest_layouts(self, shape: Shape) -> tuple[Layout, Layout]:
        """With the whole graph resident, and with room for just the longest row in each buffer."""
        whole, row = shape.entries + shape.vertices, shape.longest_row + 1
        return Layout(True, whole, whole), Layout(False, row, row)
