"""Pajek networks. NetworkX's reader knows neither the list sections nor a bare count of vertices."""

import re
from array import array
from typing import Any

import numpy as np

from scancore.formats.declared import (
    from_declared,
    is_stored,
    one_by_default,
    require_declared,
)
from scancore.formats.kinds import excerpt, is_number, number_of
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.formats.stream import Shape
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_VERTEX = re.compile(r'\s*(\d{1,18})(?:\s+(?:"([^"]*)"|(\S+)).*)?\s*')
_PAIRS, _LISTS = ("*edges", "*arcs"), ("*edgeslist", "*arcslist")
_OF_VERTICES = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")  # in a project file


def read(text: Text, request: Request) -> Graph:
    section, size, labels, ends, cell = "", None, dict[int, str | None](), array("q"), 0
    weights: list[Any] = []
    kind: Shape = "matrix"
    size_line, shape = 0, (0, 0)  # a two-mode network's matrix is rectangular
    for line, content in text.all_lines():
        fields = content.split()
        if not fields or fields[0].startswith(("%", "#", "/*")):
            continue
        try:
            if fields[0].startswith("*"):
                keyword = fields[0].lower()
                if section not in _OF_VERTICES or keyword != "*vertices":
                    section, cell = keyword, _end_of_matrix(cell, shape)
                if section == "*vertices":
                    if size is not None:
                        raise InputError(f"line {line}: a second network starts; keep only one")
                    size, size_line = int(fields[1]), line
                    rows = int(fields[2]) if fields[2:] and fields[2].isdecimal() else 0
                    shape = (rows, size - rows) if 0 < rows < size else (size, size)
            elif section == "*vertices" and (vertex := _VERTEX.fullmatch(content)):
                labels[int(vertex[1])] = vertex[2] or vertex[3]
            elif size is not None and section in _PAIRS + _LISTS:
                source, *targets = map(int, fields if section in _LISTS else (fields[0], fields[1]))
                ends.extend(end for target in targets for end in (source, target))
                kind = "list"
                is_weighted = section in _PAIRS and fields[2:] and is_number(fields[2])
                weights += [fields[2] if is_weighted else None] * len(targets)
            elif size and section == "*matrix" and None not in (numbers := list(map(number_of, fields))):
                filled = [at for at, number in enumerate(numbers) if is_stored(number)]
                for row, column in (divmod(cell + at, shape[1]) for at in filled):
                    ends.extend((row + 1, column + 1 + size - shape[1]))
                weights += (numbers[at] for at in filled)
                cell += len(fields)
            elif section not in (*_OF_VERTICES, "*description"):
                raise InputError(
                    f"line {line}: {excerpt(content)} does not belong under {section or 'no heading'}"
                )
        except InputError:
            raise
        except (ValueError, IndexError, OverflowError):
            raise InputError(f"line {line}: expected whole numbers, not {excerpt(content)}") from None
    _end_of_matrix(cell, shape)
    if size is None:
        raise InputError("there is no line *Vertices, so this is no Pajek network")
    if section == "*vertices" and 0 < len(labels) < size:
        raise InputError(
            f"the Pajek file ends after {len(labels):,} of its {size:,} vertices, so it is truncated"
        )
    require_declared(size, len(weights) + len(labels), size_line, are_named=True)
    first = 0 if 0 in labels else 1
    ids = range(first, first + size)
    for vertex_id in (*labels, *ends):
        if vertex_id not in ids:
            raise InputError(f"vertex {vertex_id} is outside {first} to {first + size - 1}")
    arcs, names = np.array(ends).reshape(-1, 2) - first, [labels.get(number) for number in ids]
    values, rows = one_by_default(weights, request), shape[0]
    if rows < size and request.two_mode is not False:
        if ((arcs < rows).sum(axis=1) == 1).all():
            arcs, columns = np.sort(arcs) - [0, rows], (ids[rows:], names[rows:])
            return from_declared(ids[:rows], names[:rows], arcs, values, request, kind, columns=columns)
        request.doubt(
            "the file declares two kinds of vertex, but joins some of one kind, so all count as one"
        )
    return from_declared(ids, names, arcs, values, request, kind)


def _end_of_matrix(cells: int, shape: tuple[int, int]) -> int:
    if cells and cells != shape[0] * shape[1]:
        raise InputError(f"the matrix has {cells:,} numbers, where {shape[0]:,} x {shape[1]:,} are needed")
    return 0
