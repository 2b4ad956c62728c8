"""Adjacency lists: on each line a vertex, and then its neighbours."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from scancore.formats.kinds import INTEGER, NAME, kind_of, usual_kind
from scancore.formats.parser import Text
from scancore.formats.parser.edge_builder import Ends, Names
from scancore.formats.parser.name_table import Mentions
from scancore.formats.request import Request
from scancore.formats.tabular import id_checks
from scancore.formats.tabular.columns import AS_LISTS
from scancore.formats.tabular.header import describe_top, find_header
from scancore.formats.tabular.sample import Sample, Table, split, take_sample
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

ListedRow = tuple[int, list[str]]  # its line, and its names

_BOTH_READINGS = (
    "use --format edges if each row is an edge with further columns; if each is a vertex and its "
    f"neighbours, use {AS_LISTS}"
)
_BATCH_CELLS = 1 << 17
# The vertex is set off otherwise than its neighbours are, as in "7: 1 2" and "7<tab>1,2".
_HEADED = re.compile(
    r'\s*+(?P<vertex>[^\t:;,"{]+?)(?:(?P<sign>:(?=[\s\[]|$)|(?<=\d):|->)|\t|;|,(?= ?["\[])|$)'
    r"\s*+(?P<rest>[^\t:;]*)"
)


def read(text: Text, request: Request) -> Graph:
    sample = take_sample(text, request)
    cut, table = _cutter(sample, request)
    index, first = find_header(table, request)
    start = sample.rows[first].line if table[first:] else 0
    describe_top(sample, index, first, request)
    comments = 0

    def rows() -> Iterator[ListedRow]:
        nonlocal comments
        for line, content in text.all_lines() if start else ():
            if line >= start and sample.is_comment(content):
                comments += 1
            elif line >= start and (cells := cut(content)):
                if not cells[0].strip("`"):  # Markdown's fence
                    raise InputError(f"line {line}: the row has no vertex in its first field")
                yield line, list(filter(None, cells))

    listed = rows()
    if request.first_row is not None:
        listed = (
            (line, [str(vertex), *cells]) for vertex, (line, cells) in enumerate(listed, request.first_row)
        )
    graph, names, heads = from_lists(listed, request)
    distinct = len(np.unique(heads))
    if request.first_row is not None and not request.two_mode and distinct < graph.vertices:
        raise InputError(
            f"some neighbours are not among the {distinct:,} rows, counted from {request.first_row}"
        )
    if not (request.format or request.two_mode) and (
        distinct < len(heads) or 2 * distinct <= graph.vertices > 0
    ):
        cause = "a vertex starts several of them" if distinct < len(heads) else "most neighbours have no row"
        raise InputError(
            f"the rows look like adjacency lists, but {cause}, so this may be no graph; {_BOTH_READINGS}"
        )
    id_checks.check_names(names, graph, request, "adjlist")
    if comments:
        request.remark(f"skipped {comments} comment lines among the rows")
    return graph


def from_rows(rows: Iterable[Iterable], request: Request) -> Graph:
    """The rows of an array or a frame, by the rules for text."""
    filled = ([cell for cell in row if cell == cell] for row in rows)
    return read(Text.of_rows(filled), replace(request, header=False, separator=","))


def from_lists(rows: Iterable[ListedRow], request: Request) -> tuple[Graph, Names, np.ndarray]:
    """Join the first name of each row to its others. The codes of those first names come last."""
    heads = [np.empty(0, np.uint32)]
    with Ends() as ends:
        for batch in _batches(rows):
            lines, lists = zip(*batch, strict=True)
            lengths = np.fromiter(map(len, lists), np.int64)
            codes = ends.declare(Mentions.of(chain.from_iterable(lists)), np.repeat(lines, lengths))
            starts = np.cumsum(lengths) - lengths
            heads.append(codes[starts])
            ends.add_codes(np.stack([np.repeat(heads[-1], lengths - 1), np.delete(codes, starts)]))
        return ends.graph(request, declares_vertices=not request.two_mode), ends.names, np.concatenate(heads)


def _batches(rows: Iterable[ListedRow]) -> Iterator[list]:
    batch, cells = [], 0
    for row in rows:
        batch.append(row)
        cells += len(row[1])
        if cells >= _BATCH_CELLS:
            yield batch
            batch, cells = [], 0
    if batch:
        yield batch


def fits(sample: Sample, request: Request) -> bool:
    """Whether the rows are adjacency lists. Rows of many widths that are not are refused."""
    _, table = _cutter(sample, request)
    index, first = find_header(table, request)
    if table is not sample.table:
        return True
    rows = table[first:]
    widths = set(map(len, rows))
    if max(widths, default=0) <= max(2, 0 if index is None else len(table[index])):
        return False
    kind = usual_kind(row[1] for row in rows[:200] if row[1:])
    alike = [kind_of(cell) == kind for row in rows[:200] for cell in row[2:20] if cell]
    is_one_kind = all(alike) and usual_kind(row[0] for row in rows[:200]) == kind
    if is_one_kind and _could_be_lists(rows):
        if _are_mutual(rows, sample.complete) and rows[0][0] not in rows[0][1:]:
            return True
        if len(widths) >= 3:
            _refuse_further_numbers(rows)
            return True
    if len(widths) >= 4 - is_one_kind and 3 * sum(alike) >= len(alike) and (kind != NAME or _name_ends(rows)):
        line = sample.rows[first].line
        if len(rows[0]) > 1:  # else the reader of edges names that row
            raise InputError(
                f"the rows from line {line} on have {min(widths)} to {max(widths)} fields; {_BOTH_READINGS}"
            )
    return False


def refuse_if_possible(rows: Table, complete: bool, widths: set[int]) -> None:
    """For rows of unequal width that were read as edges."""
    if _could_be_lists(rows) and (not complete or len(set(map(len, rows))) > 1):
        raise InputError(f"the rows have {min(widths)} to {max(widths)} fields; {_BOTH_READINGS}")


def _could_be_lists(rows: Table) -> bool:
    """No vertex starts two rows, and the further cells may be vertices."""
    further = [cell for row in rows for cell in row[2:] if cell]
    if len({row[0] for row in rows}) < len(rows):
        return False
    if usual_kind(row[0] for row in rows[:200]) == INTEGER:
        return all(kind_of(cell) == INTEGER and cell[0] != "-" for cell in further[:2000])
    return not further or _name_ends(rows) or len(set(map(len, rows))) >= 4


def _name_ends(rows: Table) -> bool:
    return not {cell for row in rows for cell in row[2:]}.isdisjoint(
        cell for row in rows for cell in row[:2] if cell
    )


def _are_mutual(rows: Table, complete: bool) -> bool:
    around = {row[0]: set(row[1:]) - {""} for row in rows}
    arcs = [(u, v) for u in around for v in around[u] if u != v and (complete or v in around)]
    has_loops = 2 * sum(u in around[u] for u in around) > len(around)
    has_repeats = any(len(around[row[0]]) < sum(map(bool, row[1:])) for row in rows)
    return len(arcs) >= 4 and not (has_loops or has_repeats) and all(u in around.get(v, ()) for u, v in arcs)


def _refuse_further_numbers(rows: Table) -> None:
    if all(row[1:2] == [str(len(row) - 2)] for row in rows[1:]):
        what = "the second field of each row may be its degree"
    elif len(rows) >= 8 and all(len(row) % 2 for row in rows[1:]) and rows[1][0].isdecimal():
        what = "a weight may follow each neighbour"
    elif len(rows[0]) <= 2 and rows[0][0] == str(len(rows) - 1) != rows[1][0] and rows[1][0] in ("0", "1"):
        what = "the first row may give the graph's size (--header skips it)"
    else:
        return
    raise InputError(f"these are adjacency lists, but {what}; if every field is a vertex, use {AS_LISTS}")


def _cutter(sample: Sample, request: Request) -> tuple[Callable[[str], list[str]], Table]:
    """How to cut a line into cells, and the sample cut that way."""
    lines = [row.text for row in sample.rows]
    matches = [match for line in lines if (match := _HEADED.fullmatch(line))]
    inner = next((mark for mark in ",|" if any(mark in match["rest"] for match in matches)), " ")

    def cut(line: str) -> list[str]:
        if not (match := _HEADED.fullmatch(line)):
            return split(line, sample.separator)
        cells = (cell.strip(" '\"") for cell in match["rest"].strip(' "[]{}').split(inner))
        return [match["vertex"].rstrip(), *filter(None, cells)]

    if not request.separator and len(lines) > 1 and len(matches) >= len(lines) - 1:
        table = list(map(cut, lines))
        heads, neighbours = {row[0] for row in table}, [cell for row in table[1:] for cell in row[1:]]
        is_signed = all(match["sign"] for match in matches) and len(matches) == len(lines)
        is_numeric = all(cell.isdecimal() for row in table[1:] for cell in row)
        has_rows = 2 * sum(cell in heads for cell in neighbours) > len(neighbours)
        is_ragged = len(set(map(len, table[1:]))) >= 3
        if len(heads) == len(lines) and (is_signed or (is_ragged and (is_numeric or has_rows))):
            return cut, table
    return lambda line: split(line, sample.separator), sample.table
