"""Counting over several nodes, none of which holds all the lists.

A rank builds the lists of its own rows. The list of u is scanned only at its own members, so it is sent to
just the ranks that hold one. What a rank needs may be many times its share, and so it comes in steps: each
vertex belongs to one step, and a count is the sum of what the steps find. While one step is being counted,
the lists of the next are on their way.

A message is a run of records: a vertex, the flags and length of its list, and the list.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.cpu.pivot.orientation import LENGTH_MASK, START_SHIFT, Orientation, bits_of, disown
from scancore.cpu.vectors import LANES
from scancore.graph.csr import Share
from scancore.kernel.rank import NOT_OWNED, Rank
from scancore.support.jit import inline, int64, jit, unchecked
from scancore.support.parallel import in_background, over_rows, row_ranges, run_pieces

HEAD = 2
_SHORTEST_STEP = 1 << 20  # words; shorter steps would save no memory worth their passes over the rows
BUFFERS = 3  # of a step's size: one being counted, one going out and one coming in


class _Step(NamedTuple):
    number: int
    of: int


def words_in_step(edges: int, ranks: int) -> int:
    """About the most that a rank sends or receives at a time."""
    return max(edges // ranks, _SHORTEST_STEP)


def count_in_steps(
    share: Share,
    own: Orientation,
    counts: np.ndarray,
    count: Callable[[Orientation, bool], object],
    threads: int,
    mpi: Rank,
) -> None:
    """count(lists, adds) counts the whole share with some lists. If it `adds`, other steps go with it."""
    post = _Post(share, own, threads, mpi.cuts)
    sizes = post.sizes(_Step(0, 1))
    needed = mpi.alltoall(sizes.sum(axis=0), [1] * sizes.shape[1])
    most = int(mpi.allgather(np.array([max(sizes.sum(), needed.sum())])).max())
    room = words_in_step(int(share.offsets[-1]) // 2, len(needed))
    steps = 1 if most <= BUFFERS * room else -(-most // room)
    spans = np.zeros(len(own.spans) + 1, np.int64)

    def count_step(step: _Step, received: np.ndarray) -> None:
        _find_lists(received, spans)
        due = own.outranked if steps == 1 else np.empty_like(own.outranked)
        if steps > 1:
            over_rows(_pick_due, share.offsets, threads, share, own, step, due, rows=share.rows)
        count(Orientation(spans, received, due, own.first_byte), steps > 1)

    counts.fill(0 if steps > 1 else NOT_OWNED)
    received = mpi.alltoall(*post.messages(_Step(0, steps), sizes if steps == 1 else None))
    for number in range(1, steps):
        counting = in_background(partial(count_step, _Step(number - 1, steps), received))
        received = mpi.alltoall(*post.messages(_Step(number, steps)))  # this thread alone may call MPI
        counting.result()
    count_step(_Step(steps - 1, steps), received)
    if steps > 1:
        disown(*share.rows, share.offsets, own.outranked, own.first_byte, counts)


class _Post:
    def __init__(self, share: Share, own: Orientation, threads: int, cuts: np.ndarray) -> None:
        self._given, self._threads = (share, own, cuts), threads
        self._pieces, self._ranks = row_ranges(share.offsets, threads, share.rows), len(cuts) - 1
        self._no_vertex = len(own.spans)

    def sizes(self, step: _Step) -> np.ndarray:
        """The words from each piece of the rows to each rank."""
        sizes = np.zeros((len(self._pieces), self._ranks), np.int64)
        self._write(step, sizes, np.empty(0, np.uint32))
        return sizes

    def messages(self, step: _Step, sizes: np.ndarray | None = None) -> tuple[np.ndarray, list[int]]:
        """Each ends with a list for no vertex, since a vector load may overrun."""
        sizes = self.sizes(step) if sizes is None else sizes
        lengths = sizes.sum(axis=0) + HEAD + LANES
        ends, words = lengths.cumsum(), np.empty(lengths.sum(), np.uint32)
        words[ends[:, None] + np.arange(-HEAD - LANES, 0)] = [self._no_vertex, LANES, *[0] * LANES]
        self._write(step, ends - lengths + sizes.cumsum(axis=0) - sizes, words)
        return words, lengths.tolist()

    def _write(self, step: _Step, cursors: np.ndarray, words: np.ndarray) -> None:
        parts = zip(self._pieces, cursors, strict=True)
        run_pieces(
            lambda _, part: _post_rows(*part[0], *self._given, step, part[1], words), parts, self._threads
        )


@inline
def _is_in(step: _Step, vertex: int) -> bool:
    return (int64(vertex) * 0x9E3779B1 & 0xFFFFFFFF) * step.of >> 32 == step.number


@inline
def _is_outranked(own: Orientation, share: Share, u: int, slot: int) -> int:
    place = slot + share.base - unchecked(share.offsets)[u]
    byte = bits_of(u, unchecked(share.offsets)) - own.first_byte + (place >> 3)
    return unchecked(own.outranked)[byte] >> (place & 7) & 1


@jit
def _post_rows(
    first: int,
    last: int,
    share: Share,
    own: Orientation,
    cuts: np.ndarray,
    step: _Step,
    cursors: np.ndarray,
    words: np.ndarray,
) -> None:
    """Write each record at its rank's cursor. Without any `words`, only move the cursors."""
    for u in range(first, last):
        start, length = own.spans[u] >> START_SHIFT, own.spans[u] & LENGTH_MASK
        slot, end = share.offsets[u] - share.base, share.offsets[u + 1] - share.base
        while slot < end and length and _is_in(step, u):
            if _is_outranked(own, share, u, slot):
                slot += 1
                continue
            rank = lower_bound(cuts, 1, len(cuts) - 1, int64(share.neighbours[slot]) + 1) - 1
            at = cursors[rank]
            if len(words):
                words[at], words[at + 1] = u, own.spans[u] & (1 << START_SHIFT) - 1
                for index in range(length):
                    unchecked(words)[at + HEAD + index] = unchecked(own.lists)[start + index]
            cursors[rank] = at + HEAD + length
            is_done = share.neighbours[end - 1] < cuts[rank + 1]
            slot = end if is_done else lower_bound(share.neighbours, slot + 1, end, cuts[rank + 1])


@jit
def _find_lists(received: np.ndarray, spans: np.ndarray) -> None:
    at = 0
    while at < len(received):
        spans[received[at]] = at + HEAD << START_SHIFT | int64(received[at + 1])
        at += HEAD + (int64(received[at + 1]) & LENGTH_MASK)


@jit
def _pick_due(first: int, last: int, share: Share, own: Orientation, step: _Step, due: np.ndarray) -> None:
    """Of the bits for outranked neighbours, keep those whose lists come in this step."""
    offsets = unchecked(share.offsets)
    for u in range(first, last):
        byte, end = bits_of(u, offsets) - own.first_byte, offsets[u + 1] - share.base
        for start in range(offsets[u] - share.base, end, LANES):
            bits = 0
            for lane in range(LANES):
                bits |= int64(_is_in(step, unchecked(share.neighbours)[min(start + lane, end - 1)])) << lane
            unchecked(due)[byte], byte = unchecked(own.outranked)[byte] & bits, byte + 1
