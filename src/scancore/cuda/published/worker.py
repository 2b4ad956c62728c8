"""A GPU that runs a published variant: which rows lie in its buffers, and how they come and go."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scancore.cuda.card import Card, Transfer
from scancore.cuda.device import Device, DeviceArray, Mark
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
    graph: Graph
    plan: Plan

    def __init__(self, number: int, device: Device, copy_threads: int) -> None:
        super().__init__(number, device, copy_threads)
        self._awaiting_kernels: deque[tuple[Mark, DeviceArray, np.ndarray]] = deque()
        self._downloads: Transfer = []

    def load_graph(self) -> None:
        """Upload the offsets, and the rows too if they stay on the device."""
        self.wait_for(self.upload(self.arrays["offsets"], self.graph.offsets))
        if self.plan.layout.resident:
            self.wait_for(self.upload(self.arrays["rows"], self.graph.neighbours))

    def source_blocks(self, rows: parallel.Rows) -> Iterator[Block]:
        """Bring `rows` to the device, as many at a time as fit."""
        for part in split_rows(self.graph.offsets, rows, self.plan.layout.source):
            if self.plan.layout.resident:
                yield self._resident_block(part)
                continue
            source = self._block(part, self.arrays["rows"], self.arrays["counts"])
            self.finish_kernels()
            self._upload_rows(source.rows)
            self.finish_downloads()
            yield source

    def passes(self, from_vertex: int) -> Iterator[Block]:
        """Stream the graph's rows past. Each range is copied while the kernels read the one before."""
        if self.plan.layout.resident:
            yield self._resident_block((0, self.graph.vertices))
            return
        last_read, size = deque([self.device.mark()] * 2), self.plan.layout.target
        for number, (first, last) in enumerate(self.plan.passes):
            if last <= from_vertex:
                continue
            half = self.arrays["target rows"][number % 2 * size :][:size]
            target = self._block((max(first, from_vertex), last), half, half[:0])
            self.wait_until(last_read.popleft())
            self._upload_rows(target.rows)
            yield target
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

    def _resident_block(self, rows: parallel.Rows) -> Block:
        start = int(self.graph.offsets[rows[0]])
        return self._block(rows, self.arrays["rows"][start:], self.arrays["counts"][start:])

    def _block(self, rows: parallel.Rows, neighbours: DeviceArray, counts: DeviceArray) -> Block:
        base, end = (int(self.graph.offsets[row]) for row in rows)
        return Block(
            Rows(self.arrays["offsets"], neighbours[: end - base], *rows, base), counts[: end - base]
        )

    def _upload_rows(self, rows: Rows) -> None:
        neighbours = self.graph.neighbours[rows.base :][: len(rows.neighbours)]
        self.wait_for(self.upload(rows.neighbours, neighbours))
