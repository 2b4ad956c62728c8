"""Which rows each rank takes: consecutive ones, of equal estimated cost."""

import numpy as np

from scancore.cuda.balance import Sample, equal_cost_ranges
from scancore.graph.csr import Graph
from scancore.kernel.registry import variant_named
from scancore.kernel.variant import AT_PIVOT

# Costs are in list elements scanned. Every entry is also looked up, and exchanged with its reverse.
_ENTRY_COST = 15
_VISIT_COST = 40
# No entry counts for less than this part of the mean, so that no rank holds over about 5 E / P.
_LEAST_SHARE = 0.25


def cut_rows(graph: Graph, kernel: str, ranks: int) -> np.ndarray:
    """Rank r takes the rows cuts[r] to cuts[r + 1], which may be none. Every rank finds the same cuts."""
    counting = _at_pivot if variant_named(kernel).edge_owner == AT_PIVOT else _at_smaller_end

    def cost(sample: Sample) -> np.ndarray:
        costs = _ENTRY_COST + counting(sample)
        return np.maximum(costs, int(_LEAST_SHARE * costs.mean()))

    return np.array([0, *(last for _, last in equal_cost_ranges(graph, (0, graph.vertices), ranks, cost))])


def starts_at_pivot(sample: Sample) -> np.ndarray:
    """Whether u outranks v, as in `cpu.orientation`: by quarter octaves of degree, then by coming first."""
    fractions, octaves = np.frexp([sample.degree_u, sample.degree_v])
    class_u, class_v = 4 * octaves + np.floor(8 * fractions)
    return (class_u > class_v) | ((class_u == class_v) & (sample.u < sample.v))


def _at_pivot(sample: Sample) -> np.ndarray:
    """An oriented list holds up to half of a short row, and ever less of a long one."""
    scanned = np.minimum(sample.degree_v // 2, 64 + sample.degree_v // 16)
    return starts_at_pivot(sample) * (_VISIT_COST + scanned)


def _at_smaller_end(sample: Sample) -> np.ndarray:
    return (sample.u < sample.v) * (_VISIT_COST + sample.degree_v)
