"""Vector operations as generic LLVM: AVX2 or NEON where present, scalar code elsewhere."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from scancore.support.intrinsics import element_pointer, intrinsic

_INT8, _INT16, _INT32 = ir.IntType(8), ir.IntType(16), ir.IntType(32)

LANES = 8

# For each 8-bit mask, the lanes of its set bits first, a byte each.
LANE_ORDERS = (
    np.array([sorted(range(8), key=lambda lane: not mask >> lane & 1) for mask in range(256)], np.uint8)
    .view(np.uint64)[:, 0]
    .copy()
)


def _vector_at(context: Any, builder: Any, array_type: Any, array: Any, index: Any, vector: Any) -> Any:
    return builder.bitcast(element_pointer(context, builder, array_type, array, index), vector.as_pointer())


@intrinsic
def copy_lanes(_: Any, source: Any, start: Any, lane_order: Any, target: Any, end: Any) -> Any:
    """Write the eight 32-bit elements from source[start] on to target[end] on, in `lane_order`."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = ir.VectorType(_INT32, 8)
        elements = builder.load(_vector_at(context, builder, source, values[0], values[1], vector), align=4)
        lanes = builder.zext(builder.bitcast(values[2], ir.VectorType(_INT8, 8)), vector)
        result = vector(None)
        # LLVM folds these eight picks into one permutation.
        for lane in map(_INT32, range(8)):
            picked = builder.extract_element(elements, builder.extract_element(lanes, lane))
            result = builder.insert_element(result, picked, lane)
        builder.store(result, _vector_at(context, builder, target, values[3], values[4], vector), align=4)
        return context.get_dummy_value()

    return types.none(source, types.int64, types.uint64, target, types.int64), generate


@intrinsic
def add_bits(_: Any, counters: Any, start: Any, bits: Any) -> Any:
    """Add bit i of a 32-bit word to the 16-bit counters[start + i]."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = ir.VectorType(_INT16, 32)
        address = _vector_at(context, builder, counters, values[0], values[1], vector)
        ones = builder.zext(builder.bitcast(values[2], ir.VectorType(ir.IntType(1), 32)), vector)
        builder.store(builder.add(builder.load(address, align=2), ones), address, align=2)
        return context.get_dummy_value()

    return types.none(counters, types.int64, types.uint32), generate


@intrinsic
def equal_pairs(_: Any, values: Any, left: Any, right: Any) -> Any:
    """How many of the eight 32-bit values from `left` on are among the eight from `right` on."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(_INT32, LANES)
        ours, theirs = (
            builder.load(_vector_at(context, builder, values, arguments[0], start, vector), align=4)
            for start in arguments[1:]
        )
        matched = ir.VectorType(ir.IntType(1), LANES)(None)
        for turn in range(LANES):
            turned = builder.shuffle_vector(theirs, theirs, vector([lane ^ turn for lane in range(LANES)]))
            matched = builder.or_(matched, builder.icmp_unsigned("==", ours, turned))
        return builder.zext(builder.ctpop(builder.bitcast(matched, _INT8)), ir.IntType(64))

    return types.int64(values, types.int64, types.int64), generate
