"""A text file as blocks of whole lines, and the compiled steps that every text parser shares.

A block always ends with a line feed. Every scan stops at one, which is what keeps it in bounds.
"""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from scancore.formats.kinds import excerpt
from scancore.support.errors import InputError
from scancore.support.jit import inline, load_word, trailing_zeros
from scancore.support.memory import require_memory

BLOCK_BYTES = 1 << 20
LONGEST_LINE = 1 << 20
LONGEST_LIST = 1 << 27  # a line that holds all the neighbours of a vertex
LINE_END = re.compile(rb"\r{0,2}\n|\r")

TAB, LINE_FEED, RETURN, SPACE, QUOTE, HASH, PERCENT, MINUS, ZERO = b'\t\n\r "#%-0'
EVERY_BYTE = 0x0101010101010101

_LINE = re.compile(rb"([^\r\n]*)(%s|)" % LINE_END.pattern)
_POWERS_OF_TEN = 10 ** np.arange(9, dtype=np.uint64)


class LongLineError(InputError):
    """The line after the last block is over the limit; only the consumer knows its number."""

    def at(self, line: int) -> InputError:
        return InputError(f"line {line}: {self}")


class Text:
    """`head` is the start of the content, from which its format and layout are judged."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        start = read(2 * LONGEST_LINE)
        self.head = start.removeprefix(codecs.BOM_UTF8)
        self.all_in_head = len(start) < 2 * LONGEST_LINE

    @classmethod
    def of_rows(cls, rows: Iterable[Iterable]) -> "Text":
        """As the CSV that holds them."""
        csv.writer(content := io.StringIO()).writerows(rows)
        return cls(io.BytesIO(content.getvalue().encode()).read)

    def require_room_for(self, arcs: int) -> None:
        """Refuse a promised size before a long read. A short file is better read, and its promise checked."""
        if not self.all_in_head:
            require_memory(4 * arcs, f"a graph of the {arcs:,} arcs that the header promises")

    def lines(self) -> Iterator[tuple[int, int, int, str]]:
        """The whole lines of the head: the number of each, its start, the start of the next, and its text."""
        for number, line in enumerate(_LINE.finditer(self.head), 1):
            if len(line[1]) > LONGEST_LINE:
                raise _too_long(LONGEST_LINE).at(number)
            if line[2] or (line[1] and self.all_in_head):
                yield number, *line.span(), decode(line[1], number)

    def header(self, comments: str, pattern: str, expected: str) -> tuple[int, int, re.Match]:
        """The number of the first line that is no comment, the start of the next, and its match."""
        for line, _, end, content in self.lines():
            if content.lstrip()[:1] not in comments:
                if match := re.fullmatch(pattern, content.strip()):
                    return line, end, match
                advice = "for an edge list, use --format edges"
                raise InputError(f"line {line}: expected {expected}, not {excerpt(content)}; {advice}")
        raise InputError(f"the file ends before the line with {expected}")

    def blocks(self, start: int, longest: int = LONGEST_LINE) -> Iterator[bytes]:
        """The content from byte `start` of the head on."""
        unfinished = bytearray()
        for piece in self.pieces(start):
            first_end = re.search(rb"[\r\n]", piece)
            length = len(unfinished) + (first_end.start() if first_end else len(piece))
            if length > longest and b"\r" not in unfinished[-2:]:
                raise _too_long(longest)
            # A return among the last two bytes may belong to a line feed in the next piece.
            cut = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -2) + 1
            if cut:
                yield _closed(b"".join((unfinished, memoryview(piece)[:cut])))
                unfinished.clear()
            elif b"\r" in unfinished[-2:] and len(piece) > 2:
                yield _closed(bytes(unfinished[: (end := unfinished.rfind(b"\r") + 1)]))
                del unfinished[:end]
            unfinished += piece[cut:]
        if unfinished:
            yield _closed(bytes(unfinished))

    def all_lines(self) -> Iterator[tuple[int, str]]:
        """Every line of the file, with its number."""
        number = 1
        try:
            for block in self.blocks(0, LONGEST_LIST):
                lines = decode(with_line_feeds(block), number).split("\n")[:-1]
                yield from enumerate(lines, number)
                number += len(lines)
        except LongLineError as error:
            raise error.at(number) from None

    def pieces(self, start: int = 0) -> Iterator[bytes]:
        """The content in pieces of any size."""
        for at in range(start, len(self.head), BLOCK_BYTES):
            yield self.head[at : at + BLOCK_BYTES]
        while piece := self._read(BLOCK_BYTES):
            yield piece


def decode(content: bytes | bytearray, lines: int | np.ndarray = 1) -> str:
    """The one place where an input's bytes become text.

    `lines` is the number of the first line, or else the line of each name, where a NUL closes each.
    """
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        before = content[: error.start]
        line = lines + before.count(b"\n") if isinstance(lines, int) else lines[before.count(0)]
        raise InputError(f"line {line}: the text is not UTF-8; save the file as UTF-8") from None


def with_line_feeds(block: bytes) -> bytes:
    return LINE_END.sub(b"\n", block) if b"\r" in block else block


def _closed(block: bytes) -> bytes:
    return block if block.endswith(b"\n") else block.replace(b"\r", b"\n").removesuffix(b"\n") + b"\n"


def _too_long(limit: int) -> LongLineError:
    return LongLineError(f"the line is longer than the limit of {limit >> 20} MiB")


def line_at(block: bytes, start: int, line: int) -> str:
    """The line that begins at `start`, fit for a message."""
    return excerpt(decode(LINE_END.split(block[start:], 1)[0], line))


def refuse_nul(block: bytes, first_line: int) -> None:
    if (nul := block.find(b"\0")) >= 0:
        line = first_line + len(LINE_END.findall(block, 0, nul))
        raise InputError(f"line {line}: there is a NUL byte, so the file is corrupt or not UTF-8 text")


@inline
def byte_at(text: np.ndarray, at: int) -> int:
    return np.int64(text[np.uint64(at)])  # type: ignore[return-value]


@inline
def ends_line(byte: int) -> bool:
    return (byte == LINE_FEED) | (byte == RETURN)


@inline
def is_blank(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB)


@inline
def next_line(text: np.ndarray, at: int) -> int:
    """Where the following line starts. Lines end with LF, CR LF, CR CR LF or CR."""
    while not ends_line(byte_at(text, at)):
        at += 1
    if byte_at(text, at) == RETURN:
        if byte_at(text, at + 1) == LINE_FEED:
            return at + 2
        if byte_at(text, at + 1) == RETURN and byte_at(text, at + 2) == LINE_FEED:
            return at + 3
    return at + 1


@inline
def read_digits(text: np.ndarray, at: int) -> tuple[np.uint64, int]:
    """The value of the digits from `at` on, modulo 2^64, and where they end."""
    value = np.uint64(0)
    while at + 8 <= len(text):  # eight bytes at once
        word = load_word(text, at) ^ ZERO * EVERY_BYTE
        digits = trailing_zeros((word | word + 0x76 * EVERY_BYTE) & EVERY_BYTE << 7) >> 3
        word = word << 32 - 4 * digits << 32 - 4 * digits
        word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF
        word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF
        word = (word * 10000 + (word >> 32)) & 0xFFFFFFFF
        value = value * _POWERS_OF_TEN[np.uint64(digits)] + np.uint64(word)
        if digits < 8:
            return value, at + digits
        at += 8
    while 0 <= byte_at(text, at) - ZERO <= 9:
        value = value * np.uint64(10) + np.uint64(byte_at(text, at) - ZERO)
        at += 1
    return value, at


@inline
def skip_ordinary(text: np.ndarray, at: int, separator: int) -> int:
    """Advance by whole words, but never past a separator, a tab or a line's end."""
    while at + 8 <= len(text):
        word = load_word(text, at)
        marked = word ^ separator * EVERY_BYTE
        stops = (
            (word - (RETURN + 1) * EVERY_BYTE) & ~word | (marked - EVERY_BYTE) & ~marked
        ) & EVERY_BYTE << 7
        if stops:
            return at + (trailing_zeros(stops) >> 3)
        at += 8
    return at
