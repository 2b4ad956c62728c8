"""The best pairs among those with a common neighbour: so many for each vertex, or so many in all."""

import numpy as np

from scancore.analysis.pairs.heap import BYTES_PER_PLACE, Heap, empty_heap
from scancore.analysis.pairs.hubs import HUB_DEGREE, index_hubs
from scancore.analysis.pairs.scores import JACCARD, Scored, score_pairs, shares_of
from scancore.analysis.pairs.search import Scratch, Task, new_scratch, search
from scancore.graph.csr import Graph
from scancore.support.jit import jit
from scancore.support.memory import available_memory, require_memory
from scancore.support.parallel import Rows, over_rows, row_ranges, run_pieces

_LEAST_GAIN = 2.0
_BYTES_PER_PAIR = 48
_SAMPLED_VERTICES = 200

Found = tuple[np.ndarray, Scored]  # the ends have the shape (2, pairs)


def best_pairs(
    graph: Graph, score: str, wanted: int, rows: Rows, threads: int, *, is_global: bool, only_new: bool
) -> Found:
    """They come by u of `rows`, falling score and v; or if the task is global, by falling score, u and v."""
    degrees, shares = graph.degrees.astype(np.int32), shares_of(graph, score)
    work, fewest = np.zeros_like(graph.offsets), np.zeros(graph.vertices, np.int64)
    task = Task(
        graph.offsets, graph.neighbours, degrees, shares, score == JACCARD, only_new, is_global, _LEAST_GAIN
    )
    over_rows(_measure, graph.offsets, threads, task, work[1:], fewest, rows=rows)
    each = min(graph.vertices if is_global else wanted, max(graph.vertices - 1, 1))
    most, fewest = np.minimum(work[1:], each), np.minimum(np.maximum(fewest - only_new * degrees, 0), each)
    places = max(min(wanted, int(most.sum()) // 2), 1) if is_global else each
    _require_room(graph, rows, each, (int(fewest.sum()), int(most.sum())), places * is_global, threads)
    most *= not is_global
    work[1:] = np.cumsum(np.minimum(work[1:], 64 * HUB_DEGREE) // 16 + most)
    hubs, workers = index_hubs(graph, degrees, task.is_jaccard), dict[int, tuple[Scratch, Heap]]()

    def room_for(count: int) -> Found:
        columns = np.empty(count, np.int32), np.empty(count, bool), np.empty(count if len(shares) else 0)
        return np.empty((2, count), np.int32), Scored(*columns)

    def find(worker: int, piece: Rows) -> list[np.ndarray]:
        if worker not in workers:
            workers[worker] = new_scratch(task), empty_heap(places)
        ends, found = room_for(most[slice(*piece)].sum())
        count = search(*piece, task, hubs, *workers[worker], ends, found)
        return [column[..., :count].copy() for column in (ends, *found)]

    pieces = run_pieces(find, row_ranges(work, threads, rows), threads, "Finding similar pairs")
    if is_global:
        return _merged(graph, [heap for _, heap in workers.values()], places, len(shares) > 0, threads)
    columns = zip(find(0, (0, 0)), *pieces, strict=True)
    ends, *found = run_pieces(lambda _, parts: np.concatenate(parts, axis=-1), columns, threads)
    return ends, Scored(*found)


def _merged(graph: Graph, heaps: list[Heap], wanted: int, has_shares: bool, threads: int) -> Found:
    heaps = [empty_heap(0), *heaps]
    scores = np.concatenate([heap.scores[: heap.size[0]] for heap in heaps])
    keys = np.concatenate([heap.keys[: heap.size[0]] for heap in heaps])
    best = np.lexsort((keys, -scores))[:wanted]
    ends = np.stack([keys[best] >> 32, keys[best] & 0xFFFFFFFF])
    found = score_pairs(graph, ends, np.empty(0), threads)
    return ends, found._replace(sums=scores[best]) if has_shares else found


def _require_room(
    graph: Graph, rows: Rows, each: int, bounds: tuple[int, int], in_all: int, threads: int
) -> None:
    """`bounds` are on the sum of each vertex's partners, up to `each`. Only a global task has `in_all`."""

    def needs(partners: int) -> tuple[int, int]:
        pairs = min(in_all, partners // 2) if in_all else partners
        held = min(threads * pairs, partners // 2) if in_all else 0  # by the threads' heaps, and to sort them
        return pairs, _BYTES_PER_PAIR * pairs + 3 * BYTES_PER_PLACE * held + (
            48 + 16 * threads
        ) * graph.vertices

    partners = bounds[0]
    if needs(partners)[1] <= available_memory() < needs(bounds[1])[1]:
        partners = max(partners, _estimate_partners(graph, rows, each))
    pairs, size = needs(partners)
    require_memory(size, f"{pairs:,} similar pairs")


def _estimate_partners(graph: Graph, rows: Rows, each: int) -> int:
    """From some vertices' own numbers, for where the bounds are far apart."""

    def row(vertex: int) -> np.ndarray:
        return graph.neighbours[graph.offsets[vertex] : graph.offsets[vertex + 1]]

    def reached(vertex: int) -> int:
        is_reached = np.zeros(graph.vertices, bool)
        for neighbour in row(vertex):
            is_reached[row(neighbour)] = True
        is_reached[vertex] = False
        return min(int(np.count_nonzero(is_reached)), each)

    some = np.random.default_rng(0).integers(*rows, size=_SAMPLED_VERTICES)
    return sum(map(reached, some)) * (rows[1] - rows[0]) // len(some)


@jit
def _measure(first: int, last: int, task: Task, most: np.ndarray, fewest: np.ndarray) -> None:
    """Bounds on the number of vertices that share a neighbour with each."""
    for u in range(first, last):
        for w in task.neighbours[task.offsets[u] : task.offsets[u + 1]]:
            others = task.degrees[w] - 1
            most[u] += others
            fewest[u] = max(fewest[u], others)
