"""Pajek networks. NetworkX's reader knows neither the list sections nor a bare count of vertices."""

import re
from array import array

from scancore.formats.kinds import is_number
from scancore.formats.matrix_market import require_declared
from scancore.formats.parser import Text, excerpt
from scancore.formats.parser.edge_builder import from_declared
from scancore.formats.request import Request
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_VERTEX = re.compile(r'\s*(\d{1,18})(?:\s+(?:"([^"]*)"|(\S+)).*)?\s*')
_PAIRS, _LISTS = ("*edges", "*arcs"), ("*edgeslist", "*arcslist")
_OF_VERTICES = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")  # in a project file


def read(text: Text, request: Request) -> Graph:
    section, size, labels, ends, cell = "", None, dict[int, str | None](), array("q"), 0
    weights: list[str | None] = []
    for line, content in text.all_lines("backslashreplace"):
        fields = content.split()
        if not fields or fields[0].startswith(("%", "#", "/*")):
            continue
        try:
            if fields[0].startswith("*"):
                keyword = fields[0].lower()
                if section not in _OF_VERTICES or keyword != "*vertices":
                    section, cell = keyword, _end_of_matrix(cell, size)
                if section == "*vertices":
                    if size is not None:
                        raise InputError(f"line {line}: a second network starts; keep only one")
                    require_declared(size := int(fields[1]), 0, line)
            elif section == "*vertices" and (vertex := _VERTEX.fullmatch(content)):
                labels[int(vertex[1])] = vertex[2] or vertex[3]
            elif size is not None and section in _PAIRS + _LISTS:
                source, *targets = map(int, fields if section in _LISTS else (fields[0], fields[1]))
                ends.extend(end for target in targets for end in (source, target))
                is_weighted = section in _PAIRS and fields[2:] and is_number(fields[2])
                weights += [fields[2] if is_weighted else None] * len(targets)
            elif size and section == "*matrix" and all(map(is_number, fields)):
                filled = (divmod(cell + at, size) for at, value in enumerate(fields) if float(value))
                ends.extend(end + 1 for pair in filled for end in pair)
                weights += (value for value in fields if float(value))
                cell += len(fields)
            elif section not in (*_OF_VERTICES, "*description"):
                raise InputError(
                    f"line {line}: {excerpt(content)} does not belong under {section or 'no heading'}"
                )
        except InputError:
            raise
        except (ValueError, IndexError, OverflowError):
            raise InputError(f"line {line}: expected whole numbers, not {excerpt(content)}") from None
    _end_of_matrix(cell, size)
    if size is None:
        raise InputError("there is no line *Vertices, so this is no Pajek network")
    if section == "*vertices" and 0 < len(labels) < size:
        raise InputError(
            f"the Pajek file ends after {len(labels):,} of its {size:,} vertices, so it is truncated"
        )
    first = 0 if 0 in labels else 1
    numbers = range(first, first + size)
    if (stray := next((end for end in (*labels, *ends) if end not in numbers), None)) is not None:
        raise InputError(f"vertex {stray} is outside {first} to {first + size - 1}")
    return from_declared(
        numbers, [labels.get(number) for number in numbers], [end - first for end in ends], weights, request
    )


def _end_of_matrix(cells: int, size: int | None) -> int:
    if cells and cells != (size or 0) ** 2:
        raise InputError(f"the matrix has {cells:,} numbers, and {size:,} vertices need {(size or 0) ** 2:,}")
    return 0
