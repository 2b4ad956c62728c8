"""A pretend GPU. Queued work runs only when the host waits for it, so a missing wait gives wrong counts."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from scancore.cuda.device import Device, Mark
from scancore.cuda.emulator.arrays import poisoned
from scancore.cuda.emulator.in_kernels import EmulatedCuda
from scancore.cuda.emulator.threads import check_launch
from scancore.cuda.language import Kernel


class EmulatedDevice(Device):
    emulated = True

    def __init__(self) -> None:
        super().__init__(resident_blocks=2)
        self._cuda = EmulatedCuda(self.cancelled)
        self._queue: deque[Callable[[], None]] = deque()
        self._finished = 0

    def free_memory(self) -> int:
        return 1 << 30

    def allocate(self, length: int, dtype: type) -> np.ndarray:
        return poisoned(length, dtype)

    def close(self) -> None:
        if not self.cancelled.is_set():
            self._cuda.close()

    def reaches(self, peers: Iterable[Device]) -> bool:
        return True

    def enqueue(self, kernel: Kernel, blocks: int, arguments: tuple[Any, ...]) -> None:
        grid, block = (blocks, 1, 1), (kernel.threads, 1, 1)
        check_launch(grid, block)  # now, so that the error names the launch
        self._queue.append(partial(self._cuda.run, kernel, arguments, grid, block, has_pointers=True))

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
