"""A pivot's keys, and how often each was credited.

They lie in a hash table in shared memory, with ordered linear probing: a key is only ever pushed on by a
higher one. A search thus stops at the first key that is not higher, so a miss costs no more than a hit. A row
too long for such tables serves as its own: its keys are found by binary search, and its credits are the
counts themselves.
"""

from typing import NamedTuple

from scancore.cuda.language import Int32s, device_function, int32, pointer_to, uint32, uint64
from scancore.cuda.pivot.similarity import is_open
from scancore.cuda.rows import lower_bound
from scancore.cuda.warp import atomic_add, atomic_max

_EMPTY = -1
_GOLDEN_RATIO = 0x9E3779B1
_ROOMY = 8  # places for each key, where they fit: a warp waits for its longest probe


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
