"""Tell a table's title and header from its rows, and find the two columns that hold an edge's ends."""

import re
from itertools import takewhile

from scancore.formats.sample import is_number
from scancore.support.errors import InputError

Table = list[list[str]]

_MOST_TITLE_ROWS = 20
_PAIRS = (
    *(("source", target) for target in ("target", "destination")),
    *(("src", target) for target in ("dst", "dest", "tgt", "trg")),
    ("origin", "destination"),
    ("from", "to"),
)
_HEADER_WORD = re.compile(
    r"source|target|src|dst|dest|destination|origin|from|to|node|vertex|id|name|start|end|head|tail|user"
    r"|person|friend|follower|followee|followed|sender|receiver|recipient|parent|child|citing|cited|ego|alter"
)


def end_columns(header: list[str], wanted: tuple[str, str] | None) -> tuple[int, int]:
    """Those asked for, else those named like source and target, else the first two that have a name."""
    if wanted:
        first, second = (_column(header, name) for name in wanted)
        if first == second:
            raise InputError(f"--columns names column {first + 1} twice")
        return first, second
    named = [index for index, name in enumerate(header) if name and name != "Unnamed: 0"]
    return _named_pair(header) or ((named[0], named[1]) if len(named) > 1 else (0, 1))


def _column(header: list[str], name: str) -> int:
    if name.isdecimal() and len(name) < 8 and int(name) > 0:
        return int(name) - 1
    for names in (header, [cell.casefold() for cell in header]):
        for spelling in (name, name.casefold()):
            if spelling in names:
                return names.index(spelling)
    known = f"the columns are {', '.join(map(repr, header[:20]))}" if header else "there is no header row"
    raise InputError(f"there is no column {name!r}: {known} (numbers count from 1)")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _named_pair(header: list[str]) -> tuple[int, int] | None:
    names = ["".join(w for w in _words(name) if w not in ("id", "node", "vertex")) for name in header]
    for source, target in _PAIRS:
        if source in names and target in names:
            return names.index(source), names.index(target)
    return None


def names_columns(cells: list[str], wanted: tuple[str, str]) -> bool:
    folded = [cell.casefold() for cell in cells]
    return all(name.isdecimal() or name.casefold() in folded for name in wanted)


def find_header(table: Table, wanted: tuple[str, str] | None, forced: bool) -> tuple[int | None, int]:
    """The index of the header, if there is one, and that of the first row of data."""
    top = table[:_MOST_TITLE_ROWS]
    full = [index for index, cells in enumerate(top) if sum(map(bool, cells)) > 1]
    if not full:
        return None, 0
    if wanted and not all(map(str.isdecimal, wanted)):
        header = next((index for index in full if names_columns(top[index], wanted)), full[0])
        return header, header + 1
    columns = end_columns([], wanted)
    ends = [[cells[c] if c < len(cells) else "" for c in columns] for cells in table]
    numeric = [all(map(is_number, pair)) for pair in ends]
    first_numeric = numeric.index(True) if any(numeric) else len(table)

    def could_be_title(rows: int) -> bool:
        """Rows are data if an end of theirs comes again further down, or if they hold no letter."""
        below = {end for pair in ends[rows:] for end in pair if not is_number(end)} - {""}
        return all(_words(" ".join(table[i])) and below.isdisjoint(ends[i]) for i in range(rows))

    above = [index for index in full if index < first_numeric]
    for index in above:
        if _named_pair(top[index]) and could_be_title(index):
            return index, index + 1
    if first_numeric < len(top) and 2 * sum(numeric) >= len(table) - first_numeric:
        worded = [index for index in above if not any(map(is_number, ends[index])) or not table[index][0]]
        if worded and could_be_title(worded[-1]) and not _recurs(worded[-1], ends):
            return worded[-1], worded[-1] + 1
        titles = sum(1 for _ in takewhile(lambda cells: len(cells) != len(table[first_numeric]), table))
        if not forced and could_be_title(titles := min(titles, first_numeric)):
            return None, titles
    for index in above[:3]:
        only_titles_above = all(len(cells) != len(table[index]) for cells in table[:index])
        if only_titles_above and could_be_title(index) and _reads_like_header(index, table, ends):
            return index, index + 1
    if not forced:
        return None, 0
    header = next((index for index in full if len(table[index]) >= len(table[-1])), full[0])
    return header, header + 1


def _recurs(index: int, ends: Table) -> bool:
    names = {end for end in ends[index] if end and not is_number(end)}
    return any(pair != ends[index] and not names.isdisjoint(pair) for pair in ends[index + 1 :])


def _reads_like_header(index: int, table: Table, ends: Table) -> bool:
    """For a table of names, where the types of the ends tell nothing."""
    cells, below = table[index], table[index + 1 :]
    if _recurs(index, ends):
        return False
    if not cells[0] and below and below[0][:1] in (["0"], ["1"]):
        return True  # the row numbers of pandas or R
    if any(map(is_number, cells)):
        return False
    for column in range(len(cells)):
        values = [row[column] for row in below if column < len(row) and row[column]]
        if cells[column] and len(values) > 1 and all(map(is_number, values)):
            return True
    first, second = map(_words, ends[index])
    words_below = {
        word for pair in ends[index + 1 :] if pair != ends[index] for word in _words(" ".join(pair))
    }
    if not first or not second or first[0] in words_below or second[0] in words_below:
        return False
    stem_and_marks = re.fullmatch(
        r"(.{3,}?)(1\t\1(?:2)|[ _.-]?A\t\1[ _.-]?B|_a\t\1_b)", "\t".join(ends[index])
    )
    worded = all(any(map(_HEADER_WORD.fullmatch, words)) for words in (first, second))
    return bool(below and (worded or stem_and_marks or ends[index] == ["u", "v"]))
