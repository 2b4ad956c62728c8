"""timings.csv, with a row for each cell, and comparisons.csv, with each cell's speed-up over its baseline."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from scancore.kernel.variant import COUNT
from scancore.study.bench.record import ANSWERED, COUNTING_PHASE, KERNELS_ALONE, TIME_COLUMNS, Record
from scancore.study.report.comparisons import Match, matches
from scancore.study.report.scaling import imbalance
from scancore.study.report.statistics import UNDECIDED
from scancore.study.report.study import TOTAL, machine_names, seconds_by_column, sections, timing, total
from scancore.support.files import atomic_output

_DETAILS = ("peak_device_bytes", "copied_bytes", "communication_s", "communication_bytes")
_DEVICE_COLUMNS = (KERNELS_ALONE, COUNTING_PHASE)
COLUMNS = (
    *("dataset", "order", "variant", "gpus", "threads", "status", "vertices", "edges", "triangles", "cores"),
    *TIME_COLUMNS,
    *("core_checking_min_s", "core_checking_max_s", "repeats", "balance", "ranks", "eps", "mu", "passes"),
    *("imbalance", "peak_memory_bytes", *_DETAILS, "digest", "machine", "created", "message"),
    *("task", "rounds", "edges_per_s", "clock", "checked", *_DEVICE_COLUMNS),
)
COMPARISON_COLUMNS = (
    *("dataset", "order", "variant", "gpus", "threads", "balance", "ranks", "task", "eps", "mu", "machine"),
    *("clock", "checked", "baseline", "speedup", "low", "high", "verdict"),
    *("kernels_speedup", "kernels_low", "kernels_high", "kernels_verdict"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csvs(records: Sequence[Record], folder: Path) -> None:
    write_csv(records, folder / "timings.csv")
    _write(COMPARISON_COLUMNS, map(_comparison, matches(sections(records))), folder / "comparisons.csv")


def write_csv(records: Sequence[Record], path: str | Path) -> None:
    named = zip(machine_names(records), records, strict=True)
    _write(COLUMNS, (_identity(record, machine) | _figures(record) for machine, record in named), path)


def _write(columns: Sequence[str], rows: Iterable[dict[str, Any]], path: str | Path) -> None:
    with atomic_output(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _identity(record: Record, machine: str) -> dict[str, Any]:
    unused = ["eps", "mu"] if record.task == COUNT else []
    unused += ["checked"] if record.status not in ANSWERED else []
    unused += ["clock"] if not record.samples else []
    return vars(record) | dict.fromkeys([*unused, "rounds"]) | {"machine": machine}


def _figures(record: Record) -> dict[str, Any]:
    figures = {key: record.details.get(key) for key in _DETAILS if timing(record) or not key.endswith("_s")}
    figures |= seconds_by_column(record)
    if whole := timing(record):
        samples, rounds = record.samples[TOTAL], len(whole.rounds)
        figures |= {"core_checking_min_s": min(samples), "core_checking_max_s": max(samples)}
        figures |= {"repeats": len(samples) // rounds, "rounds": rounds, "imbalance": imbalance(record)}
        figures |= {"edges_per_s": (record.edges or 0) / whole.seconds}
        on_device = (column for column in _DEVICE_COLUMNS if min(record.samples.get(column, [0])) > 0)
        figures |= {column: total(record, column).seconds for column in on_device}
    return figures


def _comparison(match: Match) -> dict[str, Any]:
    row = _identity(match.record, match.section.machine) | {"baseline": match.baseline, "verdict": UNDECIDED}
    for prefix, gain in (("", match.speed_up), ("kernels_", match.kernels_speed_up)):
        if gain:
            figures = {"speedup": gain.ratio, "low": gain.low, "high": gain.high, "verdict": gain.verdict}
            row |= {prefix + column: figure for column, figure in figures.items()}
    return row


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return f"{value:.6g}" if isinstance(value, float) else value
