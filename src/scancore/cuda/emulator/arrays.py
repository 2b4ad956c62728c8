"""Device memory as a user's kernel sees it. Indices are checked, and shared memory is watched for races."""

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from greenlet import getcurrent

from scancore.cuda.emulator.numbers import cast_to
from scancore.cuda.emulator.threads import Accesses, KernelError
from scancore.support.errors import UnavailableError

POISON = b"\x5a"  # what memory holds until it is written

READS, WRITES, ADDS_TO, SWAPS = "reads", "writes", "adds to", "atomically changes"
# Reading beside a swap, a minimum or a maximum is how a table is probed, and is no fault.
_CONFLICTS = {
    READS: (WRITES, ADDS_TO),
    WRITES: (READS, WRITES, ADDS_TO, SWAPS),
    ADDS_TO: (READS, WRITES),
    SWAPS: (WRITES,),
}


def not_emulated(name: str) -> UnavailableError:
    return UnavailableError(f"{name} cannot be emulated")


class Partial(SimpleNamespace):
    """A part of numba.cuda. What it lacks is refused by name, with this prefix."""

    prefix = ""

    def __getattr__(self, name: str) -> Any:
        raise not_emulated(self.prefix + name)


def poisoned(shape: Any, dtype: Any = np.float64) -> np.ndarray:
    """`dtype` is numpy's or numba's."""
    cells = np.empty(shape, getattr(dtype, "name", dtype))
    cells.reshape(-1).view(np.uint8).fill(POISON[0])
    return cells


class Array:
    """A negative index counts from the end, as in numba, unless the array stands for a bare pointer.

    Only shared memory has `accesses`.
    """

    def __init__(self, cells: np.ndarray, is_pointer: bool = False, accesses: Accesses | None = None) -> None:
        if cells.dtype.kind not in "biufc":
            raise not_emulated(f"an array of {cells.dtype}")
        self.cells, self._is_pointer, self._cast = cells, is_pointer, cast_to(cells.dtype)
        self._accesses, self._address = accesses, 0 if accesses is None else cells.ctypes.data
        self.shape, self.size, self.ndim, self.dtype = cells.shape, cells.size, cells.ndim, cells.dtype

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        found = self._at(index)
        if isinstance(found, np.ndarray):
            return Array(found, self._is_pointer, self._accesses)
        self._note(index, READS)
        return self._cast(found)

    def __setitem__(self, index: Any, value: Any) -> None:
        self.update(index, lambda _: value, WRITES)

    def update(self, index: Any, change: Callable[[Any], Any], action: str) -> Any:
        """Store change(old), and return the old value."""
        old = self._at(index)
        if isinstance(old, np.ndarray):
            new = change(None)
            self.cells[index] = new.cells if isinstance(new, Array) else self._cast(new)
            return None
        old = self._cast(old)
        self.cells[index] = new = self._cast(change(old))
        self._note(index, action, is_harmless=action == WRITES and new == old)
        return old

    def _at(self, index: Any) -> Any:
        if self._is_pointer and (start := getattr(index, "start", index)) < 0:
            raise IndexError(f"index {start} is out of bounds, before the start of the array")
        return self.cells[index]

    def _note(self, index: Any, action: str, is_harmless: bool = False) -> None:
        if self._accesses is None:
            return
        thread: Any = getcurrent()
        steps = zip(
            index if isinstance(index, tuple) else (index,), self.shape, self.cells.strides, strict=True
        )
        address = self._address + sum(step % length * stride for step, length, stride in steps)
        for earlier in () if is_harmless else _CONFLICTS[action]:
            for other, (meetings, line) in self._accesses.get((address, earlier), {}).items():
                have_met = other.warp is thread.warp and meetings < thread.warp.meetings
                if other is not thread and not have_met:
                    raise KernelError(
                        f"a barrier is missing: thread {thread.number} {action} shared memory that thread "
                        f"{other.number} {earlier} at {line}"
                    )
        if action == WRITES:  # it supersedes the earlier ones
            self._accesses.pop((address, WRITES), None)
        self._accesses.setdefault((address, action), {})[thread] = thread.warp.meetings, _kernel_line()


def _kernel_line() -> str:
    frame: Any = sys._getframe()
    while frame.f_globals.get("__name__", "").startswith("scancore.") and frame.f_back:
        frame = frame.f_back
    return f"line {frame.f_lineno} of {frame.f_code.co_name}"
