"""UCINET's DL files that hold one square matrix: in full, as a half, or as an edge list or node list."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from scancore.formats.matrix_market import require_declared
from scancore.formats.parser import Text, excerpt
from scancore.formats.parser.edge_builder import from_declared
from scancore.formats.request import Request
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_SECTION = re.compile(r"(?i)\b((?:(?:row|col|column|matrix|level)\s+)?labels|data)\s*:")
_EMBEDDED = re.compile(r"(?i)(?:(row|col)(?:umn)?\s+)?labels\s+embedded\s*:?|\bembedded\b")
_TOKEN = re.compile(r'"([^"]*)"|([^\s,]+)')
_LAYOUTS = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf", "el1": "edgelist1", "nl1": "nodelist1"}


def read(text: Text, request: Request) -> Graph:
    content = "\n".join(line for _, line in text.all_lines("backslashreplace"))
    if not (data := re.search(r"(?i)\bdata\s*:", content)):
        raise InputError("the file ends before its line DATA:, so it is truncated")
    top, body = content[: data.start()], content[data.end() :]
    embedded = {
        side for found in _EMBEDDED.findall(top) for side in ([found.lower()] if found else ["row", "col"])
    }
    settings, *rest = _SECTION.split(_EMBEDDED.sub("", top))
    sections = {name.lower()[:3]: _tokens(labels) for name, labels in zip(rest[::2], rest[1::2], strict=True)}
    size, layout = _size(settings), _layout(top)
    labels = sections.get("lab") or sections.get("row") or sections.get("col") or []
    if sections.get("col", labels) != labels:
        raise InputError("the rows and the columns have different labels, so they are not the same vertices")
    if layout.endswith("list1"):
        listed = list(_listed_arcs(body, layout == "edgelist1", size, labels, bool(embedded)))
        arcs, weights = [arc[:2] for arc in listed], [arc[2] for arc in listed]
    else:
        arcs, weights = _matrix_arcs(
            _tokens(body), layout, size, "absent" not in settings.lower(), embedded, labels
        )
    # Labels with blanks and no quotes cannot be told apart; the vertices then keep their numbers.
    labels = labels + [f"{number + 1}" for number in range(len(labels), size)] if embedded else labels
    return from_declared(range(1, size + 1), labels if len(labels) == size else [], arcs, weights, request)


def _tokens(text: str) -> list[str]:
    return [quoted or plain for quoted, plain in _TOKEN.findall(text)]


def _size(settings: str) -> int:
    sizes = {
        key.lower(): int(value) for key, value in re.findall(r"(?i)\b(n[rcm]?)\s*=?\s*(\d{1,18})", settings)
    }
    if sizes.get("nm", 1) != 1:
        raise InputError(
            f"the file holds {sizes['nm']} matrices, and each is a graph of its own; keep only one"
        )
    size = sizes.get("n", sizes.get("nr"))
    if size is None or sizes.get("nc", size) != size:
        raise InputError("the matrix is rectangular or has no size; a graph's is square, as in DL N=5")
    require_declared(size, 0, 1)
    return size


def _layout(top: str) -> str:
    written = match[1].lower() if (match := re.search(r"(?i)\bformat\s*=?\s*(\w+)", top)) else "fm"
    for short, layout in _LAYOUTS.items():
        if written == short or layout.startswith(written):
            return layout
    raise InputError(
        f"the DL format {excerpt(written)} is not read; these are: {', '.join(_LAYOUTS.values())}"
    )


def _listed_arcs(
    body: str, as_pairs: bool, size: int, labels: list[str], embedded: bool
) -> Iterator[tuple[int, int, str | None]]:
    """Embedded labels are added to `labels` as they turn up. UCINET ignores their letter case."""
    positions = {label.casefold(): position for position, label in enumerate(labels)}

    def vertex(token: str) -> int:
        if embedded and token.casefold() not in positions:
            positions[token.casefold()] = len(labels)
            labels.append(token)
        position = (
            int(token) - 1
            if not embedded and re.fullmatch(r"\d{1,18}", token)
            else positions.get(token.casefold(), -1)
        )
        if not 0 <= position < size:
            raise InputError(f"{excerpt(token)} is none of the {size:,} vertices")
        return position

    for tokens in filter(None, map(_tokens, body.split("\n"))):
        if tokens != ["!"]:
            source, *targets = map(vertex, tokens[:2] if as_pairs else tokens)
            yield from (
                (source, target, tokens[2] if as_pairs and tokens[2:] else None) for target in targets
            )


def _matrix_arcs(
    tokens: list[str], layout: str, size: int, diagonal: bool, embedded: set[str], labels: list[str]
) -> tuple[Any, Any]:
    """Embedded labels replace `labels`."""
    given = size * (size - 1) // (1 if layout == "fullmatrix" else 2) + size * diagonal
    if len(tokens) != given + size * len(embedded):
        raise InputError(
            f"the data has {len(tokens):,} fields where {size:,} vertices need "
            f"{given + size * len(embedded):,}, so it is truncated or corrupt"
        )
    lower = np.tri(size, dtype=bool)
    is_given = {"lowerhalf": lower, "upperhalf": lower.T}.get(layout, lower | lower.T)
    np.fill_diagonal(is_given, diagonal)
    if "col" in embedded:
        labels[:], tokens = tokens[:size], tokens[size:]
    if "row" in embedded:
        lengths = is_given.sum(axis=1) + 1
        starts = np.cumsum(lengths) - lengths
        left = [tokens[start] for start in starts]
        if "col" in embedded and [label.casefold() for label in labels] != [
            label.casefold() for label in left
        ]:
            raise InputError(
                "the rows and the columns have different labels, so they are not the same vertices"
            )
        labels[:], tokens = left, np.delete(np.array(tokens, object), starts).tolist()
    try:
        values = np.array(tokens, float)
    except ValueError as error:
        raise InputError(f"the matrix must hold numbers: {error}") from None
    is_edge = np.nan_to_num(values) != 0
    return np.argwhere(is_given)[is_edge], values[is_edge]
