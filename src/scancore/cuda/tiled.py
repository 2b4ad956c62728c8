"""cuda-4-8, cuda-2-16 and cuda-1-32: a warp for each vertex, which merges for one edge at a time.

The name is the tile: so many ids of the short row against so many of the long, a pair for each lane.
When one row is far longer, lane 0 gallops instead.
"""

from scancore.cuda.intersect import SKEW, count_by_galloping, count_by_tiles, shorter_first
from scancore.cuda.language import WARP, Int32s, cuda, int32, kernel, pointer_to
from scancore.cuda.published import PublishedVariant, edges_in_pass
from scancore.cuda.rows import Rows, row_of, row_start
from scancore.cuda.worker import Block, Worker

_BUFFER = 64
_SHARED_WORDS = 2 * _BUFFER


@kernel(threads=WARP)
def intersect_by_warp(source: Rows, target: Rows, counts: Int32s, long_bits: int) -> None:
    u = source.first + cuda.blockIdx.x
    row = row_of(source, u)
    start, end = edges_in_pass(u, row, target)
    if start == end:
        return
    buffers = pointer_to(cuda.shared.array(_SHARED_WORDS, int32), 0)
    for edge in range(start, end):
        short, long = shorter_first(row, row_of(target, row.ids[edge]))
        if long.length <= SKEW * short.length:
            counts[row_start(source, u) + edge] = count_by_tiles(short, long, long_bits, buffers, _BUFFER)
        elif cuda.laneid == 0:
            counts[row_start(source, u) + edge] = count_by_galloping(short, long)


class Tiled(PublishedVariant):
    kernels = (intersect_by_warp,)

    def __init__(self, long_tile: int) -> None:
        self._long_bits = long_tile.bit_length() - 1

    def count_pass(self, worker: Worker, source: Block, target: Block) -> None:
        worker.device.launch(
            intersect_by_warp, source.vertices, source.rows, target.rows, source.counts, self._long_bits
        )


count_4_8 = Tiled(long_tile=8)
count_2_16 = Tiled(long_tile=16)
count_1_32 = Tiled(long_tile=32)
