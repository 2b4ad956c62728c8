"""The `cuda` that emulated kernels see, and what the other names in their source mean."""

import operator
import sys
from collections.abc import Callable, Hashable, Iterable
from functools import cache, partial
from threading import Event
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba import types
from numba.extending import is_jitted

from scancore.cuda.device import USUAL_SHARED_BYTES
from scancore.cuda.emulator.arrays import ADDS_TO, SWAPS, Array, Partial, not_emulated, poisoned
from scancore.cuda.emulator.numbers import cast_to, digits
from scancore.cuda.emulator.threads import Accesses, KernelError, Sizes, Threads
from scancore.cuda.language import (
    ALL_LANES,
    WARP,
    Constants,
    DeviceFunction,
    Kernel,
    Param,
    Primitive,
    bind,
    map_arguments,
)

_INT32, _UINT32, _UINT64 = map(cast_to, ("int32", "uint32", "uint64"))
_PRIMITIVES = {
    "int32": _INT32,
    "uint32": _UINT32,
    "uint64": _UINT64,
    "pointer_to": lambda values, index: values[index:],
    "as_array": lambda pointer: pointer,
}
_UNDEFINED = _INT32(0x5A5A5A5A)  # what a shuffle gets from a lane that takes no part
_MOST_SHARED_BYTES = 227 << 10  # of an H100, for a kernel that has asked for more than is usual


def _atomic(operation: Callable[..., Any], action: str = SWAPS) -> Callable[..., Any]:
    def apply(values: Any, index: Any, *operands: Any) -> Any:
        if isinstance(values, Array):
            return values.update(index, lambda old: operation(old, *operands), action)
        old = values[index]
        values[index] = operation(old, *operands)
        return old

    return apply


_compare_and_swap = _atomic(lambda old, expected, new: new if old == expected else old)


class EmulatedCuda:
    """A user's kernel gets `Array`s. Ours get memory views, which are quicker and check less."""

    warpsize = WARP
    atomic = Partial(
        prefix="cuda.atomic.",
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
    libdevice = Partial(prefix="cuda.libdevice.", umul64hi=lambda a, b: (int(a) * int(b)) >> 64)
    local = Partial(
        prefix="cuda.local.", array=lambda shape, dtype, alignment=None: Array(poisoned(shape, dtype))
    )
    const = Partial(prefix="cuda.const.", array_like=lambda values: values)

    def __init__(self, cancelled: Event) -> None:
        self._threads = Threads(cancelled)
        self._bind = cache(lambda source, constants: bind(source, partial(self._meaning, constants)))
        self.blockIdx = self._threads.block
        self.blockDim, self.gridDim = SimpleNamespace(), SimpleNamespace()
        self.shared = Partial(prefix="cuda.shared.", array=self._shared_array)

    def __getattr__(self, name: str) -> Any:
        raise not_emulated(f"cuda.{name}")

    def run(
        self, kernel: Kernel, arguments: tuple[Any, ...], grid: Sizes, block: Sizes, has_pointers: bool
    ) -> None:
        """Only a kernel of `cuda.language` has pointers, and can ask for more shared memory than is usual."""
        self._is_shipped, self._has_pointers = kernel.is_shipped, has_pointers
        self._dynamic_bytes = kernel.shared_bytes
        self._require_shared_memory(static_bytes=0)
        vars(self.gridDim).update(zip("xyz", grid, strict=True))
        vars(self.blockDim).update(zip("xyz", block, strict=True))
        body = self._bind(kernel.source, kernel.constants)
        self._threads.run(
            partial(body, *map_arguments(self._in_python, arguments)), grid, block, self._begin_block
        )

    def close(self) -> None:
        self._threads.close()

    @property
    def threadIdx(self) -> Any:
        return self._threads.current()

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
            self._shared[place] = self._in_python(cells, self._threads.accesses)
        return self._shared[place]

    def _require_shared_memory(self, static_bytes: int) -> None:
        needed = static_bytes + self._dynamic_bytes
        may_ask = self._has_pointers and static_bytes <= USUAL_SHARED_BYTES
        most = _MOST_SHARED_BYTES if may_ask else USUAL_SHARED_BYTES
        if needed > most:
            raise KernelError(f"a block needs {needed:,} bytes of shared memory, and can have {most:,}")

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
            return cast_to(value.name)
        if isinstance(value, type) and value in np.sctypeDict.values():
            return cast_to(value)
        return self._in_python(value)

    def _in_python(self, value: Any, accesses: Accesses | None = None) -> Any:
        if isinstance(value, np.ndarray):
            return value.data if self._is_shipped else Array(value, self._has_pointers, accesses)
        return cast_to(value.dtype)(value) if isinstance(value, np.generic) else value


def _mask_of(votes: dict[int, Any]) -> int:
    return _INT32(sum(1 << lane for lane, vote in votes.items() if vote))
