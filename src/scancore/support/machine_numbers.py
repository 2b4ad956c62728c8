"""Numbers and arrays that behave in Python as they do in compiled code, for `interpreter`.

numba widens every integer to 64 bits, so Python's own stand for them, and are cut when cast or stored.
A routine that lets a signed product overflow must therefore mask or cast it before it compares it.
"""

import ctypes
import operator
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np

WORD = (1 << 64) - 1


class Unsigned(int):
    """A uint64. It wraps round in a sum with another."""

    def __invert__(self) -> "Unsigned":
        return Unsigned(self ^ WORD)


class Single(float):
    """A float32. It is widened in a sum with anything else."""


def single(value: float) -> Single:
    return Single(ctypes.c_float(value).value)


def _close_under(kind: type, cut: Callable[[Any], Any], names: str) -> None:
    def closed(operation: Any) -> Any:
        return lambda a, b: cut(operation(a, b)) if type(b) is kind else operation(a, b)

    for name in names.split():
        setattr(kind, f"__{name}__", closed(getattr(kind, f"__{name}__")))


_close_under(Single, single, "add sub mul truediv")
_close_under(
    Unsigned, lambda value: Unsigned(value & WORD), "add sub mul floordiv mod and or xor lshift rshift"
)
_OWN_KINDS: dict[np.dtype, type] = {np.dtype(np.uint64): Unsigned, np.dtype(np.float32): Single}


@cache
def cast_to(kind: Any) -> Any:
    """What calling a numpy type does. numpy takes the result for that type too."""
    dtype = np.dtype(kind)
    mask = (1 << 8 * dtype.itemsize) - 1
    half = (mask + 1) // 2 * (dtype.kind == "i")
    casts: dict[str, Any] = {
        "uint64": lambda value: Unsigned(int(value) & WORD),
        "float32": lambda value: single(value),
        "float64": lambda value: float(value),
        "bool": lambda value: bool(value),
    }
    cast = casts.get(dtype.name, lambda value: (int(value) + half & mask) - half)
    cast.dtype = dtype
    return cast


class Values(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        try:
            return self.cells[operator.index(index)] if self.is_plain else entered(super().__getitem__(index))
        except TypeError:
            return entered(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        try:
            self.cells[operator.index(index)] = value
        except TypeError:
            super().__setitem__(index, value if isinstance(value, Values) else cast_to(self.dtype)(value))

    @cached_property
    def is_plain(self) -> bool:
        return self.ndim == 1 and self.flags.c_contiguous and self.dtype not in _OWN_KINDS

    @cached_property
    def cells(self) -> Any:
        """The same memory as a C array, which is quicker to index; or None."""
        if self.ndim == 1 and self.flags.c_contiguous:
            cells = (np.ctypeslib.as_ctypes_type(self.dtype) * len(self)).from_address(self.ctypes.data)
            cells.owner = self.base
            return cells
        return None


def entered(value: Any) -> Any:
    """A value of Python's or numpy's, as interpreted code needs it."""
    if isinstance(value, np.generic):
        return _OWN_KINDS[value.dtype](value) if value.dtype in _OWN_KINDS else value.item()
    if isinstance(value, np.ndarray):
        return value.view(Values)
    return _each(entered, value) if isinstance(value, tuple) else value


def left(value: Any) -> Any:
    """The reverse, as compiled code would return it."""
    for own, theirs in ((Unsigned, int), (Single, float), (Values, np.asarray)):
        if isinstance(value, own):
            return theirs(value)  # type: ignore[operator]
    return _each(left, value) if isinstance(value, tuple) else value


def _each(change: Callable[[Any], Any], values: tuple) -> tuple:
    return getattr(values, "_make", tuple)(map(change, values))


class Numpy:
    """It stands for the module."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(np, name)

        def call(*arguments: Any, **keywords: Any) -> Any:
            given = (np.float32(value) if type(value) is Single else value for value in arguments)
            return entered(found(*given, **keywords))

        setattr(self, name, cast_to(found) if isinstance(found, type) else call if callable(found) else found)
        return getattr(self, name)
