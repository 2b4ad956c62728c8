"""A GPU that runs cuda-pivot: where its pieces of rows lie, and how they get there.

GPUs hand arrays to each other directly where they all can, and otherwise through the host.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from scancore.cuda.card import Card, Transfer
from scancore.cuda.device import Device, DeviceArray
from scancore.cuda.language import Kernel
from scancore.cuda.pivot.entries import blocks_for
from scancore.cuda.pivot.plan import Piece, Plan, room_for
from scancore.cuda.pivot.selection import Selection, groups_for, sum_groups
from scancore.cuda.pool import FIRST, OTHERS, Pool
from scancore.cuda.primitives import Rows
from scancore.graph.csr import Graph


class Job(NamedTuple):
    """What all the GPUs of a run share."""

    graph: Graph
    plan: Plan
    peers: bool  # whether they can copy from each other
    balance: str
    # The marks of the pieces that do not stay on the GPU that made them.
    marks_on_host: dict[Piece, np.ndarray]


class Loaded(NamedTuple):
    piece: Piece
    rows: Rows
    marks: DeviceArray  # empty unless the task is clustering


class PivotCard(Card):
    job: Job
    _arriving: dict[Piece, Transfer]  # the kept pieces that have not been visited yet

    def begin(self, job: Job) -> None:
        """Queue every piece that will stay. Each has its own place, so the bus never waits for kernels."""
        self.job = job
        offsets = self.upload(self.arrays["offsets"], job.graph.offsets)
        self._arriving = {
            piece: self._upload_rows(piece, self.arrays["kept"][piece.place :])
            for piece in filter(self.keeps, self.own_pieces)
        }
        self.wait_for(offsets)

    @property
    def own_pieces(self) -> list[Piece]:
        return [piece for piece in self.job.plan.pieces if piece.gpu == self.number]

    @property
    def selection(self) -> Selection:
        return Selection(self.arrays["votes"], self.arrays["before word"], self.arrays["before group"])

    def keeps(self, piece: Piece) -> bool:
        return piece.gpu == self.number and piece.place is not None

    def visit(self, pieces: Iterable[Piece], task_s: list[float] | None = None) -> Iterator[Loaded]:
        """Yield each piece once it has arrived, while the next is on its way. Its time goes to `task_s`."""
        slots = cycle(halves(self.arrays["slots"]))
        uploads = (self._load(piece, next(slots)) for piece in pieces)
        following = next(uploads, None)
        while following:
            start, (loaded, upload) = perf_counter(), following
            self.wait_for(upload)
            following = next(uploads, None)
            yield loaded
            self.finish_kernels()
            if task_s and loaded.piece.range is not None:
                task_s[loaded.piece.range] += perf_counter() - start

    def for_entries(self, kernel: Kernel, loaded: Loaded, *arguments: Any) -> None:
        """Launch a kernel of `entries` on a piece."""
        self.device.launch(kernel, blocks_for(loaded.piece.entries), loaded.rows, *arguments)

    def for_each(self, kernel: Kernel, items: int, *arguments: Any) -> None:
        """Launch a kernel with a thread for each item."""
        self.device.launch(kernel, items // kernel.threads + 1, *arguments)

    def sum_selection(self, piece: Piece) -> DeviceArray:
        """Number the entries whose votes were just recorded. Returns the word that will hold their total."""
        before_group, groups = self.arrays["before group"], groups_for(piece.entries)
        self.device.launch(sum_groups, 1, before_group, groups)
        return before_group[groups : groups + 1]

    def fetch(self, array: DeviceArray, dtype: type = np.int32) -> np.ndarray:
        """Wait for the kernels, and download an array."""
        host: np.ndarray = np.empty(len(array), dtype)
        self.finish_kernels()
        self.wait_for(self.download(array, host))
        return host

    def _load(self, piece: Piece, slot: DeviceArray) -> tuple[Loaded, Transfer]:
        room = self.arrays["kept"][piece.place :] if self.keeps(piece) else slot
        marks = room[piece.entries : room_for(piece.entries, self.job.plan.layout.task)]
        upload = self._arriving.pop(piece, []) if self.keeps(piece) else self._upload_rows(piece, room)
        if piece in self.job.marks_on_host:
            upload += self.upload(marks, self.job.marks_on_host[piece])
            if self.keeps(piece):
                del self.job.marks_on_host[piece]
        rows = Rows(self.arrays["offsets"], room[: piece.entries], *piece.rows, piece.base)
        return Loaded(piece, rows, marks), upload

    def _upload_rows(self, piece: Piece, room: DeviceArray) -> Transfer:
        neighbours = self.job.graph.neighbours[piece.base :][: piece.entries]
        return self.upload(room[: piece.entries], neighbours)


def halves(array: DeviceArray) -> tuple[DeviceArray, DeviceArray]:
    """One is filled or emptied while the kernels use the other."""
    return array[: len(array) // 2], array[len(array) // 2 :]


class Offer(NamedTuple):
    """An array that other GPUs can take."""

    array: DeviceArray | np.ndarray
    device: Device | None  # None is the host


def offer(
    card: PivotCard, array: DeviceArray, directly: bool, dtype: type = np.int32
) -> tuple[Offer, Transfer]:
    """The array's kernels have finished. The offer stands once the transfer has."""
    if directly:
        return Offer(array, card.device), []
    host: np.ndarray = np.empty(len(array), dtype)
    return Offer(host, None), card.download(array, host)


def take(card: PivotCard, array: DeviceArray, offered: Offer) -> Transfer:
    if offered.device is None:
        return card.upload(array, offered.array)
    return card.copy_from_peer(array, offered.device, offered.array)


def gather(pool: Pool[PivotCard], name: str, merge: Kernel) -> None:
    """Merge the others' arrays of that name into the first GPU's, by merge(array, first, others, length)."""

    def merge_others(card: PivotCard) -> None:
        array, inbox = card.arrays[name], card.arrays["counts"]
        for offered in offers:
            for first in range(0, len(array), len(inbox)):
                part = offered._replace(array=offered.array[first : first + len(inbox)])
                length = len(part.array)
                card.wait_for(take(card, inbox[:length], part))
                card.for_each(merge, length, array, first, inbox, length)
                card.finish_kernels()

    if len(pool.cards) > 1:
        offers = pool.phase(partial(_send, name), OTHERS)
        pool.phase(merge_others, FIRST)


def broadcast(pool: Pool[PivotCard], name: str) -> None:
    """Give every other GPU the first's array of that name."""
    if len(pool.cards) > 1:
        (offered,) = pool.phase(partial(_send, name), FIRST)
        pool.phase(lambda card: card.wait_for(take(card, card.arrays[name], offered)), OTHERS)


def _send(name: str, card: PivotCard) -> Offer:
    offered, download = offer(card, card.arrays[name], card.job.peers)
    card.wait_for(download)
    return offered
