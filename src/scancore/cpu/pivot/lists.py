"""Counting by oriented lists: which layout suits a graph, their set-up, and each thread's tables."""

from functools import cache
from typing import Any

import numpy as np

from scancore.cpu.pivot import batch, direct, folded
from scancore.cpu.pivot.batch import Batch
from scancore.cpu.pivot.orientation import orient
from scancore.cpu.pivot.ranking import GROUP, Piece, Ranking
from scancore.cpu.pivot.words import words_in_row
from scancore.graph.csr import Graph
from scancore.kernel.balance import sample_entries
from scancore.kernel.rank import Rank, rows_of
from scancore.support.jit import inline, jit
from scancore.support.parallel import Rows

_SAMPLES = 512
_SAMPLED_ENTRIES = 256
_MOST_WORDS = 24
_MOST_WORDS_PER_ENTRY = 0.45  # a word takes 16 bytes, so this also bounds the memory
# Direct tables take 3 bytes for each key, and those in use must stay in a level 2 cache.
_NEAR, _HUBS = 1 << 17, 1 << 16
_LONG_ROW = 96
_LONGEST_NARROW_ROW = (1 << 16) - 1  # no tally exceeds its pivot's degree


def packs_well(graph: Graph) -> bool:
    """Whether the rows that would be scanned have few and well filled words."""
    u, v, *_ = sample_entries(graph, (0, graph.vertices), _SAMPLES)
    words, words_per_entry = _sample_rows(graph.offsets, graph.neighbours, u, v)
    return words < _MOST_WORDS * len(u) and words_per_entry < _MOST_WORDS_PER_ENTRY * len(u)


def choose_tables(graph: Graph, ranking: Ranking) -> tuple[bool, bool]:
    """Whether the tables are direct, and whether the keys are ranks.

    An edge's higher end is a key in the lower end's list. A long list is scanned more often. Ranks pay
    where lists are long and mostly hold hubs.
    """
    lower, higher, lengths, _ = sample_entries(graph, (0, graph.vertices), _SAMPLES).lower_first()
    weights = np.minimum(lengths, 64 + lengths // 8)
    is_near, is_hub = abs(lower - higher) < _NEAR, ranking.at_or_above[ranking.classes[higher]] <= _HUBS

    def at_least(share: float, chosen: np.ndarray) -> bool:
        return bool(weights[chosen].sum() >= share * weights.sum())

    is_ranked = bool(lengths.sum() >= _LONG_ROW * len(lengths)) and at_least(0.6, is_hub)
    return at_least(0.9, is_near | (is_hub & is_ranked)), is_ranked


@inline
def _density(offsets: np.ndarray, neighbours: np.ndarray, u: int) -> float:
    """Words for each entry, at the start of a row that is not empty."""
    length = min(offsets[u + 1] - offsets[u], _SAMPLED_ENTRIES)
    return words_in_row(neighbours, offsets[u], offsets[u] + length) / length


@jit
def _sample_rows(
    offsets: np.ndarray, neighbours: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> tuple[float, float]:
    words, words_per_entry = 0.0, 0.0
    for index, u in enumerate(sources):
        v, density = targets[index], _density(offsets, neighbours, u)
        words_of_v = _density(offsets, neighbours, v) * (offsets[v + 1] - offsets[v])
        words += min(density * (offsets[u + 1] - offsets[u]), words_of_v)
        words_per_entry += density
    return words, words_per_entry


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
        self._gathers = not (is_direct or is_ranked) and graph.edges >= batch.FEWEST_EDGES
        self._gatherer = cache(lambda _: batch.Gatherer())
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
