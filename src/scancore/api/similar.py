"""The result of `scancore.similar`, and the pairs that it takes."""

import os
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scancore.analysis.pairs.best import best_pairs
from scancore.analysis.pairs.scores import JACCARD, SCORES, SHARES, Scored, score_pairs, shares_of
from scancore.api.checks import require_whole
from scancore.api.result import Batch, GraphResult, result_class
from scancore.api.vertex_lookup import VertexLookup
from scancore.graph.csr import Graph
from scancore.graph.reorder import by_ids
from scancore.kernel.contract import timed
from scancore.support.caching import cached_property
from scancore.support.errors import InputError
from scancore.support.parallel import Rows

_BATCH_ROWS = 1 << 18


@dataclass(frozen=True)
class Wanted:
    """Which pairs, and by which score. It is checked before any graph is read."""

    pairs: Any = None
    top: int | None = None
    best: int | None = None
    score: str | None = None
    new: bool = False
    kind: str | None = None
    unknown: str = "refuse"

    def __post_init__(self) -> None:
        if sum(choice is not None for choice in (self.pairs, self.top, self.best)) != 1:
            raise InputError(
                "give either the pairs to score (--pairs), how many to find for each vertex (--top), "
                "or how many to find in all (--best)"
            )
        require_whole("top", self.top, 1)
        require_whole("best", self.best, 1)
        if self.score is not None and self.score_name not in SCORES:
            raise InputError(f"unknown score {self.score!r}; choose one of {', '.join(SCORES)}")
        if self.unknown not in ("refuse", "zero"):
            raise InputError(f"unknown is refuse or zero, not {self.unknown!r}")
        if self.kind is not None and self.pairs is not None:
            raise InputError("a kind of vertex is for finding pairs, and these are given")
        if self.file and not self.file.exists():
            raise InputError(f"there is no file {self.pairs}")

    @property
    def file(self) -> Path | None:
        return Path(self.pairs) if isinstance(self.pairs, str | os.PathLike) else None

    @property
    def score_name(self) -> str:
        return JACCARD if self.score is None else str(self.score).strip().lower().replace("_", "-")


@result_class
class Similar(GraphResult):
    """`u`, `v`, `common`, `jaccard`, `similarity` and `score` have an element for each pair."""

    FIGURES = "vertices edges pairs seconds"

    labels: np.ndarray  # `ids`, and then the given vertices that the graph lacks
    positions: np.ndarray  # of the shape (2, pairs), in `labels`
    scored: Scored
    score_name: str | None  # None if the table has no column for it

    @classmethod
    def of(cls, graph: Graph, wanted: Wanted, threads: int) -> "Similar":
        if wanted.file:
            graph = graph.but(inputs=(*graph.inputs, wanted.file.absolute()))
        with timed(seconds := dict[str, float](), "similar"):
            found = (_found if wanted.pairs is None else _given)(graph.but(weights=None), wanted, threads)
        return cls(graph, seconds, *found, wanted.score and wanted.score_name)

    @property
    def common(self) -> np.ndarray:
        return self.scored.common

    @property
    def score(self) -> np.ndarray:
        name = self.score_name or JACCARD
        return self.scored.sums if name in SHARES else getattr(self, name)

    @property
    def pairs(self) -> int:
        return len(self.common)

    @property
    def u(self) -> np.ndarray:
        return self.labels[self.positions[0]]

    @property
    def v(self) -> np.ndarray:
        return self.labels[self.positions[1]]

    @cached_property
    def jaccard(self) -> np.ndarray:
        return self._column("jaccard")

    @cached_property
    def similarity(self) -> np.ndarray:
        return self._column("similarity")

    def batches(self) -> Iterator[Batch]:
        degrees = np.pad(self._degrees, (0, len(self.labels) - self.vertices))
        for start in range(0, max(self.pairs, 1), _BATCH_ROWS):
            part = slice(start, start + _BATCH_ROWS)
            (u, v), common = self.positions[:, part], self.common[part]
            batch = {
                "u": self.labels[u],
                "v": self.labels[v],
                "common": common,
                "jaccard": common / np.maximum(degrees[u] + degrees[v] - common, 1),
                "similarity": (common + 2 * self.scored.is_edge[part])
                / np.sqrt((degrees[u] + 1) * (degrees[v] + 1)),
            }
            if self.score_name:
                batch["score"] = batch.get(self.score_name, self.scored.sums[part])
            yield batch


def _found(graph: Graph, wanted: Wanted, threads: int) -> tuple[np.ndarray, np.ndarray, Scored]:
    count, rows = int(wanted.top or wanted.best or 0), _rows_of_kind(graph, wanted.kind)
    ordered = by_ids(graph, threads)[0]
    return graph.ids, *best_pairs(
        ordered,
        wanted.score_name,
        count,
        rows,
        threads,
        is_global=wanted.top is None,
        only_new=bool(wanted.new),
    )


def _given(graph: Graph, wanted: Wanted, threads: int) -> tuple[np.ndarray, np.ndarray, Scored]:
    labels, positions = _positions_of_pairs(graph, wanted, threads)
    graph = by_ids(graph, threads)[0] if wanted.score_name in SHARES else graph  # sums have an order
    vertices = positions
    if graph.id_index is not None:
        vertices = np.append(np.argsort(graph.id_index), np.arange(graph.vertices, len(labels)))[positions]
    if strangers := len(labels) - graph.vertices:  # they are scored as isolated vertices
        graph = Graph(np.pad(graph.offsets, (0, strangers), "edge"), graph.neighbours, trusted=True)
    scored = score_pairs(graph, vertices, shares_of(graph, wanted.score_name), threads)
    if not wanted.new:
        return labels, positions, scored
    is_new = ~scored.is_edge
    return labels, positions[:, is_new], Scored(*(column[is_new[: len(column)]] for column in scored))


def _rows_of_kind(graph: Graph, kind: str | None) -> Rows:
    """The ids of one kind have one prefix, and so lie together."""
    if kind is None:
        return 0, graph.vertices
    kinds = graph.notes.get("kinds")
    if not kinds:
        raise InputError("the graph has only one kind of vertex, unless it is read with --two-mode")
    if kind not in kinds:
        raise InputError(f"there is no kind {kind!r}; choose {' or '.join(kinds)}")
    return bisect_left(graph.ids, f"{kind}:"), bisect_left(graph.ids, f"{kind};")


def _positions_of_pairs(graph: Graph, wanted: Wanted, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """The ids, followed by any unknown vertices, and where each end stands among them."""
    ids, find, file = graph.ids, VertexLookup(graph.ids), wanted.file

    def locate(columns: list[list], unit: str, places: Any = None) -> tuple[np.ndarray, np.ndarray]:
        positions, strangers = np.stack(list(map(find, columns))), dict[Any, int]()
        for side, row in np.argwhere(positions < 0).tolist() if wanted.unknown == "zero" else ():
            positions[side, row] = len(ids) + strangers.setdefault(columns[side][row], len(strangers))
        if (faulty := (positions < 0).any(axis=0) | (positions[0] == positions[1])).any():
            row = int(faulty.argmax())
            vertex = columns[positions[:, row].argmin()][row]
            lacking = "is not a vertex of the graph; --unknown zero scores such a pair 0"
            cause = lacking if -1 in positions[:, row] else "is paired with itself"
            raise InputError(f"{unit} {row + 1 if places is None else places[row]}: {vertex!r} {cause}")
        are_like_ids = all(type(own) is int and 0 <= own < 2**63 for own in strangers)
        return np.append(ids, np.fromiter(strangers, ids.dtype if are_like_ids else object)), positions

    if not file:
        return locate(_columns_of(wanted.pairs, threads), "pair")
    from scancore.formats.tabular.pairs import read_pairs

    try:
        if file.suffix.lower() == ".parquet":
            return locate(_columns_of(_parquet_table(file), threads), "row")
        columns, lines = read_pairs(file, lambda cells: -1 not in find(cells[:2]), threads)
        return locate(columns, "line", lines)
    except (InputError, OSError) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', None) or error}") from None


def _parquet_table(path: Any) -> Any:
    import pyarrow.parquet

    from scancore.formats.compression import naming_damage

    with naming_damage("Parquet"):
        return pyarrow.parquet.read_table(path)


def _columns_of(pairs: Any, threads: int) -> list[list]:
    if isinstance(pairs, list) and pairs and isinstance(pairs[0], dict):
        import pandas as pd

        pairs = pd.DataFrame(pairs)
    if hasattr(pairs, "columns"):
        from scancore.formats.request import Request
        from scancore.formats.tabular.columns import choose_ends

        frame = pairs.to_pandas() if hasattr(pairs, "to_pandas") else pairs
        if len(frame.columns) < 2:
            raise InputError("a table of pairs needs two columns")
        ends = choose_ends(list(map(str, frame.columns)), [], True, Request(threads))
        return [frame.iloc[:, column].tolist() for column in ends]
    try:
        rows = pairs.tolist() if isinstance(pairs, np.ndarray) else list(pairs)
        rows = [[row] if isinstance(row, str) else row for row in rows]  # text is no pair of letters
        return [[u for u, _ in rows], [v for _, v in rows]]
    except (TypeError, ValueError):
        raise InputError("pairs must be a file, a table, or rows of two vertices each") from None
