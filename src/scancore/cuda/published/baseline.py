"""cuda-baseline-hybrid: a block of 32 threads for each vertex, and a thread for each of its edges.

The thread merges the two rows, or gallops when one is far longer.
"""

from scancore.cuda.language import WARP, Int32s, cuda, kernel
from scancore.cuda.primitives import Rows, row_of, row_start
from scancore.cuda.published import PublishedVariant, edges_in_pass
from scancore.cuda.published.merging import SKEW, count_by_galloping, count_by_merging, shorter_first


@kernel(threads=WARP)
def intersect_by_thread(source: Rows, target: Rows, counts: Int32s) -> None:
    u = source.first + cuda.blockIdx.x
    row = row_of(source, u)
    start, end = edges_in_pass(u, row, target)
    if start == end:
        return
    for edge in range(start + cuda.threadIdx.x, end, WARP):
        short, long = shorter_first(row, row_of(target, row.ids[edge]))
        if long.length // SKEW > short.length:
            counts[row_start(source, u) + edge] = count_by_galloping(short, long)
        else:
            counts[row_start(source, u) + edge] = count_by_merging(short, long)


class BaselineHybrid(PublishedVariant):
    kernels = (intersect_by_thread,)


count = BaselineHybrid()
