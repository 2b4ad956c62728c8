"""Which columns of a table hold an edge's ends, and which its value: in text, Excel, Parquet and frames."""

import re
from itertools import dropwhile, pairwise

from scancore.formats import kinds
from scancore.formats.kinds import DATE, FRACTION, INTEGER, NAME, number_of
from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.formats.tabular.column_names import DISTANCE, INDEX, TIME, VALUE, Pair
from scancore.formats.tabular.sample import FEW_ROWS, Table
from scancore.formats.values import Values
from scancore.support.errors import InputError

AS_LISTS = "--format adjlist, with --two-mode if they are different kinds of thing"

_ALIKE = 0.25  # the share of their ids that the two ends of edges have in common, at least
_MOST_COLUMNS = 64
_TELLING_ROWS = 10
_FIGURES = re.compile(r"\W*\d[\d\W]*")


class _Column:
    def __init__(self, header: list[str], rows: Table, index: int) -> None:
        self.index, self.heading = index, header[index] if index < len(header) else ""
        self.meaning = column_names.other_meaning(self.heading) if index < len(header) else None
        self.texts = [row[index] if index < len(row) else "" for row in rows]
        self.kind = kinds.usual_kind(self.texts[:FEW_ROWS])
        self.cells: list = list(map(kinds.whole_number, self.texts)) if self.kind == INTEGER else self.texts
        self.ids: set = set(self.cells) - {"", None}
        self.rises = self.kind == INTEGER and all(a <= b for a, b in pairwise(filter(None, self.cells)))

    def likeness(self, other: "_Column", complete: bool) -> float:
        """The share of ids in common. At the start of a long, sorted table, the sources are still few."""
        shared, sizes = len(self.ids & other.ids), (len(self.ids), len(other.ids))
        return shared / (min(sizes) if not complete and shared >= 30 else max(*sizes, 1))

    def loops(self, other: "_Column") -> int:
        return sum(a == b not in ("", None) for a, b in zip(self.cells, other.cells, strict=True))

    def is_a_further_end(self, first: "_Column", second: "_Column") -> bool:
        """It draws as freely on the same ids, but never on those of its own row, as a weight would."""
        if self.meaning or self.rises or self.kind != second.kind or 2 * len(self.ids) < len(second.ids):
            return False
        ids = second.ids | (first.ids if first.kind == self.kind else set())
        if self.kind == INTEGER and len(self.cells) >= _TELLING_ROWS:
            overhang = max(abs(max(self.ids) - max(ids)), min(ids) - min(self.ids))
            is_alike = 10 * overhang <= max(ids) - min(ids)
        else:
            is_alike = self.kind == NAME and 2 * len(self.ids & ids) > len(self.ids) > 2
        return is_alike and not (self.loops(first) or self.loops(second))

    def __str__(self) -> str:
        return repr(self.heading) if self.heading else f"column {self.index + 1}"


def _columns(header: list[str], rows: Table) -> list[_Column]:
    width = min(max([len(header), *map(len, rows)]), _MOST_COLUMNS)
    columns = (_Column(header, rows, index) for index in range(width))
    return [column for column in columns if column.kind or column.heading]


def choose_columns(header: list[str], rows: Table, complete: bool, width: int, request: Request) -> list[int]:
    """Those of the ends and of any values, in a table that is so wide."""
    ends = choose_ends(header, rows, complete, request)
    values = choose_values(header, rows, ends, request.values)
    if max(columns := [*ends] if values is None else [*ends, values]) >= width:
        raise InputError(f"there is no column {max(columns) + 1}: the table has only {width}")
    return columns


def choose_ends(header: list[str], rows: Table, complete: bool, request: Request) -> Pair:
    """`rows` are the table's first, and `complete` says that there are no more."""
    if request.columns:
        return asked_for(header, request.columns)
    if named := column_names.source_and_target(header):
        return named
    columns = _columns(header, rows)
    left = list(dropwhile(lambda column: column.meaning, columns))
    left = left if left[1:] else [column for column in columns if column.heading] or columns
    if len(left) < 2:
        return 0, 1
    (first, second), twins = left[:2], list(column_names.twins(header))
    opening, own = (first.index, second.index), first.likeness(second, complete)
    are_named = all(column_names.is_heading(c.heading) and c.heading.lower() != "id" for c in left[:2])
    overlaps = bool(twins) and twins[0][0] <= second.index
    if twins and opening not in twins and not are_named and (overlaps or second.meaning or not own):
        return twins[0]
    if not rows or (opening in twins and second.kind != FRACTION):
        return opening
    rival = None
    if overlaps or not are_named:
        key = next((key for key in request.partition_keys if not column_names.other_meaning(key)), None)
        if key and not (first.kind == NAME and own):
            raise InputError(f"the folder is split by {key!r}, which may be an end; pick two with --columns")
        if opening not in twins and not request.two_mode:
            rival = (
                [_Column(header, rows, index) for index in twins[0]] if overlaps else _rival(left, complete)
            )
        if not rival and (cause := _why_no_graph(left, own, complete)):
            raise InputError(f"this table is not a graph: {cause}; if it is one, use {_flag(first, second)}")
    others = [_reading(*rival)] if rival else []
    is_wide = not header and len(left) > max(len(rows), 4) and len({column.kind for column in left}) == 1
    is_unexplained = is_wide or any(column.is_a_further_end(first, second) for column in left[2:])
    if is_unexplained and not (request.format or request.values.column):
        others = others + _readings_as_lists(columns, complete) or [_reading(*left[1:3])]
    if others:
        raise InputError(f"the ends of the edges may be {', or '.join([_reading(first, second), *others])}")
    return opening


def _reading(first: _Column, second: _Column) -> str:
    return f"{first} and {second} ({_flag(first, second)})"


def _readings_as_lists(columns: list[_Column], complete: bool) -> list[str]:
    """Those that the rows allow."""
    rows = len(columns[0].cells)
    if len(columns[0].ids) == rows:
        return [f"each row may list a vertex and its neighbours ({AS_LISTS})"]
    ids = set().union(*(column.ids for column in columns))
    return [
        f"row i may list the neighbours of vertex i, counted from {start} (--format adjlist-from-{start})"
        for start in (0, 1)
        if all(type(own) is int and start <= own and (own < rows + start or not complete) for own in ids)
    ]


def _rival(columns: list[_Column], complete: bool) -> list[_Column] | None:
    """A pair that is more like ends than the first two columns are. Ends share ids, but not within a row."""
    if len(columns) < 3:
        return None
    first, second, third = columns[:3]
    if second.ids and not any(character.isalnum() for cell in second.texts for character in cell):
        return [first, third]  # as in a -> b
    if first.kind in (DATE, FRACTION) and first.kind != second.kind == third.kind:
        return [second, third]
    own, is_counter = first.likeness(second, complete), first.rises and len(first.ids) == len(first.cells)
    for one, other in ((second, third), (first, third), *([columns[2:4]] if columns[3:] and not own else [])):
        likeness, are_names = one.likeness(other, complete), one.kind == NAME
        if other.meaning or not (likeness >= _ALIKE if own or not are_names else likeness):
            continue
        # Without headings the first two columns are the custom, unless the first may count rows or time.
        is_open = one is second and (bool(first.heading) or first.rises) and 2 * likeness >= own
        excess = first.loops(second) - one.loops(other)
        is_better = likeness > 2 * own or (is_open and excess >= (0 if first.heading or is_counter else 1))
        if is_better and (are_names or len(one.ids & other.ids) >= (2 if is_counter and not own else 4)):
            return [one, other]
    # In a large graph the first rows share few ids, so their kinds and ranges must tell.
    is_varied = second.kind == third.kind and 10 * min(len(second.ids), len(third.ids)) > len(first.cells)
    if not complete and first.rises and is_varied and second.kind in (INTEGER, NAME):
        lower, higher = sorted((max(second.ids), max(third.ids)))
        if second.kind == NAME or (higher < 1.1 * lower and (is_counter or min(first.ids) > higher)):
            return [second, third]
    return None


def _why_no_graph(columns: list[_Column], likeness: float, complete: bool) -> str | None:
    (first, second), rows = columns[:2], len(columns[0].cells)
    is_binary = [column.ids <= {0, 1} for column in columns]
    if rows >= 3 and columns[2:] and (all(is_binary[:2]) or (columns[4:] and all(is_binary[1:5]))):
        return "it holds 0 and 1 like an adjacency matrix, but lacks a matrix's layout"
    is_listing = first.kind == NAME and len(first.ids) == rows > 2 and columns[3:] and second.heading
    if is_listing and all(column.kind in (INTEGER, FRACTION) for column in columns[1:]):
        return "each row is a name and numbers (if they are a matrix, use --format matrix)"
    is_seen_well = rows >= 5 and (complete or len(columns) > 2 or first.kind != second.kind)
    if (second.kind in (FRACTION, DATE) or first.kind == FRACTION) and is_seen_well and likeness < _ALIKE:
        return "its first columns hold measurements or dates"
    if second.heading.casefold() in ("name", "label") and len(first.ids) == rows and not likeness:
        return "it lists vertices, and no edges"
    return f"{second} names no vertex" if second.heading and second.meaning and not likeness else None


def _flag(first: _Column, second: _Column) -> str:
    return f"--columns {first.index + 1},{second.index + 1}"


def asked_for(header: list[str], wanted: tuple[str, str]) -> Pair:
    first, second = (_find(header, name) for name in wanted)
    if first == second:
        raise InputError(f"--columns names column {first + 1} twice")
    return first, second


def _find(header: list[str], name: str) -> int:
    if name.isdecimal() and len(name) < 8 and int(name) > 0:
        return int(name) - 1
    for names, spelling in ((header, name), ([cell.casefold() for cell in header], name.casefold())):
        if spelling in names:
            return names.index(spelling)
    known = f"the columns are {', '.join(map(repr, header[:20]))}" if header else "there is no header row"
    raise InputError(f"there is no column {name!r}: {known} (numbers count from 1)")


def choose_values(header: list[str], rows: Table, ends: Pair, values: Values) -> int | None:
    """The column that is named, or else the only further one of numbers. `values` learns what it holds."""
    if values.ignored:
        return None
    if values.column is not None:
        found = [_Column(header, rows, _find(header, values.column))]
        if found[0].index in ends:
            raise InputError(f"column {found[0].index + 1} is an end of the edges, so it holds no weights")
    else:
        further = [
            c for c in _columns(header, rows) if c.index not in ends and (header or c.index > min(ends))
        ]
        held = {column: _content(column) for column in further}
        found = [column for column in further if re.match(r"(?i)\s*weights?\b", column.heading)]
        found = found[:1] or [column for column in further if held[column] == "numbers"]
        if not found:
            found = [c for c in further if held[c] in (DISTANCE, "flags", TIME if values.filters else "")]
            values.are_weights = False
    if found[1:]:
        shown = ", ".join(map(str, found[:8])) + (", ..." if found[8:] else "")
        values.question = f"the values may be in any of {shown}; name one with --weight, or use --no-weights"
        if values.filters:
            raise InputError(values.question.removesuffix(", or use --no-weights"))
    if len(found) != 1:
        return None
    values.place = f"the column {found[0]}" if found[0].heading else str(found[0])
    return found[0].index


def _content(column: _Column) -> str | None:
    numbers = {cell: number_of(cell) for cell in column.texts}
    filled = [numbers[cell] for cell in column.texts if numbers[cell] == numbers[cell]]
    if column.meaning == VALUE and 2 * len(list(filter(_FIGURES.fullmatch, column.texts))) > len(filled):
        return "numbers"  # even if they are written like $5 or 1,200,000, so that they are not passed over
    if 2 * filled.count(None) >= len(filled) or column_names.words(column.heading)[-1:] == ["id"]:
        return None
    if not any(kinds.is_number(cell.replace(",", ".")) for cell in numbers):
        return "flags"
    if column.meaning in (INDEX, TIME, DISTANCE):
        return column.meaning
    # Seconds or milliseconds from 1980 to 2100.
    is_clock = all(3e8 < number < 4e9 or 3e11 < number < 4e12 for number in filled if number is not None)
    return TIME if is_clock and not column.meaning else "numbers"
