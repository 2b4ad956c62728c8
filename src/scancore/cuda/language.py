"""How kernels are written: numba.cuda's Python, without importing numba.cuda.

A kernel's source names `cuda`, the integer casts and the pointer helpers below. `bind` gives those names
their meaning: numba.cuda's own in `compiler`, plain Python in `emulator`. One source thus serves both, in
one process, also where numba-cuda is not installed.

Arrays reach kernels as bare pointers, which spares each access numba's test for a negative index.
numba widens all integer arithmetic to 64 bits, so hot loops cast their counters back to 32.

Where a warp has one result, every lane stores it, which is a single transaction. A store under
`if cuda.laneid == 0` makes the compiler give lane 0 a copy of the whole loop, and the warp then runs both.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Annotated, Any

WARP = 32
ALL_LANES = -1

Int32s = Annotated[Any, "int32"]
Int64s = Annotated[Any, "int64"]
Flags = Annotated[Any, "uint8"]


@dataclass(frozen=True)
class Primitive:
    name: str


cuda: Any = Primitive("cuda")
int32: Any = Primitive("int32")
uint32: Any = Primitive("uint32")
uint64: Any = Primitive("uint64")
pointer_to: Any = Primitive("pointer_to")  # pointer_to(values, index) is C's &values[index]
as_array: Any = Primitive("as_array")  # cuda.atomic takes no pointers


@dataclass(frozen=True)
class DeviceFunction:
    source: Any


@dataclass(frozen=True)
class Kernel:
    """Its parameters are annotated with `int`, the pointer types above, or named tuples of these."""

    source: Any
    threads: int  # in a block

    @property
    def name(self) -> str:
        return str(self.source.__name__)


def device_function(source: Callable[..., Any]) -> Any:
    return DeviceFunction(source)


def kernel(threads: int) -> Callable[[Callable[..., None]], Kernel]:
    return lambda source: Kernel(source, threads)


def bind(source: Any, primitives: Mapping[str, Any], callee: Callable[[DeviceFunction], Any]) -> Any:
    """A copy of a function that sees `primitives`, and callee(f) for each device function f."""
    names = dict(source.__globals__)
    for name in source.__code__.co_names:
        value = names.get(name)
        if isinstance(value, Primitive):
            names[name] = primitives[value.name]
        elif isinstance(value, DeviceFunction):
            names[name] = callee(value)
    return FunctionType(source.__code__, names)
