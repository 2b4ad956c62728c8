"""From the owned counts to the result: mirroring, exact similarity and core flags."""

from typing import NamedTuple

from scancore.cuda.language import WARP, Flags, Int32s, cuda, device_function, kernel, uint64
from scancore.cuda.pivot.entries import THREADS, outranks, row_holding, tally_in_row, warp_entries
from scancore.cuda.rows import Rows, degree_of, lower_bound, row_of, row_start
from scancore.cuda.warp import grid_thread
from scancore.kernel.contract import NOT_OWNED


class SquaredEps(NamedTuple):
    numerator: int
    denominator: int


@kernel(threads=THREADS)
def mirror_counts(away: Rows, away_counts: Int32s, home: Rows, counts: Int32s) -> None:
    """Hand the counts that away rows own to the home rows, which are the shorter ones to search.

    An entry that is not owned holds a part of its count, so a zero is there already. No owned entry is
    written, so the two arrays may be one.
    """
    u, start, end = warp_entries(away)
    for slot in range(start + cuda.laneid, end, WARP):
        v, common = away.neighbours[slot - away.base], away_counts[slot - away.base]
        if common > 0 and home.first <= v < home.last:
            u, row = row_holding(away, slot, u), row_of(home, v)
            if outranks(u, degree_of(away, u), v, row.length):
                counts[row_start(home, v) + lower_bound(row.ids, 0, row.length, u)] = common


@kernel(threads=THREADS)
def disown_counts(home: Rows, counts: Int32s) -> None:
    """Mark the entries that `mirror_counts` would fill, for a run that has only a share of the rows."""
    u, start, end = warp_entries(home)
    for slot in range(start + cuda.laneid, end, WARP):
        u, v = row_holding(home, slot, u), home.neighbours[slot - home.base]
        if outranks(v, degree_of(home, v), u, degree_of(home, u)):
            counts[slot - home.base] = NOT_OWNED


@kernel(threads=THREADS)
def tally_similar(home: Rows, counts: Int32s, eps: SquaredEps, similar: Int32s) -> None:
    """Count each row's similar edges into `similar`, which starts as zeros."""
    u, start, end = warp_entries(home)
    for first_slot in range(start, end, WARP):
        slot = first_slot + cuda.laneid
        u = row_holding(home, min(slot, end - 1), u)
        degree, entry = degree_of(home, u), slot - home.base
        vote = slot < end and is_similar(counts[entry], degree, degree_of(home, home.neighbours[entry]), eps)
        tally_in_row(similar, u - home.first, vote, slot - home.offsets[u], degree)


@kernel(threads=THREADS)
def flag_cores(similar: Int32s, vertices: int, mu: int, cores: Flags) -> None:
    vertex = grid_thread()
    if vertex < vertices:
        cores[vertex] = 1 if similar[vertex] >= mu else 0


@device_function
def is_similar(common: int, degree_u: int, degree_v: int, eps: SquaredEps) -> bool:
    """The comparison of `kernel.rule`, whose two sides take 128 bits."""
    shared, sizes = uint64((common + 2) * (common + 2)), uint64((degree_u + 1) * (degree_v + 1))
    numerator, denominator = uint64(eps.numerator), uint64(eps.denominator)
    left, right = cuda.libdevice.umul64hi(shared, denominator), cuda.libdevice.umul64hi(sizes, numerator)
    if left == right:
        return uint64(shared * denominator) >= uint64(sizes * numerator)
    return left > right
