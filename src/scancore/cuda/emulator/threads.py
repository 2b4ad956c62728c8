"""A launch's threads. Blocks run in turn, and each thread is a greenlet that runs until it must wait."""

from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from itertools import product
from math import prod
from threading import Event
from types import SimpleNamespace
from typing import Any, NamedTuple

from greenlet import getcurrent, greenlet

from scancore.cuda.language import WARP
from scancore.support.errors import ScancoreError

Sizes = tuple[int, ...]  # x, y and z
Accesses = dict[tuple[int, str], dict[Any, tuple[int, str]]]  # by address and action, then by thread

_MOST_THREADS = 1024
_LARGEST_BLOCK = (1024, 1024, 64)
_LARGEST_GRID = (2**31 - 1, 65535, 65535)


class KernelError(ScancoreError):
    """A kernel did something that a GPU refuses, or whose outcome there is undefined."""


def check_launch(grid: Sizes, block: Sizes) -> None:
    limits = zip(grid + block, _LARGEST_GRID + _LARGEST_BLOCK, strict=True)
    if prod(block) > _MOST_THREADS or not all(0 < size <= most for size, most in limits):
        raise KernelError(f"no GPU can launch {prod(grid):,} blocks of {prod(block):,} threads")


class _Warp:
    meetings = 0  # how often any of its lanes have met


class _Meeting(NamedTuple):
    """The threads that have reached a barrier or a warp operation, and what each brought."""

    warp: _Warp | None  # a barrier has none
    mask: int
    waiting: list[Any]
    values: dict[int, Any]


class Threads:
    def __init__(self, cancelled: Event) -> None:
        self.block = SimpleNamespace(x=0, y=0, z=0)  # the one that is running
        # Until a thread asks which it is, or meets another, it does only what the rest would.
        self.told_apart = False
        self.accesses: Accesses = {}  # of shared memory, since the last barrier
        self._cancelled = cancelled
        self._threads: list[Any] = []
        self._ready: list[Any] = []
        self._meetings: dict[Hashable, _Meeting] = {}

    def run(
        self, body: Callable[[], None], grid: Sizes, block: Sizes, begin_block: Callable[[], None]
    ) -> None:
        self._body, self._scheduler, self._size = body, getcurrent(), prod(block)
        while len(self._threads) < self._size:
            # Each starts from here. One that another thread started would inherit its depth of calls.
            self._threads.append(greenlet(self._live))
            self._threads[-1].switch()
        warps = [_Warp() for _ in range(0, self._size, WARP)]
        for number, (z, y, x) in enumerate(product(*map(range, block[::-1]))):
            vars(self._threads[number]).update(
                x=x, y=y, z=z, number=number, lane=number % WARP, warp=warps[number // WARP]
            )
        for self.block.z, self.block.y, self.block.x in product(*map(range, grid[::-1])):
            self.accesses.clear()
            begin_block()
            self._wake(self._threads[: self._size])
            while self._ready:
                self._ready.pop().switch()
                self._go_on_without_the_ended()

    def close(self) -> None:
        """End the threads, which would otherwise keep this object alive."""
        self._ready.clear()
        while self._threads:
            self._threads.pop().throw()

    def current(self) -> Any:
        self.told_apart = True
        return getcurrent()

    def meet_block(self, place: Hashable, value: Any) -> dict[int, Any]:
        """Wait at one barrier for the whole block, and return each thread's value."""
        thread: Any = getcurrent()
        return self._meet(place, None, 0, thread.number, value, self._size)

    def meet_warp(self, operation: Hashable, mask: int, value: Any) -> dict[int, Any]:
        """Wait for the lanes of `mask`, and return their values. Without a mask, take the lanes that come."""
        thread: Any = getcurrent()
        mask &= 0xFFFFFFFF
        if mask and not (mask >> thread.lane) & 1:
            raise KernelError(f"lane {thread.lane} is not in its own mask, {mask:#x}")
        return self._meet(
            (thread.warp, operation, mask), thread.warp, mask, thread.lane, value, mask.bit_count()
        )

    def _meet(
        self, key: Hashable, warp: _Warp | None, mask: int, seat: int, value: Any, size: int
    ) -> dict[int, Any]:
        meeting = self._meetings.get(key)
        if meeting is None:
            meeting = self._meetings[key] = _Meeting(warp, mask, [], {})
            self.told_apart = True
        meeting.values[seat] = value
        meeting.waiting.append(getcurrent())
        if len(meeting.waiting) == size:
            self._release(key)
        (self._ready.pop() if self._ready else self._scheduler).switch()
        return meeting.values

    def _release(self, key: Hashable) -> None:
        meeting = self._meetings.pop(key)
        if meeting.warp:
            meeting.warp.meetings += 1
        else:
            self.accesses.clear()
        self._wake(meeting.waiting)

    def _go_on_without_the_ended(self) -> None:
        """No thread can run. CUDA lets a warp operation do without the lanes that have returned."""
        waiting = [thread for meeting in self._meetings.values() for thread in meeting.waiting]
        for key, meeting in list(self._meetings.items()):
            elsewhere = {
                thread.lane for thread in waiting if thread.warp is meeting.warp
            } - meeting.values.keys()
            if meeting.warp and not any((meeting.mask >> lane) & 1 for lane in elsewhere):
                self._release(key)
        if waiting and not self._ready:
            stuck = min(self._meetings.values(), key=lambda meeting: bool(meeting.warp)).waiting
            message = f"{len(stuck)} threads of block {self.block.x} wait here for others that never come"
            stuck[0].throw(KernelError(message))

    def _wake(self, threads: list[Any]) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self._ready += threads

    def _live(self) -> None:
        self._scheduler.switch()
        while True:
            self._body()
            if not self.told_apart:
                self._ready.clear()
            (self._ready.pop() if self._ready else self._scheduler).switch()
