"""Numbers as compiled kernels have them.

numba widens all integer arithmetic to 64 bits, so Python's own integers do for nearly everything. A value is
narrower only straight after a load or a cast, which matters to `popc` and its like. Unsigned values wrap.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np


class _Signed32(int):
    bits = 32


class _Unsigned(int):
    def __lshift__(self, places: int) -> int:
        return cast_to(np.uint64)(int(self) << places)

    def __rshift__(self, places: int) -> int:
        return _Unsigned(int(self) >> places)


class _Unsigned32(_Unsigned):
    bits = 32


def _add_operator(name: str) -> None:
    operation = getattr(operator, f"__{name}__")

    def apply(left: Any, right: Any) -> Any:
        if not (isinstance(left, int) and isinstance(right, int)):
            return NotImplemented
        is_unsigned = all(isinstance(side, _Unsigned) or side >= 2**63 for side in (left, right))
        return cast_to(np.uint64 if is_unsigned else np.int64)(operation(int(left), int(right)))

    setattr(_Unsigned, f"__{name}__", apply)
    setattr(_Unsigned, f"__r{name}__", lambda right, left: apply(left, right))


for _name in ("add", "sub", "mul", "and", "or", "xor"):
    _add_operator(_name)

_KINDS = {"int32": _Signed32, "uint32": _Unsigned32, "uint64": _Unsigned}


@cache
def cast_to(numpy_type: Any) -> Callable[[Any], Any]:
    """It has a `dtype`, so that it also names the type of an array."""
    dtype = np.dtype(numpy_type)
    if dtype.kind in "iu":
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        kind = _KINDS.get(dtype.name, int)

        def cast(value: Any) -> Any:
            if least <= value <= most:
                return kind(value)
            return kind((int(value) - least) % (most - least + 1) + least)
    else:

        def cast(value: Any) -> Any:
            return dtype.type(value).item()

    vars(cast)["dtype"] = dtype
    return cast


def digits(word: int) -> str:
    """Its binary digits, the highest first."""
    bits = getattr(word, "bits", 64)
    return f"{int(word) % (1 << bits):0{bits}b}"
