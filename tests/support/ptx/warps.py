"""Runs instructions for some lanes of one warp, checking every address and counting the work."""

from typing import NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic

from tests.support.ptx.arithmetic import Op, as_type, evaluate, helper
from tests.support.ptx.decoding import GLOBAL, SHARED, SHARED_BASE

WARP = 32
ALL_LANES = 2**WARP - 1
REGION_BITS = 40  # an address is a region's number, then an offset; region 0 is shared memory
SECTOR = 32

# A warp's lanes, as bit masks; a lane in none of the three has ended.
WARP_STATE = np.dtype([(name, np.int64) for name in ("ready", "at_warp_op", "at_barrier", "instructions")])
_COUNTED = ("instructions", "lane_instructions", "transactions", "global_atomics", "shared_atomics")
WORK = np.dtype([(name, np.int64) for name in _COUNTED])


class PtxError(Exception):
    """The kernel did something whose outcome on a GPU is undefined."""


class Machine(NamedTuple):
    code: np.ndarray
    registers: np.ndarray  # by warp, register and lane
    counters: np.ndarray  # each lane's next instruction, by warp
    states: np.ndarray
    shared: np.ndarray  # bytes, by resident block
    regions: np.ndarray  # host address and size
    lanes: np.ndarray  # those being run
    sectors: np.ndarray  # those that an instruction has touched
    work: np.ndarray  # one record
    block_warps: int


@helper
def run_lanes(machine, warp, group, steps, until):
    """Run lanes that are at one instruction: until they part, wait or reach `until`, or for `steps`."""
    size, state, work = 0, machine.states[warp], machine.work[0]
    for lane in range(WARP):
        machine.lanes[size] = lane
        size += group >> lane & 1
    at, jumping = machine.counters[warp, machine.lanes[0]], 0
    for _ in range(steps):
        instruction = machine.code[at]
        state.instructions += 1
        work.instructions += 1
        work.lane_instructions += size
        if instruction.op >= Op.RET:
            state.ready &= ~group
            if instruction.op == Op.BAR_SYNC:
                state.at_barrier |= group
            elif instruction.op != Op.RET:
                state.at_warp_op |= group
            at += 1
            break
        at += 1
        if instruction.op == Op.BRA:
            jumping = _jumping_lanes(machine, warp, size, instruction)
            if jumping == group:
                at, jumping = instruction.offset, 0
        elif instruction.op >= Op.LD:
            _access_memory(machine, warp, size, instruction)
        else:
            _compute(machine, warp, size, instruction)
        if jumping or at >= until:
            break
    for index in range(size):
        lane = machine.lanes[index]
        machine.counters[warp, lane] = machine.code[at - 1].offset if jumping >> lane & 1 else at


@helper
def finish_warp_op(machine, warp):
    """All 32 lanes have arrived, though perhaps at different copies of the instruction."""
    registers, values, votes = machine.registers, machine.sectors, 0
    op = machine.code[machine.counters[warp, 0] - 1].op
    for lane in range(WARP):
        instruction = machine.code[machine.counters[warp, lane] - 1]
        mask = instruction.a if op == Op.BAR_WARP else instruction.b if op == Op.BALLOT else instruction.d
        if instruction.op != op or registers[warp, mask, lane] & ALL_LANES != ALL_LANES:
            raise PtxError("the lanes of a warp are not all in the same operation")
        values[lane] = registers[warp, instruction.a, lane]
        votes |= (values[lane] & 1) << lane
    for lane in range(WARP):
        instruction = machine.code[machine.counters[warp, lane] - 1]
        b = registers[warp, instruction.b, lane] & 31
        source = b if op == Op.SHFL_IDX else lane - b if op == Op.SHFL_UP else lane ^ b
        shuffled = values[source if 0 <= source < WARP else lane]
        registers[warp, instruction.result, lane] = votes if op == Op.BALLOT else shuffled


@helper
def _jumping_lanes(machine, warp, size, instruction):
    jumping = 0
    for index in range(size):
        lane = machine.lanes[index]
        jumping |= (machine.registers[warp, instruction.guard, lane] == instruction.guard_value) << lane
    return jumping


@helper
def _compute(machine, warp, size, instruction):
    registers, op, bits, signed = (
        machine.registers[warp],
        instruction.op,
        instruction.bits,
        instruction.signed,
    )
    a, b = registers[instruction.a], registers[instruction.b]
    c, d = registers[instruction.c], registers[instruction.d]
    results, result_bits, result_signed = (
        registers[instruction.result],
        instruction.result_bits,
        instruction.result_signed,
    )
    for index in range(size):
        lane = np.uint64(machine.lanes[index])
        first, second = as_type(a[lane], bits, signed), as_type(b[lane], bits, signed)
        result = evaluate(op, first, second, c[lane], d[lane], bits, signed)
        results[lane] = as_type(result, result_bits, result_signed)


@helper
def _access_memory(machine, warp, size, instruction):
    registers, op, bits, work = machine.registers[warp], instruction.op, instruction.bits, machine.work[0]
    touched = 0
    for index in range(size):
        lane = machine.lanes[index]
        address = registers[instruction.a, lane] + instruction.offset
        host = _host_address(machine, warp, address, bits // 8, instruction.space)
        b, old = registers[instruction.b, lane], _load(host, bits)
        if op == Op.ST:
            _store(host, bits, b)
        elif op == Op.ATOM_CAS:
            _store(host, bits, registers[instruction.c, lane] if old == as_type(b, bits, False) else old)
        elif op == Op.ATOM_MAX:
            _store(
                host, bits, max(as_type(old, bits, instruction.signed), as_type(b, bits, instruction.signed))
            )
        elif op != Op.LD:
            _store(host, bits, old + b if op == Op.ATOM_ADD else old | b)
        registers[instruction.result, lane] = as_type(old, bits, instruction.signed)
        if address >> REGION_BITS:
            work.global_atomics += op > Op.ST
            # As on a GPU, an array starts on a sector, wherever the host has put it.
            touched = _note_sector(machine.sectors, touched, address // SECTOR)
        else:
            work.shared_atomics += op > Op.ST
    work.transactions += touched


@helper
def _note_sector(sectors, touched, sector):
    for index in range(touched - 1, -1, -1):
        if sectors[index] == sector:
            return touched
    sectors[touched] = sector
    return touched + 1


@helper
def _host_address(machine, warp, address, width, space):
    region, offset = address >> REGION_BITS, address & ((1 << REGION_BITS) - 1)
    if region == 0 and space != GLOBAL:
        memory = machine.shared[warp // machine.block_warps]
        start, size, offset = np.int64(memory.ctypes.data), len(memory), offset - SHARED_BASE
    elif 0 < region < len(machine.regions) and space != SHARED:
        start, size = machine.regions[region, 0], machine.regions[region, 1]
    else:
        start, size = 0, 0
    if not 0 <= offset <= size - width:
        raise PtxError("an access is out of range")
    if (start + offset) & (width - 1):
        raise PtxError("an access is misaligned")
    return start + offset


@helper
def _load(host, bits):
    if bits == 32:
        return np.int64(_pointer(host, np.uint32)[0])
    return _pointer(host, np.int64)[0] if bits == 64 else np.int64(_pointer(host, np.uint8)[0])


@helper
def _store(host, bits, value):
    if bits == 32:
        _pointer(host, np.uint32)[0] = value
    elif bits == 64:
        _pointer(host, np.int64)[0] = value
    else:
        _pointer(host, np.uint8)[0] = value


@intrinsic
def _pointer(_, address, dtype):
    pointer = numba.types.CPointer(dtype.dtype)

    def generate(context, builder, _signature, arguments):
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(numba.int64, dtype), generate
