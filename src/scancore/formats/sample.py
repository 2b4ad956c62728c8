"""The first rows of an edge list, and the separator that they show."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from scancore.formats.text import Text

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}

CELL_ERROR = r"#(N/A\b|(REF|VALUE|DIV/0|NUM|NULL)!|NAME\?)"

_ROWS = 200
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")
_OPEN_QUOTE = re.compile(r'(?:^|[\t;,| ])"(?:[^"]|"")*+\Z')
_CLOSING_QUOTE = re.compile(r'(?:[^"]|"")*+"')
# NetworkX's attributes and a trailing comment hold separators that mean nothing.
_TRAILER = re.compile(r"(?<=\S) (\{('[^{]*)?\}|# .*)\Z")
_SECOND_HASHTAG = re.compile(r"[#%]?\w[^\t;,| ]*[\t;,| ] *[#%]\w+([\t;,| ]\S*)?")


@dataclass(frozen=True)
class Row:
    line: int
    start: int
    text: str
    last_line: int
    end: int  # where the next line starts


@dataclass(frozen=True)
class Sample:
    comments: list[Row]  # those above the first row
    rows: list[Row]
    spaced_comments: bool
    declared_separator: str | None  # by Excel's line "sep=;"


def take_sample(text: Text, names: bool) -> Sample:
    spaced = names or any(_SECOND_HASHTAG.fullmatch(line) for *_, line in islice(text.lines(), _ROWS))
    comment = re.compile(r"[ \t]*[#%](\s|\Z)" if spaced else r"[ \t]*[#%]")
    comments: list[Row] = []
    rows: list[Row] = []
    declared, in_quotes = None, False
    for number, start, end, line in text.lines():
        if in_quotes:
            in_quotes = not _CLOSING_QUOTE.match(line)
            if not in_quotes:
                rows[-1] = replace(rows[-1], text=f"{rows[-1].text} {line}", last_line=number, end=end)
        elif len(rows) == _ROWS:
            break
        elif comment.match(line) and not re.match(CELL_ERROR, line):
            if not rows:
                comments.append(Row(number, start, line, number, end))
        elif number == 1 and re.fullmatch(r"sep=[\t;,|]", line):
            declared = line[-1]
        elif line.strip(' \t;,|"'):
            rows.append(Row(number, start, _TRAILER.sub("", line), number, end))
            in_quotes = bool(_OPEN_QUOTE.search(line))
    return Sample(comments, rows, spaced, declared)


def split(line: str, separator: str) -> list[str]:
    """The fields up to the last that is filled."""
    found = [
        quoted.replace('""', '"') or plain.strip(" \t")
        for quoted, plain in _field_pattern(separator).findall(line + separator)
    ]
    while found and not found[-1]:
        found.pop()
    return found


@cache
def _field_pattern(separator: str) -> re.Pattern:
    if separator == " ":
        return re.compile(r'[ \t]*+(?:"((?:[^"]|"")*+)"|([^ \t]*+))(?:[ \t]|\Z)')
    mark = re.escape(separator)
    return re.compile(rf' *+(?:"((?:[^"]|"")*+)" *+|([^{mark}]*+)){mark}')


def is_number(field: str) -> bool:
    return bool(_NUMBER.fullmatch(field))


def find_separator(rows: list[Row]) -> str:
    """One that cuts out two numbers, else one that cuts most rows. Names may hold blanks: they come last."""
    tables = {mark: [split(row.text, mark) for row in rows] for mark in SEPARATORS.values()}

    def mostly(flags: list[bool]) -> bool:
        later = flags[len(flags) // 2 :]  # below any title
        return any(flags) and (2 * sum(later) > len(later) or 2 * sum(flags) >= len(flags))

    def regularity(mark: str) -> tuple[int, int]:
        widths = Counter(len(cells) for cells in tables[mark] if len(cells) > 1)
        return widths.total(), max(widths.values())

    numeric = [
        mark
        for mark, table in tables.items()
        if mostly([len(cells) > 1 and is_number(cells[0]) and is_number(cells[1]) for cells in table])
    ]
    if numeric == ["\t", " "] and any(len(cells) > 2 and all(cells) for cells in tables["\t"]):
        return "\t"  # a table with further columns, in which an empty cell must not close up
    if numeric:
        return max(numeric, key=regularity)
    cutting = [mark for mark in "\t;,|" if mostly([len(cells) > 1 for cells in tables[mark]])]
    if "|" in cutting and " " in rows[0].text:
        cutting.remove("|")  # as in "gi|12 gi|34"
    if not cutting and not any(len(cells) > 1 for cells in tables[" "]):
        return next((mark for mark in ";," if any(mark in row.text for row in rows)), " ")
    return max(cutting, key=regularity, default=" ")
