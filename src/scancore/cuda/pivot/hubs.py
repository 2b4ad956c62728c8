"""Counting at hubs. A hub's table lies in global memory, so that many blocks can share its row.

The steps that a block parts with barriers are therefore three launches here.
"""

from typing import NamedTuple

from scancore.cuda.language import WARP, Int32s, cuda, device_function, int32, kernel, pointer_to
from scancore.cuda.pivot.bins import HUB_CHUNK, Bin
from scancore.cuda.pivot.table import Table, find, insert
from scancore.cuda.pivot.wedges import BATCH_WORDS, Oriented, scan_lists
from scancore.cuda.rows import Rows, degree_of, row_of, row_start
from scancore.cuda.warp import warp_in_block

PLACES_PER_ENTRY = 4
_SHARED_WORDS = HUB_CHUNK // WARP * BATCH_WORDS


class HubTables(NamedTuple):
    """Room for a table of every source row, in step with the rows. All are empty at first."""

    keys: Int32s
    credits: Int32s


@kernel(threads=HUB_CHUNK)
def fill_hub_tables(source: Rows, tables: HubTables, hubs: Bin) -> None:
    for item in range(2 * cuda.blockIdx.x, hubs.size[0], 2 * cuda.gridDim.x):
        hub, position = hubs.pivots[item], hubs.pivots[item + 1] + cuda.threadIdx.x
        row = row_of(source, hub)
        if position < row.length:
            insert(_table_of(source, tables, hub), row.ids[position])


@kernel(threads=HUB_CHUNK)
def count_at_hubs(source: Rows, tables: HubTables, hubs: Bin, target: Oriented) -> None:
    for item in range(2 * cuda.blockIdx.x, hubs.size[0], 2 * cuda.gridDim.x):
        hub, position = hubs.pivots[item], hubs.pivots[item + 1] + cuda.threadIdx.x
        words = pointer_to(cuda.shared.array(_SHARED_WORDS, int32), warp_in_block() * BATCH_WORDS)
        scan_lists(target, hub, row_of(source, hub), position, _table_of(source, tables, hub), words)


@kernel(threads=HUB_CHUNK)
def collect_hub_counts(source: Rows, tables: HubTables, hubs: Bin, counts: Int32s) -> None:
    for item in range(2 * cuda.blockIdx.x, hubs.size[0], 2 * cuda.gridDim.x):
        hub, position = hubs.pivots[item], hubs.pivots[item + 1] + cuda.threadIdx.x
        row, table = row_of(source, hub), _table_of(source, tables, hub)
        if position < row.length:
            counts[row_start(source, hub) + position] += table.credits[find(table, row.ids[position])[0]]


@device_function
def _table_of(source: Rows, tables: HubTables, hub: int) -> Table:
    start, size = PLACES_PER_ENTRY * row_start(source, hub), PLACES_PER_ENTRY * degree_of(source, hub)
    return Table(pointer_to(tables.keys, start), pointer_to(tables.credits, start), size)
