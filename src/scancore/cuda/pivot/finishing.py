"""From the owned counts to the result: mirroring, exact similarity and core flags."""

from typing import NamedTuple

from scancore.cuda.language import WARP, Flags, Int32s, cuda, device_function, kernel, uint64
from scancore.cuda.pivot.entries import THREADS, outranks, row_holding, tally_in_row, warp_entries
from scancore.cuda.rows import Rows, degree_of, lower_bound, row_of, row_start
from scancore.cuda.warp import grid_thread
from scancore.kernel.rank import NOT_OWNED


class SquaredEps(NamedTuple):
    numerator: int
    denominator: int


@kernel(threads=THREADS)
def mirror_counts(target: Rows, target_counts: Int32s, source: Rows, counts: Int32s) -> None:
    """Hand the counts that target rows own to the source rows, which are the shorter ones to search.

    An entry that is not owned holds a part of its count, so a zero is there already. No owned entry is
    written, so the two arrays may be one.
    """
    u, start, end = warp_entries(target)
    for slot in range(start + cuda.laneid, end, WARP):
        v, common = target.neighbours[slot - target.base], target_counts[slot - target.base]
        if common > 0 and source.first <= v < source.last:
            u, row = row_holding(target, slot, u), row_of(source, v)
            if outranks(u, degree_of(target, u), v, row.length):
                counts[row_start(source, v) + lower_bound(row.ids, 0, row.length, u)] = common


@kernel(threads=THREADS)
def disown_counts(source: Rows, counts: Int32s) -> None:
    """Mark the entries that `mirror_counts` would fill, for a run that has only a share of the rows."""
    u, start, end = warp_entries(source)
    for slot in range(start + cuda.laneid, end, WARP):
        u, v = row_holding(source, slot, u), source.neighbours[slot - source.base]
        if outranks(v, degree_of(source, v), u, degree_of(source, u)):
            counts[slot - source.base] = NOT_OWNED


@kernel(threads=THREADS)
def tally_similar(source: Rows, counts: Int32s, eps: SquaredEps, similar: Int32s) -> None:
    """Count each row's similar edges into `similar`, which starts as zeros."""
    u, start, end = warp_entries(source)
    for first_slot in range(start, end, WARP):
        slot = first_slot + cuda.laneid
        u = row_holding(source, min(slot, end - 1), u)
        degree, entry = degree_of(source, u), slot - source.base
        vote = slot < end and is_similar(
            counts[entry], degree, degree_of(source, source.neighbours[entry]), eps
        )
        tally_in_row(similar, u - source.first, vote, slot - source.offsets[u], degree)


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
