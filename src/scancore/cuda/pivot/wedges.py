"""The inner loop: a warp scans the lists N+(u) of up to 32 neighbours u of a pivot, and credits its keys.

The lists are laid end to end and the lanes stride over the whole, so that every lane has a wedge
(pivot, u, w) to test however short or uneven the lists are. A lane loads four w before it tests the first.

The keys lie in a hash table in shared memory, with ordered linear probing: a key is only ever pushed on by a
higher one. A search thus stops at the first key that is not higher, so a miss costs no more than a hit. A row
too long for such tables serves as its own: its keys are found by binary search, and its credits are the
counts themselves.
"""

from typing import NamedTuple

from scancore.cuda.language import (
    ALL_LANES,
    WARP,
    Int32s,
    cuda,
    device_function,
    int32,
    pointer_to,
    uint32,
    uint64,
)
from scancore.cuda.pivot.orientation import Lists, list_of
from scancore.cuda.pivot.similarity import is_open
from scancore.cuda.primitives import (
    Row,
    Rows,
    atomic_add,
    atomic_max,
    gallop,
    lower_bound,
    row_of,
    row_start,
    votes_between,
    warp_running_sum,
)
from scancore.kernel.rank import NOT_OWNED

_EMPTY = -1
_GOLDEN_RATIO = 0x9E3779B1
_ROOMY = 8  # places for each key, where they fit: a warp waits for its longest probe
BATCH_WORDS = 4 * WARP  # of shared memory for each warp
PAST_EVERY_ID = 2**31 - 1


class Table(NamedTuple):
    keys: Int32s
    credits: Int32s
    size: int  # if hashed, at least twice the number of keys
    hashed: bool  # a constant in each kernel, so only one of the two ways is compiled


@device_function
def empty_table(words: Int32s, capacity: int, keys: int, place: int, step: int) -> Table:
    """Threads `step` apart clear only as much of `words` as this many keys will use."""
    table = Table(words, pointer_to(words, capacity), min(int32(_ROOMY * keys), int32(capacity)), True)
    while place < table.size:
        table.keys[place], table.credits[place] = _EMPTY, 0
        place += step
    return table


@device_function
def insert(table: Table, vertex: int) -> None:
    place = _first_place(table, vertex)
    while vertex != _EMPTY:
        vertex = min(vertex, atomic_max(table.keys, int(place), vertex))
        place = _next_place(table, place)


@device_function
def credit(table: Table, vertex: int, amount: int) -> bool:
    """Add to a vertex's credits, and tell whether it is a key."""
    if table.hashed:
        place, is_key = _probe(table, vertex)
        if is_key:
            atomic_add(table.credits, place, amount)
        return is_key
    position = lower_bound(table.keys, 0, table.size - 1, vertex)
    is_key = table.keys[position] == vertex
    if is_key and is_open(table.credits[position]):
        atomic_add(table.credits, position, amount)
    return is_key


@device_function
def credits_of(table: Table, key: int) -> int:
    return table.credits[_probe(table, key)[0]]


@device_function
def _probe(table: Table, vertex: int) -> tuple[int, bool]:
    place = _first_place(table, vertex)
    key = table.keys[place]
    while key > vertex:
        place = _next_place(table, place)
        key = table.keys[place]
    return place, key == vertex


@device_function
def _first_place(table: Table, vertex: int) -> int:
    return uint32((uint64(uint32(vertex * _GOLDEN_RATIO)) * uint64(uint32(table.size))) >> 32)


@device_function
def _next_place(table: Table, place: int) -> int:
    following = uint32(place + 1)
    return uint32(0) if following == uint32(table.size) else following


class Pivot(NamedTuple):
    row: Row
    counts: Int32s
    low: int  # its table holds the keys in [low, high)
    high: int


class Batch(NamedTuple):
    """A warp's shared memory, with an element for each list that is not empty."""

    ends: Int32s  # among the wedges
    shifts_low: Int32s  # a wedge's w is ids[shift + wedge]; the shift takes two words
    shifts_high: Int32s
    closed: Int32s  # wedges that proved to be triangles


class Cursor(NamedTuple):
    """The list that a lane has reached."""

    number: int
    end: int
    shift: int


class Hits(NamedTuple):
    """A lane's triangles in one list, which it has not yet added to the batch."""

    number: int
    closed: int


@device_function
def pivot_at(rows: Rows, counts: Int32s, vertex: int, low: int, high: int) -> Pivot:
    return Pivot(row_of(rows, vertex), pointer_to(counts, row_start(rows, vertex)), low, high)


@device_function
def scan_lists(lists: Lists, pivot: Pivot, position: int, end: int, table: Table, words: Int32s) -> None:
    """Credit the triangles through the neighbour at each lane's position in the row, up to `end`."""
    start, length = 0, int32(0)
    if position < end and pivot.counts[position] != NOT_OWNED:
        start, length = _part_to_scan(lists, pivot, pivot.row.ids[position])
    busy_lanes = cuda.ballot_sync(ALL_LANES, length > 0)
    if busy_lanes == 0:
        return
    lane = cuda.laneid
    batch = Batch(words, pointer_to(words, WARP), pointer_to(words, 2 * WARP), pointer_to(words, 3 * WARP))
    own, wedges_so_far = votes_between(busy_lanes, 0, lane), warp_running_sum(length, lane)
    wedges = cuda.shfl_sync(ALL_LANES, wedges_so_far, WARP - 1)
    cuda.syncwarp()
    if length > 0:
        shift = start - (wedges_so_far - length)
        batch.ends[own], batch.closed[own] = wedges_so_far, 0
        batch.shifts_low[own], batch.shifts_high[own] = int32(shift), int32(shift >> 32)
    cuda.syncwarp()
    _close_wedges(lists.ids, batch, wedges, table)
    cuda.syncwarp()
    closed = batch.closed[own] if length > 0 else int32(0)
    if closed > 0 and is_open(pivot.counts[position]) and not credit(table, pivot.row.ids[position], closed):
        atomic_add(pivot.counts, position, closed)  # u is a key of another tile


@device_function
def _part_to_scan(lists: Lists, pivot: Pivot, u: int) -> tuple[int, int]:
    """The start and length of the part of N+(u) that can be in the table."""
    start, length = list_of(lists, u)
    if length < 2:  # it holds only the pivot
        return start, int32(0)
    end = start + length
    if pivot.low > 0:
        start = lower_bound(lists.ids, start, end, pivot.low)
    if pivot.high < PAST_EVERY_ID:
        end = gallop(lists.ids, start, end, pivot.high)
    return start, int32(end - start)


@device_function
def _close_wedges(ids: Int32s, batch: Batch, wedges: int, table: Table) -> None:
    wedge, cursor, hits = int32(cuda.laneid), Cursor(int32(-1), int32(0), 0), Hits(int32(0), int32(0))
    while wedge < wedges:
        first, first_end = _load(ids, batch, wedges, cursor, wedge)
        second, second_end = _load(ids, batch, wedges, first, int32(wedge + WARP))
        third, third_end = _load(ids, batch, wedges, second, int32(wedge + 2 * WARP))
        cursor, fourth_end = _load(ids, batch, wedges, third, int32(wedge + 3 * WARP))
        hits = _test(table, batch, hits, first.number, first_end)
        hits = _test(table, batch, hits, second.number, second_end)
        hits = _test(table, batch, hits, third.number, third_end)
        hits = _test(table, batch, hits, cursor.number, fourth_end)
        wedge = int32(wedge + 4 * WARP)
    if hits.closed > 0:
        atomic_add(batch.closed, hits.number, hits.closed)


@device_function
def _load(ids: Int32s, batch: Batch, wedges: int, cursor: Cursor, wedge: int) -> tuple[Cursor, int]:
    """Move on to a wedge, and load its far end w."""
    if wedge >= wedges:
        return cursor, int32(PAST_EVERY_ID)
    number, end, shift = cursor
    if wedge >= end:
        while wedge >= end:
            number = int32(number + 1)
            end = batch.ends[number]
        shift = (batch.shifts_high[number] << 32) | (batch.shifts_low[number] & 0xFFFFFFFF)
    return Cursor(number, end, shift), ids[shift + wedge]


@device_function
def _test(table: Table, batch: Batch, hits: Hits, number: int, w: int) -> Hits:
    if w == PAST_EVERY_ID or not credit(table, w, 1):
        return hits
    if number == hits.number:
        return Hits(number, int32(hits.closed + 1))
    if hits.closed > 0:
        atomic_add(batch.closed, hits.number, hits.closed)
    return Hits(number, int32(1))
