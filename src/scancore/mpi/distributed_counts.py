"""Counts that stay with their ranks. Rank 0 fetches them a batch at a time as it writes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scancore.api.counts import Counts
from scancore.api.tables import in_id_order
from scancore.mpi import world
from scancore.mpi.rank import MpiRank
from scancore.scan.triangles import vertex_triangles


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DistributedCounts(Counts):
    """`entry_counts` covers this rank's rows. Every rank must ask for the totals together."""

    rank: MpiRank
    bases: np.ndarray  # each rank's first entry

    @cached_property
    def triangles(self) -> int:
        return self.rank.ranks.total(int(self.entry_counts.sum(dtype=np.int64))) // 6

    @cached_property
    def vertex_triangles(self) -> np.ndarray:
        own = vertex_triangles(self.graph, self.entry_counts, self.threads, self.rank.rows)
        return in_id_order(self.graph, self.rank.allgather(own))

    def counts_at(self, slots: np.ndarray) -> np.ndarray:
        """For rank 0, while the others `serve`."""
        self._broadcast_go_on(True)
        holders = np.searchsorted(self.bases, slots, "right") - 1
        order = np.argsort(holders, kind="stable")
        counts = np.empty(len(slots), np.int32)
        counts[order] = self._fetch(slots[order], np.bincount(holders, minlength=len(self.bases)).tolist())
        return counts

    def serve(self) -> None:
        """Answer rank 0 until it calls `stop_serving`."""
        while self._broadcast_go_on(False):
            self._fetch(np.empty(0, np.int64), [0] * len(self.bases))

    def stop_serving(self) -> None:
        self._broadcast_go_on(False)

    def _broadcast_go_on(self, go_on: bool) -> bool:
        return world.on_first(self.rank.ranks.comm, lambda: go_on)

    def _fetch(self, slots: np.ndarray, lengths: list[int]) -> np.ndarray:
        ranks = self.rank.ranks
        wanted, _ = ranks.alltoall(slots.astype(np.int64, copy=False), lengths)
        own = self.entry_counts[wanted - self.bases[ranks.rank]]
        gathered = ranks.gather(own)
        return own if gathered is None else gathered
