"""The first rows of a table in text, and the separator that they show."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from scancore.formats.kinds import is_number
from scancore.formats.parser import Text
from scancore.formats.registry import SEPARATORS
from scancore.formats.request import Request

Table = list[list[str]]

MOST_ROWS = 5000
CELL_ERROR = r"#(N/A\b|(REF|VALUE|DIV/0|NUM|NULL)!|NAME\?)"

FEW_ROWS = 200  # enough for the separator, and for two columns
_OPEN_QUOTE = re.compile(r'(?:^|[\t;,| ])"(?>(?:[^"]++|"")*)\Z')
_CLOSING_QUOTE = re.compile(r'(?>(?:[^"]++|"")*)"')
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
    table: Table  # the cells of the rows
    separator: str
    spaced_comments: bool  # "#tag" is a name and only "# text" a comment
    complete: bool  # whether the file has no further rows

    @property
    def declares_edges(self) -> bool:
        """As the headers of SNAP and KONECT do."""
        return any(re.match(r"% *(a?sym|bip)\b|# *Nodes: *\d+,?\s+Edges:", row.text) for row in self.comments)


def take_sample(text: Text, request: Request) -> Sample:
    spaced = request.names or any(
        _SECOND_HASHTAG.fullmatch(line) for *_, line in islice(text.lines(), FEW_ROWS)
    )
    comments, rows, declared, complete = _first_rows(text, spaced, FEW_ROWS)
    separator = request.separator or declared or find_separator(rows)
    table = [split(row.text, separator) for row in rows]
    if not complete and any(len(cells) > 2 for cells in table[1:]):
        comments, rows, _, complete = _first_rows(text, spaced, MOST_ROWS)
        table = [split(row.text, separator) for row in rows]
    return Sample(comments, rows, table, separator, spaced, complete)


def comment_pattern(spaced: bool) -> re.Pattern:
    return re.compile(r"[ \t]*[#%](\s|\Z)" if spaced else r"[ \t]*[#%]")


def _first_rows(text: Text, spaced: bool, most: int) -> tuple[list[Row], list[Row], str | None, bool]:
    """The comments, the rows, the separator that Excel's line "sep=;" declares, and whether that is all."""
    comment = comment_pattern(spaced)
    comments: list[Row] = []
    rows: list[Row] = []
    declared, in_quotes = None, False
    for number, start, end, line in text.lines():
        if in_quotes:
            in_quotes = not _CLOSING_QUOTE.match(line)
            if not in_quotes:
                rows[-1] = replace(rows[-1], text=f"{rows[-1].text} {line}", last_line=number, end=end)
        elif len(rows) == most:
            return comments, rows, declared, False
        elif comment.match(line) and not re.match(CELL_ERROR, line):
            if not rows:
                comments.append(Row(number, start, line, number, end))
        elif number == 1 and re.fullmatch(r"sep=[\t;,|]", line):
            declared = line[-1]
        elif line.strip(' \t;,|"'):
            rows.append(Row(number, start, _TRAILER.sub("", line), number, end))
            in_quotes = '"' in line and bool(_OPEN_QUOTE.search(line))
    return comments, rows, declared, text.all_in_head


def split(line: str, separator: str) -> list[str]:
    """The fields up to the last that is filled."""
    if '"' in line:
        matches = _field_pattern(separator).findall(line + separator)
        found = [quoted.replace('""', '"') or plain.strip(" \t") for quoted, plain in matches]
    elif separator == " ":
        found = list(filter(None, line.replace("\t", " ").split(" ")))
    else:
        found = [cell.strip(" \t") for cell in line.split(separator)]
    while found and not found[-1]:
        found.pop()
    return found


@cache
def _field_pattern(separator: str) -> re.Pattern:
    if separator == " ":
        return re.compile(r'[ \t]*+(?:"((?>(?:[^"]++|"")*))"|([^ \t]*+))(?:[ \t]|\Z)')
    mark = re.escape(separator)
    return re.compile(rf' *+(?:"((?>(?:[^"]++|"")*))" *+|([^{mark}]*+)){mark}')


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
