"""The published ways to count the ids that two sorted rows share: by one thread, or by a warp."""

from scancore.cuda.language import WARP, Int32s, cuda, device_function, int32, pointer_to
from scancore.cuda.rows import Row, gallop
from scancore.cuda.warp import warp_sum

SKEW = 50  # past this ratio of lengths, galloping beats merging

# Above every vertex id, and unequal, so that padding matches nothing.
_SHORT_PADDING = 2**31 - 1
_LONG_PADDING = 2**31 - 2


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
