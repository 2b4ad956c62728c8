"""The LFR benchmark graph, calibrated to a mean clustering coefficient.

Degrees follow a power law (exponent 2) up to 2k, and community sizes one (exponent 1) from s to 2s.
NetworKit's generator places vertices in communities and wires those, a block of communities at a time.
The edges between communities are paired at random over the whole graph, here: NetworKit's rewiring of
them is its slowest step and can loop for ever. Small trial graphs find the s that gives the coefficient.
"""

import math
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import chain, repeat
from typing import NamedTuple

import networkit
import numpy as np

from scancore.graph.build import from_arc_chunks
from scancore.graph.csr import Graph
from scancore.support.errors import InputError, ScancoreError
from scancore.support.jit import jit
from scancore.support.memory import require_memory
from scancore.support.parallel import run_pieces
from scancore.support.progress import progress

_MIXING = 0.2
_LEAST_MIXING = 0.02
_LEAST_DEGREE_SHARE = 0.5695  # of k; with it, a power law of exponent 2 up to 2k has the mean k
_SMALLEST_COMMUNITY = 1.2  # times the mean internal degree; below it the hubs find no room
_BLOCK_VERTICES = 3000
_BLOCK_COMMUNITIES = 8
_TRIALS = 8
_TOLERANCE = 0.015
SAMPLED_VERTICES = 50_000

_PIECE_VERTICES = 1000
_LARGEST_DEGREE = 2.5  # times k
_LARGEST_COMMUNITY = 5  # times k, which is also the smallest


class Shape(NamedTuple):
    k: int
    community_size: float  # s
    mixing: float  # the share of a vertex's edges that leave its community

    @property
    def block_vertices(self) -> int:
        return max(_BLOCK_VERTICES, round(_BLOCK_COMMUNITIES * self.community_size))


def generate(n: int, k: int, clustering: float, seed: int, threads: int) -> Graph:
    require_memory(10 * n * k + 64 * n, f"generating an LFR graph of {n:,} vertices")
    shape = _calibrate(n, k, clustering, seed)
    graph = _build(n, shape, seed, threads)
    achieved = mean_clustering(graph, threads)
    if abs(achieved / clustering - 1) > 0.1:
        message = f"LFR with n {n} and k {k} reached a clustering of {achieved:.3g}, not {clustering:g}"
        warnings.warn(message, stacklevel=2)
    notes = {
        "clustering": round(achieved, 4),
        "mixing": round(shape.mixing, 4),
        "smallest_community": round(shape.community_size),
    }
    return graph.but(notes=notes)


def _calibrate(n: int, k: int, target: float, seed: int) -> Shape:
    """The best shape of a bounded number of trials."""
    errors: dict[Shape, float] = {}
    shape = _adjusted(Shape(k, k, _MIXING), 0.4 / target, n)
    while shape not in errors and len(errors) < _TRIALS:
        size = n if n < 2 * shape.block_vertices else shape.block_vertices
        # Edges between communities close triangles by chance, and more of them in a smaller graph.
        by_chance = (1 - (1 - shape.mixing) ** 3) * k * (1 / size - 1 / n)
        ratio = (mean_clustering(_build(size, shape, seed, 1), 1) - by_chance) / target
        errors[shape] = abs(ratio - 1)
        if errors[shape] > _TOLERANCE:
            shape = _adjusted(shape, min(max(ratio, 0.25), 4), n)
    return min(errors, key=errors.__getitem__)


def _adjusted(shape: Shape, ratio: float, n: int) -> Shape:
    """A shape with 1 / ratio times the clustering, which goes as (1 - mixing)^3 / s.

    The mixing falls only once the communities cannot shrink.
    """
    size_at_usual_mixing = ratio * shape.community_size * ((1 - _MIXING) / (1 - shape.mixing)) ** 3
    smallest = _SMALLEST_COMMUNITY * (1 - _MIXING) * shape.k
    if size_at_usual_mixing >= smallest:
        return Shape(shape.k, min(size_at_usual_mixing, n), _MIXING)
    inside = min((1 - _MIXING) * math.sqrt(smallest / size_at_usual_mixing), 1 - _LEAST_MIXING)
    return Shape(shape.k, _SMALLEST_COMMUNITY * inside * shape.k, 1 - inside)


def _build(n: int, shape: Shape, seed: int, threads: int) -> Graph:
    random = np.random.default_rng(seed)
    quantiles = (random.permutation(n) + 0.5) / n
    wanted = shape.k / (0.5 + (1 / _LEAST_DEGREE_SHARE - 0.5) * quantiles)
    degrees = (wanted + random.random(n)).astype(np.int64)
    internal = np.maximum((degrees * (1 - shape.mixing) + random.random(n)).astype(np.int64), 1)

    cuts = np.linspace(0, n, max(n // shape.block_vertices, 1) + 1).astype(np.int64)
    blocks = np.split(internal, cuts[1:-1])
    seeds = [int(random.integers(2**63)) for _ in blocks]
    # Blocks hold consecutive vertices; the labels scatter them.
    labels = random.permutation(n).astype(np.uint32)
    arcs = []
    with (
        _workers(min(threads, len(blocks))) as map_over,
        progress("Wiring communities", len(blocks)) as advance,
    ):
        wired = map_over(_wire_communities, blocks, repeat(shape.community_size), seeds)
        for first, ends in zip(cuts, wired, strict=False):
            arcs.append(labels[first:].take(ends))
            advance(1)
    stubs = np.repeat(labels, degrees - internal)
    random.shuffle(stubs)
    arcs.append(stubs[: len(stubs) // 2 * 2].reshape(2, -1))
    return from_arc_chunks(lambda: map(tuple, arcs), np.arange(n), threads)


@contextmanager
def _workers(count: int) -> Iterator[Callable[..., Iterator[np.ndarray]]]:
    """Processes, since NetworKit has one seed and one thread count for the whole of a process."""
    if multiprocessing.current_process().daemon:  # a worker of the user's own pool may have no children
        threads = networkit.getMaxNumberOfThreads()
        _quieten_networkit()
        try:
            yield map
        finally:
            networkit.setNumberOfThreads(threads)
        return
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker)
    try:
        yield pool.map
    except BrokenProcessPool:
        raise ScancoreError(
            "a worker of the LFR generator was killed, as happens when memory runs out"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _quieten_networkit()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or the workers of a killed process would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _quieten_networkit() -> None:
    networkit.setNumberOfThreads(1)
    networkit.engineering.setLogLevel("ERROR")


def _wire_communities(internal_degrees: np.ndarray, community_size: float, seed: int) -> np.ndarray:
    """The (sources, targets) of the edges inside one block's communities."""
    vertices = len(internal_degrees)
    communities = max(round(vertices * math.log(2) / community_size), 1)
    while True:
        networkit.setSeed(seed, False)
        generator = networkit.generators.LFRGenerator(vertices)
        generator.setDegreeSequence(internal_degrees.tolist())
        generator.setCommunitySizeSequence(_community_sizes(vertices, communities))
        generator.setMu(0.0)
        try:
            edges = generator.generate().iterEdges()
        except RuntimeError:  # the hubs found no room; one community always has it
            if communities == 1:
                raise
            communities = communities * 9 // 10
        else:
            return np.fromiter(chain.from_iterable(edges), np.uint32).reshape(-1, 2).T.copy()


def _community_sizes(vertices: int, communities: int) -> list[int]:
    ends = np.concatenate([[0], np.exp2((np.arange(communities) + 0.5) / communities).cumsum()])
    return np.diff(np.round(ends * vertices / ends[-1])).astype(np.int64).tolist()


def mean_clustering(graph: Graph, threads: int) -> float:
    """Exact up to SAMPLED_VERTICES vertices; past that, over as many evenly spaced ones."""
    sample = np.linspace(0, graph.vertices - 1, min(graph.vertices, SAMPLED_VERTICES)).round()
    pieces = np.array_split(sample.astype(np.int64), -(-len(sample) // _PIECE_VERTICES))
    marks = np.zeros((threads, graph.vertices), np.uint8)
    sums = run_pieces(
        lambda worker, piece: _sum_coefficients(piece, graph.offsets, graph.neighbours, marks[worker]),
        pieces,
        threads,
    )
    return sum(sums) / len(sample)


@jit
def _sum_coefficients(
    vertices: np.ndarray, offsets: np.ndarray, neighbours: np.ndarray, marks: np.ndarray
) -> float:
    total = 0.0
    for u in vertices:
        row = neighbours[offsets[u] : offsets[u + 1]]
        for v in row:
            marks[v] = 1
        closed = 0
        for v in row:
            for slot in range(offsets[v], offsets[v + 1]):
                closed += marks[neighbours[slot]]
        for v in row:
            marks[v] = 0
        if closed:
            total += closed / (len(row) * (len(row) - 1))
    return total


def planted(n: int, k: int, mixing: float, seed: int) -> tuple[Graph, np.ndarray]:
    """`mixing` is the share of each vertex's edges that lead to a random vertex of the whole graph.

    As in `lfr`, NetworKit wires only the communities, since its rewiring between them can loop for ever.
    """
    _quieten_networkit()
    networkit.setSeed(seed, False)
    random = np.random.default_rng(seed)
    try:
        sequence = networkit.generators.PowerlawDegreeSequence(1, int(_LARGEST_DEGREE * k), -2).run()
        sequence.setMinimumFromAverageDegree(k)
        degrees = np.array(sequence.run().getDegreeSequence(n))
        inside = np.maximum((degrees * (1 - mixing) + random.random(n)).astype(np.int64), 1)
        generator = networkit.generators.LFRGenerator(n)
        generator.setDegreeSequence(inside.tolist())
        generator.generatePowerlawCommunitySizeSequence(k, _LARGEST_COMMUNITY * k, -1)
        generator.setMu(0.0)
        within = np.array(list(generator.generate().iterEdges()), np.int64).reshape(-1, 2)
    except RuntimeError as error:
        raise InputError(f"there is no LFR graph with n {n}, k {k} and mixing {mixing}: {error}") from None
    stubs = random.permutation(np.repeat(np.arange(n), degrees - inside))
    ends = np.concatenate([within, stubs[: len(stubs) // 2 * 2].reshape(-1, 2)])
    graph = from_arc_chunks(lambda: [tuple(ends.T)], np.arange(n))
    return graph, np.array(generator.getPartition().getVector())
