"""A first line of two or three integers may give the numbers of vertices and edges instead of an edge."""

import re
from dataclasses import dataclass

from scancore.formats.matrix_market import require_declared
from scancore.formats.tabular.header import BOTH_FLAGS
from scancore.formats.tabular.sample import Table
from scancore.support.errors import InputError


@dataclass(frozen=True)
class SizeLine:
    """The reader holds it back until it has counted the other rows."""

    line: int
    rows: int  # the two sizes may have a line each
    numbers: list[int]
    stands_apart: bool  # it has another width than the rows below

    @classmethod
    def at_top(cls, table: Table, line: int) -> "SizeLine | None":
        rows = 2 if [len(cells) for cells in table[:2]] == [1, 1] else 1
        cells = [cell for row in table[:rows] for cell in row]
        if len(cells) not in (2, 3) or not all(re.fullmatch(r"0|[1-9][0-9]{0,17}", cell) for cell in cells):
            return None
        widths = {len(row) for row in table[rows:]}
        return cls(line, rows, list(map(int, cells)), len(table[0]) not in widths) if widths else None

    def vertices(self, arcs: int, extent: tuple[int, int] | None) -> range | None:
        """The ids that it declares, or None if it is an edge. `extent` spans the other rows' ids."""
        vertices, edges = self.numbers[0], self.numbers[1]
        is_square = len(self.numbers) == 3 and vertices == edges
        edges = self.numbers[2] if is_square else edges
        adds_up = arcs in (edges, 2 * edges)
        if extent is None:
            return range(0) if adds_up and (arcs >= 3 or self.stands_apart) else None
        low, high = extent
        is_in_range = low >= 0 and high <= vertices - (low == 0)
        if (
            is_in_range
            and adds_up
            and (self.stands_apart or (arcs >= 3 and (is_square or edges > vertices + 1)))
        ):
            require_declared(vertices, arcs, self.line)
            return range(min(low, 1), min(low, 1) + vertices)
        is_tight = is_in_range and high >= vertices - 1
        is_size_like = self.stands_apart or (edges > vertices + 1 and arcs >= max(10, vertices // 2))
        if (is_in_range and arcs == edges >= 3 and 2 * high >= vertices) or (
            is_tight and is_size_like and arcs >= 3
        ):
            raise InputError(
                f"line {self.line} may give the graph's size, {vertices:,} vertices and {edges:,} edges, and "
                f"{arcs:,} rows follow{' (is the file truncated?)' * (arcs < edges)}; {BOTH_FLAGS}"
            )
        swapped = self.numbers[0] == arcs > self.numbers[1] + 1 and 0 <= self.numbers[1] - high <= 1
        if arcs >= 3 and (
            swapped or (len(self.numbers) == 3 and self.stands_apart and self.numbers[2] == arcs)
        ):
            raise InputError(
                f"line {self.line} may give the graph's size, as {arcs:,} rows follow; {BOTH_FLAGS}"
            )
        return None
