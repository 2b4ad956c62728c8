"""`kernel.rank`, over MPI."""

from dataclasses import dataclass

import numpy as np

from scancore.kernel.rank import Rank
from scancore.mpi.collectives import Collectives
from scancore.mpi.node import Node
from scancore.scan.forest import find_root, join, singletons
from scancore.support.jit import jit

_FEWEST_JOINS = 1024


@dataclass
class MpiRank(Rank):
    ranks: Collectives
    node: Node  # open only while the kernel runs
    all_cuts: np.ndarray

    @property
    def cuts(self) -> np.ndarray:
        return self.all_cuts

    @property
    def is_one_node(self) -> bool:
        return self.node.size == self.ranks.size

    def node_zeros(self, length: int, dtype: type) -> np.ndarray:
        return self.node.zeros(length, dtype)

    def node_barrier(self) -> None:
        self.node.comm.Barrier()

    def allgather(self, values: np.ndarray) -> np.ndarray:
        return self.ranks.allgather(values)

    def alltoall(self, values: np.ndarray, lengths: list[int]) -> np.ndarray:
        return self.ranks.alltoall(values, lengths)[0]

    def merge_forests(self, parents: np.ndarray) -> None:
        """Whole forests would take O(V P) memory. In rounds, each rank sends V / P new joins."""
        agreed, unsent = singletons(len(parents)), len(parents)
        joins = np.empty((max(len(parents) // self.ranks.size, _FEWEST_JOINS), 2), np.int32)
        while True:
            size, unsent = _pick_new_joins(parents, unsent, agreed, joins)
            received = self.ranks.allgather(joins[:size])
            if not len(received):
                break
            _join_pairs(agreed, received)
        parents[:] = agreed


@jit
def _pick_new_joins(
    parents: np.ndarray, unsent: int, agreed: np.ndarray, joins: np.ndarray
) -> tuple[int, int]:
    """Go down from `unsent`: a rank's own rows, which no other rank sends, are the highest it joined."""
    size = 0
    while unsent and size < len(joins):
        unsent -= 1
        if parents[unsent] != unsent and find_root(agreed, unsent) != find_root(agreed, parents[unsent]):
            join(agreed, unsent, parents[unsent])
            joins[size, 0], joins[size, 1] = unsent, parents[unsent]
            size += 1
    return size, unsent


@jit
def _join_pairs(parents: np.ndarray, pairs: np.ndarray) -> None:
    for u, v in pairs:
        join(parents, u, v)
