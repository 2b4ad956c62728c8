"""One pass of a GPU kernel: a block for each vertex u, and a thread for each of its edges (u, v) with u < v.

scancore does the rest. It copies the rows, in several passes if they do not fit, shares them among the GPUs,
and mirrors the counts.
"""

from scancore.cuda.language import Int32s, cuda, kernel, param
from scancore.cuda.primitives import Rows, lower_bound, row_of, row_start
from scancore.cuda.published import PublishedVariant, edges_in_pass

BLOCK = param("block", 64)


@kernel(threads=BLOCK)
def search_rows(source: Rows, target: Rows, counts: Int32s):
    u = source.first + cuda.blockIdx.x
    own = row_of(source, u)
    start, end = edges_in_pass(u, own, target)
    for edge in range(start + cuda.threadIdx.x, end, BLOCK):
        other = row_of(target, own.ids[edge])
        common = 0
        for position in range(other.length):
            found = lower_bound(own.ids, 0, own.length - 1, other.ids[position])
            common += own.ids[found] == other.ids[position]
        counts[row_start(source, u) + edge] = common


class Search(PublishedVariant):
    kernels = (search_rows,)

    def count_pass(self, worker, source, target):
        worker.device.launch(search_rows, source.vertices, source.rows, target.rows, source.counts)


count = Search()
