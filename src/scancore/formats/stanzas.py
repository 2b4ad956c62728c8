"""A line for a vertex, and one for each of its neighbours: LGL, and NetworkX's multiline adjacency lists."""

import re

from scancore.formats.declared import from_declared
from scancore.formats.kinds import excerpt
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.graph.csr import Graph
from scancore.support.errors import InputError


def read_lgl(text: Text, request: Request) -> Graph:
    """`# vertex`, and then each neighbour with an optional weight."""
    places, ends, weights, source = dict[str, int](), list[int](), list[str | None](), None
    for line, content in text.all_lines():
        opens, fields = content.startswith("#"), content.removeprefix("#").split()
        if opens and len(fields) == 1:
            source = places.setdefault(fields[0], len(places))
        elif opens or len(fields) > 2 or (fields and source is None):
            raise InputError(
                f"line {line}: expected # and a vertex, or a neighbour and a weight: {excerpt(content)}"
            )
        elif fields and source is not None:
            ends += source, places.setdefault(fields[0], len(places))
            weights.append(fields[1] if fields[1:] else None)
    return from_declared(list(places), [], ends, weights, request)


def read_multiline(text: Text, request: Request) -> Graph:
    """A vertex with the number of its neighbours, and then each neighbour with its attributes."""
    places, ends, weights, source, left = dict[str, int](), list[int](), list[str | None](), 0, 0
    weight = re.compile(re.escape(repr(request.values.column or "weight")) + r": (?:np\.\w+\()?([^,)}]*)")
    for line, content in text.all_lines():
        if not content.strip() or content.startswith("#"):
            continue
        if not (row := re.fullmatch(r"(.+?)\s(\{.*\})\s*" if left else r"(.+)\s(\d{1,18})\s*", content)):
            expected = (
                "a neighbour and its attributes" if left else "a vertex and the number of its neighbours"
            )
            raise InputError(f"line {line}: expected {expected}, not {excerpt(content)}")
        vertex = places.setdefault(row[1], len(places))
        if left:
            ends += source, vertex
            weights.append(found[1] if (found := weight.search(row[2])) else None)
        source, left = (source, left - 1) if left else (vertex, int(row[2]))
    if left:
        raise InputError(f"the file ends {left} neighbours early, so it is truncated")
    return from_declared(list(places), [], ends, weights, request)
