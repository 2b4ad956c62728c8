"""Copies between host and device that run beside the kernels.

The host side of a copy is the slow one: a core moves a fraction of what the bus carries, and less into
fresh pages. So every copy is cut into chunks for a pool of threads. Each direction has its own pool,
so that a download need not wait behind the uploads that are queued.
"""

import mmap
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from time import perf_counter, sleep

import numpy as np

from scancore.cuda.device import COPY_BYTES, Device, DeviceArray, Mark

Transfer = list[Future[None]]

_SMALLEST_CHUNK = 1 << 20
_POLL_SECONDS = 5e-5
_COPY_POLL_SECONDS = 5e-4


class Transfers:
    def __init__(self, device: Device, threads: int) -> None:
        self.copied_bytes = self.peer_bytes = 0  # the latter is part of the former
        self.waited_s = 0.0  # on copies, while the GPU had nothing to do
        self._device, self._threads = device, threads
        self._to_device = ThreadPoolExecutor(threads, initializer=device.attach)
        self._to_host = ThreadPoolExecutor(threads, initializer=device.attach)
        self.copies_at_once = 2 * threads

    def upload(self, array: DeviceArray, host: np.ndarray) -> Transfer:
        self.copied_bytes += host.nbytes
        return self._in_chunks(
            self._to_device, host, lambda part: self._device.upload(array[part], host[part])
        )

    def download(self, array: DeviceArray, host: np.ndarray) -> Transfer:
        self.copied_bytes += host.nbytes
        return self._in_chunks(
            self._to_host, host, lambda part: self._device.download(array[part], host[part])
        )

    def copy_from_peer(self, array: DeviceArray, peer: Device, source: DeviceArray) -> Transfer:
        """The host takes no part, so this needs no chunks."""
        self._check_cancelled()
        self.copied_bytes += source.nbytes
        self.peer_bytes += source.nbytes
        copy = self._device.copy_from_peer
        return [self._to_device.submit(copy, array, peer, source)] if len(source) else []

    def fault_in(self, host: np.ndarray) -> Transfer:
        """Write to each page of a fresh array, so that a later download need not wait for the system."""
        page = mmap.PAGESIZE // host.itemsize
        return self._in_chunks(self._to_host, host, lambda part: host[part][::page].fill(0))

    def wait_for(self, transfer: Transfer) -> None:
        idle, idle_since = self._device.mark(), perf_counter()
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

    def close(self) -> None:
        self._to_device.shutdown(cancel_futures=True)
        self._to_host.shutdown(cancel_futures=True)

    def _check_cancelled(self) -> None:
        if self._device.cancelled.is_set():
            raise CancelledError

    def _in_chunks(
        self, pool: ThreadPoolExecutor, host: np.ndarray, copy: Callable[[slice], None]
    ) -> Transfer:
        self._check_cancelled()
        step = min(max(host.nbytes // self._threads, _SMALLEST_CHUNK), COPY_BYTES) // host.itemsize
        starts = range(0, len(host), step)
        return [pool.submit(copy, slice(start, min(start + step, len(host)))) for start in starts]
