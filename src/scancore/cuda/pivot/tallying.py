"""The second step: share out the pieces, count each, and keep of its counts only what the task needs."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import cycle
from threading import Lock

import numpy as np

from scancore.cuda.card import Transfer
from scancore.cuda.device import DeviceArray
from scancore.cuda.launcher import Request
from scancore.cuda.pivot import bins, counting, mirror, similarity
from scancore.cuda.pivot.card import Job, Loaded, PivotCard, gather, halves
from scancore.cuda.pivot.entries import blocks_for
from scancore.cuda.pivot.orientation import Orientation
from scancore.cuda.pivot.plan import Piece, room_for
from scancore.cuda.pool import Pool
from scancore.cuda.primitives import Rows
from scancore.kernel.variant import COUNT
from scancore.support.parallel import over_rows

_MOST_ADDED_COPIES = 0.2  # of what static balance copies
_WAVES = 4  # of blocks in a counting launch, so that the GPU evens out their work

Counted = Iterator[tuple[Loaded, DeviceArray]]  # the pieces that a GPU takes, with their counts


class Queues:
    """With dynamic balance, a GPU that has run out steals the last piece of the longest queue."""

    def __init__(self, job: Job) -> None:
        plan = job.plan
        self._queues = [
            deque(piece for piece in plan.counted if piece.gpu == gpu) for gpu in range(plan.gpus)
        ]
        self._task, self._steals, self._taking = plan.layout.task, job.balance == "dynamic", Lock()
        self._spare_bytes = int(_MOST_ADDED_COPIES * plan.least_copied(job.peers))

    def pieces_for(self, gpu: int) -> Iterator[Piece]:
        while True:
            with self._taking:
                piece = self._queues[gpu].popleft() if self._queues[gpu] else self._steal()
            if piece is None:
                return
            yield piece

    def _steal(self) -> Piece | None:
        affordable = [
            queue for queue in self._queues if queue and self._price(queue[-1]) <= self._spare_bytes
        ]
        if not (self._steals and affordable):
            return None
        piece = max(affordable, key=len).pop()
        self._spare_bytes -= self._price(piece)
        return piece

    def _price(self, piece: Piece) -> int:
        """A kept piece must be uploaded again, and its marks must travel back through the host."""
        marks = room_for(piece.entries, self._task) - piece.entries
        return 0 if piece.place is None else 4 * (piece.entries + 2 * marks)


def every_count(pool: Pool[PivotCard], job: Job, request: Request) -> np.ndarray:
    """Mirrored, unless the request is for an MPI rank's share."""
    share, mirrors, keeps_counts = request.share, not request.options.mpi, job.plan.layout.keeps_counts
    result = np.empty(len(share.neighbours), np.int32)

    def collect(card: PivotCard, counted: Counted) -> None:
        download = Transfer()
        for loaded, counts in counted:
            if mirrors:
                card.for_entries(mirror.zero_unowned, loaded, counts)
            host = result[loaded.piece.base - share.base :][: len(counts)]
            card.wait_for(download + card.fault_in(host))
            card.finish_kernels()
            download = [] if keeps_counts else card.download(counts, host)
        card.wait_for(download)

    def mirror_and_download(card: PivotCard) -> None:
        graph = Rows(card.arrays["offsets"], card.arrays["kept"], *share.rows, 0)
        counts = card.arrays["counts"]
        if mirrors:
            card.device.launch(mirror.mirror_counts, blocks_for(len(counts)), graph, counts)
        card.finish_kernels()
        card.wait_for(card.download(counts, result))

    _count_pieces(pool, job, similarity.COUNT_EVERY_EDGE, collect)
    if keeps_counts:
        pool.phase(mirror_and_download)
    elif mirrors:
        offsets, threads = share.offsets, request.options.threads
        over_rows(mirror.mirror_on_host, offsets, threads, offsets, share.neighbours, result)
    return result


def tally_similar(pool: Pool[PivotCard], job: Job, rule: similarity.Threshold) -> None:
    """Leave each vertex's similar edges in the first GPU's tallies, and for clustering each piece's marks."""

    def tally(card: PivotCard, counted: Counted) -> None:
        tallies = card.arrays["tallies"]
        card.device.fill(tallies, 0)
        for loaded, counts in counted:
            marks = loaded.marks if len(loaded.marks) else card.selection.votes
            card.for_entries(similarity.tally_similar, loaded, counts, rule, tallies, marks)
            if len(loaded.marks) and not card.keeps(loaded.piece):
                job.marks_on_host[loaded.piece] = card.fetch(marks)

    _count_pieces(pool, job, rule, tally)
    gather(pool, "tallies", similarity.add_tallies)


def _count_pieces(
    pool: Pool[PivotCard], job: Job, rule: similarity.Threshold, use: Callable[[PivotCard, Counted], None]
) -> None:
    """Orient the graph. Each GPU then counts its pieces as `use` asks for them."""
    plan, layout = job.plan, job.plan.layout
    lists, queues, task_s = Orientation(pool, plan), Queues(job), [0.0] * plan.ranges

    def counted(card: PivotCard) -> Counted:
        room = card.arrays["counts"]
        turns = cycle(halves(room) if layout.task == COUNT else [room])
        for loaded in card.visit(queues.pieces_for(card.number), task_s):
            place = room[loaded.piece.base :] if layout.keeps_counts else next(turns)
            counts = place[: loaded.piece.entries]
            _count_piece(card, loaded, rule, lists, counts)
            yield loaded, counts

    pool.phase(lambda card: use(card, counted(card)))
    pool.times["task_s"] += task_s
    pool.times["counting_s"] = pool.last_phase_s


def _count_piece(
    card: PivotCard, loaded: Loaded, rule: similarity.Threshold, lists: Orientation, counts: DeviceArray
) -> None:
    device, keys, key_entries = card.device, card.selection, card.arrays["keys"]
    longest_row = card.job.plan.shape.longest_row
    limits = bins.Limits.of(device.params)
    has_open = card.arrays["has open"][: loaded.piece.vertices]
    device.fill(has_open, 0)
    card.for_entries(similarity.open_edges, loaded, rule, counts, keys, has_open)
    card.sum_selection(loaded.piece)
    if longest_row > limits.warp_degree:
        card.for_entries(similarity.list_keys, loaded, keys, key_entries)
    by_thread, by_warp, by_block, by_search = all_bins = list(_empty_bins(card, limits))
    card.for_each(bins.bin_pivots, len(has_open), loaded.rows, keys, has_open, *all_bins)
    # Only the device knows how full the bins are, so each kernel strides over its own.
    blocks = min(_WAVES * device.resident_blocks, loaded.piece.entries // limits.warp_degree + 1)
    for in_pass in lists.passes(card):
        piece = (loaded.rows, counts, in_pass)
        device.launch(counting.count_by_thread, blocks, *piece, by_thread)
        if longest_row > limits.thread_degree:
            device.launch(counting.count_by_warp, blocks, *piece, by_warp)
        if longest_row > limits.warp_degree:
            device.launch(counting.count_by_block, blocks, *piece, by_block, keys, key_entries)
        if longest_row > limits.most_tiled_keys:
            device.launch(counting.count_by_search, blocks, *piece, by_search)


def _empty_bins(card: PivotCard, limits: bins.Limits) -> Iterator[bins.Bin]:
    sizes, room = card.arrays["counters"], card.arrays["bins"]
    card.device.fill(sizes, 0)
    for number, capacity in enumerate(limits.bin_capacities(card.job.plan.layout.piece)):
        yield bins.Bin(sizes[number : number + 1], room[:capacity])
        room = room[capacity:]
