"""The adjusted Rand index of each method on one graph."""

import random
from collections.abc import Iterator
from importlib.util import find_spec
from statistics import fmean

import numpy as np

from scancore.api.functions import count
from scancore.graph.csr import Graph

OURS = "communities"

_LEIDEN_SEEDS = range(3)  # their scores are averaged


def adjusted_rand_index(known: np.ndarray, found: np.ndarray) -> float:
    """Over the vertices whose known group is not negative. One found in no group is a group of its own."""
    alone = found.max(initial=0) + 1 + np.arange(len(found))
    known, found = known[known >= 0].astype(np.int64), np.where(found < 0, alone, found)[known >= 0]

    def pairs(labels: np.ndarray) -> int:
        return sum(size * (size - 1) // 2 for size in np.unique(labels, return_counts=True)[1].tolist())

    both, one, other = pairs(known << 32 | found), pairs(known), pairs(found)
    total = len(known) * (len(known) - 1) // 2
    spread = total * (one + other) - 2 * one * other
    return 2 * (total * both - one * other) / spread if spread else 1.0


def scores(graph: Graph, known: np.ndarray, threads: int) -> dict[str, float]:
    """`known` goes with `graph.ids`."""
    return {
        method: fmean(adjusted_rand_index(known, labels) for labels in runs)
        for method, runs in _groupings(graph, threads)
    }


def _groupings(graph: Graph, threads: int) -> Iterator[tuple[str, list[np.ndarray]]]:
    counts = count(graph, threads=threads)
    yield OURS, [counts.communities().labels]
    if find_spec("igraph"):  # optional, as it is under the GPL
        import igraph

        theirs = igraph.Graph(graph.vertices, np.searchsorted(graph.ids, np.stack([counts.u, counts.v], 1)))
        runs = []
        for seed in _LEIDEN_SEEDS:
            random.seed(seed)  # igraph draws from it
            runs.append(np.array(theirs.community_leiden("modularity").membership))
        yield "Leiden", runs
        yield "Infomap", [np.array(theirs.community_infomap().membership)]  # the best of its own ten trials
    best = counts.sweep().suggested
    yield "sweep's choice", [(counts.cluster(best.eps, best.mu) if best else counts.cluster()).labels]
    yield "default eps", [counts.cluster().labels]
