"""For each vertex, the short list of the neighbours that outrank it, and a bit for each of the others.

A list holds keys. In a long list, keys that share a 32-bit word with others form a *block*, (first key,
bits), which is tested at once. The rest are *singles*.
Such a list is laid out as [2 * blocks, blocks, singles].

For direct tables, the singles are padded to whole groups, and a long list of small keys has them in 16 bits.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from scancore.cpu.pivot.ranking import GROUP, Piece, Ranking, look_up
from scancore.cpu.vectors import LANE_ORDERS, LANES, copy_lanes, lanes_after
from scancore.graph.csr import Share
from scancore.kernel.rank import Rank
from scancore.support.jit import atomic_add, inline, int64, jit, popcount, unchecked
from scancore.support.parallel import Rows, progress_label, row_ranges, run_pieces

START_SHIFT = 24
HAS_BLOCKS = 1 << 23
IS_NARROW = 1 << 22
LENGTH_MASK = IS_NARROW - 1

_SMALLEST_BLOCK = 3  # a block costs as much as this many singles
_SHORTEST_PACKED = 48  # a list is scanned once for each member, so only a long one repays packing
_STAGE_SIZE = 1 << 13

# The forms of the lists: ids in ascending order; long lists with blocks; and those padded for direct tables.
PLAIN, PACKED, PADDED = range(3)


class Orientation(NamedTuple):
    spans: np.ndarray  # int64 for each vertex: where its list starts << START_SHIFT | flags | its length
    lists: np.ndarray  # uint32
    outranked: np.ndarray  # uint8: a bit for each entry, set where the row's vertex is the pivot
    first_byte: int  # of the whole graph's bits, with which `outranked` starts


class _Scratch(NamedTuple):
    words: np.ndarray  # a bit for each key; all zero between lists
    higher: np.ndarray
    stage: np.ndarray

    @classmethod
    def allocate(cls, vertices: int, largest_degree: int) -> "_Scratch":
        buffers = (np.empty(size + largest_degree, np.uint32) for size in (0, _STAGE_SIZE + LANES))
        return cls(np.zeros(vertices // 32 + 2, np.uint32), *buffers)


def orient(
    share: Share,
    ranking: Ranking,
    form: int,
    threads: int,
    node: Rank | None,
) -> Orientation:
    """The lists of these rows. If all MPI ranks are on one `node`, they build one copy of all together."""
    offsets, vertices, allocate = share.offsets, len(share.offsets) - 1, node.node_zeros if node else np.empty
    first, last = (0, vertices) if node else share.rows
    start, end = int(offsets[first]), int(offsets[last])
    keys = min(end - start, int(offsets[-1]) // 2) + (form == PADDED) * GROUP * (last - first)
    orientation = Orientation(
        allocate(vertices, np.int64),
        allocate(keys + LANES, np.uint32),  # a vector load may overrun
        allocate((end >> 3) - (start >> 3) + last - first, np.uint8),
        (start >> 3) + first,
    )
    used = (node.node_zeros if node else np.zeros)(1, np.int64)
    scratch_of = cache(lambda _worker: _Scratch.allocate(vertices, ranking.largest_degree))

    def orient_rows(worker: int, rows: Rows) -> None:
        piece, scratch = ranking.piece(rows), scratch_of(worker)
        _orient_rows(
            *rows, offsets, piece, ranking.classes, form, ranking.unused_keys, orientation, used, scratch
        )

    run_pieces(
        orient_rows, row_ranges(offsets, threads, share.rows), threads, progress_label("Orienting", keys)
    )
    if node:
        node.node_barrier()
    return orientation


@inline
def bits_of(vertex: int, offsets: np.ndarray) -> int:
    """Where a row's bits start in `outranked`. No two rows share a byte."""
    return (offsets[vertex] >> 3) + vertex


@inline
def lanes_before(start: int, end: int) -> int:
    """A mask of those of the eight places from `start` on that lie before `end`."""
    return (1 << min(end - start, LANES)) - 1


@inline
def _pack(start: int, length: int, scratch: _Scratch) -> tuple[int, int]:
    """Turn the keys in stage[start:] into blocks and singles. Return the lengths of the two parts."""
    words, higher, stage = unchecked(scratch.words), unchecked(scratch.higher), unchecked(scratch.stage)
    for index in range(length):
        key = higher[index] = stage[start + index]
        words[key >> 5] |= 1 << (key & 31)
    end, singles = start + 1, 0
    for index in range(length):
        key = higher[index]
        bits = words[key >> 5]
        stage[end], stage[end + 1], higher[singles] = key & ~31, bits, key
        in_block = popcount(bits) >= _SMALLEST_BLOCK
        # The block's lowest member writes it, whichever order the members come in.
        end += 2 * (in_block & (bits & ((1 << (key & 31)) - 1) == 0))
        singles += not in_block
    for block in range(start + 1, end, 2):
        words[stage[block] >> 5] = 0
    stage[start] = end - start - 1
    end -= singles == length  # without blocks there is no header
    for index in range(singles):
        stage[end + index] = higher[index]
        words[higher[index] >> 5] = 0
    return end - start, singles


@inline
def _finish_list(
    start: int, length: int, form: int, padding: int, scratch: _Scratch, narrow_stage: np.ndarray
) -> tuple[int, int]:
    """Bring the keys in stage[start:] into their final form. Return its length and flags."""
    stage, is_long = unchecked(scratch.stage), form != PLAIN and length >= _SHORTEST_PACKED
    in_blocks, singles = _pack(start, length, scratch) if is_long else (0, length)
    first, flags = start + in_blocks, HAS_BLOCKS * int64(in_blocks > 0)
    if form != PADDED:
        return in_blocks + singles, flags
    for lane in range(GROUP):
        stage[first + singles + lane] = padding + lane
    singles, all_bits = singles + GROUP - 1 & -GROUP, 0
    for index in range(singles if is_long else 0):
        all_bits |= stage[first + index]
    if not is_long or all_bits >> 16:
        return in_blocks + singles, flags
    for index in range(singles):
        unchecked(narrow_stage)[2 * first + index] = stage[first + index]
    return in_blocks + singles // 2, flags | IS_NARROW


@jit
def _orient_rows(
    first: int,
    last: int,
    offsets: np.ndarray,
    piece: Piece,
    classes: np.ndarray,
    form: int,
    padding: int,
    orientation: Orientation,
    used: np.ndarray,
    scratch: _Scratch,
) -> None:
    """Stage a few lists at a time, then claim room for them: no pass is spent on learning their sizes."""
    row_start, spans, lists = unchecked(offsets), unchecked(orientation.spans), unchecked(orientation.lists)
    stage, narrow_stage, base = unchecked(scratch.stage), scratch.stage.view(np.uint16), offsets[first]
    entry_classes = np.empty(len(piece.neighbours), np.uint8)
    look_up(classes, piece.neighbours, len(entry_classes), entry_classes)
    while first < last:
        u, staged = first, 0
        while u < last and staged < _STAGE_SIZE:
            slot, end, length = row_start[u] - base, row_start[u + 1] - base, 0
            byte = bits_of(u, row_start) - orientation.first_byte
            while slot < end:
                lower = lanes_after(piece.neighbours, slot, entry_classes, unchecked(classes)[u], u)
                higher = ~lower & lanes_before(slot, end)
                unchecked(orientation.outranked)[byte] = lower & lanes_before(slot, end)
                copy_lanes(piece.keys, slot, LANE_ORDERS[np.uint64(higher)], stage, staged + length)
                slot, byte, length = slot + LANES, byte + 1, length + popcount(higher)
            length *= length > 1  # one member is the only pivot that would scan the list, to find itself
            length, flags = _finish_list(staged, length, form, padding, scratch, narrow_stage)
            spans[u] = staged << START_SHIFT | flags | length
            u, staged = u + 1, staged + length
        claimed = atomic_add(used, 0, staged)
        for index in range(staged):
            lists[claimed + index] = stage[index]
        for vertex in range(first, u):
            spans[vertex] += claimed << START_SHIFT
        first = u


@jit
def disown(
    first: int, last: int, offsets: np.ndarray, outranked: np.ndarray, first_byte: int, counts: np.ndarray
) -> None:
    """Write NOT_OWNED, which is all ones, where the row's vertex is not the pivot, in these rows' counts."""
    row_start, count, base = unchecked(offsets), unchecked(counts), offsets[first]
    for u in range(first, last):
        byte, end = bits_of(u, row_start) - first_byte, row_start[u + 1] - base
        for start in range(row_start[u] - base, end, LANES):
            kept = unchecked(outranked)[byte] | ~lanes_before(start, end)
            byte += 1
            if start + LANES <= len(counts):  # a whole vector at once
                for lane in range(LANES):
                    count[start + lane] |= (kept >> lane & 1) - 1
            else:
                for lane in range(end - start):
                    count[start + lane] |= (kept >> lane & 1) - 1
