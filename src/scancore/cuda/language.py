"""How kernels are written: numba.cuda's Python, without importing numba.cuda.

A kernel's source names `cuda`, the integer casts and the pointer helpers below. `bind` gives those names
their meaning: numba.cuda's own in `compiler`, plain Python in `emulator`. One source thus serves both, in
one process, also where numba-cuda is not installed.

Arrays reach kernels as bare pointers, which spares each access numba's test for a negative index.
numba widens all integer arithmetic to 64 bits, so hot loops cast their counters back to 32.

Where a warp has one result, every lane stores it, which is a single transaction. A store under
`if cuda.laneid == 0` makes the compiler give lane 0 a copy of the whole loop, and the warp then runs both.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partialmethod
from types import CellType, FunctionType, ModuleType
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
class Param:
    """A constant of a kernel that a study can sweep. Arithmetic on it gives another."""

    value_for: Callable[[Mapping[str, Any]], Any]

    def _with(self, operation: Callable[[Any, Any], Any], other: Any) -> "Param":
        return Param(lambda params: operation(self.value_for(params), value_of(other, params)))

    __add__ = __radd__ = partialmethod(_with, operator.add)
    __mul__ = __rmul__ = partialmethod(_with, operator.mul)
    __sub__ = partialmethod(_with, operator.sub)
    __floordiv__ = partialmethod(_with, operator.floordiv)


def param(name: str, default: Any) -> Any:
    """Inside a kernel it is a plain constant. The host gets its value from `value_of`."""
    return Param(lambda params: params.get(name, default))


def value_of(number: Any, params: Mapping[str, Any]) -> Any:
    return number.value_for(params) if isinstance(number, Param) else number


Constants = tuple[tuple[Param, Any], ...]


@dataclass(frozen=True)
class DeviceFunction:
    source: Any


@dataclass(frozen=True)
class Kernel:
    """Its parameters are annotated with `int`, the pointer types above, or named tuples of these."""

    source: Any
    threads: int  # in a block
    shared_bytes: int = 0  # of `cuda.shared.array(0, ...)`, which unlike a sized array may pass 48 KiB
    constants: Constants = ()

    @property
    def name(self) -> str:
        return str(self.source.__name__)

    @property
    def is_shipped(self) -> bool:
        return str(self.source.__module__).startswith("scancore.")

    def given(self, params: Mapping[str, Any], shared_bytes: int = 0) -> "Kernel":
        """With a value for each `param`. One that it does not use leaves it equal, and so compiled."""
        return replace(
            self,
            threads=value_of(self.threads, params),
            shared_bytes=shared_bytes or value_of(self.shared_bytes, params),
            constants=tuple((used, used.value_for(params)) for used in _params_in(self.source)),
        )


def device_function(source: Callable[..., Any]) -> Any:
    return DeviceFunction(source)


def kernel(threads: int, shared_bytes: int = 0) -> Callable[[Callable[..., None]], Kernel]:
    return lambda source: Kernel(source, threads, shared_bytes)


def kernels_in(*modules: ModuleType) -> tuple[Kernel, ...]:
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Kernel))


def map_arguments(convert: Callable[[Any], Any], value: Any) -> Any:
    """Convert a kernel's arguments one by one, also those inside tuples and named tuples."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map_arguments(convert, part) for part in value)
    return convert(value)


def bind(source: Any, meaning: Callable[[Any], Any]) -> Any:
    """A copy of a function that sees meaning(value) for each value that it names, also inside a module."""

    def translated(value: Any, names: tuple[str, ...]) -> Any:
        if not isinstance(value, ModuleType):
            return meaning(value)
        changes = changes_in(vars(value), names)
        if not changes:
            return value
        module = ModuleType(value.__name__)
        vars(module).update(vars(value), **changes)
        return module

    def changes_in(scope: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
        # Each name is followed once, since modules may import each other.
        found = {
            name: translated(scope[name], tuple(other for other in names if other != name))
            for name in names
            if name in scope
        }
        return {name: value for name, value in found.items() if value is not scope[name]}

    code = source.__code__
    scope = source.__globals__ | changes_in(source.__globals__, code.co_names)
    closure = tuple(
        CellType(translated(cell.cell_contents, code.co_names)) for cell in source.__closure__ or ()
    )
    return FunctionType(code, scope, source.__name__, source.__defaults__, closure)


@cache
def _params_in(source: Any) -> tuple[Param, ...]:
    named, found = list[Any](), []
    bind(source, named.append)
    for value in named:
        if isinstance(value, Param):
            found.append(value)
        elif isinstance(value, DeviceFunction):
            found += _params_in(value.source)
    return tuple(dict.fromkeys(found))
