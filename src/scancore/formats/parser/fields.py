"""The compiled parser of delimited rows: two chosen fields of each, as integers or as names."""

import numpy as np

from scancore.formats.parser import (
    HASH,
    LINE_FEED,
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
from scancore.support.jit import inline, int64, jit

DONE, NOT_INTEGER, OPEN_QUOTE, MISSING_END, BROKEN_NAME, STRAY_QUOTE = range(6)
# The entries of `tally`. A row's line is counted from 0 within its block.
ROWS, LINES, STOP, NEGATIVE, UNSIGNED, COMMENTS, MARKED, FOLDED, FEWEST, MOST, TALLIES = range(11)

_LONGEST_BRACKETS = 1000
_OPENING, _CLOSING = tuple(b"([{"), tuple(b")]}")
_TEN_TO_THE_19 = np.uint64(10**19)
_TWO_TO_THE_63 = np.uint64(2**63)


@inline
def _is_padding(byte: int, separator: int) -> bool:
    return (byte == SPACE) | ((byte == TAB) & (separator != TAB))


@inline
def _ends_field(byte: int, separator: int) -> bool:
    return (byte == separator) | ends_line(byte) | ((separator == SPACE) & (byte == TAB))


@inline
def skip_padding(text: np.ndarray, at: int, separator: int) -> int:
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
def _is_one_of(byte: int, three: tuple) -> bool:
    return (byte == three[0]) | (byte == three[1]) | (byte == three[2])


@inline
def _past_brackets(text: np.ndarray, start: int) -> int:
    """Where the bracket at `start` has been closed, or `start` if it is not."""
    depth = 0
    for at in range(start, start + _LONGEST_BRACKETS):
        byte = byte_at(text, at)
        depth += int64(_is_one_of(byte, _OPENING)) - int64(_is_one_of(byte, _CLOSING))
        if depth == 0:
            return at + 1
        if ends_line(byte):
            break
    return start


@inline
def field(text: np.ndarray, at: int, separator: int) -> tuple[int, int, int, int, int]:
    """A status, the start and end of the field's content, where the field ends, and its line breaks."""
    if byte_at(text, at) == QUOTE:
        closing, breaks = _closing_quote(text, at)
        if closing == len(text):
            return OPEN_QUOTE, at, at, at, 0
        after = closing + 1 if separator == SPACE else skip_padding(text, closing + 1, separator)
        if _ends_field(byte_at(text, after), separator):
            return DONE, at + 1, closing, after, breaks
        if breaks:
            return STRAY_QUOTE, at, at, at, 0
    after = _past_brackets(text, at) if _is_one_of(byte_at(text, at), _OPENING) else at
    after = skip_ordinary(text, after, separator)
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
def _plain_integer(text: np.ndarray, at: int) -> tuple[bool, np.uint64, int]:
    value, after = read_digits(text, at)
    is_plain = (after - at == 1) | ((after > at) & (after - at < 20) & (byte_at(text, at) != ZERO))
    return is_plain & (value < _TWO_TO_THE_63), value, after


@inline
def _parse_plain_pairs(
    text: np.ndarray,
    at: int,
    line: int,
    separator: int,
    ends: np.ndarray,
    lines: np.ndarray,
    tally: np.ndarray,
) -> tuple[int, int]:
    """Go on for as long as a line is two integers and nothing else, as in most large files."""
    row = first_row = tally[ROWS]
    while at < len(text):
        is_plain, source, after = _plain_integer(text, at)
        between = byte_at(text, after)
        if not (is_plain & ((between == separator) | ((separator == SPACE) & (between == TAB)))):
            break
        is_plain, target, after = _plain_integer(text, after + 1)
        if not (is_plain & (byte_at(text, after) == LINE_FEED)):
            break
        ends[0, np.uint64(row)], ends[1, np.uint64(row)], lines[np.uint64(row)] = source, target, line
        at, row, line = after + 1, row + 1, line + 1
    if row > first_row:
        tally[ROWS], tally[FEWEST], tally[MOST] = row, 2, max(tally[MOST], 2)
    return at, line


@inline
def _parse_row(
    text: np.ndarray, at: int, dialect: tuple, ends: np.ndarray, names: np.ndarray, tally: np.ndarray
) -> tuple[int, int, int, int]:
    """A status, where the row ends, its fields up to the last that is filled, and its line breaks."""
    separator, first, second, _ = dialect
    column = width = found = folds = 0
    while True:
        wanted = (column == first) | (column == second)
        is_plain, value, after = (False, np.uint64(0), at) if len(names) else _plain_integer(text, at)
        if is_plain & _ends_field(byte_at(text, after), separator):
            filled = True
        else:
            status, start, end, after, breaks = field(text, at, separator)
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
        at = skip_padding(text, after + 1, separator)


@jit
def parse_rows(
    text: np.ndarray,
    dialect: tuple,
    ends: np.ndarray,
    lines: np.ndarray,
    starts: np.ndarray,
    names: np.ndarray,
    tally: np.ndarray,
) -> int:
    """Fill `ends` with the two fields in the order of the file: integers, or spans of `names` if given.

    The dialect is the separator (a space for any run of blanks), the two columns, and the most fields of a
    row that starts like #tag. Any other line that starts with # or % is a comment. `ends`, `lines` and
    `starts`, unless that is empty, need room for a row in every four bytes and one more. Any status but
    DONE is about the row at tally[STOP].
    """
    separator, widest_marked = dialect[0], dialect[3]
    at = line = width = 0
    may_be_pairs = dialect[1] + dialect[2] == 1 and not len(names) and not len(starts)
    while at < len(text):
        start = first = skip_padding(text, at, separator)
        is_marked = (byte_at(text, start) == HASH) | (byte_at(text, start) == PERCENT)
        if is_marked and (not widest_marked or byte_at(text, start + 1) <= SPACE):
            tally[COMMENTS] += 1
        else:
            status, start, width, folds = _parse_row(text, start, dialect, ends, names, tally)
            if is_marked and (status == MISSING_END or width > widest_marked):
                tally[COMMENTS] += 1
                width = 0
            elif status != DONE:
                tally[LINES], tally[STOP] = line, at
                return status
            if width:
                lines[np.uint64(tally[ROWS])] = line
                if len(starts):
                    starts[np.uint64(tally[ROWS])] = first
                tally[ROWS] += 1
                tally[MARKED] += is_marked
                tally[FEWEST], tally[MOST] = min(tally[FEWEST], width), max(tally[MOST], width)
            tally[FOLDED] += folds
            line += folds
        at = next_line(text, start)
        line += 1
        if may_be_pairs and width == 2 and byte_at(text, start) == LINE_FEED:
            at, line = _parse_plain_pairs(text, at, line, separator, ends, lines, tally)
    tally[LINES], tally[STOP] = line, at
    return DONE
