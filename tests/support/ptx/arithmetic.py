"""The instructions that the executor knows, and the meaning of those that only compute."""

from enum import IntEnum

import numba
import numpy as np
from numba.extending import intrinsic

helper = numba.njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, forceinline=True)

Op = IntEnum(
    "Op",
    "MOV ADD SUB MUL MUL_HI MAD DIV REM NEG ABS MIN MAX AND OR XOR NOT SHL SHR BFI BFE POPC SELP "
    "EQ NE LT LE GT GE "
    "LD ST ATOM_ADD ATOM_OR ATOM_MAX ATOM_CAS "
    "BRA RET BAR_SYNC BAR_WARP BALLOT SHFL_IDX SHFL_UP SHFL_BFLY",
)

_SIGN = -(1 << 63)


@helper
def as_type(value, bits, signed):
    """Registers hold 64 bits. Keep those of the type, and extend them."""
    raised = value << (64 - bits)
    return raised >> (64 - bits) if signed else _shift_unsigned(raised, 64 - bits)


@helper
def evaluate(op, a, b, c, d, bits, signed):
    """`a` and `b` have the instruction's type. The caller cuts the result down to its own."""
    if op == Op.MOV:
        return a
    if op <= Op.MAX:
        return _calculate(op, a, b, c, bits, signed)
    if op <= Op.POPC:
        return _manipulate(op, a, b, c, d, signed)
    if op == Op.SELP:
        return a if c else b
    below = _is_below(a, b, signed)
    if op <= Op.NE:
        return np.int64((a == b) == (op == Op.EQ))
    if op == Op.LT or op == Op.GE:
        return np.int64(below == (op == Op.LT))
    return np.int64((below or a == b) == (op == Op.LE))


@helper
def _calculate(op, a, b, c, bits, signed):
    if op == Op.ADD:
        return a + b
    if op == Op.SUB:
        return a - b
    if op == Op.MUL:
        return a * b
    if op == Op.MAD:
        return a * b + c
    if op == Op.MUL_HI:
        if bits < 64:
            return a * b >> bits
        return _high_product(a, b) - ((b if a < 0 else 0) + (a if b < 0 else 0) if signed else 0)
    if op <= Op.REM:
        quotient = _quotient(a, b, signed)
        return quotient if op == Op.DIV else a - quotient * b
    if op <= Op.ABS:
        return -a if op == Op.NEG or a < 0 else a
    return a if _is_below(a, b, signed) == (op == Op.MIN) else b


@helper
def _manipulate(op, a, b, c, d, signed):
    if op == Op.AND:
        return a & b
    if op == Op.OR:
        return a | b
    if op == Op.XOR:
        return a ^ b
    if op == Op.NOT:
        return ~a
    if op <= Op.SHR:
        distance = b & 0xFFFFFFFF
        if op == Op.SHR and signed:
            return a >> min(distance, 63)
        if distance > 63:
            return 0
        return a << distance if op == Op.SHL else _shift_unsigned(a, distance)
    if op == Op.BFI:
        field = ((1 << d) - 1) << c
        return (b & ~field) | (a << c & field)
    if op == Op.BFE:
        return as_type(a >> b, c, signed)
    ones = 0
    while a:
        a, ones = a & (a - 1), ones + 1
    return ones


@helper
def _is_below(a, b, signed):
    return a < b if signed else a ^ _SIGN < b ^ _SIGN


@helper
def _shift_unsigned(value, distance):
    return np.int64(np.uint64(value) >> np.uint64(distance))


@helper
def _quotient(a, b, signed):
    if not signed:
        return np.int64(np.uint64(a) // np.uint64(b))
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


@intrinsic
def _high_product(_, a, b):
    def generate(context, builder, _signature, arguments):
        wide = type(arguments[0].type)(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), arguments[0].type)

    return numba.int64(numba.int64, numba.int64), generate
