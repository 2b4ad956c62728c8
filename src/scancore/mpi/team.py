"""The ranks as SCAN's team: core flags, labels and joins travel by allgather."""

import numpy as np

from scancore.mpi.collectives import Collectives
from scancore.scan.forest import find_root, join, singletons
from scancore.scan.team import Team
from scancore.support.jit import jit
from scancore.support.parallel import Rows

_FEWEST_JOINS = 1024


class RankTeam(Team):
    def __init__(self, ranks: Collectives, rows: Rows) -> None:
        self.ranks, self.rows = ranks, rows

    def gather(self, mine: np.ndarray) -> np.ndarray:
        return self.ranks.allgather(mine)

    def merge_forests(self, parents: np.ndarray) -> None:
        """Whole forests would take O(V P) memory. In rounds, each rank tells V / P joins that are news."""
        agreed, untold = singletons(len(parents)), len(parents)
        joins = np.empty((max(len(parents) // self.ranks.size, _FEWEST_JOINS), 2), np.int32)
        while True:
            size, untold = _pick_news(parents, untold, agreed, joins)
            told = self.ranks.allgather(joins[:size])
            if not len(told):
                break
            _join_pairs(agreed, told)
        parents[:] = agreed


@jit
def _pick_news(parents: np.ndarray, untold: int, agreed: np.ndarray, joins: np.ndarray) -> tuple[int, int]:
    """Go down from `untold`: a rank's own rows, which no other rank tells of, are the highest it joined."""
    size = 0
    while untold and size < len(joins):
        untold -= 1
        if parents[untold] != untold and find_root(agreed, untold) != find_root(agreed, parents[untold]):
            join(agreed, untold, parents[untold])
            joins[size, 0], joins[size, 1] = untold, parents[untold]
            size += 1
    return size, untold


@jit
def _join_pairs(parents: np.ndarray, pairs: np.ndarray) -> None:
    for u, v in pairs:
        join(parents, u, v)
