"""The first rows of a table in text, and the separator that they show."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

from scancore.formats.kinds import is_number
from scancore.formats.parser import Text
from scancore.formats.registry import SEPARATORS
from scancore.formats.request import Request

Table = list[list[str]]

MOST_ROWS = 5000
FEW_ROWS = 200  # enough for the separator, and for two columns
CELL_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#NAME?")
CELL_ERROR = "|".join(map(re.escape, CELL_ERRORS))

_ANY_WIDTH = 1 << 30
_MARKED = re.compile(rf"(?!{CELL_ERROR})[ \t]*[#%](?P<stuck>\S)?")
_OPEN_QUOTE = re.compile(r'(?:^|[\t;,| ])"(?>(?:[^"]++|"")*)\Z')
_CLOSING_QUOTE = re.compile(r'(?>(?:[^"]++|"")*)"')
_QUOTED = r'"((?>(?:[^"]++|"")*))"'
_NESTED = r"[(\[{](?>(?:[^][(){}]|%s){0,999})[)\]}]"
# NetworkX's attributes may hold any text. The limits keep a line of open brackets from taking quadratic time.
_BRACKETS = r"\{'[^']*+': .{0,999}\}(?=.?\Z)|" + _NESTED % (_NESTED % (_NESTED % "(?!)"))
_ENCLOSED = re.compile(rf"(?<![^\t;,| ])(?:{_QUOTED}(?![^\t;,| ])|{_BRACKETS})")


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
    widest_marked: int  # a line such as "#tag,ann" is a row if it has at most so many fields
    complete: bool  # whether the file has no further rows

    @property
    def declares_edges(self) -> bool:
        """As the headers of SNAP and KONECT do."""
        return any(self.konect + self.promise)

    @property
    def promise(self) -> tuple[int, int]:
        """The line on which SNAP or KONECT states the number of rows, and that number; or zeros."""
        pattern = r"% *(\d{1,18}) \d+ \d+\s*$" if self.konect else r"# *Nodes: *\d+,?\s+Edges: *(\d{1,18}\b|)"
        matches = ((row.line, re.match(pattern, row.text)) for row in self.comments)
        return next(((line, int(match[1] or 0)) for line, match in matches if match), (0, 0))

    @property
    def konect(self) -> tuple[str, ...]:
        """The kind of network and of weights, as KONECT's first line gives them."""
        match = re.match(r"% *(a?sym|bip)\b *(\w*)", self.comments[0].text) if self.comments else None
        return match.groups() if match else ()

    def is_comment(self, line: str) -> bool:
        marked = _MARKED.match(line)
        return bool(
            marked and not (marked["stuck"] and 1 < len(split(line, self.separator)) <= self.widest_marked)
        )


def take_sample(text: Text, request: Request, most: int = FEW_ROWS) -> Sample:
    lines, declared, complete = _first_lines(text, most)
    plain = [row for row in lines if not _MARKED.match(row.text)]
    judged = plain or [row for row in lines if not re.match(r"[ \t]*.(\s|\Z)", row.text)]
    separator = request.separator or declared or find_separator([row.text for row in judged])
    cells = {row: split(row.text, separator) for row in judged}
    table = list(cells.values())
    if most < MOST_ROWS and not complete and any(len(row) > 2 for row in table[1:]):
        return take_sample(text, replace(request, separator=separator), MOST_ROWS)
    # Among numbers, # and % start comments. Among names, they may start a name.
    are_numbers = 2 * sum(is_number(row[0]) for row in table[1:] if row) >= len(table) > 1
    widest = 0 if request.comments or are_numbers else max(map(len, table), default=0)
    sample = Sample([], [], [], separator, _ANY_WIDTH if request.names else widest, complete)
    rows = [row for row in lines if not sample.is_comment(row.text)]
    table = [cells.get(row) or split(row.text, separator) for row in rows]
    # At the very top they start comments too, unless they have ends in common with other rows.
    top = rows.index(plain[0]) if plain else len(rows)
    uses = Counter(cell for row in table for cell in set(row[:2]))
    if not request.names and all(uses[cell] == 1 for row in table[:top] for cell in row[:2]):
        rows, table = rows[top:], table[top:]
    comments = [row for row in lines if not rows or row.line < rows[0].line]
    return replace(sample, comments=comments, rows=rows, table=table)


def _first_lines(text: Text, most: int) -> tuple[list[Row], str | None, bool]:
    """The rows and comments, the separator that Excel's line "sep=;" declares, and whether that is all."""
    rows: list[Row] = []
    declared, in_quotes, counted = None, False, 0
    for number, start, end, line in text.lines():
        if in_quotes:
            in_quotes = not _CLOSING_QUOTE.match(line)
            if not in_quotes:
                rows[-1] = replace(rows[-1], text=f"{rows[-1].text} {line}", last_line=number, end=end)
        elif counted == most:
            return rows, declared, False
        elif number == 1 and re.fullmatch(r"sep=[\t;,|]", line):
            declared = line[-1]
        elif marked := _MARKED.match(line):
            rows.append(Row(number, start, line, number, end))
            counted += bool(counted and marked["stuck"])
        elif line.strip(' \t;,|"'):
            rows.append(Row(number, start, re.sub(r"(?<=\S) # .*", "", line), number, end))
            in_quotes, counted = '"' in line and bool(_OPEN_QUOTE.search(line)), counted + 1
    return rows, declared, text.all_in_head


def split(line: str, separator: str) -> list[str]:
    """The fields up to the last that is filled. No separator counts within quotes or brackets."""
    if re.search(r'["(\[{]', line):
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
        return re.compile(rf"[ \t]*+(?:{_QUOTED}|((?>{_BRACKETS}|)[^ \t]*+))(?:[ \t]|\Z)")
    mark = re.escape(separator)
    return re.compile(rf" *+(?:{_QUOTED} *+|((?>{_BRACKETS}|)[^{mark}]*+)){mark}")


def find_separator(lines: list[str]) -> str:
    """One that cuts out two numbers, else one that cuts most rows. Names may hold blanks: they come last."""
    lines = [
        _ENCLOSED.sub(lambda found: re.sub(r"[\t;,| ]", "_", found[1] or found[0]), line) for line in lines
    ]
    tables = {mark: [split(line, mark) for line in lines] for mark in SEPARATORS.values()}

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
    if "|" in cutting and " " in lines[0]:
        cutting.remove("|")  # as in "gi|12 gi|34"
    if not cutting and not any(len(cells) > 1 for cells in tables[" "]):
        return next((mark for mark in ";," if any(mark in line for line in lines)), " ")
    return max(cutting, key=regularity, default=" ")
