"""From PTX text to a table of instructions. Whatever is not known is refused, floating point included."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from tests.support.ptx.arithmetic import Op

SPECIAL_REGISTERS = ("%tid.x", "%laneid", "%ctaid.x", "%ntid.x", "%nctaid.x", "%dynamic_smem_size")
SHARED_BASE = 1 << 20  # the address of a kernel's one shared array
GENERIC, GLOBAL, SHARED = range(3)

# Every operand names a register: constants and parameters are given registers of their own.
INSTRUCTION = np.dtype(
    [
        (field, np.int64)
        for field in (
            *("op", "guard", "guard_value", "result", "a", "b", "c", "d"),
            *("bits", "signed", "result_bits", "result_signed", "space", "offset"),
        )
    ]
)

_TYPE = re.compile(r"pred|[bsu](8|16|32|64)")
_SPACES = {"global": GLOBAL, "shared": SHARED}
_OPS = {op.name.lower().replace("_", "."): op for op in Op if not Op.EQ <= op <= Op.GE}
_OPS |= {f"setp.{op.name.lower()}": op for op in Op if Op.EQ <= op <= Op.GE}
_OPS |= {f"shfl.sync.{op.name[5:].lower()}": op for op in (Op.SHFL_IDX, Op.SHFL_UP, Op.SHFL_BFLY)}
_OPS |= dict.fromkeys(("cvt", "cvta", "cvta.to", "ld.param"), Op.MOV)
_OPS |= {"mul.lo": Op.MUL, "mul.wide": Op.MUL, "mad.lo": Op.MAD, "mad.wide": Op.MAD, "bra.uni": Op.BRA}
_OPS |= {"bar.warp.sync": Op.BAR_WARP, "vote.sync.ballot": Op.BALLOT}


@dataclass(frozen=True)
class Program:
    code: np.ndarray
    registers: dict[str, int]  # by name, by a constant's digits, or as "param 3"
    parameters: int
    shared_bytes: int  # 0 when the launch decides


@cache
def decode(ptx):
    ptx = re.sub(r"//.*", "", ptx)
    shared = re.findall(r"\.shared \.align \d+ \.b8 (\w+)\[(\d*)\]", ptx)
    if ptx.count(".entry") != 1 or ".func" in ptx or len(shared) > 1:
        raise NotImplementedError("a kernel must be one function with at most one shared array")
    header, body = ptx[ptx.index(".entry") :].split("{", 1)
    for name, _ in shared:
        body = body.replace(name, str(SHARED_BASE))
    statements, labels = [], {}
    for statement in map(str.strip, re.split(r";|(?<=:)\n", re.sub(r"[{}]", "", body))):
        if statement.endswith(":"):
            labels[statement[:-1]] = len(statements)
        elif statement and not statement.startswith("."):
            statements.append(statement)
    registers = {name: number for number, name in enumerate(SPECIAL_REGISTERS)}
    code = np.array([_instruction(statement, labels, registers) for statement in statements], INSTRUCTION)
    return Program(code, registers, header.count(".param"), int(shared[0][1] or 0) if shared else 0)


def _instruction(statement, labels, registers):
    def register(name):
        if name[0] == "%" and name not in registers and not re.fullmatch(r"%(p|r|rs|rd)\d+", name):
            raise NotImplementedError(statement)
        return registers.setdefault(name, len(registers))

    negated, guard, mnemonic, rest = re.fullmatch(r"(?:@(!?)(\S+)\s+)?(\S+)\s*(.*)", statement, re.S).groups()
    parts = mnemonic.split(".")
    types = [part for part in parts if _TYPE.fullmatch(part)] or ["b32"]
    name = ".".join(part for part in parts if part not in types and part not in _SPACES)
    if name not in _OPS or (guard and _OPS[name] != Op.BRA) or (_OPS[name] >= Op.LD and "16" in types[0]):
        raise NotImplementedError(statement)
    op, (operands, offset) = _OPS[name], _operands(rest, labels)
    if op in (Op.BRA, Op.RET, Op.ST, Op.BAR_SYNC, Op.BAR_WARP):
        operands.insert(0, "unused")
    if op >= Op.SHFL_IDX:
        operands[0] = operands[0].split("|")[0]  # numba never reads the second result
    result_bits = 1 if name.startswith("setp") else _bits(types[0]) * (2 if "wide" in parts else 1)
    return (
        *(op, register(guard or "1"), not negated),
        *map(register, [*operands, "0", "0", "0", "0"][:5]),
        *(_bits(types[-1]), types[-1][0] == "s", result_bits, types[0][0] == "s" and result_bits > 1),
        next((_SPACES[part] for part in parts if part in _SPACES), GENERIC),
        offset,
    )


def _operands(text, labels):
    """The operands' names, and the offset of an address or the target of a branch."""
    if text in labels:
        return [], labels[text]
    text = re.sub(r"\[\S+_param_(\d+)\]", r"param \1", text)
    address = re.search(r"\[([^+\]]+)(?:\+(-?\d+))?\]", text)
    if address:
        text = text.replace(address[0], address[1])
    operands = [operand.strip() for operand in text.split(",") if operand]
    return operands, int(address[2] or 0) if address else 0


def _bits(type_name):
    return 1 if type_name == "pred" else int(type_name[1:])
