"""Threads over compiled routines. Work goes out in short pieces, which balances it and shows progress."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from numbers import Integral
from typing import TypeVar

import numpy as np

from scancore.support.errors import InputError
from scancore.support.progress import progress

Rows = tuple[int, int]  # first and last, the latter excluded
Piece = TypeVar("Piece")
Result = TypeVar("Result")

_MOST_THREADS = 4096
_PIECES_PER_THREAD = 24
_SMALLEST_PIECE = 1 << 13
LARGEST_PIECE = 1 << 20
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
    """Call work(worker, piece) for every piece; `worker` is below `threads` and selects scratch memory."""
    queue = list(enumerate(pieces))[::-1]
    results: dict[int, Result] = {}
    failures: list[BaseException] = []

    def drain(worker: int, advance: Callable[[int], None]) -> None:
        while not failures:
            try:
                index, piece = queue.pop()
            except IndexError:
                return
            try:
                results[index] = work(worker, piece)
            except BaseException as error:
                failures.append(error)
            advance(1)

    with progress(label, len(queue)) as advance:
        # This thread only waits, since compiled code cannot be interrupted; daemons do not delay the exit.
        workers = [
            threading.Thread(target=drain, args=(worker, advance), daemon=True)
            for worker in range(min(threads, len(queue)))
        ]
        try:
            for thread in workers:
                thread.start()
            for thread in workers:
                thread.join()
        finally:
            queue.clear()
    if failures:
        raise failures.pop(0)
    return [results[index] for index in range(len(results))]


def row_ranges(offsets: np.ndarray, threads: int, rows: Rows | None = None) -> list[Rows]:
    """Cut `rows`, or all the rows of a CSR, into ranges of about equal numbers of entries."""
    first, last = rows or (0, len(offsets) - 1)
    start, end = int(offsets[first]), int(offsets[last])
    size = min(max((end - start) // (threads * _PIECES_PER_THREAD), _SMALLEST_PIECE), LARGEST_PIECE)
    cuts = np.searchsorted(offsets, np.arange(start + size, end, size))
    return list(pairwise(sorted({first, *cuts.tolist(), last})))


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
    with ThreadPoolExecutor(threads) as pool:
        for future in _submitted(pool, work, items):
            pending.append(future)
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _submitted(
    pool: ThreadPoolExecutor, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Future[Result]]:
    """A fault of the stream waits its turn too, so that the first fault is the same for any threads."""
    try:
        for item in items:
            yield pool.submit(work, item)
    except Exception as error:
        failed: Future[Result] = Future()
        failed.set_exception(error)
        yield failed
