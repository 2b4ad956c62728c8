"""A real GPU. This is the only code that talks to the CUDA driver."""

import ctypes
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from scancore.cuda.compiler import compiled, cuda
from scancore.cuda.device import COPY_BYTES, Device, DeviceFullError, Mark
from scancore.cuda.language import Kernel

_BLOCKS_PER_MULTIPROCESSOR = 16
_OUT_OF_MEMORY = 2
# The driver rounds allocations up, and needs memory of its own to load and launch kernels.
_HEADROOM = 256 << 20

_driver = cuda.cudadrv.driver.driver
_CudaError = cuda.cudadrv.driver.CudaAPIError


@dataclass(frozen=True)
class Span:
    """An array in device memory."""

    address: int
    length: int
    itemsize: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, part: slice) -> "Span":
        start, end, _ = part.indices(self.length)
        return Span(self.address + start * self.itemsize, end - start, self.itemsize)


class _Staging(NamedTuple):
    """Page-locked memory that copies pass through, with a stream of its own."""

    buffer: np.ndarray
    stream: Any


# Page-locking is slow, so each GPU's buffers last as long as the process.
_staging_buffers: dict[int, SimpleQueue[_Staging]] = defaultdict(SimpleQueue)
_setting_up = Lock()


def names() -> list[str]:
    return [str(gpu.name) for gpu in cuda.gpus] if cuda.is_available() else []


class Gpu(Device):
    def __init__(self, number: int) -> None:
        self._gpu = cuda.gpus[number]
        super().__init__(_BLOCKS_PER_MULTIPROCESSOR * self._gpu.MULTIPROCESSOR_COUNT)
        self._context = self._gpu.get_primary_context()
        self._idle_staging = _staging_buffers[number]
        self._allocations: list[Any] = []
        self._stream: Any = None

    def attach(self) -> None:
        self._context.push()

    def load(self, kernels: Iterable[Kernel], copy_threads: int) -> None:
        with _setting_up:
            self._stream = self._context.create_stream()
            for kernel in kernels:
                compiled(kernel).bind()
            for _ in range(copy_threads - self._idle_staging.qsize()):
                address = int(_driver.cuMemHostAlloc(COPY_BYTES, 0))
                buffer = np.ctypeslib.as_array((ctypes.c_uint8 * COPY_BYTES).from_address(address))
                self._idle_staging.put(_Staging(buffer, self._context.create_stream()))

    def free_memory(self) -> int:
        return max(int(self._context.get_memory_info().free) - _HEADROOM, 0)

    def allocate(self, length: int, dtype: type) -> Span:
        # Not cuda.device_array: numba frees those at a time of its choosing, and a retry needs the room now.
        itemsize = np.dtype(dtype).itemsize
        try:
            self._allocations.append(_driver.cuMemAlloc(length * itemsize))
        except _CudaError as error:
            if error.code == _OUT_OF_MEMORY:
                raise DeviceFullError from error
            raise
        return Span(int(self._allocations[-1]), length, itemsize)

    def release(self) -> None:
        while self._allocations:
            _driver.cuMemFree(self._allocations.pop())

    def launch(self, kernel: Kernel, blocks: int, *arguments: Any, shared_bytes: int = 0) -> None:
        compiled(kernel)[blocks, kernel.threads, self._stream, shared_bytes](*map(_by_address, arguments))

    def fill(self, array: Span, value: int) -> None:
        if array.length:
            _driver.cuMemsetD32Async(array.address, value & 0xFFFFFFFF, array.length, self._stream.handle)

    def mark(self) -> Mark:
        event = self._context.create_event(timing=False)
        event.record(self._stream)
        return event.query

    def upload(self, array: Span, host: np.ndarray) -> None:
        with self._staging() as (buffer, stream):
            np.copyto(buffer[: host.nbytes], host.view(np.uint8))
            _driver.cuMemcpyHtoDAsync(array.address, buffer.ctypes.data, host.nbytes, stream.handle)
            stream.synchronize()

    def download(self, array: Span, host: np.ndarray) -> None:
        with self._staging() as (buffer, stream):
            _driver.cuMemcpyDtoHAsync(buffer.ctypes.data, array.address, host.nbytes, stream.handle)
            stream.synchronize()
            np.copyto(host.view(np.uint8), buffer[: host.nbytes])

    @contextmanager
    def _staging(self) -> Iterator[_Staging]:
        staging = self._idle_staging.get()
        try:
            yield staging
        finally:
            self._idle_staging.put(staging)


def _by_address(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return tuple(map(_by_address, argument))
    return argument.address if isinstance(argument, Span) else argument
