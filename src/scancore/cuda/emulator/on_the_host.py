"""What stands in for the module `numba.cuda` while a user's code runs. Launches and copies finish at once."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from threading import Event, local
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np

from scancore.cuda.device import USUAL_SHARED_BYTES
from scancore.cuda.emulator.arrays import Partial, not_emulated, poisoned
from scancore.cuda.emulator.in_kernels import EmulatedCuda
from scancore.cuda.emulator.threads import KernelError, check_launch
from scancore.cuda.language import WARP, DeviceFunction, Kernel, Primitive, map_arguments
from scancore.support.errors import is_users_file

_FORALL_THREADS = 128


def _do_nothing(*_: Any, **__: Any) -> None:
    pass


class _MemoryInfo(NamedTuple):
    free: int = 1 << 30
    total: int = 1 << 30


class _Part(Partial):
    """A stream, an event or a context."""

    def synchronize(self) -> None:
        """Nothing is ever pending."""


class _Card(_Part):
    name = "Emulated GPU"
    compute_capability = (9, 0)
    MULTIPROCESSOR_COUNT = 2
    WARP_SIZE = WARP
    MAX_THREADS_PER_BLOCK = 1024
    MAX_THREADS_PER_MULTIPROCESSOR = 2048
    MAX_SHARED_MEMORY_PER_BLOCK = USUAL_SHARED_BYTES

    def __enter__(self) -> None:
        self.chosen.cards.append(self)

    def __exit__(self, *_: object) -> None:
        self.chosen.cards.pop()


class _Chosen(local):
    """As in CUDA, each thread of the host has its own current card."""

    def __init__(self) -> None:
        self.cards: list[_Card] = []


@dataclass(eq=False)
class _DeviceArray:
    cells: np.ndarray
    card: int

    def __getattr__(self, name: str) -> Any:
        if name in ("reshape", "ravel", "view"):
            return lambda *arguments: _DeviceArray(getattr(self.cells, name)(*arguments), self.card)
        if name in ("shape", "size", "ndim", "dtype", "nbytes", "strides") or name.startswith("__"):
            return getattr(self.cells, name)
        raise not_emulated(f"a device array's {name}")

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        found = self.cells[index]
        return _DeviceArray(found, self.card) if isinstance(found, np.ndarray) else found

    def __setitem__(self, index: Any, value: Any) -> None:
        self.cells[index] = value

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        np.copyto(self.cells, ary, casting="no")

    def copy_to_host(self, ary: np.ndarray | None = None, stream: Any = 0) -> np.ndarray:
        host = np.empty_like(self.cells) if ary is None else ary
        np.copyto(host, self.cells, casting="no")
        return host


@dataclass(frozen=True)
class _Jitted(DeviceFunction):
    """What `cuda.jit` gives."""

    launch: Callable[..., None]

    def __getitem__(self, configuration: tuple[Any, ...]) -> Callable[..., None]:
        return partial(self.launch, self.source, configuration)

    def forall(self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0) -> Callable[..., None]:
        threads = tpb or _FORALL_THREADS
        blocks = (ntasks + threads - 1) // threads
        return self[blocks, threads, stream, sharedmem] if ntasks else lambda *_: None

    def __getattr__(self, name: str) -> Any:
        raise not_emulated(f"a kernel's {name}")


class HostCuda(Primitive):
    """Inside a kernel it means `EmulatedCuda`, as the `cuda` of `cuda.language` does."""

    def __init__(self, gpus: int) -> None:
        super().__init__("cuda")
        # Any declared signature, by a kernel's source and its arguments' types.
        self.launched: dict[tuple[Any, Any], Any] = {}
        self._chosen, self._in_kernels = _Chosen(), EmulatedCuda(Event())
        self.gpus = [_Card(id=number, chosen=self._chosen) for number in range(gpus)]

    def __getattr__(self, name: str) -> Any:
        """For `from numba.cuda import syncthreads`. As in numba, `threadIdx` cannot be taken that way."""
        if name.startswith("__"):
            raise AttributeError(name)
        if name != "laneid":
            getattr(self._in_kernels, name)
        return Primitive(name)

    @contextmanager
    def standing_in(self) -> Iterator[None]:
        """The user's modules that were imported meanwhile are forgotten, since they hold the stand-in."""
        before = dict(sys.modules)
        sys.modules["numba.cuda"] = vars(numba)["cuda"] = self  # type: ignore[assignment]
        try:
            yield
        except ModuleNotFoundError as error:
            if not str(error.name).startswith("numba.cuda."):
                raise
            raise not_emulated(str(error.name)).with_traceback(error.__traceback__) from None
        finally:
            del sys.modules["numba.cuda"], vars(numba)["cuda"]
            if real := before.get("numba.cuda"):
                sys.modules["numba.cuda"] = vars(numba)["cuda"] = real
            for name in sys.modules.keys() - before.keys():
                if is_users_file(getattr(sys.modules[name], "__file__", None)):
                    del sys.modules[name]

    def jit(self, func_or_sig: Any = None, **options: Any) -> Any:
        if options.get("link"):
            raise not_emulated("code that cuda.jit links")
        if isinstance(func_or_sig, FunctionType):
            return _Jitted(func_or_sig, partial(self._launch, None))
        return partial(_Jitted, launch=partial(self._launch, func_or_sig))

    def get_current_device(self) -> _Card:
        return (self._chosen.cards or self.gpus[:1])[-1]

    def select_device(self, device_id: int) -> _Card:
        self._chosen.cards[-1:] = [self.gpus[device_id]]
        return self.gpus[device_id]

    def list_devices(self) -> list[_Card]:
        return self.gpus

    def current_context(self) -> _Part:
        return _Part(device=self.get_current_device(), get_memory_info=_MemoryInfo)

    def device_array(self, shape: Any, dtype: Any = np.float64, stream: Any = 0) -> _DeviceArray:
        return _DeviceArray(poisoned(shape, dtype), self.get_current_device().id)

    def device_array_like(self, ary: Any, stream: Any = 0) -> _DeviceArray:
        return self.device_array(ary.shape, ary.dtype)

    def to_device(self, obj: Any, stream: Any = 0, copy: bool = True, to: Any = None) -> _DeviceArray:
        array: _DeviceArray = self.device_array_like(np.asarray(obj)) if to is None else to
        if copy:
            array.copy_to_device(np.asarray(obj))
        return array

    def pinned_array_like(self, ary: Any) -> np.ndarray:
        return poisoned(ary.shape, ary.dtype)

    def stream(self) -> _Part:
        return _Part(auto_synchronize=lambda: nullcontext(self.stream()))

    def event(self, timing: bool = True) -> _Part:
        """No time passes between two."""
        return _Part(record=_do_nothing, wait=_do_nothing, elapsed_time=lambda _: 0.0, query=lambda: True)

    default_stream = stream
    pinned_array = staticmethod(poisoned)
    event_elapsed_time = staticmethod(lambda start, end: start.elapsed_time(end))
    synchronize = close = staticmethod(_do_nothing)
    pinned = defer_cleanup = staticmethod(lambda *_: nullcontext())
    is_available = staticmethod(lambda: True)

    def _launch(self, declared: Any, source: Any, configuration: tuple[Any, ...], *given: Any) -> None:
        grid, block = ((*np.atleast_1d(sizes).tolist(), 1, 1)[:3] for sizes in configuration[:2])
        shared_bytes = configuration[3] if len(configuration) > 3 else 0
        arguments = map_arguments(self._on_the_card, given)
        self.launched[source, tuple(map(numba.typeof, arguments))] = (
            None if isinstance(declared, list) else declared
        )
        check_launch(grid, block)
        cuda = EmulatedCuda(Event())  # one for each launch, since any thread of the host may launch
        try:
            cuda.run(Kernel(source, 0, shared_bytes), arguments, grid, block, has_pointers=False)
        finally:
            cuda.close()

    def _on_the_card(self, value: Any) -> Any:
        """numba copies a host array to the card and back, which comes to the same as using it in place."""
        if not isinstance(value, _DeviceArray):
            return value
        if value.card != (card := self.get_current_device().id):
            raise KernelError(f"a kernel on GPU {card} was given an array of GPU {value.card}")
        return value.cells
