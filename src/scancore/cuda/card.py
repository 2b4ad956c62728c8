"""One GPU of a run: its arrays, and the copies that run beside its kernels.

The host side of a copy is the slow one: a core moves a fraction of what the bus carries, and less into
fresh pages. So every copy is cut into chunks for a pool of threads. Each direction has its own pool,
so that a download need not wait behind the uploads that are queued.
"""

import mmap
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from time import perf_counter, sleep

import numpy as np

from scancore.cuda.device import COPY_BYTES, Device, DeviceArray, Mark, size_of

Transfer = list[Future[None]]

_SMALLEST_CHUNK = 1 << 20
_POLL_SECONDS = 5e-5
_COPY_POLL_SECONDS = 5e-4


class Card:
    arrays: dict[str, DeviceArray]

    def __init__(self, number: int, device: Device, threads: int) -> None:
        self.number, self.device, self.threads = number, device, threads
        self.copied_bytes = self.peer_bytes = 0  # the latter is part of the former
        self.waited_s = 0.0  # on copies, while the GPU had nothing to do
        self._to_device = ThreadPoolExecutor(threads, initializer=device.attach)
        self._to_host = ThreadPoolExecutor(threads, initializer=device.attach)

    def upload(self, array: DeviceArray, host: np.ndarray) -> Transfer:
        self.copied_bytes += host.nbytes
        return self._in_chunks(self._to_device, self.device.upload, array, host)

    def download(self, array: DeviceArray, host: np.ndarray) -> Transfer:
        self.copied_bytes += host.nbytes
        return self._in_chunks(self._to_host, self.device.download, array, host)

    def copy_from_peer(self, array: DeviceArray, peer: Device, source: DeviceArray) -> Transfer:
        """The host takes no part, so this needs no chunks."""
        self._check_cancelled()
        self.copied_bytes += size_of(source)
        self.peer_bytes += size_of(source)
        copy = self.device.copy_from_peer
        return [self._to_device.submit(copy, array, peer, source)] if len(source) else []

    def fault_in(self, host: np.ndarray) -> Transfer:
        """Write to each page of a fresh array, so that a later download need not wait for the system."""
        page = mmap.PAGESIZE // host.itemsize
        return self._in_chunks(self._to_host, lambda part: part[::page].fill(0), host)

    def wait_for(self, transfer: Transfer) -> None:
        idle, idle_since = self.device.mark(), perf_counter()
        # One at a time: a wait for a thousand chunks would hold the GIL that their threads need.
        for chunk in transfer:
            while not chunk.done():
                self._check_cancelled()
                wait([chunk], _COPY_POLL_SECONDS)
                if not idle():
                    idle_since = perf_counter()
            chunk.result()
        self.waited_s += perf_counter() - idle_since

    def wait_until(self, reached: Mark) -> None:
        """Wait for kernels. Polling, unlike the driver's own wait, can be given up on Ctrl-C."""
        while not reached():
            self._check_cancelled()
            sleep(_POLL_SECONDS)

    def finish_kernels(self) -> None:
        self.wait_until(self.device.mark())

    def end_threads(self) -> None:
        self._to_device.shutdown(cancel_futures=True)
        self._to_host.shutdown(cancel_futures=True)

    def _check_cancelled(self) -> None:
        if self.device.cancelled.is_set():
            raise CancelledError

    def _in_chunks(
        self, pool: ThreadPoolExecutor, work: Callable[..., None], *arrays: DeviceArray
    ) -> Transfer:
        """Call `work` on matching parts of arrays of one length. The last is the host's."""
        self._check_cancelled()
        host = arrays[-1]
        step = min(max(host.nbytes // self.threads, _SMALLEST_CHUNK), COPY_BYTES) // host.itemsize
        starts = range(0, len(host), step)
        return [pool.submit(work, *(array[start : start + step] for array in arrays)) for start in starts]
