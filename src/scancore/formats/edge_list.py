"""Edge lists: SNAP, KONECT, CSV and TSV. Whatever is skipped or assumed is put in the graph's remarks."""

import re

import numpy as np

from scancore.formats import fields
from scancore.formats.header import end_columns, find_header, names_columns
from scancore.formats.request import Request
from scancore.formats.rows import Layout, read_rows
from scancore.formats.sample import Row, Sample, find_separator, is_number, split, take_sample
from scancore.formats.text import Text, excerpt
from scancore.formats.vertex_names import Ends, whole_number
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

# What stands among integer ids by accident: a missing value, a total, a number with something stuck to it.
_NO_ID = re.compile(
    r"(?i)n/?a|nan|<na>|null|none|\\n|-?inf(inity)?|#.*|(grand )?total:?|sum|\(?\d+\s.*|[\d.]+e\+\d+|[\W\d_]*"
)


def read(text: Text, request: Request) -> Graph:
    sample, remarks = take_sample(text, request.names), list[str]()
    promise = _promise(sample.comments)
    layout, header = _find_layout(text, sample, request, remarks)
    with Ends("line") as ends:
        tallies = []
        for rows in read_rows(text, layout, request.threads):
            ends.add_integers(rows.ends)
            if rows.names:
                ends.add_names(rows.names.split(b"\n")[:-1], rows.lines)
            tallies.append(rows.tally)
        if promise and ends.arcs < promise[1]:
            raise InputError(
                f"line {promise[0]}: the header promises {promise[1]:,} edges and the file holds "
                f"{ends.arcs:,}, so it is truncated (if it was cut on purpose, delete that line)"
            )
        names, lines = ends.names()
        labels = names if request.names else _as_integers(names) or names
        graph = ends.build(labels, request, flipped=layout.columns[0] > layout.columns[1])
    if names and labels is names and not request.names:
        _refuse_second_header(names, lines, header)
        remarks += _judge_names(graph, names, lines, None if header or request.header is False else layout)
    if not graph.vertices or graph.ids.dtype == object:
        remarks += [
            f"line {row.line} was skipped as a comment; if names start with # or %, use --format edges-names"
            for row in sample.comments
            if re.match(r"[#%]\w", row.text)
        ][:1]
    graph.notes["remarks"] = remarks + _describe_rows(tallies, request)
    return graph


def _promise(comments: list[Row]) -> tuple[int, int] | None:
    """The line on which SNAP or KONECT states the number of rows, and that number."""
    if comments and re.match(r"% *bip (\w*weighted|positive|\w*signed|dynamic)", comments[0].text):
        raise InputError(
            f"line {comments[0].line}: the network is bipartite, a rectangular matrix whose two columns "
            "number different things"
        )
    konect = comments and re.match(r"% *a?sym\b", comments[0].text)
    pattern = r"% *(\d{1,18}) \d+ \d+\s*$" if konect else r"# *Nodes: *\d+,?\s+Edges: *(\d{1,18})\b"
    matches = ((row.line, re.match(pattern, row.text)) for row in comments)
    return next(((line, int(match[1])) for line, match in matches if match), None)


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
    if not wanted and columns != (0, 1):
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


def _refuse_second_header(names: list[str], lines: np.ndarray, header: list[str]) -> None:
    places = [int(lines[names.index(name)]) for name in header if name in names]
    if len(places) == 2 and places[0] == places[1]:
        raise InputError(f"line {places[0]}: the header comes again; delete it, or use --format edges-names")


def _judge_names(graph: Graph, names: list[str], lines: np.ndarray, headless: Layout | None) -> list[str]:
    """Refuse or point out names that may be no vertices at all."""
    words = [code for code, name in enumerate(names) if not name.isascii() or not _is_integer_like(name)]
    if words and 2 * len(words) < graph.vertices:
        where = f"line {lines[words[0]]}: {excerpt(names[words[0]])}"
        if all(_NO_ID.fullmatch(names[code]) for code in words):
            raise InputError(
                f"{where} stands among integer ids and is not one; mend it, or use --format edges-names"
            )
        return [f"{where} is no integer, so all ids are read as names"]
    if not headless or graph.edges < 2 or words[:2] != [0, 1] or lines[1] != headless.first_line:
        return []
    seen_once = (graph.degrees[np.searchsorted(graph.ids, names[:2])] == 1).all()
    return [f"took line {lines[0]} as an edge; if it is a header, use --format edges-header"] * bool(
        seen_once
    )


def _is_integer_like(name: str) -> bool:
    return name.lstrip("+-").isdigit() or whole_number(name) is not None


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
