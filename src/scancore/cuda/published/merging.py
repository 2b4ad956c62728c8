"""The published variants in which a warp merges two sorted rows, and the galloping that they fall back on.

cuda-4-8, cuda-2-16 and cuda-1-32 give each vertex a warp, which merges for one edge at a time. The name is
the tile: so many ids of the short row against so many of the long, a pair for each lane. When one row is far
longer, lane 0 gallops instead.

cuda-hybrid-kernels has two launches, with a block for each vertex. The first merges rows of like lengths,
with a warp for each edge and a tile to suit it. The second gallops, with a thread for each edge.
"""

from scancore.cuda.language import WARP, Int32s, cuda, device_function, int32, kernel, pointer_to
from scancore.cuda.primitives import Row, Rows, gallop, row_of, row_start, warp_in_block, warp_sum
from scancore.cuda.published import PublishedVariant, edges_in_pass

SKEW = 50  # past this ratio of lengths, galloping beats merging

# Above every vertex id, and unequal, so that padding matches nothing.
_SHORT_PADDING = 2**31 - 1
_LONG_PADDING = 2**31 - 2
_TILED_BUFFER = 64
_TILED_WORDS = 2 * _TILED_BUFFER
_HYBRID_WARPS = 4
_HYBRID_BUFFER = 32
_HYBRID_WORDS = _HYBRID_WARPS * 2 * _HYBRID_BUFFER


@device_function
def shorter_first(one: Row, other: Row) -> tuple[Row, Row]:
    return (one, other) if one.length <= other.length else (other, one)


@device_function
def count_by_merging(short: Row, long: Row) -> int:
    common = short_at = long_at = int32(0)
    while short_at < short.length and long_at < long.length:
        short_id, long_id = short.ids[short_at], long.ids[long_at]
        if short_id == long_id:
            common = int32(common + 1)
        if short_id <= long_id:
            short_at = int32(short_at + 1)
        if long_id <= short_id:
            long_at = int32(long_at + 1)
    return common


@device_function
def count_by_galloping(short: Row, long: Row) -> int:
    common = long_at = 0
    for short_at in range(short.length):
        wanted = short.ids[short_at]
        long_at = gallop(long.ids, long_at, long.length, wanted)
        if long_at == long.length:
            break
        common += long.ids[long_at] == wanted
    return common


@device_function
def count_by_tiles(short: Row, long: Row, long_bits: int, buffers: Int32s, buffer_size: int) -> int:
    """Merge with a whole warp; every lane gets the count.

    A tile sets 2^long_bits ids of the long row against 32 / 2^long_bits of the short, a pair for each lane.
    `buffers` is shared memory for 2 * buffer_size ids, through which the rows stream.
    """
    lane = cuda.laneid
    short_tile, long_tile = WARP >> long_bits, 1 << long_bits
    short_lane, long_lane = lane >> long_bits, lane & (long_tile - 1)
    short_buffer, long_buffer = buffers, pointer_to(buffers, buffer_size)
    common = short_at = long_at = int32(0)
    short_moved = long_moved = True
    while short_at < short.length and long_at < long.length:
        short_place, long_place = short_at & (buffer_size - 1), long_at & (buffer_size - 1)
        short_spent, long_spent = short_moved and short_place == 0, long_moved and long_place == 0
        if short_spent or long_spent:
            cuda.syncwarp()
            if short_spent:
                _refill(short_buffer, buffer_size, short, short_at, _SHORT_PADDING)
            if long_spent:
                _refill(long_buffer, buffer_size, long, long_at, _LONG_PADDING)
            cuda.syncwarp()
        if short_buffer[short_place + short_lane] == long_buffer[long_place + long_lane]:
            common = int32(common + 1)
        short_end = short_buffer[short_place + short_tile - 1]
        long_end = long_buffer[long_place + long_tile - 1]
        short_moved, long_moved = short_end <= long_end, long_end <= short_end
        if short_moved:
            short_at = int32(short_at + short_tile)
        if long_moved:
            long_at = int32(long_at + long_tile)
    return warp_sum(common)


@device_function
def _refill(buffer: Int32s, size: int, row: Row, start: int, padding: int) -> None:
    # A count of rounds that is the same in every lane lets the compiler unroll the loop away.
    for first in range(0, size, WARP):
        place = first + cuda.laneid
        buffer[place] = row.ids[start + place] if start + place < row.length else padding


@kernel(threads=WARP)
def intersect_by_warp(source: Rows, target: Rows, counts: Int32s, long_bits: int) -> None:
    u = source.first + cuda.blockIdx.x
    row = row_of(source, u)
    start, end = edges_in_pass(u, row, target)
    if start == end:
        return
    buffers = pointer_to(cuda.shared.array(_TILED_WORDS, int32), 0)
    for edge in range(start, end):
        short, long = shorter_first(row, row_of(target, row.ids[edge]))
        if long.length <= SKEW * short.length:
            counts[row_start(source, u) + edge] = count_by_tiles(
                short, long, long_bits, buffers, _TILED_BUFFER
            )
        elif cuda.laneid == 0:
            counts[row_start(source, u) + edge] = count_by_galloping(short, long)


class Tiled(PublishedVariant):
    kernels = (intersect_by_warp,)

    def __init__(self, long_tile: int) -> None:
        self.arguments = (long_tile.bit_length() - 1,)


count_4_8 = Tiled(long_tile=8)
count_2_16 = Tiled(long_tile=16)
count_1_32 = Tiled(long_tile=32)


@device_function
def _long_tile_bits(short: Row, long: Row) -> int:
    """Choose among the tiles 4x8, 2x16 and 1x32."""
    if long.length <= 4 * short.length:
        return 3
    return 4 if long.length <= 8 * short.length else 5


@kernel(threads=_HYBRID_WARPS * WARP)
def merge_like_rows(source: Rows, target: Rows, counts: Int32s) -> None:
    u = source.first + cuda.blockIdx.x
    row = row_of(source, u)
    start, end = edges_in_pass(u, row, target)
    if start == end:
        return
    warp = warp_in_block()
    buffers = pointer_to(cuda.shared.array(_HYBRID_WORDS, int32), warp * 2 * _HYBRID_BUFFER)
    for edge in range(start + warp, end, _HYBRID_WARPS):
        short, long = shorter_first(row, row_of(target, row.ids[edge]))
        if long.length <= SKEW * short.length:
            common = count_by_tiles(short, long, _long_tile_bits(short, long), buffers, _HYBRID_BUFFER)
            counts[row_start(source, u) + edge] = common


@kernel(threads=WARP)
def gallop_skewed_rows(source: Rows, target: Rows, counts: Int32s) -> None:
    u = source.first + cuda.blockIdx.x
    row = row_of(source, u)
    start, end = edges_in_pass(u, row, target)
    if start == end:
        return
    for edge in range(start + cuda.threadIdx.x, end, WARP):
        short, long = shorter_first(row, row_of(target, row.ids[edge]))
        if long.length > SKEW * short.length:
            counts[row_start(source, u) + edge] = count_by_galloping(short, long)


class HybridKernels(PublishedVariant):
    kernels = (merge_like_rows, gallop_skewed_rows)


count_hybrid = HybridKernels()
