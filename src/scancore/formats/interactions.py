"""Cytoscape's SIF, and the PSI-MITAB of IntAct and other databases of interactions."""

from collections.abc import Iterator

from scancore.formats.kinds import excerpt
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.formats.tabular.lists import ListedRow, from_lists
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_SIF_HEADINGS = {"interaction", "interaction_type", "interaction type", "type", "relation", "relationship"}


def read_sif(text: Text, request: Request) -> Graph:
    """A vertex, a kind of interaction, and its partners. If the file has any tab, names may hold blanks."""
    separator = "\t" if b"\t" in text.head else None
    kinds, sources = set[str](), set[str]()

    def rows() -> Iterator[ListedRow]:
        for line, content in text.all_lines():
            cells = [cell.strip() for cell in content.split(separator) if cell.strip()]
            if not sources and (content.startswith("#") or _is_header(cells)):
                request.remark(f"skipped line {line} as a header: {excerpt(content)}")
            elif len(cells) == 2:
                raise InputError(f"line {line}: an interaction has no partner: {excerpt(content)}")
            elif cells:
                kinds.update(cells[1:2])
                sources.add(cells[0])
                yield line, [cells[0], *cells[2:]]

    graph, *_ = from_lists(rows(), request)
    if not request.format and 2 * len(kinds & sources) > len(kinds) > 1:
        raise InputError(
            "the second field names vertices; use --format edges, or --format sif if it is a kind"
        )
    return graph


def _is_header(cells: list[str]) -> bool:
    is_named = len(cells) > 2 and cells[1].lower() in _SIF_HEADINGS
    return is_named and column_names.is_heading(cells[0])


def read_mitab(text: Text, request: Request) -> Graph:
    """The first two columns, where - means that a molecule has no partner. Quotes mean nothing there."""
    alone = 0

    def rows() -> Iterator[ListedRow]:
        nonlocal alone
        for line, content in text.all_lines():
            if content.strip() and not content.startswith(("#", "ID(s) ")):
                *pair, rest = content.split("\t", 2)
                if len(pair) < 2 or not all(pair) or rest.count("\t") < 12:
                    raise InputError(f"line {line}: PSI-MITAB has 15 columns or more: {excerpt(content)}")
                alone += "-" in pair
                if names := [name for name in pair if name != "-"]:
                    yield line, names

    graph, *_ = from_lists(rows(), request)
    if alone:
        request.remark(f"{alone} rows have only one interactor, and give no edge")
    return graph
