"""Which column of a table holds the weights."""

from scancore.formats.kinds import FRACTION, INTEGER, usual_kind
from scancore.formats.tabular import headings
from scancore.formats.tabular.columns import find_column
from scancore.formats.tabular.sample import Table
from scancore.formats.weights import Weights
from scancore.support.errors import InputError


def choose_weight(header: list[str], rows: Table, ends: headings.Pair, weights: Weights) -> int | None:
    """The column for --min-weight: the third, or the one after the ends. It is noted in any case."""
    column = max(*ends, 1) + 1
    kind = usual_kind(row[column].replace(",", ".") for row in rows[:200] if row[column:])
    is_time = any(map(headings.names_a_time, header[column : column + 1]))
    named = [index for index, heading in enumerate(header) if heading.casefold() == "weight"]
    if weights.column is not None:
        column = find_column(header, weights.column)
    elif kind not in (INTEGER, FRACTION) or is_time:
        if not named and not weights.filters:
            return None
        column = named[0] if named else column
    if column in ends and weights.filters:
        raise InputError(f"column {column + 1} is an end of the edges, so it holds no weights")
    heading = header[column] if column < len(header) else ""
    weights.place = f"the column {heading!r}" if heading else f"column {column + 1}"
    return column if weights.filters else None
