"""What the host code asks of a GPU. `driver` answers with a real one, and `emulator` without."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from threading import Event
from typing import Any

import numpy as np

from scancore.cuda.language import Kernel
from scancore.support.errors import UnavailableError

COPY_BYTES = 8 << 20  # the most that one upload or download moves
USUAL_SHARED_BYTES = 48 << 10  # a block gets more only if the driver is asked for it

DeviceArray = Any  # the range of its elements' addresses on a GPU, and numpy's in the emulator
Mark = Callable[[], bool]
INSTALL_ADVICE = "pip install '.[cuda12]' or '.[cuda13]' in a checkout"


class Device(ABC):
    """One GPU with one queue of work.

    `launch` and `fill` join the queue and return at once. Copies run beside the queue and block their
    thread: the caller orders the two with marks. Only copies may come from several threads.
    """

    emulated = False
    params: Mapping[str, Any] = {}  # the values of the kernels' `param` constants in this run

    def __init__(self, resident_blocks: int) -> None:
        self.resident_blocks = resident_blocks
        self.cancelled = Event()

    def attach(self) -> None:  # noqa: B027
        """Let the calling thread use this device."""

    def load(self, kernels: Iterable[Kernel], copies_at_once: int) -> None:  # noqa: B027
        """Do now what only the first run in a process pays for."""

    @abstractmethod
    def free_memory(self) -> int: ...

    @abstractmethod
    def allocate(self, length: int, dtype: type) -> DeviceArray:
        """Raises OutOfMemoryError where there is no room."""

    @abstractmethod
    def close(self) -> None:
        """Free everything of this run. Another can start with `load`."""

    @abstractmethod
    def reaches(self, peers: Iterable["Device"]) -> bool:
        """Whether it can copy from all of these without the host. If so, it is now ready to."""

    def launch(self, kernel: Kernel, blocks: int, *arguments: Any, shared_bytes: int = 0) -> None:
        self.enqueue(kernel.given(self.params, shared_bytes), blocks, arguments)

    @abstractmethod
    def enqueue(self, kernel: Kernel, blocks: int, arguments: tuple[Any, ...]) -> None:
        """Launch a kernel whose constants have their values."""

    @abstractmethod
    def fill(self, array: DeviceArray, value: int) -> None:
        """Set every element of an int32 array."""

    def kernel_seconds(self) -> dict[str, float]:
        """By the GPU's own clock, what each kernel of this run took. All of them must have finished."""
        return {}

    @abstractmethod
    def mark(self) -> Mark:
        """A function that tells whether the work queued before this call has finished."""

    @abstractmethod
    def upload(self, array: DeviceArray, host: np.ndarray) -> None: ...

    @abstractmethod
    def download(self, array: DeviceArray, host: np.ndarray) -> None: ...

    @abstractmethod
    def copy_from_peer(self, array: DeviceArray, peer: "Device", source: DeviceArray) -> None: ...


def size_of(array: DeviceArray) -> int:
    """In bytes."""
    return len(array) * array.step if isinstance(array, range) else array.nbytes


@contextmanager
def reporting_unusable(outcome: str = "the GPU cannot be used") -> Iterator[None]:
    """For importing CUDA's libraries, opening a GPU and compiling, which fail with many types of error."""
    try:
        yield
    except UnavailableError:
        raise
    except Exception as error:
        raise UnavailableError(f"{outcome}: {whole_cause(error)}") from error


def whole_cause(error: BaseException) -> str:
    """Its whole message, and those of the errors behind it. numba's first line only names a step."""
    message = str(error).strip() or type(error).__name__
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause is None or (earlier := whole_cause(cause)) in message:
        return message
    return f"{message}\nCaused by: {earlier}"
