"""The one module that imports numba.cuda, and where kernels become `cuda.jit` functions."""

import logging
import warnings
from functools import cache
from pathlib import Path
from typing import Any, get_args

import numpy as np

from scancore.cuda.language import DeviceFunction, Kernel, bind
from scancore.support.compile_cache import follow_source_digest

# numba-cuda 0.30 overloads np.row_stack, which numpy 2.5 dropped. GPU hosts often bring their own numpy.
vars(np).setdefault("row_stack", np.vstack)

from numba import cuda, types  # noqa: E402
from numba.cuda.extending import intrinsic  # noqa: E402

warnings.filterwarnings("ignore", message=".*Grid size .* under-utilization")


@intrinsic
def _pointer_to(_: Any, values: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = arguments[0]
        if isinstance(values, types.Array):
            start = context.make_array(values)(context, builder, start).data
        return builder.gep(start, [arguments[1]])

    return types.CPointer(values.dtype)(values, types.int64), generate


@intrinsic
def _as_array(_: Any, pointer: Any) -> Any:
    array_type = types.Array(pointer.dtype, 1, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        # The shape stays zero: it is used only to wrap negative indices.
        array = context.make_array(array_type)(context, builder)
        array.data = arguments[0]
        return array._getvalue()

    return array_type(pointer), generate


_PRIMITIVES = {
    "cuda": cuda,
    "int32": types.int32,
    "uint32": types.uint32,
    "uint64": types.uint64,
    "pointer_to": _pointer_to,
    "as_array": _as_array,
}


@cache
def compiled(kernel: Kernel) -> Any:
    """The kernel, compiled for the current GPU and cached on disk."""
    dispatcher = cuda.jit(cache=True, **options(kernel))(bound(kernel.source))
    follow_source_digest(
        dispatcher._cache, kernel.name, Path(kernel.source.__code__.co_filename), Path(__file__)
    )
    dispatcher.compile(signature(kernel))
    dispatcher.disable_compile()
    dispatcher._specialized = True  # as with a signature given: a launch does not type its arguments again
    if dispatcher.stats.cache_misses:
        _announce_compiling()
    return dispatcher


@cache
def _announce_compiling() -> None:
    logging.getLogger("scancore").info("compiling for this GPU; later runs skip this")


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
