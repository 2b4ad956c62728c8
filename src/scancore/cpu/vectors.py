"""Vector operations as generic LLVM: AVX2 or NEON where present, scalar code elsewhere."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from scancore.support.jit import element_pointer, intrinsic

_INT8, _INT32, _INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_TWO_MASKS = types.UniTuple(types.int64, 2)

LANES = 8
BLOCK = 32  # consecutive elements, with a bit for each in a 32-bit word

# For each 8-bit mask, the lanes of its set bits first, a byte each.
LANE_ORDERS = (
    np.array([sorted(range(8), key=lambda lane: not mask >> lane & 1) for mask in range(256)], np.uint8)
    .view(np.uint64)[:, 0]
    .copy()
)


def aligned_zeros(length: int, dtype: type) -> np.ndarray:
    """An array that starts a cache line, so that no block straddles more lines than it must."""
    spare: np.ndarray = np.zeros(length + 64, dtype)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:length]


def _vector_at(context: Any, builder: Any, array_type: Any, array: Any, index: Any, vector: Any) -> Any:
    return builder.bitcast(element_pointer(context, builder, array_type, array, index), vector.as_pointer())


def _splat(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.VectorType(value.type, lanes)(None)
    first = builder.insert_element(empty, value, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INT32, lanes)([0] * lanes))


def _mask(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), _INT64)


def _gather(builder: Any, table: Any, keys: Any, fold: Any) -> tuple[Any, Any]:
    """Eight keys, and table[key & fold] for each.

    Plain loads beat the gather instructions of AMD, and those of Intel once its Downfall fix is installed.
    """
    found = ir.VectorType(table.type.pointee, LANES)(None)
    for lane in map(_INT32, range(LANES)):
        # As an atomic load it stays a load; LLVM would otherwise pick it out of the vector, which is slower.
        key = builder.load_atomic(builder.gep(keys, [lane]), "unordered", 4)
        entry = builder.load(builder.gep(table, [builder.zext(builder.and_(key, fold), _INT64)]))
        found = builder.insert_element(found, entry, lane)
    return builder.load(builder.bitcast(keys, ir.VectorType(_INT32, LANES).as_pointer()), align=4), found


def _compare_tags(builder: Any, found: Any, wanted: Any) -> list[Any]:
    """The lanes that hold the wanted tag, whatever their top bit, and the other lanes with that bit set."""
    lanes, top_bit = found.type.count, 1 << found.type.element.width - 1
    same = builder.icmp_unsigned("==", builder.and_(found, found.type([top_bit - 1] * lanes)), wanted)
    flagged = builder.icmp_signed("<", found, found.type(None))
    return [_mask(builder, same), _mask(builder, builder.and_(flagged, builder.not_(same)))]


@intrinsic
def match_lanes(_: Any, keys: Any, start: Any, tags: Any, shift: Any) -> Any:
    """`_compare_tags` for the eight keys from keys[start] on.

    A key's low `shift` bits are its place in `tags`, and the others, plus one, are its tag.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fold = builder.sub(builder.shl(_INT32(1), values[3]), _INT32(1))
        table = element_pointer(context, builder, tags, values[2], _INT64(0))
        loaded, found = _gather(builder, table, element_pointer(context, builder, keys, *values[:2]), fold)
        high_bits = builder.trunc(builder.lshr(loaded, _splat(builder, values[3], LANES)), found.type)
        wanted = builder.add(high_bits, found.type([1] * LANES))
        return context.make_tuple(builder, signature.return_type, _compare_tags(builder, found, wanted))

    return _TWO_MASKS(keys, types.int64, tags, types.uint32), generate


@intrinsic
def match_block(_: Any, tags: Any, start: Any, tag: Any) -> Any:
    """`_compare_tags` for the 32 elements from tags[start] on, all with one wanted tag."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(values[2].type, BLOCK)
        found = builder.load(_vector_at(context, builder, tags, values[0], values[1], vector), align=1)
        masks = _compare_tags(builder, found, _splat(builder, values[2], BLOCK))
        return context.make_tuple(builder, signature.return_type, masks)

    return _TWO_MASKS(tags, types.int64, tags.dtype), generate


@intrinsic
def nonzero_bytes(_: Any, values: Any, start: Any) -> Any:
    """A bit for each of the 32 bytes from values[start] on."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(_INT8, BLOCK)
        loaded = builder.load(
            _vector_at(context, builder, values, arguments[0], arguments[1], vector), align=1
        )
        return _mask(builder, builder.icmp_unsigned("!=", loaded, vector(None)))

    return types.int64(values, types.int64), generate


@intrinsic
def lanes_after(_: Any, vertices: Any, start: Any, classes: Any, own_class: Any, own: Any) -> Any:
    """Which of the eight from vertices[start] on are in a lower class than `own`, or later in its class."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        table = element_pointer(context, builder, classes, values[2], _INT64(0))
        keys = element_pointer(context, builder, vertices, *values[:2])
        loaded, found = _gather(builder, table, keys, _INT32(-1))
        follows = builder.icmp_signed(">", loaded, _splat(builder, values[4], LANES))
        bound = builder.add(_splat(builder, values[3], LANES), builder.zext(follows, loaded.type))
        return _mask(builder, builder.icmp_signed("<", builder.zext(found, loaded.type), bound))

    return types.int64(vertices, types.int64, classes, types.uint32, types.uint32), generate


@intrinsic
def number_lanes(_: Any, first: Any, lane_order: Any, target: Any, end: Any) -> Any:
    """Write the eight numbers from `first` on to the 32-bit target[end] on, in `lane_order`."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = ir.VectorType(_INT32, LANES)
        lanes = builder.zext(builder.bitcast(values[1], ir.VectorType(_INT8, LANES)), vector)
        numbers = builder.add(lanes, _splat(builder, values[0], LANES))
        builder.store(numbers, _vector_at(context, builder, target, values[2], values[3], vector), align=4)
        return context.get_dummy_value()

    return types.none(types.uint32, types.uint64, target, types.int64), generate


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
    """Add bit i of a 32-bit word to counters[start + i]."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.IntType(counters.dtype.bitwidth), BLOCK)
        address = _vector_at(context, builder, counters, values[0], values[1], vector)
        ones = builder.zext(builder.bitcast(values[2], ir.VectorType(ir.IntType(1), BLOCK)), vector)
        builder.store(builder.add(builder.load(address, align=2), ones), address, align=2)
        return context.get_dummy_value()

    return types.none(counters, types.int64, types.uint32), generate


@intrinsic
def equal_pairs(_: Any, values: Any, left: Any, right: Any) -> Any:
    """How many of the eight 32-bit values from `left` on are among the eight from `right` on."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        matched = _equal_lanes(
            builder, *(_load(context, builder, values, arguments[0], at) for at in arguments[1:])
        )
        return builder.zext(builder.ctpop(builder.bitcast(matched, _INT8)), _INT64)

    return types.int64(values, types.int64, types.int64), generate


@intrinsic
def equal_masks(_: Any, values: Any, left: Any, left_end: Any, right: Any, right_end: Any) -> Any:
    """The same as a bit for each on either side. Values are below 2^31, and those past an end match none."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector, sides = ir.VectorType(_INT32, LANES), []
        for filler, (start, end) in ((-1, arguments[1:3]), (-2, arguments[3:5])):
            room = _splat(builder, builder.trunc(builder.sub(end, start), _INT32), LANES)
            is_inside = builder.icmp_signed("<", vector(list(range(LANES))), room)
            loaded = _load(context, builder, values, arguments[0], start)
            sides.append(builder.select(is_inside, loaded, vector([filler] * LANES)))
        masks = [_mask(builder, _equal_lanes(builder, *pair)) for pair in (sides, sides[::-1])]
        return context.make_tuple(builder, _TWO_MASKS, masks)

    return _TWO_MASKS(values, *[types.int64] * 4), generate


def _load(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    return builder.load(
        _vector_at(context, builder, array_type, array, start, ir.VectorType(_INT32, LANES)), align=4
    )


def _equal_lanes(builder: Any, ours: Any, theirs: Any) -> Any:
    matched = ir.VectorType(ir.IntType(1), LANES)(None)
    for turn in range(LANES):
        turned = builder.shuffle_vector(theirs, theirs, ours.type([lane ^ turn for lane in range(LANES)]))
        matched = builder.or_(matched, builder.icmp_unsigned("==", ours, turned))
    return matched
