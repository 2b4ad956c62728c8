"""The `cuda` that emulated kernels see. Each thread of a block is a greenlet that runs until it must wait."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from random import Random
from threading import Event
from types import SimpleNamespace
from typing import Any

from greenlet import getcurrent, greenlet

from scancore.cuda.language import ALL_LANES, WARP

POISON = b"\x5a"  # what memory holds until it is written


class KernelError(Exception):
    """A kernel did something whose outcome on a GPU is undefined."""


class _Atomics:
    @staticmethod
    def add(values: memoryview, index: int, amount: int) -> int:
        old = values[index]
        values[index] = old + amount
        return old

    @staticmethod
    def or_(values: memoryview, index: int, bits: int) -> int:
        old = values[index]
        values[index] = old | bits
        return old

    @staticmethod
    def max(values: memoryview, index: int, value: int) -> int:
        old = values[index]
        values[index] = max(old, value)
        return old

    @staticmethod
    def cas(values: memoryview, index: int, expected: int, value: int) -> int:
        old = values[index]
        if old == expected:
            values[index] = value
        return old


class _Meeting:
    """The threads that have reached a barrier or a warp operation, and what each brought."""

    __slots__ = ("operation", "size", "values", "waiting")

    def __init__(self, size: int) -> None:
        self.size, self.operation = size, ""
        self.waiting: list[Any] = []
        self.values = [0] * WARP


class EmulatedCuda:
    """Blocks run one after another. Warp operations take all 32 lanes, and a kernel has one shared array.

    With `random`, waiting threads resume in a random order, which is slower and finds more races.
    """

    atomic = _Atomics
    libdevice = SimpleNamespace(umul64hi=lambda a, b: a * b >> 64)

    def __init__(self, cancelled: Event, random: Random | None = None) -> None:
        self.blockIdx, self.blockDim, self.gridDim = (SimpleNamespace(x=0) for _ in range(3))
        self.shared = SimpleNamespace(array=self._shared_array)
        self._cancelled, self._random = cancelled, random
        self._threads: list[Any] = []
        self._ready: list[Any] = []
        self._told_apart = False

    def run(self, body: Callable[[], None], blocks: int, threads: int, shared_bytes: int = 0) -> None:
        self._body, self._scheduler, self._dynamic_bytes = body, getcurrent(), shared_bytes
        self.gridDim.x, self.blockDim.x = blocks, threads
        self._threads += map(self._new_thread, range(len(self._threads), threads))
        self._barrier, warps = _Meeting(threads), [_Meeting(WARP) for _ in range(threads // WARP)]
        order = self._threads[:threads]
        for thread in order:
            thread.warp = warps[thread.x // WARP]
        for self.blockIdx.x in range(blocks):
            self._run_block(order)
            if any(meeting.waiting for meeting in (self._barrier, *warps)):
                raise KernelError(f"some threads of block {self.blockIdx.x} wait for others that never come")

    def close(self) -> None:
        """End the threads, which would otherwise keep this object alive."""
        self._ready.clear()
        while self._threads:
            self._threads.pop().throw()

    @property
    def threadIdx(self) -> Any:
        self._told_apart = True
        return getcurrent()

    @property
    def laneid(self) -> int:
        self._told_apart = True
        return getcurrent().lane  # type: ignore[attr-defined]

    @staticmethod
    def popc(word: int) -> int:
        return (word & 0xFFFFFFFF).bit_count()

    def syncthreads(self) -> None:
        self._meet("syncthreads", self._barrier, getcurrent(), 0)

    def syncwarp(self, mask: int = ALL_LANES) -> None:
        thread: Any = getcurrent()
        self._meet("syncwarp", thread.warp, thread, 0)

    def ballot_sync(self, mask: int, vote: bool) -> int:
        thread: Any = getcurrent()
        votes = sum(self._meet("ballot", thread.warp, thread, vote << thread.lane))
        return votes - (votes >> 31 << 32)

    def shfl_sync(self, mask: int, value: int, lane: int) -> int:
        thread: Any = getcurrent()
        return self._meet("shfl", thread.warp, thread, value)[lane]

    def shfl_xor_sync(self, mask: int, value: int, lane_bits: int) -> int:
        thread: Any = getcurrent()
        return self._meet("shfl_xor", thread.warp, thread, value)[thread.lane ^ lane_bits]

    def shfl_up_sync(self, mask: int, value: int, distance: int) -> int:
        thread: Any = getcurrent()
        values, source = self._meet("shfl_up", thread.warp, thread, value), thread.lane - distance
        return values[source] if source >= 0 else value

    def _run_block(self, threads: list[Any]) -> None:
        self._check_cancelled()
        self._shared: memoryview | None = None
        self._told_apart = False
        self._ready[:] = threads
        if self._random:
            self._random.shuffle(self._ready)
        self._ready.pop().switch()

    def _new_thread(self, number: int) -> Any:
        thread: Any = greenlet(self._live)
        thread.x, thread.lane = number, number % WARP
        return thread

    def _live(self) -> None:
        ready = self._ready
        while True:
            self._body()
            # A thread that never asked which it is, nor met another, has done what the rest would.
            (ready.pop() if ready and self._told_apart else self._scheduler).switch()

    def _meet(self, operation: str, meeting: _Meeting, thread: Any, value: int) -> list[int]:
        """Wait for the whole warp or block, and return every lane's value."""
        values, waiting, ready = meeting.values, meeting.waiting, self._ready
        values[thread.lane] = value
        if not waiting:
            meeting.operation, self._told_apart = operation, True
        elif meeting.operation != operation:
            raise KernelError(f"lanes of one warp are in {meeting.operation} and {operation} at once")
        waiting.append(thread)
        if len(waiting) == meeting.size:
            self._check_cancelled()
            ready += waiting
            meeting.waiting, meeting.values = [], [0] * WARP
            if self._random:
                self._random.shuffle(ready)
        (ready.pop() if ready else self._scheduler).switch()
        return values

    def _check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError

    def _shared_array(self, words: int, dtype: object) -> memoryview:
        if self._shared is None:
            self._shared = memoryview(bytearray(POISON * (4 * words or self._dynamic_bytes))).cast("i")
        return self._shared
