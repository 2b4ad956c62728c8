"""A pivot's neighbours in a hash table with linear probing, and how often each was credited."""

from typing import NamedTuple

from scancore.cuda.language import Int32s, as_array, cuda, device_function, int32, uint32, uint64

EMPTY = -1
_GOLDEN_RATIO = 0x9E3779B1


class Table(NamedTuple):
    keys: Int32s
    credits: Int32s
    size: int  # at least twice the number of keys


@device_function
def insert(table: Table, vertex: int) -> None:
    place = _first_place(table, vertex)
    while cuda.atomic.cas(as_array(table.keys), int(place), int32(EMPTY), vertex) != EMPTY:
        place = _next_place(table, place)


@device_function
def find(table: Table, vertex: int) -> tuple[int, bool]:
    """The vertex's place, and whether it is there."""
    place = _first_place(table, vertex)
    key = table.keys[place]
    while key != vertex and key != EMPTY:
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
