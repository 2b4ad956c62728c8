"""Parquet edge tables: one file, or a folder of parts."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scancore.formats.header import end_columns
from scancore.formats.request import Request
from scancore.formats.vertex_names import Ends
from scancore.graph.csr import Graph
from scancore.graph.spool import narrowed
from scancore.support.errors import InputError

_BATCH_ROWS = 1 << 18


def read(path: Path, request: Request) -> Graph:
    parts = sorted(path.glob("[!._]*.parquet")) if path.is_dir() else [path]
    if not parts:
        raise InputError("the folder holds no .parquet file")
    with Ends("row") as ends:
        for part in parts:
            try:
                with part.open("rb") as file:
                    names = _read_part(pq.ParquetFile(file, page_checksum_verification=True), request, ends)
            except (pa.ArrowException, OSError, UnicodeError) as error:
                cause = " ".join(str(error).split())
                raise InputError(
                    f"the Parquet data of {part.name} is truncated or corrupt ({cause})"
                ) from None
        graph = ends.build(ends.names()[0], request)
    if not request.columns and len(names) > 2:
        graph.notes["remarks"] = [f"the ends are in {names[0]!r} and {names[1]!r}; --columns picks others"]
    return graph


def _read_part(table: pq.ParquetFile, request: Request, ends: Ends) -> list[str]:
    """Returns the names of the columns, the two that were read first."""
    header, before = table.schema_arrow.names, ends.arcs
    columns = end_columns(header, request.columns)
    if max(columns) >= len(header):
        raise InputError(f"there is no column {max(columns) + 1}: the table has only {header}")
    names = [header[column] for column in columns]
    if any(header.count(name) > 1 for name in names):
        raise InputError(f"two columns have the same name: {header}")
    for batch in table.iter_batches(_BATCH_ROWS, columns=names):
        first_row = ends.arcs + 1
        pair = [_ids(batch.column(name), name, first_row) for name in names]
        if all(pa.types.is_integer(column.type) for column in pair):
            common = pa.uint64() if any((pc.max(c).as_py() or 0) >= 2**63 for c in pair) else pa.int64()
            ends.add_integers(narrowed(np.stack([column.cast(common).to_numpy() for column in pair])))
        else:
            texts = [column.cast(pa.large_string()).cast(pa.large_binary()).to_pylist() for column in pair]
            in_turn = [name for arc in zip(*texts, strict=True) for name in arc]
            ends.add_names(in_turn, np.arange(first_row, first_row + len(batch)))
    if (held := ends.arcs - before) != table.metadata.num_rows:
        raise InputError(f"the footer promises {table.metadata.num_rows:,} rows and the file holds {held:,}")
    return names + [name for name in header if name not in names]


def _ids(column: pa.Array, name: str, first_row: int) -> pa.Array:
    """The column as integers or text."""

    def refuse(is_bad: pa.Array, cause: str) -> None:
        if (row := pc.index(is_bad, True).as_py()) >= 0:
            raise InputError(f"row {first_row + row}: column {name!r} {cause}")

    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.null_count:
        refuse(column.is_null(), "is empty")
    if pa.types.is_integer(column.type):
        return column
    if pa.types.is_floating(column.type):
        exact = 2.0 ** (np.finfo(f"f{column.type.byte_width}").nmant + 1)
        column = column.cast(pa.float64())
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less_equal(pc.abs(column), exact))
        refuse(pc.invert(is_whole), "holds no exact whole number; --columns picks others")
        return column.cast(pa.int64())
    if str(column.type).removeprefix("large_").removesuffix("_view") not in ("string", "binary"):
        raise InputError(f"column {name!r} holds {column.type}, not integers or text; --columns picks others")
    column = column.cast(pa.large_binary())
    refuse(pc.equal(pc.binary_length(column), 0), "is empty")
    return column
