"""One column of parsed rows, as numbers. It is a pass of its own, which unweighted graphs never take."""

import re

import numpy as np

from scancore.formats.parser import MINUS, ZERO, byte_at, ends_line
from scancore.formats.parser.fields import field, skip_padding
from scancore.formats.parser.name_table import LENGTH_BITS, LENGTH_MASK, Mentions, NameTable, join, padded
from scancore.formats.values import Values
from scancore.support.jit import inline, jit

_EXACT, _ROUNDED, _WORD = range(3)
_PLUS, _POINT, _COMMA, _SEMICOLON, _CLOSING_BRACE, _SMALL_E = b"+.,;}e"
_POWERS_OF_TEN = np.array([float(10**power) for power in range(251)])
_LAST_EXACT_POWER = 22  # that a float holds
_LONGEST = 64
_NUMPY_SCALAR = re.compile(r"np\.\w+\((.*)\)")


class Column:
    """The rows begin at `starts`. With a `key`, the cells are NetworkX's attributes, and hold it."""

    def __init__(
        self, block: bytes, starts: np.ndarray, column: int, exact: bool, separator: str = " ", key: str = ""
    ) -> None:
        self.block, text = block, np.frombuffer(block, np.uint8)
        marker = np.frombuffer(f"{key!r}: ".encode() if key else b"", np.uint8)
        # A cell that is empty, or a word, is parsed as NaN.
        self.parsed, self.states, self.spans = _parse(text, starts, ord(separator), column, marker)
        if exact and (rounded := np.flatnonzero(self.states == _ROUNDED)).size:
            self.parsed[rounded] = _nearest_floats(text, self.spans[rounded])

    def numbers(self, values: Values, lines: np.ndarray) -> np.ndarray:
        """With the meaning of each distinct word, such as true. `values` learns of one that has none."""
        if (worded := np.flatnonzero(self.states == _WORD)).size:
            cells = Mentions.at_spans(padded(self.block), self.spans[worded])
            codes, firsts = NameTable().codes(cells)
            lines = lines[worded[firsts]]
            words = [_NUMPY_SCALAR.sub(r"\1", word) for word in cells.texts(lines, firsts)]
            self.parsed[worded] = values.weights_of(words, lines)[codes]
        return self.parsed


def _nearest_floats(text: np.ndarray, spans: np.ndarray) -> np.ndarray:
    import pyarrow as pa  # slow to load, but several times as quick as numpy at this

    cells, bounds = join(text, spans, 0), np.append(0, np.cumsum(spans & LENGTH_MASK))
    cells[cells == _COMMA] = _POINT
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(cells)]
    floats = pa.Array.from_buffers(pa.large_string(), len(spans), buffers).cast(pa.float64())
    return np.frombuffer(floats.buffers()[1], float, len(spans))


@inline
def _attribute(text: np.ndarray, start: int, marker: np.ndarray) -> tuple[int, int]:
    end = start
    while not ends_line(byte_at(text, end)):
        end += 1
    for at in range(start, end - len(marker)):
        matched = 0
        while matched < len(marker) and text[at + matched] == marker[matched]:
            matched += 1
        if matched == len(marker):
            stop = at + matched
            while stop < end and byte_at(text, stop) != _COMMA and byte_at(text, stop) != _CLOSING_BRACE:
                stop += 1
            return at + matched, stop
    return end, end


@inline
def _sign(text: np.ndarray, at: int) -> tuple[int, int]:
    byte = byte_at(text, at)
    return -1 if byte == MINUS else 1, at + ((byte == MINUS) | (byte == _PLUS))


@inline
def _decimal(text: np.ndarray, start: int, end: int, point: int) -> tuple[float, int]:
    """Few digits and a small power of ten give the nearest float in one operation. Others come close."""
    sign, at = _sign(text, start)
    digits, power, seen, has_point, zeros = 0.0, 0, 0, False, 0
    while at < end:
        byte = byte_at(text, at)
        if byte == ZERO and has_point:  # those that only pad the end, as numpy's do, must not cost precision
            zeros, seen = zeros + 1, seen + 1
        elif ZERO <= byte <= ZERO + 9:
            for _ in range(zeros + 1):
                digits, power = 10 * digits, power - has_point
            digits, zeros, seen = digits + (byte - ZERO), 0, seen + 1
        elif (byte == _POINT or byte == point) and not has_point:  # noqa: SIM109
            has_point = True
        else:
            break
        at += 1
    if seen and at + 1 < end and byte_at(text, at) | 32 == _SMALL_E:
        power_sign, first = _sign(text, at + 1)
        exponent, at = 0, first if first < end else at
        while at < end and ZERO <= byte_at(text, at) <= ZERO + 9 and exponent < 1000:
            exponent, at = 10 * exponent + byte_at(text, at) - ZERO, at + 1
        power += power_sign * exponent
    if at != end or not seen or end - start > _LONGEST or abs(power) >= len(_POWERS_OF_TEN):
        return np.nan, _WORD
    value = sign * (digits / _POWERS_OF_TEN[-power] if power < 0 else digits * _POWERS_OF_TEN[power])
    return value, _EXACT if digits < 2.0**53 and abs(power) <= _LAST_EXACT_POWER else _ROUNDED


@jit
def _parse(
    text: np.ndarray, starts: np.ndarray, separator: int, column: int, marker: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values, states = np.full(len(starts), np.nan), np.zeros(len(starts), np.uint8)
    spans, point = np.empty(len(starts), np.int64), _COMMA if separator == _SEMICOLON else _POINT
    for row in range(len(starts)):
        at = start = end = np.int64(starts[row])
        for place in range(column + 1):
            _, start, end, after, _ = field(text, at, separator)
            if place < column and ends_line(byte_at(text, after)):
                start = end
                break
            if place < column:
                at = skip_padding(text, after + 1, separator)
        if len(marker):
            start, end = _attribute(text, start, marker)
        if end > start:
            values[row], states[row] = _decimal(text, start, end, point)
            start += states[row] == _ROUNDED and byte_at(text, start) == _PLUS  # Arrow takes no plus
            spans[row] = start << LENGTH_BITS | min(end - start, LENGTH_MASK)
    return values, states, spans
