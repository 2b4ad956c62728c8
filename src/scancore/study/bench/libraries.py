"""NetworKit and GraphBLAS, as variants."""

from functools import partial
from time import perf_counter

import numpy as np

from scancore.graph.csr import Graph
from scancore.kernel.contract import KernelRun
from scancore.kernel.variant import TRIANGLES
from scancore.study.bench.job import Job
from scancore.study.bench.trial import Trial, Trials, finished, timed_call


def with_networkit(graph: Graph, job: Job) -> Trials:
    """Its TriangleEdgeScore."""
    import networkit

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

    return trial


def with_graphblas(graph: Graph, job: Job) -> Trials:
    """The `plus_pair` product of the adjacency matrix, masked by its lower triangle."""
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

    def triangles() -> int:
        """Sandia's method, which meets each triangle once. Sorting by degree pays only on a skewed graph."""
        matrix, degrees = adjacency, graph.degrees
        if graph.edges and degrees.mean() > 3 * np.median(degrees):
            order = np.argsort(degrees)[::-1]
            matrix = adjacency[order, order].new()
        below = matrix.select("tril").new()
        product = below.mxm(below, graphblas.semiring.plus_pair[np.int64]).new(mask=below.S)
        return int(product.reduce_scalar(allow_empty=False).value)

    return partial(timed_call, graph, job, triangles) if job.record.task == TRIANGLES else trial


class LowerTriangle:
    """The edges (row, column) with row > column, in CSR order."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        rows = np.repeat(np.arange(graph.vertices, dtype=np.uint32), graph.degrees)
        self._is_lower = rows > graph.neighbours
        self.rows, self.columns = rows[self._is_lower], graph.neighbours[self._is_lower]
        self._transposed = np.argsort(self.columns, kind="stable")

    def trial(self, edge_counts: np.ndarray, compute_s: float, job: Job) -> Trial:
        """Finish a peer's run. Moving its counts into the CSR is not charged to it."""
        counts = np.empty(len(self._is_lower), np.int32)
        counts[self._is_lower], counts[~self._is_lower] = edge_counts, edge_counts[self._transposed]
        return finished(self._graph, KernelRun(counts, seconds={"compute": compute_s}), job)
