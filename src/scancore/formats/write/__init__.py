"""Write a graph as a store, an edge list, Matrix Market, GraphML, GML or a ppSCAN folder."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scancore.formats import ppscan
from scancore.formats.registry import (
    NUMBERED_FROM,
    SUFFIXES,
    format_promised_by,
    split_suffix,
    written_format,
)
from scancore.formats.write.table import FORMULA_IN_CSV, Batch, Style, write_rows, write_table
from scancore.graph import store
from scancore.graph.build import Arcs, arcs_of_rows
from scancore.graph.csr import Graph
from scancore.support.errors import InputError
from scancore.support.files import Outputs, descriptor_of, outputs_together
from scancore.support.parallel import row_ranges

FORMATS = tuple(SUFFIXES)

_QUOTED_STARTS = '" \t#%'  # a reader would take the last two for comments


def output_format(path: str | Path, to: str | None = None) -> str:
    """The format asked for, else the suffix's, else ppSCAN's for a folder, else the store."""
    suffix, compression = split_suffix(path)
    promised = "csv" if suffix == ".csv" else format_promised_by(path)
    if to is not None:
        to = written_format(to)
        if to == "edges" and promised in ("csv", "parquet"):
            to = promised
    elif str(path).endswith("/") or Path(path).is_dir():
        to = "ppscan"
    elif promised not in (None, *FORMATS):
        raise InputError(f"cannot write {suffix} files; --to takes {', '.join(FORMATS)}")
    else:
        to = promised or ("edges" if compression or str(path) == "-" else "store")
    if to in ("store", "ppscan", "parquet") and (compression or str(path) == "-"):
        raise InputError(f"cannot write {path}: the {to} format is neither packed nor sent to stdout")
    if Path(path).exists() and Path(path).is_dir() != (to == "ppscan"):
        raise InputError(
            f"cannot write {path} as {to}: it is a {'folder' if Path(path).is_dir() else 'file'}"
        )
    return to


def write(
    graph: Graph, path: str | Path, to: str | None = None, isolated_as_loops: bool = False
) -> list[str]:
    """Returns remarks on what the format could not hold."""
    to = output_format(path, to)
    if to == "store":
        store.save(graph, path)
        return []
    if to in ("graphml", "gml"):
        from scancore.formats.write.markup import write_markup  # NetworkX is slow to import

        write_markup(graph, path, to)
        return []
    if to not in NUMBERED_FROM:
        return _write_edge_list(graph, path, to, isolated_as_loops)
    with outputs_together() as outputs:
        if to == "mtx":
            sizes = f"{graph.vertices} {graph.vertices} {graph.edges}"
            entries = ({"row": high + 1, "column": low + 1} for low, high in _edges(graph))
            write_rows(f"%%MatrixMarket matrix coordinate pattern symmetric\n{sizes}\n", entries, path, " ")
        else:
            ppscan.write(graph, path)
        return _write_numbering(graph, Path(path), to, outputs)


def files_written(path: Path, to: str) -> list[Path]:
    """Every file that `write` may replace or delete. The table of ids comes last."""
    if to == "ppscan":
        return [path / name for name in (ppscan.DEGREES, ppscan.NEIGHBOURS, "scancore-ids.tsv")]
    return [path, path.with_name(f"{path.name}.ids.tsv")] if to == "mtx" else [path]


def _edges(graph: Graph) -> Iterator[Arcs]:
    for first, last in row_ranges(graph.offsets, 1):
        bounds = graph.offsets[first : last + 1]
        sources, targets = arcs_of_rows(first, np.diff(bounds), graph.neighbours[bounds[0] : bounds[-1]])
        forward = np.flatnonzero(sources < targets)
        yield sources[forward], targets[forward]


def _ids(graph: Graph, vertices: np.ndarray) -> np.ndarray:
    return graph.ids[vertices if graph.id_index is None else graph.id_index[vertices]]


def _write_edge_list(graph: Graph, path: str | Path, to: str, isolated_as_loops: bool) -> list[str]:
    isolated = np.flatnonzero(graph.degrees == 0)
    loops = _ids(graph, isolated if isolated_as_loops else isolated[:0])
    remarks = []
    if len(loops) < len(isolated):
        remarks.append(f"left out {len(isolated)} isolated vertices; --isolated-as-loops keeps them")

    def batches() -> Iterator[Batch]:
        yield from ({"source": _ids(graph, u), "target": _ids(graph, v)} for u, v in _edges(graph))
        yield {"source": loops, "target": loops}

    if to == "parquet":
        from scancore.formats.write.arrow import write_parquet

        write_parquet(batches(), path)
    elif to == "csv":
        write_rows("source,target\n", batches(), path, Style(",", FORMULA_IN_CSV, _QUOTED_STARTS))
        names = graph.ids.tolist() if graph.ids.dtype == object else []
        if guarded := sum(bool(FORMULA_IN_CSV.match(str(name))) for name in names):
            remarks.append(f"{guarded} names got a leading ' so that no spreadsheet runs them; .txt has none")
    else:
        vertices, rows = graph.vertices - len(isolated) + len(loops), graph.edges + len(loops)
        header = f"# Nodes: {vertices} Edges: {rows}\n" + (
            "source\ttarget\n" if graph.ids.dtype == object else ""
        )
        write_rows(header, batches(), path, Style("\t", None, _QUOTED_STARTS))
    return remarks


def _write_numbering(graph: Graph, path: Path, to: str, outputs: Outputs) -> list[str]:
    """These formats number the vertices afresh, so a table beside them leads back to the ids."""
    numbers = np.arange(graph.vertices) + NUMBERED_FROM[to]
    ids = graph.ids[graph.id_positions()]
    renumbered = not np.array_equal(ids, numbers)
    if to == "mtx" and (
        str(path) == "-" or (path.exists() and not path.is_file()) or descriptor_of(path) is not None
    ):
        return ["the vertices were numbered afresh from 1"] if renumbered else []
    table = files_written(path, to)[-1]
    if not renumbered:
        outputs.outdated.append(table)  # it would describe the graph that was replaced
        return []
    # A new folder still has its scratch name.
    folder = {target: scratch for scratch, target in outputs.finished}.get(
        table.parent.resolve(), table.parent
    )
    write_table([{"number": numbers, "id": ids}], folder / table.name)
    return [f"the vertices were numbered afresh from {NUMBERED_FROM[to]}; {table} lists their ids"]
