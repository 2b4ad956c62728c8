"""An LFR graph with a given mixing, and the communities that were planted in it."""

import networkit
import numpy as np

from scancore.graph.build import from_arcs
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_LARGEST_DEGREE = 2.5  # times k
_LARGEST_COMMUNITY = 5  # times k, which is also the smallest


def planted(n: int, k: int, mixing: float, seed: int) -> tuple[Graph, np.ndarray]:
    """`mixing` is the share of each vertex's edges that lead to a random vertex of the whole graph.

    As in `lfr`, NetworKit wires only the communities, since its rewiring between them can loop for ever.
    """
    networkit.setNumberOfThreads(1)
    networkit.setSeed(seed, False)
    networkit.engineering.setLogLevel("ERROR")
    random = np.random.default_rng(seed)
    try:
        sequence = networkit.generators.PowerlawDegreeSequence(1, int(_LARGEST_DEGREE * k), -2).run()
        sequence.setMinimumFromAverageDegree(k)
        degrees = np.array(sequence.run().getDegreeSequence(n))
        inside = np.maximum((degrees * (1 - mixing) + random.random(n)).astype(np.int64), 1)
        generator = networkit.generators.LFRGenerator(n)
        generator.setDegreeSequence(inside.tolist())
        generator.generatePowerlawCommunitySizeSequence(k, _LARGEST_COMMUNITY * k, -1)
        generator.setMu(0.0)
        within = np.array(list(generator.generate().iterEdges()), np.int64).reshape(-1, 2)
    except RuntimeError as error:
        raise InputError(f"there is no LFR graph with n {n}, k {k} and mixing {mixing}: {error}") from None
    stubs = random.permutation(np.repeat(np.arange(n), degrees - inside))
    ends = np.concatenate([within, stubs[: len(stubs) // 2 * 2].reshape(-1, 2)])
    return from_arcs(ends[:, 0], ends[:, 1], np.arange(n)), np.array(generator.getPartition().getVector())
