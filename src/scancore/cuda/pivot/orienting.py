"""The first step: each GPU orients its own pieces as they arrive, and then takes the others' lists."""

from collections.abc import Iterator
from threading import Lock
from typing import NamedTuple

import numpy as np

from scancore.cuda.pivot.card import Loaded, PivotCard, halves
from scancore.cuda.pivot.exchange import Offer, offer, take
from scancore.cuda.pivot.orient import Lists, select_higher, write_lists, write_spans
from scancore.cuda.pivot.plan import Piece, Plan
from scancore.cuda.pivot.selection import sum_groups
from scancore.cuda.pool import Pool
from scancore.cuda.transfers import Transfer

KERNELS = (select_higher, sum_groups, write_lists, write_spans)


class _Part(NamedTuple):
    """The lists of one piece, among those of the whole graph."""

    piece: Piece
    origin: int
    length: int


class Orientation:
    """The lists of the whole graph. Those of a piece start at the same place on every GPU."""

    def __init__(self, pool: Pool[PivotCard], plan: Plan) -> None:
        self._keeps_lists, self._task_s = plan.layout.keeps_lists, [0.0] * plan.ranges
        self._offers: dict[_Part, tuple[Offer, Offer]] = {}  # of spans and ids
        self._placed, self._placing = 0, Lock()
        pool.phase(self._orient_own, self._task_s)
        if self._keeps_lists:
            pool.phase(self._take_others)

    def passes(self, card: PivotCard) -> Iterator[Lists]:
        """Every list, at once or in parts. Each part is copied while the kernels read the one before."""
        if self._keeps_lists:
            yield Lists(card.arrays["spans"], card.arrays["lists"], 0, card.job.graph.vertices, 0)
            return
        for turn, part in enumerate(self._offers):
            lists = self._room(card, part, turn)
            card.transfers.wait_for(self._take(card, part, lists))
            card.finish_kernels()
            if part.length:
                yield lists

    def _orient_own(self, card: PivotCard) -> None:
        directly = self._keeps_lists and (card.job.peers or card.job.plan.gpus == 1)
        downloads = Transfer()
        for turn, loaded in enumerate(card.visit(card.own_pieces, self._task_s)):
            part = self._place(card, loaded)
            lists, higher = self._room(card, part, turn), card.selection
            card.for_entries(write_lists, loaded, higher, lists.ids)
            card.for_each(write_spans, len(lists.spans), loaded.rows, higher, part.origin, lists.spans)
            card.finish_kernels()
            card.transfers.wait_for(downloads)
            spans, spans_download = offer(card, lists.spans, directly, np.int64)
            ids, ids_download = offer(card, lists.ids, directly)
            self._offers[part], downloads = (spans, ids), spans_download + ids_download
        card.transfers.wait_for(downloads)

    def _place(self, card: PivotCard, loaded: Loaded) -> _Part:
        """Find the length of a piece's lists, and take that much of the room that is left."""
        card.for_entries(select_higher, loaded, card.selection)
        length = int(card.fetch(card.sum_selection(loaded.piece))[0])
        with self._placing:
            self._placed += length
            return _Part(loaded.piece, self._placed - length, length)

    def _take_others(self, card: PivotCard) -> None:
        others = [part for part in self._offers if part.piece.gpu != card.number]
        # Each starts with its successor's, so that they do not all ask the same GPU at once.
        others.sort(key=lambda part: (part.piece.gpu - card.number) % card.job.plan.gpus)
        card.transfers.wait_for(
            [copy for part in others for copy in self._take(card, part, self._room(card, part))]
        )

    def _take(self, card: PivotCard, part: _Part, lists: Lists) -> Transfer:
        spans, ids = self._offers[part]
        return take(card, lists.spans, spans) + take(card, lists.ids, ids)

    def _room(self, card: PivotCard, part: _Part, turn: int = 0) -> Lists:
        spans, ids = card.arrays["spans"], card.arrays["lists"]
        if self._keeps_lists:
            spans, ids = spans[part.piece.rows[0] :], ids[part.origin :]
        else:
            spans, ids = halves(spans)[turn % 2], halves(ids)[turn % 2]
        return Lists(spans[: part.piece.vertices], ids[: part.length], *part.piece.rows, part.origin)
