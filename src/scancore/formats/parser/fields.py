"""The compiled parser of delimited rows: two chosen fields of each, as integers or as names."""

import numpy as np

from scancore.formats.parser import (
    HASH,
    MINUS,
    PERCENT,
    QUOTE,
    SPACE,
    TAB,
    ZERO,
    byte_at,
    ends_line,
    is_blank,
    next_line,
    read_digits,
    skip_ordinary,
)
from scancore.formats.parser.name_table import LENGTH_BITS
from scancore.support.jit import inline, jit

DONE, NOT_INTEGER, OPEN_QUOTE, MISSING_END, BROKEN_NAME, STRAY_QUOTE = range(6)
# The entries of `tally`. A row's line is counted from 0 within its block.
ROWS, LINES, STOP, NEGATIVE, UNSIGNED, COMMENTS, FOLDED, FEWEST, MOST, TALLIES = range(10)

_TEN_TO_THE_19 = np.uint64(10**19)
_TWO_TO_THE_63 = np.uint64(2**63)


@inline
def _is_padding(byte: int, separator: int) -> bool:
    return (byte == SPACE) | ((byte == TAB) & (separator != TAB))


@inline
def _ends_field(byte: int, separator: int) -> bool:
    return (byte == separator) | ends_line(byte) | ((separator == SPACE) & (byte == TAB))


@inline
def _skip_padding(text: np.ndarray, at: int, separator: int) -> int:
    while _is_padding(byte_at(text, at), separator):
        at += 1
    return at


@inline
def _closing_quote(text: np.ndarray, at: int) -> tuple[int, int]:
    """Where the quote at `at` is closed, or the block's length; and the line ends on the way."""
    breaks = 0
    at += 1
    while at < len(text):
        if ends_line(byte_at(text, at)):
            at = next_line(text, at)
            breaks += 1
        elif byte_at(text, at) != QUOTE:
            at += 1
        elif byte_at(text, at + 1) == QUOTE:
            at += 2
        else:
            break
    return at, breaks


@inline
def _field(text: np.ndarray, at: int, separator: int) -> tuple[int, int, int, int, int]:
    """A status, the start and end of the field's content, where the field ends, and its line breaks."""
    if byte_at(text, at) == QUOTE:
        closing, breaks = _closing_quote(text, at)
        if closing == len(text):
            return OPEN_QUOTE, at, at, at, 0
        after = closing + 1 if separator == SPACE else _skip_padding(text, closing + 1, separator)
        if _ends_field(byte_at(text, after), separator):
            return DONE, at + 1, closing, after, breaks
        if breaks:
            return STRAY_QUOTE, at, at, at, 0
    after = skip_ordinary(text, at, separator)
    while not _ends_field(byte_at(text, after), separator):
        after += 1
    end = after
    while end > at and is_blank(byte_at(text, end - 1)):
        end -= 1
    return DONE, at, end, after, 0


@inline
def _integer(text: np.ndarray, start: int, end: int, tally: np.ndarray) -> tuple[bool, np.uint64]:
    """Only an integer that prints as it was written: 007 and +7 are names."""
    negative = byte_at(text, start) == MINUS
    start += negative
    value, stop = read_digits(text, start)
    digits, leading = stop - start, byte_at(text, start) - ZERO
    if stop != end or digits == 0 or digits > 20 or (leading == 0 and digits + negative > 1):
        return False, value
    if digits == 20 and (leading > 1 or value < _TEN_TO_THE_19):
        return False, value
    if negative:
        tally[NEGATIVE] = 1
        return value <= _TWO_TO_THE_63 and not tally[UNSIGNED], np.uint64(0) - value
    if value >= _TWO_TO_THE_63:
        tally[UNSIGNED] = 1
        return not tally[NEGATIVE], value
    return True, value


@inline
def _name_span(text: np.ndarray, start: int, end: int, quoted: bool, names: np.ndarray) -> np.uint64:
    """Where the name is in `names`, a copy of the text in which doubled quotes are undone."""
    if quoted:
        at, stop, end = start, end, start
        while at < stop:
            names[end], end = text[at], end + 1
            at += 2 if byte_at(text, at) == QUOTE else 1
    return np.uint64(start << LENGTH_BITS | end - start)


@inline
def _parse_row(
    text: np.ndarray, at: int, dialect: tuple, ends: np.ndarray, names: np.ndarray, tally: np.ndarray
) -> tuple[int, int, int, int]:
    """A status, where the row ends, its fields up to the last that is filled, and its line breaks."""
    separator, first, second, _ = dialect
    column = width = found = folds = 0
    while True:
        wanted = (column == first) | (column == second)
        value, after = (np.uint64(0), at) if len(names) else read_digits(text, at)
        plain = (after - at == 1) | ((after > at) & (after - at < 20) & (byte_at(text, at) != ZERO))
        if plain & _ends_field(byte_at(text, after), separator) & (value < _TWO_TO_THE_63):
            filled = True
        else:
            status, start, end, after, breaks = _field(text, at, separator)
            if status != DONE:
                return status, at, 0, 0
            filled = end > start
            folds += breaks
            if wanted and breaks:
                return BROKEN_NAME, at, 0, 0
            if wanted and filled and len(names):
                value = _name_span(text, start, end, start > at, names)
            elif wanted and filled:
                is_integer, value = _integer(text, start, end, tally)
                if not is_integer:
                    return NOT_INTEGER, at, 0, 0
        column += 1
        if filled:
            width = column
            if wanted:
                ends[np.uint64(found), np.uint64(tally[ROWS])] = value
                found += 1
        if ends_line(byte_at(text, after)):
            return DONE if found == 2 or width == 0 else MISSING_END, after, width, folds
        at = _skip_padding(text, after + 1, separator)


@jit
def parse_rows(
    text: np.ndarray,
    dialect: tuple,
    ends: np.ndarray,
    lines: np.ndarray,
    names: np.ndarray,
    tally: np.ndarray,
) -> int:
    """Fill `ends` with the two fields in the order of the file: integers, or spans of `names` if given.

    The dialect is the separator (a space for any run of blanks), the two columns, and whether a comment's
    mark needs a blank after it. `ends` and `lines` need room for a row in every four bytes and one more.
    Any status but DONE is about the row at tally[STOP].
    """
    separator, spaced_comments = dialect[0], dialect[3]
    at = line = 0
    while at < len(text):
        start = _skip_padding(text, at, separator)
        byte = byte_at(text, start)
        if (byte == HASH) | (byte == PERCENT) and (not spaced_comments or byte_at(text, start + 1) <= SPACE):
            tally[COMMENTS] += 1
        else:
            status, start, width, folds = _parse_row(text, start, dialect, ends, names, tally)
            if status != DONE:
                tally[LINES], tally[STOP] = line, at
                return status
            if width:
                lines[np.uint64(tally[ROWS])] = line
                tally[ROWS] += 1
                tally[FEWEST], tally[MOST] = min(tally[FEWEST], width), max(tally[MOST], width)
            tally[FOLDED] += folds
            line += folds
        at = next_line(text, start)
        line += 1
    tally[LINES], tally[STOP] = line, at
    return DONE
