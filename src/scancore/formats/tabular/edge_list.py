"""Edge lists: SNAP, KONECT, CSV and TSV. Whatever is skipped or assumed is put in the graph's remarks."""

import re
from dataclasses import replace

import numpy as np

from scancore.formats.kinds import Doubt, counts_up, whole_number
from scancore.formats.parser import LINE_END, Text, fields
from scancore.formats.parser.edge_builder import Ends
from scancore.formats.parser.rows import Rows, read_rows
from scancore.formats.request import Request
from scancore.formats.tabular import id_checks, lists
from scancore.formats.tabular.edge_layout import EdgeLayout, find_layout
from scancore.formats.tabular.header import BOTH_FLAGS, check_first_edge
from scancore.formats.tabular.sample import CELL_ERROR, Sample, take_sample
from scancore.formats.values import Values
from scancore.graph.csr import Graph
from scancore.graph.spool import narrowed
from scancore.support.errors import InputError

_CELL_ERROR = re.compile(rb"(?<![^\r\n])(%s)" % CELL_ERROR.encode())
_HASHTAG = re.compile(rb"(?<![^\r\n])[#%]\w[^\s,;|]*[\t,;| ][^\s,;|]")
_REMOVAL = re.compile(rb"(?<![^\r\n])\d+[ \t]+\d+[ \t]+-1\b")


def read(text: Text, request: Request) -> Graph:
    sample = take_sample(text, request)
    if is_transposed(sample, request):
        request.doubt("took the two rows as sources and targets; --columns 1,2 reads two edges")
        return read(
            Text.of_rows(zip(*sample.table, strict=True)), replace(request, header=False, separator=",")
        )
    promise_line, promised = sample.promise
    text.require_room_for(promised)
    layout = find_layout(text, sample, request)
    if sample.konect[:1] == ("bip",) and request.two_mode is None:
        request = replace(request, two_mode=True)
    with Ends() as ends:
        blocks = read_rows(text.blocks(layout.start), layout.rows, request)
        is_dynamic, skipped = sample.konect[1:] == ("dynamic",), list[int]()
        tallies = [_collect(rows, ends, is_dynamic, skipped) for rows in blocks]
        totals = [sum(tally[entry] for tally in tallies) for entry in range(fields.TALLIES)]
        if (arcs := totals[fields.ROWS]) < promised:
            raise InputError(
                f"line {promise_line}: the header promises {promised:,} edges and the file holds "
                f"{arcs:,}, so it is truncated (if it was cut on purpose, delete that line)"
            )
        declared = _settle(layout, arcs, ends, request.values) if layout.sizes else None
        arcs += bool(layout.sizes) and declared is None
        has_headings = len(layout.header) > max(layout.rows.columns)
        headings = [layout.header[column] for column in layout.rows.columns] if has_headings else None
        shape = "list" if sample.declares_edges or layout.rows.value_key else "table"
        graph = ends.graph(
            request,
            declared,
            shape=shape,
            headings=headings,
            declares_vertices=bool(declared),
        )

    widths = {tally[end] for tally in tallies if tally[fields.ROWS] for end in (fields.FEWEST, fields.MOST)}
    rows = sample.table[layout.first :]
    if layout.sizes and declared is not None:
        request.remark(f"took line {layout.sizes.line} as the numbers of vertices and edges")
        rows = rows[layout.sizes.rows :]
    widths |= set(map(len, rows[:1])) if layout.sizes and layout.sizes.stands_apart else set()
    if len(widths) > 1 and not request.columns:
        is_settled = request.format or sample.declares_edges or max(widths) <= len(layout.header)
        if not is_settled and arcs <= graph.vertices:  # adjacency lists have no more rows than vertices
            lists.refuse_if_possible(rows, sample.complete, widths)
        remark = f"rows have from {min(widths)} to {max(widths)} fields; each was read as one edge"
        request.remark(remark if is_settled else Doubt(remark))
    if headings and not request.names:
        is_judged = request.header is None and not (request.columns or layout.is_commented)
        id_checks.refuse_header_among_names(ends.names, headings, is_judged)
    id_checks.check_names(ends.names, graph, request, "edges")
    if request.header is None and not (layout.header or sample.declares_edges):
        _check_first_row(graph, sample, layout, request)
    if totals[fields.MARKED] and not request.names:
        id_checks.check_marked_rows(graph, totals[fields.MARKED], arcs, request)
    if graph.ids.dtype == object or not graph.vertices:
        comments = sample.comments[: -1 if layout.is_commented else None]
        skipped[:0] = [row.line for row in comments if _HASHTAG.match(row.text.encode())]
    if skipped and not request.comments:
        advice = "if names start with # or %, use --format edges-names"
        request.doubt(f"line {skipped[0]} was skipped as a comment; {advice}")
    if totals[fields.COMMENTS]:
        request.remark(f"skipped {totals[fields.COMMENTS]} comment lines among the rows")
    if totals[fields.FOLDED]:
        request.doubt(f"{totals[fields.FOLDED]} lines continue a quoted field of the row above")
    return graph


def is_transposed(sample: Sample, request: Request) -> bool:
    """Two long rows of integers, as PyTorch Geometric holds its edges."""
    rows = sample.table
    is_open = not request.columns and request.header is None and sample.complete and len(rows) == 2
    return is_open and len(rows[0]) == len(rows[1]) >= 5 and None not in map(whole_number, rows[0] + rows[1])


def _settle(layout: EdgeLayout, arcs: int, ends: Ends, values: Values) -> range | None:
    """The vertices that the line declares; or else add it as an edge."""
    sizes = layout.sizes
    assert sizes
    declared = sizes.vertices(arcs, ends.extent())
    if declared is None and sizes.rows > 1:
        raise InputError(f"line {sizes.line}: the row has only one field, where an edge needs two ends")
    if declared is None:
        pair, column = np.take(sizes.numbers, layout.rows.columns)[:, None], layout.rows.value_column
        cells = None if column is None else [*sizes.numbers[column : column + 1], None][:1]
        ends.add_integers(narrowed(pair), values.take(cells, lines=np.array([sizes.line])))
    return declared


def _check_first_row(graph: Graph, sample: Sample, layout: EdgeLayout, request: Request) -> None:
    """It was taken for an edge, and the finished graph may show that it is a header."""
    columns, rows = layout.rows.columns, sample.table[layout.first :]
    if not (pairs := [[cells[c] for c in columns] for cells in rows if len(cells) > max(columns)]):
        return
    row = sample.rows[layout.first]
    is_counting = sample.separator != " " and counts_up(rows[0]) and graph.edges > 2
    if is_counting and graph.ids[:2].tolist() == [0, 1] and graph.ids[2] > 2 and graph.degrees[:2].sum() == 2:
        raise InputError(f"line {row.line} may number the columns, as pandas does; {BOTH_FLAGS}")
    check_first_edge(graph, row, pairs[0], [end for pair in pairs[1:] for end in pair], request)


def _collect(rows: Rows, ends: Ends, is_dynamic: bool, skipped: list[int]) -> list[int]:
    def line_of(match: re.Match) -> int:
        return rows.first_line + len(LINE_END.findall(rows.block, 0, match.start()))

    if rows.tally[fields.COMMENTS] and (error := _CELL_ERROR.search(rows.block)):
        raise InputError(f"line {line_of(error)}: {error[0].decode()} is a spreadsheet's error, not a vertex")
    if is_dynamic and (removal := _REMOVAL.search(rows.block)):
        raise InputError(
            f"line {line_of(removal)} removes an edge from a dynamic KONECT network, which is another "
            "graph at each time; keep the edges of one time, or delete the first line to take every edge "
            "that ever was"
        )
    if rows.tally[fields.COMMENTS] and not rows.names and (tag := _HASHTAG.search(rows.block)):
        skipped.append(line_of(tag))
    if rows.names:
        ends.add_names(rows.names, rows.lines, rows.held)
    else:
        ends.add_integers(rows.ends, rows.held)
    return rows.tally
