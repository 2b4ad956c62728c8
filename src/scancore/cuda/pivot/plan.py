"""cuda-pivot's planner: its buffers, the pieces of rows that each GPU takes, and the bytes that they copy.

Memory goes first to the lists, which every piece reads, and then to keeping rows, which spares a second
upload. Neither the plan nor its copies depend on the balance.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from scancore.cuda.launcher import RANGES_PER_GPU
from scancore.cuda.pivot.bins import Limits
from scancore.cuda.pivot.selection import groups_for, words_for
from scancore.cuda.plan import Buffer, Shape, bytes_of, split_rows, widen
from scancore.graph.csr import Graph
from scancore.kernel.balance import Sample, equal_cost_ranges
from scancore.kernel.variant import CLUSTER, CORE_CHECKING, COUNT
from scancore.support.parallel import Rows

# Copies overlap with kernels in pieces of this weight: a few milliseconds of either.
PIECE = 1 << 25
_LARGEST_PIECE = 1 << 30  # entries are numbered in 32 bits
_MOST_PIECES = 64  # unless they are as large as PIECE; each costs a dozen launches
_ENTRY_COST = 8  # of visiting an entry, in wedges


class Layout(NamedTuple):
    """Sizes are weights, as in `cuda.plan`."""

    task: str
    piece: int  # the greatest weight of one
    kept: int = 0  # of the rows that stay on a GPU once they are oriented
    keeps_lists: bool = False  # if not, they wait on the host, and all of them pass by each piece
    streams_rows: bool = True  # there are two slots for the pieces that are not kept
    keeps_counts: bool = False  # one GPU holds them all, and so can mirror them


class Piece(NamedTuple):
    rows: Rows
    base: int
    entries: int
    gpu: int  # which orients it, and counts it unless another steals it
    range: int | None  # the range of equal cost that it is part of; None outside an MPI rank's share
    place: int | None = None  # among the GPU's kept rows

    @property
    def vertices(self) -> int:
        return self.rows[1] - self.rows[0]


class Plan(NamedTuple):
    shape: Shape
    layout: Layout
    gpus: int
    ranges: int
    pieces: list[Piece]
    buffers: dict[str, Buffer]

    @property
    def counted(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.range is not None]

    @property
    def passes(self) -> int:
        """The parts in which the lists, or else a GPU's rows, visit it."""
        if not self.layout.keeps_lists:
            return len(self.pieces)
        return 1 + int(np.bincount([piece.gpu for piece in self.streamed], minlength=1).max())

    def least_copied(self, peers: bool) -> int:
        """The bytes of static balance, over all the GPUs and in both directions. Clustering adds to them."""
        vertices, others = self.shape.vertices, self.gpus - 1
        lists = 2 * self.shape.entries + 8 * vertices  # with their spans
        copied = self.gpus * 8 * (vertices + 1) + 4 * self.shape.entries + 4 * len(self.pieces)
        copied += sum(4 * piece.entries for piece in self.streamed)
        if self.layout.keeps_lists:  # without peers, the host takes a copy to hand on
            copied += lists * (others + (others > 0 and not peers))
        else:
            copied += lists * (1 + len(self.counted))
        if self.layout.task == COUNT:
            return copied + sum(4 * piece.entries for piece in self.counted)
        tallies = 4 * vertices * others * (1 if peers else 2)
        return copied + tallies + vertices

    @property
    def streamed(self) -> list[Piece]:
        return [piece for piece in self.counted if piece.place is None]


def smallest_budget(shape: Shape, task: str) -> int:
    return bytes_of(_buffers(shape, Layout(task, shape.longest_row + 1)))


def make_plan(graph: Graph, rows: Rows, shape: Shape, task: str, gpus: int, budget: int) -> Plan:
    """The plan for counting `rows` that copies least within `budget` bytes on each GPU."""
    ranges = equal_cost_ranges(graph, rows, gpus * RANGES_PER_GPU["dynamic"] if gpus > 1 else 1, _cost)
    weights = (
        int(graph.offsets[last] - graph.offsets[first]) + last - first
        for first, last in _joined(ranges, gpus)
    )
    layout = _choose_layout(shape, task, max(weights), budget, alone=gpus == 1)
    if not layout.keeps_lists:  # every further piece would cost a copy of all the lists
        ranges = _joined(ranges, gpus)
    pieces = []
    for gpu in range(gpus):
        numbers = range(gpu * len(ranges) // gpus, (gpu + 1) * len(ranges) // gpus)
        share = [piece for number in numbers for piece in _cut(graph, ranges[number], layout, gpu, number)]
        pieces += _kept(share, layout)
    outside = _cut(graph, (0, rows[0]), layout) + _cut(graph, (rows[1], shape.vertices), layout)
    pieces += [piece._replace(gpu=number % gpus) for number, piece in enumerate(outside)]
    return Plan(shape, layout, gpus, len(ranges), pieces, _buffers(shape, layout))


def room_for(entries: int, task: str) -> int:
    """The words of a piece on the device. For clustering, the marks of its similar edges follow its rows."""
    return entries + words_for(entries) * (task == CLUSTER)


def _choose_layout(shape: Shape, task: str, share: int, budget: int, alone: bool) -> Layout:
    buffers_for = partial(_buffers, shape)
    whole, row = shape.entries + shape.vertices, shape.longest_row + 1
    least, most = max(row, min(PIECE, whole // _MOST_PIECES)), min(PIECE, whole)
    # With company, a GPU needs the slots for the pieces that it steals, and in an MPI rank for those outside.
    keeping = Layout(task, least, share, keeps_lists=True, streams_rows=not alone or share < whole)
    mirroring = keeping._replace(keeps_counts=task == COUNT and not keeping.streams_rows)
    for layout in (mirroring, keeping):
        if bytes_of(buffers_for(layout)) <= budget:
            return widen(buffers_for, layout, "piece", most, budget)
    lean = Layout(task, least, keeps_lists=True)
    spare = budget - bytes_of(buffers_for(lean))
    if spare < 0:
        return widen(buffers_for, Layout(task, row), "piece", min(_LARGEST_PIECE, whole), budget)
    lean = widen(buffers_for, lean, "piece", most, budget - spare * 3 // 4)
    return widen(buffers_for, lean, "kept", share, budget)


def _buffers(shape: Shape, layout: Layout) -> dict[str, Buffer]:
    vertices, task = shape.vertices, layout.task
    entries, rows = min(layout.piece, shape.entries), min(layout.piece, vertices)  # of a piece
    limits = Limits.of(shape.params)
    capacities = limits.bin_capacities(layout.piece)
    # Two pieces' counts alternate while they are downloaded. Clustering later lists pairs of words there.
    counts = shape.entries if layout.keeps_counts else entries * (1 if task == CORE_CHECKING else 2)
    buffers = {
        "offsets": Buffer(vertices + 1, np.int64),
        "spans": Buffer(vertices if layout.keeps_lists else 2 * rows, np.int64),
        "lists": Buffer(shape.entries // 2 if layout.keeps_lists else 2 * entries),
        "kept": Buffer(room_for(layout.kept, task) if task == CLUSTER else min(layout.kept, shape.entries)),
        "slots": Buffer(2 * room_for(entries, task) * layout.streams_rows),
        "counts": Buffer(counts),
        "has open": Buffer(rows),
        "votes": Buffer(words_for(entries)),
        "before word": Buffer(words_for(entries)),
        "before group": Buffer(groups_for(entries) + 1),
        "keys": Buffer(entries * (shape.longest_row > limits.warp_degree)),
        "bins": Buffer(sum(capacities)),
        "counters": Buffer(len(capacities)),
    }
    if task != COUNT:
        buffers |= {"tallies": Buffer(vertices), "roles": Buffer(vertices, np.uint8)}
    if task == CLUSTER:
        buffers |= dict.fromkeys(("parents", "memberships"), Buffer(vertices))
    return buffers


def _joined(ranges: list[Rows], parts: int) -> list[Rows]:
    run = len(ranges) // parts
    return [(ranges[first][0], ranges[first + run - 1][1]) for first in range(0, len(ranges), run)]


def _cut(graph: Graph, rows: Rows, layout: Layout, gpu: int = 0, number: int | None = None) -> list[Piece]:
    offsets = graph.offsets
    return [
        Piece((first, last), int(offsets[first]), int(offsets[last] - offsets[first]), gpu, number)
        for first, last in split_rows(offsets, rows, layout.piece)
    ]


def _kept(share: list[Piece], layout: Layout) -> list[Piece]:
    """Give a place to as many of a GPU's first pieces as fit."""
    placed, weight, place = [], 0, 0
    for piece in share:
        weight += piece.entries + piece.vertices
        placed.append(piece._replace(place=place) if weight <= layout.kept else piece)
        place += room_for(piece.entries, layout.task)
    return placed


def _cost(sample: Sample) -> np.ndarray:
    """A pivot scans N+(v), which is about the share of v's row that ends of higher degree would take."""
    ends = np.sort(sample.degree_v)
    higher_share = 1 - np.searchsorted(ends, sample.degree_v) / len(ends)
    return _ENTRY_COST + (sample.degree_v <= sample.degree_u) * sample.degree_v * higher_share
