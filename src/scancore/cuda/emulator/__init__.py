"""A pretend GPU. Queued work runs only when the host waits for it, so a missing wait gives wrong counts."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from scancore.cuda.device import Device, DeviceFullError, Mark
from scancore.cuda.emulator.arrays import poisoned
from scancore.cuda.emulator.in_kernels import EmulatedCuda
from scancore.cuda.language import Kernel


class EmulatedDevice(Device):
    emulated = True
    has_peer_links = True

    def __init__(self, memory: int = 1 << 30, seed: int | None = None) -> None:
        super().__init__(resident_blocks=2)
        self.memory, self.allocated = memory, 0
        self._cuda = EmulatedCuda(self.cancelled, None if seed is None else Random(seed))
        self._queue: deque[Callable[[], None]] = deque()
        self._finished = 0

    def attach(self) -> None:
        """Any thread may use it."""

    def load(self, kernels: Iterable[Kernel], copies_at_once: int) -> None:
        """Nothing is compiled."""

    def free_memory(self) -> int:
        return self.memory - self.allocated

    def allocate(self, length: int, dtype: type) -> np.ndarray:
        size = length * np.dtype(dtype).itemsize
        if self.allocated + size > self.memory:
            raise DeviceFullError
        self.allocated += size
        return poisoned(length, dtype)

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
        kernel = kernel.given(self.params)
        self._queue.append(self.grid(kernel, blocks, arguments, shared_bytes or kernel.shared_bytes))

    def grid(self, kernel: Kernel, blocks: int, arguments: Any, shared_bytes: int) -> Callable[[], None]:
        """A function that runs every block of a launch."""
        kernel = replace(kernel, shared_bytes=shared_bytes)
        return partial(
            self._cuda.run, kernel, arguments, (blocks, 1, 1), (kernel.threads, 1, 1), has_pointers=True
        )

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
