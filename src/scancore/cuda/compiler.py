"""Where kernels become `cuda.jit` functions."""

import warnings
from functools import cache
from pathlib import Path
from typing import Any, get_args

from numba import types

from scancore.cuda.language import DeviceFunction, Kernel, bind
from scancore.cuda.numba_cuda_internals import as_array, compile_once, cuda, pointer_to
from scancore.support.progress import announce_compiling

warnings.filterwarnings("ignore", message=".*Grid size .* under-utilization")

_PRIMITIVES = {
    "cuda": cuda,
    "int32": types.int32,
    "uint32": types.uint32,
    "uint64": types.uint64,
    "pointer_to": pointer_to,
    "as_array": as_array,
}


@cache
def compiled(kernel: Kernel) -> Any:
    """The kernel, compiled for the current GPU and cached on disk if a folder is writable."""
    dispatcher = cuda.jit(**options(kernel))(bound(kernel.source))
    compile_once(
        dispatcher, signature(kernel), kernel.name, Path(kernel.source.__code__.co_filename), Path(__file__)
    )
    if dispatcher.stats.cache_misses:
        announce_compiling("GPU")
    return dispatcher


def options(kernel: Kernel) -> dict[str, Any]:
    # Without link-time optimisation, the GPU runs the very PTX that the tests execute.
    return {"lto": False, "launch_bounds": kernel.threads}


def signature(kernel: Kernel) -> tuple[Any, ...]:
    annotations = kernel.source.__annotations__
    return tuple(_numba_type(annotation) for name, annotation in annotations.items() if name != "return")


def _numba_type(annotation: Any) -> Any:
    if annotation is int:
        return types.int64
    if hasattr(annotation, "_fields"):
        fields = [_numba_type(field) for field in annotation.__annotations__.values()]
        return types.BaseTuple.from_types(fields, annotation)
    return types.CPointer(getattr(types, get_args(annotation)[1]))


def bound(source: Any) -> Any:
    return bind(source, _PRIMITIVES, _device_function)


@cache
def _device_function(function: DeviceFunction) -> Any:
    return cuda.jit(bound(function.source), device=True, forceinline=True)  # type: ignore[call-arg]
