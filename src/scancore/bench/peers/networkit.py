"""NetworKit's TriangleEdgeScore."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

import networkit
import numpy as np

from scancore.bench.job import Job
from scancore.bench.peers.lower_triangle import LowerTriangle
from scancore.bench.trial import Trial
from scancore.graph.csr import Graph


@contextmanager
def prepared(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    networkit.setNumberOfThreads(job.record.threads)
    lower = LowerTriangle(graph)
    theirs = networkit.Graph(graph.vertices)
    if graph.edges:
        theirs.addEdges((lower.rows.astype(np.uint64), lower.columns.astype(np.uint64)))
    theirs.indexEdges()  # numbers each vertex's edges to lower ones as they were added: our order

    def trial() -> Trial:
        start = perf_counter()
        score = networkit.sparsification.TriangleEdgeScore(theirs)
        score.run()
        seconds = perf_counter() - start
        return lower.trial(np.array(score.scores(), np.int32), seconds, job)

    yield trial
