"""Orientation: the lists N+(u), sorted and laid end to end. They take half the room of the rows.

A vertex's *span* packs the start and the length of its list into one word, so one load finds it.

Each GPU orients its own pieces as they arrive, and then takes the others' lists.
"""

from collections.abc import Iterator
from threading import Lock
from typing import NamedTuple

import numpy as np

from scancore.cuda.card import Transfer
from scancore.cuda.language import WARP, Int32s, Int64s, cuda, device_function, int32, kernel
from scancore.cuda.pivot.card import Offer, PivotCard, halves, offer, take
from scancore.cuda.pivot.entries import THREADS, first_row, lane_entries, outranks, row_holding, warp_entries
from scancore.cuda.pivot.plan import Piece, Plan
from scancore.cuda.pivot.selection import (
    Selection,
    record_votes,
    selected_before,
    selected_in_row,
)
from scancore.cuda.pool import Pool
from scancore.cuda.primitives import Row, Rows, degree_of, grid_thread, has_bit, lower_bound

_LENGTH_BITS = 24  # a list of length n takes n^2 / 2 edges, so the 39 bits of the start run out first


class Lists(NamedTuple):
    """The lists of the vertices [first, last). `ids` starts at the place `origin`."""

    spans: Int64s
    ids: Int32s
    first: int
    last: int
    origin: int


@device_function
def list_of(lists: Lists, u: int) -> tuple[int, int]:
    """Where N+(u) starts in `ids`, and its length."""
    span = lists.spans[u - lists.first]
    return (span >> _LENGTH_BITS) - lists.origin, int32(span & ((1 << _LENGTH_BITS) - 1))


@device_function
def positions_in_pass(row: Row, lists: Lists) -> tuple[int, int]:
    """The positions [start, end) in a row of the neighbours whose lists are on the device."""
    start = 0 if row.ids[0] >= lists.first else lower_bound(row.ids, 0, row.length, lists.first)
    if row.ids[row.length - 1] < lists.last:
        return start, row.length
    return start, lower_bound(row.ids, start, row.length, lists.last)


@kernel(threads=THREADS)
def select_higher(rows: Rows, higher: Selection) -> None:
    start, end = warp_entries(rows)
    u, in_group = first_row(rows), int32(0)
    for first_entry in range(start, end, WARP):
        entry, is_higher = first_entry + cuda.laneid, False
        if entry < end:
            u, v = row_holding(rows, entry, u), rows.neighbours[entry]
            is_higher = outranks(v, degree_of(rows, v), u, degree_of(rows, u))
        in_group = record_votes(higher, first_entry, is_higher, in_group)


@kernel(threads=THREADS)
def write_lists(rows: Rows, higher: Selection, ids: Int32s) -> None:
    for entry in lane_entries(rows):
        if has_bit(higher.votes, entry):
            ids[selected_before(higher, entry)] = rows.neighbours[entry]


@kernel(threads=THREADS)
def write_spans(rows: Rows, higher: Selection, origin: int, spans: Int64s) -> None:
    u = rows.first + grid_thread()
    if u < rows.last:
        start, end = selected_in_row(higher, rows, u)
        spans[u - rows.first] = (origin + start) << _LENGTH_BITS | (end - start)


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
        pool.phase(self._orient_own)
        pool.times["task_s"] += self._task_s
        if self._keeps_lists:
            pool.phase(self._take_others)

    def passes(self, card: PivotCard) -> Iterator[Lists]:
        """Every list, at once or in parts. Each part is copied while the kernels read the one before."""
        if self._keeps_lists:
            yield Lists(card.arrays["spans"], card.arrays["lists"], 0, card.job.graph.vertices, 0)
            return
        for turn, part in enumerate(self._offers):
            lists = self._room(card, part, turn)
            card.wait_for(self._take(card, part, lists))
            card.finish_kernels()
            if part.length:
                yield lists

    def _orient_own(self, card: PivotCard) -> None:
        directly = self._keeps_lists and (card.job.peers or card.job.plan.gpus == 1)
        downloads = Transfer()
        for turn, loaded in enumerate(card.visit(card.own_pieces, self._task_s)):
            higher = card.selection
            card.for_entries(select_higher, loaded, higher)
            length = int(card.fetch(card.sum_selection(loaded.piece))[0])
            with self._placing:  # its lists take that much of the room that is left
                part = _Part(loaded.piece, self._placed, length)
                self._placed += length
            lists = self._room(card, part, turn)
            card.for_entries(write_lists, loaded, higher, lists.ids)
            card.for_each(write_spans, len(lists.spans), loaded.rows, higher, part.origin, lists.spans)
            card.finish_kernels()
            card.wait_for(downloads)
            spans, spans_download = offer(card, lists.spans, directly, np.int64)
            ids, ids_download = offer(card, lists.ids, directly)
            self._offers[part], downloads = (spans, ids), spans_download + ids_download
        card.wait_for(downloads)

    def _take_others(self, card: PivotCard) -> None:
        others = [part for part in self._offers if part.piece.gpu != card.number]
        # Each starts with its successor's, so that they do not all ask the same GPU at once.
        others.sort(key=lambda part: (part.piece.gpu - card.number) % card.job.plan.gpus)
        card.wait_for([copy for part in others for copy in self._take(card, part, self._room(card, part))])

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
