"""timings.csv: a row for each record, with the time columns of its median repeat."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scancore.bench.record import TIME_COLUMNS, Record
from scancore.report.machines import machine_names
from scancore.report.scaling import imbalance
from scancore.report.study import seconds_by_column, timing
from scancore.support.files import atomic_output

_DETAILS = ("peak_device_bytes", "copied_bytes", "communication_s", "communication_bytes")
COLUMNS = (
    *("dataset", "order", "variant", "gpus", "threads", "status", "vertices", "edges", "triangles", "cores"),
    *TIME_COLUMNS,
    *("core_checking_min_s", "core_checking_max_s", "repeats", "balance", "ranks", "eps", "mu", "passes"),
    *("imbalance", "peak_memory_bytes", *_DETAILS, "digest", "machine", "created", "message"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(records: Sequence[Record], path: str | Path) -> None:
    with atomic_output(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for machine, record in zip(machine_names(records), records, strict=True):
            row = {**vars(record), **_figures(record), "machine": machine}
            writer.writerow(_cell(row.get(column)) for column in COLUMNS)


def _figures(record: Record) -> dict[str, Any]:
    figures = {key: record.details.get(key) for key in _DETAILS if timing(record) or not key.endswith("_s")}
    figures |= seconds_by_column(record)
    if whole := timing(record):
        figures |= {"core_checking_min_s": whole.low, "core_checking_max_s": whole.high}
        figures |= {"repeats": whole.repeats, "imbalance": imbalance(record)}
    return figures


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return f"{value:.6g}" if isinstance(value, float) else value
