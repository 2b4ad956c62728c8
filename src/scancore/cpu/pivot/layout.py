"""Which layout suits a graph. A sample of its edges decides, and no choice changes a result."""

import numpy as np

from scancore.cpu.forward import lower_bound
from scancore.cpu.pivot.ranking import Ranking
from scancore.cpu.pivot.short_rows import ShortRows
from scancore.cpu.pivot.words import SHORTEST_RUN, Words, words_in_row
from scancore.graph.csr import Graph, Share
from scancore.kernel.rank import Rank
from scancore.support.jit import inline, int64, jit, unchecked
from scancore.support.parallel import FEWEST_SHARED_EDGES

_MOST_SAMPLES, _FEWEST_SAMPLES, _ENTRIES_PER_SAMPLE = 512, 32, 2048
_SAMPLED_ENTRIES = 256
_PROBES = 48  # of an edge's shorter row
_MOST_WORDS = 24  # so many take as long as an edge by lists
_WORDS_PER_KEY = 0.15  # and so many as a neighbour adds to that
_RUN_GAIN = 4
_CACHED_WORDS = 1 << 16  # so many stay in the cache, however empty they are
_MOST_WORDS_PER_ENTRY = 0.45  # a word takes 16 bytes, so this also bounds the memory
# Direct tables take 3 bytes for each key, and those in use must stay in a level 2 cache.
_NEAR, _HUBS = 1 << 17, 1 << 16
_LONG_ROW = 96
# Rows this short are scanned sooner than lists are made, which in a small graph one thread does alone.
_SHORT_ROW, _SHORT_ROW_IF_SMALL = 5, 28
_CLOSE = 1 << 17  # entries, whose neighbours and counts stay in that cache


def choose_whole_rows(graph: Graph) -> type[Words | ShortRows] | None:
    """The way to count without lists, if the rows have few and well filled words, or are short and close."""
    words, words_per_entry, length, close = _sample_rows(graph.share())
    is_compact = words_per_entry < _MOST_WORDS_PER_ENTRY
    short = _SHORT_ROW if graph.edges > FEWEST_SHARED_EDGES else _SHORT_ROW_IF_SMALL
    if not is_compact and length < short and close >= 0.9:
        return ShortRows
    is_cached = 2 * graph.edges * words_per_entry < _CACHED_WORDS
    return Words if (is_compact or is_cached) and words < max(_MOST_WORDS, _WORDS_PER_KEY * length) else None


def choose_tables(share: Share, ranking: Ranking, mpi: Rank | None) -> tuple[bool, bool]:
    """Whether the tables are direct, and whether the keys are ranks. All MPI ranks choose alike.

    An edge's higher end is a key in the lower end's list. A long list is scanned more often. Ranks pay
    where lists are long and mostly hold hubs.
    """
    sums = _sample_lists(share, ranking.classes, ranking.lowest_class_within(_HUBS))
    excess, scanned, hubs, near, either = mpi.allgather(np.array([sums])).sum(axis=0) if mpi else sums
    is_ranked = bool(excess >= 0 and hubs >= 0.6 * scanned)
    return bool((either if is_ranked else near) >= 0.9 * scanned), is_ranked


@inline
def _samples(share: Share) -> int:
    entries = len(share.neighbours)
    return min(max(entries // _ENTRIES_PER_SAMPLE, _FEWEST_SAMPLES), _MOST_SAMPLES, entries)


@inline
def _sampled_edge(share: Share, index: int, samples: int) -> tuple[int, int]:
    """Without the jitter, a stride that divides a regular graph's degree would see one place in every row."""
    stride = len(share.neighbours) // samples
    slot = index * stride + (index * index * 0x9E3779B1 >> 8) % stride
    return lower_bound(share.offsets, share.first, share.last, share.base + slot + 1) - 1, int64(
        share.neighbours[slot]
    )


@inline
def _triangles_above(whole: Share, u: int, v: int) -> float:
    """Those on the edge with no degree below u's, by searching v's row for evenly spaced members of u's."""
    offsets, neighbours = unchecked(whole.offsets), unchecked(whole.neighbours)
    degree, at, end = offsets[u + 1] - offsets[u], offsets[v], offsets[v + 1]
    probes, found = min(degree, _PROBES), 0
    phase = (u * 0x9E3779B1 >> 8) % degree  # or all would probe a row's start, where hubs often stand
    for probe in range(probes):
        wanted = int64(neighbours[offsets[u] + (probe * degree + phase) // probes])
        at = lower_bound(neighbours, at, end, wanted)
        if at < end and neighbours[at] == wanted:
            found += offsets[wanted + 1] - offsets[wanted] >= degree
    return found * degree / probes


@jit
def has_few_triangles(whole: Share, most_per_edge: float) -> bool:
    """A triangle is seen from its two edges at its lowest vertex: an edge between hubs may have thousands."""
    samples = int(len(whole.neighbours) ** 0.5)  # rare things need a larger sample; many end it early
    offsets, allowed = whole.offsets, 2 * most_per_edge * samples
    for index in range(samples):
        u, v = _sampled_edge(whole, index, samples)
        if offsets[u + 1] - offsets[u] > offsets[v + 1] - offsets[v]:
            u, v = v, u
        allowed -= _triangles_above(whole, u, v)
        if allowed < 0:
            return False
    return True


@inline
def _words_of(whole: Share, u: int) -> tuple[float, float]:
    """What scanning a row costs, in words, and its words for each entry; both judged by its start."""
    start, degree = whole.offsets[u], whole.offsets[u + 1] - whole.offsets[u]
    length = min(degree, _SAMPLED_ENTRIES)
    words = words_in_row(unchecked(whole.neighbours), start, start + length)
    covered = (int64(whole.neighbours[start + length - 1]) >> 6) - (int64(whole.neighbours[start]) >> 6) + 1
    scanned = words * degree / length
    return scanned / _RUN_GAIN if words == covered and scanned >= SHORTEST_RUN else scanned, words / length


@jit
def _sample_rows(whole: Share) -> tuple[float, float, float, float]:
    """The means of an edge's words, of those for an entry, of its shorter row, and of its being close."""
    offsets, samples = whole.offsets, _samples(whole)
    words = words_per_entry = lengths = close = 0.0
    for index in range(samples):
        u, v = _sampled_edge(whole, index, samples)
        scanned, density = _words_of(whole, u)
        words += min(scanned, _words_of(whole, v)[0]) / samples
        words_per_entry += density / samples
        lengths += min(offsets[u + 1] - offsets[u], offsets[v + 1] - offsets[v]) / samples
        close += (abs(offsets[u] - offsets[v]) < _CLOSE) / samples
    return words, words_per_entry, lengths, close


@jit
def _sample_lists(share: Share, classes: np.ndarray, hub_class: int) -> tuple[int, int, int, int, int]:
    """By how much the rows are long; and the keys scanned: all, hubs, near ones, and hubs or near ones."""
    offsets, excess, scanned, hubs, near, either = share.offsets, 0, 0, 0, 0, 0
    for index in range(_samples(share)):
        u, v = _sampled_edge(share, index, _samples(share))
        length = min(offsets[u + 1] - offsets[u], offsets[v + 1] - offsets[v])
        weight = min(length, 64 + length // 8)
        is_hub, is_near = max(classes[u], classes[v]) >= hub_class, abs(u - v) < _NEAR
        excess, scanned = excess + length - _LONG_ROW, scanned + weight
        hubs, near, either = (
            hubs + weight * is_hub,
            near + weight * is_near,
            either + weight * (is_hub | is_near),
        )
    return excess, scanned, hubs, near, either
