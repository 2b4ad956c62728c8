"""What a cell of a table holds, and how a reader speaks of it."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from typing import Any

INTEGER, FRACTION, DATE, NUMBERS, NAME = "integer", "fraction", "date", "several numbers", "name"
MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL", "null", "None", "\\N", "-", "?", ".")

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
# As written by hand, by pandas (7.0), by R (1e+05) and by numpy (7.000000000000000000e+00).
# 1.000 is left out, as it may be a thousand.
_WHOLE = re.compile(r"(?!-?\d{1,3}\.000\Z)-?(0|[1-9][0-9]{0,19})(\.[0-9]{1,20})?([eE]\+[01][0-9])?")
_DATE = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T].*)?|\d\d?:\d\d:\d\d(\.\d+)?")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_WORDS = {"false": 0.0, "true": 1.0, "na": math.nan, "none": math.nan}


class Doubt(str):
    """A remark that may bear on the answer. In Python it is also a warning."""


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def miscounted(promised: int, held: int, things: str) -> str:
    cause = ", so it is truncated" if held < promised else ""
    return f"the header promises {promised:,} {things} and the file holds {held:,}{cause}"


def counts_up(cells: list[str], first: int = 0) -> bool:
    """Whether they are the numbers from `first` on, which pandas and R give to rows and columns."""
    return all(cell == str(number) for number, cell in enumerate(cells, first))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def number_of(cell: Any) -> float | None:
    """The value of a weight or a matrix's cell: NaN if it is missing, and None if it is no number."""
    if cell is None:
        return math.nan
    if not isinstance(cell, str):
        with suppress(TypeError, ValueError, OverflowError):
            return float(cell)
    if is_number(text := str(cell).strip()):
        return float(text)
    if is_number(number := re.sub(r",(?=\d)", ".", text)) or text.lstrip("+-").lower() in ("inf", "infinity"):
        return float(number)
    return math.nan if not text or text in MISSING else _WORDS.get(text.lower())


def weight_of(cell: Any) -> float | None:
    """As `number_of`, but 1,200 is no number: its comma may be a point, or set off the thousands."""
    return None if isinstance(cell, str) and _THOUSANDS.fullmatch(cell) else number_of(cell)


def whole_number(cell: str) -> int | None:
    if not _WHOLE.fullmatch(cell) or cell == "-0":
        return None
    if cell.isdigit():
        return int(cell)
    numerator, denominator = Decimal(cell).as_integer_ratio()
    return numerator if denominator == 1 else None


def kind_of(cell: str) -> str:
    if cell.isdecimal() or whole_number(cell) is not None:
        return INTEGER
    if is_number(cell):
        return FRACTION
    if _DATE.fullmatch(cell):
        return DATE
    return NUMBERS if re.fullmatch(r"\W*\d+(\W+\d+)+\W*", cell) else NAME


def usual_kind(cells: Iterable[str]) -> str | None:
    kinds = Counter(kind_of(cell) for cell in cells if cell)
    return max(kinds, key=kinds.__getitem__, default=None)
