"""The one rule for which two columns of a table hold an edge's ends: in text, Excel, Parquet and frames."""

from itertools import dropwhile, groupby, pairwise
from math import gcd

from scancore.formats.kinds import DATE, FRACTION, INTEGER, NAME, usual_kind, whole_number
from scancore.formats.request import Request, Weights
from scancore.formats.tabular import column_names
from scancore.formats.tabular.column_names import Pair
from scancore.formats.tabular.sample import Table
from scancore.support.errors import InputError

_LEAST_OVERLAP = 0.25


class _Column:
    def __init__(self, rows: Table, index: int, heading: str) -> None:
        self.index, self.heading = index, heading
        cells = [row[index] if index < len(row) else "" for row in rows]
        self.kind = usual_kind(cells[:200])
        self.cells: list = [whole_number(cell) for cell in cells] if self.kind == INTEGER else cells
        self.values: set = set(self.cells) - {"", None}

    def overlap(self, other: "_Column") -> float:
        return len(self.values & other.values) / max(len(self.values), len(other.values), 1)

    def containment(self, other: "_Column") -> float:
        return len(self.values & other.values) / max(min(len(self.values), len(other.values)), 1)

    def step(self) -> int:
        """What the differences between its integers are all multiples of."""
        return gcd(*(b - a for a, b in pairwise(self.values))) if self.kind == INTEGER else 1

    def rises(self) -> bool:
        return self.kind == INTEGER and all(
            a <= b for a, b in pairwise(c for c in self.cells if c is not None)
        )

    def counts_rows(self) -> bool:
        return self.cells[:1] in ([0], [1]) and self.cells == [
            *range(self.cells[0], self.cells[0] + len(self.cells))
        ]


def choose_ends(header: list[str], rows: Table, complete: bool, request: Request) -> Pair:
    """`rows` are the table's first, and `complete` says that there are no more."""
    if request.columns:
        return asked_for(header, request.columns)
    width = max([len(header), *map(len, rows)])
    header = header + [""] * (width - len(header)) if header else []
    columns = [_Column(rows, index, header[index] if header else "") for index in range(min(width, 64))]
    if named := column_names.source_and_target(header) or _by_headings(header, columns):
        _refuse_two_id_spaces([_Column(rows, index, header[index]) for index in named], complete)
        return named
    filled = [column for column in columns if column.kind or column.heading]
    left = list(
        dropwhile(lambda column: header and column_names.is_index_time_or_weight(column.heading), filled)
    )
    left = left if len(left) > 1 else [column for column in filled if column.heading]
    left = left if len(left) > 1 else filled
    if len(left) < 2:
        return 0, 1
    _refuse_two_id_spaces(left[:2], complete)
    _refuse_doubtful(left, complete, request)
    return left[0].index, left[1].index


def asked_for(header: list[str], wanted: tuple[str, str]) -> Pair:
    first, second = (find_column(header, name) for name in wanted)
    if first == second:
        raise InputError(f"--columns names column {first + 1} twice")
    return first, second


def find_column(header: list[str], name: str) -> int:
    if name.isdecimal() and len(name) < 8 and int(name) > 0:
        return int(name) - 1
    for names in (header, [cell.casefold() for cell in header]):
        for spelling in (name, name.casefold()):
            if spelling in names:
                return names.index(spelling)
    known = f"the columns are {', '.join(map(repr, header[:20]))}" if header else "there is no header row"
    raise InputError(f"there is no column {name!r}: {known} (numbers count from 1)")


def _by_headings(header: list[str], columns: list[_Column]) -> Pair | None:
    """Twin headings are the ends, unless the columns before them look like ends too."""
    twins = list(column_names.twins(header))
    left = list(dropwhile(lambda column: column_names.is_index_time_or_weight(column.heading), columns))
    if not twins or len(left) < 2:
        return None
    first, second = left[:2]
    opening = (first.index, second.index)
    if opening in (pair for pair, _ in twins):
        return opening
    pair, of_vertices = next((twin for twin in twins if twin[1]), twins[0])
    both_vertices = _both_name_vertices(first, second)
    is_ruled_out = any(column_names.names_a_property(column.heading) for column in (first, second))
    if (pair[0] <= second.index and not both_vertices) or (is_ruled_out and of_vertices):
        return pair
    if pair[0] > second.index:
        if both_vertices or (first.overlap(second) and (first.kind == NAME or not of_vertices)):
            return None
        if of_vertices and first.overlap(second) < _LEAST_OVERLAP:
            return pair
    raise _ambiguous(left[:2], [columns[index] for index in pair])


def _both_name_vertices(first: _Column, second: _Column) -> bool:
    may_number_rows = column_names.words(first.heading) in (["id"], ["start"])
    return not may_number_rows and all(
        column_names.names_a_vertex(column.heading) for column in (first, second)
    )


def _refuse_doubtful(columns: list[_Column], complete: bool, request: Request) -> None:
    """The first two of these columns are taken only if nothing speaks against them."""
    first, second = columns[:2]
    spelt, rows = (
        [" ".join(column_names.words(column.heading)) for column in (first, second)],
        len(first.cells),
    )
    if not rows:
        return
    if spelt[0] in ("id", "index", "node", "vertex", "node id") and spelt[1] in ("name", "label"):
        is_listing = len(first.values) == rows and not first.overlap(second)
        if is_listing and not _rival(columns, complete):
            raise _no_graph("it lists vertices, and no edges", first, second)
    if _both_name_vertices(first, second):
        return
    unexplained = [key for key in request.partition_keys if not column_names.is_index_time_or_weight(key)]
    if unexplained and not (first.kind == NAME and first.overlap(second)):
        raise InputError(
            f"the folder is split by {unexplained[0]!r}, which may be an end; pick two with --columns"
        )
    if rival := _rival(columns, complete):
        raise _ambiguous(columns[:2], rival)
    is_binary = [column.values <= {0, 1} for column in columns]
    if rows >= 3 and len(columns) > 2 and (all(is_binary[:2]) or (len(columns) > 4 and all(is_binary[1:5]))):
        raise _no_graph(
            "it holds 0 and 1 like an adjacency matrix, but lacks a matrix's layout", first, second
        )
    measures = [column.kind in (FRACTION, DATE) for column in (first, second)]
    is_seen_well = rows >= 5 and (complete or len(columns) > 2 or first.kind != second.kind)
    if (measures[1] or first.kind == FRACTION) and is_seen_well and first.overlap(second) < _LEAST_OVERLAP:
        raise _no_graph("its first columns hold measurements or dates", first, second)
    if second.heading and column_names.is_index_time_or_weight(second.heading) and not first.overlap(second):
        raise _no_graph(f"{second.heading!r} names no vertex", first, second)


def _rival(columns: list[_Column], complete: bool) -> list[_Column] | None:
    """A pair that is more like an edge's ends than the first two columns are. Ends share their values."""
    if len(columns) < 3:
        return None
    first, second, third = columns[:3]
    if second.values and not any(character.isalnum() for value in second.values for character in str(value)):
        return [first, third]  # as in a -> b
    if first.kind in (DATE, FRACTION) and first.kind != second.kind and second.kind == third.kind:
        return [second, third]
    if (
        first.rises()
        and len(first.values) > 5
        and first.step() >= 10 * second.step() > 0
        and len(third.values) > 5
    ):
        return [second, third]  # a clock that ticks
    # The start of a sorted list has few sources yet, each with a run of distinct targets.
    rows, runs = len(first.cells), sum(1 for _ in groupby(first.cells))
    is_sorted = 2 * runs < rows and len(set(zip(first.cells, second.cells, strict=True))) > 0.9 * rows
    own = first.containment(second) if is_sorted and not complete else first.overlap(second)
    loops = [sum(a == b for a, b in zip(second.cells, c.cells, strict=True)) for c in (first, third)]
    is_index = first.counts_rows() and len(second.values) < len(second.cells)
    margin = 0 if is_index else 1 if first.rises() and loops[0] > loops[1] else 2
    pairs = [[second, third], [first, third]]
    if len(columns) > 3 and (first.rises() or first.kind == DATE) and (second.rises() or not own):
        pairs.append(columns[2:4])
    for one, other in pairs:
        shared = len(one.values & other.values)
        least = 1 if first.kind != second.kind and one.kind == NAME else 2 if one.kind == NAME else 4
        likeness = one.containment(other) if not complete and shared >= 30 else one.overlap(other)
        beats = likeness > own * (margin if one is second else 2)
        if shared >= least and beats and (likeness >= _LEAST_OVERLAP or (one.kind == NAME and not own)):
            return [one, other]
    if not complete and first.rises() and second.kind == third.kind:
        # In a large graph the first rows share few values, so their kinds and ranges must tell.
        is_varied = min(len(second.values), len(third.values)) > len(first.cells) // 10
        if is_varied and second.kind == INTEGER:
            lower, higher = sorted(max(column.values) for column in (second, third))
            is_varied = higher < 1.1 * lower and (first.counts_rows() or min(first.values) > higher)
        if is_varied and second.kind in (INTEGER, NAME):
            return [second, third]
    return None


def _refuse_two_id_spaces(pair: list[_Column], complete: bool) -> None:
    spaces = [column_names.id_space(column.heading) for column in pair]
    if not all(spaces) or spaces[0] == spaces[1]:
        return
    one, other = (column.values for column in pair)
    is_unsure = not complete and pair[0].kind == pair[1].kind == INTEGER
    if one & other or (is_unsure and max(one) >= min(other) and max(other) >= min(one)):
        raise InputError(
            f"{spaces[0]} and {spaces[1]} are numbered apart, so one id may be two vertices; "
            f"if equal ids are one vertex, use {_flag(pair)}"
        )


def _flag(pair: list[_Column]) -> str:
    return f"--columns {pair[0].index + 1},{pair[1].index + 1}"


def _ambiguous(opening: list[_Column], rival: list[_Column]) -> InputError:
    def reading(pair: list[_Column]) -> str:
        shown = [repr(c.heading) if c.heading else f"column {c.index + 1}" for c in pair]
        return f"{shown[0]} and {shown[1]} ({_flag(pair)})"

    is_lists = not opening[0].heading and len(opening[0].values) == len(opening[0].cells)
    third = ", or each row may list a vertex and its neighbours (--format adjlist)" if is_lists else ""
    return InputError(f"the ends of the edges may be {reading(opening)} or {reading(rival)}{third}")


def _no_graph(cause: str, first: _Column, second: _Column) -> InputError:
    return InputError(
        f"this table is not a graph: {cause}; if it is one, use {_flag([first, second])} or others"
    )


def choose_weight(header: list[str], rows: Table, ends: column_names.Pair, weights: Weights) -> int | None:
    """The column for --min-weight: the third, or the one after the ends. It is noted in any case."""
    column = max(*ends, 1) + 1
    kind = usual_kind(row[column].replace(",", ".") for row in rows[:200] if row[column:])
    is_time = any(map(column_names.names_a_time, header[column : column + 1]))
    named = [index for index, heading in enumerate(header) if heading.casefold() == "weight"]
    if weights.column is not None:
        column = find_column(header, weights.column)
    elif kind not in (INTEGER, FRACTION) or is_time:
        if not named and not weights.filters:
            return None
        column = named[0] if named else column
    if column in ends and weights.filters:
        raise InputError(f"column {column + 1} is an end of the edges, so it holds no weights")
    heading = header[column] if column < len(header) else ""
    weights.place = f"the column {heading!r}" if heading else f"column {column + 1}"
    return column if weights.filters else None
