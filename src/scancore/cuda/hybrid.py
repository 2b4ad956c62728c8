"""cuda-hybrid-kernels: one launch merges rows of like lengths, and a second gallops through the rest.

Both give a block to each vertex. The first gives each edge a warp, with a tile to suit the two lengths;
the second gives it a thread.
"""

from scancore.cuda.intersect import SKEW, count_by_galloping, count_by_tiles, shorter_first
from scancore.cuda.language import WARP, Int32s, cuda, device_function, int32, kernel, pointer_to
from scancore.cuda.published import PublishedVariant, edges_in_pass
from scancore.cuda.rows import Row, Rows, row_of, row_start
from scancore.cuda.warp import warp_in_block
from scancore.cuda.worker import Block, Worker

_WARPS = 4
_BUFFER = 32
_SHARED_WORDS = _WARPS * 2 * _BUFFER


@device_function
def _long_tile_bits(short: Row, long: Row) -> int:
    """Choose among the tiles 4x8, 2x16 and 1x32."""
    if long.length <= 4 * short.length:
        return 3
    return 4 if long.length <= 8 * short.length else 5


@kernel(threads=_WARPS * WARP)
def merge_like_rows(source: Rows, target: Rows, counts: Int32s) -> None:
    u = source.first + cuda.blockIdx.x
    row = row_of(source, u)
    start, end = edges_in_pass(u, row, target)
    if start == end:
        return
    warp = warp_in_block()
    buffers = pointer_to(cuda.shared.array(_SHARED_WORDS, int32), warp * 2 * _BUFFER)
    for edge in range(start + warp, end, _WARPS):
        short, long = shorter_first(row, row_of(target, row.ids[edge]))
        if long.length <= SKEW * short.length:
            common = count_by_tiles(short, long, _long_tile_bits(short, long), buffers, _BUFFER)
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

    def count_pass(self, worker: Worker, source: Block, target: Block) -> None:
        for each in self.kernels:
            worker.device.launch(each, source.vertices, source.rows, target.rows, source.counts)


count = HybridKernels()
