"""Names that may be no vertices: the plain cases are refused, the rest remarked on."""

import re
import unicodedata
from bisect import bisect_left

import numpy as np

from scancore.formats.kinds import MISSING, is_number, whole_number
from scancore.formats.parser.edge_builder import Names
from scancore.formats.request import Request
from scancore.formats.tabular import column_names
from scancore.formats.tabular.header import BOTH_FLAGS
from scancore.formats.tabular.sample import CELL_ERRORS
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_ODD_BLANK, _UNSEEN = re.compile(r"[^\S\x00-\x7f]"), re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_SCIENTIFIC = re.compile(r"(?m)^(-?\d[.,]?(\d*)[eE]\+(\d\d))$")
# What stands among integer ids by accident: a total, or a number with something stuck to it.
_NO_ID = re.compile(r"(?i)#.*|(grand )?total:?|sum|na|nan|null|none|-?inf|\(?\d+\s.*|[\W\d_]*")


def check_names(names: Names, graph: Graph, request: Request, format: str) -> None:
    def refuse(index: int, cause: str) -> None:
        advice = f"mend it, or use --format {format}-names to take it as a name"
        raise InputError(f"{names.show(index)} {cause}; {advice}")

    if request.names:
        return
    if not all(map(str.isascii, names.texts)):
        firsts: dict[str, int] = {}
        for index in np.argsort(names.codes).tolist():
            if (twin := firsts.setdefault(_appearance(names.texts[index]), index)) != index:
                refuse(
                    index,
                    f"looks like a name on line {names.places[twin]}, but has other characters",
                )
    # The names are sorted, so those that start with a sign or a digit stand together.
    numeric = range(bisect_left(names.texts, "+"), bisect_left(names.texts, ":"))
    for number, decimals, exponent in _SCIENTIFIC.findall(
        "\n".join(names.texts[numeric.start : numeric.stop])
    ):
        # R writes 1e+05 for exactly that, but 1.23457E+18 has lost digits.
        if len(decimals) < int(exponent) and (len(decimals) >= 4 or int(exponent) >= 11):
            refuse(names.texts.index(number), "may have been rounded, as by a spreadsheet")
    integers = {index for index in numeric if _is_integer_like(names.texts[index])}
    are_few = 2 * (len(names.texts) - len(integers)) < graph.vertices
    if words := [
        index for index in (range(len(names.texts)) if are_few else numeric) if index not in integers
    ]:
        first = names.earliest(words)
        if are_few and all(_NO_ID.fullmatch(names.texts[index]) for index in words):
            refuse(first, "stands among integer ids and is not one")
        if are_few or (names.codes[first] == 0 and is_number(names.texts[first].replace(",", "."))):
            request.doubt(f"{names.show(first)} is no integer, so all ids are read as names")
    for name in MISSING + CELL_ERRORS:
        if (index := names.find(name)) is not None and not _is_like_others(name, names.texts):
            refuse(index, "stands for a missing value or an error")


def _is_like_others(name: str, names: list[str]) -> bool:
    """NA is Namibia among codes of countries, and ? is a token among other signs."""
    if name == "NA":
        return 2 * sum(other.isupper() and len(other) <= 3 for other in names) > len(names)
    return len(name) == 1 and sum(len(other) == 1 and not other.isalnum() for other in names) > 1


def check_marked_rows(graph: Graph, rows: int, of_all: int, request: Request) -> None:
    """So many rows were taken as edges although they start with # or %."""
    flags = "--format edges-names if they are edges, or --format edges-comments if they are comments"
    ids = graph.ids.tolist() if graph.ids.dtype == object else []
    is_marked, known = np.array([name[0] in "#%" for name in ids], bool), set(ids)
    if is_marked.any() and 2 * rows <= of_all:
        marked = graph.ids[is_marked].tolist()
        partners, links = np.unique(graph.neighbours[np.repeat(is_marked, graph.degrees)], return_counts=True)
        is_apart = (graph.degrees[partners] == links).all() or any(" " in name for name in marked)
        if is_apart or 2 * sum(name[1:] in known for name in marked) > len(marked):
            raise InputError(f"{rows:,} lines start with a name such as {marked[0]!r}; use {flags}")
    request.doubt(f"took {rows:,} lines that start with # or % as edges; use {flags}")


def refuse_header_among_names(names: Names, pair: list[str], is_judged: bool) -> None:
    """`pair` holds the headings of the two ends."""
    found: list = list(map(names.find, pair))
    if None in found:
        return
    first, second = names.places[found]
    if first == second:
        raise InputError(f"line {first}: the header comes again; delete it, or use --format edges-names")
    if is_judged and not column_names.source_and_target(pair):
        raise InputError(f"the first row looks like a header, yet its names are vertices too; {BOTH_FLAGS}")


def _appearance(name: str) -> str:
    """Without regard to the kind of a blank, to signs that take no room, and to how an accent is encoded."""
    return unicodedata.normalize("NFC", _ODD_BLANK.sub(" ", _UNSEEN.sub("", name)).strip(" "))


def _is_integer_like(name: str) -> bool:
    return (name.isascii() and name.lstrip("+-").isdigit()) or whole_number(name) is not None
