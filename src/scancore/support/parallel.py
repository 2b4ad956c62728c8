"""Threads over compiled routines. Work goes out in short pieces, which balances it and shows progress."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from itertools import pairwise
from numbers import Integral
from threading import Semaphore
from typing import TypeVar

import numpy as np

from scancore.support.errors import InputError
from scancore.support.progress import progress
from scancore.support.thread_pool import start_job

Rows = tuple[int, int]  # first and last, the latter excluded
Piece = TypeVar("Piece")
Result = TypeVar("Result")

_MOST_THREADS = 4096
_FEWEST_PIECES, _PIECES_PER_THREAD = 4, 24
_SMALLEST_PIECE, _ROOMY_PIECE = 1 << 12, 1 << 15
LARGEST_PIECE = 1 << 20
_FEWEST_VERTICES = 1 << 16
FEWEST_SHARED_EDGES = 1 << 16
_FEW_EDGES = 1 << 20
Item = TypeVar("Item")

_MOST_THREADS_AHEAD = 8  # one thread feeds them, and each holds an item in memory


def thread_count(threads: int | None = None) -> int:
    """The number asked for, or else every core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not isinstance(threads, Integral) or not 1 <= threads <= _MOST_THREADS:
        raise InputError(f"threads must be from 1 to {_MOST_THREADS}, as a whole number, not {threads!r}")
    return int(threads)


def run_pieces(
    work: Callable[[int, Piece], Result], pieces: Iterable[Piece], threads: int, label: str | None = None
) -> list[Result]:
    """Call work(worker, piece) for every piece; `worker` is below `threads` and selects scratch memory.

    A `label` marks work whose pieces may be long. The caller then only waits, since compiled code cannot be
    interrupted. Otherwise it is the first worker.
    """
    queue = list(enumerate(pieces))[::-1]
    if not queue or (label is None and min(threads, len(queue)) == 1):
        return [work(0, piece) for _, piece in reversed(queue)]
    results: dict[int, Result] = {}
    failures: list[BaseException] = []

    def drain(worker: int) -> None:
        while not failures:
            try:
                index, piece = queue.pop()
            except IndexError:
                return
            try:
                results[index] = work(worker, piece)
                advance(1)
            except BaseException as error:
                failures.append(error)

    with progress(label, len(queue)) as advance:
        try:
            workers = range(label is None, min(threads, len(queue)))
            jobs = [start_job(partial(drain, worker)) for worker in workers]
            if label is None:
                drain(0)
            for job in jobs:
                job.finish(if_started=label is None)
        finally:
            queue.clear()
    if failures:
        raise failures.pop(0)
    return [results[index] for index in range(len(results))]


def progress_label(label: str, edges: int) -> str | None:
    """The label for `run_pieces`, unless the graph is so small that no piece can take long."""
    return label if edges > _FEW_EDGES else None


def for_one_pass(threads: int, edges: int) -> int:
    """The threads for a step that only glances at each edge. On a small graph, waking them takes longer."""
    return threads if edges > FEWEST_SHARED_EDGES else 1


def row_ranges(offsets: np.ndarray, threads: int, rows: Rows | None = None) -> list[Rows]:
    """Cut `rows`, or all the rows of a CSR, into ranges of about equal numbers of entries."""
    first, last = rows or (0, len(offsets) - 1)
    start, end = int(offsets[first]), int(offsets[last])
    # A piece costs some Python, which threads take turns at.
    pieces = threads * min(max((end - start) // threads // _ROOMY_PIECE, _FEWEST_PIECES), _PIECES_PER_THREAD)
    least = _SMALLEST_PIECE if threads > 1 else 2 * FEWEST_SHARED_EDGES
    size = min(max(-(-(end - start) // pieces), least), LARGEST_PIECE)
    if end - start <= size:
        return [(first, last)] if first < last else []
    cuts = np.searchsorted(offsets, np.arange(start + size, end, size))
    return list(pairwise(sorted({first, *cuts.tolist(), last})))


def vertex_ranges(vertices: int, threads: int) -> list[Rows]:
    """For work that takes a moment for each vertex, whatever its degree."""
    size = max(-(-vertices // (4 * threads)), _FEWEST_VERTICES)
    return [(first, min(first + size, vertices)) for first in range(0, vertices, size)]


def over_vertices(
    routine: Callable[..., Result], vertices: int, threads: int, *arguments: object
) -> list[Result]:
    """Call routine(first, last, *arguments) on `vertex_ranges`."""
    return run_pieces(lambda _, piece: routine(*piece, *arguments), vertex_ranges(vertices, threads), threads)


def over_rows(
    routine: Callable[..., Result],
    offsets: np.ndarray,
    threads: int,
    *arguments: object,
    rows: Rows | None = None,
) -> list[Result]:
    """Call routine(first, last, *arguments) on ranges that cover `rows`, or every row."""
    pieces = row_ranges(offsets, threads, rows)
    return run_pieces(lambda _, piece: routine(*piece, *arguments), pieces, threads)


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like map, in order, with the next few results being made on other threads."""
    threads = min(threads, _MOST_THREADS_AHEAD)
    if threads == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    try:
        for future in _started(work, items, Semaphore(threads)):
            pending.append(future)
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait(pending)


def _started(
    work: Callable[[Item], Result], items: Iterable[Item], turns: Semaphore
) -> Iterator[Future[Result]]:
    """A fault of the stream waits its turn too, so that the first fault is the same for any threads."""

    def in_turn(item: Item) -> Result:
        with turns:
            return work(item)

    try:
        for item in items:
            yield in_background(partial(in_turn, item))
    except Exception as error:
        (failed := Future[Result]()).set_exception(error)
        yield failed


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Python's own pool takes no work once the main thread has ended."""

    def settle() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    future = Future[Result]()
    start_job(settle)
    return future
