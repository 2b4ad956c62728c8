"""R-MAT with the Graph500 probabilities: each arc picks a quadrant of the matrix, `scale` times over.

Vertices are then scrambled, so that an id says nothing about a degree. All 2^scale of them are kept.
"""

from functools import partial
from typing import Any

import numpy as np

from scancore.graph.csr import Graph
from scancore.graph.generators.stream import from_draws, random_word, seed_key
from scancore.support.jit import inline, jit

QUADRANTS = (0.57, 0.19, 0.19, 0.05)

# One look-up picks the quadrants of four levels, and one random word serves four look-ups.
_LOOKUP_BITS = 16


def generate(scale: int, edge_factor: int, seed: int, threads: int) -> Graph:
    draw = partial(_draw, seed_key(seed), scale, _quadrant_table())
    return from_draws(draw, 1 << scale, edge_factor << scale, threads)


def _quadrant_table() -> np.ndarray:
    """Bytes (four source bits, four target bits), each as frequent as it is probable."""
    one_level = np.reshape(QUADRANTS, (2, 2))
    two_levels = np.kron(one_level, one_level)
    cumulative = np.kron(two_levels, two_levels).cumsum()
    size = 1 << _LOOKUP_BITS
    return np.searchsorted(cumulative, (np.arange(size) + 0.5) / size).astype(np.uint8)


@inline
def _scramble(vertex: int, scale: int, salt: int) -> int:
    """A permutation of the numbers of `scale` bits."""
    mask, shift = (1 << scale) - 1, (scale + 1) // 2
    for odd_factor in (0x2C1B3C6D, 0x297A2D39):
        vertex = ((vertex + salt) * odd_factor) & mask
        vertex ^= vertex >> shift
    return vertex


@inline
def _sixteen_levels(table: np.ndarray, word: np.uint64) -> tuple[int, int]:
    source = target = 0
    for lookup in range(4):
        quadrants: Any = np.int64(table[np.uint16(word >> np.uint64(lookup * _LOOKUP_BITS))])
        source, target = source << 4 | quadrants >> 4, target << 4 | quadrants & 15
    return source, target


@jit
def _draw(
    key: np.uint64, scale: int, table: np.ndarray, first: int, sources: np.ndarray, targets: np.ndarray
) -> None:
    for at in range(len(sources)):
        source_high, target_high = _sixteen_levels(table, random_word(key, 2 * (first + at)))
        source_low, target_low = _sixteen_levels(table, random_word(key, 2 * (first + at) + 1))
        sources[at], targets[at] = source_high << 16 | source_low, target_high << 16 | target_low
    salt = np.int64(key >> np.uint64(34))
    for ends in (sources, targets):
        for at in range(len(ends)):
            ends[at] = _scramble(np.int64(ends[at]) >> (32 - scale), scale, salt)
