"""Counting by oriented lists: their set-up, and each thread's tables."""

from typing import Any

import numpy as np

from scancore.cpu.pivot import direct, hashed_tables
from scancore.cpu.pivot.batch import Batch
from scancore.cpu.pivot.layout import choose_tables
from scancore.cpu.pivot.orientation import PACKED, PADDED, Orientation, orient
from scancore.cpu.pivot.ranking import GROUP, Ranking
from scancore.graph.csr import Graph
from scancore.kernel.rank import Rank, rows_of
from scancore.support.parallel import Rows, for_one_pass

_LONGEST_NARROW_ROW = (1 << 16) - 1  # no tally exceeds its pivot's degree


class Lists:
    def __init__(self, graph: Graph, threads: int, mpi: Rank | None = None) -> None:
        self.share, threads = graph.share(rows_of(mpi)), for_one_pass(threads, graph.edges)
        oriented = graph.share() if mpi and not len(mpi.cuts) else self.share  # a lone rank does them all
        self._ranking = Ranking(oriented, threads)
        is_direct, is_ranked = choose_tables(oriented, self._ranking, mpi)
        if is_ranked:
            self._ranking.use_ranks_as_keys()
        self._method = direct if is_direct else hashed_tables
        self._scratch: dict[tuple[int, type], tuple[Batch, Any]] = {}
        node = mpi if mpi and mpi.is_one_node else None
        form = PADDED if is_direct else PACKED
        self.orientation = orient(oriented, self._ranking, form, threads, node)
        del self._ranking.classes  # the peak of memory is yet to come

    def count(self, worker: int, rows: Rows, counts: np.ndarray, elsewhere: int) -> int:
        """Fill the entries of `rows`, with `elsewhere` for other pivots' edges. Return the nonzero counts."""
        counts.fill(elsewhere)
        return self.count_with(worker, rows, counts, self.orientation, False)

    def count_with(self, worker: int, rows: Rows, counts: np.ndarray, lists: Orientation, adds: bool) -> int:
        """The lists may have come from other nodes."""
        piece, scratch = self._ranking.piece(rows), self._scratch_for(worker, rows)
        return self._method.count_pivots(rows, self.share.offsets, piece, counts, lists, *scratch, adds)

    def _scratch_for(self, worker: int, rows: Rows) -> tuple[Batch, Any]:
        largest, offsets = self._ranking.largest_degree, self.share.offsets
        is_wide = (
            largest > _LONGEST_NARROW_ROW
            and np.diff(offsets[rows[0] : rows[1] + 1]).max() > _LONGEST_NARROW_ROW
        )
        key = worker, np.uint32 if is_wide else np.uint16
        if key not in self._scratch:
            degree = largest if is_wide else min(largest, _LONGEST_NARROW_ROW)
            tables = self._method.Tables.allocate(len(offsets) - 1 + GROUP, degree, key[1])
            self._scratch[key] = Batch.allocate(degree), tables
        return self._scratch[key]
