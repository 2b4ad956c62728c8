"""The cells that each target needs, and the order in which a short run should measure them."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from scancore.bench.gpu_check.graphs import Dataset, Suite
from scancore.kernel.registry import KERNELS, is_cuda

OURS = "cuda-pivot"
PUBLISHED = [kernel for kernel in KERNELS if is_cuda(kernel) and kernel != OURS]
# The published study's two quickest. A contest without them would flatter ours.
BITMAP, HYBRID = LEADING = ("cuda-bitmap-warp-per-vertex", "cuda-hybrid-kernels")

SPEED, ORDER, BILLION, SCALING = TARGETS = ("speed", "order", "billion", "scaling")
CLUSTERING = "clustering"  # timed and compared, but without a target


class Cell(NamedTuple):
    dataset: Dataset
    order: str
    variant: str
    gpus: int


@dataclass(frozen=True)
class Matrix:
    suite: Suite
    gpus: int  # as asked for
    cards: int  # that there are

    def cells(self, purpose: str, kernels: list[str] | None = None) -> list[Cell]:
        """Those that a target needs, or their like for other kernels."""
        suite, several = self.suite, self.gpus if self.gpus > 1 else self.cards
        datasets, usual_kernels, gpu_counts = {
            SPEED: (suite.contests, [OURS, *PUBLISHED], [self.gpus]),
            ORDER: (suite.contests, [OURS], [self.gpus]),
            BILLION: (suite.billion, [OURS], sorted({1, self.gpus})),
            SCALING: (suite.billion or suite.contests, [OURS], [1, several] if several > 1 else []),
            CLUSTERING: (suite.with_cores, [OURS, *LEADING], [self.gpus]),
        }[purpose]
        return [
            Cell(dataset, order, kernel, gpus)
            for dataset in datasets
            for order, kernel, gpus in product(dataset.orders, kernels or usual_kernels, gpu_counts)
        ]

    def most_telling_first(self, target: str | None, kernels: list[str]) -> list[Cell]:
        if target:
            wanted = self.cells(target, kernels)
        else:
            every = (cell for purpose in (*TARGETS, CLUSTERING) for cell in self.cells(purpose))
            wanted = [cell for cell in dict.fromkeys(every) if not kernels or cell.variant in kernels]
        return sorted(wanted, key=self._turn)

    def _turn(self, cell: Cell) -> tuple[int, int]:
        """A user's graphs go one by one, so that only one of them lies on the disk at a time."""
        dataset, is_ranked = cell.dataset, cell.order == "rev_deg"
        graph = 0 if dataset.is_generated else self.suite.contests.index(dataset)
        if dataset in self.suite.billion:
            return graph, 1
        if dataset in self.suite.with_cores:
            return graph, 3
        if is_ranked and cell.variant in (OURS, BITMAP):  # the best port, in the order that it needs
            return graph, 0
        if cell.variant in (OURS, *LEADING):
            return graph, 2
        return graph, 4 if is_ranked else 5
