"""The result of `scancore.coreness`."""

from collections.abc import Iterator

import numpy as np

from scancore.analysis.coreness import core_numbers
from scancore.api.result import Batch, GraphResult, result_class
from scancore.graph.csr import Graph
from scancore.kernel.contract import timed


@result_class
class Coreness(GraphResult):
    """`coreness` goes with `ids`."""

    FIGURES = "vertices edges max_coreness vertices_at_max seconds"

    coreness: np.ndarray

    @classmethod
    def of(cls, graph: Graph) -> "Coreness":
        with timed(seconds := dict[str, float](), "coreness"):
            numbers = graph.in_id_order(core_numbers(graph))
        return cls(graph, seconds, numbers)

    @property
    def max_coreness(self) -> int:
        return int(self.coreness.max(initial=0))

    @property
    def vertices_at_max(self) -> int:
        return int(np.count_nonzero(self.coreness == self.max_coreness))

    def batches(self) -> Iterator[Batch]:
        yield {"vertex": self.ids, "coreness": self.coreness}
