"""A pretend GPU. Queued work runs only when the host waits for it, so a missing wait gives wrong counts."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cache, partial
from random import Random
from typing import Any

import numpy as np

from scancore.cuda.device import Device, DeviceFullError, Mark
from scancore.cuda.emulator.threads import POISON, EmulatedCuda
from scancore.cuda.language import DeviceFunction, Kernel, bind

_PRIMITIVES = {
    "int32": lambda value: value if -(2**31) <= value < 2**31 else (value + 2**31) % 2**32 - 2**31,
    "uint32": lambda value: value & 0xFFFFFFFF,
    "uint64": lambda value: value & 0xFFFFFFFFFFFFFFFF,
    "pointer_to": lambda values, index: values[index:],
    "as_array": lambda pointer: pointer,
}


class EmulatedDevice(Device):
    emulated = True
    has_peer_links = True

    def __init__(self, memory: int = 1 << 30, seed: int | None = None) -> None:
        super().__init__(resident_blocks=2)
        self.memory, self.allocated = memory, 0
        self._cuda = EmulatedCuda(self.cancelled, None if seed is None else Random(seed))
        self._bound: Callable[[DeviceFunction | Kernel], Any] = cache(self._bind)
        self._queue: deque[Callable[[], None]] = deque()
        self._finished = 0

    def attach(self) -> None:
        """Any thread may use it."""

    def load(self, kernels: Iterable[Kernel], copies_at_once: int) -> None:
        for kernel in kernels:
            self._bound(kernel)

    def free_memory(self) -> int:
        return self.memory - self.allocated

    def allocate(self, length: int, dtype: type) -> np.ndarray:
        size = length * np.dtype(dtype).itemsize
        if self.allocated + size > self.memory:
            raise DeviceFullError
        self.allocated += size
        return np.frombuffer(bytearray(POISON * size), dtype)

    def release(self) -> None:
        self.allocated = 0

    def close(self) -> None:
        self.release()
        if not self.cancelled.is_set():
            self._cuda.close()

    def reaches(self, peers: Iterable[Device]) -> bool:
        return self.has_peer_links

    def launch(self, kernel: Kernel, blocks: int, *arguments: Any, shared_bytes: int = 0) -> None:
        if not 0 < blocks < 2**31:
            raise ValueError(f"{kernel.name} was launched with {blocks} blocks")
        self._queue.append(self.grid(kernel, blocks, arguments, shared_bytes))

    def grid(self, kernel: Kernel, blocks: int, arguments: Any, shared_bytes: int) -> Callable[[], None]:
        """A function that runs every block of a launch."""
        body = partial(self._bound(kernel), *map(_in_python, arguments))
        return partial(self._cuda.run, body, blocks, kernel.threads, shared_bytes)

    def fill(self, array: np.ndarray, value: int) -> None:
        self._queue.append(partial(array.fill, value))

    def mark(self) -> Mark:
        target = self._finished + len(self._queue)

        def reached() -> bool:
            while self._finished < target:
                self._queue.popleft()()
                self._finished += 1
            return True

        return reached

    def upload(self, array: np.ndarray, host: np.ndarray) -> None:
        np.copyto(array.view(host.dtype), host)

    def download(self, array: np.ndarray, host: np.ndarray) -> None:
        np.copyto(host, array.view(host.dtype))

    def copy_from_peer(self, array: np.ndarray, peer: Device, source: np.ndarray) -> None:
        np.copyto(array, source)

    def _bind(self, function: DeviceFunction | Kernel) -> Any:
        return bind(function.source, _PRIMITIVES | {"cuda": self._cuda}, self._bound)


def _in_python(argument: Any) -> Any:
    """Memory views yield plain integers, quickly, and check both the index and the value stored."""
    if isinstance(argument, tuple):
        return type(argument)(*map(_in_python, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument
