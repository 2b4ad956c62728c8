"""Tell a table's title and header from its rows, and find the two columns that hold an edge's ends."""

import re
from collections.abc import Iterator

from scancore.formats.sample import is_number
from scancore.support.errors import InputError

Table = list[list[str]]

_MOST_TITLE_ROWS = 20
_PAIRS = (
    *(("source", target) for target in ("target", "destination")),
    *(("src", target) for target in ("dst", "dest", "tgt", "trg")),
    ("origin", "destination"),
    ("from", "to"),
    ("von", "nach"),
    ("quelle", "ziel"),
    ("origen", "destino"),
)
_HEADER_WORD = re.compile(
    r"source|target|src|dst|dest|destination|origin|from|to|node|vertex|id|name|start|end|head|tail|user"
    r"|person|friend|follower|followee|followed|sender|receiver|recipient|parent|child|citing|cited|ego|alter"
    r"|left|right|caller|callee"
)
_STEM_TWICE = re.compile(r"(.{3,}?)(1\t\1(?:2)|[ _.-]?A\t\1[ _.-]?B|_a\t\1_b)")  # gene1 and gene2
_CODE = re.compile(r"[\d@]")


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
    full = [index for index, cells in enumerate(table[:_MOST_TITLE_ROWS]) if sum(map(bool, cells)) > 1]
    if not full:
        return None, 0
    if wanted and not all(map(str.isdecimal, wanted)):
        named = next((index for index in full if names_columns(table[index], wanted)), full[0])
        return named, named + 1
    top = _Top(table, end_columns([], wanted))
    header = next(top.headers([index for index in full if index < top.first_numeric]), None)
    if header is None and forced:
        header = next((index for index in full if len(table[index]) >= len(table[-1])), full[0])
    return (None, top.titles_above_numbers()) if header is None else (header, header + 1)


class _Top:
    """The first rows of a table, and the evidence that they give."""

    def __init__(self, table: Table, columns: tuple[int, int]) -> None:
        self.table = table
        self.ends = [[cells[c] if c < len(cells) else "" for c in columns] for cells in table]
        numeric = [all(map(is_number, pair)) for pair in self.ends]
        self.first_numeric = numeric.index(True) if any(numeric) else len(table)
        below = numeric[self.first_numeric :]
        self.holds_numbers = self.first_numeric < min(_MOST_TITLE_ROWS, len(table)) and 2 * sum(below) >= len(
            below
        )

    def headers(self, rows: list[int]) -> Iterator[int]:
        """Those of the rows that could be the header, the likeliest first."""
        yield from (row for row in rows if _named_pair(self.table[row]) and self._are_titles(row))
        if self.holds_numbers:
            worded = [
                row for row in rows if not any(map(is_number, self.ends[row])) or not self.table[row][0]
            ]
            yield from (row for row in worded[-1:] if self._are_titles(row) and not self._recurs(row))
            return
        for row in rows[:3]:
            stands_apart = all(len(cells) != len(self.table[row]) for cells in self.table[:row])
            if stands_apart and self._are_titles(row) and not self._recurs(row) and self._heads_names(row):
                yield row

    def titles_above_numbers(self) -> int:
        if not self.holds_numbers:
            return 0
        widths = [len(cells) for cells in self.table]
        titles = widths.index(widths[self.first_numeric])
        return titles if self._are_titles(titles) else 0

    def _are_titles(self, rows: int) -> bool:
        """The top rows are data if an end of theirs comes again further down, or if they hold no letter."""
        below = {end for pair in self.ends[rows:] for end in pair if end and not is_number(end)}
        return all(
            _words(" ".join(self.table[row])) and below.isdisjoint(self.ends[row]) for row in range(rows)
        )

    def _ends_below(self, row: int) -> list[str]:
        return [end for pair in self.ends[row + 1 :] if pair != self.ends[row] for end in pair if end]

    def _recurs(self, row: int) -> bool:
        return any(end in self.ends[row] and not is_number(end) for end in self._ends_below(row))

    def _heads_names(self, row: int) -> bool:
        """In a table of names, the types of the ends tell nothing."""
        cells, below = self.table[row], self.table[row + 1 :]
        if not cells[0] and below and below[0][:1] in (["0"], ["1"]):
            return True  # the row numbers of pandas or R
        if any(map(is_number, cells)):
            return False
        if row and len(self.table[0]) == 1 and len(_words(self.table[0][0])) > 1:
            return True  # it stands under a title
        for column in range(len(cells)):
            values = [other[column] for other in below if column < len(other) and other[column]]
            if cells[column] and values and all(map(is_number, values)):
                return True
        return _unlike(self.ends[row], self._ends_below(row))


def _unlike(pair: list[str], names: list[str]) -> bool:
    """Whether a pair reads like two headings, and the names under it do not."""
    if len(names) > 5 and not _CODE.search(" ".join(pair)) and all(map(_CODE.search, names)):
        return True
    first, second = map(_words, pair)
    if not first or not second or {first[0], second[0]} & set(_words(" ".join(names))):
        return False
    worded = all(any(map(_HEADER_WORD.fullmatch, words)) for words in (first, second))
    return bool(worded or (names and (_STEM_TWICE.fullmatch("\t".join(pair)) or pair == ["u", "v"])))
