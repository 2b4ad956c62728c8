"""How every CPU routine is compiled: without the GIL, and cached on disk.

The machine operations that numba lacks are here too, as portable LLVM: each compiles on x86 and Arm alike.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from scancore.support.numba_internals import inline as inline
from scancore.support.numba_internals import jit as jit
from scancore.support.numba_internals import return_argument, settings

# numba's type hints know only part of these, and numpy's do not let its integers stand for int.
int64: Any = np.int64
_intrinsic: Any = extending.intrinsic

INT1, INT8, INT32, INT64, _INT128 = map(ir.IntType, (1, 8, 32, 64, 128))
# In the types of an `operation`: any array or pointer, and an element of the first argument.
ARRAY, ELEMENT = "array", "element"
INDEX = types.int64


def operation(*declared: Any) -> Callable[[Any], Any]:
    """Make a function for compiled code of emit(builder, *values), which sees each array as a pointer.

    `declared` has the type of the result, and then those of the arguments. A list is returned as a tuple.
    """

    def decorate(emit: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, given, strict=True)
            ]
            result = emit(builder, *values)
            if isinstance(result, list):
                return context.make_tuple(builder, signature.return_type, result)
            return result or context.get_dummy_value()

        @wraps(emit)
        def typed(*given: Any) -> Any:
            # numba passes its context first, which stands against the result.
            result, *arguments = (
                own if kind is ARRAY else given[1].dtype if kind is ELEMENT else kind
                for kind, own in zip(declared, given, strict=True)
            )
            return result(*arguments), generate

        return _intrinsic(typed)

    return decorate


@operation(types.none, ARRAY, INDEX)
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Start loading array[index]. An index past the end is harmless."""
    address = builder.bitcast(builder.gep(array, [index]), INT8.as_pointer())
    function_type = ir.FunctionType(ir.VoidType(), [address.type, INT32, INT32, INT32])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
    builder.call(function, [address, INT32(0), INT32(3), INT32(1)])


@operation(types.int64, types.uint64)
def popcount(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@operation(types.int64, types.uint64)
def leading_zeros(builder: Any, word: Any) -> Any:
    return builder.ctlz(word, INT1(0))


@operation(types.int64, types.uint64)
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, INT1(0))


@operation(ELEMENT, ARRAY, INDEX, ELEMENT)
def atomic_add(builder: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to array[index] and return what it held."""
    return builder.atomic_rmw("add", builder.gep(array, [index]), amount, "monotonic")


@operation(types.boolean, ARRAY, INDEX, ELEMENT, ELEMENT)
def compare_and_swap(builder: Any, array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Set array[index] to `value` if it still holds `expected`, and say whether it did."""
    outcome = builder.cmpxchg(builder.gep(array, [index]), expected, value, "monotonic")
    return builder.extract_value(outcome, 1)


@operation(ELEMENT, ARRAY, INDEX)
def load_fresh(builder: Any, array: Any, index: Any) -> Any:
    """Read the integer array[index], which another thread may be writing."""
    return builder.load_atomic(builder.gep(array, [index]), "monotonic", array.type.pointee.width // 8)


@operation(types.boolean, *[types.uint64] * 4)
def product_at_least(builder: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """a * b >= c * d for unsigned 64-bit factors, without overflow."""
    a, b, c, d = (builder.zext(factor, _INT128) for factor in (a, b, c, d))
    return builder.icmp_unsigned(">=", builder.mul(a, b), builder.mul(c, d))


@operation(types.int64, ARRAY, INDEX)
def _load_word(builder: Any, text: Any, index: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(text, [index]), INT64.as_pointer()), align=1)


@inline
def load_word(text: np.ndarray, index: int) -> int:
    """The eight bytes from text[index] on, the first in the lowest place."""
    unchecked(text)[index + 7]  # for NUMBA_BOUNDSCHECK, which does not see the load
    return _load_word(text, index)


@_intrinsic
def unchecked(_: Any, array: Any) -> Any:
    """The array as a bare pointer: indexing it skips the test for negative indices.

    Under NUMBA_BOUNDSCHECK=1 it stays an array, so that tests catch a stray index.
    """
    if settings.BOUNDSCHECK or isinstance(array, types.CPointer):
        return array(array), return_argument

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    # numba cannot branch on a boolean that it loaded through a pointer.
    return types.CPointer(types.uint8 if array.dtype == types.boolean else array.dtype)(array), generate
