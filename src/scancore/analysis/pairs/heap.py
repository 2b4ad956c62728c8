"""The best pairs so far, with the worst of them on top. Of equal scores, the smaller key is better."""

from typing import NamedTuple

import numpy as np

from scancore.support.jit import inline, unchecked

BYTES_PER_PLACE = 20


class Heap(NamedTuple):
    scores: np.ndarray
    keys: np.ndarray  # u << 32 | v
    commons: np.ndarray
    size: np.ndarray  # of one element


def empty_heap(places: int) -> Heap:
    size = np.zeros(16, np.int64)[8:9]  # in a cache line of its own
    return Heap(np.empty(places), np.empty(places, np.int64), np.empty(places, np.int32), size)


@inline
def may_enter(heap: Heap, score: float, key: int) -> bool:
    return unchecked(heap.size)[0] < len(heap.scores) or _beats(heap, 0, score, key)


@inline
def enter(heap: Heap, score: float, key: int, common: int) -> None:
    """For a pair that may."""
    place = heap.size[0]
    if place == len(heap.scores):
        _sift_down(heap, score, key, common)
        return
    heap.size[0] += 1
    while place and not _beats(heap, place - 1 >> 1, score, key):
        _copy(heap, place - 1 >> 1, place)
        place = place - 1 >> 1
    _put(heap, place, score, key, common)


@inline
def drop_the_worst(heap: Heap) -> None:
    last = heap.size[0] = heap.size[0] - 1
    _sift_down(heap, heap.scores[last], heap.keys[last], heap.commons[last])


@inline
def _beats(heap: Heap, place: int, score: float, key: int) -> bool:
    other = unchecked(heap.scores)[place]
    return (score > other) | ((score == other) & (key < unchecked(heap.keys)[place]))


@inline
def _put(heap: Heap, place: int, score: float, key: int, common: int) -> None:
    unchecked(heap.scores)[place], unchecked(heap.keys)[place] = score, key
    unchecked(heap.commons)[place] = common


@inline
def _copy(heap: Heap, source: int, target: int) -> None:
    scores, keys, commons = unchecked(heap.scores), unchecked(heap.keys), unchecked(heap.commons)
    _put(heap, target, scores[source], keys[source], commons[source])


@inline
def _sift_down(heap: Heap, score: float, key: int, common: int) -> None:
    """In place of the top."""
    place, size = 0, heap.size[0]
    while 2 * place + 1 < size:
        child, sibling = 2 * place + 1, min(2 * place + 2, size - 1)
        child += _beats(heap, sibling, unchecked(heap.scores)[child], unchecked(heap.keys)[child])
        if not _beats(heap, child, score, key):
            break
        _copy(heap, child, place)
        place = child
    _put(heap, place, score, key, common)
