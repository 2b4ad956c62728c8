"""Whose turn it is.

In step, a warp's lanes run together wherever they can, lowest instruction first: that is the order in which
work is counted. With a seed, random lanes of random warps of several blocks run for random stretches.
"""

import zlib
from pathlib import Path

import numba
import numpy as np

from tests.support.ptx.arithmetic import helper
from tests.support.ptx.decoding import SPECIAL_REGISTERS
from tests.support.ptx.warps import (
    ALL_LANES,
    WARP,
    WARP_STATE,
    WORK,
    Machine,
    PtxError,
    finish_warp_op,
    run_lanes,
)

POISON = 0x5A
ALL_BLOCKS = slice(None)
_BLOCKS_AT_ONCE = 3
_FAR = 1 << 20
ENDLESS = 1 << 25  # instructions of one warp


def execute(
    program,
    blocks,
    threads,
    parameters,
    regions,
    shared_bytes=0,
    seed=None,
    sample=ALL_BLOCKS,
    endless=ENDLESS,
):
    """Run a grid over `regions`, rows of host address and size, or only a `sample` of its blocks.

    Returns a record of the work done.
    """
    chosen = np.arange(blocks)[sample]
    assert len(parameters) == program.parameters
    resident, block_warps = 1 if seed is None else min(len(chosen), _BLOCKS_AT_ONCE), threads // WARP
    warps = resident * block_warps
    machine = Machine(
        code=program.code,
        registers=_registers(program, parameters, warps, block_warps, blocks, shared_bytes),
        counters=np.zeros((warps, WARP), np.int64),
        states=np.zeros(warps, WARP_STATE),
        shared=np.empty((resident, program.shared_bytes or shared_bytes), np.uint8),
        regions=np.array(regions, np.int64).reshape(-1, 2),
        lanes=np.zeros(WARP + 1, np.int64),
        sectors=np.zeros(WARP, np.int64),
        work=np.zeros(1, WORK),
        block_warps=block_warps,
    )
    _run_grid(machine, chosen, -1 if seed is None else seed, endless)
    return dict(zip(WORK.names, machine.work[0].item(), strict=True))


def _registers(program, parameters, warps, block_warps, blocks, shared_bytes):
    first = np.full(len(program.registers), int.from_bytes([POISON] * 8), np.uint64)
    for name, number in program.registers.items():
        if name.startswith("param"):
            first[number] = parameters[int(name.split()[1])] % 2**64
        elif name[0] not in "%u":
            first[number] = int(name.rstrip("U"), 0) % 2**64
    registers = np.tile(first.view(np.int64)[:, None], (warps, 1, WARP))
    thread = np.arange(warps * WARP).reshape(warps, WARP) % (block_warps * WARP)
    for number, value in enumerate((thread, thread % WARP, 0, block_warps * WARP, blocks, shared_bytes)):
        registers[:, number] = value
    return registers


_BLOCK_REGISTER = SPECIAL_REGISTERS.index("%ctaid.x")


def _cached_on_disk(function):
    """numba's cache watches only this file, so the function's name is made to cover the others."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    function.__qualname__ += f"_{zlib.crc32(sources)}"
    return numba.njit(nogil=True, _nrt=False, cache=True)(function)


@_cached_on_disk
def _run_grid(machine, blocks, seed, endless):
    np.random.seed(max(seed, 0))
    started, warps, warp = len(machine.shared), len(machine.states), 0
    for slot in range(started):
        _start_block(machine, slot, blocks[slot])
    ended = 0
    while ended < len(blocks):
        if seed >= 0 and np.random.random() < 0.2:
            warp = int(np.random.random() * warps)
        while not machine.states[warp].ready:
            warp = (warp + 1) % warps
        group, steps, until = _in_step(machine, warp) if seed < 0 else _at_random(machine, warp)
        run_lanes(machine, warp, group, steps, until)
        if machine.states[warp].instructions > endless:
            raise PtxError("a warp does not end")
        slot = warp // machine.block_warps
        if not machine.states[warp].ready and _wake_or_end(machine, warp, slot):
            ended += 1
            if started < len(blocks):
                _start_block(machine, slot, blocks[started])
                started += 1


@helper
def _in_step(machine, warp):
    group, lowest, following = 0, _FAR, _FAR
    for lane in range(WARP):
        if machine.states[warp].ready >> lane & 1:
            at = machine.counters[warp, lane]
            if at < lowest:
                group, lowest, following = 0, at, lowest
            if at == lowest:
                group |= 1 << lane
            else:
                following = min(following, at)
    return group, _FAR, following


@helper
def _at_random(machine, warp):
    ready, dice = machine.states[warp].ready, int(np.random.random() * 2**48)
    leader = dice & 31
    while not ready >> leader & 1:
        leader = (leader + 1) % WARP
    group, invited = 1 << leader, ready & (dice >> 16 if dice & 32 else ALL_LANES)
    for lane in range(WARP):
        if invited >> lane & 1 and machine.counters[warp, lane] == machine.counters[warp, leader]:
            group |= 1 << lane
    return group, 4 << (dice >> 6 & 7), _FAR


@helper
def _wake_or_end(machine, warp, slot):
    """A warp has no lane left to run. Let go of those that waited for it; True if its block has ended."""
    state = machine.states[warp]
    if state.at_warp_op == ALL_LANES:
        finish_warp_op(machine, warp)
        state.ready, state.at_warp_op = ALL_LANES, 0
        return False
    block = machine.states[slot * machine.block_warps : (slot + 1) * machine.block_warps]
    waiting, arrived = 0, ALL_LANES
    for other in block:
        if other.ready:
            return False
        waiting, arrived = waiting | other.at_warp_op | other.at_barrier, arrived & other.at_barrier
    if waiting and arrived != ALL_LANES:
        raise PtxError("some threads wait for others that never come")
    for other in block:
        other.ready, other.at_barrier = waiting, 0
    return not waiting


@helper
def _start_block(machine, slot, block):
    for byte in range(machine.shared.shape[1]):
        machine.shared[slot, byte] = POISON
    for warp in range(slot * machine.block_warps, (slot + 1) * machine.block_warps):
        machine.states[warp].ready, machine.states[warp].instructions = ALL_LANES, 0
        for lane in range(WARP):
            machine.counters[warp, lane], machine.registers[warp, _BLOCK_REGISTER, lane] = 0, block
