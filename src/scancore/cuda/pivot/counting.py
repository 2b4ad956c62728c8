"""Counting at the pivots of each bin. Every kernel adds to the open entries of its pivots' rows."""

from scancore.cuda.language import WARP, Int32s, cuda, device_function, int32, kernel, pointer_to
from scancore.cuda.pivot.bins import CHUNK, SEARCHED_CHUNK, TILE, WARP_DEGREE, Bin, parts_of
from scancore.cuda.pivot.orientation import Lists, list_of, positions_in_pass
from scancore.cuda.pivot.selection import Selection, selected_in_row
from scancore.cuda.pivot.similarity import is_key, is_open
from scancore.cuda.pivot.wedges import (
    BATCH_WORDS,
    PAST_EVERY_ID,
    Pivot,
    Table,
    credits_of,
    empty_table,
    insert,
    pivot_at,
    scan_lists,
)
from scancore.cuda.primitives import (
    Row,
    Rows,
    atomic_add,
    grid_thread,
    lower_bound,
    row_of,
    row_start,
    warp_in_block,
)
from scancore.kernel.rank import NOT_OWNED

WARPS = 8
THREADS = WARPS * WARP

_WARP_PLACES = 3 * WARP_DEGREE
_BLOCK_PLACES = 2 * TILE
_WARP_WORDS = 2 * _WARP_PLACES + BATCH_WORDS
_BY_WARP_WORDS = WARPS * _WARP_WORDS
_BATCHES_WORDS = WARPS * BATCH_WORDS
_BY_BLOCK_WORDS = 2 * _BLOCK_PLACES + _BATCHES_WORDS


@kernel(threads=THREADS)
def count_by_thread(rows: Rows, counts: Int32s, lists: Lists, bin: Bin) -> None:
    """A row this short is searched where it lies."""
    if cuda.blockIdx.x * THREADS >= bin.size[0]:
        return
    for item in range(grid_thread(), bin.size[0], cuda.gridsize(1)):
        row, row_counts = row_of(rows, bin.items[item]), pointer_to(counts, row_start(rows, bin.items[item]))
        start, end = positions_in_pass(row, lists)
        for u_at in range(start, end):
            if row_counts[u_at] != NOT_OWNED:
                _credit_shared_ids(row, row_counts, u_at, lists)


@kernel(threads=THREADS, shared_bytes=4 * _BY_WARP_WORDS)
def count_by_warp(rows: Rows, counts: Int32s, lists: Lists, bin: Bin) -> None:
    item = cuda.blockIdx.x * WARPS
    if item >= bin.size[0]:
        return
    words = pointer_to(cuda.shared.array(0, int32), warp_in_block() * _WARP_WORDS)
    item += warp_in_block()
    while item < bin.size[0]:
        pivot = pivot_at(rows, counts, bin.items[item], 0, PAST_EVERY_ID)
        start, end = positions_in_pass(pivot.row, lists)
        if start < end:
            _count_row(lists, pivot, start, end, words)
        item += cuda.gridDim.x * WARPS


@kernel(threads=THREADS, shared_bytes=4 * _BY_BLOCK_WORDS)
def count_by_block(
    rows: Rows, counts: Int32s, lists: Lists, bin: Bin, keys: Selection, key_entries: Int32s
) -> None:
    item = 2 * cuda.blockIdx.x
    while item < bin.size[0]:
        vertex, part = bin.items[item], bin.items[item + 1]
        row = row_of(rows, vertex)
        chunks = parts_of(row.length, CHUNK)
        start, end = _chunk_in_pass(row, lists, part % chunks, parts_of(row.length, chunks))
        if start < end:
            first_key, last_key = selected_in_row(keys, rows, vertex)
            tile, low, high = _tile(
                rows, pointer_to(key_entries, first_key), last_key - first_key, part // chunks
            )
            _count_tile(rows, counts, lists, pivot_at(rows, counts, vertex, low, high), tile, start, end)
        item += 2 * cuda.gridDim.x


@kernel(threads=THREADS)
def count_by_search(rows: Rows, counts: Int32s, lists: Lists, bin: Bin) -> None:
    item = 2 * cuda.blockIdx.x
    while item < bin.size[0]:
        pivot = pivot_at(rows, counts, bin.items[item], 0, PAST_EVERY_ID)
        start, end = _chunk_in_pass(pivot.row, lists, bin.items[item + 1], SEARCHED_CHUNK)
        words = pointer_to(cuda.shared.array(_BATCHES_WORDS, int32), 0)
        _scan_by_block(
            lists, pivot, start, end, Table(pivot.row.ids, pivot.counts, pivot.row.length, False), words
        )
        item += 2 * cuda.gridDim.x


@device_function
def _credit_shared_ids(row: Row, row_counts: Int32s, u_at: int, lists: Lists) -> None:
    start, length = list_of(lists, row.ids[u_at])
    closed = 0
    for index in range(start, start + length):
        w_at = lower_bound(row.ids, 0, row.length - 1, lists.ids[index])
        if row.ids[w_at] == lists.ids[index]:
            closed += 1
            if is_open(row_counts[w_at]):
                row_counts[w_at] += 1
    if closed > 0 and is_open(row_counts[u_at]):
        row_counts[u_at] += closed


@device_function
def _count_row(lists: Lists, pivot: Pivot, start: int, end: int, words: Int32s) -> None:
    lane = cuda.laneid
    ids, degree = pivot.row
    table = empty_table(words, _WARP_PLACES, degree, lane, WARP)
    cuda.syncwarp()
    for position in range(lane, degree, WARP):
        if is_key(pivot.counts[position]):
            insert(table, ids[position])
    cuda.syncwarp()
    for first in range(start, end, WARP):
        scan_lists(lists, pivot, first + lane, end, table, pointer_to(words, 2 * _WARP_PLACES))
    cuda.syncwarp()
    for position in range(lane, degree, WARP):
        if is_open(pivot.counts[position]) and credits_of(table, ids[position]) > 0:
            pivot.counts[position] += credits_of(table, ids[position])
    cuda.syncwarp()


@device_function
def _chunk_in_pass(row: Row, lists: Lists, chunk: int, length: int) -> tuple[int, int]:
    start, end = positions_in_pass(row, lists)
    return max(start, chunk * length), min(end, chunk * length + length)


@device_function
def _tile(rows: Rows, key_entries: Int32s, keys: int, number: int) -> tuple[Row, int, int]:
    """The entries of a tile's keys, and the ids [low, high) that it covers. Tiles are equally full."""
    tiles = parts_of(keys, TILE)
    first, last = keys * number // tiles, keys * (number + 1) // tiles
    low = rows.neighbours[key_entries[first]] if first > 0 else 0
    high = rows.neighbours[key_entries[last]] if last < keys else PAST_EVERY_ID
    return Row(pointer_to(key_entries, first), int32(last - first)), low, high


@device_function
def _count_tile(
    rows: Rows, counts: Int32s, lists: Lists, pivot: Pivot, tile: Row, start: int, end: int
) -> None:
    thread, words = cuda.threadIdx.x, pointer_to(cuda.shared.array(0, int32), 0)
    table = empty_table(words, _BLOCK_PLACES, tile.length, thread, THREADS)
    cuda.syncthreads()
    for key in range(thread, tile.length, THREADS):
        insert(table, rows.neighbours[tile.ids[key]])
    cuda.syncthreads()
    _scan_by_block(lists, pivot, start, end, table, pointer_to(words, 2 * _BLOCK_PLACES))
    cuda.syncthreads()
    for key in range(thread, tile.length, THREADS):
        credits = credits_of(table, rows.neighbours[tile.ids[key]])
        if credits > 0 and is_open(counts[tile.ids[key]]):
            atomic_add(counts, tile.ids[key], credits)
    cuda.syncthreads()


@device_function
def _scan_by_block(lists: Lists, pivot: Pivot, start: int, end: int, table: Table, words: Int32s) -> None:
    """Neighbours are dealt round the warps, since in a sorted graph the long lists lie together."""
    warp = warp_in_block()
    for first in range(start, end, THREADS):
        position = first + cuda.laneid * WARPS + warp
        scan_lists(lists, pivot, position, end, table, pointer_to(words, warp * BATCH_WORDS))
