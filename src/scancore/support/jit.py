"""How every CPU routine is compiled: without the GIL, and cached on disk.

The machine operations that numba lacks are here too, as portable LLVM: each compiles on x86 and Arm alike.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from scancore.support.numba_internals import inline as inline
from scancore.support.numba_internals import jit as jit
from scancore.support.numba_internals import return_argument, settings

# numba's type hints know only part of these, and numpy's do not let its integers stand for int.
int64: Any = np.int64
intrinsic: Any = extending.intrinsic
_INT8, _INT32, _INT64, _INT128 = map(ir.IntType, (8, 32, 64, 128))
_FALSE = ir.IntType(1)(0)


def element_pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    if not isinstance(array_type, types.CPointer):
        array = context.make_array(array_type)(context, builder, array).data
    return builder.gep(array, [index])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading array[index]. An index past the end is harmless."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address = builder.bitcast(element_pointer(context, builder, array, *values), _INT8.as_pointer())
        function_type = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, _signature, values: builder.ctpop(values[0])


@intrinsic
def leading_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.ctlz(values[0], _FALSE)

    return types.int64(types.uint64), generate


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], _FALSE)

    return types.int64(types.uint64), generate


@intrinsic
def atomic_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to array[index] and return what it held."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address = element_pointer(context, builder, array, values[0], values[1])
        return builder.atomic_rmw("add", address, values[2], "monotonic")

    return array.dtype(array, types.int64, array.dtype), generate


@intrinsic
def product_at_least(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """a * b >= c * d for unsigned 64-bit factors, without overflow."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        wide = [builder.zext(value, _INT128) for value in values]
        return builder.icmp_unsigned(">=", builder.mul(*wide[:2]), builder.mul(*wide[2:]))

    return types.boolean(*[types.uint64] * 4), generate


@intrinsic
def unchecked(_: Any, array: Any) -> Any:
    """The array as a bare pointer: indexing it skips the test for negative indices.

    Under NUMBA_BOUNDSCHECK=1 it stays an array, so that tests catch a stray index.
    """
    if settings.BOUNDSCHECK:
        return array(array), return_argument

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    # numba cannot branch on a boolean that it loaded through a pointer.
    return types.CPointer(types.uint8 if array.dtype == types.boolean else array.dtype)(array), generate


@intrinsic
def compare_and_swap(_: Any, array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Set array[index] to `value` if it still holds `expected`, and say whether it did."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address = element_pointer(context, builder, array, values[0], values[1])
        return builder.extract_value(builder.cmpxchg(address, values[2], values[3], "monotonic"), 1)

    return types.boolean(array, types.int64, array.dtype, array.dtype), generate


@intrinsic
def load_fresh(_: Any, array: Any, index: Any) -> Any:
    """Read array[index], which another thread may be writing."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address = element_pointer(context, builder, array, *values)
        return builder.load_atomic(address, "monotonic", array.dtype.bitwidth // 8)

    return array.dtype(array, types.int64), generate


@intrinsic
def load_word(_: Any, text: Any, index: Any) -> Any:
    """The eight bytes from text[index] on, the first in the lowest place."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if settings.BOUNDSCHECK:
            length = context.make_array(text)(context, builder, values[0]).nitems
            with builder.if_then(builder.icmp_signed(">", builder.add(values[1], _INT64(8)), length)):
                context.call_conv.return_user_exc(builder, IndexError, ("the word is out of bounds",))
        address = element_pointer(context, builder, text, *values)
        return builder.load(builder.bitcast(address, _INT64.as_pointer()), align=1)

    return types.int64(text, types.int64), generate


@intrinsic
def bits_of_float(_: Any, number: Any) -> Any:
    return types.uint32(types.float32), lambda _, builder, __, values: builder.bitcast(values[0], _INT32)


@intrinsic
def float_of_bits(_: Any, bits: Any) -> Any:
    return types.float32(types.uint32), lambda _, builder, __, values: builder.bitcast(
        values[0], ir.FloatType()
    )
