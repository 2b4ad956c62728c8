"""SuiteSparse GraphBLAS: the `plus_pair` product of the adjacency matrix, masked by its lower triangle."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from time import perf_counter

import numpy as np

from scancore.bench.job import Job
from scancore.bench.loop import Trial
from scancore.bench.peers.lower_triangle import LowerTriangle
from scancore.graph.csr import Graph
from scancore.support.errors import UnavailableError


@contextmanager
def prepared(graph: Graph, job: Job) -> Iterator[Callable[[], Trial]]:
    if not find_spec("graphblas"):
        raise UnavailableError("GraphBLAS is not installed: pip install python-graphblas")
    import graphblas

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
