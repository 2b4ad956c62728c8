"""UCINET's DL files with one matrix of one or two modes: in full, as a half, or as lists."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from scancore.formats.declared import from_declared, from_matrix, is_stored, require_declared
from scancore.formats.kinds import excerpt, number_of
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.formats.stream import Shape
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_SECTION = re.compile(r"(?i)\b((?:(?:row|col|column|matrix|level)\s+)?labels|data)\s*:")
_EMBEDDED = re.compile(r"(?i)(?:(row|col)(?:umn)?\s+)?labels\s+embedded\s*:?|\bembedded\b")
_TOKEN = re.compile(r'"([^"]*)"|([^\s,]+)')
_LAYOUTS = {
    **{"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf"},
    **{"el1": "edgelist1", "nl1": "nodelist1", "el2": "edgelist2", "nl2": "nodelist2"},
}


def read(text: Text, request: Request) -> Graph:
    content = "\n".join(line for _, line in text.all_lines())
    if not (data := re.search(r"(?i)\bdata\s*:", content)):
        raise InputError("the file ends before its line DATA:, so it is truncated")
    top, body = content[: data.start()], content[data.end() :]
    embedded = {
        side for found in _EMBEDDED.findall(top) for side in ([found.lower()] if found else ["row", "col"])
    }
    settings, *rest = _SECTION.split(_EMBEDDED.sub("", top))
    sections = {name.lower()[:3]: _tokens(labels) for name, labels in zip(rest[::2], rest[1::2], strict=True)}
    size, layout = _size(settings), _layout(top)
    require_declared(max(size), len(body), 1, are_named=True)
    left, above = (list(sections.get(side) or sections.get("lab", [])) for side in ("row", "col"))
    is_two_mode = layout.endswith("2") or size[0] != size[1]
    if is_two_mode and not layout.endswith(("2", "fullmatrix")):
        raise InputError(f"the format {layout} needs as many rows as columns, not {size[0]} and {size[1]}")
    if layout.endswith(("list1", "list2")):
        rows, columns = _Side(size[0], left, "row" in embedded), _Side(size[1], above, "col" in embedded)
        if not is_two_mode:
            rows = columns = _Side(size[0], left or above, bool(embedded))
        arcs, values = _listed_arcs(body, layout.startswith("edge"), rows, columns)
        left, above = rows.all_labels(), columns.all_labels()
    else:
        arcs, values = _matrix_arcs(
            _tokens(body), layout, size, "absent" not in settings.lower(), embedded, left, above
        )
    # Labels with blanks and no quotes cannot be told apart; the vertices then keep their numbers.
    left, above = (
        labels if len(labels) == count else [] for labels, count in zip((left, above), size, strict=True)
    )
    if layout.endswith("list1"):
        return from_declared(range(1, size[0] + 1), left, arcs, values, request)
    shape: Shape = "list" if layout.endswith("2") else "matrix"
    return from_matrix(size, (left, above), arcs, values, request, 1, is_two_mode, shape)


@dataclass
class _Side:
    """The vertices of the rows or of the columns. UCINET ignores the letter case of their labels."""

    size: int
    labels: list[str]  # embedded ones are added as they turn up
    is_embedded: bool

    def __post_init__(self) -> None:
        self._positions = {label.casefold(): position for position, label in enumerate(self.labels)}

    def vertex(self, token: str) -> int:
        if self.is_embedded and token.casefold() not in self._positions:
            self._positions[token.casefold()] = len(self.labels)
            self.labels.append(token)
        is_number = not self.is_embedded and re.fullmatch(r"\d{1,18}", token)
        position = int(token) - 1 if is_number else self._positions.get(token.casefold(), -1)
        if not 0 <= position < self.size:
            raise InputError(f"{excerpt(token)} is none of the {self.size:,} vertices")
        return position

    def all_labels(self) -> list[str]:
        unseen = range(len(self.labels), self.size if self.is_embedded else 0)
        return self.labels + [str(position + 1) for position in unseen]


def _tokens(text: str) -> list[str]:
    return [quoted or plain for quoted, plain in _TOKEN.findall(text)]


def _size(settings: str) -> tuple[int, int]:
    sizes = {
        key.lower(): int(value) for key, value in re.findall(r"(?i)\b(n[rcm]?)\s*=?\s*(\d{1,18})", settings)
    }
    if sizes.get("nm", 1) != 1:
        raise InputError(
            f"the file holds {sizes['nm']} matrices, and each is a graph of its own; keep only one"
        )
    if (rows := sizes.get("n", sizes.get("nr"))) is None:
        raise InputError("the matrix has no size, as in DL N=5 or DL NR=5 NC=3")
    return rows, sizes.get("nc", rows)


def _layout(top: str) -> str:
    written = match[1].lower() if (match := re.search(r"(?i)\bformat\s*=?\s*(\w+)", top)) else "fm"
    for short, layout in _LAYOUTS.items():
        if written == short or layout.startswith(written):
            return layout
    raise InputError(
        f"the DL format {excerpt(written)} is not read; these are: {', '.join(_LAYOUTS.values())}"
    )


def _listed_arcs(body: str, as_pairs: bool, rows: _Side, columns: _Side) -> tuple[Any, Any]:
    arcs, values = [], []
    for tokens in map(_tokens, body.split("\n")):
        if tokens not in ([], ["!"]):
            source = rows.vertex(tokens[0])
            for token in tokens[1:2] if as_pairs else tokens[1:]:
                arcs.append((source, columns.vertex(token)))
                values.append(tokens[2] if as_pairs and tokens[2:] else None)
    return arcs, values


def _matrix_arcs(
    tokens: list[str],
    layout: str,
    size: tuple[int, int],
    diagonal: bool,
    embedded: set[str],
    left: list[str],
    above: list[str],
) -> tuple[Any, Any]:
    """Embedded labels replace `left` and `above`."""
    (rows, columns), is_square = size, size[0] == size[1]
    given = (rows * columns - rows * is_square) // (1 if layout == "fullmatrix" else 2)
    given += rows * (is_square and diagonal) + rows * ("row" in embedded) + columns * ("col" in embedded)
    if len(tokens) != given:
        raise InputError(
            f"the data has {len(tokens):,} fields where {rows:,} x {columns:,} need {given:,}, "
            "so it is truncated or corrupt"
        )
    lower = np.tri(rows, columns, dtype=bool)
    is_given = {"lowerhalf": lower, "upperhalf": lower.T}.get(layout, np.ones(size, bool))
    np.fill_diagonal(is_given, diagonal or not is_square)
    if "col" in embedded:
        above[:], tokens = tokens[:columns], tokens[columns:]
    if "row" in embedded:
        lengths = is_given.sum(axis=1) + 1
        starts = np.cumsum(lengths) - lengths
        left[:], tokens = [tokens[at] for at in starts], np.delete(np.array(tokens, object), starts).tolist()
    numbers = {token: number_of(token) for token in set(tokens)}
    if odd := next((token for token in tokens if numbers[token] is None), None):
        raise InputError(f"the matrix must hold numbers, not {excerpt(odd)}")
    values = np.array([numbers[token] for token in tokens], float)
    return np.argwhere(is_given)[is_stored(values)], values[is_stored(values)]
