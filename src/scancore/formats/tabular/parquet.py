"""Edge tables in Arrow's columns: a Parquet file, a folder of parts, or a table in memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scancore.formats import folders
from scancore.formats.compression import naming_damage
from scancore.formats.kinds import whole_number
from scancore.formats.parser.edge_builder import Ends
from scancore.formats.parser.name_table import Mentions
from scancore.formats.request import Request
from scancore.formats.tabular import lists
from scancore.formats.tabular.frames import columns_or_labels, from_frame_matrix, only_labels_rows
from scancore.formats.tabular.matrix import Labels
from scancore.formats.tabular.sample import FEW_ROWS, MOST_ROWS, Table
from scancore.graph.csr import Graph
from scancore.graph.spool import narrowed
from scancore.support.errors import InputError

Batches = Callable[[list[str] | None, int], Iterator[pa.RecordBatch]]

_BATCH_ROWS = 1 << 18


def read(path: Path, request: Request) -> Graph:
    parts = folders.parts_of(path) if path.is_dir() else [path]
    keys = [folders.partition_values(part, path) for part in parts]
    # A key is a number only if it is one in every part.
    numeric = {key for key in keys[0] if all(whole_number(own.get(key, "")) is not None for own in keys)}

    def batches(names: list[str] | None, rows: int) -> Iterator[pa.RecordBatch]:
        for part, own in zip(parts, keys, strict=True):
            with naming_damage(f"Parquet ({part.name})" if path.is_dir() else "Parquet"):
                constants = {key: whole_number(text) if key in numeric else text for key, text in own.items()}
                yield from _batches_of(part, constants, names, rows)

    with naming_damage("Parquet"), parts[0].open("rb") as file:
        schema = pq.read_schema(file)
        header = schema.names + [key for key in keys[0] if key not in schema.names]
        # pandas records the order that the columns had before some went into the folders' names.
        of_pandas = schema.pandas_metadata or {}
        recorded = [column["field_name"] for column in of_pandas.get("columns", [])]
    if sorted(recorded) == sorted(header):
        header, request = recorded, replace(request, partition_keys=())
    # It puts a frame's index last, where a CSV has it first.
    index = [name for name in of_pandas.get("index_columns", []) if name in header]
    if not index or request.counts_columns:
        return _from_batches(header, batches, request)
    others = [name for name in header if name not in index]
    return _from_batches(index + others, batches, request, only_labels_rows(index, others))


def from_table(table: pa.Table | pa.RecordBatch, request: Request) -> Graph:
    whole = pa.table(table)
    return _from_batches(whole.column_names, lambda _, rows: iter(whole.to_batches(rows)), request)


def _batches_of(part: Path, constants: dict, names: list[str] | None, rows: int) -> Iterator[pa.RecordBatch]:
    with part.open("rb") as file:
        table, held = pq.ParquetFile(file, page_checksum_verification=True), 0
        stored = [name for name in names or table.schema_arrow.names if name in table.schema_arrow.names]
        if absent := [name for name in names or () if name not in stored and name not in constants]:
            raise InputError(f"{part.name} has no column {absent[0]!r}")
        for batch in table.iter_batches(rows, columns=stored):
            held += len(batch)
            for key in (key for key in constants if key not in stored):
                value = None if constants[key] == "__HIVE_DEFAULT_PARTITION__" else constants[key]
                batch = batch.append_column(key, pa.repeat(value, len(batch)))
            yield batch
        if held != table.metadata.num_rows:
            raise InputError(
                f"the footer promises {table.metadata.num_rows:,} rows and the file holds {held:,}"
            )


def _from_batches(header: list[str], batches: Batches, request: Request, has_index: bool = False) -> Graph:
    """`batches(names, rows)` yields the table in batches that hold at least those columns."""
    if len(set(header)) < len(header):
        raise InputError(f"two columns have the same name: {header}")
    if request.format == "adjlist":
        return lists.from_rows(
            (row for part in batches(None, MOST_ROWS) for row in _as_text(part, header)), request
        )
    rows: Table = []
    most = MOST_ROWS if len(header) > 2 else FEW_ROWS
    for batch in batches(None, most):
        rows += _as_text(batch.slice(0, most - len(rows)), header)
        if len(rows) == most:
            break

    columns = columns_or_labels(["", *header[1:]] if has_index else header, rows, len(rows) < most, request)
    if isinstance(columns, Labels):
        whole = pa.Table.from_batches(batches(None, _BATCH_ROWS)).select(header)
        return from_frame_matrix(whole.to_pandas(ignore_metadata=True), None if columns.left else [], request)
    names, seen, has_integers = [header[column] for column in columns], 0, False
    with Ends("row") as ends:
        for batch in filter(len, batches(names, _BATCH_ROWS)):
            first_row, seen = seen + 1, seen + len(batch)
            pair = [_ids(batch.column(name), name, first_row) for name in names[:2]]
            values = request.values.take(
                batch.column(names[2]).to_numpy(zero_copy_only=False) if names[2:] else None
            )
            has_integers |= any(are_integers := [pa.types.is_integer(column.type) for column in pair])
            if all(are_integers):
                common = pa.uint64() if any(pc.max(c).as_py() >= 2**63 for c in pair) else pa.int64()
                with naming_damage("Parquet"):
                    ends.add_integers(
                        narrowed(np.stack([column.cast(common).to_numpy() for column in pair])), values
                    )
            else:
                _, bounds, content = pa.concat_arrays(list(map(_as_bytes, pair))).buffers()
                mentions = Mentions.end_to_end(content, np.frombuffer(bounds, np.int64, 2 * len(batch) + 1))
                ends.add_names(mentions, np.arange(first_row, seen + 1), values)
        if not request.columns and len(header) > 2:
            request.remark(f"the ends are in {names[0]!r} and {names[1]!r}; --columns picks others")
        request = replace(request, names=not has_integers)
        return ends.graph(request, shape="table", headings=names[:2], declares_vertices=False)


def _as_text(batch: pa.RecordBatch, header: list[str]) -> Table:
    def cells(name: str) -> list[str]:
        try:
            return [cell or "" for cell in batch.column(name).cast(pa.large_string()).to_pylist()]
        except (pa.ArrowException, KeyError):  # a list, bytes, or a column that this part lacks
            return ["?"] * len(batch)

    return list(map(list, zip(*map(cells, header), strict=True)))


def _as_bytes(column: pa.Array) -> pa.Array:
    column = column.cast(pa.large_string()) if pa.types.is_integer(column.type) else column
    return column.cast(pa.large_binary())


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
