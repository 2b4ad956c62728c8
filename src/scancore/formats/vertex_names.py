"""Collect arcs whose ends are integers or names, and give every distinct end a vertex."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from decimal import Decimal
from itertools import count

import numpy as np

from scancore.formats.request import Request
from scancore.formats.text import excerpt
from scancore.graph.build import Arcs, from_directed_chunks
from scancore.graph.csr import Graph
from scancore.graph.numbering import Positions, number_ids
from scancore.graph.spool import Spool
from scancore.support.errors import InputError
from scancore.support.lookahead import map_ahead

# As written by hand, by pandas (7.0), by R (1e+05) and by numpy (7.000000000000000000e+00).
# 1.000 is left out, as it may be a thousand.
_NUMBER = re.compile(r"(?!-?\d{1,3}\.000\Z)-?(0|[1-9][0-9]{0,19})(\.[0-9]{1,20})?(e\+[01][0-9])?")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class Ends(ExitStack):
    """`unit` is what messages call the places of the file: lines or rows."""

    def __init__(self, unit: str) -> None:
        super().__init__()
        self._unit = unit
        self._numbered, self._named = self.enter_context(Spool()), self.enter_context(Spool())
        self._codes: dict[bytes, int] = defaultdict(count().__next__)
        self._first_places: list[np.ndarray] = []

    @property
    def arcs(self) -> int:
        return self._numbered.arcs + self._named.arcs

    def add_integers(self, ends: np.ndarray) -> None:
        self._numbered.add(ends)

    def add_names(self, names: Sequence[bytes], places: np.ndarray) -> None:
        """`names` holds the two ends of each arc in turn, and `places` where each arc stands in the file."""
        known = len(self._codes)
        codes = np.fromiter(map(self._codes.__getitem__, names), np.uint32, len(names))
        firsts = np.searchsorted(np.maximum.accumulate(codes), np.arange(known, len(self._codes)))
        self._first_places.append(places[firsts // 2])
        self._named.add(codes.reshape(-1, 2).T)

    def names(self) -> tuple[list[str], np.ndarray]:
        """The distinct names in order of appearance, and the place where each first stands. Call it once."""
        places = np.concatenate([np.empty(0, np.int64), *self._first_places])
        names = []
        for code, written in enumerate(self._codes):
            try:
                names.append(name := written.decode())
            except UnicodeDecodeError:
                shown = excerpt(written.decode(errors="replace"))
                raise InputError(
                    f"{self._unit} {places[code]}: {shown} is not UTF-8; save the file as UTF-8"
                ) from None
            if _CONTROL.search(name):
                raise InputError(f"{self._unit} {places[code]}: {excerpt(name)} holds a control character")
        self._codes.clear()
        return names, places

    def build(self, labels: list[str] | list[int], request: Request, flipped: bool = False) -> Graph:
        """`labels` are the ids of the `names()`. If `flipped`, the targets were given first."""
        ids, positions = number_ids(lambda: self._numbered)
        spools: list[tuple[Spool, Positions]] = [(self._numbered, positions)]
        if labels:
            ids, of_number, of_code = _merge(ids, labels)
            spools = [(self._numbered, lambda ends: of_number.take(positions(ends)))]
            spools.append((self._named, lambda codes: of_code.take(codes)))

        def chunks() -> Iterator[Arcs]:
            for spool, to_vertices in spools:
                for ends in map_ahead(to_vertices, spool, request.threads):
                    yield (ends[1], ends[0]) if flipped else (ends[0], ends[1])

        return from_directed_chunks(chunks, ids, request.forward_arcs_only, request.threads)


def whole_number(name: str) -> int | None:
    if not _NUMBER.fullmatch(name) or name == "-0":
        return None
    numerator, denominator = Decimal(name).as_integer_ratio()
    return numerator if denominator == 1 else None


def _merge(numbers: np.ndarray, labels: list) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ascending ids, and the positions in them of the numbers and of the labels."""
    kind = type(labels[0])
    every = [*map(kind, numbers.tolist()), *labels]
    ids = sorted(set(every))
    position = dict(zip(ids, count()))
    positions = np.fromiter(map(position.__getitem__, every), np.uint32, len(every))
    dtype: type = object
    if kind is int and ids[0] >= -(2**63) and ids[-1] < 2**63:
        dtype = np.int64
    elif kind is int and ids[0] >= 0 and ids[-1] < 2**64:
        dtype = np.uint64
    return np.array(ids, dtype), positions[: len(numbers)], positions[len(numbers) :]
