"""The schedules on real traffic: what the ranks send each other when they count one graph."""

from functools import cache, partial
from itertools import pairwise

import numpy as np

from scancore.cpu import pivot
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.mpi.mirror import is_sparse
from scancore.mpi.partition import cut_rows
from scancore.network_study import simulated_alltoall
from scancore.network_study.findings import Findings

_COUNT_BYTES, _TRIPLE_BYTES = 4, 12


def evaluate(graph: Graph, name: str, threads: int, most_ranks: int) -> Findings:
    note = (
        f"The traffic is that of scancore count --mpi with cpu-pivot on {name} ({graph.edges:,} edges): "
        "the mirrored counts. Its messages are uneven, and a phase waits for its longest."
    )
    traffic = cache(partial(traffic_matrix, graph, owned_counts(graph, threads)))
    title = "All-to-all of a partitioned graph: simulated time"
    return simulated_alltoall.findings(title, [note, simulated_alltoall.NOTE], traffic, most_ranks)


def owned_counts(graph: Graph, threads: int) -> np.ndarray:
    """Which entry of an edge is owned does not depend on the number of ranks, so one count serves all."""
    return pivot.count(graph, Options(threads, rows=(0, graph.vertices)), None).counts


def traffic_matrix(graph: Graph, owned: np.ndarray, ranks: int) -> np.ndarray:
    """Bytes from each rank to each."""
    cuts = cut_rows(graph, "cpu-pivot", ranks)
    least, size = (
        (1, _TRIPLE_BYTES) if is_sparse(graph, int(np.count_nonzero(owned > 0))) else (0, _COUNT_BYTES)
    )
    holders = np.repeat(np.arange(ranks), np.diff(cuts))
    sent = (
        graph.neighbours[start:end][owned[start:end] >= least] for start, end in pairwise(graph.offsets[cuts])
    )
    return size * np.array([np.bincount(holders[others], minlength=ranks) for others in sent])
