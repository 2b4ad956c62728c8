"""The one interface between MPI and the code that also runs in a single process, where the rank is None.

A kernel for one machine can ignore this file. To run over MPI, it states an `edge_owner` in the registry and
honours `options.mpi`. It then counts only the rank's rows, in O(V + share) private memory, and checks no
cores. Of the two entries of an edge, it owns exactly one, however the rows are shared out. It fills those,
and marks the others NOT_OWNED. The MPI layer does the mirroring.
"""

from dataclasses import dataclass

import numpy as np

from scancore.support.parallel import Rows

NOT_OWNED = -1


@dataclass
class Rank:
    """All ranks make the same calls in the same order.

    This class is a rank without others, which checks a kernel's shares without MPI. `mpi.rank` has the real
    one.
    """

    rows: Rows  # they ascend from rank to rank, and cover the graph

    @property
    def cuts(self) -> np.ndarray:
        """Rank r answers for the rows cuts[r] to cuts[r + 1]. Without others, this is empty."""
        return np.empty(0, np.int64)

    @property
    def is_one_node(self) -> bool:
        """Whether all ranks are on this machine."""
        return True

    def node_zeros(self, length: int, dtype: type) -> np.ndarray:
        """An array that all ranks of this machine share."""
        return np.zeros(length, dtype)

    def node_barrier(self) -> None:
        """Wait until what the others wrote to shared arrays can be read."""

    def allgather(self, values: np.ndarray) -> np.ndarray:
        """Every rank's values, end to end."""
        return values

    def alltoall(self, values: np.ndarray, lengths: list[int]) -> np.ndarray:
        """Send rank r the next lengths[r] values. Return what came, end to end."""
        return values

    def merge_forests(self, parents: np.ndarray) -> None:
        """Add the other ranks' unions to `parents`, a forest of `scan.forest`."""


def rows_of(rank: Rank | None) -> Rows | None:
    """None stands for all rows."""
    return rank.rows if rank else None
