"""A GPU that runs a published variant: which rows lie in its buffers, and how they come and go."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scancore.cuda.device import Device, DeviceArray, Mark
from scancore.cuda.plan import Buffer, Layout, Plan, Shape, split_rows
from scancore.cuda.pool import Card
from scancore.cuda.primitives import Rows
from scancore.cuda.transfers import Transfer
from scancore.graph.csr import Graph
from scancore.support import parallel


@dataclass(frozen=True)
class Job:
    """What all the workers of a run share."""

    graph: Graph
    plan: Plan
    counts: np.ndarray  # of the entries from `base` on
    base: int


class Block(NamedTuple):
    """A range of rows on the device, with the array that holds their counts."""

    rows: Rows
    counts: DeviceArray
    entries: int

    @property
    def vertices(self) -> int:
        return self.rows.last - self.rows.first


def row_buffers(shape: Shape, layout: Layout) -> dict[str, Buffer]:
    """The buffers that a Worker keeps rows in. Target rows have two, one filling while the other is read."""
    buffers = {"offsets": Buffer(shape.vertices + 1, np.int64)}
    buffers |= dict.fromkeys(("rows", "counts"), Buffer(min(layout.source, shape.entries)))
    if not layout.resident:
        buffers["target rows"] = Buffer(2 * layout.target)
    return buffers


class Worker(Card):
    job: Job

    def __init__(self, number: int, device: Device, copy_threads: int) -> None:
        super().__init__(number, device, copy_threads)
        self._awaiting_kernels: deque[tuple[Mark, DeviceArray, np.ndarray]] = deque()
        self._downloads: Transfer = []

    @property
    def resident(self) -> bool:
        return self.job.plan.layout.resident

    def load_graph(self) -> None:
        """Upload the offsets, and the rows too if they stay on the device."""
        self.transfers.wait_for(self.transfers.upload(self.arrays["offsets"], self.job.graph.offsets))
        if self.resident:
            self._upload(self._resident_block((0, self.job.graph.vertices)))

    def source_blocks(self, rows: parallel.Rows) -> Iterator[Block]:
        """Bring `rows` to the device, as many at a time as fit."""
        for part in split_rows(self.job.graph.offsets, rows, self.job.plan.layout.source):
            if self.resident:
                yield self._resident_block(part)
                continue
            source = self._block(part, self.arrays["rows"], self.arrays["counts"])
            self.finish_kernels()
            self._upload(source)
            self.finish_downloads()
            yield source

    def passes(self, from_vertex: int) -> Iterator[Block]:
        """Stream the graph's rows past. Each range is copied while the kernels read the one before."""
        if self.resident:
            yield self._resident_block((0, self.job.graph.vertices))
            return
        last_read, size = deque([self.device.mark()] * 2), self.job.plan.layout.target
        for number, (first, last) in enumerate(self.job.plan.passes):
            if last <= from_vertex:
                continue
            half = self.arrays["target rows"][number % 2 * size :][:size]
            target = self._block((max(first, from_vertex), last), half, half[:0])
            self.transfers.wait_until(last_read.popleft())
            self._upload(target)
            yield target
            last_read.append(self.device.mark())

    def fetch_counts(self, block: Block) -> None:
        """Download once the kernels queued so far are done, staying a few steps ahead of the GPU."""
        host = self.job.counts[block.rows.base - self.job.base :][: block.entries]
        self.transfers.wait_for(self.transfers.fault_in(host))
        self._awaiting_kernels.append((self.device.mark(), block.counts, host))
        self._start_downloads(leave=2)

    def finish_kernels(self) -> None:
        self._start_downloads(leave=0)
        super().finish_kernels()

    def finish_downloads(self) -> None:
        self._start_downloads(leave=0)
        self.transfers.wait_for(self._downloads)
        self._downloads = []

    def _start_downloads(self, leave: int) -> None:
        while len(self._awaiting_kernels) > leave:
            written, array, host = self._awaiting_kernels.popleft()
            self.transfers.wait_until(written)
            self._downloads += self.transfers.download(array, host)

    def _resident_block(self, rows: parallel.Rows) -> Block:
        start = int(self.job.graph.offsets[rows[0]])
        return self._block(rows, self.arrays["rows"][start:], self.arrays["counts"][start:])

    def _block(self, rows: parallel.Rows, neighbours: DeviceArray, counts: DeviceArray) -> Block:
        base, end = (int(self.job.graph.offsets[row]) for row in rows)
        entries = end - base
        return Block(
            Rows(self.arrays["offsets"], neighbours[:entries], *rows, base), counts[:entries], entries
        )

    def _upload(self, block: Block) -> None:
        neighbours = self.job.graph.neighbours[block.rows.base :][: block.entries]
        self.transfers.wait_for(self.transfers.upload(block.rows.neighbours, neighbours))
