"""One GPU's share of a run: which rows lie in its buffers, and the copies that bring and take them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scancore.cuda.device import Device, DeviceArray, Mark
from scancore.cuda.plan import Buffer, Layout, Plan, RowRange, Shape, split_rows
from scancore.cuda.rows import Rows
from scancore.cuda.transfers import Transfer, Transfers
from scancore.graph.csr import Graph
from scancore.kernel.rule import CoreRule

# Copies overlap with kernels in pieces of this weight: a few milliseconds of either.
PIECE = 1 << 25


@dataclass(frozen=True)
class Job:
    """What all the workers of a run share."""

    graph: Graph
    rule: CoreRule | None
    plan: Plan
    counts: np.ndarray  # of the entries from `base` on
    base: int
    cores: np.ndarray


class Block(NamedTuple):
    """A range of rows on the device, with the array that holds their counts."""

    rows: Rows
    counts: DeviceArray
    entries: int

    @property
    def range(self) -> RowRange:
        return self.rows.first, self.rows.last

    @property
    def vertices(self) -> int:
        return self.rows.last - self.rows.first

    @property
    def slots(self) -> slice:
        return slice(self.rows.base, self.rows.base + self.entries)


def row_buffers(shape: Shape, layout: Layout, target_counts: bool) -> dict[str, Buffer]:
    """The buffers that a Worker keeps rows in. Target rows have two, one filling while the other is read."""
    buffers = {"offsets": Buffer(shape.vertices + 1, np.int64)}
    buffers |= dict.fromkeys(("rows", "counts"), Buffer(min(layout.source, shape.entries)))
    if not layout.resident:
        buffers["target rows"] = Buffer(2 * layout.target)
        if target_counts:
            buffers["target counts"] = Buffer(2 * layout.target)
    return buffers


class Worker:
    job: Job
    arrays: dict[str, DeviceArray]

    def __init__(self, device: Device, copy_threads: int) -> None:
        self.device = device
        self.transfers = Transfers(device, copy_threads)
        self._awaiting_kernels: deque[tuple[Mark, DeviceArray, np.ndarray]] = deque()
        self._downloads: Transfer = []

    def allocate(self, job: Job) -> None:
        self.job = job
        self.arrays = {name: self.device.allocate(*buffer) for name, buffer in job.plan.buffers.items()}

    @property
    def resident(self) -> bool:
        return self.job.plan.layout.resident

    def whole_graph(self) -> Block:
        return self._block((0, self.job.graph.vertices), self.arrays["rows"], self.arrays["counts"])

    def part(self, block: Block, rows: RowRange) -> Block:
        start = int(self.job.graph.offsets[rows[0]]) - block.rows.base
        return self._block(rows, block.rows.neighbours[start:], block.counts[start:])

    def pieces(self, block: Block, weight: int = PIECE) -> list[Block]:
        return [self.part(block, rows) for rows in split_rows(self.job.graph.offsets, block.range, weight)]

    def load_offsets(self) -> None:
        self.transfers.wait_for(self.transfers.upload(self.arrays["offsets"], self.job.graph.offsets))

    def load_resident_rows(self) -> Iterator[Block]:
        """Upload a resident graph, yielding each piece as it arrives."""
        pieces = self.pieces(self.whole_graph()) if self.resident else []
        uploads = deque(self._upload(piece, with_counts=False) for piece in pieces[:2])
        for number, piece in enumerate(pieces):
            self.transfers.wait_for(uploads.popleft())
            uploads.extend(self._upload(later, with_counts=False) for later in pieces[number + 2 :][:1])
            yield piece

    def load_resident_counts(self) -> None:
        if self.resident:
            self.transfers.wait_for(self.transfers.upload(self.arrays["counts"], self.job.counts))

    def source_blocks(self, rows: RowRange, with_counts: bool = False) -> Iterator[Block]:
        """Bring `rows` to the device, as many at a time as fit."""
        for part in split_rows(self.job.graph.offsets, rows, self.job.plan.layout.source):
            if self.resident:
                yield self.part(self.whole_graph(), part)
                continue
            source = self._block(part, self.arrays["rows"], self.arrays["counts"])
            self.finish_kernels()
            if with_counts:
                self.finish_downloads()
            self.transfers.wait_for(self._upload(source, with_counts))
            self.finish_downloads()
            yield source

    def passes(self, from_vertex: int = 0, with_counts: bool = False) -> Iterator[Block]:
        """Stream the graph's rows past. Each range is copied while the kernels read the one before."""
        if self.resident:
            yield self.whole_graph()
            return
        last_read = deque([self.device.mark()] * 2)
        for number, (first, last) in enumerate(self.job.plan.passes):
            if last <= from_vertex:
                continue
            size = self.job.plan.layout.target
            half = slice(number % 2 * size, (number % 2 + 1) * size)
            counts = self.arrays.get("target counts", self.arrays["target rows"][:0])
            target = self._block(
                (max(first, from_vertex), last), self.arrays["target rows"][half], counts[half]
            )
            self.transfers.wait_until(last_read.popleft())
            self.transfers.wait_for(self._upload(target, with_counts))
            yield target
            last_read.append(self.device.mark())

    def fault_in_counts(self, block: Block) -> None:
        """Use the time that the kernels take to get the result's pages from the system."""
        self.transfers.wait_for(self.transfers.fault_in(self._host_counts(block)))

    def fetch_counts(self, block: Block) -> None:
        self.fetch(block.counts, self._host_counts(block))

    def fetch(self, array: DeviceArray, host: np.ndarray) -> None:
        """Download once the kernels queued so far are done, staying a few steps ahead of the GPU."""
        self._awaiting_kernels.append((self.device.mark(), array, host))
        self._start_downloads(leave=2)

    def finish_kernels(self) -> None:
        self._start_downloads(leave=0)
        self.transfers.wait_until(self.device.mark())

    def finish_downloads(self) -> None:
        self._start_downloads(leave=0)
        self.transfers.wait_for(self._downloads)
        self._downloads = []

    def _start_downloads(self, leave: int) -> None:
        while len(self._awaiting_kernels) > leave:
            written, array, host = self._awaiting_kernels.popleft()
            self.transfers.wait_until(written)
            self._downloads += self.transfers.download(array, host)

    def _block(self, rows: RowRange, neighbours: DeviceArray, counts: DeviceArray) -> Block:
        base, end = (int(self.job.graph.offsets[row]) for row in rows)
        entries = end - base
        return Block(
            Rows(self.arrays["offsets"], neighbours[:entries], *rows, base), counts[:entries], entries
        )

    def _host_counts(self, block: Block) -> np.ndarray:
        return self.job.counts[block.rows.base - self.job.base :][: block.entries]

    def _upload(self, block: Block, with_counts: bool) -> Transfer:
        upload = self.transfers.upload(block.rows.neighbours, self.job.graph.neighbours[block.slots])
        if with_counts:
            upload += self.transfers.upload(block.counts, self._host_counts(block))
        return upload
