"""Counting by oriented lists: their set-up, and each thread's tables."""

from functools import cache
from typing import Any

import numpy as np

from scancore.cpu.pivot import direct, folded, gathering
from scancore.cpu.pivot.batch import Batch
from scancore.cpu.pivot.layout import choose_tables
from scancore.cpu.pivot.orientation import orient
from scancore.cpu.pivot.ranking import GROUP, Piece, Ranking
from scancore.graph.csr import Graph
from scancore.kernel.rank import Rank, rows_of
from scancore.support.parallel import Rows

_LONGEST_NARROW_ROW = (1 << 16) - 1  # no tally exceeds its pivot's degree


class Lists:
    def __init__(
        self, graph: Graph, threads: int, mpi: Rank | None = None, spare: np.ndarray | None = None
    ) -> None:
        """`spare` is the array that will take the counts. Until then it can save looking ranks up twice."""
        self._graph, self._share, self._ranking = graph, graph.share(rows_of(mpi)), Ranking(graph, threads)
        is_direct, is_ranked = choose_tables(graph, self._ranking)
        if is_ranked:
            self._ranking.use_ranks_as_keys()
        self._spare, self._method = spare if is_ranked else None, direct if is_direct else folded
        self._scratch: dict[tuple[int, type], tuple[Batch, Any]] = {}
        self._gathers = not (is_direct or is_ranked) and graph.edges >= gathering.FEWEST_EDGES
        self._gatherer = cache(lambda _: gathering.Gatherer())
        self.orientation = orient(graph, self._ranking, self._look_up, is_direct, threads, mpi)
        del self._ranking.classes  # the peak of memory is yet to come

    def count(self, worker: int, rows: Rows, counts: np.ndarray, elsewhere: int) -> int:
        """Fill the entries of `rows`, with `elsewhere` for other pivots' edges. Return the nonzero counts."""
        piece = self._ranking.piece(rows, None if self._spare is None else counts.astype(np.uint32))
        counts.fill(elsewhere)
        offsets, orientation, scratch = self._graph.offsets, self.orientation, self._scratch_for(worker, rows)
        if self._gathers:
            piece, orientation = self._gatherer(worker).gather(rows, offsets, piece, orientation)
        return self._method.count_pivots(rows, offsets, piece, counts, orientation, *scratch)

    def _look_up(self, rows: Rows) -> Piece:
        piece, share = self._ranking.piece(rows), self._share
        if self._spare is not None and share.first <= rows[0] < share.last:
            start, end = share.offsets[list(rows)] - share.base
            self._spare[start:end] = piece.keys[: end - start]
        return piece

    def _scratch_for(self, worker: int, rows: Rows) -> tuple[Batch, Any]:
        largest, offsets = self._ranking.largest_degree, self._graph.offsets[rows[0] : rows[1] + 1]
        is_wide = largest > _LONGEST_NARROW_ROW and np.diff(offsets).max() > _LONGEST_NARROW_ROW
        key = worker, np.uint32 if is_wide else np.uint16
        if key not in self._scratch:
            degree = largest if is_wide else min(largest, _LONGEST_NARROW_ROW)
            tables = self._method.Tables.allocate(self._graph.vertices + GROUP, degree, key[1])
            self._scratch[key] = Batch.allocate(degree), tables
        return self._scratch[key]
