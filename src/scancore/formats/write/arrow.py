"""The writing that needs pyarrow: Parquet, and floats as their shortest exact text.

Arrays are made from buffers where possible, because pa.array imports pandas, which takes most of a second.
"""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scancore.support.files import atomic_output


def float_cells(column: np.ndarray) -> np.ndarray:
    _, offsets, text = pc.cast(_numbers(column), pa.large_string()).buffers()
    ends = np.frombuffer(offsets, np.int64)[1 : len(column) + 1]
    return np.insert(np.frombuffer(text, np.uint8)[: ends[-1]], ends, 0)


def write_parquet(batches: Iterable[dict[str, np.ndarray]], path: str | Path) -> None:
    import pyarrow.parquet as pq

    tables = (pa.Table.from_arrays(list(map(_array, batch.values())), list(batch)) for batch in batches)
    opening = next(tables)
    with atomic_output(path) as scratch, scratch.open("wb") as file:
        text_columns = [field.name for field in opening.schema if field.type == pa.string()]
        with pq.ParquetWriter(
            file, opening.schema, use_dictionary=text_columns, write_page_checksum=True
        ) as writer:
            for table in chain([opening], tables):
                writer.write_table(table)


def _array(column: np.ndarray) -> pa.Array:
    if column.dtype.kind in "iuf":
        return _numbers(column)
    return pa.array([None if value is None else str(value) for value in column.tolist()], pa.string())


def _numbers(column: np.ndarray) -> pa.Array:
    values, validity = np.ascontiguousarray(column), None
    if hasattr(column, "mask"):
        validity = pa.py_buffer(np.packbits(~np.ma.getmaskarray(column), bitorder="little"))
    buffers = [validity, pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
