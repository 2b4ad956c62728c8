"""Counting at pivots that one thread, one warp or one block can take. Each adds to its row's counts."""

from scancore.cuda.language import WARP, Int32s, cuda, device_function, int32, kernel, pointer_to
from scancore.cuda.pivot.bins import BLOCK_DEGREE, WARP_DEGREE, Bin
from scancore.cuda.pivot.orient import higher_neighbours
from scancore.cuda.pivot.table import EMPTY, Table, find, insert
from scancore.cuda.pivot.wedges import BATCH_WORDS, Oriented, owned_in_pass, scan_lists
from scancore.cuda.rows import Row, Rows, lower_bound, row_of, row_start
from scancore.cuda.warp import grid_thread, grid_threads, warp_in_block

WARPS = 8
THREADS = WARPS * WARP

_ROOMY = 8  # places for each key, where they fit: a warp waits for its longest probe
_WARP_PLACES = 3 * WARP_DEGREE
_BLOCK_PLACES = 2 * BLOCK_DEGREE
_WARP_WORDS = 2 * _WARP_PLACES + BATCH_WORDS
_BY_WARP_WORDS = WARPS * _WARP_WORDS
_BY_BLOCK_WORDS = 2 * _BLOCK_PLACES + WARPS * BATCH_WORDS


@kernel(threads=THREADS)
def count_by_thread(source: Rows, counts: Int32s, target: Oriented, bin: Bin) -> None:
    """A row this short is searched where it lies."""
    if cuda.blockIdx.x * THREADS >= bin.size[0]:
        return
    for item in range(grid_thread(), bin.size[0], grid_threads()):
        pivot = bin.pivots[item]
        row, row_counts = row_of(source, pivot), pointer_to(counts, row_start(source, pivot))
        for u_at in range(row.length):
            if owned_in_pass(target.rows, pivot, row.length, row.ids[u_at]):
                _credit_shared_ids(
                    row, row_counts, u_at, higher_neighbours(target.rows, target.higher, row.ids[u_at])
                )


@kernel(threads=THREADS)
def count_by_warp(source: Rows, counts: Int32s, target: Oriented, bin: Bin) -> None:
    item = cuda.blockIdx.x * WARPS
    if item >= bin.size[0]:
        return
    warp, lane = warp_in_block(), cuda.laneid
    words = pointer_to(cuda.shared.array(_BY_WARP_WORDS, int32), warp * _WARP_WORDS)
    item += warp
    while item < bin.size[0]:
        pivot = bin.pivots[item]
        row = row_of(source, pivot)
        table = _clear_table(words, _WARP_PLACES, row, lane, WARP)
        cuda.syncwarp()
        _insert_row(table, row, lane, WARP)
        cuda.syncwarp()
        for first in range(0, row.length, WARP):
            scan_lists(target, pivot, row, first + lane, table, pointer_to(words, 2 * _WARP_PLACES))
        cuda.syncwarp()
        _collect(table, row, pointer_to(counts, row_start(source, pivot)), lane, WARP)
        cuda.syncwarp()
        item += cuda.gridDim.x * WARPS


@kernel(threads=THREADS)
def count_by_block(source: Rows, counts: Int32s, target: Oriented, bin: Bin) -> None:
    item = cuda.blockIdx.x
    if item >= bin.size[0]:
        return
    thread, warp = cuda.threadIdx.x, warp_in_block()
    words = pointer_to(cuda.shared.array(_BY_BLOCK_WORDS, int32), 0)
    batch_words = pointer_to(words, 2 * _BLOCK_PLACES + warp * BATCH_WORDS)
    while item < bin.size[0]:
        pivot = bin.pivots[item]
        row = row_of(source, pivot)
        table = _clear_table(words, _BLOCK_PLACES, row, thread, THREADS)
        cuda.syncthreads()
        _insert_row(table, row, thread, THREADS)
        cuda.syncthreads()
        # Neighbours are dealt round the warps, since in a sorted graph the long lists lie together.
        for first in range(0, row.length, THREADS):
            scan_lists(target, pivot, row, first + cuda.laneid * WARPS + warp, table, batch_words)
        cuda.syncthreads()
        _collect(table, row, pointer_to(counts, row_start(source, pivot)), thread, THREADS)
        cuda.syncthreads()
        item += cuda.gridDim.x


@device_function
def _credit_shared_ids(row: Row, row_counts: Int32s, u_at: int, higher: Row) -> None:
    for index in range(higher.length):
        w = higher.ids[index]
        w_at = lower_bound(row.ids, 0, row.length - 1, w)
        if row.ids[w_at] == w:
            row_counts[u_at] += 1
            row_counts[w_at] += 1


@device_function
def _clear_table(words: Int32s, capacity: int, row: Row, place: int, step: int) -> Table:
    table = Table(words, pointer_to(words, capacity), min(int32(_ROOMY * row.length), int32(capacity)))
    while place < table.size:
        table.keys[place], table.credits[place] = EMPTY, 0
        place += step
    return table


@device_function
def _insert_row(table: Table, row: Row, position: int, step: int) -> None:
    while position < row.length:
        insert(table, row.ids[position])
        position += step


@device_function
def _collect(table: Table, row: Row, row_counts: Int32s, position: int, step: int) -> None:
    while position < row.length:
        credit = table.credits[find(table, row.ids[position])[0]]
        if credit > 0:
            row_counts[position] += credit
        position += step
