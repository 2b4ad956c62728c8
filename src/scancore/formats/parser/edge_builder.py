"""Collect arcs whose ends are integers or names, and give every distinct end a vertex."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice
from numbers import Integral
from operator import lt
from typing import Any

import numpy as np

from scancore.formats.kinds import excerpt, whole_number
from scancore.formats.parser import decode
from scancore.formats.parser.name_table import Mentions, NameTable
from scancore.formats.request import Request
from scancore.formats.stream import Chunk, Stream, build
from scancore.graph.csr import Graph
from scancore.graph.numbering import IdTable, Positions, number_ids
from scancore.graph.spool import Block, Spool
from scancore.support.caching import cached_property
from scancore.support.errors import InputError
from scancore.support.parallel import map_ahead

_CONTROL_BYTES = bytes([*range(1, 9), 11, 12, *range(14, 32), 127])
_CONTROL = re.compile(f"[{_CONTROL_BYTES.decode()}]")


@dataclass(frozen=True)
class Names:
    """The distinct names in ascending order, with the code of each and the place where it first stands."""

    texts: list[str]
    codes: np.ndarray
    places: np.ndarray
    unit: str

    def show(self, index: int) -> str:
        return f"{self.unit} {self.places[index]}: {excerpt(self.texts[index])}"

    def find(self, name: str) -> int | None:
        index = bisect_left(self.texts, name)
        return index if name in self.texts[index : index + 1] else None

    def earliest(self, indices: Sequence[int]) -> int:
        return min(indices, key=self.codes.__getitem__)

    @cached_property
    def integers(self) -> list[int] | None:
        """The same as numbers, if all of them are."""
        return as_integers(self.texts)


class Ends(ExitStack):
    """`unit` is what messages call the places of the file: lines or rows."""

    def __init__(self, unit: str = "line") -> None:
        super().__init__()
        self._unit, self._table = unit, NameTable()
        self._numbered, self._named = self.enter_context(Spool()), self.enter_context(Spool())
        # Wide ids get codes as they come, by their type. That halves the spool, and spares two look-ups.
        self._wide: dict[np.dtype, tuple[IdTable, Spool]] = {}
        self._first_places = [np.empty(0, np.int64)]

    def add_integers(self, ends: np.ndarray, values: np.ndarray | None = None) -> None:
        """`ends` has the shape (2, arcs), and is of uint32 where the ids fit that."""
        if ends.dtype == np.uint32 or not ends.size:
            self._numbered.add(ends, values)
            return
        if ends.dtype not in self._wide:
            self._wide[ends.dtype] = IdTable(), self.enter_context(Spool())
        table, spool = self._wide[ends.dtype]
        spool.add(table.add(ends.view(np.uint64).ravel()).reshape(2, -1), values)

    def add_names(self, mentions: Mentions, places: np.ndarray, values: np.ndarray | None) -> None:
        """The mentions are all the sources and then all the targets. `places` has one for each arc."""
        self._named.add(self.declare(mentions, np.tile(places, 2)).reshape(2, -1), values)

    def declare(self, mentions: Mentions, places: np.ndarray) -> np.ndarray:
        """Make these names vertices, and return their codes."""
        codes, firsts = self._table.codes(mentions)
        self._first_places.append(places[firsts])
        return codes

    def add_codes(self, ends: np.ndarray) -> None:
        self._named.add(ends)

    def extent(self) -> tuple[int, int] | None:
        """The least and the greatest id so far, if all are integers."""
        if self.names.integers is None:
            return None
        blocks = chain((ends for ends, _ in self._numbered), self._wide_ids())
        ids = self.names.integers + [int(pick(block)) for block in blocks for pick in (np.min, np.max)]
        return (min(ids), max(ids)) if ids else None

    @cached_property
    def names(self) -> Names:
        """No name may be added after this."""
        joined, codes = self._table.nearly_sorted() if self._table.size else (b"", np.empty(0, np.int64))
        del self._table
        if joined.count(b"\0") != len(codes):
            raise InputError("a name holds a NUL byte, so the file is corrupt or not text")
        places = np.concatenate(self._first_places)
        texts = decode(joined, places[codes]).split("\0")[:-1]
        if not all(map(lt, texts, islice(texts, 1, None))):
            order = sorted(range(len(texts)), key=texts.__getitem__)
            texts, codes = [texts[index] for index in order], codes[order]
        names = Names(texts, codes, places[codes], self._unit)
        if len(joined.translate(None, _CONTROL_BYTES)) < len(joined):
            index = names.earliest([index for index, name in enumerate(texts) if _CONTROL.search(name)])
            raise InputError(f"{names.show(index)} holds a control character")
        return names

    def graph(self, request: Request, declared: range | None = None, **fields: Any) -> Graph:
        """The ids in `declared` are vertices even if isolated."""
        isolated = [np.arange(declared.start, declared.stop)] if declared else []
        wide_ids = self._wide_ids()
        ids, positions = number_ids(lambda: chain(isolated, wide_ids, (ends for ends, _ in self._numbered)))
        spools: list[tuple[Spool, Positions]] = []
        if self.names.texts:
            labels = (not request.names and self.names.integers) or self.names.texts
            ids, merged = _merge(ids, labels)
            of_number, of_name = np.split(merged, [-len(labels)])
            of_code = np.empty_like(of_name)
            of_code[self.names.codes] = of_name
            spools.append((self._named, of_code.take))

        def vertices(numbers: np.ndarray) -> np.ndarray:
            return of_number.take(positions(numbers)) if self.names.texts else positions(numbers)

        spools.append((self._numbered, vertices))
        spools += [
            (spool, vertices(own).take) for own, (_, spool) in zip(wide_ids, self._wide.values(), strict=True)
        ]
        self._wide.clear()

        def located(to_vertices: Positions, block: Block) -> Chunk:
            sources, targets = to_vertices(block[0])
            return sources, targets, block[1]

        def chunks() -> Iterator[Chunk]:
            for spool, to_vertices in spools:
                yield from map_ahead(partial(located, to_vertices), spool, request.threads)

        return build(Stream(chunks, ids, is_directed=True, **fields), request)

    def _wide_ids(self) -> list[np.ndarray]:
        return [table.ids().view(dtype) for dtype, (table, _) in self._wide.items()]


def ids_of_labels(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The ascending ids, which are integers if all are, and the position of each text in them."""
    numbers = as_integers(texts)
    return number_labels(numbers if numbers is not None and len(set(numbers)) == len(set(texts)) else texts)


def number_labels(labels: list) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, ascending and as 64-bit integers if they can be, and the position of each."""
    distinct = list(dict.fromkeys(labels))
    with suppress(TypeError):  # labels with no order among them stay as they came
        distinct = sorted(distinct)
    position = dict(zip(distinct, count()))
    ids = np.fromiter(distinct, object, len(distinct))
    if all(issubclass(kind, Integral) for kind in set(map(type, distinct))):
        low, high = (int(distinct[0]), int(distinct[-1])) if distinct else (0, 0)
        if low >= -(2**63) and high < (2**63 if low < 0 else 2**64):
            ids = ids.astype(np.int64 if high < 2**63 else np.uint64)
    return ids, np.fromiter(map(position.__getitem__, labels), np.uint32, len(labels))


def as_integers(names: list[str]) -> list[int] | None:
    numbers = []
    for name in names:
        if (number := whole_number(name)) is None:
            return None
        numbers.append(number)
    return numbers


def _merge(numbers: np.ndarray, labels: list) -> tuple[np.ndarray, np.ndarray]:
    """As `number_labels`, for the numbers and then the labels. Those are integers, or sorted names."""
    kind = type(labels[0])
    if kind is str and not len(numbers):
        return np.fromiter(labels, object, len(labels)), np.arange(len(labels), dtype=np.uint32)
    return number_labels([*map(kind, numbers.tolist()), *labels])
