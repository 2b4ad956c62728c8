"""Threads that wait a moment for more work, since starting one costs as much as counting a small graph.

Python's own pool takes longer to hand a job over, delays the exit after Ctrl-C, and hangs after a fork.
A job takes an idle thread or a new one, so calls may be concurrent or nested.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock, Thread

_IDLE_SECONDS = 0.5


class Job:
    def __init__(self, work: Callable[[], None]) -> None:
        self._waiting, self._done = [work], Lock()
        self._done.acquire()

    def run(self, worker: "_Worker") -> None:
        """The work must catch its own errors."""
        with suppress(IndexError):
            self._waiting.pop()()
        _idle.append(worker)  # first, so that the caller's next job finds it
        self._done.release()

    def finish(self, if_started: bool) -> None:
        """Wait for it. With `if_started`, a job that no thread has taken up yet is dropped."""
        with suppress(IndexError):
            if if_started:
                self._waiting.pop()
                return
        self._done.acquire()


class _Worker(Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.jobs: SimpleQueue[Job | None] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while True:
            try:
                job = self.jobs.get(timeout=_IDLE_SECONDS)
            except Empty:
                with suppress(ValueError):  # it has just been given a job
                    return _idle.remove(self)
                continue
            if job is None:
                return None
            job.run(self)


_idle: list[_Worker] = []


def start_job(work: Callable[[], None]) -> Job:
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    worker.jobs.put(job := Job(work))
    return job


def _end_the_idle() -> None:
    """A child would lack them, and Python warns of a fork among threads."""
    with suppress(IndexError):
        while worker := _idle.pop():
            worker.jobs.put(None)
            worker.join()


os.register_at_fork(before=_end_the_idle, after_in_child=_idle.clear)
