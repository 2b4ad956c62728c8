"""Arcs as a pure function of their index, so that any thread can draw any of them, as often as needed.

No edge list is ever held: the builder asks for the same chunks again on each of its passes.
"""

from collections.abc import Callable, Iterator

import numpy as np

from scancore.graph.build import from_arc_chunks
from scancore.graph.csr import Graph
from scancore.support.jit import inline
from scancore.support.memory import require_memory
from scancore.support.parallel import run_pieces

Draw = Callable[[int, np.ndarray, np.ndarray], None]

_PIECE_ARCS = 1 << 16
_CHUNK_PIECES = 128
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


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
    return np.int64(((word >> half) * factor + carry) >> half)  # type: ignore[return-value]


def seed_key(seed: int) -> np.uint64:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]


def from_draws(draw: Draw, vertices: int, arcs: int, threads: int, group: int = 1) -> Graph:
    """Build a graph from draw(first arc, sources, targets), which fills its two arrays.

    Each call starts at a multiple of `group`.
    """
    require_memory(8 * arcs + 24 * vertices, f"generating {vertices:,} vertices and {arcs:,} edges")
    piece = max(_PIECE_ARCS // group, 1) * group

    def chunk(first: int) -> tuple[np.ndarray, np.ndarray]:
        sources, targets = np.empty((2, min(piece * _CHUNK_PIECES, arcs - first)), np.uint32)
        run_pieces(
            lambda _, at: draw(first + at, sources[at : at + piece], targets[at : at + piece]),
            range(0, len(sources), piece),
            threads,
        )
        return sources, targets

    def chunks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return map(chunk, range(0, arcs, piece * _CHUNK_PIECES))

    return from_arc_chunks(chunks, np.arange(vertices), threads)
