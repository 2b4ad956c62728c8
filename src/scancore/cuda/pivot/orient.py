"""Orientation: N+(u) for every row, in no particular order.

A list lies where its row would if each row were one longer, behind a word that holds its length. So no
prefix sum is needed, and reading the length fetches the start of the list.
"""

from scancore.cuda.language import WARP, Int32s, cuda, device_function, kernel, pointer_to
from scancore.cuda.pivot.entries import THREADS, outranks, row_holding, tally_in_row, warp_entries
from scancore.cuda.rows import Row, Rows, degree_of, row_start


@device_function
def list_header(rows: Rows, u: int) -> int:
    return row_start(rows, u) + u - rows.first


@device_function
def higher_neighbours(rows: Rows, higher: Int32s, u: int) -> Row:
    header = list_header(rows, u)
    return Row(pointer_to(higher, header + 1), higher[header])


@kernel(threads=THREADS)
def orient(rows: Rows, higher: Int32s) -> None:
    """`higher` starts as zeros."""
    u, start, end = warp_entries(rows)
    for first_slot in range(start, end, WARP):
        slot = first_slot + cuda.laneid
        real_slot = min(slot, end - 1)  # lanes past the end still take part in the vote
        u, v = row_holding(rows, real_slot, u), rows.neighbours[real_slot - rows.base]
        degree, header = degree_of(rows, u), list_header(rows, u)
        is_higher = slot < end and outranks(v, degree_of(rows, v), u, degree)
        place = tally_in_row(higher, header, is_higher, slot - rows.offsets[u], degree)
        if is_higher:
            higher[header + 1 + place] = v
