"""The result of `scancore.truss`."""

from collections.abc import Iterator

import numpy as np

from scancore.api.result import Batch, EdgeResult, edge_slots, result_class


@result_class
class Truss(EdgeResult):
    """`u`, `v` and `trussness` have an element for each edge."""

    FIGURES = "vertices edges max_trussness edges_at_max kernel seconds"

    entry_trussness: np.ndarray  # aligned with graph.neighbours
    kernel: str

    @property
    def max_trussness(self) -> int:
        return int(self.entry_trussness.max(initial=0))

    @property
    def edges_at_max(self) -> int:
        return int(np.count_nonzero(self.entry_trussness == self.max_trussness)) // 2

    @property
    def trussness(self) -> np.ndarray:
        return self._columns["trussness"]

    def batches(self) -> Iterator[Batch]:
        """The columns u, v and trussness, by u and then v, with u < v."""
        for smaller, larger, slots in edge_slots(self.graph):
            yield {"u": self.ids[smaller], "v": self.ids[larger], "trussness": self.entry_trussness[slots]}
