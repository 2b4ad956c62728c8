"""Edge lists: SNAP, KONECT, CSV and TSV. Whatever is skipped or assumed is put in the graph's remarks."""

import re

from scancore.formats import doubts, fields
from scancore.formats.header import end_columns, find_header, names_columns
from scancore.formats.request import Request
from scancore.formats.rows import Layout, Rows, read_rows
from scancore.formats.sample import CELL_ERROR, Row, Sample, find_separator, is_number, split, take_sample
from scancore.formats.text import LINE_END, Text, excerpt
from scancore.formats.vertex_names import Ends, whole_number
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_CELL_ERROR = re.compile(rb"(?<![^\r\n])" + CELL_ERROR.encode())


def read(text: Text, request: Request) -> Graph:
    sample, remarks = take_sample(text, request.names), list[str]()
    promise_line, promised = _promise(sample.comments)
    text.require_room_for(promised)
    layout, header = _find_layout(text, sample, request, remarks)
    with Ends("line") as ends:
        tallies = [_collect(rows, ends) for rows in read_rows(text, layout, request.threads)]
        if (arcs := ends.arcs) < promised:
            raise InputError(
                f"line {promise_line}: the header promises {promised:,} edges and the file holds "
                f"{arcs:,}, so it is truncated (if it was cut on purpose, delete that line)"
            )
        names = doubts.Names(*ends.names())
        integers = None if request.names else _as_integers(names.texts)
        graph = ends.build(integers or names.texts, request, flipped=layout.columns[0] > layout.columns[1])

    header_in_doubt = not header and request.header is None
    if integers is None:
        remarks += doubts.lookalikes(names)
        remarks += doubts.possible_header(names, graph, layout.first_line) if header_in_doubt else []
    elif header_in_doubt and sample.rows:
        remarks += _possible_size_line(sample.rows[0], graph.vertices, arcs)
    if integers is None and not request.names:
        doubts.refuse_second_header(names, header)
        remarks += doubts.stray_words(names, graph.vertices)
    if integers is None or not graph.vertices:
        remarks += _possible_hashtags(sample.comments)
    graph.notes["remarks"] = remarks + _describe_rows(tallies, request)
    return graph


def _collect(rows: Rows, ends: Ends) -> list[int]:
    if rows.tally[fields.COMMENTS] and (error := _CELL_ERROR.search(rows.block)):
        line = rows.first_line + len(LINE_END.findall(rows.block, 0, error.start()))
        raise InputError(f"line {line}: {error[0].decode()} is a spreadsheet's error, not a vertex")
    ends.add_integers(rows.ends)
    if rows.names:
        ends.add_names(rows.names.split(b"\n")[:-1], rows.lines)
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


def _find_layout(
    text: Text, sample: Sample, request: Request, remarks: list[str]
) -> tuple[Layout, list[str]]:
    rows, wanted = sample.rows, request.columns
    if not rows:
        line, _, end, _ = max(text.lines(), default=(0, 0, 0, ""))
        numbered = wanted if wanted and all(map(str.isdecimal, wanted)) else None
        separator, columns = request.separator or " ", end_columns([], numbered)
        return Layout(end, line + 1, separator, columns, only_names=request.names), []
    separator = request.separator or sample.declared_separator or find_separator(rows)
    table = [split(row.text, separator) for row in rows]
    index, first = (None, 0) if request.header is False else find_header(table, wanted, bool(request.header))
    header = [] if index is None else table[index]
    if wanted and sample.comments and not names_columns(header, wanted):
        commented = split(sample.comments[-1].text.lstrip("#% \t"), separator)
        if names_columns(commented, wanted):
            index, first, header = None, 0, commented
    if header and table[first:] and len(table[first]) == len(header) + 1 and rows[first].text[:3] == '"1"':
        header = ["", *header]  # R gives its row names no heading
    columns = end_columns(header, wanted)

    if titles := rows[: first if index is None else index]:
        where = f"line {titles[0].line}" + (f" to {titles[-1].line}" if titles[1:] else "")
        remarks.append(f"skipped {where} as a title: {excerpt(titles[0].text)}")
    if index is not None and request.header is None:
        remarks.append(f"took line {rows[index].line} as the header: {excerpt(rows[index].text)}")
    if not wanted and len(header) > 2:
        remarks.append(
            f"the ends are in columns {columns[0] + 1} and {columns[1] + 1}; --columns picks others"
        )
    if separator == " " and not (wanted or request.separator):
        _refuse_unquoted_blanks(rows[first:], table[first:])

    # The rows start straight after the header, so that a comment between them is counted.
    line, start = rows[0].line, rows[0].start
    if first:
        line, start = rows[first - 1].last_line + 1, rows[first - 1].end
    return Layout(start, line, separator, columns, sample.spaced_comments, request.names), [
        header[column] for column in columns if column < len(header)
    ]


def _refuse_unquoted_blanks(rows: list[Row], table: list[list[str]]) -> None:
    narrowest = min(map(len, table), default=0)
    for row, cells in zip(rows, table, strict=True):
        if narrowest > 1 and cells[narrowest:] and not any(map(is_number, cells)):
            raise InputError(
                f"line {row.line}: cannot tell where the names end in {excerpt(row.text)}; quote names that "
                "hold blanks, or use --columns 1,2 if the rest is further columns"
            )


def _as_integers(names: list[str]) -> list[int] | None:
    numbers = []
    for name in names:
        if (number := whole_number(name)) is None:
            return None
        numbers.append(number)
    return numbers


def _possible_size_line(first: Row, vertices: int, arcs: int) -> list[str]:
    sizes = re.fullmatch(r"\s*(\d{1,10})\s+(\d{1,18})\s*", first.text)
    if not sizes or arcs < 4 or int(sizes[2]) != arcs - 1 or int(sizes[1]) < vertices - 2:
        return []
    return [f"took line {first.line} as an edge; if it gives the graph's size, use --format edges-header"]


def _possible_hashtags(comments: list[Row]) -> list[str]:
    return [
        f"line {row.line} was skipped as a comment; if names start with # or %, use --format edges-names"
        for row in comments
        if re.match(r"[#%]\w", row.text)
    ][:1]


def _describe_rows(tallies: list[list[int]], request: Request) -> list[str]:
    remarks = []
    if comments := sum(tally[fields.COMMENTS] for tally in tallies):
        remarks.append(f"skipped {comments} comment lines among the rows")
    if folded := sum(tally[fields.FOLDED] for tally in tallies):
        remarks.append(f"{folded} lines continue a quoted field of the row above")
    widths = [tally[end] for tally in tallies if tally[fields.ROWS] for end in (fields.FEWEST, fields.MOST)]
    if len(set(widths)) > 1 and not request.columns:
        remarks.append(f"rows have from {min(widths)} to {max(widths)} fields; each was read as one edge")
    return remarks
