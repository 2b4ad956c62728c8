import tracemalloc
from unittest.mock import patch

import numpy as np

from scancore.cpu import pivot
from scancore.cpu.pivot import lists
from scancore.graph.build import from_arcs


def test_the_memory_check_covers_the_tables_of_every_thread():
    vertices, threads = 100_000, 32
    graph = from_arcs(np.arange(1, vertices), np.arange(vertices - 1), np.arange(vertices))
    counts = np.empty(graph.offsets[10], np.int32)
    with patch.object(lists, "choose_tables", return_value=(True, False)):
        lists.Lists(graph, 1).count(0, (0, 10), counts, 0)  # compiling takes memory too
        tracemalloc.start()
        counter = lists.Lists(graph, 1)
        for worker in range(threads):
            counter.count(worker, (0, 10), counts, 0)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert pivot.bytes_needed(graph, 1) < peak < pivot.bytes_needed(graph, threads)
