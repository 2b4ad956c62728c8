"""cuda-baseline-hybrid: a block of 32 threads for each vertex, and a thread for each of its edges.

The thread merges the two rows, or gallops when one is far longer.
"""

from scancore.cuda.intersect import SKEW, count_by_galloping, count_by_merging, shorter_first
from scancore.cuda.language import WARP, Int32s, cuda, kernel
from scancore.cuda.published import PublishedVariant, edges_in_pass
from scancore.cuda.rows import Rows, row_of, row_start
from scancore.cuda.worker import Block, Worker


@kernel(threads=WARP)
def intersect_by_thread(home: Rows, away: Rows, counts: Int32s) -> None:
    u = home.first + cuda.blockIdx.x
    row = row_of(home, u)
    start, end = edges_in_pass(u, row, away)
    if start == end:
        return
    for edge in range(start + cuda.threadIdx.x, end, WARP):
        short, long = shorter_first(row, row_of(away, row.ids[edge]))
        if long.length // SKEW > short.length:
            counts[row_start(home, u) + edge] = count_by_galloping(short, long)
        else:
            counts[row_start(home, u) + edge] = count_by_merging(short, long)


class BaselineHybrid(PublishedVariant):
    kernels = (intersect_by_thread,)

    def count_pass(self, worker: Worker, home: Block, away: Block) -> None:
        worker.device.launch(intersect_by_thread, home.vertices, home.rows, away.rows, home.counts)


count = BaselineHybrid()
