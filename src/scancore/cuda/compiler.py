"""Where kernels become `cuda.jit` functions."""

import inspect
import warnings
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_type_hints

from numba import types

from scancore.cuda.language import Constants, DeviceFunction, Kernel, Param, Primitive, bind
from scancore.cuda.numba_cuda_internals import (
    as_array,
    cache_on_disk,
    compile_once,
    cuda,
    normalize_signature,
    places_of,
    pointer_to,
    without_a_card,
)
from scancore.support.errors import ScancoreError, is_users_file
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
_HOPPER = (9, 0)


@cache
def compiled(kernel: Kernel) -> Any:
    """The kernel, compiled for the current GPU. A user's may depend on anything, so only ours are cached."""
    dispatcher = cuda.jit(**options(kernel))(bound(kernel.source, kernel.constants))
    if kernel.is_shipped:
        name = "_".join([kernel.name, *(str(value) for _, value in kernel.constants)])
        cache_on_disk(dispatcher, name, Path(kernel.source.__code__.co_filename), Path(__file__))
    compile_once(dispatcher, signature(kernel))
    if kernel.is_shipped and dispatcher.stats.cache_misses:
        announce_compiling("GPU")
    return dispatcher


def check_types(source: Any, arguments: Any, constants: Constants = ()) -> None:
    """Compile for an H100, without one. numba's message is cut down to its line and its cause."""
    try:
        with without_a_card(_HOPPER):
            cuda.compile_ptx(bound(source, constants), arguments, cc=_HOPPER)
    except Exception as error:
        lines = [
            line for line in str(error).splitlines() if line.strip() and not line.startswith("Failed in")
        ]
        cause = [line.strip() for line in lines[:2] if not line.startswith(("During:", "File "))]
        places = [
            f"{Path(file).name}, line {line}: " for file, line in places_of(error) if is_users_file(file)
        ]
        where = places[0] if places else ""
        raise ScancoreError(f"{where}{source.__name__} does not compile: {' '.join(cause)}") from error


def as_declared(source: Any, arguments: tuple[Any, ...], declared: Any) -> tuple[Any, ...]:
    """A kernel with one signature reads any array as the declared type, without a check."""
    wanted: tuple[Any, ...] = normalize_signature(declared)[0]
    for own, given in zip(wanted, arguments, strict=False):
        are_arrays = isinstance(own, types.Array) and isinstance(given, types.Array)
        if are_arrays and own.dtype.bitwidth != given.dtype.bitwidth:
            raise ScancoreError(
                f"{source.__name__} declares an array of {own.dtype}, and is given {given.dtype}"
            )
    return wanted


def options(kernel: Kernel) -> dict[str, Any]:
    # Without link-time optimisation, the GPU runs the very PTX that the tests execute.
    return {"lto": False, "launch_bounds": kernel.threads}


def signature(kernel: Kernel) -> tuple[Any, ...]:
    annotations = get_type_hints(kernel.source, include_extras=True)
    names = list(inspect.signature(kernel.source).parameters)
    if bare := [name for name in names if name not in annotations]:
        raise ScancoreError(f"{kernel.name} needs an annotation, such as int or Int32s, for {bare[0]}")
    return tuple(_numba_type(annotations[name]) for name in names)


def _numba_type(annotation: Any) -> Any:
    if annotation is int:
        return types.int64
    if hasattr(annotation, "_fields"):
        fields = map(_numba_type, get_type_hints(annotation, include_extras=True).values())
        return types.BaseTuple.from_types(list(fields), annotation)
    return types.CPointer(getattr(types, get_args(annotation)[1]))


def bound(source: Any, constants: Constants) -> Any:
    def meaning(value: Any) -> Any:
        if isinstance(value, Primitive):
            return _PRIMITIVES.get(value.name) or getattr(cuda, value.name)
        if isinstance(value, Param):
            return dict(constants)[value]
        return _device_function(value, constants) if isinstance(value, DeviceFunction) else value

    return bind(source, meaning)


@cache
def _device_function(function: DeviceFunction, constants: Constants) -> Any:
    return cuda.jit(bound(function.source, constants), device=True, forceinline=True)  # type: ignore[call-arg]
