"""Run a routine's own source in Python, where that is over sooner than compiling it would be.

Only a command does so, and only with small arrays and a routine that is not in the cache. A program that
calls the library may go on to time it or to loop, so there every routine is compiled.
"""

from collections.abc import Iterator
from functools import cache
from time import thread_time
from types import FunctionType
from typing import Any

import numpy as np

from scancore.support.machine_numbers import Numpy, cast_to, entered, left

# In an array. Inputs are read-only, and the others may be scratch space that is hardly used.
_MOST_NUMBERS, _MOST_CHARACTERS, _MOST_WRITABLE = 1 << 16, 900_000, 1 << 20
# About what compiling takes: to start the compiler, for any routine, and for a byte of its bytecode.
_START_SECONDS, _LEAST_SECONDS, _SECONDS_PER_BYTE = 0.6, 0.05, 1.5e-4


class Interpreted:
    is_compiler_started = False
    is_input_large = False

    def __init__(self, function: Any) -> None:
        self._function, self.seconds = function, 0.0

    def suits(self, arguments: tuple) -> bool:
        """Once it has taken as long as compiling would, it is likely to take as long again."""
        if not _are_small(arguments):
            Interpreted.is_input_large = True
        return not Interpreted.is_input_large and self.seconds < self.allowance

    @property
    def allowance(self) -> float:
        own = _compiling_seconds(self._function)
        return own + _START_SECONDS if own and not Interpreted.is_compiler_started else own

    def __call__(self, *arguments: Any) -> Any:
        start = thread_time()
        with np.errstate(all="ignore"):
            result = left(_in_python(self._function)(*entered(arguments)))
        self.seconds += thread_time() - start
        return result


def _are_small(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        most = _MOST_CHARACTERS if value.itemsize == 1 else _MOST_NUMBERS
        return value.size <= (_MOST_WRITABLE if value.flags.writeable else most)
    return not isinstance(value, tuple) or all(map(_are_small, value))


def _named(function: Any) -> dict[str, Any]:
    return {
        name: function.__globals__[name]
        for name in function.__code__.co_names
        if name in function.__globals__
    }


def _reached(function: Any) -> Iterator[Any]:
    """It and all its helpers, and None for an intrinsic that has no meaning in Python."""
    yield function
    for value in _named(function).values():
        if hasattr(value, "py_func"):
            yield from _reached(value.py_func)
        elif getattr(value, "meaning", True) is None:
            yield None


@cache
def _compiling_seconds(function: Any) -> float:
    """0 if it cannot be interpreted."""
    reached = set(_reached(function))
    if None in reached:
        return 0
    return _LEAST_SECONDS + _SECONDS_PER_BYTE * sum(len(each.__code__.co_code) for each in reached)


@cache
def _in_python(function: Any) -> Any:
    def counterpart(value: Any) -> Any:
        if hasattr(value, "py_func"):
            return _in_python(value.py_func)
        if isinstance(value, type) and issubclass(value, np.generic):
            return cast_to(np.dtype(value))
        return Numpy() if value is np else getattr(value, "meaning", None) or entered(value)

    return FunctionType(
        function.__code__, {name: counterpart(value) for name, value in _named(function).items()}
    )
