"""The `cuda` that emulated kernels see, and what the other names in their source mean."""

import operator
import sys
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from random import Random
from threading import Event
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba import types
from numba.extending import is_jitted

from scancore.cuda.device import USUAL_SHARED_BYTES
from scancore.cuda.emulator.arrays import ADDS_TO, SWAPS, Accesses, Array, SharedArray, not_emulated, poisoned
from scancore.cuda.emulator.numbers import cast_to, digits
from scancore.cuda.emulator.threads import KernelError, Sizes, Threads
from scancore.cuda.language import ALL_LANES, WARP, Constants, DeviceFunction, Kernel, Param, Primitive, bind

_INT32, _UINT32, _UINT64 = (cast_to(np.dtype(name)) for name in ("int32", "uint32", "uint64"))
_PRIMITIVES = {
    "int32": _INT32,
    "uint32": _UINT32,
    "uint64": _UINT64,
    "pointer_to": lambda values, index: values[index:],
    "as_array": lambda pointer: pointer,
}
_UNDEFINED = _INT32(0x5A5A5A5A)  # what a shuffle gets from a lane that takes no part
_MOST_SHARED_BYTES = 227 << 10  # of an H100, for a kernel that has asked for more than is usual


class _Names:
    """A part of numba.cuda. What it lacks is refused by name."""

    def __init__(self, path: str, **names: Any) -> None:
        vars(self).update(names, _path=path)

    def __getattr__(self, name: str) -> Any:
        raise not_emulated(f"{self._path}.{name}")


def _atomic(operation: Callable[..., Any], action: str = SWAPS) -> Callable[..., Any]:
    def apply(values: Any, index: Any, *operands: Any) -> Any:
        if isinstance(values, Array):
            return values.update(index, lambda old: operation(old, *operands), action)
        old = values[index]
        values[index] = operation(old, *operands)
        return old

    return apply


_compare_and_swap = _atomic(lambda old, expected, new: new if old == expected else old)


class _ThreadIndex:
    def __init__(self, threads: Threads) -> None:
        self._current = threads.current

    x = property(lambda self: self._current().x)
    y = property(lambda self: self._current().y)
    z = property(lambda self: self._current().z)


class EmulatedCuda:
    """A user's kernel gets `Array`s. Ours get memory views, which are quicker and check less."""

    warpsize = WARP
    atomic = _Names(
        "cuda.atomic",
        add=_atomic(operator.add, ADDS_TO),
        sub=_atomic(operator.sub, ADDS_TO),
        inc=_atomic(lambda old, most: 0 if old >= most else old + 1, ADDS_TO),
        dec=_atomic(lambda old, most: most if old == 0 or old > most else old - 1, ADDS_TO),
        and_=_atomic(operator.and_),
        or_=_atomic(operator.or_),
        xor=_atomic(operator.xor),
        min=_atomic(min),
        max=_atomic(max),
        exch=_atomic(lambda _, new: new),
        cas=_compare_and_swap,
        compare_and_swap=lambda values, expected, new: _compare_and_swap(values, 0, expected, new),
    )
    libdevice = _Names("cuda.libdevice", umul64hi=lambda a, b: (int(a) * int(b)) >> 64)
    local = _Names("cuda.local", array=lambda shape, dtype, alignment=None: Array(poisoned(shape, dtype)))
    const = _Names("cuda.const", array_like=lambda values: values)

    def __init__(self, cancelled: Event, random: Random | None = None) -> None:
        self._threads = Threads(cancelled, random)
        self._accesses: Accesses = {}
        self._threads.on_barrier = self._accesses.clear
        self._bound: dict[Hashable, Any] = {}
        self.threadIdx, self.blockIdx = _ThreadIndex(self._threads), self._threads.block
        self.blockDim, self.gridDim = SimpleNamespace(), SimpleNamespace()
        self.shared = _Names("cuda.shared", array=self._shared_array)

    def __getattr__(self, name: str) -> Any:
        raise not_emulated(f"cuda.{name}")

    def run(
        self, kernel: Kernel, arguments: Iterable[Any], grid: Sizes, block: Sizes, has_pointers: bool
    ) -> None:
        """Only a kernel of `cuda.language` has pointers, and can ask for more shared memory than is usual."""
        self._is_shipped, self._has_pointers = kernel.is_shipped, has_pointers
        self._dynamic_bytes = kernel.shared_bytes
        self._require_shared_memory(static_bytes=0)
        vars(self.gridDim).update(zip("xyz", grid, strict=True))
        vars(self.blockDim).update(zip("xyz", block, strict=True))
        body = partial(self._bind(kernel.source, kernel.constants), *map(self._in_python, arguments))
        self._threads.run(body, grid, block, self._begin_block)

    def close(self) -> None:
        self._threads.close()

    @property
    def laneid(self) -> int:
        return self._threads.current().lane

    def lanemask_lt(self) -> int:
        return _UINT32((1 << self.laneid) - 1)

    def grid(self, axes: int) -> Any:
        block, size, thread = self.blockIdx, self.blockDim, self.threadIdx
        x = block.x * size.x + thread.x
        return x if axes == 1 else (x, block.y * size.y + thread.y, block.z * size.z + thread.z)[:axes]

    def gridsize(self, axes: int) -> Any:
        blocks, size = self.gridDim, self.blockDim
        x = blocks.x * size.x
        return x if axes == 1 else (x, blocks.y * size.y, blocks.z * size.z)[:axes]

    def syncthreads(self) -> None:
        self._barrier(False)

    def syncthreads_count(self, vote: Any) -> int:
        return sum(self._barrier(vote))

    def syncthreads_and(self, vote: Any) -> int:
        return int(all(self._barrier(vote)))

    def syncthreads_or(self, vote: Any) -> int:
        return int(any(self._barrier(vote)))

    def syncwarp(self, mask: int = ALL_LANES) -> None:
        self._threads.meet_warp("syncwarp", mask, None)

    def activemask(self) -> int:
        return _UINT32(_mask_of(self._threads.meet_warp(sys._getframe(1).f_lineno, 0, True)))

    def ballot_sync(self, mask: int, vote: Any) -> int:
        return _mask_of(self._threads.meet_warp("ballot", mask, vote))

    def all_sync(self, mask: int, vote: Any) -> bool:
        return not self.ballot_sync(mask, not vote)

    def any_sync(self, mask: int, vote: Any) -> bool:
        return bool(self.ballot_sync(mask, vote))

    def eq_sync(self, mask: int, vote: Any) -> bool:
        return self.match_all_sync(mask, bool(vote))[1]

    def match_any_sync(self, mask: int, value: Any) -> int:
        values = self._threads.meet_warp("match_any", mask, value)
        return _mask_of({lane: other == value for lane, other in values.items()})

    def match_all_sync(self, mask: int, value: Any) -> tuple[int, bool]:
        are_equal = len(set(self._threads.meet_warp("match_all", mask, value).values())) == 1
        return _INT32(mask if are_equal else 0), are_equal

    def shfl_sync(self, mask: int, value: Any, lane: int) -> Any:
        return self._shuffle("shfl", mask, value, lane % WARP)

    def shfl_xor_sync(self, mask: int, value: Any, lane_bits: int) -> Any:
        return self._shuffle("shfl_xor", mask, value, self.laneid ^ lane_bits)

    def shfl_up_sync(self, mask: int, value: Any, distance: int) -> Any:
        return self._shuffle("shfl_up", mask, value, self.laneid - distance)

    def shfl_down_sync(self, mask: int, value: Any, distance: int) -> Any:
        return self._shuffle("shfl_down", mask, value, self.laneid + distance)

    # Every write is seen at once, and no thread can wait for time to pass.
    threadfence = threadfence_block = threadfence_system = nanosleep = staticmethod(lambda *_: None)
    popc = staticmethod(lambda word: int(word).bit_count() if word >= 0 else digits(word).count("1"))
    clz = staticmethod(lambda word: len(digits(word).partition("1")[0]))
    ffs = staticmethod(lambda word: digits(word)[::-1].find("1") + 1)
    brev = staticmethod(lambda word: type(word)(digits(word)[::-1], 2))
    selp = staticmethod(lambda is_first, first, second: first if is_first else second)

    def _barrier(self, vote: Any) -> Iterable[bool]:
        caller = sys._getframe(2)
        return self._threads.meet_block((caller.f_code, caller.f_lineno), bool(vote)).values()

    def _shuffle(self, operation: str, mask: int, value: Any, source: int) -> Any:
        values = self._threads.meet_warp(operation, mask, value)
        return values.get(source, _UNDEFINED) if 0 <= source < WARP else value

    def _begin_block(self) -> None:
        self._shared: dict[Hashable, Any] = {}
        self._static_bytes = 0
        self._dynamic = poisoned(self._dynamic_bytes, np.uint8)
        self._accesses.clear()
        self._threads.told_apart = not self._is_shipped

    def _shared_array(self, shape: Any, dtype: Any, alignment: int | None = None) -> Any:
        """Each call in the source has an array of its own. Those without a size all start at one address."""
        caller = sys._getframe(1)
        place = caller.f_code, caller.f_lasti
        if place not in self._shared:
            cells = poisoned(shape, dtype)
            self._static_bytes += cells.nbytes
            self._require_shared_memory(self._static_bytes)
            if shape == 0:
                cells = np.frombuffer(self._dynamic, cells.dtype, self._dynamic_bytes // cells.itemsize)
            is_watched = not self._is_shipped
            self._shared[place] = (
                SharedArray(cells, self._has_pointers, self._accesses) if is_watched else cells.data
            )
        return self._shared[place]

    def _require_shared_memory(self, static_bytes: int) -> None:
        needed = static_bytes + self._dynamic_bytes
        may_ask = self._has_pointers and static_bytes <= USUAL_SHARED_BYTES
        most = _MOST_SHARED_BYTES if may_ask else USUAL_SHARED_BYTES
        if needed > most:
            raise KernelError(f"a block needs {needed:,} bytes of shared memory, and can have {most:,}")

    def _bind(self, source: Any, constants: Constants) -> Any:
        key = source, constants
        if key not in self._bound:
            self._bound[key] = bind(source, partial(self._meaning, constants))
        return self._bound[key]

    def _meaning(self, constants: Constants, value: Any) -> Any:
        if isinstance(value, Primitive):
            return self if value.name == "cuda" else _PRIMITIVES.get(value.name) or getattr(self, value.name)
        if isinstance(value, Param):
            return dict(constants)[value]
        if isinstance(value, DeviceFunction):
            return self._bind(value.source, constants)
        if is_jitted(value):
            return self._bind(value.py_func, constants)
        if isinstance(value, types.Number | types.Boolean):
            return cast_to(np.dtype(value.name))
        if isinstance(value, type) and value in np.sctypeDict.values():
            return cast_to(np.dtype(value))
        return self._in_python(value) if isinstance(value, np.ndarray | np.generic) else value

    def _in_python(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(map(self._in_python, value))
        if isinstance(value, np.ndarray):
            return value.data if self._is_shipped else Array(value, self._has_pointers)
        return cast_to(value.dtype)(value) if isinstance(value, np.generic) else value


def _mask_of(votes: dict[int, Any]) -> int:
    return _INT32(sum(1 << lane for lane, vote in votes.items() if vote))
