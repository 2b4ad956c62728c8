"""Uniform and R-MAT graphs, from arcs that are a pure function of their index.

Any thread can draw any arc, as often as needed. So no edge list is ever held: the builder asks for the same
chunks again on each of its passes.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from scancore.graph.build import Arcs, from_arc_chunks
from scancore.graph.csr import Graph
from scancore.support.jit import inline, int64, jit
from scancore.support.memory import require_memory
from scancore.support.parallel import run_pieces

Draw = Callable[[int, np.ndarray, np.ndarray], None]

_PIECE_ARCS = 1 << 16
_CHUNK_PIECES = 128
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
QUADRANTS = (0.57, 0.19, 0.19, 0.05)

# One look-up picks the quadrants of four levels, and one random word serves four look-ups.
_LOOKUP_BITS = 16


@inline
def random_word(key: np.uint64, index: int) -> np.uint64:
    """Word number `index` of the SplitMix64 sequence that starts at `key`."""
    word = key + np.uint64(index + 1) * _GOLDEN_GAMMA
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def random_below(word: np.uint64, bound: int) -> int:
    """The high half of word * bound, for a bound below 2^32."""
    half, factor = np.uint64(32), np.uint64(bound)
    carry = ((word & np.uint64(0xFFFFFFFF)) * factor) >> half
    return int64(((word >> half) * factor + carry) >> half)


def seed_key(seed: int) -> np.uint64:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]


def from_draws(draw: Draw, vertices: int, arcs: int, threads: int, group: int = 1) -> Graph:
    """Build a graph from draw(first arc, sources, targets), which fills its two arrays.

    Each call starts at a multiple of `group`.
    """
    require_memory(8 * arcs + 24 * vertices, f"generating {vertices:,} vertices and {arcs:,} edges")
    piece = max(_PIECE_ARCS // group, 1) * group

    def chunk(first: int) -> Arcs:
        sources, targets = np.empty((2, min(piece * _CHUNK_PIECES, arcs - first)), np.uint32)
        run_pieces(
            lambda _, at: draw(first + at, sources[at : at + piece], targets[at : at + piece]),
            range(0, len(sources), piece),
            threads,
        )
        return sources, targets

    firsts = range(0, arcs, piece * _CHUNK_PIECES)
    return from_arc_chunks(lambda: map(chunk, firsts), np.arange(vertices), threads)


def uniform(n: int, k: int, seed: int, threads: int) -> Graph:
    """n k / 2 pairs of vertices drawn uniformly: a graph with no hubs and almost no triangles."""
    return from_draws(partial(_draw_uniform, seed_key(seed), n), n, n * k // 2, threads)


@jit
def _draw_uniform(
    key: np.uint64, vertices: int, first: int, sources: np.ndarray, targets: np.ndarray
) -> None:
    for at in range(len(sources)):
        sources[at] = random_below(random_word(key, 2 * (first + at)), vertices)
        targets[at] = random_below(random_word(key, 2 * (first + at) + 1), vertices)


def rmat(scale: int, edge_factor: int, seed: int, threads: int) -> Graph:
    """With the Graph500 probabilities: each arc picks a quadrant of the matrix, `scale` times over.

    Vertices are then scrambled, so that an id says nothing about a degree. All 2^scale of them are kept.
    """
    draw = partial(_draw_rmat, seed_key(seed), scale, _quadrant_table())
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
        quadrants = int64(table[np.uint16(word >> np.uint64(lookup * _LOOKUP_BITS))])
        source, target = source << 4 | quadrants >> 4, target << 4 | quadrants & 15
    return source, target


@jit
def _draw_rmat(
    key: np.uint64, scale: int, table: np.ndarray, first: int, sources: np.ndarray, targets: np.ndarray
) -> None:
    for at in range(len(sources)):
        source_high, target_high = _sixteen_levels(table, random_word(key, 2 * (first + at)))
        source_low, target_low = _sixteen_levels(table, random_word(key, 2 * (first + at) + 1))
        sources[at], targets[at] = source_high << 16 | source_low, target_high << 16 | target_low
    salt = int64(key >> np.uint64(34))
    for ends in (sources, targets):
        for at in range(len(ends)):
            ends[at] = _scramble(int64(ends[at]) >> (32 - scale), scale, salt)
