"""Edge lists: SNAP, KONECT, CSV and TSV. Whatever is skipped or assumed is put in the graph's remarks."""

import re
from dataclasses import replace

import numpy as np

from scancore.formats.kinds import Doubt, whole_number
from scancore.formats.parser import LINE_END, Text, fields
from scancore.formats.parser.edge_builder import Ends, Names
from scancore.formats.parser.rows import Rows, read_rows
from scancore.formats.request import Request
from scancore.formats.stream import build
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
        pairs = "".join(f"{u} {v}\n" for u, v in zip(*sample.table, strict=True))
        graph = read(Text.of(pairs), replace(request, header=False, separator=" "))
        graph.notes["remarks"].append(
            Doubt("took the two rows as sources and targets; --columns 1,2 reads two edges")
        )
        return graph
    promise_line, promised = _promise(sample)
    text.require_room_for(promised)
    layout = find_layout(text, sample, request)
    if sample.konect[:1] == ("bip",) and request.two_mode is None:
        request = replace(request, two_mode=True)
    with Ends("line") as ends:
        blocks = read_rows(text.blocks(layout.start), layout.rows, request.threads)
        is_dynamic, skipped = sample.konect[1:] == ("dynamic",), list[int]()
        tallies = [_collect(rows, ends, request.values, is_dynamic, skipped) for rows in blocks]
        if (arcs := sum(tally[fields.ROWS] for tally in tallies)) < promised:
            raise InputError(
                f"line {promise_line}: the header promises {promised:,} edges and the file holds "
                f"{arcs:,}, so it is truncated (if it was cut on purpose, delete that line)"
            )
        declared = _settle(layout, arcs, ends, request.values) if layout.sizes else None
        arcs += bool(layout.sizes) and declared is None
        first, second = layout.rows.columns
        headings = (
            (layout.header[first], layout.header[second]) if len(layout.header) > max(first, second) else None
        )
        shape = "list" if sample.declares_edges or layout.rows.value_key else "table"
        graph = build(
            ends.stream(request, first > second, declared or range(0), shape=shape, headings=headings),
            request,
        )

    remarks = list(layout.remarks)
    widths = {tally[end] for tally in tallies if tally[fields.ROWS] for end in (fields.FEWEST, fields.MOST)}
    rows = sample.table[layout.first :]
    if layout.sizes and declared is not None:
        remarks.append(f"took line {layout.sizes.line} as the numbers of vertices and edges")
        rows = rows[layout.sizes.rows :]
    widths |= set(map(len, rows[:1])) if layout.sizes and layout.sizes.stands_apart else set()
    if len(widths) > 1 and not request.columns:
        is_settled = request.format or sample.declares_edges or max(widths) <= len(layout.header)
        if not is_settled and arcs <= graph.vertices:  # adjacency lists have no more rows than vertices
            lists.refuse_if_possible(rows, sample.complete, widths)
        remark = f"rows have from {min(widths)} to {max(widths)} fields; each was read as one edge"
        remarks.append(remark if is_settled else Doubt(remark))
    remarks += _check_ids(ends.names, graph, sample, layout, request)
    if (marked := sum(tally[fields.MARKED] for tally in tallies)) and not request.names:
        remarks += id_checks.check_marked_rows(graph, marked, arcs)
    if graph.ids.dtype == object or not graph.vertices:
        comments = sample.comments[: -1 if layout.is_commented else None]
        skipped[:0] = [row.line for row in comments if _HASHTAG.match(row.text.encode())]
    if skipped and not request.comments:
        advice = "if names start with # or %, use --format edges-names"
        remarks.append(Doubt(f"line {skipped[0]} was skipped as a comment; {advice}"))
    graph.notes["remarks"] = remarks + graph.notes["remarks"] + _describe_rows(tallies)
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
        pair, column = np.array(sizes.numbers[:2]).reshape(2, 1), layout.rows.value_column
        cells = None if column is None else [*sizes.numbers[column : column + 1], None][:1]
        ends.add_integers(narrowed(pair), values.take(cells, lines=np.array([sizes.line])))
    return declared


def _check_ids(names: Names, graph: Graph, sample: Sample, layout: EdgeLayout, request: Request) -> list[str]:
    columns, rows = layout.rows.columns, sample.table[layout.first :]
    if names.texts and not request.names and len(layout.header) > max(columns):
        is_judged = request.header is None and not (request.columns or layout.is_commented)
        id_checks.refuse_header_among_names(names, [layout.header[column] for column in columns], is_judged)
    remarks = id_checks.check_names(names, graph, request, "edges")
    pairs = [[cells[c] for c in columns] for cells in rows if len(cells) > max(columns)]
    if not pairs or request.header is not None or layout.header or sample.declares_edges:
        return remarks
    is_counting = (
        sample.separator != " " and rows[0] == list(map(str, range(len(rows[0])))) and graph.edges > 2
    )
    if is_counting and graph.ids[:2].tolist() == [0, 1] and graph.ids[2] > 2 and graph.degrees[:2].sum() == 2:
        line = sample.rows[layout.first].line
        raise InputError(f"line {line} may number the columns, as pandas does; {BOTH_FLAGS}")
    others = [end for pair in pairs[1:] for end in pair]
    return remarks + check_first_edge(graph, sample.rows[layout.first], pairs[0], others)


def _collect(rows: Rows, ends: Ends, values: Values, is_dynamic: bool, skipped: list[int]) -> list[int]:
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
        ends.add_names(rows.names, rows.lines, rows.values(values))
    else:
        ends.add_integers(rows.ends, rows.values(values))
    return rows.tally


def _promise(sample: Sample) -> tuple[int, int]:
    """The line on which SNAP or KONECT states the number of rows, and that number; or zeros."""
    pattern = r"% *(\d{1,18}) \d+ \d+\s*$" if sample.konect else r"# *Nodes: *\d+,?\s+Edges: *(\d{1,18})\b"
    matches = ((row.line, re.match(pattern, row.text)) for row in sample.comments)
    return next(((line, int(match[1])) for line, match in matches if match), (0, 0))


def _describe_rows(tallies: list[list[int]]) -> list[str]:
    remarks = []
    if comments := sum(tally[fields.COMMENTS] for tally in tallies):
        remarks.append(f"skipped {comments} comment lines among the rows")
    if folded := sum(tally[fields.FOLDED] for tally in tallies):
        remarks.append(Doubt(f"{folded} lines continue a quoted field of the row above"))
    return remarks
