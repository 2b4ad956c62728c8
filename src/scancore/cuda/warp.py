"""Device functions for cooperation: a thread's place in the grid, sums over a warp, and atomics."""

from scancore.cuda.language import ALL_LANES, WARP, Int32s, as_array, cuda, device_function, int32


@device_function
def grid_thread() -> int:
    return cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x


@device_function
def grid_threads() -> int:
    return cuda.gridDim.x * cuda.blockDim.x


@device_function
def warp_in_block() -> int:
    return int32(cuda.threadIdx.x >> 5)


@device_function
def warp_sum(value: int) -> int:
    """The sum over all lanes, in every lane."""
    total = int32(value)
    for distance in (16, 8, 4, 2, 1):
        total = int32(total + cuda.shfl_xor_sync(ALL_LANES, total, distance))
    return total


@device_function
def warp_running_sum(value: int, lane: int) -> int:
    """The sum over this lane and those below it."""
    total = int32(value)
    for distance in (1, 2, 4, 8, 16):
        below = cuda.shfl_up_sync(ALL_LANES, total, distance)
        if lane >= distance:
            total = int32(total + below)
    return total


@device_function
def votes_between(votes: int, first_lane: int, last_lane: int) -> int:
    """How many of the lanes in [first_lane, last_lane) voted yes in a ballot."""
    return cuda.popc(int32((votes & ((1 << min(last_lane, WARP)) - 1)) >> first_lane))


@device_function
def atomic_add(values: Int32s, index: int, amount: int) -> int:
    return cuda.atomic.add(as_array(values), index, int32(amount))


@device_function
def atomic_max(values: Int32s, index: int, value: int) -> int:
    return cuda.atomic.max(as_array(values), index, int32(value))


@device_function
def compare_and_swap(values: Int32s, index: int, expected: int, value: int) -> int:
    """Store `value` if `expected` is there, and return what was there."""
    return cuda.atomic.cas(as_array(values), index, int32(expected), int32(value))


@device_function
def set_bit(words: Int32s, bit: int) -> None:
    cuda.atomic.or_(as_array(words), bit >> 5, int32(1 << (bit & 31)))


@device_function
def has_bit(words: Int32s, bit: int) -> bool:
    return (words[bit >> 5] >> (bit & 31)) & 1 != 0
