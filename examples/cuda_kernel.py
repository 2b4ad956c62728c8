"""An ordinary numba.cuda kernel: a thread for each vertex merges its row with the row of each neighbour."""

import numpy as np
from numba import cuda

from scancore.kernel.contract import KernelRun


def count(graph, options, rule):
    """The copies to and from the card are part of the whole time. Two events give the kernel's own."""
    block = options.params.get("block", 128)
    offsets, neighbours = cuda.to_device(graph.offsets), cuda.to_device(graph.neighbours)
    counts = cuda.device_array(len(graph.neighbours), np.int32)
    start, end = cuda.event(), cuda.event()
    start.record()
    _merge_rows[graph.vertices // block + 1, block](offsets, neighbours, counts)
    end.record()
    end.synchronize()
    seconds = start.elapsed_time(end) / 1000
    return KernelRun(counts.copy_to_host(), details={"by_kernel_s": {"merge_rows": seconds}})


@cuda.jit
def _merge_rows(offsets, neighbours, counts):
    u = cuda.grid(1)
    if u >= len(offsets) - 1:
        return
    for slot in range(offsets[u], offsets[u + 1]):
        v = neighbours[slot]
        at_u, at_v, common = offsets[u], offsets[v], 0
        while at_u < offsets[u + 1] and at_v < offsets[v + 1]:
            of_u, of_v = neighbours[at_u], neighbours[at_v]
            common += of_u == of_v
            at_u += of_u <= of_v
            at_v += of_u >= of_v
        counts[slot] = common
