"""Write a graph as a store, an edge list, Matrix Market, GraphML, GML or a ppSCAN folder."""

import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from scancore.formats import ppscan
from scancore.formats.compression import packed_output
from scancore.formats.kinds import excerpt
from scancore.formats.registry import (
    MARKUP,
    NUMBERED_FROM,
    SUFFIXES,
    format_promised_by,
    split_suffix,
    written_format,
)
from scancore.formats.stream import require_readable_weights
from scancore.formats.values import is_entry
from scancore.formats.write.table import FORMULA_IN_CSV, Batch, Style, write_rows, write_table
from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.graph.weights import each_edge
from scancore.support.errors import InputError
from scancore.support.files import descriptor_of, outputs_together, scratch_folder

_QUOTED_STARTS = '" \t#%'  # a reader would take the last two for comments


def output_format(path: str | Path, to: str | None = None) -> str:
    """The format asked for, else the suffix's, else ppSCAN's for a folder, else the store."""
    suffix, compression = split_suffix(path)
    is_folder, is_streamed = Path(path).is_dir(), compression or str(path) == "-"
    promised = "csv" if suffix == ".csv" else format_promised_by(path)
    if to is not None:
        to = written_format(to)
        if to == "edges" and promised in ("csv", "parquet"):
            to = promised
    elif str(path).endswith("/") or is_folder:
        to = "ppscan"
    elif promised not in (None, *SUFFIXES):
        raise InputError(f"cannot write {suffix} files; --to takes {', '.join(SUFFIXES)}")
    else:
        to = promised or ("edges" if is_streamed else "store")
    if to in ("store", "ppscan", "parquet") and is_streamed:
        raise InputError(f"cannot write {path}: the {to} format is neither packed nor sent to stdout")
    if Path(path).exists() and is_folder != (to == "ppscan"):
        raise InputError(f"cannot write {path} as {to}: it is a {'folder' if is_folder else 'file'}")
    return to


def write(
    graph: Graph,
    path: str | Path,
    to: str | None = None,
    isolated_as_loops: bool = False,
    lossy: bool = False,
) -> list[str]:
    """What would not be read as the same graph is refused, unless `lossy`. Returns remarks on the output."""
    to = output_format(path, to)
    if to == "store":
        store.save(graph, path)
        return []
    require_readable_weights(graph)
    has_voids = graph.weights is not None and not is_entry(graph.weights).all()
    if (to == "mtx" and has_voids) or (to == "ppscan" and graph.weights is not None):
        if not lossy:
            raise _loss(path, "it has no room for these weights, which --no-weights leaves out")
        graph = graph.but(weights=None)
    if to in NUMBERED_FROM:
        return _write_numbered(graph, Path(path), to)
    if to not in MARKUP and not (lossy or isolated_as_loops or graph.degrees.all()):
        raise _loss(
            path, "an edge list has no isolated vertices, unless --isolated-as-loops makes them loops"
        )
    if lossy or not (graph.ids.dtype == object or has_voids):
        _write_with_ids(graph, path, to, isolated_as_loops)
        return []
    # A reader has to judge names and such values, so it is asked.
    with scratch_folder() as folder:
        _write_with_ids(graph, trial := folder / f"graph{SUFFIXES[to]}", to, isolated_as_loops)
        if cause := _difference(graph, trial):
            raise _loss(path, cause.replace(f"{trial}: ", ""))
        with trial.open("rb") as content, packed_output(path) as output:
            shutil.copyfileobj(content, output)
    return []


def files_written(path: Path, to: str) -> list[Path]:
    """Every file that `write` may replace or delete. The table of ids comes last."""
    if to == "ppscan":
        return [path / name for name in (ppscan.DEGREES, ppscan.NEIGHBOURS, "scancore-ids.tsv")]
    return [path, path.with_name(f"{path.name}.ids.tsv")] if to == "mtx" else [path]


def _loss(path: str | Path, cause: str) -> InputError:
    return InputError(
        f"{path} would not be read as the same graph: {cause}; a store (.csr) keeps everything, and --lossy "
        "accepts the loss"
    )


def _difference(graph: Graph, path: Path) -> str | None:
    from scancore.formats.read import read

    try:
        again = read(path, keep_weights=True)
    except InputError as error:
        return str(error).partition("; ")[0]
    if changed := set(map(str, graph.ids.tolist())).difference(map(str, again.ids.tolist())):
        return f"the name {excerpt(min(changed))} would change"
    weights = [
        np.sort(np.ones(2 * one.edges) if one.weights is None else one.weights) for one in (graph, again)
    ]
    is_same = np.array_equal(weights[0], weights[1].astype(weights[0].dtype), equal_nan=True)
    return None if is_same and again.vertices == graph.vertices else "some edges or weights would change"


def _edges(graph: Graph, labels: np.ndarray) -> Iterator[Batch]:
    for columns in each_edge(graph, labels):
        yield dict(zip(("source", "target", "weight"), columns, strict=False))


def _write_with_ids(graph: Graph, path: str | Path, to: str, isolated_as_loops: bool) -> None:
    if to in MARKUP:
        from scancore.formats.write.markup import write_markup  # NetworkX is slow to import

        return write_markup(graph, path, to)
    ids = graph.ids[graph.id_positions()]
    looped = ids[(graph.degrees == 0) & isolated_as_loops]
    loops = {"source": looped, "target": looped}
    if graph.weights is not None:
        loops["weight"] = np.ones(len(looped), graph.weights.dtype)
    batches = chain(_edges(graph, ids), [loops])
    if to == "parquet":
        from scancore.formats.write.arrow import write_parquet

        return write_parquet(batches, path)
    if to == "csv":
        return write_rows(",".join(loops) + "\n", batches, path, Style(",", FORMULA_IN_CSV, _QUOTED_STARTS))
    header = f"# Nodes: {np.count_nonzero(graph.degrees) + len(looped)} Edges: {graph.edges + len(looped)}\n"
    if ids.dtype == object or graph.weights is not None:
        header += ("" if ids.dtype == object else "# ") + "\t".join(loops) + "\n"
    return write_rows(header, batches, path, Style("\t", None, _QUOTED_STARTS))


def _write_numbered(graph: Graph, path: Path, to: str) -> list[str]:
    """These formats number the vertices afresh, so a table beside them leads back to the ids."""
    ids, numbers = graph.ids[graph.id_positions()], np.arange(graph.vertices) + NUMBERED_FROM[to]
    is_renumbered, table = not np.array_equal(ids, numbers), files_written(path, to)[-1]
    remark = f"the vertices were numbered afresh from {NUMBERED_FROM[to]}"
    with outputs_together() as outputs:
        if to == "mtx":
            field = "pattern" if graph.weights is None else "real"
            header = f"%%MatrixMarket matrix coordinate {field} symmetric\n"
            header += f"{graph.vertices} {graph.vertices} {graph.edges}\n"
            below_diagonal = (
                edges | {"source": edges["target"], "target": edges["source"]}
                for edges in _edges(graph, numbers)
            )
            write_rows(header, below_diagonal, path, " ")
            if str(path) == "-" or (path.exists() and not path.is_file()) or descriptor_of(path) is not None:
                return [remark] if is_renumbered else []
        folder = path.parent if to == "mtx" else ppscan.write(graph, path)
        if not is_renumbered:
            outputs.outdated.append(table)  # it would describe the graph that was replaced
            return []
        write_table([{"number": numbers, "id": ids}], folder / table.name)
    return [f"{remark}; {table} lists their ids"]
