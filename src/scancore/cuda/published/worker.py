"""A GPU that runs a published variant: which rows lie in its buffers, and how they come and go."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scancore.cuda.card import Card, Transfer
from scancore.cuda.device import DeviceArray, Mark
from scancore.cuda.plan import split_rows
from scancore.cuda.primitives import Rows
from scancore.cuda.published.plan import Plan
from scancore.graph.csr import Graph
from scancore.support import parallel


class Block(NamedTuple):
    """A range of rows on the device, with the array that holds their counts."""

    rows: Rows
    counts: DeviceArray

    @property
    def vertices(self) -> int:
        return self.rows.last - self.rows.first


class Worker(Card):
    def begin(self, graph: Graph, plan: Plan) -> None:
        """Upload the offsets, and the rows too if they stay on the device."""
        self.graph, self.plan = graph, plan
        self._awaiting_kernels: deque[tuple[Mark, DeviceArray, np.ndarray]] = deque()
        self._downloads: Transfer = []
        self.wait_for(self.upload(self.arrays["offsets"], graph.offsets))
        if plan.layout.resident:
            self.wait_for(self.upload(self.arrays["rows"], graph.neighbours))

    def source_blocks(self, rows: parallel.Rows) -> Iterator[Block]:
        """Bring `rows` to the device, as many at a time as fit."""
        for part in split_rows(self.graph.offsets, rows, self.plan.layout.source):
            if self.plan.layout.resident:
                yield self._block(part, self.arrays["rows"])
                continue
            self.finish_kernels()
            source = self._block(part, self.arrays["rows"])
            self.finish_downloads()
            yield source

    def passes(self, from_vertex: int) -> Iterator[Block]:
        """Stream the graph's rows past. Each range is copied while the kernels read the one before."""
        if self.plan.layout.resident:
            yield self._block((0, self.graph.vertices), self.arrays["rows"])
            return
        last_read, size = deque([self.device.mark()] * 2), self.plan.layout.target
        for number, (first, last) in enumerate(self.plan.passes):
            if last <= from_vertex:
                continue
            half = self.arrays["target rows"][number % 2 * size :][:size]
            self.wait_until(last_read.popleft())
            yield self._block((max(first, from_vertex), last), half)
            last_read.append(self.device.mark())

    def fetch_counts(self, counts: DeviceArray, host: np.ndarray) -> None:
        """Download once the kernels queued so far are done, staying a few steps ahead of the GPU."""
        self.wait_for(self.fault_in(host))
        self._awaiting_kernels.append((self.device.mark(), counts, host))
        self._start_downloads(leave=2)

    def finish_kernels(self) -> None:
        self._start_downloads(leave=0)
        super().finish_kernels()

    def finish_downloads(self) -> None:
        self._start_downloads(leave=0)
        self.wait_for(self._downloads)
        self._downloads = []

    def _start_downloads(self, leave: int) -> None:
        while len(self._awaiting_kernels) > leave:
            written, array, host = self._awaiting_kernels.popleft()
            self.wait_until(written)
            self._downloads += self.download(array, host)

    def _block(self, rows: parallel.Rows, room: DeviceArray) -> Block:
        """Unless the whole graph lies in `room`, the rows are uploaded to its start."""
        base, end = (int(self.graph.offsets[row]) for row in rows)
        place = slice(base, end)
        if not self.plan.layout.resident:
            place = slice(end - base)
            self.wait_for(self.upload(room[place], self.graph.neighbours[base:end]))
        return Block(Rows(self.arrays["offsets"], room[place], *rows, base), self.arrays["counts"][place])
