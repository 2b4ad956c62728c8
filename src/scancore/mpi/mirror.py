"""Mirroring across ranks: the owner of (u, v) sends its count to the rank that holds (v, u).

Only counts travel. The sender sorts them by (v, u), which is the order in which the receiver's rows lack
them. Where nearly all are zero, just the others travel, each with its edge.
"""

from itertools import pairwise

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.graph.csr import Graph, Share
from scancore.mpi.collectives import Collectives
from scancore.support.jit import jit, prefetch, unchecked
from scancore.support.parallel import Rows, run_pieces

_SPARSE_COST = 16  # of a count that travels with its edge, in counts that travel alone
_MOST_SEGMENTS = 16  # each has a table of the vertices
_BATCH = 512


def mirror_across_ranks(
    graph: Graph, counts: np.ndarray, cuts: np.ndarray, ranks: Collectives, threads: int
) -> None:
    """Replace NOT_OWNED in the counts of this rank's rows, which are cuts[rank] to cuts[rank + 1]."""
    share = graph.share(tuple(cuts[ranks.rank : ranks.rank + 2]))
    probe = counts[:: len(counts) // 4096 + 1]
    nonzero = int(np.count_nonzero(probe > 0)) * len(counts) // max(len(probe), 1)
    if is_sparse(graph, ranks.total(nonzero)):
        _send_nonzero(share, counts, cuts, ranks)
    else:
        _send_all(share, counts, cuts, ranks, min(threads, _MOST_SEGMENTS))


def is_sparse(graph: Graph, nonzero: int) -> bool:
    return nonzero * _SPARSE_COST < graph.edges


def _send_nonzero(share: Share, counts: np.ndarray, cuts: np.ndarray, ranks: Collectives) -> None:
    slots = np.flatnonzero(counts > 0)
    rows, others = np.searchsorted(share.offsets, slots + share.base, "right") - 1, share.neighbours[slots]
    holders = np.searchsorted(cuts, others, "right") - 1
    triples = np.stack([others, rows, counts[slots]], axis=1, dtype=np.int32, casting="unsafe")
    lengths = np.bincount(holders, minlength=ranks.size).tolist()
    received, _ = ranks.alltoall(triples[np.argsort(holders, kind="stable")], lengths)
    np.maximum(counts, 0, out=counts)
    _place_triples(share, counts, received)


@jit
def _place_triples(share: Share, counts: np.ndarray, triples: np.ndarray) -> None:
    for u, v, common in triples:
        start, end = share.offsets[u] - share.base, share.offsets[u + 1] - share.base
        counts[lower_bound(share.neighbours, start, end, v)] = common


def _send_all(share: Share, counts: np.ndarray, cuts: np.ndarray, ranks: Collectives, threads: int) -> None:
    inner = np.searchsorted(share.offsets, share.base + len(counts) * np.arange(1, threads) // threads)
    segments = list(pairwise([share.first, *np.clip(inner, *share.rows).tolist(), share.last]))
    received, lengths = ranks.alltoall(*_transpose(share, counts, cuts, segments))

    def count_missing(_: int, rows: Rows) -> np.ndarray:
        taken = np.zeros(ranks.size, np.int64)
        _fill_missing(*rows, share, counts, cuts, received[:0], taken)
        return taken

    # A segment reads each sender's counts from where the segments before it will stop.
    cursors = np.cumsum(
        [np.cumsum(lengths) - lengths, *run_pieces(count_missing, segments[:-1], threads)], axis=0
    )
    if len(received):
        run_pieces(
            lambda _, index: _fill_missing(*segments[index], share, counts, cuts, received, cursors[index]),
            range(threads),
            threads,
        )


def _transpose(
    share: Share, counts: np.ndarray, cuts: np.ndarray, segments: list[Rows]
) -> tuple[np.ndarray, list[int]]:
    """The owned counts by (v, u), in a counting sort, and how many go to each rank."""
    threads = len(segments)
    places = np.zeros((threads, cuts[-1] + 1), np.uint32 if len(counts) < 2**32 else np.int64)
    spans = [slice(*(share.offsets[list(rows)] - share.base)) for rows in segments]
    work = [(share.neighbours[span], counts[span], table) for span, table in zip(spans, places, strict=True)]
    run_pieces(lambda _, piece: _tally_owned(*piece), work, threads)
    outgoing = np.empty(_sizes_to_places(places), np.int32)
    lengths = np.diff(places[0, cuts]).tolist()
    run_pieces(lambda _, piece: _scatter_owned(*piece, outgoing), work, threads)
    return outgoing, lengths


@jit
def _tally_owned(neighbours: np.ndarray, counts: np.ndarray, sizes: np.ndarray) -> None:
    for slot in range(len(counts)):
        unchecked(sizes)[neighbours[slot]] += unchecked(counts)[slot] >= 0


@jit
def _sizes_to_places(places: np.ndarray) -> int:
    total = 0
    for v in range(places.shape[1]):
        for segment in range(len(places)):
            total, places[segment, v] = total + places[segment, v], total
    return total


@jit
def _scatter_owned(
    neighbours: np.ndarray, counts: np.ndarray, places: np.ndarray, outgoing: np.ndarray
) -> None:
    """In batches, so that choosing the owned entries takes no branch and the cache misses overlap."""
    count, place = unchecked(counts), unchecked(places)
    owned, targets = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64)
    for start in range(0, len(counts), _BATCH):
        size = 0
        for slot in range(start, min(start + _BATCH, len(counts))):
            unchecked(owned)[size] = slot
            size += count[slot] >= 0
        for index in range(size):
            v = unchecked(neighbours)[owned[index]]
            targets[index] = place[v]
            place[v] += 1
            prefetch(outgoing, targets[index])
        for index in range(size):
            unchecked(outgoing)[targets[index]] = count[owned[index]]


@jit
def _fill_missing(
    first: int,
    last: int,
    share: Share,
    counts: np.ndarray,
    cuts: np.ndarray,
    received: np.ndarray,
    cursors: np.ndarray,
) -> None:
    """Fill each NOT_OWNED entry from its sender's cursor. With nothing `received`, only move the cursors."""
    neighbours, count, final = unchecked(share.neighbours), unchecked(counts), len(received) - 1
    for u in range(first, last):
        slot, end, sender = share.offsets[u] - share.base, share.offsets[u + 1] - share.base, -1
        while slot < end:
            sender = lower_bound(cuts, sender + 2, len(cuts) - 1, neighbours[slot] + 1) - 1
            cursor, limit = unchecked(cursors)[sender], unchecked(cuts)[sender + 1]
            while slot < end and neighbours[slot] < limit:
                is_missing = count[slot] >> 31  # all ones or all zeros
                if final >= 0:
                    count[slot] ^= (count[slot] ^ unchecked(received)[min(cursor, final)]) & is_missing
                slot, cursor = slot + 1, cursor - is_missing
            unchecked(cursors)[sender] = cursor
