"""The order of cuda-pivot's launches and copies.

The first phase counts and the second mirrors and checks cores. When one GPU holds the whole graph, it is
oriented as it arrives, and finished piece by piece as it leaves. Otherwise the counts wait on the host
between the phases.
"""

from functools import partial

import numpy as np

from scancore.cuda.device import DeviceArray
from scancore.cuda.launcher import Method, Phase
from scancore.cuda.pivot import bins, counting, entries, finishing, hubs
from scancore.cuda.pivot.orient import orient
from scancore.cuda.pivot.table import EMPTY
from scancore.cuda.pivot.wedges import Oriented
from scancore.cuda.plan import Buffer, Layout, RowRange, Shape
from scancore.cuda.worker import PIECE, Block, Worker
from scancore.kernel.balance import Sample
from scancore.kernel.rule import CoreRule

_LARGEST_SCRATCH = 2 * PIECE
_ENTRY_COST = 8  # of visiting an entry, in wedges
_WAVES = 4  # of blocks in a counting launch, so that the GPU evens out their work


class Pivot(Method):
    """Its scratch is the weight of the rows that are binned and counted at a time."""

    kernels = (
        orient,
        bins.bin_pivots,
        counting.count_by_thread,
        counting.count_by_warp,
        counting.count_by_block,
        hubs.fill_hub_tables,
        hubs.count_at_hubs,
        hubs.collect_hub_counts,
        finishing.mirror_counts,
        finishing.disown_counts,
        finishing.tally_similar,
        finishing.flag_cores,
    )
    source_to_target = 4
    finishes = True

    def scratch_range(self, shape: Shape) -> tuple[int, int]:
        least = shape.longest_row + 1
        return least, max(least, min(_LARGEST_SCRATCH, shape.entries + shape.vertices))

    def buffers(self, shape: Shape, layout: Layout) -> dict[str, Buffer]:
        own = {
            "higher": Buffer(layout.target),
            "bin sizes": Buffer(4),
            # First the bins, then each row's similar edges.
            "scratch": Buffer(max(sum(bins.bin_capacities(layout.scratch)), layout.scratch)),
            "cores": Buffer(min(layout.source, shape.vertices), np.uint8),
        }
        if shape.longest_row > bins.BLOCK_DEGREE:
            own |= dict.fromkeys(("hub keys", "hub credits"), Buffer(hubs.PLACES_PER_ENTRY * layout.scratch))
        return super().buffers(shape, layout) | own

    def phases(self, keeps_counts: bool, whole_graph: bool) -> list[Phase]:
        if not whole_graph:
            return [Phase(_counting_cost, _prepare, _count_share)]
        return [
            Phase(_counting_cost, _prepare, partial(_count_rows, fetch=not keeps_counts)),
            Phase(
                _even_cost, (lambda _: None) if keeps_counts else Worker.load_resident_counts, _finish_rows
            ),
        ]


def _counting_cost(sample: Sample) -> np.ndarray:
    """A pivot scans N+(v), which is about the share of v's row that ends of higher degree would take."""
    ends = np.sort(sample.degree_v)
    higher_share = 1 - np.searchsorted(ends, sample.degree_v) / len(ends)
    return _ENTRY_COST + (sample.degree_v <= sample.degree_u) * sample.degree_v * higher_share


def _even_cost(sample: Sample) -> np.ndarray:
    return np.ones(len(sample.u))


def _prepare(worker: Worker) -> None:
    worker.device.fill(worker.arrays["higher"], 0)
    worker.load_offsets()
    for piece in worker.load_resident_rows():
        higher = worker.arrays["higher"][piece.rows.base + piece.rows.first :]
        worker.device.launch(orient, entries.blocks_for(piece.entries), piece.rows, higher)


def _count_rows(worker: Worker, rows: RowRange, fetch: bool) -> None:
    for source in worker.source_blocks(rows):
        _count_sources(worker, source)
        if fetch:
            worker.fetch_counts(source)


def _count_share(worker: Worker, rows: RowRange) -> None:
    for source in worker.source_blocks(rows):
        _count_sources(worker, source)
        worker.device.launch(
            finishing.disown_counts, entries.blocks_for(source.entries), source.rows, source.counts
        )
        worker.fetch_counts(source)


def _count_sources(worker: Worker, source: Block) -> None:
    device, higher = worker.device, worker.arrays["higher"]
    pieces = worker.pieces(source, worker.job.plan.layout.scratch)
    device.fill(source.counts, 0)
    for target in worker.passes():
        if not worker.resident:
            device.fill(higher, 0)
            device.launch(orient, entries.blocks_for(target.entries), target.rows, higher)
        for piece in pieces:
            _count_piece(worker, piece, Oriented(target.rows, higher))
    worker.fault_in_counts(source)


def _count_piece(worker: Worker, piece: Block, target: Oriented) -> None:
    device, longest_row = worker.device, worker.job.plan.shape.longest_row
    by_thread, by_warp, by_block, hub_chunks = _empty_bins(worker)
    blocks = piece.vertices // bins.bin_pivots.threads + 1
    device.launch(bins.bin_pivots, blocks, piece.rows, target, by_thread, by_warp, by_block, hub_chunks)
    # Only the device knows how full the bins are, so each kernel strides over its own.
    blocks, arguments = _WAVES * device.resident_blocks, (piece.rows, piece.counts, target)
    device.launch(counting.count_by_thread, blocks, *arguments, by_thread)
    if longest_row > bins.THREAD_DEGREE:
        device.launch(counting.count_by_warp, blocks, *arguments, by_warp)
    if longest_row > bins.WARP_DEGREE:
        device.launch(counting.count_by_block, blocks, *arguments, by_block)
    if longest_row > bins.BLOCK_DEGREE:
        places = hubs.PLACES_PER_ENTRY * piece.entries
        tables = hubs.HubTables(worker.arrays["hub keys"][:places], worker.arrays["hub credits"][:places])
        device.fill(tables.keys, EMPTY)
        device.fill(tables.credits, 0)
        device.launch(hubs.fill_hub_tables, blocks, piece.rows, tables, hub_chunks)
        device.launch(hubs.count_at_hubs, blocks, piece.rows, tables, hub_chunks, target)
        device.launch(hubs.collect_hub_counts, blocks, piece.rows, tables, hub_chunks, piece.counts)


def _empty_bins(worker: Worker) -> list[bins.Bin]:
    sizes, room, found = worker.arrays["bin sizes"], worker.arrays["scratch"], []
    worker.device.fill(sizes, 0)
    for number, capacity in enumerate(bins.bin_capacities(worker.job.plan.layout.scratch)):
        found.append(bins.Bin(sizes[number : number + 1], room[:capacity]))
        room = room[capacity:]
    return found


def _finish_rows(worker: Worker, rows: RowRange) -> None:
    for source in worker.source_blocks(rows, with_counts=True):
        for target in worker.passes(with_counts=True):
            arguments = (target.rows, target.counts, source.rows, source.counts)
            worker.device.launch(finishing.mirror_counts, entries.blocks_for(target.entries), *arguments)
        first_flagged = 0 if worker.resident else source.rows.first
        for piece in worker.pieces(source, min(worker.job.plan.layout.scratch, PIECE)):
            if worker.job.rule is not None:
                cores = worker.arrays["cores"][piece.rows.first - first_flagged :][: piece.vertices]
                _check_cores(worker, piece, worker.job.rule, cores)
            worker.fetch_counts(piece)


def _check_cores(worker: Worker, piece: Block, rule: CoreRule, cores: DeviceArray) -> None:
    device, similar = worker.device, worker.arrays["scratch"][: piece.vertices]
    eps = finishing.SquaredEps(rule.numerator, rule.denominator)
    device.fill(similar, 0)
    blocks = entries.blocks_for(piece.entries)
    device.launch(finishing.tally_similar, blocks, piece.rows, piece.counts, eps, similar)
    blocks = piece.vertices // finishing.flag_cores.threads + 1
    device.launch(finishing.flag_cores, blocks, similar, piece.vertices, rule.mu, cores)
    worker.fetch(cores, worker.job.cores[slice(*piece.range)])
