"""Which rows each rank takes: consecutive ones, of equal estimated cost."""

import numpy as np

from scancore.cpu.pivot.ranking import classes_of
from scancore.graph.csr import Graph
from scancore.kernel.balance import LookUp, Sample, equal_cost_ranges
from scancore.kernel.variant import AT_PIVOT
from scancore.scan.registry import kernel_named

# Costs are in list elements scanned. Every entry is also looked up, and mirrored.
_ENTRY_COST = 15
_VISIT_COST = 40
# No entry counts for less than this part of the mean, so that no rank holds over about 5 E / P.
_LEAST_SHARE = 0.25


def cut_rows(graph: Graph, kernel: str, ranks: int, look_up: LookUp | None = None) -> np.ndarray:
    """Rank r takes the rows cuts[r] to cuts[r + 1], which may be none. Every rank finds the same cuts."""
    counting = _at_pivot if kernel_named(kernel).edge_owner == AT_PIVOT else _at_smaller_end

    def cost(sample: Sample) -> np.ndarray:
        costs = _ENTRY_COST + counting(sample)
        return np.maximum(costs, int(_LEAST_SHARE * costs.mean()))

    ranges = equal_cost_ranges(graph, (0, graph.vertices), ranks, cost, look_up)
    return np.array([0, *(last for _, last in ranges)])


def starts_at_pivot(sample: Sample) -> np.ndarray:
    """Whether u outranks v in cpu-pivot: by the class of its degree, and then by coming first."""
    class_u, class_v = classes_of(sample.degree_u), classes_of(sample.degree_v)
    return (class_u > class_v) | ((class_u == class_v) & (sample.u < sample.v))


def _at_pivot(sample: Sample) -> np.ndarray:
    """An oriented list holds up to half of a short row, and ever less of a long one."""
    scanned = np.minimum(sample.degree_v // 2, 64 + sample.degree_v // 16)
    return starts_at_pivot(sample) * (_VISIT_COST + scanned)


def _at_smaller_end(sample: Sample) -> np.ndarray:
    return (sample.u < sample.v) * (_VISIT_COST + sample.degree_v)
