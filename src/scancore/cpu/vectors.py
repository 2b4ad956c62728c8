"""Vector operations as generic LLVM: AVX2 or NEON where present, scalar code elsewhere."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from scancore.support.jit import ARRAY, INDEX, INT1, INT8, INT32, INT64, operation

LANES = 8
BLOCK = 32  # consecutive elements, with a bit for each in a 32-bit word
# For each 8-bit mask, the lanes of its set bits first, a byte each.
LANE_ORDERS = (
    np.array([sorted(range(8), key=lambda lane: not mask >> lane & 1) for mask in range(256)], np.uint8)
    .view(np.uint64)[:, 0]
    .copy()
)
_KEYS = ir.VectorType(INT32, LANES)
_TWO_MASKS = types.UniTuple(types.int64, 2)


def aligned_zeros(length: int, dtype: type) -> np.ndarray:
    """An array that starts a cache line, so that no block straddles more lines than it must."""
    spare: np.ndarray = np.zeros(length + 64, dtype)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:length]


def _address(builder: Any, array: Any, start: Any, lanes: int) -> Any:
    vector = ir.VectorType(array.type.pointee, lanes)
    return builder.bitcast(builder.gep(array, [start]), vector.as_pointer())


def load_vector(builder: Any, array: Any, start: Any, lanes: int = LANES) -> Any:
    return builder.load(_address(builder, array, start, lanes), align=1)


def store_vector(builder: Any, array: Any, start: Any, vector: Any) -> None:
    builder.store(vector, _address(builder, array, start, vector.type.count), align=1)


def _splat(builder: Any, value: Any, lanes: int = LANES) -> Any:
    empty = ir.VectorType(value.type, lanes)(None)
    first = builder.insert_element(empty, value, INT32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(INT32, lanes)([0] * lanes))


def mask_of(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), INT64)


def _lanes_in(builder: Any, lane_order: Any) -> Any:
    return builder.zext(builder.bitcast(lane_order, ir.VectorType(INT8, LANES)), _KEYS)


def _gather(builder: Any, table: Any, keys: Any, start: Any, fold: Any) -> Any:
    """table[key & fold] for each of the eight keys from keys[start] on.

    Plain loads beat the gather instructions of AMD, and those of Intel once its Downfall fix is installed.
    """
    found, first = ir.VectorType(table.type.pointee, LANES)(None), builder.gep(keys, [start])
    for lane in map(INT32, range(LANES)):
        # As an atomic load it stays a load; LLVM would otherwise pick it out of the vector, which is slower.
        key = builder.load_atomic(builder.gep(first, [lane]), "unordered", 4)
        entry = builder.load(builder.gep(table, [builder.zext(builder.and_(key, fold), INT64)]))
        found = builder.insert_element(found, entry, lane)
    return found


def _compare_tags(builder: Any, found: Any, wanted: Any) -> list[Any]:
    """The lanes that hold the wanted tag, whatever their top bit, and the other lanes with that bit set."""
    lanes, top_bit = found.type.count, 1 << found.type.element.width - 1
    same = builder.icmp_unsigned("==", builder.and_(found, found.type([top_bit - 1] * lanes)), wanted)
    flagged = builder.icmp_signed("<", found, found.type(None))
    return [mask_of(builder, same), mask_of(builder, builder.and_(flagged, builder.not_(same)))]


@operation(_TWO_MASKS, ARRAY, INDEX, ARRAY, types.uint32)
def match_lanes(builder: Any, keys: Any, start: Any, tags: Any, shift: Any) -> Any:
    """`_compare_tags` for the eight keys from keys[start] on.

    A key's low `shift` bits are its place in `tags`, and the others, plus one, are its tag.
    """
    fold = builder.sub(builder.shl(INT32(1), shift), INT32(1))
    found = _gather(builder, tags, keys, start, fold)
    high_bits = builder.lshr(load_vector(builder, keys, start), _splat(builder, shift))
    wanted = builder.add(builder.trunc(high_bits, found.type), found.type([1] * LANES))
    return _compare_tags(builder, found, wanted)


@operation(_TWO_MASKS, ARRAY, INDEX, types.uint16)
def match_block(builder: Any, tags: Any, start: Any, tag: Any) -> Any:
    """`_compare_tags` for the 32 elements from tags[start] on, all with one wanted tag."""
    return _compare_tags(builder, load_vector(builder, tags, start, BLOCK), _splat(builder, tag, BLOCK))


@operation(types.int64, ARRAY, INDEX)
def nonzero_bytes(builder: Any, values: Any, start: Any) -> Any:
    """A bit for each of the 32 bytes from values[start] on."""
    loaded = load_vector(builder, values, start, BLOCK)
    return mask_of(builder, builder.icmp_unsigned("!=", loaded, loaded.type(None)))


@operation(types.int64, ARRAY, INDEX, ARRAY, types.uint32, types.uint32)
def lanes_after(builder: Any, vertices: Any, start: Any, classes: Any, own_class: Any, own: Any) -> Any:
    """Which of the eight from vertices[start] on are in a lower class than `own`, or later in its class.

    `classes` goes with `vertices`.
    """
    found = builder.zext(load_vector(builder, classes, start), _KEYS)
    follows = builder.icmp_signed(">", load_vector(builder, vertices, start), _splat(builder, own))
    bound = builder.add(_splat(builder, own_class), builder.zext(follows, _KEYS))
    return mask_of(builder, builder.icmp_signed("<", found, bound))


@operation(types.int64, ARRAY, INDEX, types.uint32)
def lanes_below(builder: Any, vertices: Any, start: Any, bound: Any) -> Any:
    """Which of the eight from vertices[start] on are less than `bound`."""
    loaded = load_vector(builder, vertices, start)
    return mask_of(builder, builder.icmp_signed("<", loaded, _splat(builder, bound)))


@operation(types.none, types.uint32, types.uint64, ARRAY, INDEX)
def number_lanes(builder: Any, first: Any, lane_order: Any, target: Any, end: Any) -> None:
    """Write the eight numbers from `first` on to the 32-bit target[end] on, in `lane_order`."""
    store_vector(builder, target, end, builder.add(_lanes_in(builder, lane_order), _splat(builder, first)))


@operation(types.none, ARRAY, INDEX, types.uint64, ARRAY, INDEX)
def copy_lanes(builder: Any, source: Any, start: Any, lane_order: Any, target: Any, end: Any) -> None:
    """Write the eight 32-bit elements from source[start] on to target[end] on, in `lane_order`."""
    elements, lanes, result = load_vector(builder, source, start), _lanes_in(builder, lane_order), _KEYS(None)
    # LLVM folds these eight picks into one permutation.
    for lane in map(INT32, range(LANES)):
        picked = builder.extract_element(elements, builder.extract_element(lanes, lane))
        result = builder.insert_element(result, picked, lane)
    store_vector(builder, target, end, result)


@operation(types.none, ARRAY, INDEX, types.uint32)
def add_bits(builder: Any, counters: Any, start: Any, bits: Any) -> None:
    """Add bit i of a 32-bit word to counters[start + i]."""
    before = load_vector(builder, counters, start, BLOCK)
    ones = builder.zext(builder.bitcast(bits, ir.VectorType(INT1, BLOCK)), before.type)
    store_vector(builder, counters, start, builder.add(before, ones))


@operation(types.int64, ARRAY, INDEX, INDEX)
def equal_pairs(builder: Any, values: Any, left: Any, right: Any) -> Any:
    """How many of the eight 32-bit values from `left` on are among the eight from `right` on."""
    sides = (load_vector(builder, values, start) for start in (left, right))
    return builder.ctpop(_equal_lanes(builder, *sides))


@operation(_TWO_MASKS, ARRAY, *[INDEX] * 4)
def equal_masks(builder: Any, values: Any, left: Any, left_end: Any, right: Any, right_end: Any) -> Any:
    """The same as a bit for each on either side. Values are below 2^31, and those past an end match none."""
    sides = []
    for filler, start, end in ((-1, left, left_end), (-2, right, right_end)):
        room = _splat(builder, builder.trunc(builder.sub(end, start), INT32))
        is_inside = builder.icmp_signed("<", _KEYS(list(range(LANES))), room)
        sides.append(builder.select(is_inside, load_vector(builder, values, start), _KEYS([filler] * LANES)))
    return [_equal_lanes(builder, *pair) for pair in (sides, sides[::-1])]


def _equal_lanes(builder: Any, ours: Any, theirs: Any) -> Any:
    matched = ir.VectorType(INT1, LANES)(None)
    for turn in range(LANES):
        turned = builder.shuffle_vector(theirs, theirs, _KEYS([lane ^ turn for lane in range(LANES)]))
        matched = builder.or_(matched, builder.icmp_unsigned("==", ours, turned))
    return mask_of(builder, matched)
