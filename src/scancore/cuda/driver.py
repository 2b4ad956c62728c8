"""A real GPU. numba compiles and launches the kernels; memory and events go straight to the CUDA driver.

numba frees its own arrays at a time of its choosing, where a retry needs the room at once, and it logs an
error whenever an event that is polled has not happened yet.
"""

import ctypes
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock
from typing import Any

import numpy as np
from cuda.bindings import driver

from scancore.cuda.compiler import compiled
from scancore.cuda.device import (
    COPY_BYTES,
    INSTALL_ADVICE,
    USUAL_SHARED_BYTES,
    Device,
    Mark,
    reporting_unusable,
    size_of,
    whole_cause,
)
from scancore.cuda.language import Kernel, map_arguments
from scancore.cuda.numba_cuda_internals import cuda, load_onto_device
from scancore.support.errors import OutOfMemoryError, ScancoreError, UnavailableError

_BLOCKS_PER_MULTIPROCESSOR = 16
# The driver rounds allocations up, and needs memory of its own to load and launch kernels.
_HEADROOM = 256 << 20

_setting_up = Lock()


class _Primary:
    """A GPU's primary context, and what else lasts as long as the process because it is slow to set up."""

    def __init__(self, number: int) -> None:
        self.device = _call(driver.cuDeviceGet, number)
        attribute = driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
        self.multiprocessors: int = _call(driver.cuDeviceGetAttribute, attribute, self.device)
        self.context = _call(driver.cuDevicePrimaryCtxRetain, self.device)
        _call(driver.cuCtxPushCurrent, self.context)
        # One for each direction. Many streams would share hardware queues, and wait behind kernels.
        self.uploads, self.downloads = (_call(driver.cuStreamCreate, 0) for _ in range(2))
        _call(driver.cuCtxPopCurrent)
        self.idle_staging: SimpleQueue[np.ndarray] = SimpleQueue()  # page-locked; copies pass through it


_primary = cache(_Primary)


class Gpu(Device):
    def __init__(self, number: int) -> None:
        with reporting_unusable():
            self._primary = _primary(number)
            if not cuda.is_available():
                raise UnavailableError(f"numba-cuda finds no CUDA compiler; {INSTALL_ADVICE}")
        super().__init__(_BLOCKS_PER_MULTIPROCESSOR * self._primary.multiprocessors)
        # No status is checked as these are freed: after a kernel's fault every call fails, and the first has
        # said why.
        self._owned = ExitStack()
        self._timed: list[tuple[str, Any, Any]] = []  # each kernel or fill, and the events on either side
        self._finished = 0  # of those, as far as the host knows

    def attach(self) -> None:
        # A pool's thread may start after a kernel's fault. Its first copy then fails, where someone listens.
        driver.cuCtxSetCurrent(self._primary.context)

    def load(self, kernels: Iterable[Kernel], copies_at_once: int) -> None:
        with _setting_up, reporting_unusable():
            self._queue = int(self._own(driver.cuStreamCreate, driver.cuStreamDestroy, 0))
            self._numbas_queue = cuda.external_stream(self._queue)
            for kernel in kernels:
                with reporting_unusable(f"the GPU cannot be used for {kernel.name}"):
                    self._load(kernel.given(self.params))
            for _ in range(copies_at_once - self._primary.idle_staging.qsize()):
                address = int(_call(driver.cuMemHostAlloc, COPY_BYTES, 0))
                buffer = np.ctypeslib.as_array((ctypes.c_uint8 * COPY_BYTES).from_address(address))
                self._primary.idle_staging.put(buffer)

    def _load(self, kernel: Kernel) -> None:
        handle = load_onto_device(compiled(kernel))
        if kernel.shared_bytes > USUAL_SHARED_BYTES:
            attribute = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            _call(driver.cuKernelSetAttribute, attribute, kernel.shared_bytes, handle, self._primary.device)

    def free_memory(self) -> int:
        return max(int(_call(driver.cuMemGetInfo)) - _HEADROOM, 0)

    def allocate(self, length: int, dtype: type) -> range:
        itemsize = np.dtype(dtype).itemsize
        address = int(self._own(driver.cuMemAlloc, driver.cuMemFree, max(length, 1) * itemsize))
        return range(address, address + length * itemsize, itemsize)

    def close(self) -> None:
        self._owned.close()

    def reaches(self, peers: Iterable[Any]) -> bool:
        own = self._primary
        for other in {peer._primary for peer in peers} - {own}:
            if not _call(driver.cuDeviceCanAccessPeer, own.device, other.device):
                return False
            # This fails past a GPU's limit on peers.
            (status,) = driver.cuCtxEnablePeerAccess(other.context, 0)
            if status.name not in ("CUDA_SUCCESS", "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED"):
                return False
        return True

    def enqueue(self, kernel: Kernel, blocks: int, arguments: tuple[Any, ...]) -> None:
        # Prepared ahead of the clock: an idle GPU would count the host's time as the kernel's.
        configured = compiled(kernel)[blocks, kernel.threads, self._numbas_queue, kernel.shared_bytes]
        addresses = map_arguments(lambda value: value.start if isinstance(value, range) else value, arguments)
        with self._on_the_clock(kernel.name):
            try:
                configured(*addresses)
            except Exception as error:  # numba and cuda.core each raise types of their own
                raise ScancoreError(f"{kernel.name} failed on the GPU: {whole_cause(error)}") from error

    def fill(self, array: range, value: int) -> None:
        if array:
            with self._on_the_clock("fill"):
                _call(driver.cuMemsetD32Async, array.start, value & 0xFFFFFFFF, len(array), self._queue)

    def kernel_seconds(self) -> dict[str, float]:
        seconds: dict[str, float] = defaultdict(float)
        for name, start, end in self._timed:
            seconds[name] += _call(driver.cuEventElapsedTime, start, end) / 1000
        return seconds

    def mark(self) -> Mark:
        event = self._event(int(driver.CUevent_flags.CU_EVENT_DISABLE_TIMING))
        _call(driver.cuEventRecord, event, self._queue)
        return partial(self._has_happened, event, len(self._timed))

    def upload(self, array: range, host: np.ndarray) -> None:
        size = host.nbytes
        with self._staging() as buffer:
            np.copyto(buffer[:size], host.view(np.uint8))
            _copy(self._primary.uploads, driver.cuMemcpyHtoDAsync, array.start, buffer.ctypes.data, size)

    def download(self, array: range, host: np.ndarray) -> None:
        size = host.nbytes
        with self._staging() as buffer:
            _copy(self._primary.downloads, driver.cuMemcpyDtoHAsync, buffer.ctypes.data, array.start, size)
            np.copyto(host.view(np.uint8), buffer[:size])

    def copy_from_peer(self, array: range, peer: Any, source: range) -> None:
        ends = (array.start, self._primary.context, source.start, peer._primary.context)
        _copy(self._primary.uploads, driver.cuMemcpyPeerAsync, *ends, size_of(source))

    def _own(self, create: Any, destroy: Any, argument: int) -> Any:
        """Make a stream, an event or an array that lasts until `close`."""
        handle = _call(create, argument)
        self._owned.callback(destroy, handle)
        return handle

    def _event(self, flags: int = 0) -> Any:
        return self._own(driver.cuEventCreate, driver.cuEventDestroy, flags)

    @contextmanager
    def _on_the_clock(self, name: str) -> Iterator[None]:
        start, end = self._event(), self._event()
        _call(driver.cuEventRecord, start, self._queue)
        yield
        _call(driver.cuEventRecord, end, self._queue)
        self._timed.append((name, start, end))

    def _has_happened(self, event: Any, queued_before: int) -> bool:
        (status,) = driver.cuEventQuery(event)
        if status == driver.CUresult.CUDA_ERROR_NOT_READY:
            return False
        # A fault shows only now, and the driver does not say whose it is.
        suspects = dict.fromkeys(name for name, *_ in self._timed[self._finished : queued_before])
        _check(status, " or ".join(suspects) or "a kernel")
        self._finished = max(self._finished, queued_before)
        return True

    @contextmanager
    def _staging(self) -> Iterator[np.ndarray]:
        staging = self._primary.idle_staging.get()
        try:
            yield staging
        finally:
            self._primary.idle_staging.put(staging)


def _call(function: Any, *arguments: Any) -> Any:
    """Call the driver, and return its first result."""
    status, *results = function(*arguments)
    _check(status, function.__name__)
    return results[0] if results else None


def _check(status: Any, action: str) -> None:
    if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
        raise OutOfMemoryError(f"the GPU is out of memory ({action})")
    if status != driver.CUresult.CUDA_SUCCESS:
        raise ScancoreError(f"{action} failed on the GPU: {status.name}")


def _copy(stream: Any, function: Any, *arguments: Any) -> None:
    _call(function, *arguments, stream)
    _call(driver.cuStreamSynchronize, stream)
