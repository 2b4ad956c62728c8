"""SuiteSparse GraphBLAS: the `plus_pair` product of the adjacency matrix, masked by its lower triangle."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

import graphblas
import numpy as np

from scancore.bench.job import Job
from scancore.bench.peers.lower_triangle import LowerTriangle
from scancore.bench.trial import Trial
from scancore.graph.csr import Graph


@contextmanager
def prepared(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    graphblas.ss.config["nthreads"] = job.record.threads
    lower, size = LowerTriangle(graph), graph.vertices
    mask = graphblas.Matrix.from_coo(lower.rows, lower.columns, 0, np.int32, nrows=size, ncols=size)
    adjacency = mask.ewise_add(mask.T).new()
    adjacency.wait()

    def trial() -> Trial:
        start = perf_counter()
        product = adjacency.mxm(adjacency.T, graphblas.semiring.plus_pair[np.int32]).new(mask=mask.S)
        product.wait()
        seconds = perf_counter() - start
        with_zeros = product.ewise_add(mask).new()
        return lower.trial(with_zeros.to_coo(rows=False, columns=False)[2], seconds, job)

    yield trial
