"""cuda-bitmap-warp-per-vertex: mark N(u) in a bitmap, then look up every neighbour's row in it.

Persistent blocks take vertices from a counter. Each has a bitmap of all vertices in global memory and, in
shared memory, a filter with a bit for each range of ids, which spares most look-ups. A warp strides over
each N(v). N(v) is scanned whichever row is longer, so the time depends on the order of the vertices.
"""

from scancore.cuda.language import WARP, Int32s, cuda, device_function, int32, kernel, pointer_to
from scancore.cuda.plan import Buffer, Shape
from scancore.cuda.primitives import (
    Row,
    Rows,
    atomic_add,
    has_bit,
    row_of,
    row_start,
    set_bit,
    warp_in_block,
    warp_sum,
)
from scancore.cuda.published import PublishedVariant, edges_in_pass
from scancore.cuda.published.plan import Layout
from scancore.cuda.published.worker import Block, Worker

_WARPS = 4
_THREADS = _WARPS * WARP
_RANGE_BITS = 9
_SHARED_WORDS = 48 * 1024 // 4
_CLAIM_WORDS = 3  # shared words ahead of the filter: the block's vertex and the bounds of its edges


@kernel(threads=_THREADS)
def intersect_by_bitmap(
    source: Rows,
    target: Rows,
    counts: Int32s,
    bitmaps: Int32s,
    words_each: int,
    filter_words: int,
    range_bits: int,
    taken: Int32s,
) -> None:
    """`bitmaps` lie end to end, all clear between launches. A filter's bit stands for 2^range_bits ids."""
    thread = cuda.threadIdx.x
    claim = pointer_to(cuda.shared.array(0, int32), 0)
    bitmap, ranges = pointer_to(bitmaps, cuda.blockIdx.x * words_each), pointer_to(claim, _CLAIM_WORDS)
    for word in range(thread, filter_words, _THREADS):
        ranges[word] = 0
    while True:
        if thread == 0:
            _claim_vertex(source, target, taken, claim)
        cuda.syncthreads()
        u, start, end = claim[0], claim[1], claim[2]
        if start == end:
            return
        row = row_of(source, u)
        for position in range(thread, row.length, _THREADS):
            set_bit(bitmap, row.ids[position])
            set_bit(ranges, row.ids[position] >> range_bits)
        cuda.syncthreads()
        for edge in range(start + warp_in_block(), end, _WARPS):
            counts[row_start(source, u) + edge] = _count_marked(
                row_of(target, row.ids[edge]), bitmap, ranges, range_bits
            )
        cuda.syncthreads()
        for position in range(thread, row.length, _THREADS):
            bitmap[row.ids[position] >> 5] = 0
            ranges[row.ids[position] >> range_bits >> 5] = 0


@device_function
def _claim_vertex(source: Rows, target: Rows, taken: Int32s, claim: Int32s) -> None:
    """Take the next vertex that has edges in this pass. When none is left, the edges are empty."""
    u = start = end = 0
    while start == end:
        u = source.first + atomic_add(taken, 0, 1)
        if not source.first <= u < source.last:
            break
        start, end = edges_in_pass(u, row_of(source, u), target)
    claim[0], claim[1], claim[2] = u, start, end


@device_function
def _count_marked(row: Row, bitmap: Int32s, ranges: Int32s, range_bits: int) -> int:
    common, position = int32(0), cuda.laneid
    while position < row.length:
        vertex = row.ids[position]
        if has_bit(ranges, vertex >> range_bits) and has_bit(bitmap, vertex):
            common = int32(common + 1)
        position += WARP
    return warp_sum(common)


def filter_shape(vertices: int) -> tuple[int, int]:
    """The filter's words and range bits. Its ranges widen until it fits shared memory."""
    range_bits = _RANGE_BITS
    while _CLAIM_WORDS + _words(vertices >> range_bits) > _SHARED_WORDS:
        range_bits += 1
    return _words(vertices >> range_bits), range_bits


def _words(largest_bit: int) -> int:
    return largest_bit // 32 + 1


class BitmapPerBlock(PublishedVariant):
    """Its scratch is counted in blocks, each with a bitmap."""

    kernels = (intersect_by_bitmap,)

    def most_scratch(self, shape: Shape) -> int:
        return min(shape.resident_blocks, shape.vertices)

    def buffers(self, shape: Shape, layout: Layout) -> dict[str, Buffer]:
        own = {"bitmaps": Buffer(layout.scratch * _words(shape.vertices)), "taken": Buffer(1)}
        return super().buffers(shape, layout) | own

    def prepare(self, worker: Worker) -> None:
        worker.device.fill(worker.arrays["bitmaps"], 0)

    def count_pass(self, worker: Worker, source: Block, target: Block) -> None:
        vertices, taken = worker.graph.vertices, worker.arrays["taken"]
        filter_words, range_bits = filter_shape(vertices)
        blocks = min(worker.plan.layout.scratch, source.vertices)
        arguments = (
            source.rows,
            target.rows,
            source.counts,
            worker.arrays["bitmaps"],
            _words(vertices),
            filter_words,
            range_bits,
            taken,
        )
        shared_bytes = 4 * (_CLAIM_WORDS + filter_words)
        worker.device.fill(taken, 0)
        worker.device.launch(intersect_by_bitmap, blocks, *arguments, shared_bytes=shared_bytes)


count = BitmapPerBlock()
