"""Names in an edge list that may be no vertices: the plain cases are refused, the rest remarked on."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from scancore.formats.text import excerpt
from scancore.formats.vertex_names import whole_number
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

# What stands among integer ids by accident: a missing value, a total, a number with something stuck to it.
_NO_ID = re.compile(
    r"(?i)n/?a|nan|<na>|null|none|\\n|-?inf(inity)?|#.*|(grand )?total:?|sum|\(?\d+\s.*|[\d.]+e\+\d+|[\W\d_]*"
)
_OTHER_NUMBER = re.compile(r"-?\d+([.,]\d+(E\+\d+)?|([,\s]\d{3})+)")


@dataclass(frozen=True)
class Names:
    """The distinct names in order of appearance, and the line on which each first stands."""

    texts: list[str]
    lines: np.ndarray

    def show(self, code: int) -> str:
        return f"line {self.lines[code]}: {excerpt(self.texts[code])}"


def refuse_second_header(names: Names, header: list[str]) -> None:
    lines = [names.lines[names.texts.index(name)] for name in header if name in names.texts]
    if len(lines) == 2 and lines[0] == lines[1]:
        raise InputError(f"line {lines[0]}: the header comes again; delete it, or use --format edges-names")


def stray_words(names: Names, vertices: int) -> list[str]:
    """Ids that were meant to be integers, and are not."""
    words = [code for code, name in enumerate(names.texts) if not _is_integer_like(name)]
    if not words:
        return []
    are_few = 2 * len(words) < vertices
    if are_few and all(_NO_ID.fullmatch(names.texts[code]) for code in words):
        raise InputError(
            f"{names.show(words[0])} stands among integer ids and is not one; "
            "mend it, or use --format edges-names"
        )
    if are_few or _OTHER_NUMBER.fullmatch(names.texts[words[0]]):
        return [f"{names.show(words[0])} is no integer, so all ids are read as names"]
    return []


def possible_header(names: Names, graph: Graph, first_line: int) -> list[str]:
    """The first row, if neither of its names comes again."""
    pair = names.texts[:2]
    if graph.edges < 2 or names.lines[:2].tolist() != [first_line] * 2 or any(map(_is_integer_like, pair)):
        return []
    if (graph.degrees[np.searchsorted(graph.ids, pair)] > 1).any():
        return []
    return [f"took line {first_line} as an edge; if it is a header, use --format edges-header"]


def lookalikes(names: Names) -> list[str]:
    spellings: dict[str, int] = {}
    for code, name in enumerate(names.texts):
        if (
            not name.isascii()
            and (twin := spellings.setdefault(unicodedata.normalize("NFC", name), code)) != code
        ):
            return [
                f"{names.show(code)} is encoded otherwise on line {names.lines[twin]}; they are two vertices"
            ]
    return []


def _is_integer_like(name: str) -> bool:
    return (name.isascii() and name.lstrip("+-").isdigit()) or whole_number(name) is not None
