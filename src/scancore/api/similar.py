"""The result of `scancore.similar`, and the pairs that it takes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from scancore.analysis.pairs import score_pairs, top_pairs
from scancore.api.result import Batch, GraphResult, in_id_order
from scancore.api.vertex_lookup import VertexLookup
from scancore.graph.csr import Graph
from scancore.graph.reorder import by_ids
from scancore.kernel.contract import timed
from scancore.support.errors import InputError

_BATCH_ROWS = 1 << 18


@dataclass(frozen=True, eq=False, repr=False)
class Similar(GraphResult):
    """`u`, `v`, `common`, `jaccard` and `similarity` have an element for each pair."""

    positions: np.ndarray  # of the shape (2, pairs), in `ids`
    common: np.ndarray
    is_edge: np.ndarray
    seconds: dict[str, float]

    @classmethod
    def of(cls, graph: Graph, pairs: Any, top: int | None, threads: int) -> "Similar":
        with timed(seconds := dict[str, float](), "similar"):
            if top is None:
                graph = (
                    graph.but(inputs=(*graph.inputs, Path(pairs).absolute()))
                    if isinstance(pairs, str | os.PathLike)
                    else graph
                )
                positions = _positions_of_pairs(graph, pairs, threads)
                vertices = positions if graph.id_index is None else np.argsort(graph.id_index)[positions]
                return cls(graph, positions, *score_pairs(graph, vertices, threads), seconds)
            positions, common, is_edge = top_pairs(
                by_ids(graph.but(weights=None), threads)[0], int(top), threads
            )
        return cls(graph, positions, common, is_edge, seconds)

    @property
    def pairs(self) -> int:
        return len(self.common)

    @property
    def u(self) -> np.ndarray:
        return self.ids[self.positions[0]]

    @property
    def v(self) -> np.ndarray:
        return self.ids[self.positions[1]]

    @cached_property
    def jaccard(self) -> np.ndarray:
        return np.concatenate([batch["jaccard"] for batch in self.batches()])

    @cached_property
    def similarity(self) -> np.ndarray:
        return np.concatenate([batch["similarity"] for batch in self.batches()])

    def figures(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("vertices", "edges", "pairs", "seconds")}

    def batches(self) -> Iterator[Batch]:
        degrees = in_id_order(self.graph, self.graph.degrees)
        for start in range(0, max(self.pairs, 1), _BATCH_ROWS):
            part = slice(start, start + _BATCH_ROWS)
            (u, v), common = self.positions[:, part], self.common[part]
            yield {
                "u": self.ids[u],
                "v": self.ids[v],
                "common": common,
                "jaccard": common / np.maximum(degrees[u] + degrees[v] - common, 1),
                "similarity": (common + 2 * self.is_edge[part])
                / np.sqrt((degrees[u] + 1) * (degrees[v] + 1)),
            }

    def __repr__(self) -> str:
        return f"Similar(vertices={self.vertices}, edges={self.edges}, pairs={self.pairs})"


def check_choice(pairs: Any, top: Any) -> None:
    if (pairs is None) == (top is None):
        raise InputError(
            "give either the pairs to score (--pairs), or how many to find for each vertex (--top)"
        )
    if top is not None and (not isinstance(top, Integral) or isinstance(top, bool) or top < 1):
        raise InputError(f"top must be a whole number of at least 1, not {top!r}")
    if isinstance(pairs, str | os.PathLike) and not Path(pairs).exists():
        raise InputError(f"there is no file {pairs}")


def _positions_of_pairs(graph: Graph, pairs: Any, threads: int) -> np.ndarray:
    find = VertexLookup(graph.ids)
    if not isinstance(pairs, str | os.PathLike):
        return _located(_columns_of(pairs, threads), find, "pair", None)
    from scancore.formats.tabular.pairs import read_pairs

    try:
        if Path(pairs).suffix.lower() == ".parquet":
            return _located(_columns_of(_parquet_table(pairs), threads), find, "row", None)
        columns, lines = read_pairs(Path(pairs), lambda cells: bool((find(cells[:2]) >= 0).all()), threads)
        return _located(columns, find, "line", lines)
    except (InputError, OSError) as error:
        raise InputError(f"{pairs}: {getattr(error, 'strerror', None) or error}") from None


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


def _located(columns: list[list], find: VertexLookup, unit: str, places: np.ndarray | None) -> np.ndarray:
    positions = np.stack(list(map(find, columns)))
    if (faulty := np.flatnonzero((positions < 0).any(axis=0) | (positions[0] == positions[1]))).size:
        row = faulty[0]
        vertex = columns[int(positions[:, row].argmin())][row]
        cause = "is not a vertex of the graph" if positions[:, row].min() < 0 else "is paired with itself"
        raise InputError(f"{unit} {row + 1 if places is None else places[row]}: {vertex!r} {cause}")
    return positions
