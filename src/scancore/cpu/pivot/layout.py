"""Which of cpu-pivot's layouts suits a graph, from an even sample of its edges. All give the same counts."""

import numpy as np

from scancore.cpu.pivot.ranking import Ranking
from scancore.cpu.pivot.words import words_in_row
from scancore.graph.csr import Graph
from scancore.kernel.balance import sample_entries
from scancore.support.jit import inline, jit

_SAMPLES = 512
_SAMPLED_ENTRIES = 256
_MOST_WORDS = 24
_MOST_WORDS_PER_ENTRY = 0.45  # a word takes 16 bytes, so this also bounds the memory
# Direct tables take 3 bytes for each key, and those in use must stay in a level 2 cache.
_NEAR, _HUBS = 1 << 17, 1 << 16
_LONG_ROW = 96


def packs_well(graph: Graph) -> bool:
    """Whether the rows that would be scanned have few and well filled words."""
    u, v, *_ = sample_entries(graph, (0, graph.vertices), _SAMPLES)
    words, words_per_entry = _sample_rows(graph.offsets, graph.neighbours, u, v)
    return words < _MOST_WORDS * len(u) and words_per_entry < _MOST_WORDS_PER_ENTRY * len(u)


def choose_tables(graph: Graph, ranking: Ranking) -> tuple[bool, bool]:
    """Whether the tables are direct, and whether the keys are ranks.

    An edge's higher end is a key in the lower end's list. A long list is scanned more often. Ranks pay
    where lists are long and mostly hold hubs.
    """
    lower, higher, lengths, _ = sample_entries(graph, (0, graph.vertices), _SAMPLES).lower_first()
    weights = np.minimum(lengths, 64 + lengths // 8)
    is_near, is_hub = abs(lower - higher) < _NEAR, ranking.at_or_above[ranking.classes[higher]] <= _HUBS

    def at_least(share: float, chosen: np.ndarray) -> bool:
        return bool(weights[chosen].sum() >= share * weights.sum())

    is_ranked = bool(lengths.sum() >= _LONG_ROW * len(lengths)) and at_least(0.6, is_hub)
    return at_least(0.9, is_near | (is_hub & is_ranked)), is_ranked


@inline
def _density(offsets: np.ndarray, neighbours: np.ndarray, u: int) -> float:
    """Words for each entry, at the start of a row that is not empty."""
    length = min(offsets[u + 1] - offsets[u], _SAMPLED_ENTRIES)
    return words_in_row(neighbours, offsets[u], offsets[u] + length) / length


@jit
def _sample_rows(
    offsets: np.ndarray, neighbours: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> tuple[float, float]:
    words, words_per_entry = 0.0, 0.0
    for index, u in enumerate(sources):
        v, density = targets[index], _density(offsets, neighbours, u)
        words_of_v = _density(offsets, neighbours, v) * (offsets[v + 1] - offsets[v])
        words += min(density * (offsets[u + 1] - offsets[u]), words_of_v)
        words_per_entry += density
    return words, words_per_entry
