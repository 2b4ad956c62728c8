"""Edge lists: SNAP, KONECT, CSV and TSV. Whatever is skipped or assumed is put in the graph's remarks."""

import re

import numpy as np

from scancore.formats.parser import LINE_END, Text, fields
from scancore.formats.parser.edge_builder import Ends, Names
from scancore.formats.parser.rows import Rows, read_rows
from scancore.formats.request import Request, Weights
from scancore.formats.tabular import id_checks, lists
from scancore.formats.tabular.edge_layout import EdgeLayout, find_layout
from scancore.formats.tabular.header import check_first_edge
from scancore.formats.tabular.sample import CELL_ERROR, Row, Sample, take_sample
from scancore.graph.csr import Graph
from scancore.graph.spool import narrowed
from scancore.support.errors import InputError

_CELL_ERROR = re.compile(rb"(?<![^\r\n])" + CELL_ERROR.encode())
_REMOVAL = re.compile(rb"(?<![^\r\n])\d+[ \t]+\d+[ \t]+-1\b")


def read(text: Text, request: Request) -> Graph:
    sample = take_sample(text, request)
    promise_line, promised = _promise(sample.comments)
    text.require_room_for(promised)
    layout = find_layout(text, sample, request)
    is_dynamic = bool(sample.comments and re.match(r"% *a?sym dynamic", sample.comments[0].text))
    with Ends("line") as ends:
        blocks = read_rows(text.blocks(layout.start), layout.rows, request.threads)
        weights = request.weights
        tallies = [_collect(rows.heavy(weights, weights.place), ends, is_dynamic) for rows in blocks]
        if (arcs := sum(tally[fields.ROWS] for tally in tallies)) < promised:
            raise InputError(
                f"line {promise_line}: the header promises {promised:,} edges and the file holds "
                f"{arcs:,}, so it is truncated (if it was cut on purpose, delete that line)"
            )
        declared = _settle(layout, arcs, ends, weights) if layout.sizes else None
        arcs += bool(layout.sizes) and declared is None
        flipped = layout.rows.columns[0] > layout.rows.columns[1]
        graph = ends.build(request, flipped, declared or range(0))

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
        remarks.append(f"rows have from {min(widths)} to {max(widths)} fields; each was read as one edge")
    if request.names or ends.names.integers is None:
        remarks += _check_names(ends.names, graph, sample, layout, request)
    if graph.ids.dtype == object or not graph.vertices:
        remarks += _possible_hashtags(sample.comments[: -1 if layout.is_commented else None])
    graph.notes["remarks"] = remarks + _describe_rows(tallies)
    return graph


def _settle(layout: EdgeLayout, arcs: int, ends: Ends, weights: Weights) -> range | None:
    """The vertices that the line declares; or else add it as an edge."""
    sizes = layout.sizes
    assert sizes
    declared = sizes.vertices(arcs, ends.extent())
    if declared is None and sizes.rows > 1:
        raise InputError(f"line {sizes.line}: the row has only one field, where an edge needs two ends")
    if declared is None:
        pair, column = np.array(sizes.numbers[:2]).reshape(2, 1), layout.rows.weight_column
        if column is not None:
            pair = pair[:, weights.keep(sizes.numbers[column : column + 1] or [None], weights.place)]
        ends.add_integers(narrowed(pair))
    return declared


def _check_names(
    names: Names, graph: Graph, sample: Sample, layout: EdgeLayout, request: Request
) -> list[str]:
    remarks, columns = id_checks.lookalikes(names), layout.rows.columns
    pairs = [
        [cells[c] for c in columns] for cells in sample.table[layout.first :] if len(cells) > max(columns)
    ]
    if not request.names:
        if len(layout.header) > max(columns):
            is_judged = request.header is None and not (request.columns or layout.is_commented)
            id_checks.refuse_header_among_names(
                names, [layout.header[column] for column in columns], is_judged
            )
        remarks += id_checks.stray_words(names, graph.vertices, "edges")
    if pairs and request.header is None and not (layout.header or layout.sizes or sample.declares_edges):
        others = [end for pair in pairs[1:] for end in pair]
        remarks += check_first_edge(graph, sample.rows[layout.first], pairs[0], others)
    return remarks


def _collect(rows: Rows, ends: Ends, is_dynamic: bool) -> list[int]:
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
    ends.add_integers(rows.ends)
    if rows.names:
        ends.add_names(rows.names, rows.lines)
    return rows.tally


def _promise(comments: list[Row]) -> tuple[int, int]:
    """The line on which SNAP or KONECT states the number of rows, and that number; or zeros."""
    if comments and re.match(r"% *bip (\w*weighted|positive|\w*signed|dynamic)", comments[0].text):
        raise InputError(
            f"line {comments[0].line}: the network is bipartite, a rectangular matrix whose two columns "
            "number different things"
        )
    konect = comments and re.match(r"% *a?sym\b", comments[0].text)
    pattern = r"% *(\d{1,18}) \d+ \d+\s*$" if konect else r"# *Nodes: *\d+,?\s+Edges: *(\d{1,18})\b"
    matches = ((row.line, re.match(pattern, row.text)) for row in comments)
    return next(((line, int(match[1])) for line, match in matches if match), (0, 0))


def _possible_hashtags(comments: list[Row]) -> list[str]:
    return [
        f"line {row.line} was skipped as a comment; if names start with # or %, use --format edges-names"
        for row in comments
        if re.match(r"[#%]\w", row.text)
    ][:1]


def _describe_rows(tallies: list[list[int]]) -> list[str]:
    remarks = []
    if comments := sum(tally[fields.COMMENTS] for tally in tallies):
        remarks.append(f"skipped {comments} comment lines among the rows")
    if folded := sum(tally[fields.FOLDED] for tally in tallies):
        remarks.append(f"{folded} lines continue a quoted field of the row above")
    return remarks
